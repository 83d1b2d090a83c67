#include "fixture.h"

#include <ctype.h>

enum { max_count = 16, max_name_size = 512 };

void require_success(cl_int code, const char* file_name, int line) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "%s:%d: unexpected code %d\n", file_name, line, code);
    exit(2);
}

/// Returns whether `string` contains `substring`, ignoring ASCII case.
static int contains_ignoring_case(const char* string, const char* substring) {
    for (;; ++string) {
        size_t i = 0;
        while (substring[i] != '\0' && tolower((unsigned char)string[i]) == tolower((unsigned char)substring[i])) ++i;
        if (substring[i] == '\0') return 1;
        if (*string == '\0') return 0;
    }
}

static cl_device_id find_device(void) {
    const char* const selector = getenv("CLX_DEVICE");
    cl_platform_id platforms[max_count];
    cl_uint platform_count = 0;
    REQUIRE_SUCCESS(clGetPlatformIDs(max_count, platforms, &platform_count));
    for (cl_uint i = 0; i < platform_count && i < max_count; ++i) {
        cl_device_id device = NULL;
        char platform_name[max_name_size];
        char device_name[max_name_size];
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) continue;
        REQUIRE_SUCCESS(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL));
        REQUIRE_SUCCESS(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL));
        if (selector != NULL && !contains_ignoring_case(platform_name, selector) &&
            !contains_ignoring_case(device_name, selector))
            continue;
        fprintf(stderr, "device: %s\n", device_name);
        return device;
    }
    REQUIRE_SUCCESS(CL_DEVICE_NOT_FOUND);
    return NULL;
}

struct fixture create_fixture(void) {
    struct fixture fixture = {find_device(), NULL, NULL, NULL};
    cl_int code = CL_SUCCESS;
    fixture.context = clCreateContext(NULL, 1, &fixture.device, NULL, NULL, &code);
    REQUIRE_SUCCESS(code);
    fixture.queue = clCreateCommandQueue(fixture.context, fixture.device, 0, &code);
    REQUIRE_SUCCESS(code);
    fixture.other_queue = clCreateCommandQueue(fixture.context, fixture.device, 0, &code);
    REQUIRE_SUCCESS(code);
    return fixture;
}

cl_program build_program(const struct fixture* fixture, const char* source, const char* options) {
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(fixture->context, 1, &source, NULL, &code);
    REQUIRE_SUCCESS(code);
    REQUIRE_SUCCESS(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

cl_kernel create_kernel(cl_program program, const char* name) {
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    REQUIRE_SUCCESS(code);
    return kernel;
}

cl_mem create_buffer(const struct fixture* fixture, size_t float_count) {
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(fixture->context, CL_MEM_READ_WRITE, float_count * sizeof(float), NULL, &code);
    REQUIRE_SUCCESS(code);
    return buffer;
}

cl_mem create_filled_buffer(const struct fixture* fixture, size_t float_count, float value) {
    cl_mem buffer = create_buffer(fixture, float_count);
    cl_event filled = NULL;
    REQUIRE_SUCCESS(clEnqueueFillBuffer(fixture->queue, buffer, &value, sizeof value, 0, float_count * sizeof value, 0,
                                        NULL, &filled));
    REQUIRE_SUCCESS(clWaitForEvents(1, &filled));
    REQUIRE_SUCCESS(clReleaseEvent(filled));
    return buffer;
}

void set_buffer_argument(cl_kernel kernel, cl_uint index, cl_mem buffer) {
    REQUIRE_SUCCESS(clSetKernelArg(kernel, index, sizeof(cl_mem), (const void*)&buffer));
}

float read_float(cl_command_queue queue, cl_mem buffer, size_t index) {
    float value = 0;
    REQUIRE_SUCCESS(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL));
    return value;
}
