// Commands that run late, or fail after they were enqueued.
#include "context_fixture.hpp"

#include <clx/extras/pinned.hpp>
#include <clx/extras/pool.hpp>

#include <chrono>
#include <future>
#include <thread>

namespace in_flight_test {

using test::expect_error;
using test::require_ok;

constexpr cl_int wait_list_error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

TEST_CASE("in_flight: write_async owns its temporary") {
    const fake::fixture driver;
    const fake::context_fixture f;
    auto upload = require_ok(f.b.write_async(f.queue, std::vector<float>(f.count, 3.0F)));
    CHECK(driver->get_in_flight_count() == 1);
    upload = require_ok(f.c.write_async(f.queue, std::vector<float>(f.count, 4.0F)));
    CHECK(driver->get_in_flight_count() == 1);
    upload = {};
    CHECK(driver->get_in_flight_count() == 0);
    CHECK(require_ok(f.b.read(f.queue)).back() == 3.0F);
    CHECK(require_ok(f.c.read(f.queue)).back() == 4.0F);
}

TEST_CASE("in_flight: failed write_async does not move from the vector") {
    const fake::fixture driver;
    const fake::context_fixture f;
    for (const char* function : {"clEnqueueWriteBuffer", "clRetainEvent", "clFlush"}) {
        std::vector<float> values = f.host;
        driver->fail_call(function, 1, CL_OUT_OF_RESOURCES);
        expect_error(f.b.write_async(f.queue, std::move(values)), CL_OUT_OF_RESOURCES, {function});
        CHECK(values == f.host); // NOLINT(bugprone-use-after-move)
        CHECK(driver->get_in_flight_count() == 0);
    }
}

TEST_CASE("in_flight: polls, callbacks and cross-queue waits flush implicitly") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto download = require_ok(f.a.read_async(f.queue));
    CHECK(require_ok(download.event().status()) == CL_COMPLETE);

    clx::event event;
    require_ok(f.b.fill(f.queue.signal(event), 1.0F));
    static_cast<void>(require_ok(event.status()));
    CHECK(require_ok(event.status()) == CL_COMPLETE);

    cl_int callback_status = CL_QUEUED;
    require_ok(f.b.fill(f.queue.signal(event), 2.0F));
    require_ok(event.on_complete([&](cl_int status) { callback_status = status; }));
    CHECK(callback_status == CL_COMPLETE);

    const auto other_queue = require_ok(clx::queue::create(f.context));
    require_ok(f.b.fill(f.queue.signal(event), 3.0F));
    CHECK(require_ok(f.b.read(other_queue.after(event))).back() == 3.0F);
}

TEST_CASE("in_flight: blocking calls report a failed dependency") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto image = require_ok(clx::image2d::create(f.context, fake::float_format, {8, 8}));
    clx::event failed_event;
    const auto enqueue_failing_launch = [&]() -> const clx::event& {
        driver->fail_next_command(CL_OUT_OF_RESOURCES);
        require_ok(f.add.launch(f.queue.signal(failed_event), 64, f.a, f.b, f.c, 64U));
        return failed_event;
    };
    expect_error(enqueue_failing_launch().wait(), wait_list_error, {"CL_OUT_OF_RESOURCES"});
    expect_error(enqueue_failing_launch().duration_ns(), wait_list_error);
    expect_error(f.c.read(f.queue.after(enqueue_failing_launch())), wait_list_error);
    expect_error(f.c.write(f.queue.after(enqueue_failing_launch()), f.host), wait_list_error);
    expect_error(f.c.read_rect(f.queue.after(enqueue_failing_launch()), f.host, {8, 8}, {}), wait_list_error);
    expect_error(f.c.map(f.queue.after(enqueue_failing_launch())), wait_list_error);
    expect_error(image.read<float>(f.queue.after(enqueue_failing_launch())), wait_list_error);
    expect_error(image.map<float>(f.queue.after(enqueue_failing_launch())), wait_list_error);
    expect_error(require_ok(f.c.read_async(f.queue.after(enqueue_failing_launch()))).get(), wait_list_error);
    CHECK(require_ok(f.a.read(f.queue)).back() == 1.5F);
}

TEST_CASE("in_flight: failed read returns an error") {
    const fake::fixture driver("gpu+nvidia");
    const fake::context_fixture f;
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    expect_error(f.a.read(f.queue), CL_OUT_OF_RESOURCES, {"clEnqueueReadBuffer"});
    clx::event event;
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    expect_error(f.a.read(f.queue.signal(event)), wait_list_error, {"CL_OUT_OF_RESOURCES"});
}

TEST_CASE("in_flight: failed user event fails its dependents") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto blocking_event = require_ok(clx::event::create_user(f.context));
    auto download = require_ok(f.a.read_async(f.queue.after(blocking_event)));
    require_ok(blocking_event.set_status(-1));
    expect_error(download.get(), wait_list_error);
    expect_error(f.add.launch(f.queue.after(blocking_event), 64, f.a, f.b, f.c, 64U), wait_list_error);
    expect_error(f.add.launch(f.queue.after(download.event()), 64, f.a, f.b, f.c, 64U), wait_list_error);
    CHECK(driver->get_launch_count() == 0);
}

TEST_CASE("in_flight: callbacks run once and release no handle") {
    const fake::fixture driver;
    fake::context_fixture f;
    int callback_count = 0;
    clx::event event;
    require_ok(f.b.on_destroy([&] { ++callback_count; }));
    require_ok(f.b.fill(f.queue.signal(event), 1.0F));
    require_ok(event.on_complete([&](cl_int) { callback_count += 10; }));
    f.b = {};
    event = {};
    require_ok(f.queue.finish());
    CHECK(callback_count == 11);
    CHECK(std::string(driver->get_faults()) == "");
}

TEST_CASE("in_flight: only a created queue's last owner finishes it") {
    const fake::fixture driver;
    const fake::context_fixture f;
    auto queue = require_ok(clx::queue::create(f.context));
    require_ok(f.b.fill(queue, 1.0F));
    auto second = require_ok(queue.share());
    auto borrowed = require_ok(clx::queue::retain(queue.get()));
    driver->reset();
    queue = {};
    borrowed = {};
    CHECK(driver->get_call_count("clFinish") == 0);
    second = {};
    CHECK(driver->get_call_count("clFinish") == 1);
    CHECK(driver->get_in_flight_count() == 0);
}

TEST_CASE("in_flight: detached or blocked queue is not finished") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto blocking_event = require_ok(clx::event::create_user(f.context));
    clx::event blocked_event;
    require_ok(f.b.fill(require_ok(clx::queue::create(f.context)).after(blocking_event).signal(blocked_event), 1.0F));
    require_ok(f.c.fill(require_ok(clx::queue::create(f.context)).after(blocked_event), 2.0F));
    require_ok(clx::queue::adopt(require_ok(clx::queue::create(f.context)).detach()));
    CHECK(driver->get_call_count("clFinish") == 0);
    require_ok(blocking_event.set_status(CL_COMPLETE));
    driver->run_pending_commands();
    CHECK(require_ok(f.c.read(f.queue)).back() == 2.0F);
}

TEST_CASE("in_flight: finish uses a marker only on Rusticl") {
    for (const bool rusticl : {false, true}) {
        const fake::fixture driver(rusticl ? "cpu+rusticl" : "cpu");
        const fake::context_fixture f;
        require_ok(f.queue.finish());
        require_ok(require_ok(clx::queue::retain(f.queue.get())).finish());
        CHECK(driver->get_call_count("clWaitForEvents") == (rusticl ? 2 : 0));
    }
}

TEST_CASE("in_flight: transfers use the blocking flag only on NVIDIA") {
    for (const bool nvidia : {false, true}) {
        const fake::fixture driver(nvidia ? "gpu+nvidia" : "gpu");
        const fake::context_fixture f;
        std::thread([&] { require_ok(f.b.write(f.queue, f.host)); }).join();
        CHECK(require_ok(f.b.read(f.queue)) == f.host);
        CHECK(driver->get_call_count("clWaitForEvents") == (nvidia ? 0 : 2));
    }
}

TEST_CASE("in_flight: migration lists stay valid without blocking") {
    const fake::fixture driver;
    fake::context_fixture f;
    for (int i = 0; i < 3; ++i) require_ok(f.a.migrate(f.queue));
    CHECK(driver->get_call_count("clSetMemObjectDestructorCallback") == 1);
    const clx::buffer<float> moved = std::move(f.a);
    require_ok(require_ok(clx::image2d::create(f.context, fake::float_format, {8, 8})).migrate(f.queue));
    CHECK(driver->get_in_flight_count() == 4);
    require_ok(f.queue.finish());
    CHECK(std::string(driver->get_faults()) == "");
}

TEST_CASE("in_flight: SVM pointer lists stay valid") {
    SKIP_BELOW_TARGET(210);
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto blocking_event = require_ok(clx::event::create_user(f.context));
    auto memory = require_ok(clx::svm<float>::create(f.context, f.count));
    require_ok(memory.migrate(f.queue.after(blocking_event)));
    require_ok(require_ok(memory.slice(8)).migrate(f.queue));
    require_ok(memory.enqueue_free(f.queue));
    CHECK(driver->get_in_flight_count() == 3);
    require_ok(blocking_event.set_status(CL_COMPLETE));
    require_ok(f.queue.finish());
    CHECK(std::string(driver->get_faults()) == "");
}

TEST_CASE("in_flight: errors in finish with a marker") {
    const fake::fixture driver("cpu+rusticl");
    const fake::context_fixture f;
    for (const char* function : {"clEnqueueMarkerWithWaitList", "clWaitForEvents"}) {
        driver->fail_call(function, 1, CL_OUT_OF_RESOURCES);
        expect_error(f.queue.finish(), CL_OUT_OF_RESOURCES, {function});
    }
    // As on other drivers, finish() does not report a failed command.
    driver->fail_call("clWaitForEvents", 1, wait_list_error);
    require_ok(f.queue.finish());
}

TEST_CASE("in_flight: SVM free waits for every queue") {
    SKIP_BELOW_TARGET(200);
    const fake::fixture driver;
    fake::context_fixture f;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    auto memory = require_ok(clx::svm<float>::create(f.context, f.count));
    require_ok(memory.fill(other_queue, 1.0F));
    require_ok(f.add.launch(f.queue, 64, memory, f.b, f.c, 64U));
    CHECK(driver->get_in_flight_count() == 2);
    memory = {};
    CHECK(driver->get_in_flight_count() == 0);
}

TEST_CASE("in_flight: pool frees idle buffers on allocation failure") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto pool = require_ok(clx::pool::create(f.queue));
    driver->limit_memory(1 << 20);
    require_ok(require_ok(pool.take<char>(700'000))->fill(f.queue, 'x'));
    CHECK(pool.idle_bytes() == 700'000);
    const auto second = require_ok(pool.take<char>(600'000));
    CHECK(pool.idle_bytes() == 0);
    expect_error(pool.take<char>(600'000), CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST_CASE("in_flight: SVM releases completed events and their queues") {
    SKIP_BELOW_TARGET(200);
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto memory = require_ok(clx::svm<float>::create(f.context, f.count));
    const std::size_t object_count = driver->get_object_count();
    const auto count_calls = [&](int count) {
        driver->reset();
        for (int i = 0; i < count; ++i) require_ok(memory.fill(require_ok(clx::queue::create(f.context)), 1.0F));
        CHECK(driver->get_object_count() <= object_count + 20);
        return driver->get_call_count(nullptr);
    };
    const std::size_t baseline_call_count = count_calls(100);
    CHECK(count_calls(1000) <= 11 * baseline_call_count);
    for (int i = 0; i < 100; ++i) require_ok(memory.fill(f.queue, 2.0F));
    CHECK(driver->get_total_reference_count() <= object_count + 20);
}

TEST_CASE("in_flight: memory destructors wait only for their own commands") {
    SKIP_BELOW_TARGET(200);
    const fake::fixture driver;
    fake::context_fixture f;
    const auto blocking_event = require_ok(clx::event::create_user(f.context));
    auto shared = require_ok(clx::svm<float>::create(f.context, f.count));
    auto host = require_ok(clx::pinned<float>::create(f.queue, f.count));
    auto mapping = require_ok(f.a.map(f.queue));
    clx::event events[3];
    require_ok(f.add.launch(f.queue.signal(events[0]), 64, shared, f.b, f.c, 64U));
    require_ok(f.b.write_borrowed(f.queue.signal(events[1]), host));
    require_ok(f.c.write_borrowed(f.queue.signal(events[2]), mapping));
    require_ok(f.c.fill(f.queue.after(blocking_event), 2.0F));
    shared = {};
    CHECK(driver->get_in_flight_count() == 3);
    host = {};
    CHECK(driver->get_in_flight_count() == 3); // with its unmap
    mapping = {};
    CHECK(driver->get_in_flight_count() == 2);
    require_ok(blocking_event.set_status(CL_COMPLETE));
    require_ok(f.queue.finish());
}

TEST_CASE("in_flight: a launch keeps borrowed and pooled memory in use through its cl_mem") {
    const fake::fixture driver;
    fake::context_fixture f;
    std::vector<float> host(f.count);
    auto borrowed = require_ok(clx::buffer<float>::create_borrowed(f.context, host));
    require_ok(f.add.launch(f.queue, 64, f.a, f.b, borrowed.get(), 64U));
    CHECK(driver->get_in_flight_count() == 1);
    borrowed = {};
    CHECK(driver->get_in_flight_count() == 0);

    const auto pool = require_ok(clx::pool::create(f.queue));
    const auto other_queue = require_ok(clx::queue::create(f.context));
    const auto blocking_event = require_ok(clx::event::create_user(f.context));
    auto leased = require_ok(pool.take<float>(f.count));
    const cl_mem raw = leased->get();
    require_ok(f.add.launch(other_queue.after(blocking_event), 64, f.a, f.b, raw, 64U));
    leased = {};
    leased = require_ok(pool.take<float>(f.count));
    CHECK(leased->get() != raw);
    require_ok(blocking_event.set_status(CL_COMPLETE));
    require_ok(other_queue.finish());
    CHECK(require_ok(pool.take<float>(f.count))->get() == raw);
}

TEST_CASE("in_flight: exhausted pool does not deadlock on a user event") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto pool = require_ok(clx::pool::create(f.queue));
    const auto blocking_event = require_ok(clx::event::create_user(f.context));
    driver->limit_memory(1 << 20);
    require_ok(require_ok(pool.take<char>(700'000))->fill(f.queue, 'x'));
    require_ok(f.b.fill(f.queue.after(blocking_event), 2.0F));
    auto pooled_buffer = std::async(std::launch::async, [&] { return pool.take<char>(600'000); });
    // The timeout is between the pool's own (2 s) and the one at which the fake driver abandons a wait (10 s).
    const bool has_returned = pooled_buffer.wait_for(std::chrono::seconds(8)) == std::future_status::ready;
    CHECK_MESSAGE(has_returned, "deadlock: pool::take waits for a user event that is completed only after it returns");
    require_ok(blocking_event.set_status(CL_COMPLETE));
    require_ok(pooled_buffer.get());
    require_ok(f.queue.finish());
}

} // namespace in_flight_test
