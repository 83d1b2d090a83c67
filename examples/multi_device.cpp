// Distributes one computation over all devices, or over the sub-devices of the only one, and checks every element.
//   multi_device [count]
#include "support.hpp"

#include <vector>

namespace {

constexpr const char* kernel_source = R"(
kernel void scramble(global uint* out, uint first) {
    uint x = first + (uint)get_global_id(0);
    for (int round = 0; round < 16; ++round) x = (x ^ (x >> 15)) * 2654435761u;
    out[get_global_id(0)] = x;
})";

cl_uint scramble(cl_uint x) {
    for (int round = 0; round < 16; ++round) x = (x ^ (x >> 15U)) * 2654435761U;
    return x;
}

clx::result<std::vector<clx::device>> select_devices() {
    CLX_TRY_ASSIGN(const clx::device preferred, clx::default_device());
    CLX_TRY_ASSIGN(auto all_devices, clx::devices());
    if (all_devices.size() > 1) return all_devices;
    CLX_TRY_ASSIGN(const cl_uint units, preferred.info<CL_DEVICE_MAX_COMPUTE_UNITS>());
    const auto half = static_cast<cl_device_partition_property>(units / 2);
    return preferred.partition({CL_DEVICE_PARTITION_EQUALLY, half}).value_or(all_devices);
}

/// Devices of different platforms cannot share a context, so each queue has its own.
clx::result<clx::pending<std::vector<cl_uint>>> enqueue_chunk(const clx::queue& queue, std::size_t first,
                                                              std::size_t count) {
    CLX_TRY_ASSIGN(const auto context, queue.context());
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, kernel_source));
    CLX_TRY_ASSIGN(auto kernel, clx::kernel::create(program, "scramble"));
    CLX_TRY_ASSIGN(const auto out, clx::buffer<cl_uint>::create(context, count));
    CLX_TRY(kernel.launch(queue, count, out, static_cast<cl_uint>(first)));
    return out.read_async(queue);
}

clx::result<int> run(int argc, char** argv) {
    CLX_TRY_ASSIGN(const std::size_t count, example::parse_size_argument(argc, argv, 1, 1000003));
    CLX_TRY_ASSIGN(const std::vector<clx::device> devices, select_devices());
    std::vector<clx::queue> queues;
    std::vector<clx::pending<std::vector<cl_uint>>> downloads;
    for (std::size_t i = 0, first = 0; i < devices.size(); ++i) {
        const std::size_t chunk_size = (count - first) / (devices.size() - i);
        CLX_TRY(example::print_device(devices[i]));
        std::printf("  takes %zu elements from %zu on\n", chunk_size, first);
        CLX_TRY_ASSIGN(const auto context, clx::context::create(devices[i]));
        CLX_TRY_ASSIGN(queues.emplace_back(), clx::queue::create(context));
        CLX_TRY_ASSIGN(downloads.emplace_back(), enqueue_chunk(queues.back(), first, chunk_size));
        first += chunk_size;
    }

    std::size_t index = 0;
    std::size_t match_count = 0;
    for (auto& download : downloads) {
        CLX_TRY_ASSIGN(const std::vector<cl_uint> values, download.get());
        for (const cl_uint value : values)
            if (value == scramble(static_cast<cl_uint>(index++))) ++match_count;
    }
    return example::report_mismatches(count - match_count, count);
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
