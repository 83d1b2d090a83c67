#include "device.hpp"

#include <clx/extras/cache.hpp>

#include <array>
#include <chrono>
#include <future>

namespace threads_test {

TEST_CASE("threads: shared context, program, queue and cache") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    static constexpr const char* source = "kernel void k(global int* a, int n) { a[get_global_id(0)] += n; }";
    const test::temporary_directory directory;
    const clx::context& context = test::get_context();
    const clx::program program = test::build_program(source);
    const clx::kernel original = test::require_ok(clx::kernel::create(program, "k"));
    const clx::queue shared = test::create_queue();
    const auto cache = test::require_ok(clx::program_cache::open(directory / "cache"));

    const auto run_thread = [&](int id) -> clx::result<std::vector<int>> {
        CLX_TRY_ASSIGN(const clx::program cached, cache.build(context, source));
        CLX_TRY_ASSIGN(auto from_cache, clx::kernel::create(cached, "k"));
        CLX_TRY_ASSIGN(auto from_program, clx::kernel::create(program, "k"));
        CLX_TRY_ASSIGN(auto clone, original.clone());
        CLX_TRY_ASSIGN(const auto private_queue, clx::queue::create(context));
        CLX_TRY_ASSIGN(const auto data, clx::buffer<int>::create(context, std::vector<int>(64)));
        clx::event last;
        for (int i = 0; i < 10; ++i) {
            CLX_TRY(from_cache.launch(private_queue.after(last).signal(last), 64, data, id));
            CLX_TRY(from_program.launch(shared.after(last).signal(last), 64, data, id));
            CLX_TRY(clone.launch(private_queue.after(last).signal(last), 64, data, id));
        }
        return data.read(private_queue.after(last));
    };
    std::array<clx::result<std::vector<int>>, 8> results;
    std::array<std::thread, 8> threads;
    for (std::size_t i = 0; i < results.size(); ++i)
        threads[i] = std::thread([&, i] { results[i] = run_thread(static_cast<int>(i)); });
    for (std::thread& thread : threads) thread.join();
    for (std::size_t i = 0; i < results.size(); ++i)
        CHECK(test::require_ok(results[i]) == std::vector<int>(64, 30 * static_cast<int>(i)));
}

TEST_CASE("threads: blocking transfers on a shared queue") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    const clx::queue queue = test::create_queue();
    const auto run_thread = [&](int base_value) {
        const auto data = test::create_buffer(std::vector<int>(8));
        for (int i = 0; i < 200; ++i) {
            clx::event done;
            test::require_ok(data.fill(queue, base_value + i));
            CHECK(test::require_ok(i % 2 == 0 ? data.read(queue) : data.read(queue.signal(done))) ==
                  std::vector<int>(8, base_value + i));
        }
    };
    std::thread other(run_thread, 1000);
    run_thread(2000);
    other.join();
}

struct transfer_observation {
    /// The buffer's contents prove that the transfer was enqueued before the fill. If not, the other fields are
    /// invalid.
    bool transfer_preceded_fill = false;
    /// The call that enqueues the fill returned while the transfer was blocked.
    bool fill_call_returned = false;
    /// The transfer returned while the fill was blocked.
    bool transfer_returned = false;
};

/// Starts a blocking transfer behind one user event and, after `fill_delay`, a fill behind another on a second thread.
transfer_observation observe_blocking_transfer(bool is_write, std::chrono::milliseconds fill_delay) {
    constexpr std::chrono::seconds timeout(10);
    const clx::queue queue = test::create_queue();
    const auto buffer = test::create_buffer(std::vector<int>(8, 1));
    const auto transfer_event = test::require_ok(clx::event::create_user(test::get_context()));
    const auto fill_event = test::require_ok(clx::event::create_user(test::get_context()));
    // A raw call hides the dependency from clx, so the transfer takes the same path as one behind a long kernel.
    const cl_event raw_event = transfer_event.get();
    REQUIRE(clx::detail::api::clEnqueueMarkerWithWaitList(queue.get(), 1U, &raw_event, nullptr) == CL_SUCCESS);

    std::vector<int> host(8, 2);
    auto transfer =
        std::async(std::launch::async, [&] { return is_write ? buffer.write(queue, host) : buffer.read(queue, host); });
    CHECK(transfer.wait_for(fill_delay) == std::future_status::timeout);
    auto fill = std::async(std::launch::async, [&] { return buffer.fill(queue.after(fill_event), 7); });

    transfer_observation observation;
    observation.fill_call_returned = fill.wait_for(timeout) == std::future_status::ready;
    CHECK(transfer_event.set_status(CL_COMPLETE).has_value());
    observation.transfer_returned = transfer.wait_for(timeout) == std::future_status::ready;
    CHECK(fill_event.set_status(CL_COMPLETE).has_value());
    test::require_ok(transfer.get());
    test::require_ok(fill.get());
    const std::vector<int> contents = test::require_ok(buffer.read(queue));
    observation.transfer_preceded_fill =
        contents == std::vector<int>(8, 7) && host == std::vector<int>(8, is_write ? 2 : 1);
    return observation;
}

TEST_CASE("threads: blocking transfer is independent of later commands") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    for (const bool is_write : {false, true}) {
        CAPTURE(is_write);
        // No query shows that a blocking call has begun, so an attempt whose transfer started late is repeated.
        transfer_observation observation;
        for (const int fill_delay_ms : {200, 1000, 5000}) {
            observation = observe_blocking_transfer(is_write, std::chrono::milliseconds(fill_delay_ms));
            if (observation.transfer_preceded_fill) break;
        }
        REQUIRE_MESSAGE(observation.transfer_preceded_fill, "no attempt enqueued the transfer before the fill");
        CHECK_MESSAGE(observation.fill_call_returned, "the blocking transfer blocks another thread's enqueue");
        CHECK_MESSAGE(observation.transfer_returned, "the blocking transfer waits for a later command");
    }
}

} // namespace threads_test
