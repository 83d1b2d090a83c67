// Merges and sorts one tile in local memory, with the macros of merge_path.hpp. A work-item holds MERGE_ITEMS
// consecutive keys. Values stay in global memory until the tile is stored, and each key carries its source index.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The code that the CPU shares.
inline constexpr std::string_view sorting_network_code = R"CL(
// An odd-even transposition sort, which is stable. It exchanges positions `k` and `k + 1` only if bit `k` of
// `exchange_mask` is set, and applies the same permutation to `sources`.
INLINE void clx_sort_items(MERGE_KEY* items, uint* sources, uint exchange_mask, PARAMETERS) {
    UNROLL(phase, NETWORK_SIZE) UNROLL(pair, (NETWORK_SIZE - phase % 2) / 2) {
        const uint k = 2 * pair + phase % 2;
        const MERGE_KEY left = items[k], right = items[k + 1];
        const uint left_source = sources[k], right_source = sources[k + 1];
        const bool exchanges = (exchange_mask >> k & 1) != 0 && PRECEDES(right, left);
        items[k] = exchanges ? right : left;
        items[k + 1] = exchanges ? left : right;
        sources[k] = exchanges ? right_source : left_source;
        sources[k + 1] = exchanges ? left_source : right_source;
    }
}
// The mask for sorting the first `count` items.
#define EXCHANGE_MASK(count) ((1U << sub_sat(min((uint)(count), (uint)NETWORK_SIZE), 1U)) - 1)
)CL";

inline constexpr std::string_view tile_load_code = R"CL(
#define TILE_CAPACITY (GROUP_SIZE * MERGE_ITEMS)
#define FIRST_ITEM (LOCAL_ID * MERGE_ITEMS)
#define TILE_KEY(is_b, i) tile_keys[i]
// Element `i` of A followed by B. It needs `ranges` and `a_count` in scope.
#define LOAD_FROM_RANGES(LOAD, i) LOAD((i) >= a_count, ((i) >= a_count ? ranges.b - a_count : ranges.a) + (i))

// A full tile of stored structs moves in the widest accesses that their size allows, if the buffers are so aligned.
#if NVIDIA && defined(KEY_ADDRESS_BITS)
#define KEY_ALIGNMENT (sizeof(MERGE_KEY) % 16 == 0 ? 16 : sizeof(MERGE_KEY) & -sizeof(MERGE_KEY))
typedef MERGE_KEY __attribute__((aligned(KEY_ALIGNMENT))) clx_tile_key;
#define HAS_ALIGNED_KEYS (KEY_ADDRESS_BITS % KEY_ALIGNMENT == 0)
#define LOAD_ALIGNED_KEY(is_b, i) (*(global const clx_tile_key*)&LOAD_KEY(is_b, i))
#define STORE_ALIGNED_KEY(i, x) (*(global clx_tile_key*)&OUTPUT_KEY(i) = (x))
#else
typedef MERGE_KEY clx_tile_key;
#define HAS_ALIGNED_KEYS true
#define LOAD_ALIGNED_KEY LOAD_KEY
#define STORE_ALIGNED_KEY STORE_KEY
#endif

// The ranges have at least TILE_CAPACITY - 1 elements. All loads precede the stores, so that they overlap.
INLINE void clx_load_full_tile(clx_ranges ranges, local clx_tile_key* tile_keys, PARAMETERS) {
    const uint a_count = (uint)(ranges.a_end - ranges.a), count = (uint)RANGES_SIZE(ranges);
    const ulong a = ranges.a + LOCAL_ID, b = ranges.b + LOCAL_ID - a_count;
    clx_tile_key items[MERGE_ITEMS];
    UNROLL(k, MERGE_ITEMS) {
        const uint i = k * GROUP_SIZE + LOCAL_ID;
        if (i < a_count)
            items[k] = LOAD_ALIGNED_KEY(false, a + k * GROUP_SIZE);
        else if (k + 1 < MERGE_ITEMS || i < count)
            items[k] = LOAD_ALIGNED_KEY(true, b + k * GROUP_SIZE);
    }
    UNROLL(k, MERGE_ITEMS) tile_keys[k * GROUP_SIZE + LOCAL_ID] = items[k];
}

// The ranges have at least one element. The last one is repeated, so that no branch separates the loads.
INLINE void clx_load_any_tile(clx_ranges ranges, local clx_tile_key* tile_keys, PARAMETERS) {
    const uint a_count = (uint)(ranges.a_end - ranges.a), count = (uint)RANGES_SIZE(ranges);
    UNROLL(k, MERGE_ITEMS) {
        const uint i = k * GROUP_SIZE + LOCAL_ID, source = min(i, count - 1);
        tile_keys[i] = LOAD_FROM_RANGES(LOAD_KEY, source);
    }
}

// Loads A and then B into `tile_keys`, for the whole group. Here and below, only NVIDIA gets a copy of the code for
// full tiles, since it would double the build time on a CPU driver.
INLINE void clx_load_tile(clx_ranges ranges, local clx_tile_key* tile_keys, PARAMETERS) {
    if (NVIDIA && RANGES_SIZE(ranges) >= TILE_CAPACITY - 1 && HAS_ALIGNED_KEYS)
        clx_load_full_tile(ranges, tile_keys, ARGUMENTS);
    else if (RANGES_SIZE(ranges) > 0)
        clx_load_any_tile(ranges, tile_keys, ARGUMENTS);
    // Work-items past the end have read the last element, which a sort in place will write.
    barrier(CLK_LOCAL_MEM_FENCE | (NVIDIA ? 0 : CLK_GLOBAL_MEM_FENCE));
}
)CL";

inline constexpr std::string_view tile_merge_code = R"CL(
typedef struct {
    // A merge loads the key after its last one.
    clx_tile_key keys[TILE_CAPACITY + 1];
#ifdef MERGE_VALUE
    // The index of each key in the tile as it was loaded.
    ushort sources[TILE_CAPACITY];
#endif
    ushort splits[GROUP_SIZE];
    // For clx_get_ranges.
    ulong2 path_splits[PARTITION_TILES + 2];
    // It is set if a work-item's merge did not end where the next one's began, so that keys were lost.
    uint is_inconsistent;
} clx_merge_storage;

// Merges MERGE_ITEMS keys into `items`, with their indices in `sources`, and returns the next index in A. Items past
// the end of both ranges are unspecified.
INLINE uint clx_merge_items(local const clx_tile_key* tile_keys, uint a, uint a_end, uint b, uint b_end,
                            MERGE_KEY* items, uint* sources, PARAMETERS) {
    MERGE_KEY a_key = tile_keys[a], b_key = tile_keys[b];
    UNROLL(k, MERGE_ITEMS) {
        const bool takes_b = b < b_end && (a >= a_end || PRECEDES(b_key, a_key));
        items[k] = takes_b ? b_key : a_key;
        sources[k] = takes_b ? b : a;
        const MERGE_KEY next_key = tile_keys[sources[k] + 1];
        a_key = takes_b ? a_key : next_key;
        b_key = takes_b ? next_key : b_key;
        a += !takes_b;
        b += takes_b;
    }
    return a;
}

INLINE void clx_write_items(local clx_merge_storage* storage, const MERGE_KEY* items, const uint* sources) {
    UNROLL(k, MERGE_ITEMS) storage->keys[FIRST_ITEM + k] = items[k];
#ifdef MERGE_VALUE
    UNROLL(k, MERGE_ITEMS) storage->sources[FIRST_ITEM + k] = (ushort)sources[k];
#endif
}

// A barrier for each aligned set of `item_count` work-items, which is a power of two.
INLINE void clx_sync_items(uint item_count) {
#if NVIDIA
    if (item_count <= 32)
        asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
    else
#endif
        SYNC();
}

// Merges the runs that start at `first` and `middle`, and end at `last`. These are the same for `item_count`
// work-items, the first of which has FIRST_ITEM == first. With `has_sources`, the keys have moved since their load.
INLINE void clx_merge_runs(local clx_merge_storage* storage, uint first, uint middle, uint last, uint item_count,
                           bool has_sources, PARAMETERS) {
    local const clx_tile_key* const tile_keys = storage->keys;
    MERGE_KEY items[MERGE_ITEMS];
    uint sources[MERGE_ITEMS];
    uint a = first, b = middle;
    if (FIRST_ITEM < last) {
        ADVANCE_ON_PATH(a, middle, b, last, FIRST_ITEM - first)
        storage->splits[LOCAL_ID] = (ushort)a;
        a = clx_merge_items(tile_keys, a, middle, b, last, items, sources, ARGUMENTS);
#ifdef MERGE_VALUE
        if (has_sources) UNROLL(k, MERGE_ITEMS) sources[k] = storage->sources[sources[k]];
#endif
    }
    clx_sync_items(item_count);
    if (FIRST_ITEM < last) clx_write_items(storage, items, sources);
    if (FIRST_ITEM + MERGE_ITEMS < last && a != storage->splits[LOCAL_ID + 1]) atomic_or(&storage->is_inconsistent, 1);
}

// Writes the tile to the output from `start`. The output may be the input if `overwrites_input`.
INLINE void clx_store_ranges(clx_ranges ranges, ulong start, bool is_full, bool overwrites_input,
                             local const clx_merge_storage* storage, PARAMETERS) {
    const uint a_count = (uint)(ranges.a_end - ranges.a), count = (uint)RANGES_SIZE(ranges);
#define FOR_EACH_ITEM UNROLL(k, MERGE_ITEMS) if (is_full || k * GROUP_SIZE + LOCAL_ID < count)
#define ITEM_INDEX (start + LOCAL_ID + k * GROUP_SIZE)
#define ITEM_VALUE LOAD_FROM_RANGES(LOAD_VALUE, (uint)storage->sources[k * GROUP_SIZE + LOCAL_ID])
#ifdef MERGE_VALUE
    // Compilers keep only a small struct in registers. A sort's values are small.
    const bool holds_values = sizeof(MERGE_VALUE) <= MAX_HELD_VALUE_BYTES;
    MERGE_VALUE item_values[MERGE_ITEMS];
    if (holds_values) FOR_EACH_ITEM item_values[k] = ITEM_VALUE;
#endif
    if (is_full) FOR_EACH_ITEM STORE_ALIGNED_KEY(ITEM_INDEX, storage->keys[k * GROUP_SIZE + LOCAL_ID]);
    if (!is_full) FOR_EACH_ITEM STORE_KEY(ITEM_INDEX, storage->keys[k * GROUP_SIZE + LOCAL_ID]);
#ifdef MERGE_VALUE
    if (overwrites_input) barrier(CLK_GLOBAL_MEM_FENCE);
    if (holds_values) FOR_EACH_ITEM STORE_VALUE(ITEM_INDEX, item_values[k]);
    if (!holds_values) FOR_EACH_ITEM STORE_VALUE(ITEM_INDEX, ITEM_VALUE);
#endif
}

// Writes the reordered tile to the output from `start`. If keys were lost, it writes A and then B as they were loaded.
INLINE void clx_store_tile(clx_ranges ranges, ulong start, bool overwrites_input, local clx_merge_storage* storage,
                           PARAMETERS) {
    SYNC();
    const uint a_count = (uint)(ranges.a_end - ranges.a), count = (uint)RANGES_SIZE(ranges);
    // Each work-item restores the elements that it stores.
    _Pragma("unroll 1") for (uint i = LOCAL_ID; storage->is_inconsistent && i < count; i += GROUP_SIZE) {
        storage->keys[i] = LOAD_FROM_RANGES(LOAD_KEY, i);
#ifdef MERGE_VALUE
        storage->sources[i] = (ushort)i;
#endif
    }
    if (NVIDIA && count == TILE_CAPACITY && HAS_ALIGNED_KEYS)
        clx_store_ranges(ranges, start, true, overwrites_input, storage, ARGUMENTS);
    else
        clx_store_ranges(ranges, start, false, overwrites_input, storage, ARGUMENTS);
}

// Writes the merge of `ranges`, which fit in a tile, to the output from `start`. In this function and the next, a
// barrier must separate two uses of one `storage`.
INLINE void clx_merge_tile(clx_ranges ranges, ulong start, local clx_merge_storage* storage, PARAMETERS) {
    if (LOCAL_ID == 0) storage->is_inconsistent = 0;
    clx_load_tile(ranges, storage->keys, ARGUMENTS);
    clx_merge_runs(storage, 0, (uint)(ranges.a_end - ranges.a), (uint)RANGES_SIZE(ranges), GROUP_SIZE, false,
                   ARGUMENTS);
    clx_store_tile(ranges, start, false, storage, ARGUMENTS);
}
)CL";

/// It follows sorting_network_code, with a NETWORK_SIZE of MERGE_ITEMS.
inline constexpr std::string_view tile_merge_sort_code = R"CL(
// Sorts the `count` elements from `start`, which fit in a tile, into the output, which may be the input.
INLINE void clx_sort_tile(ulong start, uint count, local clx_merge_storage* storage, PARAMETERS) {
    const clx_ranges ranges = {start, start + count, start, start};
    if (LOCAL_ID == 0) storage->is_inconsistent = 0;
    clx_load_tile(ranges, storage->keys, ARGUMENTS);
    MERGE_KEY items[MERGE_ITEMS];
    uint sources[MERGE_ITEMS];
    UNROLL(k, MERGE_ITEMS) items[k] = storage->keys[FIRST_ITEM + k];
    UNROLL(k, MERGE_ITEMS) sources[k] = FIRST_ITEM + k;
    if (NVIDIA && count == TILE_CAPACITY)
        clx_sort_items(items, sources, ~0U, ARGUMENTS);
    else
        clx_sort_items(items, sources, EXCHANGE_MASK(sub_sat(count, FIRST_ITEM)), ARGUMENTS);
    clx_write_items(storage, items, sources);
    _Pragma("unroll 1") for (uint item_count = 2; item_count / 2 * MERGE_ITEMS < count; item_count *= 2) {
        const uint first = (LOCAL_ID & -item_count) * MERGE_ITEMS, run_length = item_count / 2 * MERGE_ITEMS;
        clx_sync_items(item_count);
        clx_merge_runs(storage, first, min(first + run_length, count), min(first + 2 * run_length, count), item_count,
                       true, ARGUMENTS);
    }
    clx_store_tile(ranges, start, true, storage, ARGUMENTS);
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
