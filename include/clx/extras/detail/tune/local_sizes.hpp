// The candidate local sizes of a tuning.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch_plan.hpp>
#include <clx/device.hpp>
#include <clx/ndrange.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <tuple>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns the divisors of `extent` up to `limit`, or the powers of two if `is_padded`.
inline std::vector<std::size_t> list_group_extents(std::size_t extent, std::size_t limit, bool is_padded) {
    std::vector<std::size_t> extents;
    for (std::size_t size = 1; size <= limit; ++size)
        if (is_padded ? std::has_single_bit(size) && size / 2 < extent : size <= extent && extent % size == 0)
            extents.push_back(size);
    return extents;
}

/// Returns `range` with each of at most `max_count` local sizes that `target_device` allows. The launch checks the
/// kernel's own limit, because NVIDIA runs larger groups than it reports.
inline result<std::vector<ndrange>> list_candidate_ranges(const device& target_device, const ndrange& range,
                                                          std::size_t max_count, source_location location) {
    using group = std::array<std::size_t, 3>;
    constexpr std::size_t max_useful_size = 8192;
    CLX_TRY_ASSIGN(std::size_t limit, target_device.info<CL_DEVICE_MAX_WORK_GROUP_SIZE>(location));
    CLX_TRY_ASSIGN(std::vector<std::size_t> max_item_sizes,
                   target_device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>(location));
    limit = (std::min)(limit, max_useful_size);
    max_item_sizes.resize(3, 1);
    std::array<std::vector<std::size_t>, 3> extents;
    for (unsigned d = 0; d < 3; ++d)
        extents[d] = list_group_extents(range.global_size(d), (std::min)(limit, max_item_sizes[d]), range.is_padded());

    std::vector<group> groups;
    for (const std::size_t x : extents[0])
        for (const std::size_t y : extents[1])
            for (const std::size_t z : extents[2])
                if (x * y <= limit && x * y * z <= limit) groups.push_back({x, y, z});

    // Prefer rows that are long enough for efficient memory access, then a size near the default.
    const auto get_rank = [](const group& local_size) {
        constexpr std::size_t min_efficient_width = 8;
        const std::size_t size = local_size[0] * local_size[1] * local_size[2];
        const std::size_t distance = 16 * (std::max)(size, default_group_size) / (std::min)(size, default_group_size);
        return std::tuple(min_efficient_width - (std::min)(local_size[0], min_efficient_width), distance, local_size[2],
                          local_size[1], local_size[0]);
    };
    std::sort(groups.begin(), groups.end(), [&](const group& a, const group& b) { return get_rank(a) < get_rank(b); });
    groups.resize((std::min)(groups.size(), max_count));
    std::sort(groups.begin(), groups.end());

    std::vector<ndrange> ranges;
    ranges.reserve(groups.size());
    for (const auto& [x, y, z] : groups)
        ranges.push_back(range.dimensions() == 1   ? range.local(x)
                         : range.dimensions() == 2 ? range.local(x, y)
                                                   : range.local(x, y, z));
    return ranges;
}

} // namespace detail
CLX_DETAIL_END
