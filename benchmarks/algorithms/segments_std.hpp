// A parallel loop over the segments, with the standard library's reduction or sort for each.
#pragma once

#include "std_peer.hpp"

namespace bench {

inline const registration std_segments([] {
    add_std_peer("segmented_reduce", [](const operands& data) {
        const auto* const in = data.begin<std::uint32_t>(1);
        std::transform(std::execution::par, data.begin<int>(0), data.end<int>(0) - 1, data.begin<int>(0) + 1,
                       data.begin<std::uint32_t>(2),
                       [in](int first, int last) { return std::reduce(in + first, in + last); });
    });
    add_std_peer("segmented_sort", [](const operands& data) {
        auto* const keys = data.begin<std::uint32_t>(2);
        std::for_each(std::execution::par, data.begin<int>(0), data.end<int>(0) - 1,
                      [keys](const int& offset) { std::sort(keys + offset, keys + *std::next(&offset)); });
    });
});

} // namespace bench
