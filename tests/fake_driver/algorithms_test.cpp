// The driver calls that the algorithms make. The fake driver runs no kernels, so results are tested on real ones.
#include "fixture.hpp"
#include "support.hpp"

#include <clx/clx.hpp>
#include <clx/extras/algorithms.hpp>
#include <clx/extras/detail/algorithms/workspace.hpp>

#include <array>
#include <bit>
#include <set>
#include <string>

namespace algorithms_test {

using test::require_ok;

struct fake_driver_fixture {
    fake::fixture driver;
    clx::context context = require_ok(clx::context::create());
    clx::queue queue = require_ok(clx::queue::create(context));
    clx::algorithms algorithms = require_ok(clx::algorithms::create(context));
    clx::buffer<float> data = require_ok(clx::buffer<float>::create(context, 100000));
};

TEST_CASE_FIXTURE(fake_driver_fixture, "algorithms: repeated calls do not build or allocate") {
    const auto first_half = require_ok(data.slice(0, 50000));
    const auto sort_and_scan = [&](const clx::buffer<float>& keys, clx::sort_order order) {
        require_ok(algorithms.sort(queue, keys, order));
        require_ok(algorithms.inclusive_scan(queue, keys, keys));
    };
    sort_and_scan(first_half, clx::ascending);
    driver->reset();
    sort_and_scan(data, clx::ascending);
    CHECK(driver->get_call_count("clBuildProgram") == 0);
    CHECK(driver->get_call_count("clCreateBuffer") > 0);
    driver->reset();
    sort_and_scan(first_half, clx::descending);
    sort_and_scan(data, clx::descending);
    CHECK(driver->get_call_count("clBuildProgram") + driver->get_call_count("clCreateKernel") +
              driver->get_call_count("clCreateBuffer") ==
          0);
    CHECK(driver->get_call_count("clFinish") + driver->get_call_count("clWaitForEvents") == 0);
}

// Smaller sizes of either program skip a cheap kernel, which is not worth a build of their own.
TEST_CASE_FIXTURE(fake_driver_fixture, "sort: builds only the kernels that it launches") {
    const auto keys = require_ok(clx::buffer<float>::create(context, 400000));
    for (const std::size_t size : {399999U, 1000U, 100U}) {
        CAPTURE(size);
        driver->reset();
        require_ok(algorithms.sort(queue, clx::part(keys, 0, size)));
        std::set<std::string> launched_names;
        for (std::size_t index = 0; index < driver->get_launch_count(); ++index)
            launched_names.insert(driver->get_launch(index).kernel);
        REQUIRE(!launched_names.contains(""));
        CHECK(driver->get_call_count("clBuildProgram") == 1);
        CHECK(driver->get_call_count("clCreateKernel") == launched_names.size());
    }
    driver->reset();
    for (const std::size_t size : {2U, 400000U, 101U, 70000U})
        require_ok(algorithms.sort(queue, clx::part(keys, 0, size)));
    CHECK(driver->get_call_count("clBuildProgram") == 0);
}

TEST_CASE_FIXTURE(fake_driver_fixture, "sort: one program on each side of a size threshold") {
    constexpr std::size_t threshold = 100000;
    clx::detail::access<clx::algorithms>::get_workspace(algorithms).programs.table.min_prefix_sort_size = threshold;
    const auto keys = require_ok(clx::buffer<cl_ulong>::create(context, threshold + 1));
    const auto count_builds = [&](std::size_t size) {
        driver->reset();
        require_ok(algorithms.sort(queue, clx::part(keys, 0, size)));
        return driver->get_call_count("clBuildProgram");
    };
    CHECK(count_builds(threshold - 2) == 1);
    CHECK(count_builds(threshold - 1) == 0);
    CHECK(count_builds(threshold) == 1);
    CHECK(count_builds(threshold + 1) == 0);
    CHECK(count_builds(threshold - 1) == 0);
}

TEST_CASE_FIXTURE(fake_driver_fixture, "sort: a failed build for another size launches nothing") {
    require_ok(algorithms.sort(queue, clx::part(data, 0, 100)));
    driver->reset();
    driver->fail_call("clBuildProgram", 1, CL_OUT_OF_RESOURCES);
    test::expect_error(algorithms.sort(queue, data), CL_OUT_OF_RESOURCES);
    CHECK(driver->get_launch_count() == 0);
    CHECK(algorithms.sort(queue, data).has_value());
}

TEST_CASE_FIXTURE(fake_driver_fixture, "algorithms: a failed dependency does not affect the next call") {
    const clx::event blocking_event = require_ok(clx::event::create_user(context));
    const clx::queue failing_queue = require_ok(clx::queue::create(context));
    clx::event done;
    require_ok(algorithms.sort(failing_queue.after(blocking_event).signal(done), data));
    require_ok(blocking_event.set_status(-1));
    test::expect_error(done.wait(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    require_ok(algorithms.sort(queue.signal(done), data));
    CHECK(done.wait().has_value());
}

TEST_CASE_FIXTURE(fake_driver_fixture, "algorithms: a failure is reported by its own queue") {
    const clx::event blocking_event = require_ok(clx::event::create_user(context));
    const clx::queue failing_queue = require_ok(clx::queue::create(context));
    require_ok(algorithms.sort(failing_queue.after(blocking_event), data));
    require_ok(blocking_event.set_status(-1));
    driver->run_pending_commands();
    require_ok(algorithms.sort(queue, data));
    require_ok(queue.finish());
    test::expect_error(failing_queue.finish(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_CASE_FIXTURE(fake_driver_fixture, "algorithms: a blocking call reports an earlier failure") {
    for (const bool has_host_values : {false, true}) {
        CAPTURE(has_host_values);
        clx::detail::access<clx::algorithms>::get_workspace(algorithms).programs.table.has_host_values =
            has_host_values;
        const clx::event blocking_event = require_ok(clx::event::create_user(context));
        require_ok(algorithms.transform(queue.after(blocking_event), data, data, "x + 1"));
        require_ok(blocking_event.set_status(-1));
        test::expect_error(algorithms.sum(queue, data), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        CHECK(algorithms.sum(queue, data).has_value());
    }
}

TEST_CASE_FIXTURE(fake_driver_fixture, "algorithms: LRU eviction of programs") {
    constexpr std::size_t capacity = clx::detail::algorithm::max_program_count;
    for (std::size_t i = 0; i < capacity + 50; ++i) {
        require_ok(algorithms.transform(queue, data, data, "x + " + std::to_string(i)));
        require_ok(algorithms.transform(queue, data, data, "x"));
    }
    require_ok(queue.finish());
    CHECK(driver->get_call_count("clCreateKernel") == capacity + 51);
    CHECK(driver->get_call_count("clCreateKernel") - driver->get_call_count("clReleaseKernel") == capacity);
    driver->reset();
    require_ok(algorithms.transform(queue, data, data, "x + 51"));
    CHECK(driver->get_call_count("clBuildProgram") == 0);
    require_ok(algorithms.transform(queue, data, data, "x + 50"));
    CHECK(driver->get_call_count("clBuildProgram") == 1);
}

TEST_CASE_FIXTURE(fake_driver_fixture, "sort: no memory for the spare buffers") {
    namespace internal = clx::detail::algorithm;
    internal::workspace& workspace = clx::detail::access<clx::algorithms>::get_workspace(algorithms);
    const auto get_alternate_bytes = [&] {
        return workspace.free_scratch.front().buffers[static_cast<std::size_t>(internal::scratch::keys)].size();
    };
    require_ok(algorithms.sort(queue, data));
    workspace.programs.table.min_spare_sort_size = 0;
    for (const char* const function : {"clCreateBuffer", "clEnqueueFillBuffer"}) {
        CAPTURE(function);
        driver->reset();
        driver->fail_call(function, 1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        require_ok(algorithms.sort(queue, data));
        CHECK(get_alternate_bytes() == data.size() * sizeof(float));
    }
    require_ok(algorithms.sort(queue, data));
    CHECK(get_alternate_bytes() >= 2 * data.size() * sizeof(float));
}

TEST_CASE_FIXTURE(fake_driver_fixture, "part: share() failure") {
    driver->fail_call("clRetainMemObject", 1, CL_OUT_OF_RESOURCES);
    const clx::part<float> range(data, 1);
    test::expect_error(algorithms.sort(queue, range), CL_OUT_OF_RESOURCES, {"share() failed", "buffer of keys"});
    test::expect_error(algorithms.count_if(queue, data, "t[0]", clx::arg("t", range)), CL_OUT_OF_RESOURCES,
                       {"clx::arg 't'"});
}

TEST_CASE_FIXTURE(fake_driver_fixture, "algorithms: global size below 2^32 for AMD") {
    SKIP_UNLESS(sizeof(std::size_t) == 8, "size_t has 32 bits");
    constexpr cl_ulong limit = cl_ulong{1} << 32U;
    const auto total = require_ok(clx::buffer<cl_long>::create(context, 1));
    for (const cl_ulong index_count : {limit - 1024, limit - 255, limit, limit + 1, limit * 64}) {
        CAPTURE(index_count);
        const auto size = static_cast<std::size_t>(index_count);
        driver->reset();
        require_ok(algorithms.for_each(queue, size, "{}"));
        require_ok(algorithms.sum(queue, clx::computed<cl_long>(size, "i"), total));
        REQUIRE(driver->get_launch_count() == 3);
        for (const std::size_t index : {0U, 1U}) {
            const fake::launch launch = driver->get_launch(index);
            const cl_ulong span_length = std::bit_cast<std::array<cl_ulong, 2>>(launch.arguments[1].bytes)[1];
            const cl_ulong group_count = launch.global[0] / launch.local[0];
            CHECK(cl_ulong{launch.global[0]} < limit);
            CHECK(group_count == (index_count + span_length - 1) / span_length);
        }
    }
}

TEST_CASE("algorithms: device without 64-bit integers") {
    const fake::fixture driver("gpu+embedded");
    const auto context = require_ok(clx::context::create());
    const auto queue = require_ok(clx::queue::create(context));
    auto algorithms = require_ok(clx::algorithms::create(context));
    const auto data = require_ok(clx::buffer<float>::create(context, 100));
    test::expect_error(algorithms.transform(queue, data, data, "x + 1"), CL_INVALID_OPERATION,
                       {"lacks 64-bit integers"});
    test::expect_error(algorithms.sort(queue, data), CL_INVALID_OPERATION, {"'Fake GPU A0' lacks", "cles_khr_int64"});
    CHECK(driver->get_call_count("clBuildProgram") == 0);
}

} // namespace algorithms_test
