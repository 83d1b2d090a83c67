// Computes, for each span and digit of the sort, the number of preceding keys with that digit. There are two methods:
//
//   counting    before each pass, one kernel counts the digits of each span, and another adds up the counts
//   look-back   one kernel counts the digits for all passes, and in a pass each tile waits for those before it
//
// The second reads the keys only once in a pass. It is Adinets and Merrill's Onesweep, and only path::nvidia has it.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view span_counts_code = R"CL(
// With few spans, each one sums all the counts itself, and adjacent work-items take adjacent digits. With more,
// clx_sort_scan has a group for each digit, which iterates over the spans.
#define HAS_FEW_SPANS (CPU || entry_count <= MAX_UNSCANNED_SPANS)
#define SPAN_DIGIT_COUNT(digit) COUNTS[HAS_FEW_SPANS ? GROUP_ID * DIGITS + (digit) : (digit) * entry_count + GROUP_ID]

// The first count is never skipped, since it also finds the digits that vary.
INLINE clx_step clx_get_count_step(PARAMETERS) {
    if (pass != 0) return clx_get_step(ARGUMENTS);
    clx_step step; // an initializer would be constant data, whose load in a branch makes Mesa 22 print a warning
    step.is_skipped = step.is_last = step.index = step.source = step.target = 0;
    return step;
}

INLINE uint clx_flag_nonzero_digits(T bits) {
    uint flags = 0;
    UNROLL(d, PASSES) flags |= min((uint)(bits >> 8 * d) % DIGITS, 1U) << d;
    return flags;
}

// The number of keys with a digit in the spans before this one, and in all spans.
typedef struct { uint prefix, total; } clx_digit_counts;

INLINE clx_digit_counts clx_get_digit_counts(uint digit, PARAMETERS) {
    if (!HAS_FEW_SPANS) return (clx_digit_counts){SPAN_DIGIT_COUNT(digit), SUMMARY->totals[DIGIT_INDEX][digit]};
    enum { BATCH_SIZE = CPU ? 1 : MAX_UNSCANNED_SPANS / 8 + 1 }; // loads that are in flight together
    clx_digit_counts counts = {0, 0};
    for (uint first = 0; first < entry_count; first += BATCH_SIZE) {
        uint count[BATCH_SIZE];
        UNROLL(i, BATCH_SIZE) count[i] = COUNTS[min(first + i, entry_count - 1) * DIGITS + digit];
        UNROLL(i, BATCH_SIZE) counts.prefix += first + i < GROUP_ID ? count[i] : 0;
        UNROLL(i, BATCH_SIZE) counts.total += first + i < entry_count ? count[i] : 0;
    }
    return counts;
}
)CL";

inline constexpr std::string_view portable_counting_code = R"CL(
typedef struct { uint counts[DIGITS], varying_digits; } clx_count_storage;

INLINE void clx_sort_count_body(local clx_count_storage* storage, PARAMETERS) {
    const clx_step step = clx_get_count_step(ARGUMENTS);
    if (step.is_skipped) return;
    global const T* const in = KEYS(step.source) + SPAN_START;
    const uint valid_count = (uint)min(size - SPAN_START, span);
    for (uint d = LOCAL_ID; d < DIGITS; d += GROUP_SIZE) storage->counts[d] = 0;
    if (LOCAL_ID == 0) storage->varying_digits = 0;
    SYNC();
    const T first = ORDINAL(KEYS(step.source)[0]);
    T differences = 0;
#define COUNT_KEY(key) (atomic_inc(&storage->counts[DIGIT(key)]), differences |= ORDINAL(key) ^ first)
    uint offset = 0;
    if (valid_count == SPAN_TILES * TILE_SIZE && (size_t)in % sizeof(KEY_PACKET) == 0) {
        for (; offset < valid_count; offset += TILE_SIZE) {
            T loaded[PACKETS][WIDTH];
            UNROLL(r, PACKETS) STORE_PACKET(((global const KEY_PACKET*)(in + offset))[PACKET_INDEX(r)], 0, loaded[r]);
            UNROLL(r, PACKETS) UNROLL(k, WIDTH) COUNT_KEY(loaded[r][k]);
        }
    }
    for (uint i = offset + LOCAL_ID; i < valid_count; i += GROUP_SIZE) COUNT_KEY(in[i]);
    if (pass == 0) atomic_or(&storage->varying_digits, clx_flag_nonzero_digits(differences));
    SYNC();
    for (uint d = LOCAL_ID; d < DIGITS; d += GROUP_SIZE) SPAN_DIGIT_COUNT(d) = storage->counts[d];
    if (pass == 0 && LOCAL_ID == 0) atomic_or(&SUMMARY->varying_digits, storage->varying_digits);
}

// One group for each digit replaces its row with the exclusive scan of the row.
INLINE void clx_sort_scan_body(local clx_group_storage* storage, PARAMETERS) {
    if (clx_get_count_step(ARGUMENTS).is_skipped) return;
    enum { BATCH_SIZE = 8 };
    global uint* const row = COUNTS + (size_t)GROUP_ID * entry_count;
    uint carry = 0;
    for (uint start = 0; start < entry_count; start += GROUP_SIZE * BATCH_SIZE) {
        const uint first = start + LOCAL_ID * BATCH_SIZE;
        uint batch[BATCH_SIZE], sum = 0;
        UNROLL(k, BATCH_SIZE) sum += batch[k] = first + k < entry_count ? row[first + k] : 0;
        const uint prefix = (uint)clx_group_scan(sum, storage, ARGUMENTS);
        uint offset = carry + (LOCAL_ID > 0 ? prefix : 0);
        UNROLL(k, BATCH_SIZE) {
            if (first + k < entry_count) row[first + k] = offset;
            offset += batch[k];
        }
        if (LOCAL_ID == GROUP_SIZE - 1) storage->broadcast = offset;
        SYNC();
        carry = (uint)storage->broadcast;
    }
    if (LOCAL_ID == 0) SUMMARY->totals[DIGIT_INDEX][GROUP_ID] = carry;
}
)CL";

inline constexpr std::string_view digit_look_back_code = R"CL(
// A tile has a state for each digit: 0 at first, then AGGREGATE_BASE plus its own count, and finally PREFIX_BASE plus
// its inclusive prefix. The steps alternate between two sets of states, and each clears the set of the next.
#define AGGREGATE_BASE 1U
#define PREFIX_BASE (AGGREGATE_BASE + TILE_SIZE + 1)
#define STATE(index, tile, digit)                                                                                      \
    ((volatile global uint*)COUNTS)[((size_t)((index) % 2) * entry_count + (tile)) * DIGITS + (digit)]

typedef struct { uint counts[PASSES][DIGITS]; } clx_histogram_storage;

// It has fewer groups than tiles, so that there are few additions to the totals.
INLINE void clx_sort_histogram_body(local clx_histogram_storage* storage, PARAMETERS) {
    UNROLL(pass, PASSES) for (uint d = LOCAL_ID; d < DIGITS; d += GROUP_SIZE) storage->counts[pass][d] = 0;
    SYNC();
    uint key_count = 0;
    for (uint tile = GROUP_ID; tile < entry_count; tile += get_num_groups(0)) {
        global const T* const in = KEYS(0) + tile * span;
        const uint valid_count = (uint)min(size - tile * span, span);
        key_count += valid_count;
        for (uint d = LOCAL_ID; d < DIGITS; d += GROUP_SIZE) STATE(0, tile, d) = 0;
        if (valid_count == TILE_SIZE) {
            T loaded[ITEMS];
            UNROLL(k, ITEMS) loaded[k] = in[k * GROUP_SIZE + LOCAL_ID];
            UNROLL(k, ITEMS) UNROLL(pass, PASSES) atomic_inc(&storage->counts[pass][DIGIT(loaded[k])]);
        } else {
            for (uint i = LOCAL_ID; i < valid_count; i += GROUP_SIZE)
                UNROLL(pass, PASSES) atomic_inc(&storage->counts[pass][DIGIT(in[i])]);
        }
    }
    SYNC();
    const T first = KEYS(0)[0];
    UNROLL(pass, PASSES) for (uint d = LOCAL_ID; d < DIGITS; d += GROUP_SIZE) {
        const uint count = storage->counts[pass][d];
        if (count != 0) atomic_add(&SUMMARY->totals[pass][d], count);
        if (d == DIGIT(first) && count != key_count) atomic_or(&SUMMARY->varying_digits, 1U << pass);
    }
}

// Publishes this tile's count, so that later tiles can look back past it. An earlier call shortens their wait.
INLINE void clx_publish_digit(clx_step step, uint digit, uint tile_count, PARAMETERS) {
    STATE(step.index, GROUP_ID, digit) = AGGREGATE_BASE + tile_count;
    if (!step.is_last) STATE(step.index + 1, GROUP_ID, digit) = 0;
}

// Returns the number of keys with `digit` in the tiles before this one. It reads WINDOW states at a time, until one is
// an inclusive prefix.
INLINE uint clx_look_back_digit(clx_step step, uint digit, uint tile_count, PARAMETERS) {
    enum { WINDOW = 4 };
    uint prefix = 0;
    for (int tile = (int)GROUP_ID - 1; tile >= 0;) {
        uint states[WINDOW];
        UNROLL(k, WINDOW) states[k] = tile >= (int)k ? STATE(step.index, tile - k, digit) : PREFIX_BASE;
        bool is_searching = true;
        UNROLL(k, WINDOW) {
            is_searching &= states[k] != 0;
            if (is_searching) {
                const bool is_prefix = states[k] >= PREFIX_BASE;
                prefix += states[k] - (is_prefix ? PREFIX_BASE : AGGREGATE_BASE);
                tile = is_prefix ? -1 : tile - 1;
                is_searching = !is_prefix;
            }
        }
    }
    // Close to 2^32 keys the state cannot represent the inclusive prefix, and the last tiles look further back.
    if (prefix <= ~PREFIX_BASE - tile_count) STATE(step.index, GROUP_ID, digit) = PREFIX_BASE + prefix + tile_count;
    return prefix;
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
