// Finds the ranges of A and B that each tile of a merge takes: in a kernel of its own, or for few tiles in each group.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>
#include <clx/extras/detail/algorithms/merge_path.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The kernel that writes the ranges of each tile to TILE_RANGES. GET_INPUTS(tile) returns the ranges of the merge that
/// contains a tile, whose output starts at the index of their `a`. REPORT_CROSSING() runs if splits cross. Where the
/// tiles are not contiguous, TILE_COUNT and GET_OUTPUT_START(tile) describe them.
inline constexpr std::string_view partition_code = R"CL(
#ifndef TILE_COUNT
#define TILE_COUNT ((size + (MERGE_TILE - 1)) / MERGE_TILE)
#define GET_OUTPUT_START(tile) ((tile) * MERGE_TILE)
#endif

INLINE void clx_write_ranges(ulong tile, ulong2 first, ulong2 last, PARAMETERS) {
    if (SPLITS_CROSS(first, last)) REPORT_CROSSING();
    TILE_RANGES[tile] = clx_make_ranges(first, last);
}

#if CPU
INLINE void clx_partition_body(PARAMETERS) {
    const ulong tile = GROUP_ID;
    const clx_ranges inputs = GET_INPUTS(tile);
    const ulong distance = GET_OUTPUT_START(tile) - inputs.a;
    clx_write_ranges(tile, clx_find_split(inputs, distance, ARGUMENTS),
                     clx_find_split(inputs, distance + MERGE_TILE, ARGUMENTS), ARGUMENTS);
}
#else
typedef struct { ulong2 splits[PARTITION_TILES + 1]; } clx_partition_storage;

INLINE void clx_partition_body(local clx_partition_storage* storage, PARAMETERS) {
    const uint lane_count = SPLIT_LANES(PARTITION_TILES + 1), search = LOCAL_ID / lane_count;
    const ulong tile = (ulong)GROUP_ID * PARTITION_TILES + search;
    const clx_ranges inputs = GET_INPUTS(tile);
    const ulong distance = GET_OUTPUT_START(tile) - inputs.a;
    const bool has_search = search <= PARTITION_TILES && tile < TILE_COUNT;
    const ulong2 split = clx_find_split_in_lanes(inputs, has_search ? distance : 0, lane_count, ARGUMENTS);
    if (has_search && LOCAL_ID % lane_count == 0) storage->splits[search] = split;
    SYNC();
    if (search < PARTITION_TILES && tile < TILE_COUNT && LOCAL_ID % lane_count == 0) {
        ulong2 last = (ulong2)(inputs.a_end, inputs.b_end);
        if (distance + MERGE_TILE < RANGES_SIZE(inputs)) last = storage->splits[search + 1];
        clx_write_ranges(tile, storage->splits[search], last, ARGUMENTS);
    }
}
#endif
)CL";

/// GET_RANGES returns the ranges of a group's tile. It reads them from TILE_RANGES or, if `span` is not 0, searches the
/// path itself. With `checks_all`, that search finds every split of the merge, which has at most PARTITION_TILES + 1
/// tiles, and if any cross it returns the tile's own elements, as every other group of that merge does.
inline constexpr std::string_view tile_ranges_code = R"CL(
#if CPU
#define GET_RANGES(tile, checks_all) TILE_RANGES[tile]
#else
#define GET_RANGES(tile, checks_all) clx_get_ranges(tile, checks_all, storage, ARGUMENTS)
INLINE clx_ranges clx_get_ranges(ulong tile, bool checks_all, local clx_merge_storage* storage, PARAMETERS) {
    // The portable kernels keep the barrier below outside any branch.
    if (NVIDIA && span == 0) return TILE_RANGES[tile];
    const clx_ranges inputs = GET_INPUTS(tile);
    const ulong start = tile * MERGE_TILE, first_distance = checks_all ? 0 : start - inputs.a;
    const uint tile_count = checks_all ? (uint)((RANGES_SIZE(inputs) + (MERGE_TILE - 1)) / MERGE_TILE) : 1;
    local ulong2* const splits = storage->path_splits;
    const uint lane_count = SPLIT_LANES(checks_all ? PARTITION_TILES + 1 : 2), search = LOCAL_ID / lane_count;
    const bool has_search = span != 0 && search < tile_count + !checks_all;
    const ulong distance = has_search ? first_distance + (ulong)search * MERGE_TILE : 0;
    const ulong2 split = clx_find_split_in_lanes(inputs, distance, lane_count, ARGUMENTS);
    if (has_search && LOCAL_ID % lane_count == 0) splits[search] = split;
    if (span != 0 && LOCAL_ID == 0 && checks_all) splits[tile_count] = (ulong2)(inputs.a_end, inputs.b_end);
    SYNC();
    if (span == 0) return TILE_RANGES[tile];
    bool has_crossing = false;
    for (uint i = 0; checks_all && i < tile_count; ++i) has_crossing |= SPLITS_CROSS(splits[i], splits[i + 1]);
    const clx_ranges unmerged = {start, min(start + MERGE_TILE, size), start, start};
    const uint index = checks_all ? (uint)((start - inputs.a) / MERGE_TILE) : 0;
    return has_crossing ? unmerged : clx_make_ranges(splits[index], splits[index + 1]);
}
#endif
)CL";

/// Appends the kernel clx_partition, which needs the operand of prepare_with_tile_ranges.
inline void add_partition(program_writer& writer) {
    writer.append(partition_code);
    writer.add_kernel("clx_partition", "clx_partition_storage");
}

/// Binds the scratch for the ranges of each tile to `spec`, which has been checked, and prepares its launcher. There
/// may be `tile_factor` times as many tiles as the elements fill.
inline result<kernel_launcher> prepare_with_tile_ranges(call& current_call, algorithm_spec& spec,
                                                        std::size_t tile_factor = 1) {
    spec.bind("tile_ranges", "scratch", make_stored_operand(type_of<cl_ulong>, {}, 0, 0), use::unsized_output);
    CLX_TRY_ASSIGN(const kernel_launcher launcher, kernel_launcher::prepare(current_call, spec));
    const std::size_t tile_count = (std::max<std::size_t>)(divide_up(spec.size, launcher.get_program().tile_size), 1);
    CLX_TRY_ASSIGN(const bytes* const memory,
                   current_call.reserve(scratch::tile_ranges, tile_factor * tile_count * 4 * sizeof(cl_ulong)));
    spec.bindings.back().operand.memory = any_buffer(*memory);
    return launcher;
}

/// Launches clx_partition, unless `tile_count` is 0.
inline result<void> launch_partition(const kernel_launcher& launcher, const launch_arguments& arguments,
                                     std::size_t tile_count) {
    if (tile_count == 0) return {};
    const std::size_t group_tiles = launcher.get_program().config.kernels == path::cpu ? 1 : partition_group_tiles;
    return launcher.launch_step("clx_partition", divide_up(tile_count, group_tiles), arguments);
}

/// Returns whether there are so few tiles that each group should search for its input itself.
inline bool has_few_tiles(const call& current_call, const kernel_launcher& launcher) noexcept {
    const built_program& compiled = launcher.get_program();
    const std::size_t max_tile_count = max_unpartitioned_tiles_per_unit * current_call.get_limits().compute_units;
    return compiled.config.kernels != path::cpu && (launcher.size() <= compiled.config.policy.short_input.max_size ||
                                                    divide_up(launcher.size(), compiled.tile_size) <= max_tile_count);
}

/// Launches clx_partition for contiguous tiles.
inline result<void> launch_partition(const kernel_launcher& launcher, const launch_arguments& arguments) {
    return launch_partition(launcher, arguments, divide_up(launcher.size(), launcher.get_program().tile_size));
}

} // namespace detail::algorithm
CLX_DETAIL_END
