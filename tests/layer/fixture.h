// What the layer's test programs share. They use only the C API, as a program that knows nothing of clx does.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Ends the program unless `code` is CL_SUCCESS.
#define REQUIRE_SUCCESS(code) require_success((code), __FILE__, __LINE__)
/// Prints a call and its result.
#define PRINT_CODE(call) printf("%s: %d\n", #call, (call))

struct fixture {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_command_queue other_queue;
};

void require_success(cl_int code, const char* file_name, int line);

/// Uses the first device whose name or platform's name contains CLX_DEVICE, ignoring case, and prints its name to
/// stderr.
struct fixture create_fixture(void);

cl_program build_program(const struct fixture* fixture, const char* source, const char* options);
cl_kernel create_kernel(cl_program program, const char* name);

/// The buffer is uninitialized.
cl_mem create_buffer(const struct fixture* fixture, size_t float_count);
cl_mem create_filled_buffer(const struct fixture* fixture, size_t float_count, float value);

void set_buffer_argument(cl_kernel kernel, cl_uint index, cl_mem buffer);
float read_float(cl_command_queue queue, cl_mem buffer, size_t index);
