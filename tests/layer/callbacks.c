// Valid programs whose callbacks call OpenCL, or block, while another thread's launch is being checked.
#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>

enum { callback_count = 100 };

static const char* const source =
    "kernel void increment(global float* x) { x[0] += 1; }"
    "kernel void increment_once(global float* x) { if (x[0] < 0) printf(\"negative\"); x[0] += 1; }"
    "kernel void iterate(global float* x) { for (int i = 0; i < 20000000; ++i) x[0] = x[0] * 0.5f + 1; }";

static struct fixture fixture;
static cl_program program;
static cl_kernel callback_kernel;
static atomic_int finished_count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static cl_kernel create_bound_kernel(const char* name, cl_mem buffer) {
    cl_kernel kernel = create_kernel(program, name);
    set_buffer_argument(kernel, 0, buffer);
    return kernel;
}

static void launch(cl_kernel kernel) {
    const size_t one = 1;
    REQUIRE_SUCCESS(clEnqueueNDRangeKernel(fixture.queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
}

static void CL_CALLBACK launch_in_callback(cl_event event, cl_int status, void* data) {
    launch(callback_kernel);
    ++finished_count;
}

static void* trigger_callbacks(void* data) {
    for (int i = 0; i < callback_count; ++i) {
        cl_event event = clCreateUserEvent(fixture.context, NULL);
        REQUIRE_SUCCESS(clSetEventCallback(event, CL_COMPLETE, launch_in_callback, NULL));
        REQUIRE_SUCCESS(clSetUserEventStatus(event, CL_COMPLETE));
        REQUIRE_SUCCESS(clFinish(fixture.queue));
    }
    return NULL;
}

/// Launches `name` while callbacks launch `increment`, which is the same kernel object if the names are equal.
static void launch_beside_callbacks(const char* name) {
    cl_mem buffer = create_filled_buffer(&fixture, 1, 0);
    callback_kernel = create_bound_kernel("increment", buffer);
    cl_kernel kernel = strcmp(name, "increment") == 0 ? callback_kernel : create_bound_kernel(name, buffer);
    int launch_count = 1;
    pthread_t thread;
    launch(kernel);
    finished_count = 0;
    REQUIRE_SUCCESS(pthread_create(&thread, NULL, trigger_callbacks, NULL));
    for (; finished_count < callback_count; ++launch_count) {
        launch(kernel);
        REQUIRE_SUCCESS(clFinish(fixture.queue));
    }
    REQUIRE_SUCCESS(pthread_join(thread, NULL));
    printf("%s: %d lost\n", name, launch_count + callback_count - (int)read_float(fixture.queue, buffer, 0));
}

static void CL_CALLBACK enqueue_in_destructor(cl_mem memory, void* data) {
    REQUIRE_SUCCESS(clEnqueueMarkerWithWaitList(fixture.other_queue, 0, NULL, NULL));
}

/// The destructor runs on the driver's thread, before the command that the second launch follows has ended.
static void launch_behind_destructor(void) {
    cl_mem temporary = create_filled_buffer(&fixture, 1, 1);
    cl_mem buffer = create_filled_buffer(&fixture, 1, 0);
    cl_kernel kernel = create_bound_kernel("increment", buffer);
    launch(create_bound_kernel("iterate", create_filled_buffer(&fixture, 1, 0)));
    REQUIRE_SUCCESS(clEnqueueCopyBuffer(fixture.queue, temporary, buffer, 0, 0, sizeof(float), 0, NULL, NULL));
    REQUIRE_SUCCESS(clSetMemObjectDestructorCallback(temporary, enqueue_in_destructor, NULL));
    REQUIRE_SUCCESS(clReleaseMemObject(temporary));
    launch(kernel);
    printf("destructor: %g\n", (double)read_float(fixture.queue, buffer, 0));
}

static void CL_CALLBACK lock_in_callback(cl_event event, cl_int status, void* data) {
    REQUIRE_SUCCESS(pthread_mutex_lock(&mutex));
    REQUIRE_SUCCESS(pthread_mutex_unlock(&mutex));
}

/// The callback waits for a mutex that the program holds around a launch.
static void launch_under_mutex(void) {
    const float one = 1;
    cl_mem buffer = create_filled_buffer(&fixture, 1, 0);
    cl_kernel kernel = create_bound_kernel("increment", buffer);
    cl_event start = clCreateUserEvent(fixture.context, NULL);
    cl_event filled = NULL;
    REQUIRE_SUCCESS(clEnqueueFillBuffer(fixture.queue, buffer, &one, sizeof one, 0, sizeof one, 1, &start, &filled));
    REQUIRE_SUCCESS(clSetEventCallback(filled, CL_COMPLETE, lock_in_callback, NULL));
    REQUIRE_SUCCESS(clEnqueueFillBuffer(fixture.queue, buffer, &one, sizeof one, 0, sizeof one, 0, NULL, NULL));
    REQUIRE_SUCCESS(pthread_mutex_lock(&mutex));
    REQUIRE_SUCCESS(clSetUserEventStatus(start, CL_COMPLETE));
    launch(kernel);
    REQUIRE_SUCCESS(pthread_mutex_unlock(&mutex));
    printf("mutex: %g\n", (double)read_float(fixture.queue, buffer, 0));
}

int main(void) {
    fixture = create_fixture();
    program = build_program(&fixture, source, "");
    launch_beside_callbacks("increment");
    launch_beside_callbacks("increment_once");
    launch_behind_destructor();
    launch_under_mutex();
    return 0;
}
