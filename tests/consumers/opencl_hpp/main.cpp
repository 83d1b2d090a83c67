// Passes a buffer from clx to opencl.hpp, and a queue from opencl.hpp to clx.
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 300
#endif
#define CL_HPP_MINIMUM_OPENCL_VERSION 110 // the 2023.02 release does not compile with 120 here and 300 above

#ifdef CLX_FIRST
#include <clx/clx.hpp>
#endif

#include <CL/opencl.hpp>

#ifndef CLX_FIRST
#include <clx/clx.hpp>
#endif

#include <vector>

static_assert(CL_TARGET_OPENCL_VERSION == CL_HPP_TARGET_OPENCL_VERSION);

int main() {
    const auto context = clx::context::create().value();
    auto buffer = clx::buffer<cl_int>::create(context, 4).value();

    cl::CommandQueue hpp_queue(cl::Context(context.get(), true));
    const cl::Buffer hpp_buffer(buffer.get(), true);
    if (hpp_queue.enqueueFillBuffer(hpp_buffer, cl_int{7}, 0, 4 * sizeof(cl_int)) != CL_SUCCESS) return 1;

    const auto queue = clx::queue::retain(hpp_queue.get()).value();
    return buffer.read(queue).value() == std::vector<cl_int>(4, 7) ? 0 : 1;
}
