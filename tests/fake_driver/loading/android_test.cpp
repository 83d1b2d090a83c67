// The linker redirects dlopen to __wrap_dlopen, which finds only the last of Android's library names.
#include "support.hpp"

#include <clx/platform.hpp>

#include <cstdlib>

namespace {
std::string attempted_names;
} // namespace

extern "C" void* __real_dlopen(const char* name, int flags);

extern "C" void* __wrap_dlopen(const char* name, int flags) {
    attempted_names.append(name).append(" ");
    return std::string_view(name) == "libPVROCL.so" ? __real_dlopen(std::getenv("CLX_FAKE_DRIVER"), flags) : nullptr;
}

TEST_CASE("loading: Android library names") {
    CHECK(test::require_ok(clx::platforms()).size() == 1);
    CHECK(attempted_names == "libOpenCL.so.1 libOpenCL.so libOpenCL-pixel.so libGLES_mali.so libPVROCL.so ");
}
