// Each algorithm against the standard library, on every path.
#include "algorithms_support.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace algorithms_test {

// An element is the map x -> high * x + low in 16 bits. Composing them is associative but not commutative.
constexpr const char* composition = "((a >> 16) * (b >> 16)) << 16 | (a * (b >> 16) + b) & mask";
cl_uint compose(cl_uint a, cl_uint b) {
    return (((a >> 16U) * (b >> 16U)) << 16U) | (((a * (b >> 16U)) + b) & 0xFFFFU);
}

template <class T>
void check_transform(algorithm_fixture& fixture, T /*tag*/) {
    for (const std::size_t size : fixture.make_sizes<T>(&internal::tuning::transform)) {
        CAPTURE(size);
        const std::vector<T> xs = fixture.make_values<T>(size);
        const std::vector<cl_short> ys = fixture.make_values<cl_short>(size);
        const guarded_part in_place = fixture.make_guarded_part(xs);
        require_ok(fixture.with_input(fixture.make_guarded_part(ys), [&](const auto& second) {
            return fixture.algorithms.transform(fixture.queue, in_place.get_part(), second, in_place.get_part(),
                                                "y > 0 ? x : other + i % 7", clx::arg("other", T{5}));
        }));
        std::vector<T> expected = xs;
        for (std::size_t i = 0; i < size; ++i) expected[i] = ys[i] > 0 ? xs[i] : static_cast<T>(5 + (i % 7));
        CHECK(has_same_bits(in_place.read(fixture.queue), expected));
    }
}

template <class T>
void check_sum(algorithm_fixture& fixture, T /*tag*/) {
    for (const std::size_t size : fixture.make_sizes<T>(&internal::tuning::reduce)) {
        CAPTURE(size);
        const std::vector<T> values = fixture.make_values<T>(size);
        const T actual = require_ok(fixture.with_input(fixture.make_guarded_part(values), [&](const auto& in) {
            return fixture.algorithms.sum<T>(fixture.queue, in);
        }));
        CHECK(has_same_bits<T>({actual}, {std::accumulate(values.begin(), values.end(), T{}, add<T>)}));
    }
}

/// The first extremum is at a random index, and a later element ties with it.
template <class T>
void check_extremes(algorithm_fixture& fixture, T /*tag*/) {
    const bool checks_all_extrema = is_wide_test();
    for (const std::size_t size : fixture.make_sizes<T>(&internal::tuning::reduce)) {
        if (size == 0) continue;
        CAPTURE(size);
        std::vector<T> values = fixture.make_values<T>(size);
        values[fixture.random_below(size)] = *std::min_element(values.begin(), values.end());
        values[fixture.random_below(size)] = *std::max_element(values.begin(), values.end());
        const auto least = std::min_element(values.begin(), values.end());
        const auto greatest = std::max_element(values.begin(), values.end());
        fixture.with_input(fixture.make_guarded_part(values), [&](const auto& in) {
            CHECK(require_ok(fixture.algorithms.argmin(fixture.queue, in)) ==
                  static_cast<std::size_t>(least - values.begin()));
            CHECK(require_ok(fixture.algorithms.max(fixture.queue, in)) == *greatest);
            if (!checks_all_extrema) return;
            CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, in)) ==
                  static_cast<std::size_t>(greatest - values.begin()));
            CHECK(require_ok(fixture.algorithms.min(fixture.queue, in)) == *least);
        });
    }
    CHECK(require_ok(fixture.algorithms.argmin(
              fixture.queue, test::create_buffer(std::vector<T>(700, std::numeric_limits<T>::max())))) == 0);
    const T lowest = std::numeric_limits<T>::lowest();
    CHECK(require_ok(fixture.algorithms.max(fixture.queue, test::create_buffer(std::vector<T>(700, lowest)))) ==
          lowest);
}

template <class T>
void check_scans(algorithm_fixture& fixture, T /*tag*/) {
    for (const std::size_t size : fixture.make_sizes<T>(&internal::tuning::scan)) {
        CAPTURE(size);
        const std::vector<T> values = fixture.make_values<T>(size);
        std::vector<T> expected(size);
        const guarded_part in = fixture.make_guarded_part(values);
        const guarded_part out = fixture.make_guarded_part(expected);
        require_ok(fixture.with_input(in, [&](const auto& input) {
            return fixture.algorithms.inclusive_scan(fixture.queue, input, out.get_part());
        }));
        std::inclusive_scan(values.begin(), values.end(), expected.begin(), add<T>);
        CHECK(has_same_bits(out.read(fixture.queue), expected));
        require_ok(fixture.algorithms.exclusive_scan(fixture.queue, in.get_part(), in.get_part()));
        std::exclusive_scan(values.begin(), values.end(), expected.begin(), T{}, add<T>);
        CHECK(has_same_bits(in.read(fixture.queue), expected));
    }
}

/// reduce and both scans, by an operation that does not commute.
template <class T, class Combine, class... Values>
void check_operation(algorithm_fixture& fixture, T initial, const char* expression, Combine combine,
                     const Values&... arguments) {
    for (const std::size_t size : fixture.make_sizes<T>(&internal::tuning::scan)) {
        CAPTURE(size);
        std::vector<T> values = fixture.make_values<T>(size);
        if constexpr (std::is_integral_v<T>)
            for (T& value : values) value |= 0x10000U; // odd factors are invertible
        std::vector<T> expected(size);
        const guarded_part in = fixture.make_guarded_part(values);
        const guarded_part out = fixture.make_guarded_part(expected);
        fixture.with_input(in, [&](const auto& input) {
            CHECK(has_same_bits<T>(
                {require_ok(fixture.algorithms.reduce(fixture.queue, input, initial, expression, arguments...))},
                {std::accumulate(values.begin(), values.end(), initial, combine)}));
            require_ok(fixture.algorithms.exclusive_scan(fixture.queue, input, out.get_part(), initial, expression,
                                                         arguments...));
        });
        std::exclusive_scan(values.begin(), values.end(), expected.begin(), initial, combine);
        CHECK(has_same_bits(out.read(fixture.queue), expected));
        require_ok(fixture.algorithms.inclusive_scan(fixture.queue, in.get_part(), in.get_part(), initial, expression,
                                                     arguments...));
        std::inclusive_scan(values.begin(), values.end(), expected.begin(), combine, initial);
        CHECK(has_same_bits(in.read(fixture.queue), expected));
    }
}

/// Calls `check(values, limit)` for the expression "x <= limit", which for some sizes is true for all elements or
/// almost none.
template <class T, class Check>
void for_each_limit(algorithm_fixture& fixture, internal::tile_policy internal::tuning::* policy_member, Check check) {
    using limits = std::numeric_limits<T>;
    const T midpoint = std::is_unsigned_v<T> ? static_cast<T>(limits::max() / 2) : T{};
    for (const std::size_t size : fixture.make_sizes<T>(policy_member)) {
        CAPTURE(size);
        check(fixture.make_values<T>(size), size % 3 == 0   ? limits::max()
                                            : size % 7 == 0 ? limits::lowest()
                                                            : midpoint);
    }
}

template <class T>
void check_copy_if(algorithm_fixture& fixture, T /*tag*/) {
    for_each_limit<T>(fixture, &internal::tuning::select, [&](const std::vector<T>& values, T limit) {
        std::vector<T> expected(values.size() + 1, T{42});
        const guarded_part out = fixture.make_guarded_part(expected);
        const auto end = std::copy_if(values.begin(), values.end(), expected.begin(), [&](T x) { return x <= limit; });
        CHECK(require_ok(fixture.with_input(fixture.make_guarded_part(values), [&](const auto& in) {
                  return fixture.algorithms.copy_if(fixture.queue, in, out.get_part(), "x <= limit",
                                                    clx::arg("limit", limit));
              })) == static_cast<std::size_t>(end - expected.begin()));
        CHECK(has_same_bits(out.read(fixture.queue), expected));
    });
}

template <class T>
void check_partition(algorithm_fixture& fixture, T /*tag*/) {
    for_each_limit<T>(fixture, &internal::tuning::select, [&](const std::vector<T>& values, T limit) {
        const guarded_part out = fixture.make_guarded_part(std::vector<T>(values.size()));
        std::vector<T> expected;
        std::vector<T> others;
        std::partition_copy(values.begin(), values.end(), std::back_inserter(expected), std::back_inserter(others),
                            [&](T x) { return x <= limit; });
        CHECK(require_ok(fixture.with_input(fixture.make_guarded_part(values), [&](const auto& in) {
                  return fixture.algorithms.partition(fixture.queue, in, out.get_part(), "x <= limit",
                                                      clx::arg("limit", limit));
              })) == expected.size());
        expected.insert(expected.end(), others.begin(), others.end());
        CHECK(has_same_bits(out.read(fixture.queue), expected));
    });
}

template <class T>
void check_find_and_count(algorithm_fixture& fixture, T /*tag*/) {
    for_each_limit<T>(fixture, &internal::tuning::reduce, [&](const std::vector<T>& values, T limit) {
        const std::size_t skipped = fixture.random_below(values.size() + 1);
        const auto range_begin = values.begin() + static_cast<std::ptrdiff_t>(skipped);
        const auto predicate = [&](T x) { return x <= limit; };
        const auto first = clx::arg("first", cl_ulong{skipped});
        fixture.with_input(fixture.make_guarded_part(values), [&](const auto& in) {
            CHECK(require_ok(fixture.algorithms.find_if(fixture.queue, in, "i >= first && x <= limit", first,
                                                        clx::arg("limit", limit))) ==
                  static_cast<std::size_t>(std::find_if(range_begin, values.end(), predicate) - values.begin()));
            CHECK(require_ok(fixture.algorithms.count_if(fixture.queue, in, "i >= first && x <= limit", first,
                                                         clx::arg("limit", limit))) ==
                  static_cast<std::size_t>(std::count_if(range_begin, values.end(), predicate)));
        });
    });
}

/// Checks copy_if and partition of a type that the expression does not read.
template <class T>
void check_moves(algorithm_fixture& fixture, const std::vector<std::size_t>& sizes) {
    for (const std::size_t size : sizes) {
        CAPTURE(size);
        const std::vector<T> values = fixture.make_values<T>(size);
        const std::vector<cl_char> flags = fixture.make_values<cl_char>(size);
        const guarded_part in = fixture.make_guarded_part(values);
        const guarded_part signs = fixture.make_guarded_part(flags);
        std::vector<T> expected;
        for (const bool is_selected : {true, false}) {
            for (std::size_t i = 0; i < size; ++i)
                if ((flags[i] > 0) == is_selected) expected.push_back(values[i]);
            const guarded_part out = fixture.make_guarded_part(std::vector<T>(expected.size()));
            require_ok(is_selected ? fixture.algorithms.copy_if(fixture.queue, in.get_part(), out.get_part(),
                                                                "s[i] > 0", clx::arg("s", signs.get_part()))
                                   : fixture.algorithms.partition(fixture.queue, in.get_part(), out.get_part(),
                                                                  "s[i] > 0", clx::arg("s", signs.get_part())));
            CHECK(has_same_bits(out.read(fixture.queue), expected));
        }
    }
}

/// A key occupies at least a uint in a tile.
template <class T>
using key_slot = std::conditional_t<sizeof(T) == 8, cl_ulong, cl_uint>;

template <class T>
void check_sort(algorithm_fixture& fixture, T /*tag*/) {
    clx::sort_order direction = clx::ascending;
    std::vector<std::size_t> sizes = fixture.make_sizes<key_slot<T>>(&internal::tuning::sort);
    for (const std::size_t limit : {get_small_sort_size(fixture.table, sizeof(T)), fixture.table.short_sort_size})
        sizes.insert(sizes.end(), {limit, limit + 1});
    for (const std::size_t size : sizes) {
        CAPTURE(size);
        direction = direction == clx::ascending ? clx::descending : clx::ascending;
        const std::vector<T> keys = make_keys<T>(fixture, size);
        const guarded_part sorted = fixture.make_guarded_part(keys);
        require_ok(fixture.algorithms.sort(fixture.queue, sorted.get_part(), direction));
        CHECK(has_same_bits(sorted.read(fixture.queue), gather(keys, get_sorted_order(keys, direction))));
    }
}

template <class T, class V>
void check_sort_by_key(algorithm_fixture& fixture, std::size_t size, clx::sort_order direction) {
    CAPTURE(size);
    const std::vector<T> keys = make_keys<T>(fixture, size);
    std::vector<V> values(size);
    for (std::byte& value_byte : std::as_writable_bytes(std::span(values)))
        value_byte = static_cast<std::byte>(fixture.random());
    const guarded_part sorted = fixture.make_guarded_part(keys);
    const guarded_part sorted_values = fixture.make_guarded_part(values);
    require_ok(fixture.with_input(sorted, [&](const auto& key_input) {
        return fixture.algorithms.sort_by_key(fixture.queue, key_input, sorted_values.get_part(), direction);
    }));
    const std::vector<cl_uint> order = get_sorted_order(keys, direction);
    CHECK(has_same_bits(sorted.read(fixture.queue), fixture.uses_computed_input ? keys : gather(keys, order)));
    CHECK(has_same_bits(sorted_values.read(fixture.queue), gather(values, order)));
}

TEST_CASE("transform: binary, in place") {
    for_each_type<double>(path_set::device,
                          [](algorithm_fixture& fixture, auto tag) { check_transform(fixture, tag); });
}

TEST_CASE("sum: matches std::accumulate") {
    for_each_type<cl_long>(path_set::device, [](algorithm_fixture& fixture, auto tag) { check_sum(fixture, tag); });
}

TEST_CASE("sum and dot: wider result type") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        for (const std::size_t size : fixture.make_sizes<cl_uchar>(&internal::tuning::reduce)) {
            CAPTURE(size);
            const std::vector<cl_uchar> xs = fixture.make_values<cl_uchar>(size);
            const std::vector<cl_uchar> ys = fixture.make_values<cl_uchar>(size);
            CHECK(require_ok(fixture.algorithms.dot<cl_ulong>(fixture.queue, test::create_buffer(xs),
                                                              test::create_buffer(ys))) ==
                  std::inner_product(xs.begin(), xs.end(), ys.begin(), cl_ulong{0}));
        }
    });
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    CHECK(require_ok(fixture.algorithms.sum<cl_long>(
              fixture.queue, test::create_buffer(std::vector<cl_short>(2500, -30000)))) == -75000000);
    const std::size_t size = test::is_driver("Oclgrind") ? 999 : 17000000; // the second overflows 32 bits
    CHECK(require_ok(fixture.algorithms.sum<cl_ulong>(
              fixture.queue, test::create_buffer(std::vector<cl_uchar>(size, 255)))) == cl_ulong{255} * size);
}

TEST_CASE("dot: cl_char wraps around") {
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    const auto xs = test::create_buffer(std::vector<cl_char>(5001, -7));
    const auto ys = test::create_buffer(std::vector<cl_char>(5001, 29));
    CHECK(require_ok(fixture.algorithms.dot<cl_char>(fixture.queue, xs, ys)) == static_cast<cl_char>(-7 * 29 * 5001));
}

TEST_CASE("sum: float accuracy and determinism") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "2^25 elements are too many for a simulator");
    constexpr std::size_t size = std::size_t{1} << 25U;
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    const auto in = require_ok(clx::buffer<float>::create(test::get_context(), size));
    for (const float value : {0.1F, 1.0F, 1.9999F}) {
        require_ok(in.fill(fixture.queue, value));
        CHECK(std::abs((double{require_ok(fixture.algorithms.sum(fixture.queue, in))} / (double{value} * size)) - 1) <
              1e-5);
    }
    std::vector<float> noise(300001);
    for (float& value : noise)
        value = std::ldexp(static_cast<float>(fixture.random() % 2001) - 1000, static_cast<int>(fixture.random() % 30));
    const auto noisy = test::create_buffer(noise);
    const auto first = std::bit_cast<cl_uint>(require_ok(fixture.algorithms.sum(fixture.queue, noisy)));
    for (int i = 0; i < 5; ++i)
        CHECK(std::bit_cast<cl_uint>(require_ok(fixture.algorithms.sum(fixture.queue, noisy))) == first);
}

TEST_CASE("min and max: first extremum") {
    for_each_type<cl_short>(path_set::device,
                            [](algorithm_fixture& fixture, auto tag) { check_extremes(fixture, tag); });
}

TEST_CASE("min and max: infinities, NaNs and signed zeros") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const float inf = std::numeric_limits<float>::infinity();
        const float nan = std::numeric_limits<float>::quiet_NaN();
        const auto make_input = [](float rest, float first, float second) {
            std::vector<float> values(2500, rest);
            values[3] = first; // a later lane, and a later work-item, than that of the second
            values[1024] = second;
            return test::create_buffer(values);
        };
        CHECK(require_ok(fixture.algorithms.min(fixture.queue, make_input(inf, inf, inf))) == inf);
        CHECK(require_ok(fixture.algorithms.min(fixture.queue, make_input(nan, inf, -inf))) == -inf);
        CHECK(std::isnan(require_ok(fixture.algorithms.min(fixture.queue, make_input(nan, nan, nan)))));
        CHECK(std::signbit(require_ok(fixture.algorithms.min(fixture.queue, make_input(1, -0.0F, 0.0F)))));
        CHECK_FALSE(std::signbit(require_ok(fixture.algorithms.min(fixture.queue, make_input(1, 0.0F, -0.0F)))));
        CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, make_input(-inf, -inf, -inf))) == 0);
        CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, make_input(nan, -inf, -inf))) == 3);
        CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, make_input(0, nan, inf))) == 1024);
        CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, make_input(nan, nan, nan))) == 0);
    });
}

TEST_CASE("reduce and scan: non-commutative operation") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        check_operation(fixture, 0x00030007U, composition, compose, clx::arg("mask", 0xFFFFU));
    });
}

TEST_CASE("reduce: several batches of partial results for each work-item") {
    SKIP_UNLESS(sizeof(void*) == 8 || !test::is_driver("Portable") ||
                    !require_ok(test::get_device().info<CL_DRIVER_VERSION>()).starts_with("6."),
                "32-bit PoCL 6's compiler aborts on this portable kernel, which a CPU does not get");
    internal::tuning table = small_portable;
    table.reduce = {32, 16, 300};
    algorithm_fixture fixture(table);
    for (const std::size_t span_count : {33U, 290U}) {
        CAPTURE(span_count);
        std::vector<cl_uint> values = fixture.make_values<cl_uint>(span_count * 128);
        for (cl_uint& value : values) value |= 0x10000U; // odd factors are invertible
        CHECK(require_ok(fixture.algorithms.reduce(fixture.queue, test::create_buffer(values), 0x30005U, composition,
                                                   clx::arg("mask", 0xFFFFU))) ==
              std::accumulate(values.begin(), values.end(), 0x30005U, compose));
    }
}

TEST_CASE("reduce and scan: 64-byte structs") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        check_operation(fixture, fixture.make_values<affine_maps>(1)[0], map_composition, compose_maps);
    });
}

struct interval {
    cl_int2 first, last;
};
CLX_STRUCT(interval, first, last)

TEST_CASE("algorithms: structs aligned below a wide load") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const auto join = [](const interval& a, const interval& b) { return interval{a.first, b.last}; };
        check_operation(fixture, fixture.make_values<interval>(1)[0], "(interval){a.first, b.last}", join);
        using pair = std::array<cl_int, 2>;
        check_moves<pair>(fixture, fixture.make_sizes<pair>(&internal::tuning::select));
    });
}

TEST_CASE("sum and scan: vectors") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        check_sum(fixture, cl_float4{});
        check_scans(fixture, cl_short2{});
#ifdef CLX_TEST_ALL_TYPES
        check_sum(fixture, cl_char16{});
        check_sum(fixture, cl_long16{});
        check_scans(fixture, cl_float8{});
        const auto pixels = test::create_buffer(std::vector<cl_uchar4>(1000, {{1, 2, 3, 255}}));
        CHECK(require_ok(fixture.algorithms.sum<cl_uint4>(fixture.queue, pixels)).s[3] == 255000);
#endif
    });
}

TEST_CASE("find_if and count_if: match the standard library") {
    for_each_type<cl_int>(path_set::device,
                          [](algorithm_fixture& fixture, auto tag) { check_find_and_count(fixture, tag); });
}

TEST_CASE("partition: stability") {
    for_each_type<cl_short>(path_set::device,
                            [](algorithm_fixture& fixture, auto tag) { check_partition(fixture, tag); });
}

TEST_CASE("copy_if and partition: opaque elements") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        using unaligned_type = std::array<cl_int, 7>;
        check_moves<unaligned_type>(fixture, fixture.make_sizes<unaligned_type>(&internal::tuning::select));
#ifdef CLX_TEST_ALL_TYPES
        check_moves<affine_maps>(fixture, fixture.make_sizes<affine_maps>(&internal::tuning::select));
        check_moves<std::array<char, 3>>(fixture, {1, 4097, 70001});
        check_moves<std::array<float, 8>>(fixture, {1, 4097, 70001});
        check_moves<std::array<char, 701>>(fixture, {1, 4097});
#endif
    });
}

TEST_CASE("scan: matches the standard library") {
    for_each_type<float>(path_set::device, [](algorithm_fixture& fixture, auto tag) { check_scans(fixture, tag); });
}

TEST_CASE("scan: accumulates in the output type") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const std::vector<cl_uchar> values = fixture.make_values<cl_uchar>(1777);
        std::vector<cl_uint> expected(values.size());
        const auto out = test::create_buffer(expected);
        require_ok(fixture.algorithms.exclusive_scan(fixture.queue, test::create_buffer(values), out));
        std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0U);
        CHECK(has_same_bits(require_ok(out.read(fixture.queue)), expected));
    });
}

TEST_CASE("copy_if: stability and untouched tail") {
    for_each_type<float, cl_uchar>(path_set::device,
                                   [](algorithm_fixture& fixture, auto tag) { check_copy_if(fixture, tag); });
}

TEST_CASE("copy_if: output capacity overflow") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        const auto in = test::create_buffer(test::iota<float>(3000));
        const auto parent_buffer = test::create_buffer(std::vector<float>(3000, -1));
        test::expect_error(fixture.algorithms.copy_if(fixture.queue, in, require_ok(parent_buffer.slice(0, 777)),
                                                      "x <= limit", clx::arg("limit", 1999.0F)),
                           CL_INVALID_VALUE, {"capacity of 777", "2000 satisfy"});
        std::vector<float> expected = test::iota<float>(777);
        expected.resize(3000, -1);
        CHECK(has_same_bits(require_ok(parent_buffer.read(fixture.queue)), expected));
        CHECK(require_ok(fixture.algorithms.copy_if(fixture.queue, in, require_ok(parent_buffer.slice(0, 0)),
                                                    "x <= limit", clx::arg("limit", -1.0F))) == 0);
    });
}

TEST_CASE("sort: stability, signed zeros and NaNs") {
    for_each_type<float, cl_long>(path_set::device,
                                  [](algorithm_fixture& fixture, auto tag) { check_sort(fixture, tag); });
}

TEST_CASE("sort_by_key: stability in both orders") {
    for_each_type<cl_short>(path_set::all, []<class T>(algorithm_fixture& fixture, T /*tag*/) {
        for (const std::size_t size : fixture.make_sizes<key_slot<T>>(&internal::tuning::sort_by_key))
            check_sort_by_key<T, cl_uint>(fixture, size, size % 2 == 0 ? clx::ascending : clx::descending);
    });
}

TEST_CASE("sort_by_key: skipped passes") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        const std::vector<std::size_t> sizes = fixture.make_sizes<cl_uint>(&internal::tuning::sort_by_key);
        for (const std::size_t size : {std::size_t{17}, sizes[8]}) {
            for (const cl_uint varying : {0U, 0xFFU, 0x3FFFFU, 0xFF0000FFU, 0xFFFF0100U}) {
                CAPTURE(size);
                CAPTURE(varying);
                std::vector<cl_uint> keys = fixture.make_values<cl_uint>(size);
                for (cl_uint& key : keys) key = (key & varying) ^ 0x12345678U;
                // A single differing key must prevent skipping a pass.
                if (varying == 0xFFU) keys.back() ^= 0x10000U;
                const clx::sort_order direction = fixture.random_below(2) == 0 ? clx::ascending : clx::descending;
                const guarded_part sorted = fixture.make_guarded_part(keys);
                const guarded_part sorted_values = fixture.make_guarded_part(test::iota<cl_uint>(size));
                require_ok(fixture.algorithms.sort_by_key(fixture.queue, sorted.get_part(), sorted_values.get_part(),
                                                          direction));
                const std::vector<cl_uint> order = get_sorted_order(keys, direction);
                CHECK(has_same_bits(sorted.read(fixture.queue), gather(keys, order)));
                CHECK(has_same_bits(sorted_values.read(fixture.queue), order));
            }
        }
    });
}

TEST_CASE("sort_by_key: opaque values over many spans") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        check_sort_by_key<cl_char, std::array<cl_short, 3>>(fixture, 5500, clx::descending);
#ifdef CLX_TEST_ALL_TYPES
        check_sort_by_key<float, cl_double4>(fixture, 300001, clx::ascending);
        check_sort_by_key<cl_ulong, cl_uchar>(fixture, 300001, clx::descending);
#endif
    });
}

TEST_CASE("sort_by_key: large values") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "megabytes of values are too many for a simulator");
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    check_sort_by_key<cl_uchar, std::array<char, 701>>(fixture, 14000, clx::ascending);
}

TEST_CASE("algorithms: portable span length limit") {
    SKIP_UNLESS(test::is_driver("rusticl") || (is_wide_test() && !test::is_driver("Oclgrind")),
                "only llvmpipe has the limit");
    algorithm_fixture fixture(small_portable);
    get_workspace(fixture.algorithms).programs.table.reduce.max_spans = 1;
    const std::size_t size = 9000001; // one span would have more tiles than llvmpipe allows iterations for
    CHECK(require_ok(fixture.algorithms.sum(fixture.queue, test::create_buffer(std::vector<cl_long>(size, 1)))) ==
          size);
}

TEST_CASE("algorithms: default tuning in a simulator") {
    SKIP_UNLESS(test::is_driver("Oclgrind"), "the other cases run this device's own tuning");
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    const std::vector<cl_uint> values = fixture.make_values<cl_uint>(4999);
    std::vector<cl_uint> expected(values.size());
    const auto in = test::create_buffer(values);
    const auto out = test::create_buffer(expected);

    require_ok(fixture.algorithms.inclusive_scan(fixture.queue, in, out));
    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    CHECK(has_same_bits(require_ok(out.read(fixture.queue)), expected));
    const auto end = std::copy_if(values.begin(), values.end(), expected.begin(), [](cl_uint x) { return x % 3 != 0; });
    CHECK(require_ok(fixture.algorithms.copy_if(fixture.queue, in, out, "x % 3")) ==
          static_cast<std::size_t>(end - expected.begin()));
    CHECK(has_same_bits(require_ok(out.read(fixture.queue)), expected));
    check_sort_by_key<cl_short, cl_uint>(fixture, values.size(), clx::ascending);
}

TEST_CASE("algorithms: over 2^32 elements") {
    const cl_ulong element_count = (cl_ulong{1} << 32U) + 70001;
    SKIP_UNLESS(is_wide_test() && sizeof(std::size_t) == 8 &&
                    require_ok(test::get_device().info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()) >= element_count,
                "it needs CLX_TEST_WIDE=1, and two buffers of over 4 GiB");
    const auto size = static_cast<std::size_t>(element_count);
    for (const path kernels : {get_device_path(), path::portable}) {
        algorithm_fixture fixture(internal::get_default_tuning(kernels));
        const auto in = require_ok(clx::buffer<cl_uchar>::create(test::get_context(), size));
        const auto out = require_ok(clx::buffer<cl_uchar>::create(test::get_context(), size));
        const auto read_last_three = [&] {
            std::vector<cl_uchar> tail(3);
            require_ok(out.read(fixture.queue, tail, size - 3));
            return tail;
        };
        require_ok(fixture.algorithms.transform(fixture.queue, in, in, "1"));
        require_ok(in.write(fixture.queue, std::vector<cl_uchar>{9}, size - 2));
        CHECK(require_ok(fixture.algorithms.sum<cl_ulong>(fixture.queue, in)) == element_count + 8);
        CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, in)) == size - 2);
        CHECK(require_ok(fixture.algorithms.reduce(fixture.queue, in, 0, "b > 1 ? b : a")) == 9);
        require_ok(fixture.algorithms.transform(fixture.queue, in, out, "x + 1"));
        CHECK(require_ok(fixture.algorithms.count_if(fixture.queue, out, "x == 2")) == size - 1);
        CHECK(read_last_three() == std::vector<cl_uchar>{2, 10, 2});
        require_ok(fixture.algorithms.inclusive_scan(fixture.queue, in, out));
        CHECK(read_last_three() == std::vector<cl_uchar>{(70001 - 2) % 256, (70001 + 7) % 256, (70001 + 8) % 256});
        CHECK(require_ok(fixture.algorithms.copy_if(fixture.queue, in, out, "x > 0")) == size);
        CHECK(read_last_three() == std::vector<cl_uchar>{1, 9, 1});
        test::expect_error(fixture.algorithms.sort(fixture.queue, out), CL_INVALID_BUFFER_SIZE,
                           {"at most 4294967295 keys"});
        const auto largest_slice = require_ok(out.slice(0, 0xFFFFFFFF));
        require_ok(largest_slice.fill(fixture.queue, 7, 5, 2));
        require_ok(fixture.algorithms.sort(fixture.queue, largest_slice));
        CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, largest_slice)) == largest_slice.size() - 2);
    }
}

} // namespace algorithms_test
