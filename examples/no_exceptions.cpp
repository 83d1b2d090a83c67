// Built with -fno-exceptions: errors are propagated with CLX_TRY, or handled where they occur.
#include "support.hpp"

#include <vector>

namespace {

constexpr const char* kernel_source =
    "kernel void scale(global float* a, float factor) { a[get_global_id(0)] *= factor; }";

clx::result<int> run() {
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, kernel_source));
    CLX_TRY_ASSIGN(auto scale, clx::kernel::create(program, "scale"));
    CLX_TRY_ASSIGN(const auto data, clx::buffer<float>::create(context, 1000));
    CLX_TRY(data.fill(queue, 1.5F));

    // An int for a float. In C this would run, and scale by 3e-45.
    const clx::result<void> mismatch = scale.launch(queue, data.size(), data, 2);
    if (mismatch) return clx::error(CL_INVALID_ARG_VALUE, "the int argument for a float parameter was not rejected");
    std::printf("as expected: %s\n", mismatch.error().message().c_str());

    CLX_TRY(scale.launch(queue, data.size(), data, 2.0F));
    CLX_TRY_ASSIGN(const std::vector<float> scaled, data.read(queue));
    std::size_t mismatch_count = 0;
    for (const float value : scaled)
        if (value != 3.0F) ++mismatch_count;
    return example::report_mismatches(mismatch_count, scaled.size());
}

} // namespace

int main() {
    return example::get_exit_status(run());
}
