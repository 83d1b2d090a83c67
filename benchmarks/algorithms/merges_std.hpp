// The standard library's merges, set operations and sorts with a comparator.
#pragma once

#include "sorts_std.hpp"
#include "std_peer.hpp"

namespace bench {

/// The reference for merge_by_key, which the standard library lacks.
inline void merge_pairs(const operands& data) {
    using word = std::uint32_t;
    for (std::size_t a = 0, b = 0; a + b < data.size;) {
        const bool takes_b =
            a == data.arrays[0].count || (b < data.arrays[1].count && data.begin<word>(1)[b] < data.begin<word>(0)[a]);
        data.begin<word>(2)[a + b] = takes_b ? data.begin<word>(1)[b] : data.begin<word>(0)[a];
        data.begin<word>(5)[a + b] = takes_b ? data.begin<word>(4)[b] : data.begin<word>(3)[a];
        ++(takes_b ? b : a);
    }
}

/// `operation(policy, a_first, a_last, b_first, b_last, out)` returns the end of the output.
template <class Operation>
void add_std_set_peer(std::string key, Operation operation) {
    using word = std::uint32_t;
    add_std_peer(std::move(key), [operation](const operands& data) {
        word* const out = data.begin<word>(2);
        return operation(par_unseq, data.begin<word>(0), data.end<word>(0), data.begin<word>(1), data.end<word>(1),
                         out) -
               out;
    });
}

inline const registration std_merges([] {
    for_each_type<std::uint32_t, float, std::int64_t>([]<class T>(T) {
        add_std_peer(append_type<T>("merge"), [](const operands& data) {
            std::merge(par_unseq, data.begin<T>(0), data.end<T>(0), data.begin<T>(1), data.end<T>(1), data.begin<T>(2));
        });
        add_std_peer(append_type<T>("comparator_sort"),
                     [](const operands& data) { std::stable_sort(par_unseq, data.begin<T>(1), data.end<T>(1)); });
    });
    add_std_peer("comparator_sort_struct", [](const operands& data) {
        std::stable_sort(par_unseq, data.begin<record>(1), data.end<record>(1),
                         [](const record& a, const record& b) { return a.words[1] < b.words[1]; });
    });
    add_reference("merge_by_key", &merge_pairs);
    add_std_peer("comparator_sort_by_key", &sort_pairs<std::uint32_t, std::uint32_t>);
    add_std_set_peer("set_union", [](const auto&... rest) { return std::set_union(rest...); });
    add_std_set_peer("set_intersection", [](const auto&... rest) { return std::set_intersection(rest...); });
    add_std_set_peer("set_difference", [](const auto&... rest) { return std::set_difference(rest...); });
    add_std_set_peer("set_symmetric_difference",
                     [](const auto&... rest) { return std::set_symmetric_difference(rest...); });
});

} // namespace bench
