#include "device.hpp"

#include <clx/detail/base/environment.hpp>

#include <array>
#include <atomic>

namespace first_call_test {

// CTest gives each case a process of its own, so these are the first calls of OpenCL in it.
TEST_CASE("threads: concurrent first OpenCL call") {
    SKIP_UNLESS(std::string_view(clx::detail::get_environment_variable("OCL_ICD_VENDORS")).find("oclgrind") ==
                    std::string_view::npos,
                "Oclgrind is not thread-safe");
    std::array<std::size_t, 8> device_counts{};
    std::array<std::thread, 8> threads;
    std::atomic<std::size_t> ready = 0;
    for (std::size_t i = 0; i < threads.size(); ++i)
        threads[i] = std::thread([&, i] {
            for (++ready; ready < threads.size();) std::this_thread::yield();
            device_counts[i] =
                i % 2 == 0 ? clx::devices().value_or({}).size() : std::size_t{clx::context::create().has_value()};
        });
    for (std::thread& thread : threads) thread.join();
    for (std::size_t i = 0; i < device_counts.size(); ++i)
        CHECK(device_counts[i] == (i % 2 == 0 ? test::require_ok(clx::devices()).size() : 1));
}

} // namespace first_call_test
