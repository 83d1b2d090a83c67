// Compares the sort with a comparator with std::stable_sort.
#include "algorithms_order_support.hpp"

namespace merge_sort_test {

using namespace order_test;

/// With a `Value` of void, it checks sort(), and otherwise sort_by_key(). `requirements` is that of the kernels.
template <class T, class Value = void, class Less>
void check_sort(algorithm_fixture& fixture, const order_pair<Less>& order,
                const internal::merge_requirements& requirements) {
    for (const std::size_t size : make_merge_sizes(fixture, &internal::tuning::merge_sort, requirements)) {
        INFO("size ", size);
        const std::vector<T> keys = make_random_keys<T>(fixture, size, fixture.random() % 3 == 0 ? 20 : size);
        std::vector<cl_uint> expected_order = test::iota<cl_uint>(size);
        std::ranges::stable_sort(expected_order, [&](cl_uint i, cl_uint j) { return order.host(keys[i], keys[j]); });
        const auto stored_keys = fixture.make_guarded_part(keys);
        if constexpr (std::is_void_v<Value>) {
            require_ok(fixture.algorithms.sort(fixture.queue, stored_keys.get_part(), order.device));
        } else {
            const std::vector<Value> values = fixture.make_values<Value>(size);
            const auto stored_values = fixture.make_guarded_part(values);
            fixture.with_input(stored_keys, [&](const auto& in) {
                require_ok(fixture.algorithms.sort_by_key(fixture.queue, in, stored_values.get_part(), order.device));
            });
            CHECK(has_same_bits(stored_values.read(fixture.queue), gather(values, expected_order)));
            if (fixture.uses_computed_input) expected_order = test::iota<cl_uint>(size);
        }
        CHECK(has_equal_keys(stored_keys.read(fixture.queue), gather(keys, expected_order)));
    }
}

/// It ignores the two lowest bits.
template <class T>
auto make_coarse_order() {
    return order_pair{clx::compare("a >> 2 > b >> 2"), [](T a, T b) { return a >> 2 > b >> 2; }};
}

TEST_CASE("algorithms: a sort with a comparator matches std::stable_sort") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        check_sort<cl_int>(fixture, make_coarse_order<cl_int>(), {4});
#ifdef CLX_TEST_ALL_TYPES
        check_sort<cl_char, cl_uchar>(fixture, make_coarse_order<cl_char>(), {1, 1});
        check_sort<cl_ulong, cl_uint2>(fixture, make_coarse_order<cl_ulong>(), {8, 8});
        check_sort<cl_short, std::array<cl_uchar, 301>>(fixture, make_coarse_order<cl_short>(), {2, 4});
#endif
    });
    with_small_tiles([](algorithm_fixture& fixture) {
        const order_pair by_text{clx::compare("a.text[10] < b.text[10]"),
                                 [](const text_key& a, const text_key& b) { return a.text[10] < b.text[10]; }};
        check_sort<text_key, cl_ushort>(fixture, by_text, {4});
        check_sort<sale, std::array<cl_uchar, 3>>(fixture, make_date_order(), {16, 3});
        fixture.uses_computed_input = !fixture.uses_computed_input;
        check_sort<cl_int, affine_maps>(fixture, make_coarse_order<cl_int>(), {4, 4});
    });
}

TEST_CASE("algorithms: a sort with an inconsistent comparator loses no element") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        const std::vector<std::size_t> sizes = make_merge_sizes(fixture, &internal::tuning::merge_sort, {4, 4});
        for (const std::size_t size : {sizes[4], sizes[6], sizes.back()}) {
            const std::vector<cl_int> host_ranks = make_random_keys<cl_int>(fixture, size, size);
            const auto ranks = test::create_buffer(host_ranks);
            const std::vector<cl_uint> indices = test::iota<cl_uint>(size);
            const auto sort_indices = [&](comparator_mode mode) {
                const auto keys = fixture.make_guarded_part(indices);
                const auto values = fixture.make_guarded_part(indices);
                require_ok(fixture.algorithms.sort_by_key(fixture.queue, keys.get_part(), values.get_part(),
                                                          make_index_order(ranks, mode)));
                CHECK((keys.read(fixture.queue) == values.read(fixture.queue)));
                return keys.read(fixture.queue);
            };
            for (const comparator_mode mode : inconsistent_modes) {
                INFO("size ", size, ", mode ", static_cast<int>(mode));
                std::vector<cl_uint> keys = sort_indices(mode);
                std::ranges::sort(keys);
                CHECK((keys == indices));
            }
            // The earlier calls must leave no trace in the scratch.
            CHECK((sort_indices(comparator_mode::by_rank) == get_sorted_order(host_ranks, clx::ascending)));
        }
    });
}

TEST_CASE("algorithms: a sort with an invalid comparator changes nothing") {
    with_small_tiles([](algorithm_fixture& fixture) {
        const std::vector<cl_int> initial_keys{2, 0, 1};
        const auto keys = test::create_buffer(initial_keys);
        test::expect_error(fixture.algorithms.sort(fixture.queue, keys, clx::compare("a < i")),
                           CL_BUILD_PROGRAM_FAILURE, {"its variables are: a, b"});
        test::expect_error(
            fixture.algorithms.sort(fixture.queue, keys, clx::compare("table[a] < table[b]", clx::arg("table", keys))),
            CL_MEM_COPY_OVERLAP, {"overlaps the clx::arg 'table'"});
        CHECK((require_ok(keys.read(fixture.queue)) == initial_keys));
    });
}

} // namespace merge_sort_test
