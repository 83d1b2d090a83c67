#include "device.hpp"

#include <atomic>
#include <memory>
#include <stdexcept>

namespace event_test {

inline constexpr const char* increment = "kernel void k(global int* a) { a[get_global_id(0)] += 1; }";

// Oclgrind runs a queue inside a flush or a wait, on the caller's thread, and blocks there for ever on a user event.
inline bool supports_user_events() {
    return !test::is_driver("Oclgrind");
}

TEST_CASE("event: after(e).signal(e) orders a loop on an out-of-order queue") {
    const auto created = clx::queue::create(test::get_context(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!created) test::expect_error(created, CL_INVALID_QUEUE_PROPERTIES, {"lacks out-of-order queues"});
    SKIP_UNLESS(created, created.error().explanation());
    const clx::queue& queue = *created;
    clx::kernel kernel = test::create_kernel(increment, "k");
    const auto data = test::require_ok(clx::buffer<int>::create(test::get_context(), 4099));
    clx::event last;
    test::require_ok(data.fill(queue.after(last).signal(last), 0));
    for (int i = 0; i < 20; ++i) test::require_ok(kernel.launch(queue.after(last).signal(last), data.size(), data));
    CHECK(test::require_ok(data.read(queue.after(last))) == std::vector<int>(4099, 20));

    test::require_ok(kernel.launch(queue, data.size(), data));
    test::require_ok(clx::barrier(queue));
    CHECK(test::require_ok(data.read(queue)) == std::vector<int>(4099, 21));
}

TEST_CASE("event: cross-queue wait lists need no flush") {
    const clx::queue writer = test::create_queue();
    const clx::queue reader = test::create_queue();
    for (const std::size_t count : {1U, 8U, 9U, 16U, 17U, 40U}) {
        const auto data = test::require_ok(clx::buffer<int>::create(test::get_context(), count));
        std::vector<clx::event> written(count + 1); // the last stays empty
        for (std::size_t i = 0; i < count; ++i)
            test::require_ok(data.fill(writer.signal(written[i]), static_cast<int>(i), i, 1));
        clx::event done;
        CHECK(test::require_ok(data.read(reader.signal(done).after(written))) == test::iota<int>(count));
        CHECK(test::require_ok(done.status()) == CL_COMPLETE);
        test::require_ok(clx::marker(reader.after(written).after(done, written[0]).signal(done)));
        test::require_ok(done.wait());
    }
}

TEST_CASE("event: outlives its queue") {
    const auto data = test::create_buffer<int>({0});
    clx::event done;
    test::require_ok(data.fill(test::create_queue().signal(done), 5));
    CHECK(test::require_ok(data.read(test::create_queue().after(done))) == std::vector{5});
}

TEST_CASE("event: rejected command preserves the signal event") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({0});
    clx::event done;
    test::require_ok(data.fill(queue.signal(done), 1));
    const cl_event before = done.get();
    test::expect_error(data.fill(queue.after(done).signal(done), 1, 0, 2), CL_INVALID_VALUE);
    clx::event second;
    test::expect_error(data.fill(queue.signal(done).signal(second), 1), CL_INVALID_EVENT, {"signal()"});
    const auto foreign =
        test::require_ok(clx::event::create_user(test::require_ok(clx::context::create(test::get_device()))));
    test::require_ok(foreign.set_status(CL_COMPLETE));
    test::expect_error(data.fill(queue.after(foreign).signal(done), 1), CL_INVALID_CONTEXT,
                       {"event to wait for", "another context"});
    CHECK(done.get() == before);
    test::require_ok(done.wait());
}

TEST_CASE("event: timing needs a profiling queue") {
    clx::kernel kernel = test::create_kernel(increment, "k");
    const auto data = test::create_buffer(std::vector<int>(4096));
    clx::event done;
    const clx::queue default_queue = test::create_queue();
    test::require_ok(kernel.launch(default_queue.signal(done), 4096, data));
    test::expect_error(done.duration_ns(), CL_PROFILING_INFO_NOT_AVAILABLE, {"CL_QUEUE_PROFILING_ENABLE"});
    test::expect_error(done.start_ns(), CL_PROFILING_INFO_NOT_AVAILABLE, {"CL_QUEUE_PROFILING_ENABLE"});
    test::require_ok(default_queue.finish());

    SKIP_UNLESS(test::has_timer(), "the device has no timer");
    const clx::queue profiling_queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    test::require_ok(kernel.launch(profiling_queue.signal(done), 4096, data));
    const cl_ulong duration = test::require_ok(done.duration_ns());
    CHECK(duration == test::require_ok(done.info<CL_PROFILING_COMMAND_END>()) -
                          test::require_ok(done.info<CL_PROFILING_COMMAND_START>()));
    CHECK(test::require_ok(test::require_ok(done.share()).duration_ns()) == duration);
    CHECK(test::require_ok(done.info<cl_command_type>(CL_EVENT_COMMAND_TYPE)) == CL_COMMAND_NDRANGE_KERNEL);
}

TEST_CASE("event: status polling terminates") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({0});
    clx::event done;
    test::require_ok(data.fill(queue.signal(done), 1));
    CHECK(test::wait_until([&] { return test::require_ok(done.status()) == CL_COMPLETE; }));
}

TEST_CASE("event: user event blocks a command") {
    SKIP_UNLESS(supports_user_events(), "Oclgrind cannot wait for a user event");
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({1, 2});
    const clx::event user_event = test::require_ok(clx::event::create_user(test::get_context()));
    auto download = test::require_ok(data.read_async(queue.after(user_event)));
    CHECK(test::require_ok(download.event().status()) > CL_COMPLETE);
    test::require_ok(user_event.set_status(CL_COMPLETE));
    CHECK(test::require_ok(download.get()) == std::vector{1, 2});
    test::expect_error(user_event.set_status(CL_COMPLETE), CL_INVALID_OPERATION, {"once"});
    test::expect_error(download.get(), CL_INVALID_EVENT, {"get() has been called"});
}

TEST_CASE("event: waiting for a failed event is an error") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({1, 2});
    clx::kernel kernel = test::create_kernel(increment, "k");
    const clx::event user_event = test::require_ok(clx::event::create_user(test::get_context()));
    test::require_ok(user_event.set_status(-1234));
    constexpr cl_int failed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    test::expect_error(data.read(queue.after(user_event)), failed, {"already failed"});
    test::expect_error(data.read_async(queue.after(user_event)), failed);
    test::expect_error(data.map(queue.after(user_event)), failed);
    test::expect_error(kernel.launch(queue.after(user_event), 2, data), failed);
    test::expect_error(user_event.wait(), failed);
    CHECK(test::require_ok(data.read(queue)) == std::vector{1, 2});
}

TEST_CASE("event: pending read reports a later failure") {
    SKIP_UNLESS(supports_user_events(), "Oclgrind cannot wait for a user event");
    // A driver may invalidate the whole context after a failed command.
    const clx::context context = test::require_ok(clx::context::create(test::get_device()));
    const clx::queue queue = test::require_ok(clx::queue::create(context));
    const auto data = test::require_ok(clx::buffer<int>::create(context, std::vector{1, 2}));
    const clx::event user_event = test::require_ok(clx::event::create_user(context));
    auto download = test::require_ok(data.read_async(queue.after(user_event)));
    test::require_ok(user_event.set_status(-1234));
    constexpr cl_int failed = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    test::expect_error(download.get(), failed);
    test::expect_error(data.fill(queue.after(download.event()), 0), failed);
}

TEST_CASE("event: callback runs once and swallows exceptions") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({0});
    const auto call_count = std::make_shared<std::atomic<int>>();
    const clx::event user_event = test::require_ok(clx::event::create_user(test::get_context()));
    test::require_ok(user_event.on_complete([call_count](cl_int status) {
        *call_count += status == CL_COMPLETE ? 1 : 100;
#if CLX_DETAIL_EXCEPTIONS
        throw std::runtime_error("dropped");
#endif
    }));
    test::require_ok(user_event.set_status(CL_COMPLETE));
    CHECK(test::wait_until([&] { return *call_count == 1 && call_count.use_count() == 1; }));

    SKIP_UNLESS(supports_user_events(), "Oclgrind does not call back for a command that has ended");
    clx::event done;
    test::require_ok(data.fill(queue.signal(done), 1));
    test::require_ok(done.on_complete([call_count](cl_int) { ++*call_count; }));
    CHECK(test::wait_until([&] { return *call_count == 2; }));
}

TEST_CASE("event: status query and enqueue inside a callback") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind does not call back for a command that has ended");
    const clx::queue queue = test::create_queue();
    const clx::queue other = test::create_queue();
    const auto data = test::create_buffer(std::vector<int>(4));
    const auto out = test::create_buffer(std::vector<int>(4));
    for (const clx::queue* next : {&queue, &other}) {
        clx::event done;
        std::atomic<int> callback_result = 0;
        test::require_ok(data.fill(queue.signal(done), next == &queue ? 1 : 2));
        test::require_ok(done.on_complete([&](cl_int status) {
            const bool is_correct = done.status() == status &&
                                    done.info<CL_EVENT_COMMAND_EXECUTION_STATUS>() == status && done.wait() &&
                                    data.copy_to(next->after(done), out);
            callback_result = is_correct ? 1 : -1;
        }));
        test::require_ok(queue.finish());
        REQUIRE(test::wait_until([&] { return callback_result != 0; }));
        CHECK(callback_result == 1);
        CHECK(test::require_ok(out.read(*next)) == std::vector<int>(4, next == &queue ? 1 : 2));
    }
}

TEST_CASE("event: forward() chains after(e).signal(e)") {
    const clx::queue queue = test::create_queue(test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
                                                    ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
                                                    : 0);
    const auto data = test::create_buffer(std::vector<int>(4));
    auto step = test::create_kernel(
        "kernel void k(global int* a, int n) { a[get_global_id(0)] = a[get_global_id(0)] * 10 + n; }", "k");
    const auto launch_steps = [&](clx::submission target) -> clx::result<void> {
        for (int n = 1; n <= 3; ++n) CLX_TRY(step.launch(target.forward(), 4, data, n));
        return {};
    };
    std::vector<clx::event> markers(12);
    for (clx::event& marker_event : markers) test::require_ok(clx::marker(queue.signal(marker_event)));
    clx::event& last = markers.back();
    test::require_ok(launch_steps(queue.after(last).signal(last)));
    test::require_ok(launch_steps(queue.signal(last).after(markers)));
    CHECK(test::require_ok(data.read(queue.after(last))) == std::vector<int>(4, 123123));
}

} // namespace event_test
