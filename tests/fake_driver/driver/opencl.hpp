// The OpenCL header as a driver needs it: complete, whatever version the tests target.
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#ifdef _WIN32
#define FAKE_EXPORT __declspec(dllexport)
#else
#define FAKE_EXPORT __attribute__((visibility("default")))
#endif
#define CL_API_ENTRY FAKE_EXPORT

#include <CL/cl.h>

namespace fake_driver {

using any_function = void (*)();

/// The ICD dispatch table that every object points to.
any_function* get_dispatch_table();

} // namespace fake_driver
