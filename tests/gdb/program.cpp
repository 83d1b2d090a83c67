// The variables that run.cmake prints in gdb.
#include <clx/clx.hpp>

#include <cstdio>
#include <utility>

extern "C" [[gnu::noinline]] void stop_in_debugger() {}

int main() {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    const auto program = clx::program::build(context, "kernel void scale(global float* values, uint count) {}").value();

    [[maybe_unused]] const clx::result<int> number = 42;
    [[maybe_unused]] const clx::result<void> success;
    const auto values = clx::buffer<float>::create(context, 1000);
    const auto failure = values->read_one(queue, 1000);
    [[maybe_unused]] const clx::error& error_reference = failure.error();
    clx::error moved_error(CL_INVALID_VALUE, "größe");
    [[maybe_unused]] const clx::result<void> void_failure = std::move(moved_error);
    // The representation of CL_OUT_OF_HOST_MEMORY if the message cannot be allocated.
    [[maybe_unused]] const clx::error code_only(static_cast<clx::detail::status>((CL_OUT_OF_HOST_MEMORY * 2) + 1));
    [[maybe_unused]] const std::pair<clx::buffer<int>, clx::kernel> empty_objects;
    [[maybe_unused]] const clx::svm<int> empty_svm;
    [[maybe_unused]] const auto kernel = clx::kernel::create(program, "scale").value();
    [[maybe_unused]] const auto typed =
        clx::typed_kernel<void(clx::buffer<float>, cl_uint)>::create(program, "scale").value();
    [[maybe_unused]] const auto image = clx::image2d::create(context, {CL_RGBA, CL_UNORM_INT8}, {4, 3});
    [[maybe_unused]] const auto shared = clx::svm<int>::create(context, 1);
    std::printf("has image: %d, has svm: %d\n", static_cast<int>(image.has_value()),
                static_cast<int>(shared.has_value()));
    std::fflush(stdout);
    stop_in_debugger();
}
