// Adds two vectors of random floats on the device, and checks every element.
//   vector_add [count]
#include <clx/clx.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

namespace {

// Each work-item adds four floats, which saturates a GPU's memory bandwidth. The last one adds the remainder.
constexpr const char* kernel_source = R"(
kernel void add(global const float4* a, global const float4* b, global float4* c, ulong count) {
    const size_t i = get_global_id(0);
    if (i < count / 4)
        c[i] = a[i] + b[i];
    else
        for (size_t j = 4 * i; j < count; ++j)
            ((global float*)c)[j] = ((global const float*)a)[j] + ((global const float*)b)[j];
})";

std::vector<float> make_random_floats(std::size_t count, unsigned seed) {
    std::minstd_rand random(seed);
    std::uniform_real_distribution<float> distribution(-1, 1);
    std::vector<float> values(count);
    for (float& value : values) value = distribution(random);
    return values;
}

int run(std::size_t count) {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context, CL_QUEUE_PROFILING_ENABLE).value();
    std::printf("device: %s\n", queue.device().info<CL_DEVICE_NAME>().value().c_str());

    const auto program = clx::program::build(context, kernel_source).value();
    auto add = clx::kernel::create(program, "add").value();
    const auto c = clx::buffer<float>::create(context, count).value();
    const std::vector<float> host_a = make_random_floats(count, 1);
    const std::vector<float> host_b = make_random_floats(count, 2);
    const auto a = clx::buffer<float>::create(context, host_a).value();
    const auto b = clx::buffer<float>::create(context, host_b).value();

    // The first run includes the driver's lazy initialization, so the minimum of several runs is the kernel's time.
    const bool has_timer = queue.device().info<CL_DEVICE_PROFILING_TIMER_RESOLUTION>().value() != 0;
    cl_ulong best_ns = CL_ULONG_MAX;
    for (int i = 0; i < 5; ++i) {
        clx::event event;
        const auto start = std::chrono::steady_clock::now();
        add.launch(queue.signal(event), (count + 3) / 4, a, b, c, cl_ulong{count}).value();
        event.wait().value();
        const std::chrono::nanoseconds host_time = std::chrono::steady_clock::now() - start;
        best_ns = std::min(best_ns, has_timer ? event.duration_ns().value() : static_cast<cl_ulong>(host_time.count()));
    }

    const std::vector<float> sum = c.read(queue).value();
    for (std::size_t i = 0; i < count; ++i) {
        // Stored, since 32-bit x86 keeps more digits in a register than a float has.
        const volatile float expected = host_a[i] + host_b[i];
        if (sum[i] == expected) continue;
        std::fprintf(stderr, "element %zu is %g, not %g\n", i, double{sum[i]}, double{expected});
        return 1;
    }
    const auto ns = static_cast<double>(std::max<cl_ulong>(best_ns, 1));
    std::printf("all %zu sums are correct\nkernel time: %.3f ms, %.1f GB/s\n", count, ns / 1e6,
                3 * sizeof(float) * static_cast<double>(count) / ns);
    return 0;
}

} // namespace

int main(int argc, char** argv) try {
    const std::string_view size = argc > 1 ? argv[1] : "1048576";
    std::size_t count = 0;
    const auto [end, error_code] = std::from_chars(size.data(), size.data() + size.size(), count);
    if (argc <= 2 && error_code == std::errc() && end == size.data() + size.size()) return run(count);
    std::fprintf(stderr, "usage: vector_add [count], where count is a non-negative integer\n");
    return 2;
} catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", exception.what());
    return 1;
}
