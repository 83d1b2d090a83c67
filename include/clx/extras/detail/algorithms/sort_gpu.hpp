// The sort's kernels for a GPU. A work-group sorts a tile by one digit in local memory, so that keys with the same
// digit are then written contiguously.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view tile_sort_code = R"CL(
// A logical warp of 32 work-items, which is a hardware warp on NVIDIA, processes a range of the tile, 32 keys at a
// time.
#define WARP_COUNT (GROUP_SIZE / 32)
#define WARP (LOCAL_ID / 32)
#define WARP_LANE (LOCAL_ID % 32)
#define KEY_INDEX(k) ((WARP * ITEMS + (k)) * 32 + WARP_LANE)

// Each work-item also keeps the counts of some digits.
#define DIGITS_PER_ITEM ((DIGITS + GROUP_SIZE - 1) / GROUP_SIZE)
#define ITEM_DIGIT(i) (LOCAL_ID * DIGITS_PER_ITEM + (i))
#define UNROLL_DIGITS(i) UNROLL(i, DIGITS_PER_ITEM) if (ITEM_DIGIT(i) < DIGITS)

typedef struct {
    uint ranks[WARP_COUNT][DIGITS]; // the index in `sorted` of a warp's next key with a digit
    uint offsets[DIGITS];       // added to a rank to get the index in the output
    union {
        struct {
            clx_group_storage group;
#if !NVIDIA
            uint match_masks[WARP_COUNT][DIGITS]; // a bit for each lane whose current key has the digit
#endif
        } ranking;
        T sorted[TILE_SIZE];
        V words[TILE_SIZE];
    };
} clx_tile_storage;

// clx_find_peers returns a bit for each lane of the warp that has the same digit.
#if NVIDIA
INLINE uint clx_find_peers(uint digit, local clx_tile_storage* storage) {
    uint peers = ~0U;
    UNROLL(bit, 8) {
        uint match_mask;
        asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                     : "=r"(match_mask) : "r"(digit), "r"(1U << bit));
        peers &= match_mask;
    }
    return peers;
}
#else
#define WARP_SYNC() SYNC()
INLINE uint clx_find_peers(uint digit, local clx_tile_storage* storage) {
    atomic_or(&storage->ranking.match_masks[WARP][digit], 1U << WARP_LANE);
    WARP_SYNC();
    return storage->ranking.match_masks[WARP][digit];
}
#endif

INLINE void clx_set_rank(uint digit, uint rank, local clx_tile_storage* storage) {
    storage->ranks[WARP][digit] = rank;
#if !NVIDIA
    storage->ranking.match_masks[WARP][digit] = 0;
#endif
}

// Returns the warp's next rank for `digit`. Peers get theirs in lane order, which makes the sort stable.
INLINE uint clx_acquire_rank(uint digit, local clx_tile_storage* storage) {
    const uint peers = clx_find_peers(digit, storage);
    const uint rank = storage->ranks[WARP][digit] + popcount(peers & ((1U << WARP_LANE) - 1));
    WARP_SYNC();
    if (peers >> WARP_LANE == 1) clx_set_rank(digit, rank + 1, storage);
    WARP_SYNC();
    return rank;
}

// Step 1: counts each warp's digits, and writes the tile's count of each of the work-item's digits to `tile_counts`.
INLINE void clx_count_tile(const T* item_keys, uint* tile_counts, local clx_tile_storage* storage, PARAMETERS) {
    UNROLL(i, DIGITS / 32) clx_set_rank(i * 32 + WARP_LANE, 0, storage);
    WARP_SYNC();
    UNROLL(k, ITEMS) atomic_inc(&storage->ranks[WARP][DIGIT(item_keys[k])]);
    SYNC();
    UNROLL(i, DIGITS_PER_ITEM) tile_counts[i] = 0;
    UNROLL_DIGITS(i) UNROLL(t, WARP_COUNT) tile_counts[i] += storage->ranks[t][ITEM_DIGIT(i)];
}

// Step 2: converts the warps' counts to their first ranks, and sets the offsets as if this tile were the first. One
// scan sums both the tile's digits and, in the upper half, the whole input's.
INLINE void clx_scan_digits(const uint* tile_counts, const uint* totals, local clx_tile_storage* storage, PARAMETERS) {
    ulong sum = 0;
    UNROLL_DIGITS(i) sum += upsample(totals[i], tile_counts[i]);
    ulong prefix = clx_group_scan(sum, &storage->ranking.group, ARGUMENTS);
    if (LOCAL_ID == 0) prefix = 0;
    UNROLL_DIGITS(i) {
        uint rank = (uint)prefix;
        storage->offsets[ITEM_DIGIT(i)] = (uint)(prefix >> 32) - rank;
        UNROLL(t, WARP_COUNT) {
            const uint count = storage->ranks[t][ITEM_DIGIT(i)];
            storage->ranks[t][ITEM_DIGIT(i)] = rank;
            rank += count;
        }
        prefix += upsample(totals[i], tile_counts[i]);
    }
    SYNC();
}

// Step 3: computes each key's rank, and stores the key at that index of `sorted`. A barrier must follow.
INLINE void clx_rank_tile(const T* item_keys, uint* ranks, local clx_tile_storage* storage, PARAMETERS) {
    UNROLL(k, ITEMS) {
        ranks[k] = clx_acquire_rank(DIGIT(item_keys[k]), storage);
        if (NVIDIA) storage->sorted[ranks[k]] = item_keys[k];
    }
    // On other paths, `match_masks` occupies that memory up to here.
    if (!NVIDIA) UNROLL(k, ITEMS) storage->sorted[ranks[k]] = item_keys[k];
}
)CL";

inline constexpr std::string_view gpu_scatter_code = R"CL(
// Writes the sorted tile of `valid_count` elements from `start` to the target. Values are staged in the tile too.
INLINE void clx_write_tile(clx_step step, ulong start, uint valid_count, uint* ranks,
                           local clx_tile_storage* storage, PARAMETERS) {
    UNROLL(k, ITEMS) {
        const uint i = k * GROUP_SIZE + LOCAL_ID;
        const T key = storage->sorted[i];
        if (i < valid_count) KEYS(step.target)[storage->offsets[DIGIT(key)] + i] = key;
        // The digit shares a rank's register, since the registers limit the occupancy.
        ranks[k] |= DIGIT(key) << 16;
    }
    for (int w = 0; w < VALUE_WORDS; ++w) {
        global const V* const in = VALUES(step.source) + start * VALUE_WORDS + w;
        V words[ITEMS];
        UNROLL(k, ITEMS) words[k] = KEY_INDEX(k) < valid_count ? in[KEY_INDEX(k) * VALUE_WORDS] : 0;
        SYNC();
        UNROLL(k, ITEMS) storage->words[ranks[k] & 0xFFFF] = words[k];
        SYNC();
        global V* const out = VALUES(step.target) + w;
        UNROLL(k, ITEMS) {
            const uint i = k * GROUP_SIZE + LOCAL_ID;
            if (i < valid_count) out[(size_t)(storage->offsets[ranks[k] >> 16] + i) * VALUE_WORDS] = storage->words[i];
        }
    }
}

INLINE void clx_sort_scatter_body(local clx_tile_storage* storage, PARAMETERS) {
    const clx_step step = clx_get_step(ARGUMENTS);
    if (step.is_skipped) return;
    uint totals[DIGITS_PER_ITEM], prefix[DIGITS_PER_ITEM];
#if NVIDIA
    UNROLL_DIGITS(i) totals[i] = SUMMARY->totals[DIGIT_INDEX][ITEM_DIGIT(i)];
#else
    UNROLL_DIGITS(i) {
        const clx_digit_counts counts = clx_get_digit_counts(ITEM_DIGIT(i), ARGUMENTS);
        totals[i] = counts.total;
        prefix[i] = counts.prefix;
    }
#endif
    for (uint tile = 0; tile < SPAN_TILES; ++tile) {
        const ulong start = min(SPAN_START + tile * TILE_SIZE, size);
        const uint valid_count = (uint)min(size - start, (ulong)TILE_SIZE);
        global const T* const in = KEYS(step.source) + start;
        T item_keys[ITEMS];
        uint ranks[ITEMS], tile_counts[DIGITS_PER_ITEM];
        UNROLL(k, ITEMS) item_keys[k] = KEY_INDEX(k) < valid_count ? in[KEY_INDEX(k)] : clx_get_last_key(flip);
        clx_count_tile(item_keys, tile_counts, storage, ARGUMENTS);
#if NVIDIA
        UNROLL_DIGITS(i) clx_publish_digit(step, ITEM_DIGIT(i), tile_counts[i], ARGUMENTS);
#endif
        clx_scan_digits(tile_counts, totals, storage, ARGUMENTS);
        clx_rank_tile(item_keys, ranks, storage, ARGUMENTS);
        UNROLL_DIGITS(i) {
#if NVIDIA
            prefix[i] = clx_look_back_digit(step, ITEM_DIGIT(i), tile_counts[i], ARGUMENTS);
#endif
            storage->offsets[ITEM_DIGIT(i)] += prefix[i];
            prefix[i] += tile_counts[i];
        }
        SYNC();
        clx_write_tile(step, start, valid_count, ranks, storage, ARGUMENTS);
        if (SPAN_TILES > 1) SYNC();
    }
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
