// Without the extension the loader still exports its functions, and calling them would crash.
#include "device.hpp"
#include "support.hpp"

#include <clx/extras/gl.hpp>

#include <algorithm>

namespace gl_test {

TEST_CASE("gl: error names the missing extension") {
    const std::vector<clx::device> devices = test::require_ok(clx::devices());
    const auto has_gl_sharing = [](const clx::device& device) { return device.has_extension("cl_khr_gl_sharing"); };
    SKIP_UNLESS(std::none_of(devices.begin(), devices.end(), has_gl_sharing), "a device has cl_khr_gl_sharing");
    const auto expect_missing_extension = [](const auto& result) {
        test::expect_error(result, CL_INVALID_OPERATION, {"lacks cl_khr_gl_sharing"});
    };
    int dummy_handle = 0;
    const clx::queue queue = test::create_queue();
    expect_missing_extension(clx::gl::create_context(clx::gl::window_system::glx, &dummy_handle, &dummy_handle));
    expect_missing_extension(clx::gl::from_buffer<float>(test::get_context(), 1));
    expect_missing_extension(clx::gl::from_texture(test::get_context(), 0x0DE1, 1));
    expect_missing_extension(clx::gl::from_renderbuffer(test::get_context(), 1));
    expect_missing_extension(clx::gl::scope::acquire(queue, test::create_buffer(test::iota<int>(4))));
}

} // namespace gl_test
