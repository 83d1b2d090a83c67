// Failures that drivers do not report, and memory that a failed command still uses.
#include "context_fixture.hpp"

#include <clx/extras/pool.hpp>

namespace failures_test {

using test::expect_error;
using test::require_ok;

constexpr cl_int wait_list_error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

TEST_CASE("AMD: failure propagates within a queue") {
    const fake::fixture driver("gpu+amd");
    const fake::context_fixture f;
    const auto user_event = require_ok(clx::event::create_user(f.context));
    clx::event filled;
    require_ok(f.b.fill(f.queue.after(user_event).signal(filled), 7.0F));
    auto download = require_ok(f.b.read_async(f.queue.after(filled)));
    require_ok(user_event.set_status(-1));
    expect_error(download.get(), wait_list_error);

    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    require_ok(f.b.fill(f.queue.signal(filled), 7.0F));
    expect_error(f.b.read(f.queue.after(filled)), wait_list_error, {"CL_OUT_OF_RESOURCES"});
    require_ok(f.queue.finish());
}

TEST_CASE("NVIDIA: a read with the blocking flag reports the failure of another queue's command") {
    const fake::fixture driver("gpu+nvidia");
    const fake::context_fixture f;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    clx::event filled;
    require_ok(f.b.fill(other_queue.signal(filled), 7.0F));
    CHECK(require_ok(f.b.read(f.queue.after(filled)))[0] == 7.0F);
    CHECK(driver->get_call_count("clWaitForEvents") == 0);

    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    require_ok(f.b.fill(other_queue.signal(filled), 8.0F));
    expect_error(f.b.read(f.queue.after(filled)), wait_list_error, {"CL_OUT_OF_RESOURCES"});
    require_ok(f.queue.finish());
}

TEST_CASE("NVIDIA: a command behind a user event has no event, and its failure is reported") {
    for (const bool is_nvidia : {false, true}) {
        const fake::fixture driver(is_nvidia ? "gpu+nvidia" : "gpu");
        fake::context_fixture f;
        const auto user_event = require_ok(clx::event::create_user(f.context));
        require_ok(f.add.launch(f.queue.after(user_event), 64, f.a, f.b, f.c, 64U));
        CHECK(driver->get_launch(0).returns_event != is_nvidia);
        require_ok(user_event.set_status(-1));
        expect_error(f.queue.finish(), wait_list_error);
    }
}

TEST_CASE("NVIDIA: no map is enqueued behind a failing command") {
    const fake::fixture driver("gpu+nvidia");
    const fake::context_fixture f;
    constexpr cl_command_queue_properties out_of_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    for (const cl_command_queue_properties properties : {cl_command_queue_properties{0}, out_of_order}) {
        for (const bool has_barrier_wait_list : {false, true}) {
            INFO("properties: ", properties, ", has_barrier_wait_list: ", has_barrier_wait_list);
            const auto queue = require_ok(clx::queue::create(f.context, properties));
            const auto user_event = require_ok(clx::event::create_user(f.context));
            if (has_barrier_wait_list) {
                require_ok(clx::barrier(queue.after(user_event)));
            } else {
                require_ok(f.c.fill(queue.after(user_event), 7.0F));
                require_ok(clx::barrier(queue));
            }
            require_ok(user_event.set_status(-1));
            expect_error(f.a.map(queue), wait_list_error);
            CHECK(std::string(driver->get_faults()) == "");
            CHECK(require_ok(f.a.map(queue))[0] == 1.5F);
        }
    }
}

TEST_CASE("NVIDIA: no map is enqueued behind a command that fails later") {
    const fake::fixture driver("gpu+nvidia");
    const fake::context_fixture f;
    const auto queue = require_ok(clx::queue::create(f.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    const auto user_event = require_ok(clx::event::create_user(f.context));
    clx::event failing;
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    require_ok(f.b.fill(f.queue.after(user_event).signal(failing), 7.0F));
    require_ok(clx::barrier(queue.after(failing)));
    require_ok(user_event.set_status(CL_COMPLETE));
    expect_error(f.a.map(queue), wait_list_error, {"CL_OUT_OF_RESOURCES"});

    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    require_ok(f.b.fill(queue.signal(failing), 7.0F));
    expect_error(f.a.map(queue.after(failing)), wait_list_error, {"CL_OUT_OF_RESOURCES"});
    CHECK(driver->get_call_count("clEnqueueMapBuffer") == 0);
}

TEST_CASE("NVIDIA: no map is enqueued behind a failing command of an adopted queue") {
    const fake::fixture driver("gpu+nvidia");
    const fake::context_fixture f;
    const auto queue = require_ok(clx::queue::adopt(require_ok(clx::queue::create(f.context)).detach()));
    // The fake driver passes no failure along an in-order queue, so the next command stands for one that inherits it.
    driver->fail_next_command(wait_list_error);
    expect_error(f.a.map(queue), wait_list_error);
    CHECK(driver->get_call_count("clEnqueueMapBuffer") == 0);
}

TEST_CASE("AMD: memory outlives a running command marked as failed") {
    SKIP_BELOW_TARGET(200);
    const fake::fixture driver("gpu+amd+runs_failed");
    const fake::context_fixture f;
    const auto fail_dependency = [&](auto enqueue) {
        const auto user_event = require_ok(clx::event::create_user(f.context));
        const auto memory_owner = enqueue(user_event);
        require_ok(user_event.set_status(-1));
        CHECK(driver->get_in_flight_count() == 1);
    };
    fail_dependency(
        [&](const clx::event& user_event) { return require_ok(f.a.read_async(f.queue.after(user_event))); });
    CHECK(driver->get_in_flight_count() == 0);
    expect_error(f.queue.finish(), wait_list_error);
    fail_dependency([&](const clx::event& user_event) {
        auto memory = require_ok(clx::svm<float>::create(f.context, f.count));
        require_ok(memory.fill(f.queue.after(user_event), 1.0F));
        return memory;
    });
    CHECK(driver->get_in_flight_count() == 0);
    CHECK(std::string(driver->get_faults()) == "");
}

TEST_CASE("AMD: pool withholds the buffer of a command marked as failed") {
    const fake::fixture driver("gpu+amd+runs_failed");
    const fake::context_fixture f;
    const auto pool = require_ok(clx::pool::create(f.queue));
    const auto other_queue = require_ok(clx::queue::create(f.context));
    const auto user_event = require_ok(clx::event::create_user(f.context));
    auto pooled_buffer = require_ok(pool.take<float>(4));
    const cl_mem first_handle = pooled_buffer->get();
    require_ok(pooled_buffer->fill(other_queue.after(user_event), 1.0F));
    pooled_buffer = {};
    require_ok(user_event.set_status(-1));
    CHECK(require_ok(pool.take<float>(4))->get() != first_handle);
}

TEST_CASE("failure: propagates to dependent queues") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    const auto user_event = require_ok(clx::event::create_user(f.context));
    clx::event filled;
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    require_ok(f.b.fill(f.queue.after(user_event).signal(filled), 1.0F));
    require_ok(f.b.copy_to(other_queue.after(filled), f.c));
    require_ok(user_event.set_status(CL_COMPLETE));
    expect_error(other_queue.finish(), wait_list_error, {"CL_OUT_OF_RESOURCES"});
    require_ok(other_queue.finish());
}

TEST_CASE("failure: out-of-order queue fails only dependent commands") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto queue = require_ok(clx::queue::create(f.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    const auto user_event = require_ok(clx::event::create_user(f.context));
    clx::event marked;
    require_ok(f.b.fill(queue.after(user_event), 1.0F));
    auto independent = require_ok(f.a.read_async(queue));
    require_ok(clx::marker(queue.signal(marked)));
    auto dependent = require_ok(f.b.read_async(f.queue.after(marked)));
    require_ok(user_event.set_status(-1));
    CHECK(require_ok(independent.get()) == f.host);
    expect_error(dependent.get(), wait_list_error);
    require_ok(f.queue.finish());
    expect_error(queue.finish(), wait_list_error);
    require_ok(queue.finish());
}

TEST_CASE("failure: tracking takes linear time, constant stack and no extra event") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    const auto count_polls = [&](int command_count) {
        const auto user_event = require_ok(clx::event::create_user(f.context));
        clx::event last = require_ok(user_event.share());
        driver->reset();
        for (int i = 0; i < command_count; ++i)
            require_ok(f.b.fill((i % 2 == 0 ? f.queue : other_queue).after(last).signal(last), 1.0F));
        require_ok(f.add.launch(f.queue, 64, f.a, f.b, f.c, 64U));
        CHECK_FALSE(driver->get_launch(0).returns_event);
        require_ok(user_event.set_status(CL_COMPLETE));
        driver->run_pending_commands();
        require_ok(last.wait());
        require_ok(f.queue.finish());
        require_ok(other_queue.finish());
        return driver->get_call_count("clGetEventInfo");
    };
    const std::size_t short_chain_polls = count_polls(40);
    CHECK(count_polls(400) <= 20 * short_chain_polls);

    clx::detail::shared<clx::detail::dependency> chains[2];
    for (int i = 0; i < 200'000; ++i)
        REQUIRE(clx::detail::discard(clx::detail::push_dependency(chains[i % 2], chains[1 - (i % 2)], {})));
}

TEST_CASE("failure: cross-queue waits retain a bounded number of events") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    const std::size_t object_count = driver->get_object_count();
    clx::event user_event;
    for (int i = 0; i < 1000; ++i) {
        user_event = require_ok(clx::event::create_user(f.context));
        require_ok(f.b.fill(other_queue.after(user_event), 1.0F));
        require_ok(user_event.set_status(CL_COMPLETE));
        driver->run_pending_commands();
    }
    CHECK(driver->get_object_count() <= object_count + 64);
}

TEST_CASE("failure: reentrant enqueue keeps its dependency") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto outer_event = require_ok(clx::event::create_user(f.context));
    struct inner_command {
        fake::context_fixture* f;
        clx::event user_event;
    } inner{&f, require_ok(clx::event::create_user(f.context))};
    driver->interrupt_next_launch(
        [](void* data) {
            const auto& command = *static_cast<inner_command*>(data);
            require_ok(command.f->b.fill(command.f->queue.after(command.user_event), 1.0F));
        },
        &inner);
    require_ok(f.add.launch(f.queue.after(outer_event), 64, f.a, f.b, f.c, 64U));
    auto download = require_ok(f.b.read_async(f.queue));
    require_ok(outer_event.set_status(CL_COMPLETE));
    require_ok(inner.user_event.set_status(-1));
    expect_error(download.get(), wait_list_error);
}

TEST_CASE("failure: does not propagate through a pooled buffer") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto pool = require_ok(clx::pool::create(f.queue));
    const auto other_queue = require_ok(clx::queue::create(f.context));
    const auto user_event = require_ok(clx::event::create_user(f.context));
    require_ok(require_ok(pool.take<float>(4))->fill(f.queue, 1.0F));
    require_ok(f.b.fill(f.queue.after(user_event), 1.0F));
    require_ok(user_event.set_status(-1));
    const auto pooled_buffer = require_ok(pool.take<float>(4));
    require_ok(pooled_buffer->fill(other_queue, 2.0F));
    CHECK(require_ok(pooled_buffer->read_one(other_queue, 0)) == 2.0F);
    expect_error(f.queue.finish(), wait_list_error);
}

TEST_CASE("Apple: every fill returns an event") {
    const fake::fixture driver("gpu+apple");
    const fake::context_fixture f;
    require_ok(f.b.fill(f.queue, 7.0F));
    CHECK(require_ok(f.b.read(f.queue)).back() == 7.0F);
    CHECK(std::string(driver->get_faults()) == "");
}

TEST_CASE("event: no profiling times without a timer") {
    const fake::fixture driver("cpu+no_timer");
    const fake::context_fixture f;
    clx::event filled;
    require_ok(f.b.fill(f.queue.signal(filled), 7.0F));
    expect_error(filled.duration_ns(), CL_PROFILING_INFO_NOT_AVAILABLE, {"CL_DEVICE_PROFILING_TIMER_RESOLUTION"});
    expect_error(require_ok(clx::event::retain(filled.get())).start_ns(), CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_CASE("kernel: reentrant launch of the same kernel") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto get_count_argument = [&](std::size_t launch_index) {
        cl_uint value = 0;
        std::memcpy(&value, driver->get_launch(launch_index).arguments[3].bytes, sizeof value);
        return value;
    };
    const auto launch_inner = [](void* data) {
        fake::context_fixture& inner = *static_cast<fake::context_fixture*>(data);
        require_ok(inner.add.launch(inner.queue, 64, inner.c, inner.c, inner.c, 2U));
    };
    // The first outer launch takes the full validation, and the second the fast path.
    for (int i = 0; i < 2; ++i) {
        driver->reset();
        driver->interrupt_next_launch(launch_inner, &f);
        require_ok(f.add.launch(f.queue, 64, f.a, f.b, f.c, 1U));
        REQUIRE(driver->get_launch_count() == 2);
        CHECK(get_count_argument(0) == 2);
        CHECK(get_count_argument(1) == 1);
    }
}

} // namespace failures_test
