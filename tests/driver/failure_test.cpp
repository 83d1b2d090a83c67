// A failure is reported once, and nothing that depends on it reports success.
#include "device.hpp"

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

namespace failure_test {

using test::expect_error;
using test::require_ok;

constexpr cl_int failed_wait = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/// It must outlast the failure of a user event, because PoCL can abort if a command's other dependency ends just then.
inline constexpr const char* slow_store_source =
    "kernel void store(global int* x) { for (volatile int k = 0; k < 5000000; ++k) {} x[0] = 9; }";

/// A fill that waits for a user event. It has its own context, which a driver may invalidate after a failed command.
struct fixture {
    fixture() { require_ok(data.fill(queue.after(user_event).signal(filled), 7)); }

    clx::context context = require_ok(clx::context::create(test::get_device()));
    clx::queue queue = require_ok(clx::queue::create(context));
    clx::buffer<int> data = require_ok(clx::buffer<int>::create(context, {1}));
    clx::event user_event = require_ok(clx::event::create_user(context));
    clx::event filled;
};

/// Whether a queue runs commands again after one has failed.
inline bool queues_recover() {
    return !test::is_driver("rusticl") || std::stoi(require_ok(test::get_device().info<CL_DRIVER_VERSION>())) < 25;
}

#define NEEDS_RECOVERY SKIP_UNLESS(queues_recover(), "Mesa 25 fails all later commands of a queue")
#define NEEDS_USER_EVENTS SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind cannot wait for a user event")

TEST_CASE("failure: reported once by finish") {
    NEEDS_USER_EVENTS;
    const fixture state;
    require_ok(state.user_event.set_status(CL_OUT_OF_RESOURCES));
    expect_error(state.queue.finish(), failed_wait, {"did not complete"});
    NEEDS_RECOVERY;
    require_ok(state.queue.finish());
    CHECK(require_ok(state.data.read_one(state.queue, 0)) == 1);
    expect_error(state.filled.wait(), failed_wait);
}

TEST_CASE("failure: reported once by a blocking read or map") {
    NEEDS_USER_EVENTS;
    for (const bool is_map : {false, true}) {
        const fixture state;
        require_ok(state.user_event.set_status(-1));
        if (is_map)
            expect_error(state.data.map(state.queue), failed_wait);
        else
            expect_error(state.data.read(state.queue), failed_wait);
        if (!queues_recover()) continue;
        CHECK(require_ok(state.data.read_one(state.queue, 0)) == 1);
        require_ok(state.queue.finish());
    }
}

/// Maps `data`, which holds 1, while another thread fails the `user_event` that blocks `queue`.
inline void expect_unchanged_by_failed_map(const clx::queue& queue, const clx::buffer<int>& data,
                                           const clx::event& user_event) {
    clx::result<void> failed;
    std::thread failing_thread([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        failed = user_event.set_status(-1);
    });
    expect_error(data.map(queue), failed_wait);
    failing_thread.join();
    require_ok(failed);
    CHECK(require_ok(data.read_one(queue, 0)) == 1);
}

#define NEEDS_OUT_OF_ORDER                                                                                             \
    SKIP_UNLESS(test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),                               \
                "the device has no out-of-order queue")

TEST_CASE("failure: a map that is still pending leaves the buffer unchanged") {
    NEEDS_USER_EVENTS;
    NEEDS_RECOVERY;
    const fixture state;
    expect_unchanged_by_failed_map(state.queue, state.data, state.user_event);
}

TEST_CASE("failure: a map behind a barrier leaves the buffer unchanged") {
    NEEDS_USER_EVENTS;
    NEEDS_RECOVERY;
    NEEDS_OUT_OF_ORDER;
    SKIP_UNLESS(!test::is_driver("Intel"), "on Intel's CPU runtime a failed command corrupts an out-of-order queue");
    const auto context = require_ok(clx::context::create(test::get_device()));
    const auto queue = require_ok(clx::queue::create(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    const auto data = require_ok(clx::buffer<int>::create(context, {1}));
    const auto user_event = require_ok(clx::event::create_user(context));
    require_ok(clx::barrier(queue.after(user_event)));
    expect_unchanged_by_failed_map(queue, data, user_event);
}

TEST_CASE("map: does not wait for an unrelated command of an out-of-order queue") {
    NEEDS_USER_EVENTS;
    NEEDS_OUT_OF_ORDER;
    SKIP_UNLESS(!test::is_driver("NVIDIA") && !test::is_driver("rusticl"),
                "the driver runs no map before an earlier command that a user event blocks");
    const clx::queue queue = test::create_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const auto mapped = test::create_buffer<int>({1});
    const auto unrelated = test::create_buffer<int>({1});
    const auto user_event = require_ok(clx::event::create_user(test::get_context()));
    clx::event filled;
    require_ok(mapped.fill(queue.signal(filled), 2));
    require_ok(clx::barrier(queue));
    require_ok(unrelated.fill(queue.after(user_event), 3));
    CHECK(require_ok(mapped.map(queue))[0] == 2);
    require_ok(mapped.fill(queue.signal(filled), 4));
    CHECK(require_ok(mapped.map(queue.after(filled)))[0] == 4);
    require_ok(user_event.set_status(CL_COMPLETE));
    require_ok(queue.finish());
}

TEST_CASE("failure: queue omits a failure that the event reported") {
    NEEDS_USER_EVENTS;
    const fixture waited;
    require_ok(waited.user_event.set_status(-1));
    expect_error(waited.filled.wait(), failed_wait);
    NEEDS_RECOVERY;
    require_ok(waited.queue.finish());

    const fixture polled;
    require_ok(polled.user_event.set_status(-1));
    CHECK(test::wait_until([&] { return require_ok(polled.filled.status()) < 0; }));
    CHECK(require_ok(polled.data.read_one(polled.queue, 0)) == 1);
}

TEST_CASE("failure: propagates transitively to pending reads") {
    NEEDS_USER_EVENTS;
    const fixture state;
    const clx::queue other_queue = require_ok(clx::queue::create(state.context));
    auto after_event = require_ok(state.data.read_async(state.queue.after(state.filled)));
    auto later_in_queue = require_ok(state.data.read_async(state.queue));
    auto in_other_queue = require_ok(state.data.read_async(other_queue.after(later_in_queue.event())));
    require_ok(state.user_event.set_status(-1));
    expect_error(in_other_queue.get(), failed_wait);
    expect_error(after_event.get(), failed_wait);
    expect_error(later_in_queue.get(), failed_wait);
}

TEST_CASE("failure: pending's destructor leaves it unreported") {
    NEEDS_USER_EVENTS;
    const fixture state;
    {
        const auto dropped = require_ok(state.data.read_async(state.queue));
        require_ok(state.user_event.set_status(-1));
    }
    expect_error(state.queue.finish(), failed_wait);
}

TEST_CASE("failure: callback receives a negative status") {
    NEEDS_USER_EVENTS;
    SKIP_UNLESS(!test::is_driver("Portable"), "PoCL may not call back for a failed command");
    const fixture state;
    const auto callback_status = std::make_shared<std::atomic<cl_int>>(CL_QUEUED);
    const auto download = require_ok(state.data.read_async(state.queue));
    require_ok(download.event().on_complete([callback_status](cl_int status) { *callback_status = status; }));
    require_ok(state.user_event.set_status(-1));
    expect_error(state.queue.finish(), failed_wait);
    CHECK(test::wait_until([&] { return *callback_status < 0; }));
}

TEST_CASE("failure: queue order holds after the report") {
    NEEDS_USER_EVENTS;
    NEEDS_RECOVERY;
    const fixture state;
    const auto program = require_ok(clx::program::build(state.context, slow_store_source));
    const clx::queue queue = require_ok(clx::queue::create(state.context));
    const auto out = require_ok(clx::buffer<int>::create(state.context, {0}));
    clx::event marked;
    require_ok(require_ok(clx::kernel::create(program, "store")).launch(queue, 1, out));
    require_ok(clx::marker(queue.after(state.user_event).signal(marked)));
    require_ok(state.user_event.set_status(-1));
    expect_error(marked.wait(), failed_wait);
    CHECK(require_ok(out.read_one(queue, 0)) == 9);
}

TEST_CASE("queue: destructor waits once user events have ended") {
    NEEDS_USER_EVENTS;
    fixture state;
    const auto program = require_ok(clx::program::build(state.context, slow_store_source));
    require_ok(state.user_event.set_status(CL_COMPLETE));
    clx::event launched;
    require_ok(require_ok(clx::kernel::create(program, "store")).launch(state.queue.signal(launched), 1, state.data));
    state.queue = {};
    CHECK(require_ok(launched.info<CL_EVENT_COMMAND_EXECUTION_STATUS>()) == CL_COMPLETE);
}

#undef NEEDS_RECOVERY
#undef NEEDS_USER_EVENTS

} // namespace failure_test
