// The code that all of the sort's kernels share: the digits of a key, and the buffers that each step reads and writes.
//
// Keys move as unsigned integers T, and values as VALUE_WORDS words of type V.
#pragma once

#include <clx/config.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::size_t digit_count = 256;

/// A kernel's `pass` is its step. Each of the two rounds has a step for each digit; sort_prefix.hpp has the second.
inline constexpr unsigned tie_step = 15;
inline constexpr unsigned second_round_step = 16;
inline constexpr unsigned end_step = 31;

/// Returns the size of a clx_summary.
constexpr std::size_t get_summary_bytes(std::size_t pass_count) noexcept {
    return (32 + (pass_count * digit_count)) * sizeof(cl_uint);
}

inline constexpr std::string_view passes_code = R"CL(
#define DIGITS 256
#define PASSES ((uint)sizeof(T))
#define DIGIT_INDEX (pass % SECOND_ROUND_STEP)
#define ORDINAL(key) clx_get_ordinal(key, 0, flip)

#define DIGIT(key) clx_get_digit(key, 8 * DIGIT_INDEX, flip)
INLINE uint clx_get_digit(T key, uint shift, ulong flip) {
    if (HAS_FLOATS) return (uint)(ORDINAL(key) >> shift) % DIGITS;
    // Signs and the direction invert the same bits of every key, which takes one instruction after the shift.
    const T permuted = clx_get_ordinal(key, 0, 0) ^ clx_get_ordinal(0, 0, 0);
    return ((uint)(permuted >> shift) ^ (uint)(ORDINAL(0) >> shift)) % DIGITS;
}

// The scratch starts with this, followed by DIGITS counts for each span.
typedef struct {
    uint varying_digits;         // a bit for each digit in which the keys differ; the other passes are skipped
    uint has_inversion;          // only a CPU checks for keys that are already sorted, and skips all passes
    uint prefix_digits;          // this and the next two are those of sort_prefix.hpp
    uint has_unsorted_ties;
    uint collisions[28];
    uint totals[PASSES][DIGITS]; // how many keys have each digit
} clx_summary;
#define SUMMARY ((global clx_summary*)scratch)
// Not from SUMMARY + 1, which becomes a pointer to its first member, and Mesa 22 then ignores the index.
#define COUNTS ((global uint*)scratch + sizeof(clx_summary) / sizeof(uint))

INLINE void clx_sort_clear_body(PARAMETERS) {
    for (uint i = LOCAL_ID; i < sizeof(clx_summary) / sizeof(uint); i += GROUP_SIZE) ((global uint*)scratch)[i] = 0;
}

// Buffer 0 is the caller's, 1 the alternate one, and 2 the spare one, which exists unless `spare_offset` is 0.
#define KEYS(buffer) ((buffer) ? alternate_keys + (buffer) / 2 * spare_offset : (global T*)keys)
#if VALUE_WORDS
#define VALUES(buffer)                                                                                                 \
    ((buffer) ? (global V*)alternate_values + (buffer) / 2 * spare_offset * VALUE_WORDS : (global V*)values)
#else
#define VALUES(buffer) ((global V*)0)
#endif

// Returns the lowest digit that the first round sorts by. A prefix must save more than the step that orders its ties.
INLINE uint clx_get_first_digit(PARAMETERS) {
    const uint prefix_digits = SORTS_PREFIX ? SUMMARY->prefix_digits : 0;
    return prefix_digits != 0 && prefix_digits + 2 <= PASSES ? PASSES - prefix_digits : 0;
}

typedef struct {
    uint is_skipped, is_last;
    uint index; // the number of earlier steps that were not skipped
    uint source, target;
} clx_step;

// The steps alternate between buffers 0 and 1. An odd number of them starts with 2 and 1, to end in 0 without a copy.
INLINE uint clx_get_buffer(uint index, bool uses_spare) {
    return !uses_spare ? index % 2 : index < 2 ? 2 * index : (index + 1) % 2;
}

INLINE clx_step clx_get_step(PARAMETERS) {
    const uint varying_digits = CPU && !SUMMARY->has_inversion ? 0 : SUMMARY->varying_digits;
    const uint first_digit = clx_get_first_digit(ARGUMENTS);
    uint steps = first_digit == 0 ? varying_digits : (varying_digits >> first_digit << first_digit) | 1U << TIE_STEP;
    const bool uses_spare = spare_offset != 0 && popcount(steps) % 2 == 1 && popcount(steps) > 1;
    if (SORTS_PREFIX && pass > TIE_STEP && SUMMARY->has_unsorted_ties)
        steps ^= 1U << TIE_STEP | varying_digits << SECOND_ROUND_STEP;
    const uint index = popcount(steps & ((1U << pass) - 1));
    return (clx_step){~steps >> pass & 1, steps >> pass == 1, index, clx_get_buffer(index, uses_spare),
                      clx_get_buffer(index + 1, uses_spare)};
}

INLINE void clx_move_element(T key, uint source, ulong source_index, uint target, ulong target_index, PARAMETERS) {
    KEYS(target)[target_index] = key;
    UNROLL(w, VALUE_WORDS)
        VALUES(target)[target_index * VALUE_WORDS + w] = VALUES(source)[source_index * VALUE_WORDS + w];
}

INLINE void clx_copy_span_back(PARAMETERS) {
    const ulong first = SPAN_START, count = SPAN_END - first;
    _Pragma("unroll 8") for (ulong i = LOCAL_ID; i < count; i += GROUP_SIZE) KEYS(0)[first + i] = KEYS(1)[first + i];
    _Pragma("unroll 8") for (ulong i = LOCAL_ID; i < count * VALUE_WORDS; i += GROUP_SIZE)
        VALUES(0)[first * VALUE_WORDS + i] = VALUES(1)[first * VALUE_WORDS + i];
}

INLINE void clx_sort_copy_back_body(PARAMETERS) {
    if (clx_get_step(ARGUMENTS).source == 1) clx_copy_span_back(ARGUMENTS);
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
