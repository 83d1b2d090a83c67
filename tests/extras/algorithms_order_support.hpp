// Keys, orders and sizes for the tests of the algorithms that compare keys.
#pragma once

#include "algorithms_support.hpp"

#include <clx/extras/detail/algorithms/merge_path.hpp>

#include <tuple>

namespace order_test {

using namespace algorithms_test;

enum class channel : cl_short { retail = -1, online, wholesale };

/// 16 bytes, of which 2 are padding.
struct sale {
    channel source;
    float price;
    cl_int2 date;
};
CLX_STRUCT(sale, source, price, date)

/// A key that is compared in a loop, and sorted by index.
struct text_key {
    cl_uchar text[21];
};
CLX_STRUCT(text_key, text)

/// Returns a key of which there are about `distinct_count` different ones.
template <class T>
T make_key(algorithm_fixture& fixture, std::size_t distinct_count) {
    const std::size_t number = fixture.random_below(distinct_count);
    T key;
    std::memset(static_cast<void*>(&key), 0, sizeof key);
    if constexpr (std::is_same_v<T, sale>) {
        key.source = static_cast<channel>(static_cast<int>(number % 3) - 1);
        key.price = make_key<float>(fixture, 7);
        key.date = {{static_cast<cl_int>(number / 3 % 2), -static_cast<cl_int>(number / 6)}};
    } else if constexpr (std::is_same_v<T, text_key>) {
        for (std::size_t i = 0; i < 3; ++i) key.text[10 * i] = static_cast<cl_uchar>(37 * (number >> (4 * i) & 15));
    } else if constexpr (clx::detail::vector_type<T>) {
        for (auto& lane : key.s) lane = make_key<std::remove_reference_t<decltype(lane)>>(fixture, distinct_count);
    } else if constexpr (is_floating<T>) {
        key = number == 1 ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(number) / 2;
        if (fixture.random() % 2 == 0) key = -key;
    } else {
        key = static_cast<T>(number - (distinct_count / 2));
    }
    return key;
}

template <class T>
std::vector<T> make_random_keys(algorithm_fixture& fixture, std::size_t size, std::size_t distinct_count) {
    std::vector<T> keys(size);
    for (T& key : keys) key = make_key<T>(fixture, distinct_count);
    return keys;
}

/// Returns the scalars of `key`, in the order of declaration.
template <class T>
auto get_scalars(const T& key) {
    if constexpr (std::is_same_v<T, sale>)
        return std::array<double, 4>{static_cast<double>(key.source), key.price, static_cast<double>(key.date.s[0]),
                                     static_cast<double>(key.date.s[1])};
    else if constexpr (std::is_same_v<T, text_key>)
        return std::to_array(key.text);
    else if constexpr (clx::detail::vector_type<T>)
        return std::to_array(key.s);
    else
        return std::array{key};
}

/// An order for the device, and the same one for the host.
template <class Less>
struct order_pair {
    clx::ordering device;
    Less host;
};

template <class T>
auto make_member_order(clx::sort_order direction) {
    return order_pair{clx::ordering(direction), [direction](const T& a, const T& b) {
                          return std::ranges::lexicographical_compare(
                              get_scalars(a), get_scalars(b),
                              [&](auto x, auto y) { return is_before(x, y, direction); });
                      }};
}

/// Keys that are equal in this order can still be told apart, which shows whether a call is stable.
inline auto make_date_order() {
    return order_pair{clx::compare("a.date.y * sign < b.date.y * sign", clx::arg("sign", -1)),
                      [](const sale& a, const sale& b) { return a.date.s[1] > b.date.s[1]; }};
}

enum class comparator_mode : cl_int { by_rank, always_true, always_false, random, rarely_wrong };
inline constexpr std::array inconsistent_modes = {comparator_mode::always_true, comparator_mode::always_false,
                                                  comparator_mode::random, comparator_mode::rarely_wrong};

/// Orders indices by their elements of `ranks`, or else inconsistently. It reads `ranks` in every mode, so a simulator
/// reports a comparison of anything but two keys. All modes share one program.
inline clx::ordering make_index_order(const clx::buffer<cl_int>& ranks, comparator_mode mode) {
    return clx::compare("(ranks[a] < ranks[b]) ? mode == 0 || mode == 1 || (mode > 2 && (a * 7919 + b) % period != 0)"
                        "                      : mode == 1 || (mode > 2 && (a * 7919 + b) % period == 0)",
                        clx::arg("ranks", ranks), clx::arg("mode", mode),
                        clx::arg("period", mode == comparator_mode::random ? 2U : 211U));
}

/// Returns sizes round a work-item's share, one tile and several. `requirements` describes the moved elements.
inline std::vector<std::size_t> make_merge_sizes(algorithm_fixture& fixture,
                                                 internal::tile_policy internal::tuning::* policy_member,
                                                 const internal::merge_requirements& requirements) {
    internal::kernel_config config{fixture.table.kernels, fixture.table.*policy_member};
    const std::size_t short_size = config.policy.short_input.max_size;
    if (short_size != 0) config.policy = internal::get_short_input_policy(config.policy);
    const std::size_t tile = internal::get_merge_tile_size(config, requirements);
    std::vector<std::size_t> sizes = {0, 1, 2, 9, 18, tile - 1, tile, tile + 1, (2 * tile) + 1};
    sizes.push_back((4 * tile) + fixture.random_below(tile));
    // More tiles than one group partitions.
    if (is_wide_test() || (tile < 256 && !test::is_driver("Oclgrind"))) sizes.push_back((33 * tile) + 1);
    if (is_wide_test()) sizes.insert(sizes.end(), {2 * tile, 31 * tile, 32 * tile, (70 * tile) - 1});
    if (short_size != 0 && (is_wide_test() || short_size < 10000))
        sizes.insert(sizes.end(), {short_size, short_size + 1});
    return sizes;
}

/// Calls `check(fixture)` on the device's path, with tiles that are small, and so quick to build, except on NVIDIA.
/// With CLX_TEST_WIDE, it calls it on every path.
template <class Check>
void with_small_tiles(Check check) {
    if (is_wide_test() || get_device_path() == path::nvidia) return for_each_path(path_set::device, check);
    algorithm_fixture fixture(get_device_path() == path::cpu && !test::is_driver("Oclgrind") ? small_cpu
                                                                                             : small_portable);
    check(fixture);
}

/// Compares the bytes of keys, except for padding.
template <class T>
bool has_equal_keys(const std::vector<T>& a, const std::vector<T>& b) {
    return std::ranges::equal(a, b, [](const T& x, const T& y) {
        const auto x_scalars = get_scalars(x);
        const auto y_scalars = get_scalars(y);
        return std::ranges::equal(std::as_bytes(std::span(x_scalars)), std::as_bytes(std::span(y_scalars)));
    });
}

} // namespace order_test
