// On a GPU, the sorts that need no passes: that of few keys, and that of single bytes without values.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// A work-item finds the rank of one key by comparing it with the others: first in its group's run, and then by a
/// binary search in each sorted run. The work is quadratic, but its latency is far below that of the passes.
inline constexpr std::string_view small_sort_code = R"CL(
INLINE uint clx_precedes(T ordinal, uint index, T other_ordinal, uint other_index) {
    return (ordinal < other_ordinal) | ((ordinal == other_ordinal) & (index < other_index));
}

#define GROUP_KEYS (GROUP_SIZE / SEARCHES_PER_KEY)
typedef struct {
    T ordinals[GROUP_SIZE];
    uint ranks[GROUP_KEYS];
} clx_run_storage;

// Sorts each run of GROUP_SIZE elements into the alternate buffers, or a single run in place.
INLINE void clx_sort_run(local clx_run_storage* storage, PARAMETERS) {
    const uint start = GROUP_ID * GROUP_SIZE, count = min((uint)size - start, (uint)GROUP_SIZE);
    const uint source = start + min(LOCAL_ID, count - 1), target = size > GROUP_SIZE;
    const T key = KEYS(0)[source], ordinal = ORDINAL(key);
    V words[VALUE_WORDS + 1];
    UNROLL(w, VALUE_WORDS) words[w] = VALUES(0)[source * VALUE_WORDS + w];
    storage->ordinals[LOCAL_ID] = ordinal;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (LOCAL_ID < count) {
        uint rank = start;
        // Outside the key's row of 32, the side decides a tie, which takes half the instructions.
        const uint row = LOCAL_ID / 32 * 32, row_end = min(row + 32, count);
#define FOR_EACH_KEY(first, last) _Pragma("unroll 8") for (uint i = first; i < last; ++i)
        FOR_EACH_KEY(0, row) rank += storage->ordinals[i] <= ordinal;
        FOR_EACH_KEY(row, row_end) rank += clx_precedes(storage->ordinals[i], i, ordinal, LOCAL_ID);
        FOR_EACH_KEY(row_end, count) rank += storage->ordinals[i] < ordinal;
        KEYS(target)[rank] = key;
        UNROLL(w, VALUE_WORDS) VALUES(target)[rank * VALUE_WORDS + w] = words[w];
    }
}

// Moves the `group`-th GROUP_KEYS elements of the runs to the caller's buffers. SEARCHES_PER_KEY work-items divide the
// runs for one key.
INLINE void clx_merge_runs(uint group, local clx_run_storage* storage, PARAMETERS) {
    const uint key_index = group * GROUP_KEYS + LOCAL_ID % GROUP_KEYS, last = (uint)size - 1;
    const T key = KEYS(1)[min(key_index, last)], ordinal = ORDINAL(key);
    if (LOCAL_ID < GROUP_KEYS) storage->ranks[LOCAL_ID] = 0;
    SYNC();
#define IS_BEFORE_KEY(i) clx_precedes(ORDINAL(KEYS(1)[i]), i, ordinal, key_index)
    uint rank = 0;
    for (uint start = LOCAL_ID / GROUP_KEYS * GROUP_SIZE; start <= last; start += SEARCHES_PER_KEY * GROUP_SIZE) {
        uint position = start;
        for (uint count = min(last + 1 - start, (uint)GROUP_SIZE); count > 1; count -= count / 2)
            position += IS_BEFORE_KEY(position + count / 2) ? count / 2 : 0;
        rank += position - start + IS_BEFORE_KEY(position);
    }
    atomic_add(&storage->ranks[LOCAL_ID % GROUP_KEYS], rank);
    SYNC();
    if (LOCAL_ID < GROUP_KEYS && key_index <= last)
        clx_move_element(key, 1, key_index, 0, storage->ranks[LOCAL_ID], ARGUMENTS);
}

#if NVIDIA
// The first `entry_count` groups sort the runs, and the others wait for them. Each group increments the counter in the
// scratch, which the last increment wraps around to 0.
INLINE void clx_sort_small_body(local clx_run_storage* storage, PARAMETERS) {
    const bool sorts_run = GROUP_ID < entry_count;
    const uint last_group = (uint)get_num_groups(0) - 1;
    if (sorts_run) clx_sort_run(storage, ARGUMENTS);
    for (uint finished_count = 0; !sorts_run && LOCAL_ID == 0 && finished_count < entry_count;)
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(finished_count) : "l"((ulong)scratch) : "memory");
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (!sorts_run) clx_merge_runs(GROUP_ID - entry_count, storage, ARGUMENTS);
    if (LOCAL_ID != 0 || last_group == 0) return;
    if (sorts_run) asm volatile("fence.acq_rel.gpu;" ::: "memory");
    asm volatile("red.relaxed.gpu.global.inc.u32 [%0], %1;" :: "l"((ulong)scratch), "r"(last_group) : "memory");
}
#else
#define clx_sort_small_body clx_sort_run
#define clx_sort_merge_runs_body(...) clx_merge_runs(GROUP_ID, __VA_ARGS__)
#endif
)CL";

/// A counting sort. A key of one byte is its digit, so the digits' totals determine the output.
inline constexpr std::string_view byte_sort_code = R"CL(
typedef struct {
    uint ends[DIGITS]; // the number of keys up to each digit
    clx_group_storage group;
} clx_fill_storage;

INLINE void clx_sort_fill_body(local clx_fill_storage* storage, PARAMETERS) {
    uint totals[DIGITS_PER_ITEM], sum = 0;
    UNROLL_DIGITS(i) {
        totals[i] = SUMMARY->totals[0][ITEM_DIGIT(i)];
#if !NVIDIA
        if (HAS_FEW_SPANS) totals[i] = clx_get_digit_counts(ITEM_DIGIT(i), ARGUMENTS).total;
#endif
        sum += totals[i];
    }
    uint end = (uint)clx_group_scan(sum, &storage->group, ARGUMENTS);
    if (LOCAL_ID == 0) end = 0;
    UNROLL_DIGITS(i) storage->ends[ITEM_DIGIT(i)] = end += totals[i];
    SYNC();
    for (ulong i = SPAN_START + LOCAL_ID; i < SPAN_END;) {
        uint digit = 0;
        UNROLL(bit, 8) digit += storage->ends[digit + (128 >> bit) - 1] <= i ? 128 >> bit : 0;
        // An integer's ordinal is its own inverse.
        for (const ulong run_end = min((ulong)storage->ends[digit], SPAN_END); i < run_end; i += GROUP_SIZE)
            KEYS(0)[i] = ORDINAL((T)digit);
    }
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
