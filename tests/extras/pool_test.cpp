#include "device.hpp"

#include <clx/extras/pool.hpp>

#include <thread>

namespace pool_test {

TEST_CASE("pool: reuse by byte size across element types") {
    const auto pool = test::require_ok(clx::pool::create(test::create_queue()));
    cl_mem first_handle = nullptr;
    {
        const auto first_lease = test::require_ok(pool.take<float>(100));
        const auto second_lease = test::require_ok(pool.take<float>(100));
        CHECK(first_lease->size() == 100);
        CHECK(first_lease->get() != second_lease->get());
        CHECK(pool.idle_bytes() == 0);
        first_handle = first_lease->get();
    }
    CHECK(pool.idle_bytes() == 800);
    const auto other_size = test::require_ok(pool.take<float>(99));
    CHECK(pool.idle_bytes() == 800);
    const auto reused_lease = test::require_ok(pool.take<cl_short>(200));
    CHECK(reused_lease->get() == first_handle);
    CHECK(reused_lease->size() == 200);
    CHECK(pool.idle_bytes() == 400);
}

TEST_CASE("pool: reuse preserves command order") {
    const auto queue = test::create_queue();
    const auto pool = test::require_ok(clx::pool::create(queue));
    auto add = test::create_kernel("kernel void add(global const int* a, global int* sum) {"
                                   "  sum[get_global_id(0)] += a[get_global_id(0)]; }",
                                   "add");
    const auto sum = test::create_buffer(std::vector<int>(256));
    for (int step = 1; step <= 20; ++step) {
        const auto temporary = test::require_ok(pool.take<int>(256));
        test::require_ok(temporary->fill(queue, step));
        test::require_ok(add.launch(queue, 256, *temporary, sum));
    }
    CHECK(test::require_ok(sum.read(queue)) == std::vector<int>(256, 210));
    CHECK(pool.idle_bytes() == 1024);
}

TEST_CASE("pool: LRU eviction at max_bytes") {
    const auto pool = test::require_ok(clx::pool::create(test::create_queue(), 1000));
    const auto take_and_release = [&](std::size_t bytes) { test::require_ok(pool.take<std::byte>(bytes)); };
    take_and_release(400);
    take_and_release(500);
    take_and_release(400);
    take_and_release(300);
    CHECK(pool.idle_bytes() == 700);
    take_and_release(1001);
    take_and_release(0);
    CHECK(pool.idle_bytes() == 700);
    pool.trim(699);
    CHECK(pool.idle_bytes() == 300);
    pool.trim();
    CHECK(pool.idle_bytes() == 0);
}

TEST_CASE("pool: a lease moves and outlives the pool") {
    const auto queue = test::create_queue();
    auto pool = test::require_ok(clx::pool::create(queue));
    clx::pooled<int> lease;
    CHECK_FALSE(*lease);
    lease = test::require_ok(pool.take<int>(1));
    lease = test::require_ok(pool.take<int>(2));
    CHECK(pool.idle_bytes() == 4);
    const clx::pooled<int> moved_lease = std::move(lease);
    lease = {};
    CHECK(pool.idle_bytes() == 4);
    pool = {};
    test::require_ok(moved_lease->fill(queue, 3));
    CHECK(test::require_ok(moved_lease->read(queue)) == std::vector<int>{3, 3});
}

TEST_CASE("pool: concurrent leases are exclusive") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    const auto queue = test::create_queue();
    const auto pool = test::require_ok(clx::pool::create(queue));
    const auto run_worker = [&](int thread_value) {
        for (int i = 0; i < 50; ++i) {
            const auto lease = test::require_ok(pool.take<int>(8));
            test::require_ok(lease->fill(queue, thread_value));
            CHECK(test::require_ok(lease->read(queue)) == std::vector<int>(8, thread_value));
        }
    };
    std::thread other_thread(run_worker, 1);
    run_worker(2);
    other_thread.join();
    CHECK(pool.idle_bytes() <= 64);
}

TEST_CASE("pool: invalid arguments") {
    test::expect_error(clx::pool::create(clx::queue()), CL_INVALID_COMMAND_QUEUE);
    const clx::pool empty;
    test::expect_error(empty.take<int>(1), CL_INVALID_VALUE, {"pool"});
    empty.trim();
    CHECK(empty.idle_bytes() == 0);
    const auto pool = test::require_ok(clx::pool::create(test::create_queue()));
    test::expect_error(pool.take<int>(~std::size_t{0} / 2), CL_INVALID_BUFFER_SIZE, {"overflows"});
    if (test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        test::expect_error(clx::pool::create(test::create_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
                           CL_INVALID_COMMAND_QUEUE, {"in-order"});
}

} // namespace pool_test
