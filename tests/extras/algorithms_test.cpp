// The behaviour common to the algorithms: errors, expressions, events, kernels and scratch.
#include "algorithms_support.hpp"

#include <clx/extras/cache.hpp>
#include <clx/extras/detail/algorithms/sort_passes.hpp>

#include <array>
#include <thread>

namespace algorithms_test {

using ints = clx::buffer<cl_int>;

struct default_fixture : algorithm_fixture {
    default_fixture()
        : algorithm_fixture(get_device_path() == path::portable ? small_portable
                                                                : internal::get_default_tuning(get_device_path())) {}
    ints in = test::create_buffer(test::iota<cl_int>(1000));
    ints out = test::create_buffer(std::vector<cl_int>(1000));
};

TEST_CASE_FIXTURE(default_fixture, "algorithms: size and flag errors") {
    const ints shorter = test::create_buffer(std::vector<cl_int>(999));
    const ints empty_buffer = test::create_buffer(std::vector<cl_int>());
    const auto count = test::create_buffer(std::vector<cl_ulong>(1));
    test::expect_error(algorithms.transform(queue, in, shorter, "x"), CL_INVALID_VALUE,
                       {"1000 elements in the input", "999 in the output"});
    test::expect_error(algorithms.transform(queue, in, shorter, out, "x"), CL_INVALID_VALUE,
                       {"999 elements in the second input"});
    test::expect_error(algorithms.dot(queue, in, shorter), CL_INVALID_VALUE, {"sizes differ", "1000", "999"});
    test::expect_error(algorithms.exclusive_scan(queue, shorter, in), CL_INVALID_VALUE, {"999", "1000"});
    test::expect_error(algorithms.sort_by_key(queue, in, shorter), CL_INVALID_VALUE, {"1000", "999"});
    test::expect_error(algorithms.copy_if(queue, in, shorter, count, "x"), CL_INVALID_VALUE,
                       {"capacity of 999", "1000 may be selected"});
    test::expect_error(algorithms.sum(queue, in, empty_buffer), CL_INVALID_VALUE, {"result buffer has size 0"});
    test::expect_error(algorithms.min(queue, empty_buffer), CL_INVALID_VALUE, {"empty", "no min"});
    test::expect_error(algorithms.max(queue, empty_buffer, out), CL_INVALID_VALUE, {"empty", "no max"});
    test::expect_error(algorithms.argmin(queue, empty_buffer, count), CL_INVALID_VALUE, {"empty", "no argmin"});
    test::expect_error(algorithms.argmax(queue, empty_buffer), CL_INVALID_VALUE, {"empty", "no argmax"});
    const ints read_only = require_ok(ints::create(test::get_context(), 1000, CL_MEM_READ_ONLY));
    const ints write_only = require_ok(ints::create(test::get_context(), 1000, CL_MEM_WRITE_ONLY));
    test::expect_error(algorithms.sort(queue, read_only), CL_INVALID_OPERATION, {"CL_MEM_READ_ONLY"});
    test::expect_error(algorithms.sum(queue, write_only), CL_INVALID_OPERATION, {"CL_MEM_WRITE_ONLY"});
    CHECK(get_workspace(algorithms).programs.size() == 0);
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: overlapping operands") {
    const std::size_t alignment =
        require_ok(test::get_device().info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>()) / 8 / sizeof(cl_int);
    const ints parent_buffer = test::create_buffer(test::iota<cl_int>(4 * alignment));
    const ints low = require_ok(parent_buffer.slice(0, 2 * alignment));
    const ints middle = require_ok(parent_buffer.slice(alignment, 2 * alignment));
    test::expect_error(algorithms.transform(queue, low, middle, "x + 1"), CL_MEM_COPY_OVERLAP,
                       {"output overlaps the input"});
    test::expect_error(algorithms.inclusive_scan(queue, middle, low), CL_MEM_COPY_OVERLAP);
    test::expect_error(algorithms.copy_if(queue, in, in, "x"), CL_MEM_COPY_OVERLAP);
    test::expect_error(algorithms.copy_if(queue, middle, parent_buffer, "x"), CL_MEM_COPY_OVERLAP);
    test::expect_error(algorithms.sort_by_key(queue, in, require_ok(in.share())), CL_MEM_COPY_OVERLAP);
    test::expect_error(algorithms.sum(queue, parent_buffer, middle), CL_MEM_COPY_OVERLAP, {"result buffer"});
    std::vector<cl_int> host(100);
    test::expect_error(
        algorithms.transform(queue, require_ok(ints::create_borrowed(test::get_context(), std::span(host).first(60))),
                             require_ok(ints::create_borrowed(test::get_context(), std::span(host).last(60))), "x + 1"),
        CL_MEM_COPY_OVERLAP);

    const ints high = require_ok(parent_buffer.slice(2 * alignment));
    require_ok(algorithms.transform(queue, low, high, "x + 1"));
    CHECK(require_ok(high.read(queue)) == test::iota<cl_int>(2 * alignment, 1));
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: empty objects and foreign contexts") {
    test::expect_error(clx::algorithms::create(clx::context()), CL_INVALID_CONTEXT);
    test::expect_error(clx::algorithms().sum(queue, in), CL_INVALID_VALUE, {"empty"});
    test::expect_error(algorithms.sum(clx::queue(), in), CL_INVALID_COMMAND_QUEUE);
    test::expect_error(algorithms.min(queue, ints()), CL_INVALID_MEM_OBJECT);
    test::expect_error(algorithms.sort(queue, ints()), CL_INVALID_MEM_OBJECT);
    const clx::context other = require_ok(clx::context::create(test::get_device()));
    test::expect_error(algorithms.sum(require_ok(clx::queue::create(other)), in), CL_INVALID_CONTEXT, {"queue"});
    test::expect_error(algorithms.sum(queue, require_ok(ints::create(other, {1, 2}))), CL_INVALID_CONTEXT);
    CHECK(require_ok(algorithms.sum(queue, in)) == 499500);
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: expression build errors") {
    const auto call_result = algorithms.transform(queue, in, out, "x * gian", clx::arg("gain", 2));
    test::expect_error(call_result, CL_BUILD_PROGRAM_FAILURE, {"'x * gian'", "undeclared identifier 'gian'", ":5:"});
    test::expect_error(algorithms.count_if(queue, in, "x > n", clx::arg("n;", 2)), CL_INVALID_VALUE,
                       {"'n;'", "not an identifier"});
    test::expect_error(call_result, CL_BUILD_PROGRAM_FAILURE,
                       {"index i, its variables are: x, gain\n", "expression:1:5"});
    test::expect_error(algorithms.count_if(queue, in, "x = 3"), CL_BUILD_PROGRAM_FAILURE, {"'x = 3'", "const"});
    test::expect_error(algorithms.reduce(queue, in, 0, "a + b", clx::arg("b", 2)), CL_INVALID_VALUE,
                       {"'b'", "is taken"});
    test::expect_error(algorithms.count_if(queue, in, "x > n", clx::arg("n", 2), clx::arg("n", 3)), CL_INVALID_VALUE,
                       {"is taken"});
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: work-item functions are rejected") {
    test::expect_error(algorithms.transform(queue, in, out, "get_local_id(0)"), CL_INVALID_VALUE,
                       {"calls get_local_id", "index"});
    test::expect_error(algorithms.count_if(queue, in, "x < get_global_size (0)"), CL_INVALID_VALUE,
                       {"calls get_global_size"});
    test::expect_error(algorithms.reduce(queue, in, 0, "a + get_global_id(0)"), CL_INVALID_VALUE,
                       {"calls get_global_id"});
    require_ok(
        algorithms.transform(queue, in, out, "x + get_group_id /* get_local_id(0) */", clx::arg("get_group_id", 1)));
    CHECK(require_ok(out.read(queue)) == test::iota<cl_int>(1000, 1));
    require_ok(algorithms.add_source("int get_index(void) { return get_global_id(0); }"));
    test::expect_error(algorithms.transform(queue, in, out, "get_index()"), CL_INVALID_VALUE,
                       {"calls get_global_id through 'get_index'", "index i as an argument"});
    test::expect_error(algorithms.sum(queue, clx::computed<cl_int>(9, "get_index()")), CL_INVALID_VALUE,
                       {"calls get_global_id"});
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: later builds keep their warnings") {
    SKIP_UNLESS(!test::is_driver("rusticl"), "Rusticl keeps no warnings");
    require_ok(algorithms.sum(queue, in));
    const test::temporary_directory unique_directory; // a driver that has cached the build has no log
    const clx::program later = test::build_program("#warning careful " + unique_directory.path().filename().string() +
                                                   "\nkernel void k(global int* a) {}");
    CHECK(require_ok(later.build_log()).find("careful") != std::string::npos);
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: no name collisions and no rebuild for a new arg value") {
    for (const cl_int offset : {1, 2, 3}) {
        const char* const expression = "x * T // a comment\n + size + GROUP_SIZE // another";
        require_ok(algorithms.transform(queue, in, out, expression, clx::arg("T", 1.0F), clx::arg("size", offset),
                                        clx::arg("GROUP_SIZE", cl_char{4})));
        CHECK(require_ok(out.read(queue)) == test::iota<cl_int>(1000, offset + 4));
    }
    CHECK(get_workspace(algorithms).programs.size() == 1);
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: results in device buffers") {
    const ints value = test::create_buffer(std::vector<cl_int>{-1, -1});
    const auto count = test::create_buffer(std::vector<cl_ulong>{0});
    require_ok(algorithms.sum(queue, in, value));
    CHECK(require_ok(value.read(queue)) == std::vector<cl_int>{499500, -1});
    const ints positive = test::create_buffer(test::iota<cl_int>(1001, 1));
    require_ok(algorithms.count_if(queue, positive, count, "100 / x > 9"));
    CHECK(require_ok(count.read(queue))[0] == 10);
    require_ok(algorithms.copy_if(queue, in, out, count, "x % 3"));
    CHECK(require_ok(count.read(queue))[0] == 666);
    CHECK(require_ok(out.read(queue))[665] == 998);
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: unaligned borrowed memory") {
    std::vector<cl_int> host = test::iota<cl_int>(5002, -1);
    const ints unaligned = require_ok(ints::create_borrowed(test::get_context(), std::span(host).subspan(1)));
    require_ok(algorithms.transform(queue, unaligned, unaligned, "x + 1"));
    CHECK(require_ok(algorithms.sum(queue, unaligned)) == 5001 * 2501);
}

/// Calls that share scratch alternate between two queues, blocked by a user event, and are ordered only by their data
/// dependencies.
void check_order(cl_command_queue_properties properties) {
    default_fixture fixture;
    const std::array<clx::queue, 2> queues = {test::create_queue(properties), test::create_queue(properties)};
    const ints other = test::create_buffer(std::vector<cl_int>(3000, 2));
    const ints total = test::create_buffer(std::vector<cl_int>(1));
    const ints empty_buffer = test::create_buffer(std::vector<cl_int>());
    const clx::event blocking_event = require_ok(clx::event::create_user(test::get_context()));
    const bool is_blocked = !test::is_driver("Oclgrind"); // its flush blocks on a user event
    if (!is_blocked) require_ok(blocking_event.set_status(CL_COMPLETE));
    clx::event done;
    clx::event summed;
    clx::event empty_sort_done;
    require_ok(
        fixture.algorithms.transform(queues[0].after(blocking_event).signal(done), fixture.in, fixture.out, "x + 1"));
    require_ok(fixture.algorithms.sort(queues[1].after(done).signal(done), fixture.out, clx::descending));
    require_ok(fixture.algorithms.sum(queues[0].signal(summed), other, total));
    require_ok(fixture.algorithms.inclusive_scan(queues[0].after(done).signal(done), fixture.out, fixture.out));
    require_ok(fixture.algorithms.sort(queues[1].after(done).signal(empty_sort_done), empty_buffer));
    if (is_blocked) {
        CHECK(require_ok(done.status()) > CL_COMPLETE);
        CHECK(require_ok(empty_sort_done.status()) > CL_COMPLETE);
        require_ok(blocking_event.set_status(CL_COMPLETE));
    }

    cl_int expected = 0;
    for (cl_int running = 0, x = 1000; x > 0; --x) expected += running += x;
    clx::event read;
    CHECK(require_ok(fixture.algorithms.sum(queues[1].after(done).signal(read), fixture.out)) == expected);
    CHECK(require_ok(read.status()) == CL_COMPLETE);
    CHECK(require_ok(total.read(queues[1].after(summed)))[0] == 6000);
    require_ok(empty_sort_done.wait());
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: call order across queues, release_scratch and failures") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "its flush blocks on a user event");
    const clx::queue other = test::create_queue();
    const ints keys = test::create_buffer(std::vector<cl_int>{3, 1, 2});
    const ints sums = test::create_buffer(std::vector<cl_int>(3));
    const clx::event blocking_event = require_ok(clx::event::create_user(test::get_context()));
    clx::event scanned;
    require_ok(algorithms.sort(queue.after(blocking_event), keys));
    algorithms.release_scratch();
    const clx::event failed = require_ok(clx::event::create_user(test::get_context()));
    require_ok(failed.set_status(-1));
    test::expect_error(algorithms.sort(other.after(failed), sums), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    require_ok(algorithms.inclusive_scan(other.signal(scanned), keys, sums));
    CHECK(require_ok(scanned.status()) > CL_COMPLETE);
    require_ok(blocking_event.set_status(CL_COMPLETE));
    CHECK(require_ok(sums.read(other)) == std::vector<cl_int>{1, 3, 6});
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: concurrent calls") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "its runtime is not thread-safe");
    constexpr cl_int size = 1000;
    std::array<int, 3> correct_counts{};
    std::vector<std::thread> threads;
    threads.reserve(correct_counts.size());
    for (std::size_t index = 0; index < correct_counts.size(); ++index) {
        threads.emplace_back(
            [&, index, thread_queue = test::create_queue(), values = test::create_buffer(std::vector<cl_int>(size))] {
                for (cl_int iteration = 0; iteration < 40; ++iteration) {
                    const cl_int value = (iteration * 3) + static_cast<cl_int>(index);
                    if (!values.fill(thread_queue, value) || !algorithms.inclusive_scan(thread_queue, values, values))
                        return;
                    if (iteration % 16 == 0) algorithms.release_scratch();
                    const clx::result<cl_int> total = algorithms.sum(thread_queue, values);
                    if (total && *total == value * size * (size + 1) / 2) ++correct_counts[index];
                }
            });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(correct_counts == std::array{40, 40, 40});
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: a blocked call releases the lock") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "its flush blocks on a user event");
    const clx::queue blocked_queue = test::create_queue();
    const clx::event blocking_event = require_ok(clx::event::create_user(test::get_context()));
    const ints twos = test::create_buffer(std::vector<cl_int>(1000, 2));
    CHECK(require_ok(algorithms.sum(queue, twos)) == 2000);
    cl_int blocked_total = 0;
    std::thread blocked_thread(
        [&] { blocked_total = algorithms.sum(blocked_queue.after(blocking_event), in).value_or(-1); });
    const auto is_scratch_taken = [&] {
        const clx::detail::scoped_lock lock(get_workspace(algorithms).mutex);
        return get_workspace(algorithms).free_scratch.empty();
    };
    while (!is_scratch_taken()) std::this_thread::yield();
    CHECK(algorithms.sum(queue, twos).value_or(-1) == 2000);
    CHECK(blocking_event.set_status(CL_COMPLETE).has_value());
    blocked_thread.join();
    CHECK(blocked_total == 499500);
}

TEST_CASE("algorithms: after and signal across queues") {
    check_order(0);
}

TEST_CASE("algorithms: out-of-order queues") {
    SKIP_UNLESS(test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                "the device has no out-of-order queues");
    check_order(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

TEST_CASE("algorithms: half elements") {
    using halves = std::vector<clx::half>;
    default_fixture fixture;
    const auto keys = test::create_buffer(halves{2.5, 0.0, -std::numeric_limits<float>::quiet_NaN(), -0.0, -7});
    require_ok(fixture.algorithms.sort(fixture.queue, keys));
    CHECK(has_same_bits(require_ok(keys.read(fixture.queue)),
                        halves{-7, 0.0, -0.0, 2.5, -std::numeric_limits<float>::quiet_NaN()}));
    if (!test::get_device().supports_fp16())
        return test::expect_error(fixture.algorithms.sum(fixture.queue, keys), CL_INVALID_OPERATION, {"lacks half"});

    for_each_path(path_set::device, [&](algorithm_fixture& path_fixture) {
        const auto ones = test::create_buffer(halves(3000, 1));
        CHECK(require_ok(path_fixture.algorithms.sum(path_fixture.queue, ones)) == 3000);
        CHECK(require_ok(path_fixture.algorithms.max(path_fixture.queue, keys)) == 2.5);
        require_ok(path_fixture.algorithms.inclusive_scan(path_fixture.queue, ones, ones));
        CHECK(require_ok(ones.read(path_fixture.queue)).back() == 3000);
        CHECK(require_ok(path_fixture.algorithms.copy_if(path_fixture.queue, ones, keys, "x < limit",
                                                         clx::arg("limit", clx::half(0.5)))) == 0);
    });
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: scratch is bounded, reused and released") {
    algorithm_fixture tuned(internal::get_default_tuning(get_device_path()));
    const std::size_t size = test::is_driver("Oclgrind") ? 7000 : 200000;
    const auto keys = test::create_buffer(tuned.make_values<cl_short>(size));
    const auto values = test::create_buffer(tuned.make_values<cl_uint>(size));
    require_ok(tuned.algorithms.sort_by_key(queue, keys, values));
    CHECK(get_scratch_bytes(tuned.algorithms) >= size * 6);
    CHECK(get_scratch_bytes(tuned.algorithms) <= (size * 6 * 11 / 10) + internal::get_summary_bytes(2));
    const auto get_scratch_handles = [&] {
        std::vector<cl_mem> raw_handles;
        for (const internal::bytes& buffer : get_workspace(tuned.algorithms).free_scratch.front().buffers)
            raw_handles.push_back(clx::detail::handle_access::get_reference(buffer).get());
        return raw_handles;
    };
    const std::vector<cl_mem> before = get_scratch_handles();
    const std::size_t bytes = get_scratch_bytes(tuned.algorithms);
    require_ok(tuned.algorithms.sort_by_key(queue, clx::part(keys, 0, size - 999), clx::part(values, 0, size - 999),
                                            clx::descending));
    CHECK(get_scratch_handles() == before);
    CHECK(get_scratch_bytes(tuned.algorithms) == bytes);
    CHECK(get_workspace(tuned.algorithms).programs.size() == 1);

    tuned.algorithms.release_scratch();
    CHECK(get_scratch_bytes(tuned.algorithms) == 0);
    const auto short_keys = require_ok(keys.slice(0, 99));
    const std::vector<cl_short> actual = require_ok(short_keys.read(queue));
    CHECK(std::is_sorted(actual.rbegin(), actual.rend()));
    require_ok(tuned.algorithms.sort_by_key(queue, short_keys, require_ok(values.slice(0, 99))));
    CHECK(require_ok(short_keys.read(queue)) == std::vector<cl_short>(actual.rbegin(), actual.rend()));
}

TEST_CASE("algorithms: scratch size is monotonic in the input size") {
    algorithm_fixture fixture(small_cpu);
    const auto ones = test::create_buffer(std::vector<cl_int>(1024, 1));
    CHECK(require_ok(fixture.algorithms.sum(fixture.queue, ones)) == 1024); // four tiles in two spans
    const std::size_t bytes = get_scratch_bytes(fixture.algorithms);
    CHECK(require_ok(fixture.algorithms.sum(fixture.queue, require_ok(ones.slice(0, 768)))) == 768); // three in three
    CHECK(get_scratch_bytes(fixture.algorithms) == bytes);
}

TEST_CASE_FIXTURE(default_fixture, "algorithms: program cache") {
    const test::temporary_directory directory;
    const clx::program_cache cache = require_ok(clx::program_cache::open(directory.path()));
    for (int i = 0; i < 2; ++i) {
        clx::algorithms cached = require_ok(clx::algorithms::create(test::get_context(), cache));
        get_workspace(cached).programs.table = table;
        require_ok(cached.transform(queue, in, out, "x + 1"));
        CHECK(require_ok(out.read(queue)) == test::iota<cl_int>(1000, 1));
    }
    SKIP_UNLESS(cache.stats().uncached == 0, "this driver's programs are not cached");
    CHECK(cache.stats().misses == 1);
    CHECK(cache.stats().hits == 1);
}

TEST_CASE("algorithms: small work-group limits") {
    const internal::tuning& portable = internal::get_default_tuning(path::portable);
    CHECK(internal::fit_config(portable, &internal::tuning::scan, 64).policy.group_size == 64);
    CHECK(internal::fit_config(portable, &internal::tuning::scan, 16).kernels == path::cpu);
    algorithm_fixture fixture(portable);
    get_workspace(fixture.algorithms).programs.limits.group_size = 1;
    CHECK(require_ok(fixture.algorithms.sum(fixture.queue, test::create_buffer(test::iota<cl_int>(1000)))) == 499500);
}

} // namespace algorithms_test
