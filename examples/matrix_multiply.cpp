// Multiplies an m x k matrix by a k x n one, in tiles that are held in local memory and registers.
//
//     matrix_multiply [--tune] [M [N [K]]]
//
// The kernel is in files that clx_embed_kernels compiles into the program. --tune times each tiling on this device.
#include "matrix_multiply_kernels.hpp"
#include "matrix_tiling.hpp"
#include "support.hpp"

#include <clx/clx.hpp>
#include <clx/extras/tune.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>
#include <random>
#include <string_view>
#include <vector>

namespace {

struct shape {
    cl_uint m, n, k;
};

clx::result<shape> parse_shape(int argc, char** argv, int first) {
    if (argc > first + 3) return clx::error(CL_INVALID_VALUE, "usage: matrix_multiply [--tune] [M [N [K]]]");
    const bool has_arguments = argc > first;
    CLX_TRY_ASSIGN(const std::size_t m, example::parse_size_argument(argc, argv, first, 203));
    CLX_TRY_ASSIGN(const std::size_t n, example::parse_size_argument(argc, argv, first + 1, has_arguments ? m : 157));
    CLX_TRY_ASSIGN(const std::size_t k, example::parse_size_argument(argc, argv, first + 2, has_arguments ? m : 92));
    // The kernel indexes rows and columns in 32 bits, and its last tile extends past the edge.
    if (std::max({m, n, k}) > CL_INT_MAX) return clx::error(CL_INVALID_VALUE, "M, N and K can be at most 2147483647");
    if (std::max({cl_ulong{m} * n, cl_ulong{m} * k, cl_ulong{k} * n}) > std::numeric_limits<std::size_t>::max() / 4)
        return clx::error(CL_INVALID_VALUE, "a matrix of this shape does not fit in memory");
    return shape{static_cast<cl_uint>(m), static_cast<cl_uint>(n), static_cast<cl_uint>(k)};
}

/// Returns `count` multiples of 1/32. Their products sum exactly in any order, so the check needs no tolerance.
std::vector<float> make_random_matrix(std::size_t count, std::mt19937& random) {
    std::vector<float> values(count);
    for (float& value : values) value = (static_cast<float>(random() % 65) - 32.0F) / 32.0F;
    return values;
}

std::size_t count_mismatches(shape size, const std::vector<float>& a, const std::vector<float>& b,
                             const std::vector<float>& c) {
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < size.m; ++i) {
        std::vector<float> row(size.n);
        for (std::size_t depth = 0; depth < size.k; ++depth)
            for (std::size_t j = 0; j < size.n; ++j) row[j] += a[(i * size.k) + depth] * b[(depth * size.n) + j];
        for (std::size_t j = 0; j < size.n; ++j)
            if (c[(i * size.n) + j] != row[j]) ++mismatch_count;
    }
    return mismatch_count;
}

void print_tiling(const example::tiling& tiles) {
    std::printf("tiles of %3u x %3u x %2u, %2u x %2u per work-item: ", tiles.tile_m, tiles.tile_n, tiles.tile_k,
                tiles.item_m, tiles.item_n);
}

void print_trial(const clx::tune_trial& trial, std::size_t finished_count, std::size_t total) {
    std::printf("%2zu/%zu  ", finished_count, total);
    print_tiling(example::tilings.at(trial.variant));
    if (trial.time_ns)
        std::printf("%.3f ms\n", static_cast<double>(*trial.time_ns) / 1e6);
    else
        std::printf("skipped: %s\n", trial.time_ns.error().message().c_str());
}

clx::result<int> run(int argc, char** argv) {
    const bool should_tune = argc > 1 && std::string_view(argv[1]) == "--tune";
    CLX_TRY_ASSIGN(const shape size, parse_shape(argc, argv, should_tune ? 2 : 1));
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context, CL_QUEUE_PROFILING_ENABLE));
    CLX_TRY(example::print_device(queue.device()));

    CLX_TRY_ASSIGN(const auto a, clx::buffer<float>::create(context, std::size_t{size.m} * size.k));
    CLX_TRY_ASSIGN(const auto b, clx::buffer<float>::create(context, std::size_t{size.k} * size.n));
    CLX_TRY_ASSIGN(const auto c, clx::buffer<float>::create(context, std::size_t{size.m} * size.n));
    std::mt19937 random(std::random_device{}());
    const std::vector<float> host_a = make_random_matrix(a.size(), random);
    const std::vector<float> host_b = make_random_matrix(b.size(), random);
    CLX_TRY(a.write(queue, host_a));
    CLX_TRY(b.write(queue, host_b));

    CLX_TRY_ASSIGN(const clx::source source, matrix_multiply_kernels::load("kernels/matrix_multiply.cl"));
    std::vector<clx::tune_variant> variants;
    variants.reserve(example::tilings.size());
    for (const example::tiling& tiles : example::tilings)
        variants.push_back({tiles.apply(source), tiles.get_range(size.m, size.n)});
    const auto launch = [&](const clx::submission& target, clx::kernel& kernel, const clx::ndrange& range) {
        return kernel.launch(target.forward(), range, size.m, size.n, size.k, a, b, c);
    };
    const auto multiply = [&](const clx::tune_variant& variant) -> clx::result<cl_ulong> {
        CLX_TRY_ASSIGN(const auto program, clx::program::build(context, variant.source));
        CLX_TRY_ASSIGN(auto kernel, clx::kernel::create(program, "matrix_multiply"));
        clx::event event;
        CLX_TRY(c.fill(queue, std::numeric_limits<float>::quiet_NaN()));
        const auto start = std::chrono::steady_clock::now();
        CLX_TRY(launch(queue.signal(event), kernel, variant.range));
        if (example::has_timer(queue.device())) return event.duration_ns();
        CLX_TRY(event.wait());
        return static_cast<cl_ulong>(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
    };

    std::size_t variant_index = 0;
    if (should_tune) {
        CLX_TRY_ASSIGN(const clx::tuning tuning,
                       clx::tune(queue, variants, "matrix_multiply", launch, {.progress = print_trial}));
        variant_index = tuning.best.variant;
    }
    // A device with low limits rejects the large tiles.
    clx::result<cl_ulong> time_ns = multiply(variants[variant_index]);
    while (!time_ns && variant_index + 1 < variants.size()) time_ns = multiply(variants[++variant_index]);
    CLX_TRY_ASSIGN(const auto nanoseconds, time_ns);

    std::printf("%u x %u times %u x %u\n", size.m, size.k, size.k, size.n);
    print_tiling(example::tilings.at(variant_index));
    std::printf("%.3f ms, %.1f GFLOP/s\n", static_cast<double>(nanoseconds) / 1e6,
                2.0 * size.m * size.n * size.k / std::max(1.0, static_cast<double>(nanoseconds)));
    CLX_TRY_ASSIGN(const std::vector<float> product, c.read(queue));
    return example::report_mismatches(count_mismatches(size, host_a, host_b, product), product.size());
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
