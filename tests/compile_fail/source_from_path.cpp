// error: read the file with clx::source::load
#include <clx/source.hpp>

#include <filesystem>

clx::source load_source(const std::filesystem::path& path) {
#ifdef CLX_TEST_VALID
    return clx::source::load(path).value();
#else
    return path;
#endif
}
