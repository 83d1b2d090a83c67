// The peers of top_k find only keys. This completes their output, outside the timed job.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace bench {

/// Returns the first `k` indices of a stable sort of the `size` keys.
template <class T>
std::vector<std::uint32_t> find_least_indices(const T* keys, std::size_t size, std::size_t k) {
    std::vector<std::uint32_t> indices(size);
    std::iota(indices.begin(), indices.end(), 0U);
    std::partial_sort(indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(k), indices.end(),
                      [=](std::uint32_t i, std::uint32_t j) { return keys[i] == keys[j] ? i < j : keys[i] < keys[j]; });
    indices.resize(k);
    return indices;
}

} // namespace bench
