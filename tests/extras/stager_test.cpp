#include "device.hpp"

#include <clx/extras/stager.hpp>

#include <algorithm>
#include <array>
#include <future>

namespace stager_test {

constexpr std::size_t chunk_size = std::size_t{2} << 20U;

/// Returns a stager that stages every size, even on a CPU. Oclgrind crashes when two threads call it.
clx::stager make_stager(const clx::queue& queue, unsigned threads) {
    if (test::is_driver("Oclgrind")) threads = 1;
    return test::require_ok(clx::stager::create(queue, {.threads = threads, .min_bytes = 0}));
}

TEST_CASE("stager: sizes, offsets and thread counts") {
    const auto queue = test::create_queue();
    std::vector<cl_uchar> pattern((7 * chunk_size) + 100);
    for (std::size_t i = 0; i < pattern.size(); ++i) pattern[i] = static_cast<cl_uchar>(1 + (i % 251));
    const auto device = test::require_ok(clx::buffer<cl_uchar>::create(test::get_context(), pattern.size()));
    for (const unsigned threads : {1U, 3U}) {
        auto stager = make_stager(queue, threads);
        for (const std::size_t size : {std::size_t{0}, std::size_t{1}, std::size_t{2}, std::size_t{16500}, chunk_size,
                                       chunk_size + 1, chunk_size + 2, (7 * chunk_size) + 33}) {
            CAPTURE(threads);
            CAPTURE(size);
            const std::size_t offset = size % 61;
            std::vector<cl_uchar> expected(pattern.size());
            test::require_ok(device.write(queue, expected));
            std::copy_n(pattern.data(), size, expected.data() + offset);
            test::require_ok(stager.write(queue, device, std::span(pattern).first(size), offset));
            CHECK((test::require_ok(device.read(queue)) == expected));

            std::vector<cl_uchar> read_back(pattern.size());
            test::require_ok(stager.read(queue, device, std::span(read_back).subspan(offset, size), offset));
            CHECK((read_back == expected));
        }
    }
}

TEST_CASE("stager: concurrent transfers do not share pinned memory") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    auto stager = make_stager(test::create_queue(), 1);
    const auto count_corrupt_transfers = [&](cl_uchar value) {
        const auto queue = test::create_queue();
        const std::vector<cl_uchar> expected(2 * chunk_size, value);
        const auto buffer = test::require_ok(clx::buffer<cl_uchar>::create(test::get_context(), expected.size()));
        int corrupt_count = 0;
        for (int round = 0; round < 20; ++round) {
            test::require_ok(stager.write(queue, buffer, expected));
            if (test::require_ok(buffer.read(queue)) != expected) ++corrupt_count;
        }
        return corrupt_count;
    };
    auto second_thread = std::async(std::launch::async, count_corrupt_transfers, cl_uchar{1});
    CHECK(count_corrupt_transfers(2) == 0);
    CHECK(second_thread.get() == 0);
}

TEST_CASE("stager: elements that straddle chunks") {
    using triple = std::array<int, 3>;
    const auto queue = test::create_queue();
    std::vector<triple> values(chunk_size / 4);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = {1, static_cast<int>(i), 7};
    const auto device = test::require_ok(clx::buffer<triple>::create(test::get_context(), values.size() + 5));
    std::array<clx::stager, 3> stagers = {make_stager(queue, 2), test::require_ok(clx::stager::create(queue)),
                                          clx::stager()};
    for (clx::stager& stager : stagers) {
        std::reverse(values.begin(), values.end());
        std::vector<triple> read_back(values.size());
        test::require_ok(stager.write(queue, device, values, 5));
        test::require_ok(device.read(queue, read_back, 5));
        CHECK((read_back == values));
        read_back.assign(read_back.size(), {});
        test::require_ok(stager.read(queue, device, read_back, 5));
        CHECK((read_back == values));
    }
}

TEST_CASE("stager: wait list and signal on an out-of-order queue") {
    const cl_command_queue_properties out_of_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    const auto queue = test::create_queue(test::supports_queue_properties(out_of_order) ? out_of_order : 0);
    const auto other_queue = test::create_queue();
    const auto device = test::require_ok(clx::buffer<int>::create(test::get_context(), chunk_size));
    auto stager = make_stager(queue, 2);
    std::vector<int> host(chunk_size);
    clx::event completion_event;
    test::require_ok(device.fill(other_queue.signal(completion_event), 9));
    const clx::event filled = test::require_ok(completion_event.share());
    test::require_ok(stager.read(queue.after(completion_event).signal(completion_event), device, host));
    CHECK(completion_event.get() != filled.get());
    CHECK(test::require_ok(completion_event.status()) == CL_COMPLETE);
    CHECK((host == std::vector<int>(chunk_size, 9)));
}

TEST_CASE("stager: invalid arguments and recovery") {
    const auto queue = test::create_queue();
    const auto device = test::create_buffer(std::vector<int>(10, 4));
    auto stager = make_stager(queue, 2);
    std::vector<int> host(10);
    test::expect_error(stager.write(queue, device, host, 1), CL_INVALID_VALUE, {"10 elements", "offset 1"});
    test::expect_error(stager.read(queue, device, host, ~std::size_t{0}), CL_INVALID_VALUE,
                       {std::to_string(~std::size_t{0})});
    test::expect_error(stager.read(queue, clx::buffer<int>(), host), CL_INVALID_MEM_OBJECT);
    test::expect_error(stager.write(clx::queue(), device, host), CL_INVALID_COMMAND_QUEUE);
    const auto failed = test::require_ok(clx::event::create_user(test::get_context()));
    test::require_ok(failed.set_status(-1));
    test::expect_error(stager.write(queue.after(failed), device, host), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    test::expect_error(clx::stager::create(clx::queue()), CL_INVALID_COMMAND_QUEUE);
    test::expect_error(clx::stager::create(queue, {.threads = 257}), CL_INVALID_VALUE, {"threads", "257"});
    test::require_ok(stager.read(queue, device, host));
    CHECK(host == std::vector<int>(10, 4));
}

} // namespace stager_test
