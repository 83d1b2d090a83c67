// The work-groups of a launch that are simulated. Each sample is a smaller launch, in which groups keep their real ids.
//
// Sample 0 has the first two and the last two groups of each dimension, because index errors occur at the boundaries.
// Each later sample is a sparse ruler along one dimension: about 2 sqrt(n) of its n groups, among which every distance
// up to n occurs. If an affine index maps two work-items to one element, as a wrong row stride does, it does so for
// every pair at that distance, so the ruler contains such a pair.
#pragma once

#include "manifest.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace clx::tools::replay {

/// One dimension. It selects the first `head_count` groups, and `tail_count` groups that are `step` apart and end at
/// `last_group`.
struct sampled_axis {
    std::size_t offset = 0;
    std::size_t global = 1;
    std::size_t local = 1;
    std::size_t head_count = 1;
    std::size_t tail_count = 0;
    std::size_t step = 1;
    std::size_t last_group = 0;

    [[nodiscard]] std::size_t get_group_count() const noexcept { return ((global - 1) / local) + 1; }
    [[nodiscard]] std::size_t get_sampled_count() const noexcept { return head_count + tail_count; }
    [[nodiscard]] std::size_t get_real_group(std::size_t sampled) const noexcept {
        return sampled < head_count ? sampled : last_group - ((get_sampled_count() - 1 - sampled) * step);
    }
    [[nodiscard]] std::size_t get_real_id(std::size_t sampled) const noexcept {
        return offset + (get_real_group(sampled / local) * local) + (sampled % local);
    }
    /// The last group of a non-uniform launch is smaller than `local`.
    [[nodiscard]] std::size_t get_group_size(std::size_t group) const noexcept {
        return std::min(local, global - (group * local));
    }
    [[nodiscard]] std::size_t get_sampled_size() const noexcept {
        return ((get_sampled_count() - 1) * local) + get_group_size(get_real_group(get_sampled_count() - 1));
    }
    [[nodiscard]] bool has_group(std::size_t group) const noexcept {
        return group < head_count ||
               (group <= last_group && (last_group - group) % step == 0 && (last_group - group) / step < tail_count);
    }
};

using sample = std::array<sampled_axis, 3>;

/// If the driver chose the local size, this chooses the largest divisor of the global size up to a default. Where that
/// is small, more groups are selected.
inline sample make_boundary_sample(const manifest& launch) {
    constexpr triple default_sizes[] = {{256, 1, 1}, {16, 16, 1}, {8, 4, 2}};
    sample axes{};
    std::size_t remaining_size = launch.max_group_size;
    for (std::size_t d = 0; d < launch.dimensions.size(); ++d) {
        const captured_dimension& dimension = launch.dimensions[d];
        sampled_axis& axis = axes[d] = {dimension.offset, dimension.global, dimension.local};
        std::size_t count_per_end = 2;
        if (axis.local == 0) {
            const std::size_t preferred_size = default_sizes[launch.dimensions.size() - 1][d];
            axis.local = std::max(std::min({preferred_size, remaining_size, dimension.max_local}), std::size_t{1});
            while (axis.global % axis.local != 0) --axis.local;
            count_per_end = 2 * preferred_size / axis.local;
            remaining_size /= axis.local;
        }
        axis.head_count = std::min(count_per_end, axis.get_group_count());
        axis.tail_count = std::min(count_per_end, axis.get_group_count() - axis.head_count);
        axis.last_group = axis.get_group_count() - 1;
    }
    return axes;
}

/// In the other dimensions it has the first two work-items, which are in adjacent rows. If the ruler would exceed
/// `max_item_count`, it covers only the shorter distances.
inline sample make_ruler_sample(sample axes, std::size_t dimension) {
    constexpr std::size_t max_item_count = 8192;
    std::size_t max_mark_count = max_item_count / axes[dimension].local;
    for (std::size_t d = 0; d < axes.size(); ++d) {
        if (d == dimension) continue;
        axes[d].head_count = axes[d].local == 1 && axes[d].global > 1 ? 2 : 1;
        axes[d].tail_count = 0;
        max_mark_count /= axes[d].get_sampled_size();
    }
    sampled_axis& ruler = axes[dimension];
    std::size_t step = 2;
    while (step * step < ruler.get_group_count() && 2 * step < max_mark_count) ++step;
    ruler.head_count = ruler.step = step;
    ruler.last_group = std::min(ruler.get_group_count() - 1, step * step);
    ruler.tail_count = ruler.last_group / step;
    return axes;
}

inline std::vector<sample> make_samples(const manifest& launch) {
    const sample boundaries = make_boundary_sample(launch);
    std::vector<sample> samples{boundaries};
    for (std::size_t d = 0; d < boundaries.size(); ++d)
        if (boundaries[d].get_sampled_count() < boundaries[d].get_group_count())
            samples.push_back(make_ruler_sample(boundaries, d));
    return samples;
}

inline std::uint64_t count_sampled_items(const sample& axes) noexcept {
    return std::uint64_t{axes[0].get_sampled_size()} * axes[1].get_sampled_size() * axes[2].get_sampled_size();
}

/// Returns the number of work-items that are in at least one of `samples`.
inline std::uint64_t count_distinct_items(std::span<const sample> samples) {
    std::uint64_t item_count = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const auto& [x, y, z] = samples[i];
        const std::size_t slice_size = x.get_sampled_count() * y.get_sampled_count();
        for (std::size_t index = 0; index < slice_size * z.get_sampled_count(); ++index) {
            const triple group{x.get_real_group(index % x.get_sampled_count()),
                               y.get_real_group(index % slice_size / x.get_sampled_count()),
                               z.get_real_group(index / slice_size)};
            const auto has_group = [&](const sample& axes) {
                return axes[0].has_group(group[0]) && axes[1].has_group(group[1]) && axes[2].has_group(group[2]);
            };
            if (std::ranges::none_of(samples.first(i), has_group))
                item_count += x.get_group_size(group[0]) * y.get_group_size(group[1]) * z.get_group_size(group[2]);
        }
    }
    return item_count;
}

} // namespace clx::tools::replay
