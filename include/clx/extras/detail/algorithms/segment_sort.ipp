// segmented_sort and segmented_sort_by_key: a stable merge sort. segment_sort_tiles.hpp sorts every segment that fits
// in a tile, and the pieces of the longer ones. Each pass then merges pairs of runs in all the long segments at once.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/merge_sort_operands.hpp>
#include <clx/extras/detail/algorithms/segment_offsets.hpp>
#include <clx/extras/detail/algorithms/segment_sort_tiles.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// In a pass, there are `entry_count` marks a tile apart, and `span` is the number of pieces in a run.
inline constexpr std::string_view segment_passes_code = R"CL(
// The pieces of a long segment that starts between marks `m` and `m + 1` are the tiles from `2 * m` on. No two segments
// then share a tile, and the segment of tile `t` contains mark `t / 2 + 1`. Other tiles are empty.
#define TILE_COUNT (2UL * entry_count)
typedef struct {
    clx_ranges runs;
    ulong start;
} clx_piece;

// A segment takes an even number of passes, so that it ends in the caller's buffers. Its last may only copy.
INLINE clx_piece clx_get_piece(ulong tile, PARAMETERS) {
    const clx_mark mark = MARKS[min(tile / 2 + 1, (ulong)entry_count)];
    const uint length = mark.end - mark.start, piece_count = length / MERGE_TILE + (length % MERGE_TILE != 0);
    const ulong index = tile - 2 * ((mark.start - (uint)summary->s3) / MERGE_TILE);
    clx_piece piece = {{0, 0, 0, 0}, 0};
    if (index < piece_count && piece_count > (pass == WRITES_ALTERNATE ? span : span / 2)) {
        piece.runs = clx_get_run_pair(mark.start + (index & -(2 * span)) * MERGE_TILE, span * MERGE_TILE, mark.end);
        piece.start = mark.start + index * MERGE_TILE;
    }
    return piece;
}
#define GET_INPUTS(tile) clx_get_piece(tile, ARGUMENTS).runs
#define GET_OUTPUT_START(tile) clx_get_piece(tile, ARGUMENTS).start
#define REPORT_CROSSING() atomic_or(&HAS_CROSSING, 1)

INLINE void clx_merge_pieces_body(STORAGE_PARAMETER PARAMETERS) {
    clx_ranges ranges = TILE_RANGES[GROUP_ID];
    const ulong start = GET_OUTPUT_START(GROUP_ID), count = RANGES_SIZE(ranges);
    if (count == 0) return;
    if (HAS_CROSSING) ranges = clx_get_run_pair(start, count, start + count);
    clx_merge_tile(ranges, start, STORAGE_ARGUMENT ARGUMENTS);
}
)CL";

inline void write_segmented_sort(const algorithm_spec& spec, program_writer& writer) {
    add_merge_sort_functions(spec, writer);
    add_offset_summary(writer);
    writer.append(segment_marks_code);
    writer.append(writer.get_path() == path::cpu ? cpu_sort_pieces_code : gpu_sort_pieces_code);
    writer.append(segment_passes_code);
    add_partition(writer);
    writer.add_kernel("clx_find_marks");
    writer.add_kernel("clx_sort_pieces", "clx_piece_storage");
    writer.add_kernel("clx_merge_pieces", "clx_merge_storage");
}

/// The size of a clx_mark.
inline constexpr std::size_t mark_bytes = 16;

/// Enqueues the check of the offsets and the sort of the pieces, and returns the scratch of the marks.
inline result<any_buffer> enqueue_piece_sort(call& current_call, const kernel_launcher& launcher,
                                             segment_offsets& segments) {
    const built_program& compiled = launcher.get_program();
    const std::size_t max_range_count = 2 * (std::max<std::size_t>)(divide_up(launcher.size(), compiled.tile_size), 1);
    CLX_TRY_ASSIGN(const bytes* const marks,
                   current_call.reserve(scratch::partials, (max_range_count + 2) * mark_bytes));
    CLX_TRY(segments.enqueue_check(max_range_count));
    const bool finds_own_marks = !segments.has_summary() || has_few_tiles(current_call, launcher);
    const launch_arguments arguments{any_buffer(*marks), cl_ulong{finds_own_marks}};
    if (!finds_own_marks)
        CLX_TRY(launcher.launch_step("clx_find_marks",
                                     divide_up(max_range_count + 1, compiled.config.policy.group_size), arguments));
    CLX_TRY(launcher.launch_step("clx_sort_pieces", max_range_count, arguments));
    return arguments.scratch;
}

/// Enqueues the passes that merge the sorted pieces of the segments of `summary` that are longer than a tile.
inline result<void> enqueue_piece_merges(const kernel_launcher& launcher, const any_buffer& marks,
                                         const offset_summary& summary) {
    const std::size_t tile_size = launcher.get_program().tile_size;
    const auto max_length = static_cast<std::size_t>(summary.max_segment_length);
    const std::size_t mark_count =
        divide_up(static_cast<std::size_t>(summary.last_offset - summary.first_offset), tile_size);
    launch_arguments arguments{.scratch = marks, .entry_count = static_cast<cl_uint>(mark_count)};
    for (arguments.span = 1; arguments.span < divide_up(max_length, tile_size);) {
        for (const cl_uint buffers : {writes_alternate, reads_alternate}) {
            arguments.pass = buffers;
            CLX_TRY(launch_partition(launcher, arguments, 2 * mark_count));
            CLX_TRY(launcher.launch_step("clx_merge_pieces", 2 * mark_count, arguments));
            arguments.span *= 2;
        }
    }
    return {};
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> segmented_sort(call& current_call, const operand& offsets, const operand& keys,
                                                       const operand& values, const key_order& order) {
    segment_offsets segments(current_call, offsets, keys.size(), "buffer of keys");
    const cl_ulong segment_count = segments.get_segment_count();
    algorithm_spec spec("segmented_sort", write_segmented_sort, &tuning::segmented_sort);
    spec.max_index = offsets.size();
    spec.bind("offsets", "offsets", offsets, use::unsized_input);
    spec.bind("segment_count", make_value_operand(segment_count));
    CLX_TRY(bind_merge_sort(current_call, spec, keys, values, order));
    if (segments.is_empty()) return segments.end_empty_call();
    CLX_TRY(segments.bind_summary(spec));
    CLX_TRY_ASSIGN(kernel_launcher launcher, prepare_with_tile_ranges(current_call, spec, 2));
    const std::size_t tile_size = launcher.get_program().tile_size;
    CLX_TRY(begin_merge_sort(current_call, spec, launcher, keys));
    CLX_TRY_ASSIGN(const any_buffer marks, enqueue_piece_sort(current_call, launcher, segments));

    // The longest segment determines the remaining launches.
    CLX_TRY_ASSIGN(const offset_summary summary, segments.read_summary());
    if (summary.max_segment_length <= (spec["indices"] ? 1 : tile_size)) return {};
    CLX_TRY(current_call.resume());
    CLX_TRY_ASSIGN(launcher, kernel_launcher::prepare(current_call, spec));
    CLX_TRY(enqueue_piece_merges(launcher, marks, summary));
    if (spec["indices"]) CLX_TRY(move_large_elements(spec, launcher, "clx_gather_elements"));
    CLX_TRY(segments.read_summary());
    return {};
}

} // namespace detail::algorithm
CLX_DETAIL_END
