// Reference counting.
#include "context_fixture.hpp"
#include "host_memory.hpp"

#include <thread>

namespace ownership_test {

using test::require_ok;

template <class Handle>
void check_references(const fake::fixture& driver, Handle first) {
    const auto raw = first.get();
    const unsigned reference_count = driver->get_reference_count(raw);
    REQUIRE(reference_count == 1);
    {
        const Handle retained = require_ok(Handle::retain(raw));
        CHECK(retained.get() == raw);
        CHECK(driver->get_reference_count(raw) == 2);
    }
    if constexpr (requires { first.share(); }) {
        Handle shared = require_ok(first.share());
        CHECK(driver->get_reference_count(raw) == 2);
        shared = require_ok(first.share());
        CHECK(driver->get_reference_count(raw) == 2);
    }
    Handle moved = std::move(first);
    CHECK(driver->get_reference_count(raw) == 1);
    CHECK(moved.detach() == raw);
    CHECK_FALSE(static_cast<bool>(moved));
    CHECK(driver->get_reference_count(raw) == 1);
    Handle adopted = require_ok(Handle::adopt(raw));
    CHECK(driver->get_reference_count(raw) == 1);
    adopted = Handle();
    CHECK(driver->get_reference_count(raw) == 0);
}

TEST_CASE("ownership: adopt, retain, share and detach") {
    const fake::fixture driver;
    const fake::context_fixture f;
    check_references(driver, require_ok(clx::context::create()));
    check_references(driver, require_ok(clx::queue::create(f.context)));
    check_references(driver, require_ok(clx::buffer<int>::create(f.context, 8)));
    check_references(driver, require_ok(f.a.slice(32, 8)));
    check_references(driver, require_ok(clx::image2d::create(f.context, fake::float_format, {4, 4})));
    check_references(driver, require_ok(clx::sampler::create(f.context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)));
    check_references(driver, require_ok(clx::program::build(f.context, fake::kernels)));
    check_references(driver, require_ok(clx::kernel::create(f.program, "add")));
    check_references(driver, require_ok(clx::event::create_user(f.context)));
}

TEST_CASE("ownership: pipes, on-device queues and SVM") {
    SKIP_BELOW_TARGET(200);
    const fake::fixture driver;
    const fake::context_fixture f;
    check_references(driver, require_ok(clx::pipe<int>::create(f.context, 8)));
    check_references(driver, require_ok(clx::device_queue::create(f.context, f.device)));

    auto first = require_ok(clx::svm<float>::create(f.context, 8));
    float* const raw = first.detach();
    first = require_ok(clx::svm<float>::adopt(f.context, raw, 8));
    auto second = require_ok(first.share());
    first = {};
    CHECK(driver->get_call_count("clSVMFree") == 0);
    second = {};
    CHECK(driver->get_call_count("clSVMFree") == 1);
}

TEST_CASE("ownership: copies keep a sub-device alive") {
    const fake::fixture driver;
    auto sub_devices = require_ok(require_ok(clx::default_device()).partition({CL_DEVICE_PARTITION_EQUALLY, 4}));
    const cl_device_id raw = sub_devices[1].get();
    clx::device copy = sub_devices[1];
    sub_devices.clear();
    CHECK(driver->get_reference_count(raw) == 1);
    clx::device retained = require_ok(clx::device::retain(raw));
    CHECK(driver->get_reference_count(raw) == 2);
    copy = retained = {};
    CHECK(driver->get_reference_count(raw) == 0);
}

TEST_CASE("ownership: failed adopt or retain keeps the reference count") {
    const fake::fixture driver;
    const fake::context_fixture f;
    CHECK_FALSE(clx::image2d::adopt(f.a.get()));
    CHECK_FALSE(clx::image2d::retain(f.a.get()));
    CHECK(driver->get_reference_count(f.a.get()) == 1);
}

TEST_CASE("ownership: events and mappings share one reference to their queue") {
    const fake::fixture driver;
    const fake::context_fixture f;
    auto queue = require_ok(clx::queue::create(f.context));
    const cl_command_queue raw = queue.get();
    clx::event events[2];
    for (clx::event& event : events) require_ok(f.b.fill(queue.signal(event), 1.0F));
    auto mapping = require_ok(f.a.map(queue));
    CHECK(driver->get_reference_count(raw) == 2);
    queue = {};
    mapping = {};
    events[0] = {};
    require_ok(events[1].wait());
    CHECK(driver->get_reference_count(raw) == 1);
    events[1] = {};
    CHECK(driver->get_reference_count(raw) == 0);
}

TEST_CASE("ownership: query results are not retained") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const std::size_t before = driver->get_total_reference_count();
    CHECK(require_ok(f.queue.info<CL_QUEUE_CONTEXT>()) == f.context.get());
    CHECK(require_ok(f.a.info<CL_MEM_CONTEXT>()) == f.context.get());
    CHECK(require_ok(f.add.info<CL_KERNEL_PROGRAM>()) == f.program.get());
    CHECK(require_ok(f.context.info<CL_CONTEXT_DEVICES>())[0] == f.device.get());
    CHECK(driver->get_total_reference_count() == before);
}

TEST_CASE("ownership: kernels and clones retain set arguments") {
    const fake::fixture driver;
    fake::context_fixture f;
    auto scale = require_ok(clx::kernel::create(f.program, "scale"));
    const cl_mem raw = f.b.get();
    require_ok(scale.set_arg(0, f.b));
    require_ok(scale.set_arg(1, 2.0F));
    auto clone = require_ok(scale.clone());
    f.b = {};
    scale = {};
    require_ok(clone.launch(f.queue, 64));
    CHECK(driver->get_reference_count(raw) != 0);
    require_ok(clone.launch(f.queue, 64, f.a, 2.0F));
    CHECK(driver->get_reference_count(raw) == 0);
}

TEST_CASE("ownership: objects outlive their context, program and queue") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    clx::event copied;
    require_ok(f.a.copy_to(f.queue.signal(copied), f.b));
    f.context = {};
    f.program = {};
    f.queue = {};
    require_ok(require_ok(f.add.clone()).launch(other_queue.after(copied), 64, f.a, f.b, f.c, 64U));
    CHECK(require_ok(f.b.read(other_queue)) == f.host);
}

// No static destructor may release an object, because the driver may have shut down by then.
TEST_CASE("ownership: no global objects or allocations") {
    const fake::fixture driver;
    const std::size_t before = fake::host_memory::get_live_count();
    {
        fake::context_fixture f;
        f.add.launch(f.queue, 64, f.a, f.b, f.c, 64U).value();
        f.queue.finish().value();
    }
    const std::size_t after = fake::host_memory::get_live_count();
    CHECK(after == before);
    CHECK(driver->get_object_count() == 0);
}

TEST_CASE("ownership: constant memory over a million launches") {
    const fake::fixture driver;
    fake::context_fixture f;
    auto scale = require_ok(clx::kernel::create(f.program, "scale"));
    clx::event event;
    const auto run_cycles = [&](int thousands) {
        for (int iteration = 0; iteration < thousands; ++iteration) {
            fake::context_fixture inner;
            inner.add.clone().value().launch(inner.queue, 64, inner.a, inner.b, inner.c, 64U).value();
            inner.c.read_async(inner.queue).value().get().value();
            for (int i = 0; i < 1000; ++i) {
                const auto temporary = clx::buffer<float>::create(f.context, 4).value();
                scale.launch(f.queue.after(event).signal(event), 4, temporary, 2.0F).value();
            }
            f.queue.finish().value();
        }
    };
    run_cycles(1);
    const std::size_t object_count = driver->get_object_count();
    const std::size_t before = fake::host_memory::get_live_count();
    run_cycles(1000);
    const std::size_t after = fake::host_memory::get_live_count();
    CHECK(after == before);
    CHECK(driver->get_object_count() == object_count);
    CHECK(driver->get_launch_count() > 1'000'000);
}

TEST_CASE("ownership: concurrent sharing keeps reference counts") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const std::size_t before = driver->get_total_reference_count();
    std::vector<std::thread> threads(8);
    for (std::thread& thread : threads) {
        thread = std::thread([&f] {
            for (int i = 0; i < 100; ++i) {
                const auto queue = clx::queue::create(f.context.share().value()).value();
                auto add = clx::kernel::create(f.program.share().value(), "add").value();
                add.launch(queue, 64, f.a, f.b, f.c, 64U).value();
                f.a.read_async(queue).value().get().value();
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(driver->get_launch_count() == 800);
    CHECK(driver->get_total_reference_count() == before);
}

} // namespace ownership_test
