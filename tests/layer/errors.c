// Programs with errors, for errors.cmake. The first argument selects one. It drops the codes, and exits with 0.
#include "fixture.h"

static const char* const axpby_source = "kernel void axpby(global float* x, global float* y, float b) {"
                                        "    size_t i = get_global_id(0); y[i] = x[i] + b * y[i]; }";

static cl_kernel create_axpby(cl_program program, cl_mem x, cl_mem y) {
    const float b = 0.5F;
    cl_kernel kernel = create_kernel(program, "axpby");
    set_buffer_argument(kernel, 0, x);
    set_buffer_argument(kernel, 1, y);
    REQUIRE_SUCCESS(clSetKernelArg(kernel, 2, sizeof b, &b));
    return kernel;
}

/// The three errors of the manual.
static void make_three_errors(const struct fixture* fixture) {
    const size_t exact = 1000;
    const size_t too_many = 1024;
    const float zero = 0;
    float result[1000];
    cl_mem y = create_buffer(fixture, exact);
    cl_program program = build_program(fixture, axpby_source, "");
    cl_kernel axpby = create_axpby(program, create_filled_buffer(fixture, 2000, 1), y);
    // The kernel keeps the program, and so must the layer.
    REQUIRE_SUCCESS(clReleaseProgram(program));
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, axpby, 1, NULL, &exact, NULL, 0, NULL, NULL));
    REQUIRE_SUCCESS(clEnqueueFillBuffer(fixture->queue, y, &zero, sizeof zero, 0, sizeof result, 0, NULL, NULL));
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, axpby, 1, NULL, &too_many, NULL, 0, NULL, NULL));
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, axpby, 1, NULL, &exact, NULL, 0, NULL, NULL));
    PRINT_CODE(clEnqueueReadBuffer(fixture->other_queue, y, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
}

/// The launch overruns a sub-buffer into its parent, so it is harmless if it runs.
static void overrun_sub_buffer(const struct fixture* fixture, cl_program program) {
    const cl_buffer_region region = {0, 1000 * sizeof(float)};
    const size_t too_many = 1024;
    cl_mem parent = create_filled_buffer(fixture, 2000, 4);
    cl_mem y = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    cl_kernel axpby = create_axpby(program, create_filled_buffer(fixture, 2000, 1), y);
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, axpby, 1, NULL, &too_many, NULL, 0, NULL, NULL));
    printf("y[0]: %g\n", (double)read_float(fixture->queue, y, 0));
}

static cl_program rebuild_from_binary(const struct fixture* fixture, cl_program original) {
    size_t size = 0;
    REQUIRE_SUCCESS(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char* binary = malloc(size);
    REQUIRE_SUCCESS(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, (void*)&binary, NULL));
    const unsigned char* const start = binary;
    cl_program program = clCreateProgramWithBinary(fixture->context, 1, &fixture->device, &size,
                                                   (const unsigned char**)&start, NULL, NULL);
    free(binary);
    REQUIRE_SUCCESS(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    return program;
}

/// The kernel and its struct are in a header, which is deleted after the build.
static void read_past_struct_array(const struct fixture* fixture) {
    FILE* const header = fopen("kernels/particle.h", "w");
    REQUIRE_SUCCESS(header == NULL);
    fputs("typedef struct { float mass; float charge; } particle;\n"
          "kernel void get_next_mass(global const particle* all, global float* out) {\n"
          "    out[get_global_id(0)] = all[get_global_id(0) + STEP].mass; }\n",
          header);
    fclose(header);
    cl_program program = build_program(fixture, "#include \"particle.h\"\n", "-I kernels -DSTEP=1");
    remove("kernels/particle.h");
    cl_kernel kernel = NULL;
    REQUIRE_SUCCESS(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    set_buffer_argument(kernel, 0, create_filled_buffer(fixture, 200, 1));
    set_buffer_argument(kernel, 1, create_buffer(fixture, 100));
    const size_t count = 100;
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
}

static void use_mapped_buffer(const struct fixture* fixture) {
    const size_t count = 64;
    cl_mem x = create_filled_buffer(fixture, count, 1);
    cl_kernel axpby =
        create_axpby(build_program(fixture, axpby_source, ""), x, create_filled_buffer(fixture, count, 1));
    void* const pointer = clEnqueueMapBuffer(fixture->queue, x, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, axpby, 1, NULL, &count, NULL, 0, NULL, NULL));
    REQUIRE_SUCCESS(clEnqueueUnmapMemObject(fixture->queue, x, pointer, 0, NULL, NULL));
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, axpby, 1, NULL, &count, NULL, 0, NULL, NULL));
}

/// The launch with no work-items does not make the check discard what it knows.
static void read_uninitialized_in_linked_program(const struct fixture* fixture) {
    const size_t sizes[] = {0, 64};
    const char* source = axpby_source;
    cl_program object = clCreateProgramWithSource(fixture->context, 1, &source, NULL, NULL);
    REQUIRE_SUCCESS(clCompileProgram(object, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cl_program program = clLinkProgram(fixture->context, 0, NULL, "", 1, &object, NULL, NULL, NULL);
    cl_kernel axpby = create_axpby(program, create_buffer(fixture, 64), create_filled_buffer(fixture, 64, 1));
    for (int i = 0; i < 2; ++i)
        PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, axpby, 1, NULL, &sizes[i], NULL, 0, NULL, NULL));
}

static void race_in_local_memory(const struct fixture* fixture) {
    const char* const source = "kernel void reverse(global float* x, local float* copy) {\n"
                               "    int i = get_local_id(0);\n"
                               "    copy[i] = x[i] + i;\n"
                               "    x[i] = copy[63 - i]; }\n";
    const size_t count = 64;
    cl_kernel kernel = create_kernel(build_program(fixture, source, ""), "reverse");
    set_buffer_argument(kernel, 0, create_filled_buffer(fixture, count, 1));
    REQUIRE_SUCCESS(clSetKernelArg(kernel, 1, count * sizeof(float), NULL));
    PRINT_CODE(clEnqueueNDRangeKernel(fixture->queue, kernel, 1, NULL, &count, &count, 0, NULL, NULL));
}

int main(int argc, char** argv) {
    const char* const name = argc > 1 ? argv[1] : "";
    const struct fixture fixture = create_fixture();
    if (strcmp(name, "three") == 0) make_three_errors(&fixture);
    if (strcmp(name, "sub-buffer") == 0) overrun_sub_buffer(&fixture, build_program(&fixture, axpby_source, ""));
    if (strcmp(name, "binary") == 0)
        overrun_sub_buffer(&fixture, rebuild_from_binary(&fixture, build_program(&fixture, axpby_source, "")));
    if (strcmp(name, "include") == 0) read_past_struct_array(&fixture);
    if (strcmp(name, "mapped") == 0) use_mapped_buffer(&fixture);
    if (strcmp(name, "link") == 0) read_uninitialized_in_linked_program(&fixture);
    if (strcmp(name, "race") == 0) race_in_local_memory(&fixture);
    return clFinish(fixture.queue);
}
