#include "device.hpp"

#include <array>

namespace shared_kernel_test {

using test::require_ok;

TEST_CASE("threads: concurrent launches of one kernel") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    constexpr int launch_count = 500;
    clx::kernel add = test::create_kernel("kernel void add(global int* total, int n) { *total += n; }", "add");
    const auto launch_many = [&](int addend) -> clx::result<int> {
        CLX_TRY_ASSIGN(const auto queue, clx::queue::create(test::get_context()));
        CLX_TRY_ASSIGN(const auto total, clx::buffer<int>::filled(queue, 1, 0));
        // Alternating argument types send some launches through the full check.
        for (int i = 0; i < launch_count; ++i)
            CLX_TRY(i % 8 == 0 ? add.launch(queue, 1, total, static_cast<short>(addend))
                               : add.launch(queue, 1, total, addend));
        return total.read_one(queue, 0);
    };
    std::array<clx::result<int>, 4> totals;
    std::array<std::thread, 4> threads;
    for (std::size_t i = 0; i < threads.size(); ++i)
        threads[i] = std::thread([&, i] { totals[i] = launch_many(static_cast<int>(i) + 1); });
    for (std::thread& thread : threads) thread.join();
    for (std::size_t i = 0; i < totals.size(); ++i)
        CHECK(require_ok(totals[i]) == launch_count * (static_cast<int>(i) + 1));
}

} // namespace shared_kernel_test
