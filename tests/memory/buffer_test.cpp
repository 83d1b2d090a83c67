#include "device.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace buffer_test {

template <std::size_t Size>
void check_fill(const clx::queue& queue) {
    using element = std::array<unsigned char, Size>;
    element value{};
    std::iota(value.begin(), value.end(), static_cast<unsigned char>(1));
    const auto data = test::require_ok(clx::buffer<element>::create(test::get_context(), 37));
    std::vector<element> expected(37);
    std::fill(expected.begin() + 3, expected.end() - 1, value);
    clx::event completion_event;
    test::require_ok(data.fill(queue.signal(completion_event), element{}));
    test::require_ok(data.fill(queue.after(completion_event).signal(completion_event), value, 3, 33));
    CHECK((test::require_ok(data.read(queue.after(completion_event))) == expected));
}

TEST_CASE("buffer: reads and writes at an offset") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer(test::iota<int>(6));
    test::require_ok(data.write(queue, std::array{-1, -2}, 3));
    CHECK(test::require_ok(test::require_ok(clx::buffer<int>::create(test::get_context(), {7})).read(queue)) ==
          std::vector{7});
    std::array<int, 3> partial{};
    test::require_ok(data.read(queue, partial, 2));
    CHECK(partial == std::array{2, -1, -2});
    CHECK(test::require_ok(data.read(queue)) == std::vector{0, 1, 2, -1, -2, 5});
}

TEST_CASE("buffer: creation from a braced pointer and count") {
    const std::vector<cl_uint> host{7, 8, 9, 10};
    const auto queue = test::create_queue();
    const auto copied = test::require_ok(clx::buffer<cl_uint>::create(test::get_context(), {host.data(), 3}));
    CHECK(test::require_ok(copied.read(queue)) == std::vector<cl_uint>{7, 8, 9});
    const auto listed = test::require_ok(clx::buffer<cl_uint>::create(test::get_context(), {0, 3}));
    CHECK(test::require_ok(listed.read(queue)) == std::vector<cl_uint>{0, 3});
}

TEST_CASE("buffer: out-of-bounds transfers") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer(test::iota<int>(10));
    std::vector<int> host(11, -1);
    test::expect_error(data.write(queue, host), CL_INVALID_VALUE, {"write", "11 elements", "has 10"});
    test::expect_error(data.read(queue, std::span(host).first(4), 7), CL_INVALID_VALUE,
                       {"read", "4 elements", "offset 7", "has 10"});
    test::expect_error(data.read(queue, std::span(host).first(4), SIZE_MAX - 1), CL_INVALID_VALUE,
                       {std::to_string(SIZE_MAX - 1)});
    test::expect_error(data.read_async(queue, 11), CL_INVALID_VALUE, {"offset 11"});
    test::expect_error(data.read_async(queue, 0, SIZE_MAX / 2), CL_INVALID_VALUE, {"has 10"});
    test::expect_error(data.fill(queue, 0, 5, 6), CL_INVALID_VALUE, {"fill", "6 elements"});
    test::expect_error(data.map(queue, CL_MAP_READ, 5, 6), CL_INVALID_VALUE, {"map", "6 elements"});
    test::expect_error(data.slice(0, 11), CL_INVALID_VALUE, {"slice", "11 elements"});
    test::expect_error(data.copy_to(queue, test::create_buffer<int>({1, 2})), CL_INVALID_VALUE,
                       {"copy", "10 elements", "destination", "has 2"});
    test::expect_error(data.write_async(queue, std::move(host)), CL_INVALID_VALUE);
    CHECK(host == std::vector<int>(11, -1)); // NOLINT(bugprone-use-after-move): a failed write does not move
    CHECK(test::require_ok(data.read(queue)) == test::iota<int>(10));
}

TEST_CASE("buffer: invalid size, flags and context") {
    const clx::context& context = test::get_context();
    const cl_ulong limit = test::require_ok(test::get_device().info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
    test::expect_error(clx::buffer<double>::create(context, SIZE_MAX / 4), CL_INVALID_BUFFER_SIZE, {"overflows"});
    if (limit < SIZE_MAX / 2)
        test::expect_error(clx::buffer<char>::create(context, static_cast<std::size_t>(limit + 1)),
                           CL_INVALID_BUFFER_SIZE,
                           {std::to_string(limit + 1), std::to_string(limit), "CL_DEVICE_MAX_MEM_ALLOC_SIZE"});
    test::expect_error(clx::buffer<int>::create(context, 4, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR,
                       {"create_borrowed"});
    const auto from_range = clx::buffer<int>::create(context, std::vector{1}, CL_MEM_USE_HOST_PTR);
    test::expect_error(from_range, CL_INVALID_HOST_PTR);
    CHECK(from_range.error().message().ends_with("in create_borrowed"));
    test::expect_error(clx::buffer<int>::create(context, 4, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY), CL_INVALID_VALUE,
                       {"flags 0x6"});
    test::expect_error(clx::buffer<int>::create(context, CL_MEM_READ_WRITE, 4000), CL_INVALID_HOST_PTR,
                       {"flags come after"});
    CHECK(test::require_ok(clx::buffer<int>::create(context, std::vector{1}, CL_MEM_COPY_HOST_PTR)).size() == 1);
    const auto device_only = test::require_ok(clx::buffer<int>::create(context, std::vector{1}, CL_MEM_HOST_NO_ACCESS));
    test::expect_error(device_only.read(test::create_queue()), CL_INVALID_OPERATION, {"CL_MEM_HOST_"});
    const clx::context other_context = test::require_ok(clx::context::create(test::get_device()));
    test::expect_error(device_only.fill(test::require_ok(clx::queue::create(other_context)), 0), CL_INVALID_CONTEXT,
                       {"another context"});
}

TEST_CASE("buffer: zero-element commands signal") {
    const clx::queue queue = test::create_queue();
    const auto empty_buffer = test::create_buffer(std::vector<float>());
    CHECK(empty_buffer.get() != nullptr);
    CHECK(empty_buffer.size() == 0);
    CHECK(test::require_ok(clx::buffer<float>::retain(empty_buffer.get())).size() == 0);
    std::array<clx::event, 5> events;
    CHECK(test::require_ok(empty_buffer.read(queue.signal(events[0]))).empty());
    test::require_ok(empty_buffer.write(queue.signal(events[1]), {}));
    test::require_ok(empty_buffer.fill(queue.signal(events[2]), 1));
    test::require_ok(empty_buffer.copy_to(queue.signal(events[3]), empty_buffer));
    CHECK(test::require_ok(empty_buffer.map(queue.signal(events[4]))).size() == 0);
    for (const clx::event& event : events) test::require_ok(event.wait());
    CHECK(test::require_ok(test::require_ok(empty_buffer.read_async(queue)).get()).empty());
    CHECK(test::require_ok(test::create_buffer<int>({1, 2}).slice(2)).size() == 0);
    test::require_ok(empty_buffer.read_rect(queue, {}, {0, 5}, {}));
}

TEST_CASE("buffer: fill with any element size") {
    std::vector<clx::queue> queues;
    queues.push_back(test::create_queue());
    if (test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        queues.push_back(test::create_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    for (const clx::queue& queue : queues) {
        check_fill<1>(queue);
        check_fill<3>(queue);
        check_fill<12>(queue);
        check_fill<128>(queue);
        check_fill<256>(queue);
        check_fill<1001>(queue);
    }
}

TEST_CASE("buffer: fill beyond 2^32 patterns") {
    using test::require_ok;
    constexpr cl_ulong boundary = cl_ulong{1} << 32U;
    SKIP_UNLESS(sizeof(void*) == 8 &&
                    require_ok(test::get_device().info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()) > 2 * boundary,
                "the device's largest buffer is too small");
    const auto limit = static_cast<std::size_t>(boundary);
    const clx::queue queue = test::create_queue();
    const auto check_large_fill = [&](const auto& bytes) {
        using byte_vector = std::vector<cl_uchar>;
        const auto read_around = [&](std::size_t offset) {
            byte_vector values(4);
            require_ok(bytes.read(queue, values, offset - 2));
            return values;
        };
        require_ok(bytes.fill(queue, 1));
        require_ok(bytes.fill(queue, 2, limit + 101, 2));
        require_ok(bytes.fill(queue, 3, limit - 1, 2));
        require_ok(bytes.fill(queue, 4, limit / 2, 1));
        require_ok(require_ok(bytes.slice(limit + 4096, 8)).fill(queue, 5, 1, 2));
        for (const std::size_t offset :
             {std::size_t{2}, std::size_t{102}, std::size_t{4098}, limit / 4 * 3, bytes.size() - 2})
            CHECK(read_around(offset) == byte_vector(4, 1));
        CHECK(read_around(limit + 102) == byte_vector{1, 2, 2, 1});
        CHECK(read_around(limit) == byte_vector{1, 3, 3, 1});
        CHECK(read_around(limit / 2) == byte_vector{1, 1, 4, 1});
        CHECK(read_around(limit + 4098) == byte_vector{1, 5, 5, 1});
    };
    check_large_fill(require_ok(clx::buffer<cl_uchar>::create(test::get_context(), limit + 8191)));
    if (const auto shared = clx::svm<cl_uchar>::create(test::get_context(), limit + 8191);
        !test::is_unsupported(shared))
        check_large_fill(shared.value());
}

TEST_CASE("buffer: range copies") {
    const clx::queue queue = test::create_queue();
    const auto from = test::create_buffer(test::iota<int>(4, 1));
    const auto to = test::create_buffer(std::vector<int>(6));
    test::require_ok(from.copy_to(queue, to));
    test::require_ok(from.copy_to(queue, to, 1, 2, 4));
    test::require_ok(to.migrate(queue));
    CHECK(test::require_ok(to.read(queue)) == std::vector{1, 2, 3, 4, 2, 3});
    test::expect_error(to.copy_to(queue, to, 0, 4, 2), CL_MEM_COPY_OVERLAP, {"overlap"});
}

TEST_CASE("buffer: a pending transfer owns its memory") {
    const clx::queue queue = test::create_queue();
    constexpr std::size_t count = 1 << 16;
    const auto data = test::require_ok(clx::buffer<int>::create(test::get_context(), count));
    std::vector<int> values = test::iota<int>(count);
    const int* const address = values.data();
    clx::event completion_event;
    auto pending_write = test::require_ok(data.write_async(queue.signal(completion_event), std::move(values)));
    CHECK(pending_write.event().get() == completion_event.get());
    CHECK(test::require_ok(pending_write.get()).data() == address);
    CHECK_FALSE(pending_write);

    pending_write = test::require_ok(data.write_async(queue, std::vector<int>(count, 1)));
    pending_write = test::require_ok(data.write_async(queue, std::vector<int>(count / 2, 2)));
    static_cast<void>(data.write_async(queue, std::vector<int>(1, 3)));
    CHECK(test::require_ok(test::require_ok(data.read_async(queue, (count / 2) - 1, 2)).get()) == std::vector{2, 1});
    CHECK(test::require_ok(data.read(queue))[0] == 3);
}

TEST_CASE("buffer: borrowed transfers use the caller's memory") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer(std::vector<int>(4));
    const std::vector<int> in{1, 2, 3};
    std::vector<int> out(4, -1);
    test::require_ok(data.write_borrowed(queue, {in.data(), in.size()}, 1));
    test::require_ok(data.read_borrowed(queue, std::span(out).first(3)));
    test::require_ok(queue.finish());
    CHECK(out == std::vector{0, 1, 2, -1});
}

TEST_CASE("buffer: mapping lifetime and unmap") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer(test::iota<int>(8));
    {
        clx::mapping<int> view = test::require_ok(data.map(queue, CL_MAP_READ | CL_MAP_WRITE, 2, 3));
        CHECK(std::vector(view.begin(), view.end()) == std::vector{2, 3, 4});
        view[0] = -1;
        view = test::require_ok(data.map(queue, CL_MAP_WRITE, 7));
        const std::span<int> span = view;
        span[0] = -2;
    }
    CHECK(test::require_ok(data.read(test::create_queue())) == std::vector{0, 1, -1, 3, 4, 5, 6, -2});

    auto view = test::require_ok(test::create_buffer<int>({5}).map(test::create_queue()));
    CHECK(view[0] == 5);
    clx::event completion_event;
    view = test::require_ok(data.map(queue));
    test::require_ok(view.unmap(queue.signal(completion_event)));
    CHECK_FALSE(view);
    test::require_ok(completion_event.wait());
}

TEST_CASE("buffer: slice aliasing and alignment") {
    const clx::queue queue = test::create_queue();
    const std::size_t step =
        test::require_ok(test::get_device().info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>()) / 8 / sizeof(int);
    const auto parent = test::create_buffer(test::iota<int>(4 * step));
    const auto slice = test::require_ok(parent.slice(step));
    const auto inner = test::require_ok(slice.slice(step, 2));
    CHECK(slice.size() == 3 * step);
    const int first = static_cast<int>(2 * step);
    CHECK(test::require_ok(inner.read(queue)) == std::vector{first, first + 1});
    test::require_ok(inner.write(queue, std::vector{-1}));
    CHECK(test::require_ok(parent.read(queue))[2 * step] == -1);
    const auto orphan = test::require_ok(test::create_buffer(test::iota<int>(4 * step)).slice(step));
    CHECK(test::require_ok(test::require_ok(orphan.slice(step, 1)).read(queue)) == std::vector{first});
    test::expect_error(parent.slice(1), CL_MISALIGNED_SUB_BUFFER_OFFSET,
                       {"CL_DEVICE_MEM_BASE_ADDR_ALIGN", std::to_string(step) + " elements", "element 1"});
}

TEST_CASE("buffer: rect transfers") {
    const clx::queue queue = test::create_queue();
    const auto cube = test::create_buffer(test::iota<int>(60)); // 5 x 4 x 3
    const clx::rect_layout cube_layout{{1, 2, 1}, 5, 20};
    std::vector<int> box(8);
    test::require_ok(cube.read_rect(queue, box, {2, 2, 2}, cube_layout));
    CHECK(box == std::vector{31, 32, 36, 37, 51, 52, 56, 57});

    const auto flat = test::create_buffer(std::vector<int>(9));
    test::require_ok(cube.copy_rect_to(queue, flat, {2, 2}, cube_layout, {{1, 1}, 3}));
    test::require_ok(flat.write_rect(queue, box, {1, 2}, {{}, 3}, {{1}, 4}));
    CHECK(test::require_ok(flat.read(queue)) == std::vector{32, 0, 0, 52, 31, 32, 0, 36, 37});

    test::expect_error(cube.read_rect(queue, box, {2, 2, 3}, cube_layout), CL_INVALID_VALUE,
                       {"78 elements", "buffer has 60"});
    test::expect_error(cube.read_rect(queue, box, {3, 3}, {{}, 5}), CL_INVALID_VALUE, {"9 elements", "span has 8"});
    test::expect_error(cube.read_rect(queue, box, {6, 1}, cube_layout), CL_INVALID_VALUE, {"row pitch of 5"});
    test::expect_error(cube.read_rect(queue, box, {1, 2}, {{0, SIZE_MAX / 2}, 4}), CL_INVALID_VALUE, {"buffer has 60"});
}

TEST_CASE("buffer: create_borrowed and on_destroy") {
    const auto is_destroyed = std::make_shared<std::atomic<bool>>();
    std::vector<int> memory = test::iota<int>(1024);
    {
        const clx::queue queue = test::create_queue();
        const auto data = test::require_ok(clx::buffer<int>::create_borrowed(test::get_context(), memory));
        test::require_ok(data.on_destroy([is_destroyed] { *is_destroyed = true; }));
        test::require_ok(data.fill(queue, 9, 1, 1));
        const auto view = test::require_ok(data.map(queue, CL_MAP_READ));
        CHECK(view.data() == memory.data());
        CHECK(memory[1] == 9);
        CHECK_FALSE(is_destroyed->load());
    }
    CHECK(test::wait_until([&] { return is_destroyed->load(); }));
}

TEST_CASE("buffer: OpenCL 3.0 property list") {
    const auto data = clx::buffer<int>::create(test::get_context(), 3, CL_MEM_READ_WRITE, std::vector<cl_ulong>());
    SKIP_IF_UNSUPPORTED(data);
    CHECK(test::require_ok(data->info<CL_MEM_SIZE>()) == 12);
    // Intel's runtime ignores an unknown property.
    if (const auto with_unknown_property = clx::buffer<int>::create(test::get_context(), 3, 0, {0x7FFF, 1});
        !with_unknown_property)
        test::expect_error(with_unknown_property, CL_INVALID_PROPERTY, {"property"});
}

TEST_CASE("buffer: a migration outlives its handle") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind hangs on a command behind a user event");
    const clx::queue queue = test::create_queue();
    const auto blocking_event = test::require_ok(clx::event::create_user(test::get_context()));
    test::require_ok(clx::marker(queue.after(blocking_event)));
    using int_buffer = clx::buffer<int>;
    alignas(int_buffer) unsigned char storage[sizeof(int_buffer)];
    auto* const first = new (storage) int_buffer(test::create_buffer(test::iota<int>(64)));
    const clx::result<void> started = first->migrate(queue);
    const int_buffer moved = std::move(*first);
    first->~int_buffer();
    for (volatile unsigned char& byte : storage) byte = 8;
    test::require_ok(blocking_event.set_status(CL_COMPLETE));
    test::require_ok(started);
    CHECK(test::require_ok(moved.read(queue)) == test::iota<int>(64));
}

TEST_CASE("buffer: a rect offset requires explicit pitches") {
    const clx::queue queue = test::create_queue();
    const auto tile = test::create_buffer(test::iota<int>(6, 1));
    const auto destination = test::create_buffer(std::vector<int>(60));
    test::expect_error(tile.copy_rect_to(queue, destination, {3, 2}, {}, {.start = {1, 1}}), CL_INVALID_VALUE,
                       {"(1, 1, 0)", "row_pitch"});
    test::expect_error(tile.copy_rect_to(queue, destination, {3, 2}, {}, {.start = {1, 0, 1}}), CL_INVALID_VALUE,
                       {"row_pitch"});
    test::expect_error(tile.copy_rect_to(queue, destination, {3, 2}, {}, {{0, 1, 1}, 5}), CL_INVALID_VALUE,
                       {"slice_pitch"});
    test::expect_error(tile.copy_rect_to(queue, destination, {3, 2}, {}, {.start = {1}}), CL_INVALID_VALUE,
                       {"row_pitch"});
    test::expect_error(tile.copy_rect_to(queue, destination, {3, 1, 2}, {}, {.start = {0, 1}}), CL_INVALID_VALUE,
                       {"slice_pitch"});
    CHECK(test::require_ok(destination.read(queue)) == std::vector<int>(60));
    test::require_ok(tile.copy_rect_to(queue, destination, {3, 2}, {}, {.start = {1}, .row_pitch = 3}));
    test::require_ok(tile.copy_rect_to(queue, destination, {3, 2}, {}, {.start = {0, 3}}));
    const std::vector<int> contents = test::require_ok(destination.read(queue));
    CHECK(std::vector<int>(contents.begin(), contents.begin() + 16) ==
          std::vector<int>{0, 1, 2, 3, 4, 5, 6, 0, 0, 1, 2, 3, 4, 5, 6, 0});
}

TEST_CASE("buffer: flags of 0 zero the contents") {
    const clx::queue queue = test::create_queue();
    for (int i = 0; i < 8; ++i)
        test::require_ok(test::require_ok(clx::buffer<int>::filled(queue, 4096, 1234)).read(queue));
    const auto counts = test::require_ok(clx::buffer<int>::create(test::get_context(), 4096, 0));
    CHECK(test::require_ok(counts.read(queue)) == std::vector<int>(4096));
}

} // namespace buffer_test
