// Valid programs that order commands or initialize memory in unusual ways. The check must report no error.
#include "fixture.h"

#include <pthread.h>
#include <time.h>

static const char* const source = "kernel void increment(global float* x) { x[get_global_id(0)] += 1; }";
static const size_t count = 64;

static void launch(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, cl_event* event) {
    set_buffer_argument(kernel, 0, buffer);
    REQUIRE_SUCCESS(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, event));
}

static void CL_CALLBACK fill_on_host(void* arguments) {
    float* const values = *(float**)arguments;
    for (size_t i = 0; i < count; ++i) values[i] = 1;
}

static void initialize_with_native_kernel(const struct fixture* fixture, cl_kernel kernel) {
    cl_device_exec_capabilities capabilities = 0;
    REQUIRE_SUCCESS(
        clGetDeviceInfo(fixture->device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof capabilities, &capabilities, NULL));
    if ((capabilities & CL_EXEC_NATIVE_KERNEL) == 0) return;
    cl_mem buffer = create_buffer(fixture, count);
    cl_mem argument = buffer;
    const void* argument_address = (const void*)&argument;
    REQUIRE_SUCCESS(clEnqueueNativeKernel(fixture->queue, fill_on_host, (void*)&argument, sizeof(cl_mem), 1, &buffer,
                                          &argument_address, 0, NULL, NULL));
    launch(fixture->queue, kernel, buffer, NULL);
    printf("native kernel: %g\n", (double)read_float(fixture->queue, buffer, 5));
}

static void order_by_polling(const struct fixture* fixture, cl_kernel kernel) {
    cl_mem buffer = create_filled_buffer(fixture, count, 1);
    cl_event launched = NULL;
    launch(fixture->queue, kernel, buffer, &launched);
    REQUIRE_SUCCESS(clFlush(fixture->queue));
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
        REQUIRE_SUCCESS(clGetEventInfo(launched, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    printf("polling: %g\n", (double)read_float(fixture->other_queue, buffer, 5));
}

static void order_by_old_marker(const struct fixture* fixture, cl_kernel kernel) {
    cl_mem buffer = create_filled_buffer(fixture, count, 1);
    cl_event marker = NULL;
    launch(fixture->queue, kernel, buffer, NULL);
    REQUIRE_SUCCESS(clEnqueueMarker(fixture->queue, &marker));
    REQUIRE_SUCCESS(clFlush(fixture->queue));
    REQUIRE_SUCCESS(clEnqueueBarrierWithWaitList(fixture->other_queue, 1, &marker, NULL));
    printf("old marker: %g\n", (double)read_float(fixture->other_queue, buffer, 5));
}

static void outlive_parent_buffer(const struct fixture* fixture, cl_kernel kernel) {
    const cl_buffer_region region = {0, count * sizeof(float)};
    cl_mem parent = create_filled_buffer(fixture, 2 * count, 1);
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    REQUIRE_SUCCESS(clReleaseMemObject(parent));
    launch(fixture->queue, kernel, part, NULL);
    printf("sub-buffer: %g\n", (double)read_float(fixture->queue, part, 5));
}

struct producer {
    const struct fixture* fixture;
    cl_kernel kernel;
    cl_mem buffer;
    cl_event produced;
};

static void* produce(void* data) {
    const struct producer* const producer = data;
    const struct timespec pause = {0, 100000000};
    cl_event launched = NULL;
    nanosleep(&pause, NULL);
    launch(producer->fixture->queue, producer->kernel, producer->buffer, &launched);
    REQUIRE_SUCCESS(clWaitForEvents(1, &launched));
    REQUIRE_SUCCESS(clSetUserEventStatus(producer->produced, CL_COMPLETE));
    return NULL;
}

/// The blocking read ends only after another thread has enqueued a command.
static void block_behind_other_thread(const struct fixture* fixture, cl_kernel kernel) {
    struct producer producer = {fixture, kernel, create_filled_buffer(fixture, count, 1),
                                clCreateUserEvent(fixture->context, NULL)};
    pthread_t thread;
    float value = 0;
    REQUIRE_SUCCESS(pthread_create(&thread, NULL, produce, &producer));
    REQUIRE_SUCCESS(clEnqueueReadBuffer(fixture->other_queue, producer.buffer, CL_TRUE, 0, sizeof value, &value, 1,
                                        &producer.produced, NULL));
    REQUIRE_SUCCESS(pthread_join(thread, NULL));
    printf("other thread: %g\n", (double)value);
}

int main(void) {
    const struct fixture fixture = create_fixture();
    cl_kernel kernel = create_kernel(build_program(&fixture, source, ""), "increment");
    order_by_polling(&fixture, kernel);
    order_by_old_marker(&fixture, kernel);
    outlive_parent_buffer(&fixture, kernel);
    block_behind_other_thread(&fixture, kernel);
    initialize_with_native_kernel(&fixture, kernel);
    return 0;
}
