// Compares merges, set operations and bounds in every kind of order with the standard library.
#include "algorithms_order_support.hpp"

#include <iterator>
#include <numeric>

namespace merge_test {

using namespace order_test;

template <class T>
struct sorted_inputs {
    std::vector<T> a, b;
};

/// Returns inputs of `size` keys in all. Their proportions and their runs of equal keys vary from call to call.
template <class T, class Less>
sorted_inputs<T> make_sorted_inputs(algorithm_fixture& fixture, std::size_t size, Less less) {
    const std::size_t a_size = std::array{size / 2, fixture.random_below(size + 1), fixture.random_below(size + 1),
                                          size * fixture.random_below(2)}[fixture.random_below(4)];
    const std::size_t distinct_count = std::array<std::size_t, 4>{3, 40, size + 1, 4 * size}[fixture.random_below(4)];
    sorted_inputs<T> inputs{make_random_keys<T>(fixture, a_size, distinct_count),
                            make_random_keys<T>(fixture, size - a_size, distinct_count)};
    std::ranges::stable_sort(inputs.a, less);
    std::ranges::stable_sort(inputs.b, less);
    return inputs;
}

template <class T>
std::vector<T> concatenate(std::vector<T> a, const std::vector<T>& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

template <class T>
internal::merge_requirements get_requirements(std::size_t value_bytes, bool pairs_equal_keys) {
    return {std::is_same_v<T, text_key> ? sizeof(cl_uint) : sizeof(T), value_bytes, pairs_equal_keys};
}

/// With a `Value` of void, it checks merge(), and otherwise merge_by_key().
template <class T, class Value = void, class Less>
void check_merge(algorithm_fixture& fixture, const order_pair<Less>& order) {
    using value_type = std::conditional_t<std::is_void_v<Value>, cl_uchar, Value>;
    const auto requirements = get_requirements<T>(std::is_void_v<Value> ? 0 : sizeof(value_type), false);
    for (const std::size_t size : make_merge_sizes(fixture, &internal::tuning::merge, requirements)) {
        const auto [a, b] = make_sorted_inputs<T>(fixture, size, order.host);
        INFO("sizes ", a.size(), " and ", b.size());
        const std::vector<T> keys = concatenate(a, b);
        std::vector<cl_uint> expected_order = test::iota<cl_uint>(size);
        std::ranges::inplace_merge(expected_order, expected_order.begin() + std::ssize(a),
                                   [&](cl_uint i, cl_uint j) { return order.host(keys[i], keys[j]); });
        const auto b_keys = fixture.make_guarded_part(b);
        const auto keys_out = fixture.make_guarded_part(std::vector<T>(size));
        fixture.with_input(fixture.make_guarded_part(a), [&](const auto& a_keys) {
            if constexpr (std::is_void_v<Value>) {
                require_ok(fixture.algorithms.merge(fixture.queue, a_keys, b_keys.get_part(), keys_out.get_part(),
                                                    order.device));
            } else {
                const auto a_values = fixture.make_values<Value>(a.size());
                const auto b_values = fixture.make_values<Value>(b.size());
                const auto values_out = fixture.make_guarded_part(std::vector<Value>(size));
                fixture.with_input(fixture.make_guarded_part(b_values), [&](const auto& b_input) {
                    require_ok(fixture.algorithms.merge_by_key(
                        fixture.queue, a_keys, b_keys.get_part(), fixture.make_guarded_part(a_values).get_part(),
                        b_input, keys_out.get_part(), values_out.get_part(), order.device));
                });
                CHECK(has_same_bits(values_out.read(fixture.queue),
                                    gather(concatenate(a_values, b_values), expected_order)));
            }
        });
        CHECK(has_equal_keys(keys_out.read(fixture.queue), gather(keys, expected_order)));
    }
}

TEST_CASE("algorithms: merge and merge_by_key match std::merge") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        check_merge<float, cl_uint>(fixture, make_member_order<float>(clx::descending));
#ifdef CLX_TEST_ALL_TYPES
        check_merge<cl_char, cl_ushort>(fixture, make_member_order<cl_char>(clx::ascending));
        check_merge<cl_ulong, std::array<cl_uchar, 3>>(fixture, make_member_order<cl_ulong>(clx::descending));
        check_merge<cl_float4>(fixture, make_member_order<cl_float4>(clx::ascending));
        check_merge<sale>(fixture, make_member_order<sale>(clx::descending));
#endif
    });
    with_small_tiles([](algorithm_fixture& fixture) {
        check_merge<text_key, std::array<cl_uint, 25>>(fixture, make_member_order<text_key>(clx::ascending));
        fixture.uses_computed_input = !fixture.uses_computed_input;
        check_merge<sale>(fixture, make_date_order());
    });
}

TEST_CASE("algorithms: a short input has its own tiles") {
    internal::tuning table = small_portable;
    table.max_32_bit_size = internal::max_global_size;
    table.merge.max_spans = 0; // with 32-bit indices, each tile has a group
    table.merge.short_input = {.max_size = 400, .group_size = 64, .max_items = 1};
    algorithm_fixture fixture(table);
    check_merge<float, cl_uint>(fixture, make_member_order<float>(clx::descending));
    CHECK(get_workspace(fixture.algorithms).programs.size() == 2);
}

/// Calls `check(device_call, standard_call)` for each set operation.
template <class Check>
void for_each_set_operation(algorithm_fixture& fixture, Check check) {
    clx::algorithms& algorithms = fixture.algorithms;
    const clx::queue& queue = fixture.queue;
    check([&](const auto&... rest) { return algorithms.set_union(queue, rest...); }, std::ranges::set_union);
    check([&](const auto&... rest) { return algorithms.set_intersection(queue, rest...); },
          std::ranges::set_intersection);
    check([&](const auto&... rest) { return algorithms.set_difference(queue, rest...); }, std::ranges::set_difference);
    check([&](const auto&... rest) { return algorithms.set_symmetric_difference(queue, rest...); },
          std::ranges::set_symmetric_difference);
}

template <class T, class Less>
void check_set_operations(algorithm_fixture& fixture, const order_pair<Less>& order) {
    const auto count = test::create_buffer(std::vector<cl_ulong>(1));
    for (const std::size_t size :
         make_merge_sizes(fixture, &internal::tuning::set_operation, get_requirements<T>(0, true))) {
        for_each_set_operation(fixture, [&](const auto& device_call, const auto& standard_call) {
            const sorted_inputs<T> inputs = make_sorted_inputs<T>(fixture, size, order.host);
            std::vector<T> expected;
            standard_call(inputs.a, inputs.b, std::back_inserter(expected), order.host);
            const std::size_t expected_count = expected.size();
            INFO("sizes ", inputs.a.size(), " and ", inputs.b.size(), ", selecting ", expected_count);
            const bool returns_count = fixture.random() % 2 == 0;
            // The rest of the output must not change.
            if (!returns_count) expected.resize(size);
            const auto a = fixture.make_guarded_part(inputs.a).get_part();
            const auto out = fixture.make_guarded_part(std::vector<T>(expected.size()));
            fixture.with_input(fixture.make_guarded_part(inputs.b), [&](const auto& b) {
                if (!returns_count) require_ok(device_call(a, b, out.get_part(), count, order.device));
                CHECK((returns_count ? require_ok(device_call(a, b, out.get_part(), order.device))
                                     : require_ok(count.read(fixture.queue))[0]) == expected_count);
            });
            CHECK(has_equal_keys(out.read(fixture.queue), expected));
        });
    }
}

TEST_CASE("algorithms: set operations match the standard library") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        check_set_operations<float>(fixture, make_member_order<float>(clx::ascending));
#ifdef CLX_TEST_ALL_TYPES
        check_set_operations<cl_uchar>(fixture, make_member_order<cl_uchar>(clx::descending));
        check_set_operations<text_key>(fixture, make_member_order<text_key>(clx::descending));
#endif
    });
    with_small_tiles([](algorithm_fixture& fixture) { check_set_operations<sale>(fixture, make_date_order()); });
}

template <class T, class Less>
void check_bounds(algorithm_fixture& fixture, const order_pair<Less>& order) {
    for (const std::size_t size : std::array<std::size_t, 4>{0, 1, 2, 300}) {
        std::vector<T> sorted = make_random_keys<T>(fixture, size, 50);
        std::ranges::stable_sort(sorted, order.host);
        const std::vector<T> search_keys = make_random_keys<T>(fixture, 70, 60);
        std::vector<cl_uint> expected_lower, expected_upper;
        for (const T& key : search_keys) {
            const auto range = std::ranges::equal_range(sorted, key, order.host);
            expected_lower.push_back(static_cast<cl_uint>(range.begin() - sorted.begin()));
            expected_upper.push_back(static_cast<cl_uint>(range.end() - sorted.begin()));
        }
        const auto sorted_part = fixture.make_guarded_part(sorted).get_part();
        const auto indices = fixture.make_guarded_part(std::vector<cl_uint>(search_keys.size()));
        fixture.with_input(fixture.make_guarded_part(search_keys), [&](const auto& in) {
            require_ok(
                fixture.algorithms.lower_bound(fixture.queue, sorted_part, in, indices.get_part(), order.device));
            CHECK((indices.read(fixture.queue) == expected_lower));
            require_ok(
                fixture.algorithms.upper_bound(fixture.queue, sorted_part, in, indices.get_part(), order.device));
            CHECK((indices.read(fixture.queue) == expected_upper));
        });
    }
}

TEST_CASE("algorithms: bounds take structs, vectors and comparators") {
    with_small_tiles([](algorithm_fixture& fixture) {
        check_bounds<sale>(fixture, make_member_order<sale>(clx::descending));
        check_bounds<sale>(fixture, make_date_order());
#ifdef CLX_TEST_ALL_TYPES
        check_bounds<cl_float2>(fixture, make_member_order<cl_float2>(clx::ascending));
        check_bounds<text_key>(fixture, make_member_order<text_key>(clx::ascending));
        check_bounds<channel>(fixture, make_member_order<channel>(clx::descending));
#endif
    });
}

TEST_CASE("algorithms: merges stay in bounds with unsorted input or an inconsistent comparator") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        const std::size_t size = make_merge_sizes(fixture, &internal::tuning::merge, {sizeof(cl_uint)}).back();
        const auto ranks = test::create_buffer(fixture.make_values<cl_int>(size));
        const auto indices = test::create_buffer(test::iota<cl_uint>(size));
        const clx::part a(indices, 0, size / 3), b(indices, size / 3);
        std::vector<comparator_mode> modes{inconsistent_modes.begin(), inconsistent_modes.end()};
        modes.push_back(comparator_mode::by_rank);
        for (const comparator_mode mode : modes) {
            INFO("mode ", static_cast<int>(mode));
            const clx::ordering order = make_index_order(ranks, mode);
            const auto out = fixture.make_guarded_part(std::vector<cl_uint>(size, ~0U));
            require_ok(fixture.algorithms.merge(fixture.queue, a, b, out.get_part(), order));
            CHECK(std::ranges::max(out.read(fixture.queue)) < size);
            CHECK(require_ok(fixture.algorithms.set_union(fixture.queue, a, b, out.get_part(), order)) <= size);
            CHECK(std::ranges::max(out.read(fixture.queue)) < size);
            const auto common = fixture.make_guarded_part(std::vector<cl_uint>(a.size()));
            CHECK(require_ok(fixture.algorithms.set_intersection(fixture.queue, a, b, common.get_part(), order)) <=
                  a.size());
            CHECK(std::ranges::max(common.read(fixture.queue)) < size);
        }
    });
}

TEST_CASE("algorithms: merges and set operations report invalid operands") {
    with_small_tiles([](algorithm_fixture& fixture) {
        clx::algorithms& algorithms = fixture.algorithms;
        const clx::queue& queue = fixture.queue;
        const auto a = test::create_buffer(std::vector<float>{1, 2, 4});
        const auto b = test::create_buffer(std::vector<float>{2, 3});
        const auto large = test::create_buffer(std::vector<float>(5));
        const auto count = test::create_buffer(std::vector<cl_ulong>(1));
        const guarded_part<float> out(std::vector<float>(3), 1);
        test::expect_error(algorithms.merge(queue, a, b, out.get_part()), CL_INVALID_VALUE,
                           {"the output has a capacity of 3 elements, but 5 are in the inputs"});
        test::expect_error(algorithms.merge_by_key(queue, a, b, a, b, large, out.get_part()), CL_INVALID_VALUE,
                           {"the output of values has a capacity of 3"});
        test::expect_error(algorithms.merge_by_key(queue, a, b, a, a, large, out.get_part()), CL_INVALID_VALUE,
                           {"the second input has 2 keys, but 3 values"});
        test::expect_error(algorithms.merge(queue, clx::part(large, 0, 2), b, large), CL_MEM_COPY_OVERLAP,
                           {"the output overlaps the first input"});
        test::expect_error(algorithms.merge(queue, a, b, large, clx::compare("a < c")), CL_BUILD_PROGRAM_FAILURE,
                           {"its variables are: a, b"});
        const clx::computed<float> longest(std::numeric_limits<std::size_t>::max(), "i");
        test::expect_error(algorithms.set_intersection(queue, longest, b, large), CL_INVALID_BUFFER_SIZE, {"at most"});
        test::expect_error(algorithms.set_union(queue, a, b, out.get_part(), count), CL_INVALID_VALUE,
                           {"5 may be selected"});
        CHECK((out.read(queue) == std::vector<float>(3)));
        test::expect_error(algorithms.set_union(queue, a, b, out.get_part()), CL_INVALID_VALUE,
                           {"4 are in the result"});
        CHECK((out.read(queue) == std::vector<float>{1, 2, 3}));
    });
}

} // namespace merge_test
