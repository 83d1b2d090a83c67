// The extras, under conditions that only the fake driver can produce.
#include "fixture.hpp"
#include "support.hpp"

#include <clx/clx.hpp>
#include <clx/extras/cache.hpp>
#include <clx/extras/pool.hpp>
#include <clx/extras/stager.hpp>
#include <clx/extras/trace.hpp>

#include <vector>

namespace extras_test {

struct queue_fixture {
    clx::context context = test::require_ok(clx::context::create());
    clx::queue queue = test::require_ok(clx::queue::create(context, CL_QUEUE_PROFILING_ENABLE));
};

TEST_CASE("pool: idle buffers are freed on allocation failure") {
    const fake::fixture driver;
    const queue_fixture f;
    const auto pool = test::require_ok(clx::pool::create(f.queue));
    driver->limit_memory(1000);
    test::require_ok(test::require_ok(pool.take<std::byte>(600))->fill(f.queue, std::byte{1}));
    CHECK(pool.idle_bytes() == 600);
    const auto first = test::require_ok(pool.take<std::byte>(700));
    CHECK(pool.idle_bytes() == 0);
    test::expect_error(pool.take<std::byte>(400), CL_MEM_OBJECT_ALLOCATION_FAILURE);

    // A driver that allocates lazily reports the failure at the first use.
    test::require_ok(pool.take<std::byte>(100));
    driver->fail_call("clEnqueueMigrateMemObjects", 1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    const auto second = test::require_ok(pool.take<std::byte>(200));
    CHECK(pool.idle_bytes() == 0);
    test::require_ok(f.queue.finish());
}

TEST_CASE("stager: a failed chunk leaves no command in flight") {
    const fake::fixture driver;
    const queue_fixture f;
    std::vector<std::byte> host(std::size_t{9} << 20U);
    const auto buffer = test::require_ok(clx::buffer<std::byte>::create(f.context, host.size()));
    auto stager = test::require_ok(clx::stager::create(f.queue, {.threads = 2, .min_bytes = 0}));
    driver->fail_call("clEnqueueWriteBuffer", 3, CL_OUT_OF_RESOURCES);
    test::expect_error(stager.write(f.queue, buffer, host), CL_OUT_OF_RESOURCES);
    CHECK(driver->get_in_flight_count() == 0);
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    CHECK_FALSE(stager.read(f.queue, buffer, host).has_value());
    CHECK(driver->get_in_flight_count() == 0);
    test::require_ok(stager.read(f.queue, buffer, host));
}

TEST_CASE("trace: the error names the failed command") {
    const fake::fixture driver;
    const queue_fixture f;
    clx::trace trace;
    clx::event event;
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    test::require_ok(clx::marker(f.queue.signal(event)));
    test::require_ok(trace.record(f.queue, "failing", event));
    test::expect_error(trace.summary(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                       {"\"failing\"", "CL_OUT_OF_RESOURCES"});
}

TEST_CASE("trace: NVIDIA's untimed commands follow their predecessor") {
    const fake::fixture driver("gpu+nvidia");
    const queue_fixture f;
    const auto data = test::require_ok(clx::buffer<int>::create(f.context, 4));
    clx::trace trace;
    clx::event event;
    const auto record = [&](const char* label, clx::result<void> result) {
        test::require_ok(std::move(result));
        test::require_ok(trace.record(f.queue, label, event));
    };
    record("migrate", data.migrate(f.queue.signal(event)));
    record("fill", data.fill(f.queue.signal(event), 1));
    record("barrier", clx::barrier(f.queue.signal(event)));
    CHECK(test::require_ok(event.start_ns()) == 0);
    CHECK(test::require_ok(event.duration_ns()) == 0);
    CHECK(test::require_ok(test::require_ok(clx::event::retain(event.get())).duration_ns()) == 0);
    const test::temporary_directory directory;
    test::require_ok(trace.save(directory / "trace.json"));
    const std::string json = test::read_file(directory / "trace.json");
    for (const char* const slice :
         {R"("tid":2,"ts":0.000,"dur":0.000,"name":"migrate")", R"("tid":2,"ts":0.000,"dur":1.000,"name":"fill")",
          R"("tid":2,"ts":1.000,"dur":0.000,"name":"barrier")"})
        CHECK_MESSAGE(json.find(slice) != std::string::npos, json);
}

TEST_CASE("cache: per-device entries, and rebuild of a rejected binary") {
    const fake::fixture driver("gpu,gpu");
    const test::temporary_directory directory;
    const auto cache = test::require_ok(clx::program_cache::open(directory.path()));
    const auto build = [&](const char* device) {
        const auto context = test::require_ok(clx::context::create(test::require_ok(clx::find_device(device))));
        test::require_ok(cache.build(context, "kernel void nothing(global int* out) {}"));
    };
    for (const char* device : {"0:0", "1:0", "0:0", "1:0"}) build(device);
    CHECK(cache.stats().hits == 2);
    driver->fail_call("clCreateProgramWithBinary", 1, CL_INVALID_BINARY);
    build("0:0");
    CHECK(cache.stats().misses == 3);
}

} // namespace extras_test
