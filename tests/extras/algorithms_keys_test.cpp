// The algorithms that compare or count keys, against the standard library, on every path.
#include "algorithms_support.hpp"

#include <numeric>

namespace algorithms_test {

/// With padding after `tag` and at the end.
struct label {
    cl_char tag;
    float weights[2];
    cl_short2 cell;
    cl_uchar last;
};
CLX_STRUCT(label, tag, weights, cell, last)

template <class T>
bool is_same_key(const T& a, const T& b) {
    if constexpr (std::is_same_v<T, label>)
        return a.tag == b.tag && is_same_key(a.weights[0], b.weights[0]) && is_same_key(a.weights[1], b.weights[1]) &&
               a.cell.s[0] == b.cell.s[0] && a.cell.s[1] == b.cell.s[1] && a.last == b.last;
    else
        return !is_before(a, b) && !is_before(b, a);
}

/// Returns a random run length: one element, a few, many tiles, or the whole input.
std::size_t pick_run_length(algorithm_fixture& fixture, std::size_t size) {
    const std::array<std::size_t, 5> lengths = {1, 3, 40, (size / 3) + 1, ~std::size_t{0}};
    return lengths[fixture.random_below(lengths.size())];
}

/// Returns runs of equal keys, whose bits need not be equal.
template <class T>
std::vector<T> make_key_runs(algorithm_fixture& fixture, std::size_t size) {
    const std::size_t length = pick_run_length(fixture, size);
    std::vector<T> keys = make_keys<T>(fixture, size);
    for (std::size_t i = 0; i < size; ++i) {
        if (i > 0 && fixture.random_below(length) != 0) keys[i] = keys[i - 1];
        if constexpr (is_floating<T>) // a quiet NaN, which an i386 copies unchanged
            if (std::isnan(keys[i])) keys[i] = std::nanf(fixture.random_below(2) == 0 ? "1" : "2");
        if constexpr (is_floating<T>)
            if ((keys[i] == 0 || std::isnan(keys[i])) && fixture.random_below(2) == 0) keys[i] = -keys[i];
    }
    return keys;
}

/// Neighbouring runs differ in one member, and all keys in their padding.
template <>
std::vector<label> make_key_runs<label>(algorithm_fixture& fixture, std::size_t size) {
    const std::size_t length = pick_run_length(fixture, size);
    std::vector<label> keys = fixture.make_values<label>(size);
    std::array<cl_short, 6> state{};
    for (label& key : keys) {
        if (fixture.random_below(length) == 0) state[fixture.random_below(state.size())] ^= 1;
        key.tag = static_cast<cl_char>(state[0]);
        key.weights[0] = state[1] != 0 ? 1.0F : fixture.random_below(2) == 0 ? 0.0F : -0.0F;
        key.weights[1] = state[2] != 0 ? 1.0F : std::nanf(fixture.random_below(2) == 0 ? "1" : "2");
        key.cell = {{state[3], state[4]}};
        key.last = static_cast<cl_uchar>(state[5]);
    }
    return keys;
}

template <class T>
bool has_same_keys(const std::vector<T>& a, const std::vector<T>& b) {
    if constexpr (std::is_same_v<T, label>)
        return std::equal(a.begin(), a.end(), b.begin(), b.end(), is_same_key<T>);
    else
        return has_same_bits(a, b);
}

template <class T>
void check_unique(algorithm_fixture& fixture, T /*tag*/) {
    for (const std::size_t size : fixture.make_sizes<T>(&internal::tuning::select)) {
        CAPTURE(size);
        const std::vector<T> keys = make_key_runs<T>(fixture, size);
        std::vector<T> expected;
        std::unique_copy(keys.begin(), keys.end(), std::back_inserter(expected), is_same_key<T>);
        const guarded_part out = fixture.make_guarded_part(std::vector<T>(expected.size()));
        CHECK(require_ok(fixture.with_input(fixture.make_guarded_part(keys), [&](const auto& in) {
                  return fixture.algorithms.unique(fixture.queue, in, out.get_part());
              })) == expected.size());
        CHECK(has_same_keys(out.read(fixture.queue), expected));
    }
}

/// Calls `callback(first, last)` for each run of equal keys.
template <class K, class Callback>
void for_each_run(const std::vector<K>& keys, Callback callback) {
    for (std::size_t first = 0, last = 1; first < keys.size(); first = last++) {
        while (last < keys.size() && is_same_key(keys[first], keys[last])) ++last;
        callback(static_cast<std::ptrdiff_t>(first), static_cast<std::ptrdiff_t>(last));
    }
}

/// The calls by key hold at least a uint for each element.
template <class K, class T>
using key_and_value = std::array<char, std::max({sizeof(K), sizeof(T), sizeof(cl_uint)})>;

/// `expression` is the operation, or empty for a sum.
template <class K, class T, class Combine, class... Expression>
void check_reduce_by_key(algorithm_fixture& fixture, Combine combine, Expression... expression) {
    for (const std::size_t size : fixture.make_sizes<key_and_value<K, T>>(&internal::tuning::by_key)) {
        CAPTURE(size);
        const std::vector<K> keys = make_key_runs<K>(fixture, size);
        const std::vector<T> values = fixture.make_values<T>(size);
        std::vector<K> first_keys;
        std::vector<T> totals;
        for_each_run(keys, [&](std::ptrdiff_t first, std::ptrdiff_t last) {
            const auto run_begin = values.begin() + first;
            first_keys.push_back(*(keys.begin() + first));
            totals.push_back(std::accumulate(run_begin + 1, values.begin() + last, *run_begin, combine));
        });
        const guarded_part in = fixture.make_guarded_part(values);
        const guarded_part keys_out = fixture.make_guarded_part(std::vector<K>(first_keys.size()));
        const guarded_part out = fixture.make_guarded_part(std::vector<T>(first_keys.size()));
        CHECK(require_ok(fixture.with_input(fixture.make_guarded_part(keys), [&](const auto& key_input) {
                  return fixture.algorithms.reduce_by_key(fixture.queue, key_input, in.get_part(), keys_out.get_part(),
                                                          out.get_part(), expression...);
              })) == first_keys.size());
        CHECK(has_same_keys(keys_out.read(fixture.queue), first_keys));
        CHECK(has_same_bits(out.read(fixture.queue), totals));
    }
}

/// `operation` is the initial value and the expression, or empty for sums.
template <class K, class T, class Combine, class... Operation>
void check_scans_by_key(algorithm_fixture& fixture, T initial, Combine combine, Operation... operation) {
    for (const std::size_t size : fixture.make_sizes<key_and_value<K, T>>(&internal::tuning::by_key)) {
        CAPTURE(size);
        const std::vector<K> keys = make_key_runs<K>(fixture, size);
        const std::vector<T> values = fixture.make_values<T>(size);
        std::vector<T> inclusive(size);
        std::vector<T> exclusive(size);
        for_each_run(keys, [&](std::ptrdiff_t first, std::ptrdiff_t last) {
            const auto run_begin = values.begin() + first;
            if constexpr (sizeof...(Operation) == 0)
                std::inclusive_scan(run_begin, values.begin() + last, inclusive.begin() + first, combine);
            else
                std::inclusive_scan(run_begin, values.begin() + last, inclusive.begin() + first, combine, initial);
            std::exclusive_scan(run_begin, values.begin() + last, exclusive.begin() + first, initial, combine);
        });
        const guarded_part in = fixture.make_guarded_part(values);
        const guarded_part out = fixture.make_guarded_part(std::vector<T>(size));
        fixture.with_input(fixture.make_guarded_part(keys), [&](const auto& key_input) {
            require_ok(fixture.algorithms.inclusive_scan_by_key(fixture.queue, key_input, in.get_part(), out.get_part(),
                                                                operation...));
            require_ok(fixture.algorithms.exclusive_scan_by_key(fixture.queue, key_input, in.get_part(), in.get_part(),
                                                                operation...));
        });
        CHECK(has_same_bits(out.read(fixture.queue), inclusive));
        CHECK(has_same_bits(in.read(fixture.queue), exclusive));
    }
}

template <class T, class Index>
void check_bounds(algorithm_fixture& fixture) {
    clx::sort_order direction = clx::ascending;
    for (const std::size_t size : fixture.make_sizes<cl_uint4>(&internal::tuning::for_each)) {
        CAPTURE(size);
        direction = direction == clx::ascending ? clx::descending : clx::ascending;
        // Half of these repeat an earlier key, so many of the search keys are present.
        std::vector<T> keys = make_keys<T>(fixture, size + 1 + fixture.random_below(size + 9));
        const std::vector<T> search_keys(keys.begin() + static_cast<std::ptrdiff_t>(size), keys.end());
        keys.resize(size);
        keys = gather(keys, get_sorted_order(keys, direction));
        std::vector<Index> lower;
        std::vector<Index> upper;
        for (const T key : search_keys) {
            const auto equal =
                std::equal_range(keys.begin(), keys.end(), key, [&](T a, T b) { return is_before(a, b, direction); });
            lower.push_back(static_cast<Index>(equal.first - keys.begin()));
            upper.push_back(static_cast<Index>(equal.second - keys.begin()));
        }
        const guarded_part values = fixture.make_guarded_part(search_keys);
        const guarded_part out = fixture.make_guarded_part(std::vector<Index>(search_keys.size()));
        fixture.with_input(fixture.make_guarded_part(keys), [&](const auto& sorted) {
            require_ok(
                fixture.algorithms.lower_bound(fixture.queue, sorted, values.get_part(), out.get_part(), direction));
            CHECK(has_same_bits(out.read(fixture.queue), lower));
            require_ok(
                fixture.algorithms.upper_bound(fixture.queue, sorted, values.get_part(), out.get_part(), direction));
            CHECK(has_same_bits(out.read(fixture.queue), upper));
        });
    }
}

template <class T, class Count>
void check_histogram(algorithm_fixture& fixture, std::size_t size, std::size_t bins, bool uses_one_bin = false) {
    CAPTURE(size);
    CAPTURE(bins);
    std::vector<T> values(size, static_cast<T>(bins - 1));
    if (!uses_one_bin)
        for (T& value : values)
            value = static_cast<T>(fixture.random_below(bins + 4) - 2); // some are out of range on each side
    std::vector<Count> expected(bins);
    for (const T value : values)
        if (static_cast<cl_ulong>(value) < bins) ++expected[static_cast<std::size_t>(value)];
    const guarded_part counts = fixture.make_guarded_part(std::vector<Count>(bins, 77));
    require_ok(fixture.with_input(fixture.make_guarded_part(values), [&](const auto& in) {
        return fixture.algorithms.histogram(fixture.queue, in, counts.get_part());
    }));
    CHECK(has_same_bits(counts.read(fixture.queue), expected));
}

template <class T, class Count>
void check_histograms(algorithm_fixture& fixture) {
    const std::array<std::size_t, 6> bins = {1, 256, 0, 8193, 513, 4096};
    std::size_t iteration = 0;
    for (const std::size_t size : fixture.make_sizes<key_and_value<T, T>>(&internal::tuning::histogram)) {
        if (size > 1000000 && !is_wide_test()) continue;
        check_histogram<T, Count>(fixture, size, bins[iteration++ % bins.size()]);
    }
    check_histogram<T, Count>(fixture, 5000, 100, true);
    check_histogram<T, Count>(fixture, 5000, 9000, true);
}

TEST_CASE("unique: equal zeros and NaNs") {
    for_each_type<float>(path_set::device, [](algorithm_fixture& fixture, auto tag) { check_unique(fixture, tag); });
}

TEST_CASE("unique: ignores struct padding") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) { check_unique(fixture, label{}); });
}

struct long_key {
    char name[40];
    float grid[2][9];
    cl_int3 cell;
};
CLX_STRUCT(long_key, name, grid, cell)

TEST_CASE("unique: long array members and 3-component vectors") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        require_ok(
            fixture.algorithms.add_source("typedef struct { char name[40]; float grid[2][9]; int3 cell; } long_key;"));
        std::vector<long_key> keys(40);
        keys[3].name[39] = 1;
        keys[9].grid[1][8] = 1;
        keys[15].cell.s[2] = 1;
        keys[21].grid[0][4] = -0.0F;
        keys[27].cell.s[3] = 1;
        CHECK(require_ok(
                  fixture.algorithms.unique(fixture.queue, test::create_buffer(keys), test::create_buffer(keys))) == 7);
#ifdef CLX_TEST_ALL_TYPES
        const auto counts = test::create_buffer(std::vector<cl_int>(7));
        CHECK(require_ok(fixture.algorithms.reduce_by_key(fixture.queue, test::create_buffer(keys),
                                                          clx::computed<cl_int>(keys.size(), "1"),
                                                          test::create_buffer(keys), counts)) == 7);
        CHECK(require_ok(counts.read(fixture.queue)) == std::vector<cl_int>{3, 1, 5, 1, 5, 1, 24});
#endif
    });
}

TEST_CASE("reduce_by_key: sums") {
    for_each_type<float>(path_set::device, []<class K>(algorithm_fixture& fixture, K /*tag*/) {
        check_reduce_by_key<K, cl_int>(fixture, add<cl_int>);
    });
}

TEST_CASE("reduce_by_key: operand order with narrow values") {
    algorithm_fixture fixture(get_device_path() == path::nvidia ? internal::get_default_tuning(path::nvidia)
                                                                : small_portable);
    // The upper half of a run's first value, and the lower half of its last.
    check_reduce_by_key<cl_uchar, cl_ulong>(
        fixture, [](cl_ulong a, cl_ulong b) { return (a >> 32U << 32U) | (b & 0xFFFFFFFFU); },
        "a >> 32 << 32 | (uint)b");
}

TEST_CASE("scan_by_key: sums") {
    for_each_type<cl_short>(path_set::device, []<class K>(algorithm_fixture& fixture, K /*tag*/) {
        check_scans_by_key<K>(fixture, 0.0F, add<float>);
    });
}

TEST_CASE("by_key: operand order with 64-byte structs") {
    SKIP_UNLESS(!require_ok(test::get_device().info<CL_DEVICE_NAME>()).starts_with("llvmpipe") ||
                    !require_ok(test::get_device().info<CL_DRIVER_VERSION>()).starts_with("25."),
                "Mesa 25's llvmpipe takes over ten minutes to compile these kernels");
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const affine_maps initial = fixture.make_values<affine_maps>(1)[0];
        check_reduce_by_key<label, affine_maps>(fixture, compose_maps, map_composition);
        check_scans_by_key<cl_uchar>(fixture, initial, compose_maps, initial, map_composition);
#ifdef CLX_TEST_ALL_TYPES
        check_reduce_by_key<cl_long, cl_float4>(fixture, add<cl_float4>);
        check_reduce_by_key<cl_uchar, cl_uchar>(fixture, [](cl_uchar a, cl_uchar /*b*/) { return a; }, "a");
        check_scans_by_key<label>(fixture, cl_int2{}, add<cl_int2>);
#endif
    });
}

TEST_CASE("lower_bound and upper_bound: both sort orders") {
    for_each_type<float>(path_set::device, []<class T>(algorithm_fixture& fixture, T /*tag*/) {
        check_bounds<T, std::conditional_t<sizeof(T) == 4, cl_int, cl_ulong>>(fixture);
    });
}

TEST_CASE("histogram: counts and out-of-range bins") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        check_histograms<cl_int, cl_long>(fixture);
        if (fixture.table.kernels == get_device_path() && !test::is_driver("Oclgrind")) {
            check_histogram<cl_int, cl_long>(fixture, 300001, std::size_t{1} << (is_wide_test() ? 24U : 20U));
            check_histogram<cl_int, cl_long>(fixture, 300001, std::size_t{1} << 20U, true);
        }
#ifdef CLX_TEST_ALL_TYPES
        check_histograms<cl_char, cl_uint>(fixture);
        check_histograms<cl_ushort, cl_int>(fixture);
        check_histograms<cl_ulong, cl_uint>(fixture);
#endif
    });
}

TEST_CASE("algorithms: output capacity overflow") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const auto keys = test::create_buffer(test::iota<float>(3000));
        const auto values = test::create_buffer(test::iota<cl_int>(3000));
        for (const std::size_t capacity : {std::size_t{0}, std::size_t{777}, std::size_t{2999}}) {
            const guarded_part keys_out = fixture.make_guarded_part(std::vector<float>(capacity));
            const guarded_part out = fixture.make_guarded_part(std::vector<cl_int>(capacity));
            test::expect_error(
                fixture.algorithms.reduce_by_key(fixture.queue, keys, values, keys_out.get_part(), out.get_part()),
                CL_INVALID_VALUE, {"capacity of " + std::to_string(capacity), "3000 runs"});
            CHECK(keys_out.read(fixture.queue) == test::iota<float>(capacity));
            CHECK(out.read(fixture.queue) == test::iota<cl_int>(capacity));
            const guarded_part selected = fixture.make_guarded_part(std::vector<float>(capacity));
            test::expect_error(fixture.algorithms.unique(fixture.queue, keys, selected.get_part()), CL_INVALID_VALUE,
                               {"3000 are unique"});
            CHECK(selected.read(fixture.queue) == test::iota<float>(capacity));
            test::expect_error(fixture.algorithms.partition(fixture.queue, keys, selected.get_part(), "x < 0"),
                               CL_INVALID_VALUE, {"3000 are in"});
        }
    });
}

TEST_CASE("algorithms: counts over 2^32") {
    SKIP_UNLESS(is_wide_test() && sizeof(std::size_t) == 8 && get_device_path() != path::portable,
                "it needs CLX_TEST_WIDE=1, and a fast device");
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    const auto size = static_cast<std::size_t>((cl_ulong{1} << 32U) + 70001);
    const clx::computed<cl_int> steps(size, "i >= 0x100000005");
    const auto counts = test::create_buffer(std::vector<cl_ulong>(2));
    const auto keys = test::create_buffer(std::vector<cl_int>(2));
    const std::vector<cl_ulong> lengths = {0x100000005, 70001 - 5};
    require_ok(fixture.algorithms.histogram(fixture.queue, steps, counts));
    CHECK(require_ok(counts.read(fixture.queue)) == lengths);
    CHECK(require_ok(fixture.algorithms.reduce_by_key(fixture.queue, steps, clx::computed<cl_uint>(size, "1"), keys,
                                                      counts)) == 2);
    CHECK(require_ok(counts.read(fixture.queue)) == lengths);
    CHECK(require_ok(fixture.algorithms.find_if(fixture.queue, steps, "x")) == lengths[0]);
    require_ok(fixture.algorithms.upper_bound(fixture.queue, steps, keys, counts));
    CHECK(require_ok(counts.read(fixture.queue)) == std::vector<cl_ulong>{lengths[0], size});
    test::expect_error(fixture.algorithms.histogram(fixture.queue, steps, keys), CL_INVALID_VALUE,
                       {"does not fit in 'int'"});
}

} // namespace algorithms_test
