#include "peer.hpp"

#include <stdexcept>

namespace bench {

void check_status(cl_int status) {
    if (status != CL_SUCCESS) throw std::runtime_error("an OpenCL call failed with " + std::to_string(status));
}

namespace {

job make_launch_job(const launch_workload& workload) {
    return [workload] {
        const std::array<std::size_t, 3> size = {workload.side, workload.side, workload.side};
        const bool waits = workload.wait != nullptr;
        for (int i = 0; i < workload.repeat_count; ++i) {
            check_status(clSetKernelArg(workload.kernel, 0, sizeof(cl_mem), &workload.a));
            check_status(clSetKernelArg(workload.kernel, 1, sizeof(cl_mem), &workload.b));
            check_status(clSetKernelArg(workload.kernel, 2, sizeof(cl_mem), &workload.c));
            check_status(clSetKernelArg(workload.kernel, 3, sizeof(cl_uint), &workload.side));
            check_status(clEnqueueNDRangeKernel(workload.queue, workload.kernel, workload.dimensions, nullptr,
                                                size.data(), nullptr, waits ? 1 : 0, waits ? &workload.wait : nullptr,
                                                nullptr));
        }
    };
}

job make_transfer_job(const transfer_workload& workload) {
    return [workload] {
        if (workload.upload)
            check_status(clEnqueueWriteBuffer(workload.queue, workload.buffer, CL_TRUE, 0, workload.bytes,
                                              workload.host, 0, nullptr, nullptr));
        else
            check_status(clEnqueueReadBuffer(workload.queue, workload.buffer, CL_TRUE, 0, workload.bytes, workload.host,
                                             0, nullptr, nullptr));
    };
}

job make_temporary_job(const temporary_workload& workload) {
    return [workload] {
        for (int i = 0; i < workload.repeat_count; ++i) {
            cl_int status = CL_SUCCESS;
            cl_mem buffer = clCreateBuffer(workload.context, CL_MEM_READ_WRITE, workload.bytes, nullptr, &status);
            check_status(status);
            check_status(clSetKernelArg(workload.kernel, 0, sizeof(cl_mem), &buffer));
            check_status(clSetKernelArg(workload.kernel, 1, sizeof(cl_mem), &workload.counter));
            check_status(clEnqueueNDRangeKernel(workload.queue, workload.kernel, 1, nullptr, &workload.items, nullptr,
                                                0, nullptr, nullptr));
            check_status(clReleaseMemObject(buffer));
        }
    };
}

} // namespace

peer make_c_api_peer() {
    return {"C API", make_launch_job, make_transfer_job, make_temporary_job};
}

} // namespace bench
