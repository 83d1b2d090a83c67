// The first step of a segmented sort. A segment is cut into pieces of MERGE_TILE elements from its start, so only a
// long one has several, and the keys are cut into ranges of whole pieces. A work-group sorts the pieces of one range in
// place.
//
// The ranges follow from marks, which are equally far apart from the first offset on. A range starts with the piece
// that contains a mark, and ends before the one that contains the next. If that is over a tile, its first piece is a
// range of its own.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view segment_marks_code = R"CL(
#define OFFSET(segment) ((uint)offsets_load(segment))

// The segment that contains a mark. Past the last offset, that is an empty one after the last.
typedef struct {
    ulong segment;
    uint start, end;
} clx_mark;
// The scratch starts with the flag of merge_sort.ipp.
#define HAS_CROSSING (*(global uint*)scratch)
#define MARKS ((global clx_mark*)scratch + 1)

// There are `count` marks before the last offset, and one more.
typedef struct { uint first_offset, last_offset, max_segment_length, distance, count; } clx_marking;
#define MARK_POSITION(index)                                                                                           \
    ((uint)min(marking.first_offset + (ulong)(index) * marking.distance, (ulong)marking.last_offset))

// With short segments, closer marks make every range fit in a tile. With an invalid offset, there are none.
#define SPLITS_RANGES(marking) ((marking).max_segment_length > MERGE_TILE / 3)
INLINE clx_marking clx_get_marking(ulong8 checked) {
    clx_marking marking = {(uint)checked.s3, (uint)checked.s4, (uint)checked.s5, MERGE_TILE, 0};
    if (!SPLITS_RANGES(marking)) marking.distance -= marking.max_segment_length;
    if (checked.s0 == 0 && marking.max_segment_length > 1)
        marking.count = (marking.last_offset - marking.first_offset - 1) / marking.distance + 1;
    return marking;
}

// Returns the last segment from `first` through `last` that starts at or before `position`.
INLINE index_t clx_find_segment(uint position, index_t first, index_t last, PARAMETERS) {
    for (index_t count = last - first + 1; count > 1; count -= count / 2)
        first += OFFSET(first + count / 2) <= position ? count / 2 : 0;
    return first;
}

// Returns a later segment, up to `last`, that starts at `position`, which is the end of `segment`. It searches only to
// skip many empty segments, because a search in one work-item delays its whole warp.
INLINE index_t clx_find_next_segment(index_t segment, uint position, index_t last, PARAMETERS) {
    if (last - segment < 4 || OFFSET(segment + 4) != position) return segment + 1;
    return clx_find_segment(position, segment, last, ARGUMENTS);
}

// `lane_count` work-items share the search.
INLINE clx_mark clx_find_mark(uint position, uint lane_count, PARAMETERS) {
    index_t segment = 0, end = (index_t)segment_count;
    SEARCH_IN_LANES(index_t, lane_count, segment, end, OFFSET(probe + 1) > position)
    const clx_mark mark = {segment, OFFSET(segment), OFFSET(min((ulong)segment + 1, segment_count))};
    return mark;
}

// For many tiles and offsets. Otherwise `span` is not 0, and each group of clx_sort_pieces finds its own marks.
INLINE void clx_find_marks_body(PARAMETERS) {
    const clx_marking marking = clx_get_marking(*summary);
    const ulong index = get_global_id(0);
    const clx_mark mark = clx_find_mark(MARK_POSITION(index), 1U, ARGUMENTS);
    if (index <= marking.count) MARKS[index] = mark;
}

// Returns the start and the end of the piece that contains the `mark` at `position`.
INLINE uint2 clx_get_marked_piece(clx_mark mark, uint position) {
    const uint start = position - (position - mark.start) % MERGE_TILE;
    return (uint2)(start, start + min(mark.end - start, (uint)MERGE_TILE));
}

// Some elements, and bounds on the segments that contain them.
typedef struct {
    uint start, end;
    index_t first_segment, last_segment;
} clx_piece_range;

// The group after the first `marking.count` takes the second range of the first mark, and so on. The launch has enough
// groups for any marking, and the others get an empty range.
INLINE clx_piece_range clx_get_range(clx_marking marking, PARAMETERS) {
    if (GROUP_ID == 0 && LOCAL_ID == 0) HAS_CROSSING = 0;
    const bool is_second = GROUP_ID >= marking.count;
    const uint index = is_second ? GROUP_ID - marking.count : GROUP_ID;
    clx_piece_range range;
    range.start = range.end = range.first_segment = range.last_segment = 0;
    if (index >= marking.count || (is_second && !SPLITS_RANGES(marking))) return range;

    clx_mark marks[2];
    if (span == 0) UNROLL(i, 2) marks[i] = MARKS[index + i];
    if (span != 0) UNROLL(i, 2) marks[i] = clx_find_mark(MARK_POSITION(index + i), SEARCH_LANES(1), ARGUMENTS);
    if (span != 0 && !is_second && LOCAL_ID == 0) MARKS[index + 1] = marks[1];
    const uint2 piece = clx_get_marked_piece(marks[0], MARK_POSITION(index));
    const uint end = clx_get_marked_piece(marks[1], MARK_POSITION(index + 1)).x;
    const uint middle = end - piece.x > MERGE_TILE ? piece.y : end;
    range.start = is_second ? middle : piece.x;
    range.end = is_second ? end : middle;
    range.first_segment = (index_t)marks[0].segment;
    range.last_segment = (index_t)marks[1].segment;
    return range;
}
)CL";

inline constexpr std::string_view cpu_sort_pieces_code = R"CL(
INLINE void clx_sort_pieces_body(PARAMETERS) {
    const clx_piece_range range = clx_get_range(clx_get_marking(GET_SUMMARY()), ARGUMENTS);
    index_t segment = range.first_segment;
    for (uint start = range.start; start < range.end;) {
        if (OFFSET(segment + 1) == start)
            segment = clx_find_next_segment(segment, start, range.last_segment, ARGUMENTS);
        const uint end = min(OFFSET(segment + 1), range.end);
        if (end - start > 1) clx_sort_tile(start, end - start, ARGUMENTS);
        start = end;
    }
}
)CL";

/// The merge sort of merge_tile.hpp, in which no key leaves its segment.
inline constexpr std::string_view gpu_sort_pieces_code = R"CL(
typedef struct {
    clx_merge_storage tile;
    // The start and the end in the tile of the segment that contains each work-item's first item.
    ushort starts[GROUP_SIZE], ends[GROUP_SIZE];
    clx_check_storage check;
} clx_piece_storage;

// Sets the work-item's `starts` and `ends`, and returns its exchange mask for clx_sort_items.
INLINE uint clx_read_segments(clx_piece_range range, local clx_piece_storage* storage, PARAMETERS) {
    const uint start = range.start, count = range.end - start;
    uint exchange_mask = EXCHANGE_MASK(sub_sat(count, FIRST_ITEM));
    if (FIRST_ITEM >= count) return exchange_mask;
    index_t segment = clx_find_segment(start + FIRST_ITEM, range.first_segment, range.last_segment, ARGUMENTS);
    uint end = OFFSET(segment + 1) - start;
    storage->starts[LOCAL_ID] = (ushort)sub_sat(OFFSET(segment), start);
    storage->ends[LOCAL_ID] = (ushort)min(end, count);
    while (end < min(FIRST_ITEM + MERGE_ITEMS, count)) {
        exchange_mask &= ~(1U << (end - 1 - FIRST_ITEM));
        segment = clx_find_next_segment(segment, start + end, range.last_segment, ARGUMENTS);
        end = OFFSET(segment + 1) - start;
    }
    return exchange_mask;
}

// Merges the run of `run_items` work-items' keys that ends at the first item of `middle_item` with the next. That
// changes only the segment that has keys in both, from whose start this work-item writes the `rank`-th MERGE_ITEMS keys.
INLINE void clx_merge_segment(uint count, uint run_items, uint middle_item, uint rank, uint sync_count,
                              local clx_piece_storage* storage, PARAMETERS) {
    local const MERGE_KEY* const tile_keys = storage->tile.keys;
    const uint middle = middle_item * MERGE_ITEMS, run_length = run_items * MERGE_ITEMS;
    uint a = 0, b = middle, last = 0;
    if (middle < count && storage->starts[middle_item] < middle) {
        a = max((uint)storage->starts[middle_item], middle - run_length);
        last = min((uint)storage->ends[middle_item], middle + run_length);
    }
    const uint output = a + rank * MERGE_ITEMS, output_count = sub_sat(last, output);
    MERGE_KEY items[MERGE_ITEMS];
    uint sources[MERGE_ITEMS];
    clx_sync_items(sync_count);
    if (output_count > 0) {
        ADVANCE_ON_PATH(a, middle, b, last, rank * MERGE_ITEMS)
        storage->tile.splits[LOCAL_ID] = (ushort)a;
        a = clx_merge_items(tile_keys, a, middle, b, last, items, sources, ARGUMENTS);
#ifdef MERGE_VALUE
        UNROLL(k, MERGE_ITEMS) if (k < output_count) sources[k] = storage->tile.sources[sources[k]];
#endif
    }
    clx_sync_items(sync_count);
    UNROLL(k, MERGE_ITEMS) if (k < output_count) {
        storage->tile.keys[output + k] = items[k];
#ifdef MERGE_VALUE
        storage->tile.sources[output + k] = (ushort)sources[k];
#endif
    }
    if (output_count > MERGE_ITEMS && a != storage->tile.splits[LOCAL_ID + 1])
        atomic_or(&storage->tile.is_inconsistent, 1);
}

INLINE void clx_sort_pieces_body(local clx_piece_storage* storage, PARAMETERS) {
    const clx_marking marking = clx_get_marking(GET_SUMMARY());
    const clx_piece_range range = clx_get_range(marking, ARGUMENTS);
    const uint count = range.end - range.start;
    if (count < 2) return;
    const clx_ranges ranges = {range.start, range.end, range.start, range.start};
    const uint exchange_mask = clx_read_segments(range, storage, ARGUMENTS);
    if (LOCAL_ID == 0) storage->tile.is_inconsistent = 0;
    clx_load_tile(ranges, storage->tile.keys, ARGUMENTS);
    MERGE_KEY items[MERGE_ITEMS];
    uint sources[MERGE_ITEMS];
    UNROLL(k, MERGE_ITEMS) items[k] = storage->tile.keys[FIRST_ITEM + k];
    UNROLL(k, MERGE_ITEMS) sources[k] = FIRST_ITEM + k;
    clx_sort_items(items, sources, exchange_mask, ARGUMENTS);
    clx_write_items(&storage->tile, items, sources);
    // Once no segment is longer than a run, none has keys in three, so one level merges every run with the next.
    bool is_last_level = false;
    _Pragma("unroll 1") for (uint run_items = 1; run_items * MERGE_ITEMS < count && !is_last_level; run_items *= 2) {
        is_last_level = run_items * MERGE_ITEMS >= marking.max_segment_length;
        const uint rank = LOCAL_ID & ((is_last_level ? run_items : 2 * run_items) - 1);
        clx_merge_segment(count, run_items, LOCAL_ID - rank + run_items, rank,
                          is_last_level ? GROUP_SIZE : 2 * run_items, storage, ARGUMENTS);
    }
    clx_store_tile(ranges, range.start, true, &storage->tile, ARGUMENTS);
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
