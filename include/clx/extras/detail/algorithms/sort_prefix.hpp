// On a GPU, a sort of many 8-byte keys skips the low digits if the high ones, the prefix, distinguish almost all keys:
//
//   clx_sort_sample   chooses the length of the prefix, from the collisions among random pairs of keys
//   the first round   sorts by the prefix, which leaves short runs of ties
//   clx_sort_ties     orders each run by comparisons
//   the second round  sorts by all digits, but only if a run was too long for that and is not in order
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view prefix_sort_code = R"CL(
typedef struct {
    T ordinals[GROUP_SIZE];
    uint collisions[PASSES]; // the number of work-items that found a key with this many equal digits, or more
} clx_sample_storage;

// Returns the ordinal of a pseudorandom key whose index has this `parity`.
INLINE T clx_sample_ordinal(uint parity, PARAMETERS) {
    uint hash = (2 * (GROUP_ID * GROUP_SIZE + LOCAL_ID) + parity) * 0x9E3779B9U;
    hash = (hash ^ hash >> 15) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return ORDINAL(KEYS(0)[2 * mul_hi(hash, (uint)size / 2) + parity]);
}

// A group compares GROUP_SIZE keys with as many others. Among `size` pairs, the number of collisions in a prefix
// estimates the number of ties that a key has in it.
INLINE void clx_sort_sample_body(local clx_sample_storage* storage, PARAMETERS) {
    const T ordinal = clx_sample_ordinal(0, ARGUMENTS);
    storage->ordinals[LOCAL_ID] = clx_sample_ordinal(1, ARGUMENTS);
    if (LOCAL_ID < PASSES) storage->collisions[LOCAL_ID] = 0;
    SYNC();
    T difference = ~(T)0;
    _Pragma("unroll 8") for (uint i = 0; i < GROUP_SIZE; ++i)
        difference = min(difference, ordinal ^ storage->ordinals[i]);
    UNROLL(d, PASSES) if (d == 0 || difference >> 8 * (PASSES - d) == 0) atomic_inc(&storage->collisions[d]);
    SYNC();
    const uint count = LOCAL_ID < PASSES ? storage->collisions[LOCAL_ID] : 0;
    const ulong pair_count = (ulong)get_num_groups(0) * GROUP_SIZE * GROUP_SIZE;
    if (count != 0 && (atomic_add(&SUMMARY->collisions[LOCAL_ID], count) + count) * size > MAX_MEAN_TIES * pair_count)
        atomic_max(&SUMMARY->prefix_digits, LOCAL_ID + 1);
}

// A span of TIE_ITEMS keys for each work-item, and MAX_TIES more on each side.
typedef struct { T ordinals[GROUP_SIZE * TIE_ITEMS + 2 * MAX_TIES]; } clx_tie_storage;

INLINE void clx_sort_ties_body(local clx_tie_storage* storage, PARAMETERS) {
    const clx_step step = clx_get_step(ARGUMENTS);
    if (step.is_skipped) return;
    const T min_difference = (T)1 << 8 * clx_get_first_digit(ARGUMENTS); // of two ordinals with different prefixes
    const ulong start = sub_sat((ulong)SPAN_START, (ulong)MAX_TIES);
    const uint count = (uint)(min(SPAN_END + MAX_TIES, size) - start);
    const uint first = (uint)(SPAN_START - start), end = (uint)(SPAN_END - start);
    global const T* const in = KEYS(step.source) + start;
    enum { LOAD_COUNT = TIE_ITEMS + (2 * MAX_TIES + GROUP_SIZE - 1) / GROUP_SIZE };
    T loaded[LOAD_COUNT];
    UNROLL(k, LOAD_COUNT) loaded[k] = in[min(PACKET_INDEX(k), count - 1)];
    UNROLL(k, LOAD_COUNT) if (PACKET_INDEX(k) < count) storage->ordinals[PACKET_INDEX(k)] = ORDINAL(loaded[k]);
    SYNC();
    for (uint i = first + LOCAL_ID; i < end; i += GROUP_SIZE) {
        const T key = in[i], ordinal = storage->ordinals[i];
        uint lower = i, upper = i + 1, greater_before = 0, less_after = 0;
        for (const uint limit = sub_sat(i, (uint)MAX_TIES);
             lower > limit && (storage->ordinals[lower - 1] ^ ordinal) < min_difference; --lower)
            greater_before += storage->ordinals[lower - 1] > ordinal;
        for (const uint limit = min(i + 1 + MAX_TIES, count);
             upper < limit && (storage->ordinals[upper] ^ ordinal) < min_difference; ++upper)
            less_after += storage->ordinals[upper] < ordinal;
        // All keys of a run agree on whether it is too long.
        const bool is_too_long = upper - lower > MAX_TIES;
        if (is_too_long && greater_before != 0) atomic_or(&SUMMARY->has_unsorted_ties, 1);
        const uint rank = is_too_long ? i : i - greater_before + less_after;
        clx_move_element(key, step.source, start + i, step.target, start + rank, ARGUMENTS);
    }
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
