// Adds two matrices with a two-dimensional launch, and checks every element.
//   matrix_add [rows [columns]]
#include <clx/clx.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

namespace {

// Dimension 0 indexes the columns, four at a time, and dimension 1 the rows. A kernel that called only get_global_id(0)
// would compute the first row repeatedly; clx rejects a two-dimensional launch of such a kernel.
constexpr const char* kernel_source = R"(
kernel void add(global const float* a, global const float* b, global float* c, ulong columns) {
    const size_t column = 4 * get_global_id(0);
    const size_t first = get_global_id(1) * columns + column;
        if (columns % 4 == 0) // then every row is aligned for float4
        *(global float4*)(c + first) = *(global const float4*)(a + first) + *(global const float4*)(b + first);
    else
        for (size_t i = 0; i < 4 && column + i < columns; ++i) c[first + i] = a[first + i] + b[first + i];
})";

int run(std::size_t rows, std::size_t columns) {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context, CL_QUEUE_PROFILING_ENABLE).value();
    std::printf("device: %s\n", queue.device().info<CL_DEVICE_NAME>().value().c_str());

    using add_kernel = clx::typed_kernel<void(const float*, const float*, float*, cl_ulong)>;
    auto add = add_kernel::create(clx::program::build(context, kernel_source).value(), "add").value();
    const auto c = clx::buffer<float>::create(context, rows * columns).value();
    std::minstd_rand random(std::random_device{}());
    std::vector<float> host_a(c.size());
    std::vector<float> host_b(c.size());
    for (std::vector<float>* const matrix : {&host_a, &host_b})
        for (float& value : *matrix) value = static_cast<float>(random() % 65536) / 256;
    const auto a = clx::buffer<float>::create(context, host_a).value();
    const auto b = clx::buffer<float>::create(context, host_b).value();

    const bool has_timer = queue.device().info<CL_DEVICE_PROFILING_TIMER_RESOLUTION>().value() != 0;
    cl_ulong best_ns = CL_ULONG_MAX;
    for (int i = 0; i < 5; ++i) {
        clx::event event;
        const auto start = std::chrono::steady_clock::now();
        add.launch(queue.signal(event), {(columns + 3) / 4, rows}, a, b, c, columns).value();
        event.wait().value();
        const std::chrono::nanoseconds host_time = std::chrono::steady_clock::now() - start;
        best_ns = std::min(best_ns, has_timer ? event.duration_ns().value() : static_cast<cl_ulong>(host_time.count()));
    }

    const std::vector<float> sum = c.read(queue).value();
    for (std::size_t i = 0; i < sum.size(); ++i) {
        if (sum[i] == host_a[i] + host_b[i]) continue;
        std::fprintf(stderr, "row %zu, column %zu is wrong\n", i / columns, i % columns);
        return 1;
    }
    const auto ns = static_cast<double>(std::max<cl_ulong>(best_ns, 1));
    std::printf("all %zu x %zu sums are correct\nkernel time: %.3f ms, %.1f GB/s\n", rows, columns, ns / 1e6,
                3 * sizeof(float) * static_cast<double>(sum.size()) / ns);
    return 0;
}

bool parse_size(std::string_view argument, std::size_t& size) {
    const auto [end, error_code] = std::from_chars(argument.data(), argument.data() + argument.size(), size);
    return error_code == std::errc() && end == argument.data() + argument.size();
}

} // namespace

int main(int argc, char** argv) try {
    std::size_t rows = 1024;
    std::size_t columns = 1024;
    if (argc > 3 || (argc > 1 && (!parse_size(argv[1], rows) || !parse_size(argv[argc - 1], columns)))) {
        std::fprintf(stderr, "usage: matrix_add [rows [columns]], where both are non-negative integers\n");
        return 2;
    }
    if (columns == 0 || rows <= SIZE_MAX / columns) return run(rows, columns);
    std::fprintf(stderr, "%zu x %zu elements exceed SIZE_MAX\n", rows, columns);
    return 2;
} catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", exception.what());
    return 1;
}
