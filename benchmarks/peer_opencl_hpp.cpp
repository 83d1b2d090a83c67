#include "peer.hpp"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#include <CL/opencl.hpp>

namespace bench {
namespace {

constexpr bool retain = true;

job make_launch_job(const launch_workload& workload) {
    using functor = cl::KernelFunctor<const cl::Buffer&, const cl::Buffer&, const cl::Buffer&, cl_uint>;
    const cl::NDRange size = workload.dimensions == 1   ? cl::NDRange(workload.side)
                             : workload.dimensions == 2 ? cl::NDRange(workload.side, workload.side)
                                                        : cl::NDRange(workload.side, workload.side, workload.side);
    return [workload, size, queue = cl::CommandQueue(workload.queue, retain),
            add = functor(cl::Kernel(workload.kernel, retain)), a = cl::Buffer(workload.a, retain),
            b = cl::Buffer(workload.b, retain), c = cl::Buffer(workload.c, retain),
            wait = cl::Event(workload.wait, retain)]() mutable {
        for (int i = 0; i < workload.repeat_count; ++i)
            add(workload.wait != nullptr ? cl::EnqueueArgs(queue, wait, size) : cl::EnqueueArgs(queue, size), a, b, c,
                workload.side);
    };
}

job make_transfer_job(const transfer_workload& workload) {
    return [workload, queue = cl::CommandQueue(workload.queue, retain), buffer = cl::Buffer(workload.buffer, retain)] {
        if (workload.upload)
            queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, workload.bytes, workload.host);
        else
            queue.enqueueReadBuffer(buffer, CL_TRUE, 0, workload.bytes, workload.host);
    };
}

job make_temporary_job(const temporary_workload& workload) {
    return [workload, context = cl::Context(workload.context, retain), queue = cl::CommandQueue(workload.queue, retain),
            kernel = cl::Kernel(workload.kernel, retain), counter = cl::Buffer(workload.counter, retain)]() mutable {
        for (int i = 0; i < workload.repeat_count; ++i) {
            const cl::Buffer buffer(context, CL_MEM_READ_WRITE, workload.bytes);
            kernel.setArg(0, buffer);
            kernel.setArg(1, counter);
            queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(workload.items));
        }
    };
}

} // namespace

peer make_opencl_hpp_peer() {
    return {"opencl.hpp", make_launch_job, make_transfer_job, make_temporary_job};
}

} // namespace bench
