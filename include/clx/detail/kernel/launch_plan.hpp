// The parts of a launch. One whose width has no large divisor is split into parts that all have large work-groups.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/bounds.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// The preferred work-group size. NVIDIA reports it as the limit of every kernel, and it fills any GPU's SIMD width.
inline constexpr std::size_t default_group_size = 256;

/// Up to this many work-items, groups of 1 still fit on a large GPU at once, and cost less than a second launch.
inline constexpr std::size_t max_unsplit_item_count = 4096;

/// The arguments of one clEnqueueNDRangeKernel. A local size of 0 is left to the driver.
struct launch_part {
    std::size_t offset[3];
    std::size_t global[3];
    std::size_t local[3];
};

using launch_plan = launch_part[4];

CLX_DETAIL_HOT inline std::size_t get_volume(const std::size_t (&sizes)[3]) noexcept {
    return saturating_multiply(saturating_multiply(sizes[0], sizes[1]), sizes[2]);
}

CLX_DETAIL_HOT inline std::size_t get_minimum(std::size_t a, std::size_t b) noexcept {
    return a < b ? a : b;
}

/// Whether no device gains from splitting a launch of `item_count` work-items whose first dimension is `width`.
CLX_DETAIL_HOT inline bool is_never_split(std::size_t width, std::size_t item_count) noexcept {
    return CLX_DETAIL_LIKELY(width % default_group_size == 0) || item_count <= max_unsplit_item_count;
}

} // namespace detail
CLX_DETAIL_END
