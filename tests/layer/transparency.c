// Prints the results of queries and of invalid calls. transparency.cmake expects the same with and without the layer.
#include "fixture.h"

#include <time.h>

#define PRINT_NUMBER(function, object, name, type)                                                                     \
    do {                                                                                                               \
        type value = 0;                                                                                                \
        REQUIRE_SUCCESS(function(object, name, sizeof value, &value, NULL));                                           \
        printf(#name ": %lu\n", (unsigned long)value);                                                                 \
    } while (0)

static const char* const source =
    "typedef float real;\n"
    "kernel void copy(global const real* x, global real* y) { y[get_global_id(0)] = x[0]; }";

/// A driver may drop its own references a moment after a command has ended.
static void wait_for_driver_cleanup(void) {
    const struct timespec pause = {0, 200000000};
    nanosleep(&pause, NULL);
}

static void print_queries(const struct fixture* fixture, cl_program program, cl_kernel kernel) {
    const size_t count = 100;
    char text[1024];
    cl_event launched = NULL;
    cl_mem x = create_filled_buffer(fixture, 1, 1);
    cl_mem y = create_buffer(fixture, count);
    set_buffer_argument(kernel, 0, x);
    set_buffer_argument(kernel, 1, y);
    REQUIRE_SUCCESS(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &count, NULL, 0, NULL, &launched));
    REQUIRE_SUCCESS(clWaitForEvents(1, &launched));
    wait_for_driver_cleanup();
    PRINT_NUMBER(clGetEventInfo, launched, CL_EVENT_REFERENCE_COUNT, cl_uint);
    PRINT_NUMBER(clGetEventInfo, launched, CL_EVENT_COMMAND_TYPE, cl_command_type);
    PRINT_NUMBER(clGetMemObjectInfo, y, CL_MEM_REFERENCE_COUNT, cl_uint);
    PRINT_NUMBER(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT, cl_uint);
    PRINT_NUMBER(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT, cl_uint);
    PRINT_NUMBER(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS, size_t);
    PRINT_NUMBER(clGetCommandQueueInfo, fixture->queue, CL_QUEUE_REFERENCE_COUNT, cl_uint);
    PRINT_NUMBER(clGetCommandQueueInfo, fixture->queue, CL_QUEUE_PROPERTIES, cl_command_queue_properties);
    PRINT_NUMBER(clGetContextInfo, fixture->context, CL_CONTEXT_REFERENCE_COUNT, cl_uint);
    PRINT_CODE(clGetEventProfilingInfo(launched, CL_PROFILING_COMMAND_START, sizeof(cl_ulong), text, NULL));
    PRINT_CODE(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    REQUIRE_SUCCESS(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    puts(text);
    REQUIRE_SUCCESS(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    puts(text);
    REQUIRE_SUCCESS(clGetProgramBuildInfo(program, fixture->device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL));
    puts(text);
}

/// Each command would also be an error of the check, since `x` is uninitialized.
static void print_invalid_calls(const struct fixture* fixture, cl_program program) {
    cl_command_queue queue = fixture->queue;
    const size_t count = 100;
    const size_t uneven = 64;
    const size_t zeros[3] = {0, 0, 0};
    const size_t region[3] = {8, 100, 1};
    cl_event null_event = NULL;
    float host[200];
    cl_int code = CL_SUCCESS;
    cl_mem x = create_buffer(fixture, count);
    cl_mem hidden = clCreateBuffer(fixture->context, CL_MEM_HOST_NO_ACCESS, 16, NULL, NULL);
    const struct fixture other = create_fixture();
    cl_kernel kernel = create_kernel(program, "copy");
    set_buffer_argument(kernel, 0, x);
    PRINT_CODE(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    set_buffer_argument(kernel, 1, create_buffer(fixture, count));
    PRINT_CODE(clSetKernelArg(kernel, 2, sizeof(cl_mem), (const void*)&x));
    PRINT_CODE(clSetKernelArg(NULL, 0, sizeof(cl_mem), (const void*)&x));
    PRINT_CODE(clEnqueueNDRangeKernel(NULL, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    PRINT_CODE(clEnqueueNDRangeKernel(other.queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    PRINT_CODE(clEnqueueNDRangeKernel(queue, kernel, 0, NULL, &count, NULL, 0, NULL, NULL));
    PRINT_CODE(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &uneven, 0, NULL, NULL));
    PRINT_CODE(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, host, 1, NULL, NULL));
    PRINT_CODE(clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, 4, host, 0, NULL, NULL));
    PRINT_CODE(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, NULL, 0, NULL, NULL));
    PRINT_CODE(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL));
    PRINT_CODE(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, 4, host, 1, &null_event, NULL));
    PRINT_CODE(clEnqueueReadBuffer(queue, hidden, CL_TRUE, 0, 4, host, 0, NULL, NULL));
    PRINT_CODE(clEnqueueReadBuffer(other.queue, x, CL_TRUE, 0, 4, host, 0, NULL, NULL));
    PRINT_CODE(clEnqueueReadBufferRect(queue, x, CL_TRUE, zeros, zeros, region, 0, 0, 0, 0, host, 0, NULL, NULL));
    PRINT_CODE(clEnqueueUnmapMemObject(queue, x, host, 0, NULL, NULL));
    PRINT_CODE(clEnqueueMapBuffer(queue, x, CL_TRUE, CL_MAP_READ, 400, 4, 0, NULL, NULL, &code) ? 0 : code);
    REQUIRE_SUCCESS(clEnqueueMapBuffer(queue, x, CL_TRUE, CL_MAP_WRITE, 0, 400, 0, NULL, NULL, NULL) == NULL);
    PRINT_CODE(clEnqueueCopyBuffer(queue, x, x, 0, 4, 64, 0, NULL, NULL));
    PRINT_CODE(clReleaseMemObject(NULL));
    PRINT_CODE(clRetainKernel(NULL));
    PRINT_CODE(clWaitForEvents(0, NULL));
}

int main(void) {
    const struct fixture fixture = create_fixture();
    cl_program program = build_program(&fixture, source, "-DUNUSED=1");
    print_queries(&fixture, program, create_kernel(program, "copy"));
    print_invalid_calls(&fixture, program);
    return 0;
}
