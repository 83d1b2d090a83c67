// Combines a span of the input into one value: the first pass of a reduction, and of a scan in two passes.
//
// An algorithm specifies what to combine with these policy macros:
//
//   V                          the type into which an element is read; by default in_type
//   READ(first, is_full, x)    reads a packet of V; by default in_load_packet
//   FLAG(x, i)                 whether an element is flagged; by default none is
//   FLAGS(first, is_full, x)   alternatively, a packet's flags, as a bit for each element below `size`
//   A                          the accumulator type
//   LIFT(x, is_flagged, i)     converts an element to an A
//   COMBINE(a, b)              an associative operation, whose `a` covers the earlier elements
//   SEED                       the value that precedes the first element
//   IS_COMMUTATIVE             1 if COMBINE commutes and SEED is its identity; by default 0
//   IS_EXACT                   1 if COMBINE never rounds, so that a long chain of them is accurate; by default 0
//   APPEND(a, b)               optionally, a cheaper COMBINE for when all of a's elements precede b's
//   FOLD_RANGE(first, last)    optionally, a cheaper way for a CPU to combine a range in order
//   FOLD_BLOCKS(first, last)   the equivalent with IS_COMMUTATIVE, for any number of full blocks
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>
#include <clx/extras/detail/algorithms/work_group.hpp>

#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view default_policy_code = R"CL(
#ifndef V
#define V in_type
#endif
#ifndef READ
#define READ in_load_packet
#endif
#ifndef IS_COMMUTATIVE
#define IS_COMMUTATIVE 0
#endif
#ifndef IS_EXACT
#define IS_EXACT 0
#endif
#ifndef APPEND
#define APPEND COMBINE
#endif

#if defined(FLAG)
#define FLAGS(first, is_full, x) clx_compute_flags(first, is_full, x, ARGUMENTS)
INLINE uint clx_compute_flags(ulong first, bool is_full, const V* x, PARAMETERS) {
    uint flags = 0;
    const uint count = VALID_COUNT(first, is_full);
    UNROLL(k, WIDTH) flags |= (uint)(k < count && FLAG(x[k], first + k)) << k;
    return flags;
}
#elif !defined(FLAGS)
#define FLAGS(first, is_full, x) 0U
#endif
#define IS_FLAGGED(flags, k) (((flags) >> (k) & 1) != 0)
)CL";

inline constexpr std::string_view cpu_fold_code = R"CL(
INLINE A clx_lift_at(ulong i, PARAMETERS) {
    V x[1];
    READ(i, true, x);
    return LIFT(x[0], IS_FLAGGED(FLAGS(i, true, x), 0), i);
}

// Combines at least one element, in order.
INLINE A clx_fold_in_order(ulong first, ulong last, PARAMETERS) {
#ifdef FOLD_RANGE
    return FOLD_RANGE(first, last);
#else
    A total = clx_lift_at(first, ARGUMENTS);
    // In this form the compiler knows that the index is not 0, which a comparison of adjacent keys tests.
    for (ulong i = first; i < last - 1; ++i) total = APPEND(total, clx_lift_at(i + 1, ARGUMENTS));
    return total;
#endif
}

#if IS_COMMUTATIVE
// Combines up to a block. Short runs keep a floating-point sum accurate, and a long one is vectorized.
#define RUN_LENGTH (IS_EXACT ? BLOCK_SIZE : LANES)
INLINE A clx_fold_runs(ulong first, ulong last, PARAMETERS) {
    A total = SEED;
    _Pragma("nounroll") for (; first < last; first += RUN_LENGTH)
        total = APPEND(total, clx_fold_in_order(first, min(first + RUN_LENGTH, last), ARGUMENTS));
    return total;
}

INLINE A clx_fold_span(ulong first, ulong last, PARAMETERS) {
    A total = SEED;
#ifdef FOLD_BLOCKS
    const ulong blocks_end = last - (last - first) % BLOCK_SIZE;
    total = FOLD_BLOCKS(first, blocks_end);
    first = blocks_end;
#endif
    for (; first < last; first += BLOCK_SIZE)
        total = APPEND(total, clx_fold_runs(first, min(first + BLOCK_SIZE, last), ARGUMENTS));
    return total;
}
#else
// Combines FOLD_STREAM_COUNT adjacent ranges of `length` elements, in order. Reading them at once hides the latency of
// the memory and of COMBINE.
INLINE A clx_fold_streams(ulong first, ulong length, PARAMETERS) {
    A totals[FOLD_STREAM_COUNT];
    UNROLL(s, FOLD_STREAM_COUNT) totals[s] = clx_lift_at(first + s * length, ARGUMENTS);
    for (ulong i = first + 1; i < first + length; ++i)
        UNROLL(s, FOLD_STREAM_COUNT) totals[s] = APPEND(totals[s], clx_lift_at(i + s * length, ARGUMENTS));
    UNROLL(s, FOLD_STREAM_COUNT - 1) totals[0] = APPEND(totals[0], totals[s + 1]);
    return totals[0];
}

INLINE A clx_fold_span(ulong first, ulong last, PARAMETERS) {
    A total = SEED;
    for (ulong i = first, end; i < last; i = end) {
        A block;
#ifndef FOLD_RANGE
        const ulong length = min((last - i) / FOLD_STREAM_COUNT, IS_EXACT ? last : BLOCK_SIZE);
        end = i + FOLD_STREAM_COUNT * length;
        if (FOLD_STREAM_COUNT > 1 && length >= LANES)
            block = clx_fold_streams(i, length, ARGUMENTS);
        else
#endif
        {
            end = min(i + BLOCK_SIZE, last);
            block = clx_fold_in_order(i, end, ARGUMENTS);
        }
        if (i > first) block = COMBINE(total, block);
        total = block;
    }
    return total;
}
#endif

// Combines `total` and the partial results from `first` up to `last`.
INLINE A clx_fold_partials(A total, uint first, uint last, PARAMETERS) {
    for (; first < last; ++first) total = COMBINE(total, ((global const A*)scratch)[first]);
    return total;
}
)CL";

inline constexpr std::string_view tile_code = R"CL(
// A work-item's part of a tile.
typedef struct {
    V x[PACKETS][WIDTH];
    uint flags[PACKETS];
} clx_tile;

#define IS_FULL_TILE(start) (size - (start) >= TILE_SIZE && IS_ALIGNED_AT(start))
#define LIFT_AT(tile, start, r, k) LIFT((tile)->x[r][k], IS_FLAGGED((tile)->flags[r], k), PACKET_START(start, r) + (k))

INLINE void clx_read_packets(ulong start, bool is_full, uint packet_count, clx_tile* tile, A* sums, PARAMETERS) {
    UNROLL(r, PACKETS) if (r < packet_count) READ(PACKET_START(start, r), is_full, tile->x[r]);
    UNROLL(r, PACKETS) if (r < packet_count) tile->flags[r] = FLAGS(PACKET_START(start, r), is_full, tile->x[r]);
    UNROLL(r, PACKETS) if (r < packet_count) {
        sums[r] = LIFT_AT(tile, start, r, 0);
        const uint count = VALID_COUNT(PACKET_START(start, r), is_full);
        UNROLL(k, WIDTH - 1) {
            // Inside the condition, NVIDIA's compiler would not unroll the loop, and would spill the tile to memory.
            const A next_sum = APPEND(sums[r], LIFT_AT(tile, start, r, k + 1));
            if (k + 1 < count) sums[r] = next_sum;
        }
        if (IS_COMMUTATIVE && count == 0) sums[r] = SEED;
    }
}

// Reads the tile at `start`, and combines each packet. Full tiles get a copy of the code without bounds checks.
INLINE void clx_read_tile(ulong start, clx_tile* tile, A* sums, PARAMETERS) {
    if (IS_FULL_TILE(start))
        clx_read_packets(start, true, PACKETS, tile, sums, ARGUMENTS);
    else
        clx_read_packets(start, false, PACKETS, tile, sums, ARGUMENTS);
}

// A sum for each packet of a tile. The padding spreads a work-item's consecutive sums over the banks.
#define PADDED(packet) ((packet) + (packet) / PADDING_INTERVAL)
typedef struct {
    A sums[PADDED(GROUP_SIZE * PACKETS)];
    clx_group_storage group;
} clx_tile_storage;

#define LAST_PACKET(start) (((uint)min(size - (start), (ulong)TILE_SIZE) - 1) / WIDTH)

// Reads a tile, and redistributes the sums so that each work-item has those of consecutive packets.
INLINE void clx_transpose_tile(ulong start, clx_tile* tile, A* sums, local clx_tile_storage* storage, PARAMETERS) {
    clx_read_tile(start, tile, sums, ARGUMENTS);
    if (PACKETS > 1) {
        UNROLL(r, PACKETS) storage->sums[PADDED(PACKET_INDEX(r))] = sums[r];
        SYNC();
        UNROLL(r, PACKETS) sums[r] = storage->sums[PADDED(LOCAL_ID * PACKETS + r)];
    }
}

// Reads a tile and returns its total. `storage` then has the inclusive scan of the packets' sums.
INLINE A clx_scan_tile(ulong start, clx_tile* tile, local clx_tile_storage* storage, PARAMETERS) {
    A sums[PACKETS];
    clx_transpose_tile(start, tile, sums, storage, ARGUMENTS);
    UNROLL(r, PACKETS - 1) sums[r + 1] = COMBINE(sums[r], sums[r + 1]);
    const A prefix = clx_group_scan(sums[PACKETS - 1], &storage->group, ARGUMENTS);
    if (LOCAL_ID > 0) UNROLL(r, PACKETS) sums[r] = COMBINE(prefix, sums[r]);
    UNROLL(r, PACKETS) storage->sums[PADDED(LOCAL_ID * PACKETS + r)] = sums[r];
    // Work-items past the end have read the last element, which an in-place scan is about to write. They discard it.
    barrier(CLK_LOCAL_MEM_FENCE | (NVIDIA ? 0 : CLK_GLOBAL_MEM_FENCE));
    return storage->sums[PADDED(LAST_PACKET(start))];
}
)CL";

inline constexpr std::string_view gpu_fold_code = R"CL(
// See get_front_padding. It must be 0 unless IS_COMMUTATIVE.
#ifndef FRONT_PADDING
#define FRONT_PADDING 0
#endif

#if IS_COMMUTATIVE
typedef struct { clx_group_storage group; } clx_fold_storage;

// The number of packets that are read at a time in a tile that is not full.
#define BATCH_SIZE (WIDTH <= 4 && PACKETS % 2 == 0 ? 2 : 1)

// Combines this work-item's elements of the tile at `start`.
INLINE A clx_fold_items(ulong start, PARAMETERS) {
    A total = SEED;
    if (IS_FULL_TILE(start)) {
        clx_tile tile;
        A sums[PACKETS];
        clx_read_packets(start, true, PACKETS, &tile, sums, ARGUMENTS);
        total = sums[0];
        UNROLL(r, PACKETS - 1) total = APPEND(total, sums[r + 1]);
        return total;
    }
    // With its bounds checks unrolled, this case would take most of the build's time.
    _Pragma("nounroll") for (uint r = 0; r < PACKETS && PACKET_START(start, r) < size; r += BATCH_SIZE) {
        clx_tile tile;
        A sums[PACKETS];
        clx_read_packets(start + r * (GROUP_SIZE * WIDTH), false, BATCH_SIZE, &tile, sums, ARGUMENTS);
        UNROLL(b, BATCH_SIZE) total = APPEND(total, sums[b]);
    }
    return total;
}
#else
typedef clx_tile_storage clx_fold_storage;
#endif

// Writes the total of the group's span to `span_total`. Returning a large struct would leave a call of LLVM's
// noalias.scope.decl in the kernel, which Oclgrind cannot run.
INLINE void clx_fold_span(A* span_total, local clx_fold_storage* storage, PARAMETERS) {
    A total = SEED;
    const ulong padded_size = size + FRONT_PADDING;
    for (ulong start = SPAN_START; start < min(SPAN_START + span, padded_size); start += TILE_SIZE) {
#if IS_COMMUTATIVE
        size = (start < FRONT_PADDING ? min(padded_size, (ulong)TILE_SIZE) : padded_size) - FRONT_PADDING;
        total = APPEND(total, clx_fold_items(sub_sat(start, (ulong)FRONT_PADDING), ARGUMENTS));
#else
        clx_tile tile;
        A sums[PACKETS];
        clx_transpose_tile(start, &tile, sums, storage, ARGUMENTS);
        UNROLL(r, PACKETS - 1) {
            const A next_sum = COMBINE(sums[0], sums[r + 1]);
            if (LOCAL_ID * PACKETS + r < LAST_PACKET(start)) sums[0] = next_sum;
        }
        A sum = clx_group_fold(sums[0], LAST_PACKET(start) / PACKETS + 1, &storage->group, ARGUMENTS);
        if (start > SPAN_START) sum = COMBINE(total, sum);
        total = sum;
#endif
    }
#if IS_COMMUTATIVE
    total = clx_group_fold(total, GROUP_SIZE, &storage->group, ARGUMENTS);
#endif
    *span_total = total;
}

// The number of partial results that a work-item loads at a time.
#define PARTIAL_BATCH_SIZE (sizeof(A) <= 8 ? 8 : sizeof(A) <= 16 ? 4 : 1)

// Combines SEED and the first `count` partial results.
INLINE A clx_fold_partials(uint count, local clx_group_storage* storage, PARAMETERS) {
    const uint per_item = count / GROUP_SIZE + 1, stride = IS_COMMUTATIVE ? GROUP_SIZE : 1;
    const uint first = IS_COMMUTATIVE ? LOCAL_ID : LOCAL_ID * per_item, last = min(first + per_item * stride, count);
    A total = SEED;
    _Pragma("nounroll") for (uint i = first; i < last; i += PARTIAL_BATCH_SIZE * stride) {
        A batch[PARTIAL_BATCH_SIZE];
        UNROLL(b, PARTIAL_BATCH_SIZE) batch[b] = ((global const A*)scratch)[min(i + b * stride, last - 1)];
        if (IS_COMMUTATIVE || i != first || i == 0) batch[0] = COMBINE(total, batch[0]);
        total = batch[0];
        UNROLL(b, PARTIAL_BATCH_SIZE - 1) if (i + (b + 1) * stride < last) total = COMBINE(total, batch[b + 1]);
    }
    const uint item_count = IS_COMMUTATIVE ? GROUP_SIZE : max((count + per_item - 1) / per_item, 1U);
    return clx_group_fold(total, item_count, storage, ARGUMENTS);
}
)CL";

/// Appends the folds, after the policy macros. An A has `accumulator_bytes` bytes.
inline void add_folds(program_writer& writer, std::size_t accumulator_bytes) {
    writer.partial_bytes = accumulator_bytes;
    writer.append(default_policy_code);
    if (writer.get_path() == path::cpu) {
        writer.define("FOLD_STREAM_COUNT", accumulator_bytes <= max_streamed_accumulator_bytes ? cpu_stream_count : 1);
        return writer.append(cpu_fold_code);
    }
    writer.define("PADDING_INTERVAL", get_padding_interval(accumulator_bytes));
    writer.append(warp_code);
    writer.append(group_code);
    writer.append(tile_code);
    writer.append(gpu_fold_code);
}

} // namespace detail::algorithm
CLX_DETAIL_END
