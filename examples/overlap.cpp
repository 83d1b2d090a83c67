// Uploads one chunk while the device processes the previous one, with two queues and events.
//
//     overlap [ELEMENTS [TRACE_FILE]]
//
// It writes a timeline, overlap.json by default, that the Perfetto viewer opens.
#include "support.hpp"

#include <clx/clx.hpp>
#include <clx/extras/pinned.hpp>
#include <clx/extras/trace.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace {

constexpr std::size_t chunk_count = 8;

constexpr const char* kernel_source = R"(
kernel void scramble(global const uint* chunk, global uint* output, ulong first, uint rounds) {
    const size_t i = get_global_id(0);
    uint value = chunk[i];
    for (uint r = 0; r < rounds; ++r) value = (value ^ (value >> 15)) * 2654435761u;
    output[first + i] = value;
})";

/// Computes the kernel's result for `input` on the host, in blocks so that the compiler can vectorize it.
std::vector<cl_uint> scramble(std::span<const cl_uint> input, cl_uint rounds) {
    std::vector<cl_uint> output(input.size());
    std::array<cl_uint, 256> block = {};
    for (std::size_t first = 0; first < input.size(); first += block.size()) {
        const std::size_t count = std::min(block.size(), input.size() - first);
        std::copy_n(&input[first], count, block.begin());
        for (cl_uint r = 0; r < rounds; ++r)
            for (cl_uint& value : block) value = (value ^ (value >> 15U)) * 2654435761U;
        std::copy_n(block.begin(), count, &output[first]);
    }
    return output;
}

struct pipeline {
    clx::kernel kernel;
    cl_uint rounds = 0;
    clx::pinned<cl_uint> input; // a GPU overlaps uploads with kernels only for pinned memory
    std::array<clx::buffer<cl_uint>, 2> slots;
    clx::buffer<cl_uint> output;
};

/// Runs `stages` over all chunks, and returns the elapsed milliseconds. If `uploads` is `compute`, nothing overlaps.
clx::result<double> run_pipeline(pipeline& stages, const clx::queue& uploads, const clx::queue& compute,
                                 clx::trace& trace) {
    const auto start = std::chrono::steady_clock::now();
    const std::span<const cl_uint> input = stages.input;
    const std::size_t step = stages.slots[0].size();
    std::array<clx::event, 2> consumed;
    for (std::size_t first = 0, slot = 0; first < input.size(); first += step, slot = 1 - slot) {
        const std::span<const cl_uint> chunk = input.subspan(first, std::min(step, input.size() - first));
        clx::event uploaded;
        // An upload waits only for the kernel that last read its slot, and a kernel only for its own upload.
        CLX_TRY(stages.slots.at(slot).write_borrowed(uploads.after(consumed.at(slot)).signal(uploaded), chunk));
        CLX_TRY(stages.kernel.launch(compute.after(uploaded).signal(consumed.at(slot)), chunk.size(),
                                     stages.slots.at(slot), stages.output, cl_ulong{first}, stages.rounds));
        CLX_TRY(trace.record(uploads, "upload", uploaded));
        CLX_TRY(trace.record(compute, "scramble", consumed.at(slot)));
    }
    CLX_TRY(compute.finish());
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

clx::result<int> run(int argc, char** argv) {
    if (argc > 3) return clx::error(CL_INVALID_VALUE, "usage: overlap [ELEMENTS [TRACE_FILE]]");
    CLX_TRY_ASSIGN(const std::size_t count, example::parse_size_argument(argc, argv, 1, std::size_t{1} << 22U));
    const char* const trace_file = argc > 2 ? argv[2] : "overlap.json";
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto uploads, clx::queue::create(context, CL_QUEUE_PROFILING_ENABLE));
    CLX_TRY_ASSIGN(const auto compute, clx::queue::create(context, CL_QUEUE_PROFILING_ENABLE));
    CLX_TRY(example::print_device(compute.device()));

    pipeline stages;
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, kernel_source));
    CLX_TRY_ASSIGN(stages.kernel, clx::kernel::create(program, "scramble"));
    // Overlap gains most when a chunk takes as long to compute as to upload.
    CLX_TRY_ASSIGN(const cl_device_type type, compute.device().info<CL_DEVICE_TYPE>());
    stages.rounds = (type & CL_DEVICE_TYPE_CPU) != 0 ? 4 : 512;
    CLX_TRY_ASSIGN(stages.output, clx::buffer<cl_uint>::create(context, count));
    CLX_TRY_ASSIGN(stages.input, clx::pinned<cl_uint>::create(uploads, count));
    std::iota(stages.input.begin(), stages.input.end(), 1U);
    for (clx::buffer<cl_uint>& slot : stages.slots) {
        CLX_TRY_ASSIGN(slot, clx::buffer<cl_uint>::create(context, (count + chunk_count - 1) / chunk_count));
    }

    clx::trace unused;
    CLX_TRY(run_pipeline(stages, uploads, compute, unused)); // drivers compile and allocate on first use
    CLX_TRY_ASSIGN(const double serial_ms, run_pipeline(stages, uploads, uploads, unused));

    clx::trace trace;
    CLX_TRY(trace.name_queue(uploads, "uploads"));
    CLX_TRY(trace.name_queue(compute, "compute"));
    CLX_TRY(stages.output.fill(compute, 0U));
    CLX_TRY(compute.finish());
    CLX_TRY_ASSIGN(const double overlapped_ms, run_pipeline(stages, uploads, compute, trace));
    std::printf("one queue: %.3f ms, two queues: %.3f ms\n", serial_ms, overlapped_ms);
    if (example::has_timer(compute.device())) {
        CLX_TRY_ASSIGN(const std::string table, trace.summary());
        CLX_TRY(trace.save(trace_file));
        std::printf("%stimeline: %s\n", table.c_str(), trace_file);
    } else {
        std::printf("no timeline: the device has no timer\n");
    }

    CLX_TRY_ASSIGN(const std::vector<cl_uint> output, stages.output.read(compute));
    const std::vector<cl_uint> expected = scramble(stages.input, stages.rounds);
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < count; ++i)
        if (output[i] != expected[i]) ++mismatch_count;
    return example::report_mismatches(mismatch_count, count);
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
