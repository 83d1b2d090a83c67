// Keys for the tests of the radix sort and the radix selection.
#pragma once

#include "algorithms_order_support.hpp"

namespace radix_test {

using namespace order_test;

/// One word, with padding and less alignment than its size.
struct cell {
    cl_short row;
    cl_uchar layer;
    float weight;
};
CLX_STRUCT(cell, row, layer, weight)

/// Four chunks, with a nested struct in an array, and padding in two of them.
struct itinerary {
    cl_char kind;
    cell stops[2];
    cl_short grid[2][2];
};
CLX_STRUCT(itinerary, kind, stops, grid)

/// Calls `visit` with the corresponding scalars of `a` and `b`, in the order of declaration, until it returns true.
template <class T, class Visit>
bool visit_scalars(const T& a, const T& b, const Visit& visit) {
    const auto visit_members = [&](auto... members) { return (visit_scalars(a.*members, b.*members, visit) || ...); };
    if constexpr (std::is_array_v<T>) {
        for (std::size_t i = 0; i < std::extent_v<T>; ++i)
            if (visit_scalars(a[i], b[i], visit)) return true;
        return false;
    } else if constexpr (std::is_same_v<T, cell>) {
        return visit_members(&cell::row, &cell::layer, &cell::weight);
    } else if constexpr (std::is_same_v<T, itinerary>) {
        return visit_members(&itinerary::kind, &itinerary::stops, &itinerary::grid);
    } else if constexpr (std::is_same_v<T, sale>) {
        return visit_members(&sale::source, &sale::price, &sale::date);
    } else if constexpr (std::is_same_v<T, text_key>) {
        return visit_members(&text_key::text);
    } else if constexpr (clx::detail::vector_type<T>) {
        return visit_scalars(a.s, b.s, visit);
    } else {
        return visit(a, b);
    }
}

/// Returns the indices of `keys` in the order of a stable sort, member by member.
template <class T>
std::vector<cl_uint> get_member_order(const std::vector<T>& keys, clx::sort_order direction) {
    std::vector<cl_uint> order = test::iota<cl_uint>(keys.size());
    std::ranges::stable_sort(order, [&](cl_uint i, cl_uint j) {
        bool precedes = false;
        visit_scalars(keys[i], keys[j], [&](auto a, auto b) {
            precedes = is_before(a, b, direction);
            return precedes || is_before(b, a, direction);
        });
        return precedes;
    });
    return order;
}

/// Compares the bits of keys, except for padding.
template <class T>
bool has_same_scalars(const std::vector<T>& a, const std::vector<T>& b) {
    return std::ranges::equal(a, b, [](const T& x, const T& y) {
        return !visit_scalars(x, y, [](const auto& p, const auto& q) {
            return !std::ranges::equal(std::as_bytes(std::span(&p, 1)), std::as_bytes(std::span(&q, 1)));
        });
    });
}

enum class distribution : unsigned char {
    uniform,      ///< Any bits.
    few_values,   ///< Each byte is one of three, which gives many ties in a prefix, signed zeros and NaNs.
    mostly_equal, ///< Most keys differ from the first in at most one bit.
    all_equal
};

template <class T>
std::vector<T> make_distributed_keys(algorithm_fixture& fixture, std::size_t size, distribution kind) {
    constexpr std::array<std::byte, 4> few_bytes{std::byte{0}, std::byte{0}, std::byte{0x80}, std::byte{0xFF}};
    std::vector<T> keys(size);
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(keys));
    for (std::byte& byte : bytes)
        byte = kind == distribution::few_values ? few_bytes[fixture.random_below(4)]
                                                : static_cast<std::byte>(fixture.random());
    for (std::size_t i = 1; i < size && kind >= distribution::mostly_equal; ++i) {
        const bool may_differ = kind == distribution::mostly_equal;
        if (may_differ && fixture.random_below(9) == 0) continue;
        std::copy_n(bytes.begin(), sizeof(T), bytes.subspan(i * sizeof(T)).begin());
        if (may_differ && fixture.random_below(3) == 0)
            bytes[(i * sizeof(T)) + fixture.random_below(sizeof(T))] ^= std::byte{1} << fixture.random_below(8);
    }
    return keys;
}

/// Calls `check(keys, direction)` for each of `sizes`. It cycles through the distributions and the directions, or in a
/// wide test takes every distribution.
template <class T, class Check>
void for_each_input(algorithm_fixture& fixture, const std::vector<std::size_t>& sizes, Check check) {
    std::size_t input_count = 0;
    for (const std::size_t size : sizes) {
        for (int repetition = 0; repetition < (is_wide_test() ? 4 : 1); ++repetition, ++input_count) {
            const std::size_t kind = input_count % 4;
            const clx::sort_order direction = input_count % 3 == 0 ? clx::descending : clx::ascending;
            INFO("size ", size, ", distribution ", kind, ", direction ", static_cast<int>(direction));
            check(make_distributed_keys<T>(fixture, size, static_cast<distribution>(kind)), direction);
        }
    }
}

} // namespace radix_test
