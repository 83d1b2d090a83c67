#include "device.hpp"

#include <clx/extras/pinned.hpp>

#include <numeric>
#include <ranges>
#include <span>

namespace pinned_test {

static_assert(std::ranges::contiguous_range<clx::pinned<float>>);
static_assert(std::is_convertible_v<clx::pinned<float>&, std::span<float>>);
static_assert(std::is_convertible_v<const clx::pinned<float>&, std::span<const float>>);
static_assert(!std::is_convertible_v<const clx::pinned<float>&, std::span<float>>);
static_assert(!std::is_copy_constructible_v<clx::pinned<float>>);

TEST_CASE("pinned: blocking and borrowed transfers") {
    const auto queue = test::create_queue();
    auto upload_source = test::require_ok(clx::pinned<int>::create(queue, 1001));
    auto download_target = test::require_ok(clx::pinned<int>::create(queue, 1001));
    std::iota(upload_source.begin(), upload_source.end(), 5);
    const auto device = test::require_ok(clx::buffer<int>::create(test::get_context(), upload_source.size()));
    test::require_ok(device.write(queue, upload_source));
    test::require_ok(device.read(queue, download_target));
    CHECK(std::vector<int>(download_target.begin(), download_target.end()) == test::iota<int>(1001, 5));

    upload_source[1000] = -1;
    test::require_ok(device.write_borrowed(queue, upload_source));
    test::require_ok(device.read_borrowed(queue, download_target));
    test::require_ok(queue.finish());
    CHECK(std::as_const(download_target)[1000] == -1);
}

TEST_CASE("pinned: destruction with a transfer in flight") {
    const auto queue = test::create_queue();
    const auto device = test::require_ok(clx::buffer<int>::create(test::get_context(), 1 << 16));
    {
        auto host = test::require_ok(clx::pinned<int>::create(queue, device.size()));
        std::iota(host.begin(), host.end(), 0);
        test::require_ok(device.write_borrowed(queue, host));
    }
    CHECK(test::require_ok(device.read(queue)) == test::iota<int>(device.size()));
}

TEST_CASE("pinned: move, queue lifetime and zero size") {
    auto first = test::require_ok(clx::pinned<int>::create(test::create_queue(), 3));
    first[2] = 7;
    clx::pinned<int> second;
    CHECK(second.size() == 0);
    second = std::move(first);
    CHECK(second[2] == 7);
    CHECK(first.begin() == first.end()); // NOLINT(bugprone-use-after-move)
    CHECK(test::require_ok(clx::pinned<int>::create(test::create_queue(), 0)).size() == 0);
}

TEST_CASE("pinned: rejects an empty queue and size overflow") {
    test::expect_error(clx::pinned<int>::create(clx::queue(), 1), CL_INVALID_COMMAND_QUEUE, {"queue"});
    test::expect_error(clx::pinned<int>::create(test::create_queue(), ~std::size_t{0} / 2), CL_INVALID_BUFFER_SIZE,
                       {"overflows"});
}

} // namespace pinned_test
