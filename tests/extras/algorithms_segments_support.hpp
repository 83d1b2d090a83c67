// Seeded offsets for the tests of the segmented calls.
#pragma once

#include "algorithms_support.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <vector>

namespace algorithms_test {

enum class segment_shape : unsigned char { single, tiny, near_tile, power_law, mostly_empty };

inline std::size_t make_segment_length(algorithm_fixture& fixture, segment_shape shape, std::size_t size,
                                       std::size_t tile) {
    switch (shape) {
    case segment_shape::single: return size;
    case segment_shape::tiny: return fixture.random_below(17);
    case segment_shape::near_tile: return (tile * (1 + fixture.random_below(2))) + fixture.random_below(3) - 1;
    case segment_shape::power_law:
        return fixture.random_below(std::size_t{1}
                                    << fixture.random_below(1 + static_cast<std::size_t>(std::bit_width(size))));
    case segment_shape::mostly_empty: return fixture.random_below(tile) == 0 ? fixture.random_below(2 * tile) : 0;
    }
    return 0;
}

/// Returns offsets into `size` elements. Half of the time they skip elements at both ends.
template <class Offset>
std::vector<Offset> make_offsets(algorithm_fixture& fixture, segment_shape shape, std::size_t size, std::size_t tile) {
    const std::size_t max_skipped = fixture.random_below(2) * size / 4;
    std::size_t offset = fixture.random_below(max_skipped + 1);
    const std::size_t end = size - fixture.random_below(max_skipped + 1);
    std::vector<Offset> offsets{static_cast<Offset>(offset)};
    do {
        offset = std::min(offset + make_segment_length(fixture, shape, size, tile), end);
        offsets.push_back(static_cast<Offset>(offset));
    } while (offset < end);
    if (shape == segment_shape::mostly_empty) offsets.resize(offsets.size() + tile, static_cast<Offset>(end));
    return offsets;
}

/// Calls `check(size, offsets)` for each shape of segments, and sizes around multiples of `tile`.
template <class Offset, class Check>
void for_each_segmentation(algorithm_fixture& fixture, std::size_t tile, Check check) {
    std::vector<std::size_t> sizes = {0, 1, tile - 1, tile, tile + 1, (4 * tile) + fixture.random_below(3 * tile)};
    if (is_wide_test()) sizes.insert(sizes.end(), {2 * tile, (16 * tile) + 1, (90 * tile) - 1});
    for (const std::size_t size : sizes) {
        for (const segment_shape shape : {segment_shape::single, segment_shape::tiny, segment_shape::near_tile,
                                          segment_shape::power_law, segment_shape::mostly_empty}) {
            if (size <= 1 && shape != segment_shape::single && shape != segment_shape::mostly_empty) continue;
            const int shape_index = static_cast<int>(shape);
            INFO(size, " elements in segments of shape ", shape_index);
            check(size, make_offsets<Offset>(fixture, shape, size, tile));
        }
    }
}

} // namespace algorithms_test
