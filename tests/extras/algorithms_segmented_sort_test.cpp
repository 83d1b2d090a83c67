// segmented_sort and segmented_sort_by_key against std::stable_sort of each segment.
#include "algorithms_segments_support.hpp"

#include <functional>

namespace algorithms_test::segmented_sort_test {

/// Returns the number of 4-byte keys without values in a tile.
std::size_t get_tile_length(const algorithm_fixture& fixture) {
    const internal::tile_policy policy = fixture.table.segmented_sort;
    const std::size_t items = std::min<std::size_t>(policy.item_bytes / 4, policy.max_items);
    return fixture.table.kernels == path::cpu ? items : policy.group_size * ((items - 1) | 1U);
}

/// Returns the permutation that sorts each segment of `keys` by `less`.
template <class Offset, class Key, class Less>
std::vector<cl_uint> get_segmented_order(const std::vector<Offset>& offsets, const std::vector<Key>& keys, Less less) {
    std::vector<cl_uint> order = test::iota<cl_uint>(keys.size());
    for (std::size_t segment = 0; segment + 1 < offsets.size(); ++segment)
        std::stable_sort(order.data() + offsets[segment], order.data() + offsets[segment + 1],
                         [&](cl_uint i, cl_uint j) { return less(keys[i], keys[j]); });
    return order;
}

/// Sorts the results of `generate(size)` in `order`, with values unless `Value` is void.
template <class Offset, class Value, class Generate, class Less>
void check_sort(algorithm_fixture& fixture, std::size_t tile, Generate generate, const clx::ordering& order,
                Less less) {
    for_each_segmentation<Offset>(fixture, tile, [&](std::size_t size, const std::vector<Offset>& offsets) {
        const auto keys = generate(size);
        const std::vector<cl_uint> expected_order = get_segmented_order(offsets, keys, less);
        const auto device_keys = fixture.make_guarded_part(keys);
        fixture.with_input(fixture.make_guarded_part(offsets), [&](const auto& device_offsets) {
            if constexpr (std::is_void_v<Value>) {
                require_ok(
                    fixture.algorithms.segmented_sort(fixture.queue, device_offsets, device_keys.get_part(), order));
            } else {
                const std::vector<Value> values = fixture.make_values<Value>(size);
                const guarded_part<Value> device_values = fixture.make_guarded_part(values);
                require_ok(fixture.algorithms.segmented_sort_by_key(
                    fixture.queue, device_offsets, device_keys.get_part(), device_values.get_part(), order));
                CHECK(has_same_bits(device_values.read(fixture.queue), gather(values, expected_order)));
            }
        });
        CHECK(has_same_bits(device_keys.read(fixture.queue), gather(keys, expected_order)));
    });
}

TEST_CASE("segmented_sort: sorts each segment") {
    for_each_type<float>(path_set::all, []<class T>(algorithm_fixture& fixture, T) {
        check_sort<cl_int, void>(
            fixture, get_tile_length(fixture), [&](std::size_t size) { return make_keys<T>(fixture, size); },
            clx::descending, [](T a, T b) { return is_before(a, b, clx::descending); });
    });
}

TEST_CASE("segmented_sort_by_key: is stable in a comparator's order") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        // With values, a tile has fewer keys.
        check_sort<cl_ulong, cl_uint>(
            fixture, get_tile_length(fixture) * 2 / 3,
            [&](std::size_t size) { return fixture.make_values<cl_ushort>(size); },
            clx::compare("a % modulus < b % modulus", clx::arg("modulus", 23)),
            [](cl_ushort a, cl_ushort b) { return a % 23 < b % 23; });
    });
}

struct wide_key {
    cl_int words[20];
};
CLX_STRUCT(wide_key, words)

TEST_CASE("segmented_sort_by_key: moves large keys and values") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const auto generate = [&](std::size_t size) {
            std::vector<wide_key> keys(size);
            for (wide_key& key : keys)
                key.words[fixture.random_below(20)] = static_cast<cl_int>(fixture.random_below(9)) - 4;
            return keys;
        };
        check_sort<cl_int, std::array<cl_ushort, 21>>(fixture, get_tile_length(fixture) / 2, generate, clx::ascending,
                                                      [](const wide_key& a, const wide_key& b) {
                                                          return std::ranges::lexicographical_compare(a.words, b.words);
                                                      });
    });
}

TEST_CASE("segmented_sort_by_key: takes computed keys and offsets, on an out-of-order queue") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const bool is_supported = test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        const auto queue = require_ok(
            clx::queue::create(test::get_context(), is_supported ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));
        const std::size_t length = (2 * get_tile_length(fixture)) + 5;
        const std::vector<cl_uint> values = fixture.make_values<cl_uint>(3 * length);
        const auto original = test::create_buffer(values);
        const auto data = test::create_buffer(std::vector<cl_uint>(values.size()));
        clx::event copy_event;
        clx::event sort_event;
        require_ok(original.copy_to(queue.signal(copy_event), data));
        require_ok(fixture.algorithms.segmented_sort_by_key(
            queue.after(copy_event).signal(sort_event),
            clx::computed<cl_long>(4, "i * n", clx::arg("n", cl_ulong{length})),
            clx::computed<cl_uchar>(values.size(), "data[i] >> 24", clx::arg("data", data)), data));
        CHECK(require_ok(sort_event.info<CL_EVENT_COMMAND_EXECUTION_STATUS>()) == CL_COMPLETE);
        const std::vector<std::size_t> offsets{0, length, 2 * length, 3 * length};
        const auto order =
            get_segmented_order(offsets, values, [](cl_uint a, cl_uint b) { return a >> 24U < b >> 24U; });
        CHECK((require_ok(data.read(fixture.queue)) == gather(values, order)));
    });
}

TEST_CASE("segmented_sort: keeps each key in its segment, with a comparator that is no order") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        for_each_segmentation<cl_int>(
            fixture, get_tile_length(fixture), [&](std::size_t size, const std::vector<cl_int>& offsets) {
                const std::vector<cl_uint> keys = fixture.make_values<cl_uint>(size);
                const guarded_part<cl_uint> device_keys = fixture.make_guarded_part(keys);
                require_ok(
                    fixture.algorithms.segmented_sort(fixture.queue, fixture.make_guarded_part(offsets).get_part(),
                                                      device_keys.get_part(), clx::compare("(a * 31 + b) % 7 < 3")));
                const auto sort_on_host = [&](const std::vector<cl_uint>& elements) {
                    return gather(elements, get_segmented_order(offsets, elements, std::less()));
                };
                CHECK((sort_on_host(device_keys.read(fixture.queue)) == sort_on_host(keys)));
            });
    });
}

TEST_CASE("segmented_sort: sorts among millions of empty segments") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "the offsets are too many for a simulator");
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    std::vector<cl_int> offsets(3000001);
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<cl_int>(i / 1000000) * 2;
    const auto keys = test::create_buffer(std::vector<float>{1, 2, 4, 3, 5, 6, 7});
    require_ok(fixture.algorithms.segmented_sort(fixture.queue, test::create_buffer(offsets), keys, clx::descending));
    CHECK((require_ok(keys.read(fixture.queue)) == std::vector<float>{2, 1, 4, 3, 6, 5, 7}));
}

TEST_CASE("segmented_sort: reports invalid operands, and leaves the keys unchanged") {
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    clx::algorithms& algorithms = fixture.algorithms;
    const std::vector<float> original{1, 2, 3, 4, 5};
    const auto keys = test::create_buffer(original);
    const auto sort = [&](const std::vector<cl_int>& offsets) {
        return algorithms.segmented_sort(fixture.queue, guarded_part(offsets, 0).get_part(), keys, clx::descending);
    };
    test::expect_error(sort({0, 3, -2}), CL_INVALID_VALUE, {"offsets[2] is -2", "negative"});
    test::expect_error(sort({0, 3, 2, 5}), CL_INVALID_VALUE, {"offsets[2] is 2", "offsets[1] is 3"});
    test::expect_error(sort({0, 3, 6}), CL_INVALID_VALUE, {"offsets[2] is 6", "5 elements in the buffer of keys"});
    test::expect_error(sort({}), CL_INVALID_VALUE, {"offsets has size 0"});
    require_ok(sort({5}));
    const auto offsets = test::create_buffer(std::vector<cl_int>{0, 2});
    test::expect_error(algorithms.segmented_sort(fixture.queue, offsets, offsets), CL_MEM_COPY_OVERLAP, {"offsets"});
    test::expect_error(
        algorithms.segmented_sort_by_key(fixture.queue, offsets, keys, test::create_buffer(std::vector<float>(4))),
        CL_INVALID_VALUE, {"sizes differ"});
    CHECK((require_ok(keys.read(fixture.queue)) == original));
}

} // namespace algorithms_test::segmented_sort_test
