#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "peer.hpp"

#include <boost/compute/buffer.hpp>
#include <boost/compute/command_queue.hpp>
#include <boost/compute/kernel.hpp>

namespace bench {
namespace {

namespace compute = boost::compute;

job make_launch_job(const launch_workload& workload) {
    return [workload, queue = compute::command_queue(workload.queue), add = compute::kernel(workload.kernel),
            a = compute::buffer(workload.a), b = compute::buffer(workload.b), c = compute::buffer(workload.c),
            wait = compute::event(workload.wait)]() mutable {
        const std::array<std::size_t, 3> size = {workload.side, workload.side, workload.side};
        for (int i = 0; i < workload.repeat_count; ++i) {
            add.set_args(a, b, c, workload.side);
            queue.enqueue_nd_range_kernel(add, workload.dimensions, nullptr, size.data(), nullptr,
                                          workload.wait != nullptr ? compute::wait_list(wait) : compute::wait_list());
        }
    };
}

job make_transfer_job(const transfer_workload& workload) {
    return [workload, queue = compute::command_queue(workload.queue),
            buffer = compute::buffer(workload.buffer)]() mutable {
        if (workload.upload)
            queue.enqueue_write_buffer(buffer, 0, workload.bytes, workload.host);
        else
            queue.enqueue_read_buffer(buffer, 0, workload.bytes, workload.host);
    };
}

job make_temporary_job(const temporary_workload& workload) {
    return [workload, context = compute::context(workload.context), queue = compute::command_queue(workload.queue),
            kernel = compute::kernel(workload.kernel), counter = compute::buffer(workload.counter)]() mutable {
        for (int i = 0; i < workload.repeat_count; ++i) {
            const compute::buffer buffer(context, workload.bytes);
            kernel.set_args(buffer, counter);
            queue.enqueue_1d_range_kernel(kernel, 0, workload.items, 0);
        }
    };
}

} // namespace

peer make_boost_compute_peer() {
    return {"Boost.Compute", make_launch_job, make_transfer_job, make_temporary_job};
}

} // namespace bench
