// The standard library's sorts and bounds.
#pragma once

#include "std_peer.hpp"

namespace bench {

/// The standard library has no sort by key, so the job sorts pairs, which it first gathers and then scatters.
template <class Key, class Value>
void sort_pairs(const operands& data) {
    using pair = std::pair<Key, Value>;
    static std::vector<pair> pairs;
    pairs.resize(data.size);
    std::transform(par_unseq, data.begin<Key>(0), data.end<Key>(0), data.begin<Value>(2), pairs.begin(),
                   [](const Key& key, const Value& value) { return pair(key, value); });
    std::stable_sort(par_unseq, pairs.begin(), pairs.end(),
                     [](const pair& a, const pair& b) { return a.first < b.first; });
    std::transform(par_unseq, pairs.begin(), pairs.end(), data.begin<Key>(1), [](const pair& a) { return a.first; });
    std::transform(par_unseq, pairs.begin(), pairs.end(), data.begin<Value>(3), [](const pair& a) { return a.second; });
}

inline const registration std_sorts([] {
    for_each_scalar([]<class T>(T) {
        add_std_peer(append_type<T>("sort"),
                     [](const operands& data) { std::sort(par_unseq, data.begin<T>(1), data.end<T>(1)); });
        add_std_peer(append_type<T>("lower_bound"), [](const operands& data) {
            const T* const first = data.begin<T>(0);
            const T* const last = data.end<T>(0);
            std::transform(par_unseq, data.begin<T>(1), data.end<T>(1), data.begin<std::uint32_t>(2), [=](T key) {
                return static_cast<std::uint32_t>(std::lower_bound(first, last, key) - first);
            });
        });
    });
    add_std_peer("sort_struct", [](const operands& data) {
        std::sort(par_unseq, data.begin<int_pair>(1), data.end<int_pair>(1),
                  [](int_pair a, int_pair b) { return std::pair(a.first, a.second) < std::pair(b.first, b.second); });
    });
    add_std_peer("sort_wide_values", &sort_pairs<std::uint32_t, record>);
    add_std_peer("sort_by_key", &sort_pairs<std::uint32_t, std::uint32_t>);
});

} // namespace bench
