// The standard library's selections.
#pragma once

#include "selections_indices.hpp"
#include "std_peer.hpp"

namespace bench {

inline const registration std_selections([] {
    for_each_type<std::uint32_t, float>([]<class T>(T) {
        add_std_peer(append_type<T>("top_k"), [](const operands& data) {
            std::partial_sort_copy(par_unseq, data.begin<T>(0), data.end<T>(0), data.begin<T>(2), data.end<T>(2));
        }).normalize_outputs = [](const operands& data, std::uint64_t) {
            std::ranges::copy(find_least_indices(data.begin<T>(0), data.size, data.arrays[3].count),
                              data.begin<std::uint32_t>(3));
        };
        // It reorders its input, so it works on a copy. libstdc++'s parallel version takes quadratic time on equal
        // keys.
        add_std_peer(append_type<T>("nth_element"), [](const operands& data) {
            T* const median = data.begin<T>(1) + (data.size / 2);
            std::copy(par_unseq, data.begin<T>(0), data.end<T>(0), data.begin<T>(1));
            if (*data.begin<T>(1) == *median && *median == *(data.end<T>(1) - 1))
                std::nth_element(data.begin<T>(1), median, data.end<T>(1));
            else
                std::nth_element(par_unseq, data.begin<T>(1), median, data.end<T>(1));
            return *median;
        });
    });
});

} // namespace bench
