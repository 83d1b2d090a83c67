// The types of the intercepted functions. Those after OpenCL 1.2 are spelt in 1.2's types, because the headers hide
// them from a build that targets an older version.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/api.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN_DEPRECATED
CLX_DETAIL_BEGIN
namespace detail::layer::signatures {

using api::context_callback;
using api::svm_deleter;

#define CLX_DETAIL_DECLARED(name) using name = decltype(&::name);
#define CLX_DETAIL_SPELT(name, returned, parameters) using name = returned(CL_API_CALL*) parameters;
#define CLX_DETAIL_COMMAND(name, ...)                                                                                  \
    using name = cl_int(CL_API_CALL*)(__VA_ARGS__, cl_uint, const cl_event*, cl_event*);

CLX_DETAIL_API_120(CLX_DETAIL_DECLARED)
CLX_DETAIL_API_NEWER(CLX_DETAIL_SPELT)

// The functions that the core does not call.
CLX_DETAIL_DECLARED(clCreateImage2D)
CLX_DETAIL_DECLARED(clCreateImage3D)
CLX_DETAIL_DECLARED(clEnqueueBarrier)
CLX_DETAIL_DECLARED(clEnqueueMarker)
CLX_DETAIL_DECLARED(clEnqueueNativeKernel)
CLX_DETAIL_DECLARED(clEnqueueTask)
CLX_DETAIL_DECLARED(clEnqueueWaitForEvents)
CLX_DETAIL_DECLARED(clGetExtensionFunctionAddress)
CLX_DETAIL_SPELT(clCloneKernel, cl_kernel, (cl_kernel, cl_int*))
CLX_DETAIL_SPELT(clCreateBufferNV, cl_mem, (cl_context, cl_mem_flags, cl_bitfield, size_t, void*, cl_int*))
CLX_DETAIL_SPELT(clSetKernelArgMemPointerINTEL, cl_int, (cl_kernel, cl_uint, const void*))
CLX_DETAIL_COMMAND(clEnqueueAcquireGLObjects, cl_command_queue, cl_uint, const cl_mem*)
CLX_DETAIL_COMMAND(clEnqueueReleaseGLObjects, cl_command_queue, cl_uint, const cl_mem*)
CLX_DETAIL_COMMAND(clEnqueueCommandBufferKHR, cl_uint, cl_command_queue*, void*)
CLX_DETAIL_COMMAND(clEnqueueMemAdviseINTEL, cl_command_queue, const void*, size_t, cl_uint)
CLX_DETAIL_COMMAND(clEnqueueMemcpyINTEL, cl_command_queue, cl_bool, void*, const void*, size_t)
CLX_DETAIL_COMMAND(clEnqueueMemFillINTEL, cl_command_queue, void*, const void*, size_t, size_t)
CLX_DETAIL_COMMAND(clEnqueueMemsetINTEL, cl_command_queue, void*, cl_int, size_t)
CLX_DETAIL_COMMAND(clEnqueueMigrateMemINTEL, cl_command_queue, const void*, size_t, cl_bitfield)

#undef CLX_DETAIL_DECLARED
#undef CLX_DETAIL_SPELT
#undef CLX_DETAIL_COMMAND

} // namespace detail::layer::signatures
CLX_DETAIL_END
CLX_DETAIL_END_DEPRECATED
