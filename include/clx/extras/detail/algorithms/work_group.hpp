// The OpenCL C that the algorithms share, in layers: a work-item, a warp and a work-group.
//
// A work-group processes a span of the input, one tile at a time. In a tile, each of its GROUP_SIZE work-items has
// PACKETS packets of WIDTH consecutive elements. On a CPU, GROUP_SIZE and PACKETS are 1.
//
// Declare no parameter as an array. NVIDIA's compiler treats that as private, and a struct's member as generic.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view basics_code = R"CL(
#define INLINE static inline __attribute__((always_inline))
#define UNROLL(k, count) _Pragma("unroll") for (uint k = 0; (int)k < (int)(count); ++k)
#define LOCAL_ID ((uint)get_local_id(0))
#define GROUP_ID ((uint)get_group_id(0))
#define ITEMS (PACKETS * WIDTH)
#define TILE_SIZE (GROUP_SIZE * ITEMS)
#define SPAN_START (GROUP_ID * span)
#define SPAN_END min(SPAN_START + span, size)
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// On a CPU, sums in blocks stay accurate, and separate lanes can share vector instructions.
#define LANES 32
#define BLOCK_SIZE (32 * LANES)

// Adjacent work-items hold adjacent packets of a tile, so that their accesses coalesce.
#define PACKET_INDEX(r) ((r) * GROUP_SIZE + LOCAL_ID)
#define PACKET_START(tile_start, r) ((tile_start) + LOCAL_ID * WIDTH + (r) * (GROUP_SIZE * WIDTH))
// The number of a packet's elements below `size`. It has 32 bits, since a 64-bit index for each element costs 50% more
// registers.
#define VALID_COUNT(first, is_full) ((is_full) ? WIDTH : (uint)min(sub_sat(size, (ulong)(first)), (ulong)WIDTH))

#if NVIDIA
INLINE uint clx_ballot(bool vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes) : "r"((uint)vote));
    return votes;
}
#endif
)CL";

// The next two need A and COMBINE(a, b). They never swap COMBINE's operands, nor need its identity.

inline constexpr std::string_view warp_code = R"CL(
#if NVIDIA
#define LANE (LOCAL_ID % 32)
#define WARP_SYNC() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

#define WORDS ((sizeof(A) + 3) / 4)
// NVIDIA's compiler keeps a union in memory if its parts are narrower than the lanes of a vector in it.
typedef __typeof__(__builtin_choose_expr(sizeof(A) % 16 == 0, 0UL, 0U)) clx_part;
#define PART_WORDS (sizeof(clx_part) / 4)
typedef union { clx_part parts[WORDS / PART_WORDS]; A value; } clx_parts;

INLINE void clx_split_words(A value, uint* words) {
    clx_parts bits = {{0}};
    bits.value = value;
    UNROLL(w, WORDS) words[w] = (uint)(bits.parts[w / PART_WORDS] >> w % PART_WORDS * 32);
}

INLINE A clx_join_words(const uint* words) {
    clx_parts bits;
    UNROLL(p, WORDS / PART_WORDS)
        bits.parts[p] = (clx_part)upsample(words[(p + 1) * PART_WORDS - 1], words[p * PART_WORDS]);
    return bits.value;
}

// Returns the value of the lane that is `distance` lower, or the lane's own if there is none.
INLINE A clx_shuffle_up(A value, uint distance) {
    uint words[WORDS];
    clx_split_words(value, words);
    UNROLL(w, WORDS) asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(words[w]) : "r"(distance));
    return clx_join_words(words);
}
#endif
)CL";

inline constexpr std::string_view group_code = R"CL(
// A group is scanned in rows: warps on NVIDIA, and elsewhere the values that one work-item scans sequentially.
#define ROW (NVIDIA ? 32 : 16)
#define ROWS (GROUP_SIZE / ROW)

typedef struct {
#if !NVIDIA
    A items[ROWS][ROW + 1];
#endif
    A rows[ROWS];
    A broadcast;
} clx_group_storage;

// Returns the exclusive prefix of `value` in the group, which is unspecified for the first work-item. A barrier must
// separate two uses of one `storage`.
INLINE A clx_group_scan(A value, local clx_group_storage* storage, PARAMETERS) {
    const uint row = LOCAL_ID / ROW, column = LOCAL_ID % ROW;
#if NVIDIA
    UNROLL(step, 5) {
        const A lower = clx_shuffle_up(value, 1 << step);
        if (column >= 1 << step) value = COMBINE(lower, value);
    }
    if (column == ROW - 1) storage->rows[row] = value;
    A prefix = clx_shuffle_up(value, 1);
    SYNC();
#else
    storage->items[row][column] = value;
    SYNC();
    if (LOCAL_ID < ROWS) {
        A running = storage->items[LOCAL_ID][0];
        UNROLL(k, ROW - 1) {
            running = COMBINE(running, storage->items[LOCAL_ID][k + 1]);
            storage->items[LOCAL_ID][k + 1] = running;
        }
        storage->rows[LOCAL_ID] = running;
    }
    SYNC();
    A prefix = storage->items[row][max(column, 1U) - 1];
#endif
    A row_prefix = storage->rows[0];
    UNROLL(r, ROWS - 2) if (r + 1 < row) row_prefix = COMBINE(row_prefix, storage->rows[r + 1]);
    if (row > 0 && column > 0) row_prefix = COMBINE(row_prefix, prefix);
    if (row > 0) prefix = row_prefix;
    return prefix;
}

// Combines the values of the first `count` work-items, which is at least 1, and returns the result to all work-items.
INLINE A clx_group_fold(A value, uint count, local clx_group_storage* storage, PARAMETERS) {
    const A prefix = clx_group_scan(value, storage, ARGUMENTS);
    if (LOCAL_ID == count - 1) {
        if (LOCAL_ID > 0) value = COMBINE(prefix, value);
        storage->broadcast = value;
    }
    SYNC();
    return storage->broadcast;
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
