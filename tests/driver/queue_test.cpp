#include "device.hpp"

namespace queue_test {

/// Launches a kernel that is still running, or still being compiled, when this returns.
inline clx::event launch_slow_kernel(const clx::queue& queue) {
    clx::kernel slow = test::create_kernel("kernel void k(global uint* a, int rounds) {"
                                           "    for (int i = 0; i < rounds; ++i) a[0] = a[0] * a[0] + 1; }",
                                           "k");
    clx::event done;
    test::require_ok(slow.launch(queue.signal(done), 1, test::create_buffer<cl_uint>({3}), 60'000));
    return done;
}

inline bool has_ended(const clx::event& done) {
    return test::require_ok(done.info<CL_EVENT_COMMAND_EXECUTION_STATUS>()) == CL_COMPLETE;
}

TEST_CASE("queue: finish waits for flushed and unflushed commands") {
    const clx::queue queue = test::create_queue();
    for (const bool flushed : {true, false}) {
        const clx::event done = launch_slow_kernel(queue);
        if (flushed) test::require_ok(queue.flush());
        test::require_ok(queue.finish());
        CHECK(has_ended(done));
    }
}

TEST_CASE("queue: destruction and assignment drain the queue") {
    const clx::event first = launch_slow_kernel(test::create_queue());
    CHECK(has_ended(first));

    clx::queue queue = test::create_queue();
    const clx::event done = launch_slow_kernel(queue);
    test::require_ok(queue.flush());
    queue = test::create_queue();
    CHECK(has_ended(done));
}

TEST_CASE("queue: clx::enqueue wraps a C call") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({0, 0});
    const int seven = 7;
    clx::event done;
    test::require_ok(clx::marker(queue.signal(done)));
    test::require_ok(clx::enqueue(queue.after(done).signal(done), [&](auto raw, auto count, auto waits, auto signal) {
        CHECK(count == 1);
        return clx::detail::api::clEnqueueFillBuffer(raw, data.get(), &seven, 4, 0, 8, count, waits, signal);
    }));
    CHECK(test::require_ok(done.info<CL_EVENT_COMMAND_TYPE>()) == CL_COMMAND_FILL_BUFFER);
    CHECK(test::require_ok(data.read(queue)) == std::vector{7, 7});
    test::expect_error(clx::enqueue(queue, [](auto...) { return CL_INVALID_VALUE; }), CL_INVALID_VALUE,
                       {"clx::enqueue"});
}

TEST_CASE("queue: property list on OpenCL 2.0") {
    test::expect_error(clx::queue::create(test::get_context(), 4), CL_INVALID_QUEUE_PROPERTIES, {"clx::device_queue"});
    const auto queue =
        clx::queue::create(test::get_context(), test::get_device(), CL_QUEUE_PROFILING_ENABLE, std::vector<cl_ulong>());
    SKIP_IF_UNSUPPORTED(queue);
    CHECK(test::require_ok(queue->info<CL_QUEUE_PROPERTIES>()) == CL_QUEUE_PROFILING_ENABLE);
}

TEST_CASE("queue: device-side enqueue") {
    constexpr cl_command_queue_properties is_default = 8; // CL_QUEUE_ON_DEVICE_DEFAULT
    const clx::context context = test::require_ok(clx::context::create(test::get_device()));
    const auto inner = clx::device_queue::create(context, test::get_device(), is_default);
    SKIP_IF_UNSUPPORTED(inner);
    test::require_ok(inner->make_default());
    const auto program = test::require_ok(clx::program::build(context, R"(
        kernel void parent(queue_t q, global int* a) {
            enqueue_kernel(q, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), ^{ a[get_global_id(0)] = 9; });
        })",
                                                              "-cl-std=CL2.0"));
    auto parent = test::require_ok(clx::kernel::create(program, "parent"));
    const auto queue = test::require_ok(clx::queue::create(context));
    const auto data = test::require_ok(clx::buffer<int>::create(context, std::vector<int>(4)));
    test::expect_error(parent.launch(queue, 1, 0, data), CL_INVALID_ARG_VALUE, {"queue_t"});
    test::require_ok(parent.set_arg(0, test::require_ok(clx::device_queue::retain(inner->get()))));
    test::require_ok(parent.set_arg(1, data));
    test::require_ok(parent.launch(queue, 1));
    CHECK(test::require_ok(data.read(queue)) == std::vector<int>(4, 9));
    test::expect_error(clx::device_queue::retain(queue.get()), -70, {"clx::queue"});
}

} // namespace queue_test
