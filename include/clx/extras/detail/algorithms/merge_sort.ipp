// The sort with a comparator: a stable merge sort. Each tile is sorted, and then pairs of runs are merged, between the
// caller's buffers and the scratch. The output is a permutation of the input even if the order is inconsistent.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/merge_sort_operands.hpp>

#include <bit>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// `entry_count` is the number of tiles in a run.
inline constexpr std::string_view merge_sort_policy_code = R"CL(
// It is set once splits have crossed, whose ranges would lose elements. From then on, each pass copies its input.
#define HAS_CROSSING (*(global uint*)scratch)
#define REPORT_CROSSING() atomic_or(&HAS_CROSSING, 1)
#define GET_INPUTS(tile)                                                                                               \
    clx_get_run_pair(((tile) & -(2UL * entry_count)) * MERGE_TILE, (ulong)entry_count * MERGE_TILE, size)
)CL";

inline constexpr std::string_view merge_sort_code = R"CL(
INLINE void clx_sort_tiles_body(STORAGE_PARAMETER PARAMETERS) {
    if (GROUP_ID == 0 && LOCAL_ID == 0) HAS_CROSSING = 0;
    const ulong start = (ulong)GROUP_ID * MERGE_TILE;
    clx_sort_tile(start, (uint)min(size - start, (ulong)MERGE_TILE), STORAGE_ARGUMENT ARGUMENTS);
}

INLINE void clx_merge_pass_body(STORAGE_PARAMETER PARAMETERS) {
    const ulong start = (ulong)GROUP_ID * MERGE_TILE;
    clx_ranges ranges = GET_RANGES(GROUP_ID, true);
    if (HAS_CROSSING) ranges = clx_get_run_pair(start, MERGE_TILE, min(start + MERGE_TILE, size));
    clx_merge_tile(ranges, start, STORAGE_ARGUMENT ARGUMENTS);
}
)CL";

inline void write_merge_sort(const algorithm_spec& spec, program_writer& writer) {
    add_merge_sort_functions(spec, writer);
    writer.append(merge_sort_policy_code);
    writer.append(tile_ranges_code);
    writer.append(merge_sort_code);
    add_partition(writer);
    writer.add_kernel("clx_sort_tiles", "clx_merge_storage");
    writer.add_kernel("clx_merge_pass", "clx_merge_storage");
}

/// Sorts `keys`, which may be computed, and `values`, which may be absent. With `closes_call`, the last kernel is the
/// call's last.
inline result<void> launch_merge_sort(call& current_call, const operand& keys, const operand& values,
                                      const key_order& order, bool closes_call) {
    algorithm_spec spec("merge_sort", write_merge_sort, &tuning::merge_sort);
    CLX_TRY(bind_merge_sort(current_call, spec, keys, values, order));
    CLX_TRY_ASSIGN(const kernel_launcher launcher, prepare_with_tile_ranges(current_call, spec));
    CLX_TRY_ASSIGN(const bytes* const flag, current_call.reserve(scratch::partials, sizeof(cl_uint)));
    CLX_TRY(begin_merge_sort(current_call, spec, launcher, keys));
    if (spec.size == 0) return closes_call ? current_call.end() : result<void>();

    const bool gathers = static_cast<bool>(spec["indices"]);
    const bool merges_last = closes_call && !gathers;
    const std::size_t tile_count = divide_up(spec.size, launcher.get_program().tile_size);
    // The first kernel chooses its output so that the last pass writes to the caller's buffers.
    auto remaining_passes = static_cast<cl_uint>(std::bit_width(tile_count - 1));
    launch_arguments arguments{any_buffer(*flag), 0, 1, remaining_passes % 2 == 0 ? 0 : writes_alternate};
    CLX_TRY(launcher.launch_in_series(merges_last && remaining_passes == 0, "clx_sort_tiles", tile_count, arguments));
    for (; remaining_passes > 0; --remaining_passes, arguments.entry_count *= 2) {
        arguments.pass = remaining_passes % 2 == 0 ? writes_alternate : reads_alternate;
        const bool searches_path = 2 * std::size_t{arguments.entry_count} <= partition_group_tiles + 1 &&
                                   has_few_tiles(current_call, launcher);
        arguments.span = cl_ulong{searches_path};
        if (!searches_path) CLX_TRY(launch_partition(launcher, arguments));
        CLX_TRY(
            launcher.launch_in_series(merges_last && remaining_passes == 1, "clx_merge_pass", tile_count, arguments));
    }
    if (!gathers) return {};
    return move_large_elements(spec, launcher, "clx_gather_elements", closes_call);
}

/// Implements sort() for any `order`.
inline result<void> merge_sort(call& current_call, const operand& keys, const operand& values, const key_order& order) {
    return launch_merge_sort(current_call, keys, values, order, true);
}

/// Enqueues the same sort as steps of a call that continues.
inline result<void> enqueue_merge_sort(call& current_call, const operand& keys, const operand& values,
                                       const key_order& order) {
    return launch_merge_sort(current_call, keys, values, order, false);
}

} // namespace detail::algorithm
CLX_DETAIL_END
