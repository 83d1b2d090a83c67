// Copies, transfers and temporaries.
#include "harness.hpp"

#include <clx/extras/pinned.hpp>
#include <clx/extras/pool.hpp>
#include <clx/extras/stager.hpp>

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>

namespace bench {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

std::size_t get_large_size(const environment& env) {
    return (env.full_size ? 1024 : 64) * mebibyte;
}

std::string format_size(std::size_t bytes) {
    return std::to_string(bytes / mebibyte) + " MiB";
}

void fill_sequence(std::span<cl_uint> values) {
    std::iota(values.begin(), values.end(), 1U);
}

bool is_sequence(std::span<const cl_uint> values) {
    cl_uint expected = 0;
    return std::all_of(values.begin(), values.end(), [&](cl_uint value) { return value == ++expected; });
}

/// The bandwidth limit for the examples that add arrays, timed as they are: the best of five by the device's clock.
void measure_device_copy(benchmark::State& state, const environment& env) {
    const std::size_t bytes = get_large_size(env);
    const auto queue = clx::queue::create(env.context, CL_QUEUE_PROFILING_ENABLE).value();
    std::vector<cl_uint> host(bytes / sizeof(cl_uint));
    fill_sequence(host);
    const auto source = clx::buffer<cl_uint>::create(env.context, host).value();
    const auto destination = clx::buffer<cl_uint>::create(env.context, host.size()).value();
    const auto copy = [&] {
        cl_ulong best_ns = CL_ULONG_MAX;
        for (int i = 0; i < 5; ++i) {
            cl_event raw_event = nullptr;
            check_status(
                clEnqueueCopyBuffer(queue.get(), source.get(), destination.get(), 0, 0, bytes, 0, nullptr, &raw_event));
            best_ns = std::min(best_ns, clx::event::adopt(raw_event).value().duration_ns().value());
        }
        return static_cast<double>(best_ns) / 1e9;
    };
    comparison row{format_size(bytes), 5, {{"C API", copy, 2.0 * static_cast<double>(bytes)}}};
    row.is_correct = [&](const candidate& /*entry*/) { return destination.read(queue, host) && is_sequence(host); };
    run_comparison(state, row);
}

/// Adds the verification to `row`, in which clx transfers `clx_host` and all other candidates `peer_host`, and runs it.
void compare_transfers(benchmark::State& state, const environment& env, comparison& row,
                       const clx::buffer<cl_uint>& device, std::span<cl_uint> clx_host, std::span<cl_uint> peer_host,
                       bool upload) {
    fill_sequence(clx_host);
    fill_sequence(peer_host);
    device.write(env.queue, clx_host).value();
    row.poison_output = [&] {
        if (upload) return device.fill(env.queue, 0U).value();
        std::fill(clx_host.begin(), clx_host.end(), 0U);
        std::fill(peer_host.begin(), peer_host.end(), 0U);
    };
    row.is_correct = [&](const candidate& entry) {
        const std::span<cl_uint> host = entry.name == "clx" ? clx_host : peer_host;
        if (upload) device.read(env.queue, host).value();
        return is_sequence(host);
    };
    run_comparison(state, row);
}

void measure_pinned_transfer(benchmark::State& state, const environment& env, bool upload) {
    const std::size_t bytes = get_large_size(env);
    const std::size_t count = bytes / sizeof(cl_uint);
    const auto device = clx::buffer<cl_uint>::create(env.context, count).value();
    auto clx_host = clx::pinned<cl_uint>::create(env.queue, count).value();

    cl_int status = CL_SUCCESS;
    cl_mem memory =
        clCreateBuffer(env.context.get(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
    check_status(status);
    const auto release = [&](void* mapped) {
        clEnqueueUnmapMemObject(env.queue.get(), memory, mapped, 0, nullptr, nullptr);
        clFinish(env.queue.get());
        clReleaseMemObject(memory);
    };
    const std::unique_ptr<void, decltype(release)> raw_mapping(clEnqueueMapBuffer(env.queue.get(), memory, CL_TRUE,
                                                                                  CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                                                                  0, nullptr, nullptr, &status),
                                                               release);
    check_status(status);

    const auto units = static_cast<double>(bytes);
    const job with_c = make_c_api_peer().transfer({env.queue.get(), device.get(), raw_mapping.get(), bytes, upload});
    const job with_clx = [&] {
        (upload ? device.write(env.queue, clx_host) : device.read(env.queue, clx_host)).value();
    };
    comparison row{format_size(bytes), 21};
    row.candidates = {{"C API", make_timed_run(env.queue, with_c), units},
                      {"clx", make_timed_run(env.queue, with_clx), units}};
    compare_transfers(state, env, row, device, clx_host, {static_cast<cl_uint*>(raw_mapping.get()), count}, upload);
}

void measure_staged_transfer(benchmark::State& state, const environment& env, std::size_t bytes, bool upload) {
    std::vector<cl_uint> host(bytes / sizeof(cl_uint));
    const auto device = clx::buffer<cl_uint>::create(env.context, host.size()).value();
    auto stager = clx::stager::create(env.queue).value();

    const auto units = static_cast<double>(bytes);
    const transfer_workload workload{env.queue.get(), device.get(), host.data(), bytes, upload};
    comparison row{format_size(bytes), bytes <= mebibyte ? 501 : env.full_size ? 7 : 41};
    for (const peer& other : env.peers)
        row.candidates.push_back({other.name, make_timed_run(env.queue, other.transfer(workload)), units});
    const job with_clx = [&] {
        (upload ? stager.write(env.queue, device, host) : stager.read(env.queue, device, host)).value();
    };
    row.candidates.push_back({"clx", make_timed_run(env.queue, with_clx), units});
    compare_transfers(state, env, row, device, host, host, upload);
}

void measure_temporaries(benchmark::State& state, const environment& env) {
    constexpr const char* kernel_source = R"(
kernel void write_temporary(global uint4* temporary, global uint* uses) {
    const size_t i = get_global_id(0);
    temporary[i] = (uint)i;
    if (i == 0) ++*uses;
})";
    constexpr std::size_t bytes = 16 * mebibyte;
    constexpr std::size_t items = bytes / sizeof(cl_uint4);
    constexpr int repeat_count = 20;
    auto clx_kernel =
        clx::kernel::create(clx::program::build(env.context, kernel_source).value(), "write_temporary").value();
    const auto peer_kernel = clx_kernel.clone().value();
    const auto uses = clx::buffer<cl_uint>::create(env.context, 1).value();
    const auto pool = clx::pool::create(env.queue).value();

    const temporary_workload workload{env.context.get(), env.queue.get(), peer_kernel.get(), uses.get(), bytes, items,
                                      repeat_count};
    comparison row{format_size(bytes), env.full_size ? 41 : 9};
    for (const peer& other : env.peers)
        row.candidates.push_back({other.name, make_timed_run(env.queue, other.temporary(workload)), repeat_count});
    const job with_clx = [&] {
        for (int i = 0; i < repeat_count; ++i) {
            const auto temporary = pool.take<cl_uint4>(items).value();
            clx_kernel.launch(env.queue, items, *temporary, uses).value();
        }
    };
    row.candidates.push_back({"clx", make_timed_run(env.queue, with_clx), repeat_count});
    row.poison_output = [&] { uses.fill(env.queue, 0U).value(); };
    row.is_correct = [&](const candidate& /*entry*/) { return uses.read(env.queue).value()[0] == repeat_count; };
    run_comparison(state, row);
}

} // namespace

void add_memory_rows() {
    add_row("copy", measure_device_copy);
    for (const bool upload : {true, false}) {
        const std::string direction = upload ? "_up" : "_down";
        add_row("pinned" + direction, [upload](benchmark::State& state, const environment& env) {
            measure_pinned_transfer(state, env, upload);
        });
        add_row("stager" + direction, [upload](benchmark::State& state, const environment& env) {
            measure_staged_transfer(state, env, get_large_size(env), upload);
        });
        add_row("stager_small" + direction, [upload](benchmark::State& state, const environment& env) {
            measure_staged_transfer(state, env, mebibyte, upload);
        });
    }
    add_row("pool", measure_temporaries);
}

} // namespace bench
