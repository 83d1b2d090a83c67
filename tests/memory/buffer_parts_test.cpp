// Buffers that are created from a value or from another buffer, and single-element reads.
#include "device.hpp"
#include "support.hpp"

#include <array>
#include <vector>

namespace buffer_parts_test {

struct no_default {
    explicit no_default(int initial_value) : value(initial_value) {}
    int value;
};

TEST_CASE("buffer: filled and read_one") {
    const clx::queue queue = test::create_queue();
    clx::event fill_event;
    const auto sevens = test::require_ok(clx::buffer<int>::filled(queue.signal(fill_event), 5, 7));
    test::require_ok(fill_event.wait());
    CHECK(test::require_ok(sevens.read(queue)) == std::vector<int>(5, 7));
    CHECK(test::require_ok(clx::buffer<int>::filled(queue, 0, 7)).size() == 0);
    CHECK(
        test::require_ok(test::require_ok(clx::buffer<no_default>::filled(queue, 2, no_default(3))).read_one(queue, 1))
            .value == 3);
    test::expect_error(clx::buffer<int>::filled(clx::queue(), 5, 7), CL_INVALID_COMMAND_QUEUE);

    const auto sequence = test::create_buffer(test::iota(4, 10));
    CHECK(test::require_ok(sequence.read_one(queue, 0)) == 10);
    CHECK(test::require_ok(sequence.read_one(queue, 3)) == 13);
    test::expect_error(sequence.read_one(queue, 4), CL_INVALID_VALUE, {"4"});
    test::expect_error(sequence.read_one(queue, clx::rest), CL_INVALID_VALUE);
}

TEST_CASE("buffer: as() aliases and retains the storage") {
    const clx::queue queue = test::create_queue();
    const auto floats = test::create_buffer(std::vector{1.0F, 2.0F, 3.0F});
    const auto bits = test::require_ok(floats.as<cl_uint>());
    CHECK(test::require_ok(bits.read_one(queue, 0)) == 0x3F800000);
    test::require_ok(bits.fill(queue, 0x40800000, 2));
    CHECK(test::require_ok(floats.read_one(queue, 2)) == 4.0F);
    CHECK(test::require_ok(floats.as<std::byte>()).size() == 12);
    CHECK(test::require_ok(test::create_buffer(std::vector<char>()).as<double>()).size() == 0);
    test::expect_error(floats.as<double>(), CL_INVALID_BUFFER_SIZE, {"12 bytes", "8-byte"});
    test::expect_error(clx::buffer<int>().as<float>(), CL_INVALID_MEM_OBJECT);

    const auto pairs = test::require_ok(
        test::require_ok(test::create_buffer(test::iota<int>(2048)).slice(1024)).as<std::array<int, 2>>());
    CHECK(test::require_ok(test::require_ok(pairs.slice(0, 2)).read_one(queue, 1))[1] == 1027);
}

template <class T>
void expect_valid_split(const std::vector<T>& values, std::size_t slice_count) {
    INFO(values.size(), " elements of ", sizeof(T), " bytes in ", slice_count);
    const clx::queue queue = test::create_queue();
    const std::size_t alignment = test::require_ok(test::get_device().info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>()) / 8;
    const std::vector<clx::buffer<T>> slices = test::require_ok(test::create_buffer(values).split(slice_count));
    REQUIRE(slices.size() == slice_count);
    std::vector<T> joined;
    for (const clx::buffer<T>& slice : slices) {
        if (slice.size() != 0) CHECK(joined.size() * sizeof(T) % alignment == 0);
        CHECK(slice.size() <= (values.size() / slice_count) + alignment);
        for (const T& value : test::require_ok(slice.read(queue))) joined.push_back(value);
    }
    CHECK((joined == values));
}

TEST_CASE("buffer: split yields aligned, balanced slices") {
    expect_valid_split(test::iota<int>(10007), 3);
    expect_valid_split(test::iota<int>(4096), 4);
    expect_valid_split(test::iota<int>(10007), 1);
    expect_valid_split(test::iota<int>(5), 4);
    expect_valid_split(test::iota<int>(0), 2);
    std::vector<std::array<short, 3>> triples(3001);
    for (std::size_t i = 0; i < triples.size(); ++i) triples[i][1] = static_cast<short>(i);
    expect_valid_split(triples, 7);
    test::expect_error(test::create_buffer(triples).split(0), CL_INVALID_VALUE, {"slice_count is 0"});
    test::expect_error(clx::buffer<int>().split(2), CL_INVALID_MEM_OBJECT);
}

} // namespace buffer_parts_test
