// The functions that the driver implements: X(name, slot in the ICD dispatch table, minimum version, parameter count).
// The slots are written out because <CL/cl_icd.h> changes between releases and needs Direct3D's headers on Windows.
#pragma once

#define FAKE_FUNCTIONS_1_2(X)                                                                                          \
    X(clGetPlatformIDs, 0, 100, 3)                                                                                     \
    X(clGetPlatformInfo, 1, 100, 5)                                                                                    \
    X(clGetDeviceIDs, 2, 100, 5)                                                                                       \
    X(clGetDeviceInfo, 3, 100, 5)                                                                                      \
    X(clCreateContext, 4, 100, 6)                                                                                      \
    X(clCreateContextFromType, 5, 100, 5)                                                                              \
    X(clRetainContext, 6, 100, 1)                                                                                      \
    X(clReleaseContext, 7, 100, 1)                                                                                     \
    X(clGetContextInfo, 8, 100, 5)                                                                                     \
    X(clRetainCommandQueue, 10, 100, 1)                                                                                \
    X(clReleaseCommandQueue, 11, 100, 1)                                                                               \
    X(clGetCommandQueueInfo, 12, 100, 5)                                                                               \
    X(clCreateBuffer, 14, 100, 5)                                                                                      \
    X(clRetainMemObject, 17, 100, 1)                                                                                   \
    X(clReleaseMemObject, 18, 100, 1)                                                                                  \
    X(clGetSupportedImageFormats, 19, 100, 6)                                                                          \
    X(clGetMemObjectInfo, 20, 100, 5)                                                                                  \
    X(clGetImageInfo, 21, 100, 5)                                                                                      \
    X(clRetainSampler, 23, 100, 1)                                                                                     \
    X(clReleaseSampler, 24, 100, 1)                                                                                    \
    X(clGetSamplerInfo, 25, 100, 5)                                                                                    \
    X(clCreateProgramWithSource, 26, 100, 5)                                                                           \
    X(clCreateProgramWithBinary, 27, 100, 7)                                                                           \
    X(clRetainProgram, 28, 100, 1)                                                                                     \
    X(clReleaseProgram, 29, 100, 1)                                                                                    \
    X(clBuildProgram, 30, 100, 6)                                                                                      \
    X(clGetProgramInfo, 32, 100, 5)                                                                                    \
    X(clGetProgramBuildInfo, 33, 100, 6)                                                                               \
    X(clCreateKernel, 34, 100, 3)                                                                                      \
    X(clCreateKernelsInProgram, 35, 100, 4)                                                                            \
    X(clRetainKernel, 36, 100, 1)                                                                                      \
    X(clReleaseKernel, 37, 100, 1)                                                                                     \
    X(clSetKernelArg, 38, 100, 4)                                                                                      \
    X(clGetKernelInfo, 39, 100, 5)                                                                                     \
    X(clGetKernelWorkGroupInfo, 40, 100, 6)                                                                            \
    X(clWaitForEvents, 41, 100, 2)                                                                                     \
    X(clGetEventInfo, 42, 100, 5)                                                                                      \
    X(clRetainEvent, 43, 100, 1)                                                                                       \
    X(clReleaseEvent, 44, 100, 1)                                                                                      \
    X(clGetEventProfilingInfo, 45, 100, 5)                                                                             \
    X(clFlush, 46, 100, 1)                                                                                             \
    X(clFinish, 47, 100, 1)                                                                                            \
    X(clEnqueueReadBuffer, 48, 100, 9)                                                                                 \
    X(clEnqueueWriteBuffer, 49, 100, 9)                                                                                \
    X(clEnqueueCopyBuffer, 50, 100, 9)                                                                                 \
    X(clEnqueueReadImage, 51, 100, 11)                                                                                 \
    X(clEnqueueWriteImage, 52, 100, 11)                                                                                \
    X(clEnqueueCopyImage, 53, 100, 9)                                                                                  \
    X(clEnqueueCopyImageToBuffer, 54, 100, 9)                                                                          \
    X(clEnqueueCopyBufferToImage, 55, 100, 9)                                                                          \
    X(clEnqueueMapBuffer, 56, 100, 10)                                                                                 \
    X(clEnqueueMapImage, 57, 100, 12)                                                                                  \
    X(clEnqueueUnmapMemObject, 58, 100, 6)                                                                             \
    X(clEnqueueNDRangeKernel, 59, 100, 9)                                                                              \
    X(clCreateCommandQueue, 9, 100, 4)                                                                                 \
    X(clCreateSampler, 22, 100, 5)                                                                                     \
    X(clCreateSubBuffer, 82, 110, 5)                                                                                   \
    X(clSetMemObjectDestructorCallback, 83, 110, 3)                                                                    \
    X(clCreateUserEvent, 84, 110, 2)                                                                                   \
    X(clSetUserEventStatus, 85, 110, 2)                                                                                \
    X(clSetEventCallback, 81, 110, 4)                                                                                  \
    X(clEnqueueReadBufferRect, 86, 110, 14)                                                                            \
    X(clEnqueueWriteBufferRect, 87, 110, 14)                                                                           \
    X(clEnqueueCopyBufferRect, 88, 110, 13)                                                                            \
    X(clCreateSubDevices, 93, 120, 5)                                                                                  \
    X(clRetainDevice, 94, 120, 1)                                                                                      \
    X(clReleaseDevice, 95, 120, 1)                                                                                     \
    X(clCreateImage, 96, 120, 6)                                                                                       \
    X(clCreateProgramWithBuiltInKernels, 97, 120, 5)                                                                   \
    X(clCompileProgram, 98, 120, 9)                                                                                    \
    X(clLinkProgram, 99, 120, 9)                                                                                       \
    X(clUnloadPlatformCompiler, 100, 120, 1)                                                                           \
    X(clGetKernelArgInfo, 101, 120, 6)                                                                                 \
    X(clEnqueueFillBuffer, 102, 120, 9)                                                                                \
    X(clEnqueueFillImage, 103, 120, 8)                                                                                 \
    X(clEnqueueMigrateMemObjects, 104, 120, 7)                                                                         \
    X(clEnqueueMarkerWithWaitList, 105, 120, 4)                                                                        \
    X(clEnqueueBarrierWithWaitList, 106, 120, 4)                                                                       \
    X(clGetExtensionFunctionAddressForPlatform, 107, 120, 2)

#define FAKE_NEWER_FUNCTIONS(X)                                                                                        \
    X(clCreateCommandQueueWithProperties, 123, 200, 4)                                                                 \
    X(clCreatePipe, 124, 200, 6)                                                                                       \
    X(clGetPipeInfo, 125, 200, 5)                                                                                      \
    X(clSVMAlloc, 126, 200, 4)                                                                                         \
    X(clSVMFree, 127, 200, 2)                                                                                          \
    X(clCreateSamplerWithProperties, 133, 200, 3)                                                                      \
    X(clSetKernelArgSVMPointer, 134, 200, 3)                                                                           \
    X(clSetKernelExecInfo, 135, 200, 4)                                                                                \
    X(clEnqueueSVMFree, 128, 200, 8)                                                                                   \
    X(clEnqueueSVMMemcpy, 129, 200, 8)                                                                                 \
    X(clEnqueueSVMMemFill, 130, 200, 8)                                                                                \
    X(clEnqueueSVMMap, 131, 200, 8)                                                                                    \
    X(clEnqueueSVMUnmap, 132, 200, 5)                                                                                  \
    X(clSetDefaultDeviceCommandQueue, 143, 210, 3)                                                                     \
    X(clGetDeviceAndHostTimer, 140, 210, 3)                                                                            \
    X(clGetHostTimer, 141, 210, 2)                                                                                     \
    X(clCreateProgramWithIL, 138, 210, 4)                                                                              \
    X(clCloneKernel, 137, 210, 2)                                                                                      \
    X(clGetKernelSubGroupInfo, 142, 210, 8)                                                                            \
    X(clEnqueueSVMMigrateMem, 139, 210, 8)                                                                             \
    X(clSetProgramSpecializationConstant, 145, 220, 4)                                                                 \
    X(clSetContextDestructorCallback, 148, 300, 3)                                                                     \
    X(clCreateBufferWithProperties, 146, 300, 6)                                                                       \
    X(clCreateImageWithProperties, 147, 300, 7)

// Extension functions are not exported. Those of OpenGL have the loader's slots, and the others have slots that the
// loader does not use.
#define FAKE_EXTENSION_FUNCTIONS(X)                                                                                    \
    X(clCreateFromGLBuffer, 66, 100, 4)                                                                                \
    X(clCreateFromGLRenderbuffer, 69, 100, 4)                                                                          \
    X(clEnqueueAcquireGLObjects, 72, 100, 6)                                                                           \
    X(clEnqueueReleaseGLObjects, 73, 100, 6)                                                                           \
    X(clGetGLContextInfoKHR, 74, 100, 5)                                                                               \
    X(clCreateFromGLTexture, 108, 100, 6)                                                                              \
    X(clHostMemAllocINTEL, 150, 100, 5)                                                                                \
    X(clDeviceMemAllocINTEL, 151, 100, 6)                                                                              \
    X(clSharedMemAllocINTEL, 152, 100, 6)                                                                              \
    X(clMemFreeINTEL, 153, 100, 2)                                                                                     \
    X(clSetKernelArgMemPointerINTEL, 154, 100, 3)                                                                      \
    X(clEnqueueMemcpyINTEL, 155, 100, 8)                                                                               \
    X(clEnqueueMemFillINTEL, 156, 100, 8)                                                                              \
    X(clEnqueueMigrateMemINTEL, 157, 100, 7)                                                                           \
    X(clGetKernelSuggestedLocalWorkSizeKHR, 158, 100, 6)                                                               \
    X(clCreateBufferNV, 159, 100, 6)

#define FAKE_FUNCTIONS(X) FAKE_FUNCTIONS_1_2(X) FAKE_NEWER_FUNCTIONS(X) FAKE_EXTENSION_FUNCTIONS(X)
