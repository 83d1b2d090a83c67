// The intercepted functions. A row has the name, the number of parameters and the interceptor.
#pragma once

// clang-format off

/// Those that the loader exports, and that have an entry in its dispatch table.
#define CLX_DETAIL_LOADER_FUNCTIONS(X) \
    X(clCreateCommandQueue, 4, create_queue) \
    X(clCreateCommandQueueWithProperties, 4, create_queue_with_properties) \
    X(clCreateBuffer, 5, create_object) \
    X(clCreateBufferWithProperties, 6, create_memory_with_properties) \
    X(clCreateSubBuffer, 5, create_object) \
    X(clCreateImage, 6, create_object) \
    X(clCreateImage2D, 8, create_object) \
    X(clCreateImage3D, 10, create_object) \
    X(clCreateImageWithProperties, 7, create_memory_with_properties) \
    X(clCreatePipe, 6, create_object) \
    X(clCreateUserEvent, 2, create_object) \
    X(clCreateProgramWithSource, 5, create_program_with_source) \
    X(clCreateProgramWithBinary, 7, create_object) \
    X(clCreateProgramWithBuiltInKernels, 5, create_object) \
    X(clCreateProgramWithIL, 4, create_object) \
    X(clBuildProgram, 6, build_or_compile) \
    X(clCompileProgram, 9, build_or_compile) \
    X(clLinkProgram, 9, link_program) \
    X(clCreateKernel, 3, create_object) \
    X(clCreateKernelsInProgram, 4, create_kernels_in_program) \
    X(clCloneKernel, 2, clone_kernel) \
    X(clSetKernelArg, 4, set_kernel_argument) \
    X(clSetKernelArgSVMPointer, 3, set_pointer_argument) \
    X(clSetKernelExecInfo, 4, set_kernel_exec_info) \
    X(clRetainCommandQueue, 1, retain_object) \
    X(clRetainEvent, 1, retain_object) \
    X(clRetainKernel, 1, retain_object) \
    X(clRetainMemObject, 1, retain_object) \
    X(clRetainProgram, 1, retain_object) \
    X(clReleaseCommandQueue, 1, release_object) \
    X(clReleaseEvent, 1, release_object) \
    X(clReleaseKernel, 1, release_object) \
    X(clReleaseMemObject, 1, release_object) \
    X(clReleaseProgram, 1, release_object) \
    X(clGetCommandQueueInfo, 5, get_queue_info) \
    X(clGetContextInfo, 5, get_counted_info<CL_CONTEXT_REFERENCE_COUNT>) \
    X(clGetKernelInfo, 5, get_counted_info<CL_KERNEL_REFERENCE_COUNT>) \
    X(clGetProgramInfo, 5, get_counted_info<CL_PROGRAM_REFERENCE_COUNT>) \
    X(clGetMemObjectInfo, 5, get_counted_info<CL_MEM_REFERENCE_COUNT>) \
    X(clGetEventInfo, 5, get_event_info) \
    X(clGetEventProfilingInfo, 5, get_profiling_info) \
    X(clFinish, 1, finish) \
    X(clWaitForEvents, 2, wait_for_events) \
    X(clSetEventCallback, 4, set_event_callback) \
    X(clSetMemObjectDestructorCallback, 3, set_destructor_callback) \
    X(clEnqueueReadBuffer, 9, transfer_buffer<CL_COMMAND_READ_BUFFER>) \
    X(clEnqueueWriteBuffer, 9, transfer_buffer<CL_COMMAND_WRITE_BUFFER>) \
    X(clEnqueueReadBufferRect, 14, transfer_rectangle<CL_COMMAND_READ_BUFFER>) \
    X(clEnqueueWriteBufferRect, 14, transfer_rectangle<CL_COMMAND_WRITE_BUFFER>) \
    X(clEnqueueReadImage, 11, transfer_image<CL_COMMAND_READ_BUFFER>) \
    X(clEnqueueWriteImage, 11, transfer_image<CL_COMMAND_WRITE_BUFFER>) \
    X(clEnqueueFillBuffer, 9, fill_buffer) \
    X(clEnqueueFillImage, 8, fill_image) \
    X(clEnqueueCopyBuffer, 9, copy_buffer) \
    X(clEnqueueCopyBufferRect, 13, copy_rectangle) \
    X(clEnqueueCopyImage, 9, copy_image) \
    X(clEnqueueCopyImageToBuffer, 9, copy_image_to_buffer) \
    X(clEnqueueCopyBufferToImage, 9, copy_buffer_to_image) \
    X(clEnqueueMapBuffer, 10, map_buffer) \
    X(clEnqueueMapImage, 12, map_image) \
    X(clEnqueueUnmapMemObject, 6, unmap_memory) \
    X(clEnqueueMigrateMemObjects, 7, enqueue_untracked<CL_COMMAND_MIGRATE_MEM_OBJECTS>) \
    X(clEnqueueNDRangeKernel, 9, launch_kernel) \
    X(clEnqueueTask, 5, launch_task) \
    X(clEnqueueNativeKernel, 10, enqueue_native_kernel) \
    X(clEnqueueMarkerWithWaitList, 4, enqueue_untracked<CL_COMMAND_MARKER>) \
    X(clEnqueueBarrierWithWaitList, 4, enqueue_untracked<CL_COMMAND_BARRIER>) \
    X(clEnqueueMarker, 2, enqueue_old_marker) \
    X(clEnqueueBarrier, 1, enqueue_old_barrier) \
    X(clEnqueueWaitForEvents, 3, enqueue_old_wait) \
    X(clEnqueueSVMFree, 8, free_shared_memory) \
    X(clEnqueueSVMMemcpy, 8, copy_shared_memory) \
    X(clEnqueueSVMMemFill, 8, fill_shared_memory) \
    X(clEnqueueSVMMap, 8, map_shared_memory) \
    X(clEnqueueSVMUnmap, 5, enqueue_untracked<CL_COMMAND_UNMAP_MEM_OBJECT>) \
    X(clEnqueueSVMMigrateMem, 8, enqueue_untracked<CL_COMMAND_MIGRATE_MEM_OBJECTS>) \
    X(clEnqueueAcquireGLObjects, 6, share_gl_objects) \
    X(clEnqueueReleaseGLObjects, 6, share_gl_objects) \
    X(clGetExtensionFunctionAddress, 1, get_extension_function) \
    X(clGetExtensionFunctionAddressForPlatform, 2, get_platform_extension_function)

/// Those that a program gets from clGetExtensionFunctionAddressForPlatform.
#define CLX_DETAIL_EXTENSION_FUNCTIONS(X) \
    X(clCreateBufferNV, 6, create_object) \
    X(clEnqueueAcquireGLObjects, 6, share_gl_objects) \
    X(clEnqueueReleaseGLObjects, 6, share_gl_objects) \
    X(clEnqueueCommandBufferKHR, 6, enqueue_command_buffer) \
    X(clEnqueueMemAdviseINTEL, 7, enqueue_untracked<0>) \
    X(clEnqueueMemcpyINTEL, 8, copy_shared_memory) \
    X(clEnqueueMemFillINTEL, 8, fill_shared_memory) \
    X(clEnqueueMemsetINTEL, 7, enqueue_untracked<CL_COMMAND_FILL_BUFFER>) \
    X(clEnqueueMigrateMemINTEL, 7, enqueue_untracked<CL_COMMAND_MIGRATE_MEM_OBJECTS>) \
    X(clSetKernelArgMemPointerINTEL, 3, set_pointer_argument)

// clang-format on
