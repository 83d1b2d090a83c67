// error: trivially.copyable
#include <clx/clx.hpp>

std::size_t string_buffer() {
#ifdef CLX_TEST_VALID
    return clx::buffer<char>().size();
#else
    return clx::buffer<std::string>().size();
#endif
}
