// The cost of a launch, and launches of prime and other non-round sizes.
#include "harness.hpp"

#include <array>
#include <numeric>

namespace bench {
namespace {

// It accumulates, so the result shows a launch or a work-item that was lost or repeated.
constexpr const char* kernel_source = R"(
kernel void accumulate(global const uint* a, global const uint* b, global uint* c, uint side) {
    const size_t i = (get_global_id(2) * side + get_global_id(1)) * side + get_global_id(0);
    c[i] += a[i] + b[i];
})";

std::size_t power(cl_uint side, cl_uint dimensions) {
    return dimensions == 1 ? side : side * power(side, dimensions - 1);
}

struct operands {
    const environment* env;
    std::vector<cl_uint> host;
    clx::buffer<cl_uint> a, b, c;
    clx::kernel clx_kernel;
    clx::kernel peer_kernel;

    operands(const environment& shared_env, std::size_t count) : env(&shared_env), host(count) {
        std::iota(host.begin(), host.end(), 1U);
        a = clx::buffer<cl_uint>::create(env->context, host).value();
        b = clx::buffer<cl_uint>::create(env->context, host).value();
        c = clx::buffer<cl_uint>::create(env->context, count).value();
        clx_kernel =
            clx::kernel::create(clx::program::build(env->context, kernel_source).value(), "accumulate").value();
        peer_kernel = clx_kernel.clone().value();
    }

    void add_peers(comparison& row, cl_uint side, cl_uint dimensions, cl_event wait, int repeat_count,
                   double units) const {
        const launch_workload workload{
            env->queue.get(), peer_kernel.get(), a.get(), b.get(), c.get(), side, dimensions, wait, repeat_count};
        for (const peer& other : env->peers)
            row.candidates.push_back({other.name, make_timed_run(env->queue, other.launch(workload)), units});
        row.poison_output = [this] { c.fill(env->queue, 0U).value(); };
    }

    bool has_expected_output(std::size_t items, cl_uint launches) {
        c.read(env->queue, host).value();
        for (cl_uint i = 0; i < host.size(); ++i)
            if (host[i] != (i < items ? 2 * (i + 1) * launches : 0)) return false;
        return true;
    }
};

void measure_launch(benchmark::State& state, const environment& env, bool waits) {
    constexpr cl_uint items = 256;
    constexpr int repeat_count = 100;
    operands data(env, items);
    clx::event ready;
    if (waits) data.c.fill(env.queue.signal(ready), 0U).value();

    comparison row{"256 work-items", 1001};
    data.add_peers(row, items, 1, ready.get(), repeat_count, repeat_count);
    const job plain = [&] {
        for (int i = 0; i < repeat_count; ++i)
            data.clx_kernel.launch(env.queue, items, data.a, data.b, data.c, items).value();
    };
    const job waiting = [&] {
        for (int i = 0; i < repeat_count; ++i)
            data.clx_kernel.launch(env.queue.after(ready), items, data.a, data.b, data.c, items).value();
    };
    row.candidates.push_back({"clx", make_timed_run(env.queue, waits ? waiting : plain), repeat_count});
    row.is_correct = [&](const candidate& /*entry*/) { return data.has_expected_output(items, repeat_count); };
    run_comparison(state, row);
}

void measure_prime_size(benchmark::State& state, const environment& env, cl_uint dimensions, cl_uint prime,
                        cl_uint round) {
    operands data(env, power(round, dimensions));
    const auto items = [&](cl_uint side) { return static_cast<double>(power(side, dimensions)); };
    const auto launch = [&](cl_uint side) {
        const clx::ndrange range = dimensions == 1   ? clx::ndrange(side)
                                   : dimensions == 2 ? clx::ndrange(side, side)
                                                     : clx::ndrange(side, side, side);
        return make_timed_run(env.queue, [&data, &env, range, side] {
            data.clx_kernel.launch(env.queue, range, data.a, data.b, data.c, side).value();
        });
    };
    const std::string exponent = dimensions == 1 ? "" : dimensions == 2 ? "²" : "³";
    comparison row{std::to_string(prime) + exponent + " and " + std::to_string(round) + exponent, 15};
    data.add_peers(row, prime, dimensions, nullptr, 1, items(prime));
    row.candidates.push_back({"clx", launch(prime), items(prime)});
    row.candidates.push_back({"round size", launch(round), items(round)});
    row.is_correct = [&](const candidate& entry) {
        return data.has_expected_output(static_cast<std::size_t>(entry.units), 1);
    };
    run_comparison(state, row);
}

/// The kernel does minimal work per item, which maximizes the visible cost of an unnecessary split.
void measure_typical_size(benchmark::State& state, const environment& env, cl_uint width, cl_uint height) {
    const char* const count_source = "kernel void count(global uint* a, uint width) {"
                                     "    a[get_global_id(1) * width + get_global_id(0)] += 1; }";
    const std::array<std::size_t, 2> size{width, height};
    const cl_uint repeat_count = size[0] * size[1] > 5'000'000 ? 1 : 10;
    const auto data = clx::buffer<cl_uint>::create(env.context, size[0] * size[1]).value();
    clx::kernel clx_kernel =
        clx::kernel::create(clx::program::build(env.context, count_source).value(), "count").value();
    const clx::kernel raw = clx_kernel.clone().value();
    const job with_c = [&, memory = data.get()] {
        for (cl_uint i = 0; i < repeat_count; ++i) {
            check_status(clSetKernelArg(raw.get(), 0, sizeof(cl_mem), &memory));
            check_status(clSetKernelArg(raw.get(), 1, sizeof width, &width));
            check_status(clEnqueueNDRangeKernel(env.queue.get(), raw.get(), height > 1 ? 2 : 1, nullptr, size.data(),
                                                nullptr, 0, nullptr, nullptr));
        }
    };
    const job with_clx = [&] {
        const clx::ndrange range = height > 1 ? clx::ndrange(width, height) : clx::ndrange(width);
        for (cl_uint i = 0; i < repeat_count; ++i) clx_kernel.launch(env.queue, range, data, width).value();
    };
    comparison row{std::to_string(width) + (height > 1 ? " × " + std::to_string(height) : ""),
                   repeat_count == 1 ? 51 : 301};
    row.candidates.push_back({"C API", make_timed_run(env.queue, with_c), static_cast<double>(repeat_count)});
    row.candidates.push_back({"clx", make_timed_run(env.queue, with_clx), static_cast<double>(repeat_count)});
    row.poison_output = [&] { data.fill(env.queue, 0U).value(); };
    row.is_correct = [&](const candidate& /*entry*/) {
        return data.read(env.queue).value() == std::vector<cl_uint>(data.size(), repeat_count);
    };
    run_comparison(state, row);
}

} // namespace

void add_launch_rows() {
    add_row("launch", [](benchmark::State& state, const environment& env) { measure_launch(state, env, false); });
    add_row("launch_after", [](benchmark::State& state, const environment& env) { measure_launch(state, env, true); });
    using shape = std::array<cl_uint, 2>;
    for (const shape size : {shape{1366, 768}, {1026, 1026}, {1920, 1080}, {4093, 4093}, {4350, 1}, {100100, 1}})
        add_row("size_" + std::to_string(size[0]), [size](benchmark::State& state, const environment& env) {
            measure_typical_size(state, env, size[0], size[1]);
        });
    add_row("prime_1d", [](benchmark::State& state, const environment& env) {
        measure_prime_size(state, env, 1, env.full_size ? 134217689 : 16777213, env.full_size ? 134217728 : 16777216);
    });
    add_row("prime_2d", [](benchmark::State& state, const environment& env) {
        measure_prime_size(state, env, 2, env.full_size ? 12281 : 4093, env.full_size ? 12288 : 4096);
    });
    add_row("prime_3d", [](benchmark::State& state, const environment& env) {
        measure_prime_size(state, env, 3, env.full_size ? 509 : 251, env.full_size ? 512 : 256);
    });
}

} // namespace bench
