// The rules for the range of a launch. The fast path inlines them, so most conditions are decided at compile time.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch_plan.hpp>
#include <clx/ndrange.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// An `empty` range is valid, but nothing is enqueued for it.
enum class range_error : unsigned char {
    none,
    empty,
    invalid_size,
    dimension_count,
    zero_local,
    overflow,
    repeated_rows
};

/// Checks each dimension of `range`, and sets `part` to its padded sizes. `default_local` replaces a missing local
/// size.
CLX_DETAIL_HOT inline range_error resolve_dimensions(const range_sizes& range, const std::size_t (&default_local)[3],
                                                     launch_part& part) noexcept {
    const bool has_local = range.local.count != 0;
    const bool has_offset = range.offset.count != 0;
    if (range.global.is_invalid || range.local.is_invalid || range.offset.is_invalid) return range_error::invalid_size;
    if ((has_local && range.local.count != range.global.count) ||
        (has_offset && range.offset.count != range.global.count))
        return range_error::dimension_count;
    // Not a loop, which would keep `range` and `part` in memory unless the compiler unrolled it.
    const auto resolve_dimension = [&](unsigned d) CLX_DETAIL_HOT {
        const std::size_t local = part.local[d] = has_local ? range.local.values[d] : default_local[d];
        const std::size_t global = range.global.values[d];
        if (local == 0 && (has_local || range.padded)) return range_error::zero_local;
        // If the padding overflows, the size becomes 0, which check_work_items() detects.
        part.global[d] = range.padded ? (global + local - 1) / local * local : global;
        part.offset[d] = range.offset.values[d];
        return has_offset && part.global[d] >= rest - part.offset[d] ? range_error::overflow : range_error::none;
    };
    range_error error = resolve_dimension(0);
    if (error == range_error::none) error = resolve_dimension(1);
    return error == range_error::none ? resolve_dimension(2) : error;
}

/// Checks the number of work-items of `part`, which is resolved from `range`. See launch_traits::is_one_dimensional.
CLX_DETAIL_HOT inline range_error check_work_items(const range_sizes& range, const launch_part& part,
                                                   bool is_one_dimensional) noexcept {
    const std::size_t count = get_volume(part.global);
    if (count - 1 >= rest - 1) return get_volume(range.global.values) == 0 ? range_error::empty : range_error::overflow;
    return is_one_dimensional && count > part.global[0] ? range_error::repeated_rows : range_error::none;
}

} // namespace detail
CLX_DETAIL_END
