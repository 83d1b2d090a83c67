// Objects that are destroyed while a user event blocks their queue. A regression here causes a deadlock.
#include "device.hpp"

#include <clx/extras/command_buffer.hpp>
#include <clx/extras/pinned.hpp>
#include <clx/extras/pool.hpp>

#include <atomic>

namespace lifetime_test {

using test::require_ok;

/// A queue, and two user events that block its commands.
struct fixture {
    clx::queue queue = test::create_queue();
    clx::event first_event = require_ok(clx::event::create_user(test::get_context()));
    clx::event second_event = require_ok(clx::event::create_user(test::get_context()));
    clx::buffer<int> other_buffer = test::create_buffer(std::vector<int>(4));

    /// Destroys `object`, which a command that depends on `first_event` uses. The destructor must wait for
    /// `first_event`, and not for `second_event`.
    template <class T>
    void expect_destructor_waits(T& object) {
        require_ok(other_buffer.fill(queue.after(second_event), 9));
        std::atomic<bool> is_unblocked = false;
        std::thread unblocking_thread([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            is_unblocked = true;
            CHECK(first_event.set_status(CL_COMPLETE).has_value());
        });
        object = {};
        CHECK(is_unblocked);
        unblocking_thread.join();
        require_ok(second_event.set_status(CL_COMPLETE));
        CHECK(require_ok(other_buffer.read(queue)) == std::vector<int>(4, 9));
    }
};

inline constexpr const char* slow_copy_source =
    "kernel void k(global const int* in, global int* out) { for (volatile int k = 0; k < 60000; ++k) {} *out = *in; }";

#define SKIP_WITHOUT_USER_EVENTS                                                                                       \
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind hangs on a command behind a user event")

TEST_CASE("lifetime: SVM waits only for its own commands") {
    SKIP_WITHOUT_USER_EVENTS;
    auto svm = clx::svm<int>::create(test::get_context(), 64);
    SKIP_IF_UNSUPPORTED(svm);
    fixture f;
    const auto out = test::create_buffer(std::vector<int>(64));
    auto copy = test::create_kernel(
        "kernel void k(global int* a, global int* b) { b[get_global_id(0)] = a[get_global_id(0)]; }", "k");
    require_ok(svm->write(f.queue, test::iota<int>(64)));
    require_ok(copy.launch(f.queue.after(f.first_event), 64, *svm, out));
    f.expect_destructor_waits(*svm);
    CHECK(require_ok(out.read(f.queue)) == test::iota<int>(64));
}

TEST_CASE("lifetime: pinned memory waits only for its own transfers") {
    SKIP_WITHOUT_USER_EVENTS;
    fixture f;
    const auto out = test::create_buffer(std::vector<int>(64));
    auto host = require_ok(clx::pinned<int>::create(f.queue, 64));
    std::iota(host.begin(), host.end(), 0);
    require_ok(out.write_borrowed(f.queue.after(f.first_event), host));
    f.expect_destructor_waits(host);
    CHECK(require_ok(out.read(f.queue)) == test::iota<int>(64));
}

TEST_CASE("lifetime: a mapping waits only for its own transfers") {
    SKIP_WITHOUT_USER_EVENTS;
    fixture f;
    const auto data = test::create_buffer(std::vector<int>(64));
    const auto out = test::create_buffer(std::vector<int>(64));
    auto view = require_ok(data.map(f.queue));
    std::iota(view.begin(), view.end(), 0);
    require_ok(out.write_borrowed(f.queue.after(f.first_event), view));
    f.expect_destructor_waits(view);
    CHECK(require_ok(out.read(f.queue)) == test::iota<int>(64));
    CHECK(require_ok(data.read(test::create_queue())) == test::iota<int>(64));
}

TEST_CASE("lifetime: pinned memory waits across queues") {
    SKIP_WITHOUT_USER_EVENTS;
    fixture f;
    const auto out = test::create_buffer(std::vector<int>(32));
    auto host = require_ok(clx::pinned<int>::create(test::create_queue(), 64));
    std::iota(host.begin(), host.end(), 0);
    require_ok(out.write_borrowed(f.queue.after(f.first_event), std::span(host).subspan(32)));
    f.expect_destructor_waits(host);
    CHECK(require_ok(out.read(f.queue)) == test::iota<int>(32, 32));
}

TEST_CASE("lifetime: borrowed memory waits despite a bound argument") {
    SKIP_WITHOUT_USER_EVENTS;
    fixture f;
    clx::kernel copy = test::create_kernel("kernel void k(global const int* a, global int* b) { *b = *a; }", "k");
    const auto out = test::create_buffer<int>({0});
    std::vector<int> host(64, 7);
    auto borrowed = require_ok(clx::buffer<int>::create_borrowed(test::get_context(), host));
    auto slice = require_ok(borrowed.slice(0, 1));
    require_ok(copy.set_args(slice, out));
    require_ok(copy.launch(f.queue.after(f.first_event), 1));
    borrowed = {};
    f.expect_destructor_waits(slice);
    CHECK(require_ok(out.read_one(f.queue, 0)) == 7);
}

TEST_CASE("lifetime: borrowed memory with on_destroy does not wait") {
    SKIP_WITHOUT_USER_EVENTS;
    const clx::queue queue = test::create_queue();
    const auto user_event = require_ok(clx::event::create_user(test::get_context()));
    const auto out = test::create_buffer(std::vector<int>(64));
    const auto host = std::make_shared<std::vector<int>>(64, 7);
    {
        const auto borrowed = require_ok(clx::buffer<int>::create_borrowed(test::get_context(), *host));
        require_ok(borrowed.on_destroy([host] {}));
        require_ok(borrowed.copy_to(queue.after(user_event), out));
    }
    require_ok(user_event.set_status(CL_COMPLETE));
    CHECK(require_ok(out.read(queue)) == std::vector<int>(64, 7));
}

TEST_CASE("lifetime: a lease ends with its last owner") {
    const clx::queue queue = test::create_queue();
    const auto pool = require_ok(clx::pool::create(queue));
    const auto expect_extends_lease = [&](auto make_lease_owner) {
        pool.trim();
        auto lease_owner = make_lease_owner(*require_ok(pool.take<int>(4)));
        CHECK(pool.idle_bytes() == 0);
        lease_owner = {};
        CHECK(pool.idle_bytes() == 16);
    };
    using buffer = clx::buffer<int>;
    expect_extends_lease([](const buffer& lease) { return require_ok(lease.share()); });
    expect_extends_lease([](const buffer& lease) { return require_ok(lease.slice(0, 1)); });
    expect_extends_lease(
        [&](const buffer& lease) { return require_ok(lease.map(queue, CL_MAP_WRITE_INVALIDATE_REGION)); });
    expect_extends_lease([](const buffer& lease) {
        clx::kernel kernel = test::create_kernel("kernel void k(global int* a) {}", "k");
        require_ok(kernel.set_arg(0, lease));
        return kernel;
    });
    expect_extends_lease([&](const buffer& lease) {
        return require_ok(clx::command_buffer::record(
            queue, [&](clx::submission target) { return lease.fill(target.forward(), 1); }));
    });
}

TEST_CASE("lifetime: pool defers reuse during another queue's use") {
    SKIP_WITHOUT_USER_EVENTS;
    const clx::queue queue = test::create_queue();
    const clx::queue other_queue = test::create_queue();
    const auto pool = require_ok(clx::pool::create(queue));
    const auto user_event = require_ok(clx::event::create_user(test::get_context()));
    std::vector<int> host(4);
    auto lease = require_ok(pool.take<int>(4));
    const cl_mem first_handle = lease->get();
    require_ok(lease->write(queue, std::vector<int>(4, 1)));
    require_ok(lease->read_borrowed(other_queue.after(user_event), host));
    lease = {};
    lease = require_ok(pool.take<int>(4));
    require_ok(lease->write(queue, std::vector<int>(4, 2)));
    require_ok(user_event.set_status(CL_COMPLETE));
    require_ok(other_queue.finish());
    CHECK(host == std::vector<int>(4, 1));
    CHECK(require_ok(pool.take<int>(4))->get() == first_handle);
}

TEST_CASE("lifetime: a reused lease is ordered across queues") {
    const clx::queue queue = test::create_queue();
    const clx::queue other_queue = test::create_queue();
    const auto pool = require_ok(clx::pool::create(queue));
    const auto out = test::create_buffer<int>({0});
    clx::kernel slow_copy = test::create_kernel(slow_copy_source, "k");
    auto lease = require_ok(pool.take<int>(1));
    require_ok(lease->write(queue, std::vector{1}));
    clx::event copied;
    require_ok(slow_copy.launch(queue.signal(copied), 1, *lease, out));
    // Rusticl 22 may update the status of a command after that of a later one that was flushed with it.
    require_ok(queue.flush());
    lease = {};
    require_ok(require_ok(pool.take<int>(1))->write(other_queue, std::vector{2}));
    CHECK(require_ok(copied.info<CL_EVENT_COMMAND_EXECUTION_STATUS>()) == CL_COMPLETE);
    CHECK(require_ok(out.read_one(queue, 0)) == 1);
}

TEST_CASE("lifetime: a reused lease on a blocked pool queue") {
    SKIP_WITHOUT_USER_EVENTS;
    const clx::queue queue = test::create_queue();
    const clx::queue other_queue = test::create_queue();
    const auto pool = require_ok(clx::pool::create(queue));
    const auto user_event = require_ok(clx::event::create_user(test::get_context()));
    require_ok(require_ok(pool.take<int>(1))->fill(queue, 1));
    const auto lease = require_ok(pool.take<int>(1));
    auto view = require_ok(lease->map(queue));
    clx::event marker_event;
    require_ok(clx::marker(queue.after(user_event).signal(marker_event)));
    view = {};
    test::expect_error(lease->fill(other_queue, 2), CL_INVALID_OPERATION, {"reused", "after()"});
    require_ok(lease->fill(other_queue.after(marker_event), 2));
    require_ok(user_event.set_status(CL_COMPLETE));
    CHECK(require_ok(lease->read_one(other_queue, 0)) == 2);
}

TEST_CASE("lifetime: borrowed memory waits despite a later failure") {
    SKIP_WITHOUT_USER_EVENTS;
    const clx::context context = require_ok(clx::context::create(test::get_device()));
    const clx::queue queue = require_ok(clx::queue::create(context));
    auto slow_copy = require_ok(clx::kernel::create(require_ok(clx::program::build(context, slow_copy_source)), "k"));
    const auto in = require_ok(clx::buffer<int>::create(context, {7}));
    const auto user_event = require_ok(clx::event::create_user(context));
    std::vector<int> host(64);
    clx::event copied;
    clx::event filled;
    {
        const auto borrowed = require_ok(clx::buffer<int>::create_borrowed(context, host));
        require_ok(slow_copy.launch(queue.signal(copied), 1, in, borrowed));
        require_ok(clx::marker(queue.after(user_event)));
        require_ok(borrowed.fill(queue.signal(filled), 1, 32));
        require_ok(user_event.set_status(-1));
    }
    CHECK(require_ok(copied.info<CL_EVENT_COMMAND_EXECUTION_STATUS>()) == CL_COMPLETE);
}

TEST_CASE("lifetime: destroying a queue blocked through another wrapper") {
    SKIP_WITHOUT_USER_EVENTS;
    const auto blocking_event = require_ok(clx::event::create_user(test::get_context()));
    const auto data = test::create_buffer(std::vector<int>(4));
    clx::event filled;
    clx::event copied;
    const auto out = test::create_buffer(std::vector<int>(4));
    {
        const clx::queue queue = test::create_queue();
        require_ok(data.fill(require_ok(clx::queue::retain(queue.get())).after(blocking_event), 7));
        require_ok(clx::marker(require_ok(clx::queue::retain(queue.get())).signal(filled)));
        require_ok(data.copy_to(test::create_queue().after(filled).signal(copied), out));
    }
    require_ok(blocking_event.set_status(CL_COMPLETE));
    require_ok(copied.wait());
    CHECK(require_ok(out.read(test::create_queue())) == std::vector<int>(4, 7));
}

#undef SKIP_WITHOUT_USER_EVENTS

} // namespace lifetime_test
