// The functions of gl.cpp and usm.cpp, which <CL/cl.h> does not declare.
#pragma once

#include "opencl.hpp"

namespace fake_driver {

cl_int clGetGLContextInfoKHR(const cl_context_properties* properties, cl_uint query, size_t size, void* out,
                             size_t* size_ret);
cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_uint name, cl_int* code);
cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_uint target, cl_int level, cl_uint name,
                             cl_int* code);
cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_uint name, cl_int* code);
cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects, cl_uint count,
                                 const cl_event* wait_list, cl_event* event);
cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects, cl_uint count,
                                 const cl_event* wait_list, cl_event* event);

cl_mem clCreateBufferNV(cl_context context, cl_mem_flags flags, cl_bitfield nvidia_flags, size_t size, void* host,
                        cl_int* code);
void* clHostMemAllocINTEL(cl_context context, const cl_ulong* properties, size_t size, cl_uint required_alignment,
                          cl_int* code);
void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_ulong* properties, size_t size,
                            cl_uint required_alignment, cl_int* code);
void* clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_ulong* properties, size_t size,
                            cl_uint required_alignment, cl_int* code);
cl_int clMemFreeINTEL(cl_context context, void* start);
cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* address);
cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* destination, const void* source,
                            size_t size, cl_uint count, const cl_event* wait_list, cl_event* event);
cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* start, const void* pattern, size_t pattern_size, size_t size,
                             cl_uint count, const cl_event* wait_list, cl_event* event);
cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* start, size_t size, cl_mem_migration_flags flags,
                                cl_uint count, const cl_event* wait_list, cl_event* event);

} // namespace fake_driver
