// The sort's kernels for a CPU, where one work-item processes a span.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view cpu_sort_code = R"CL(
// Also sets `has_inversion` to whether a key of the span should precede the key before it.
INLINE uint clx_find_varying_digits(bool* has_inversion, PARAMETERS) {
    T differences = 0, inversions = 0;
    for (ulong i = max(SPAN_START, 1UL), end = SPAN_END; i < end; ++i) {
        const T previous = ORDINAL(KEYS(0)[i - 1]), ordinal = ORDINAL(KEYS(0)[i]);
        differences |= previous ^ ordinal;
        inversions |= previous > ordinal;
    }
    *has_inversion = inversions != 0;
    return clx_flag_nonzero_digits(differences);
}

INLINE void clx_count_span(uint source, uint counts[DIGITS], PARAMETERS) {
    for (uint d = 0; d < DIGITS; ++d) counts[d] = 0;
    for (ulong i = SPAN_START, end = SPAN_END; i < end; ++i) ++counts[DIGIT(KEYS(source)[i])];
}

// `offsets` has the output index of the span's first key with each digit.
INLINE void clx_scatter_span(uint source, uint target, uint offsets[DIGITS], PARAMETERS) {
    for (ulong i = SPAN_START, end = SPAN_END; i < end; ++i) {
        const T key = KEYS(source)[i];
        clx_move_element(key, source, i, target, offsets[DIGIT(key)]++, ARGUMENTS);
    }
}

INLINE void clx_sort_count_body(PARAMETERS) {
    const clx_step step = clx_get_count_step(ARGUMENTS);
    if (step.is_skipped) return;
    if (pass == 0) {
        bool has_inversion;
        atomic_or(&SUMMARY->varying_digits, clx_find_varying_digits(&has_inversion, ARGUMENTS));
        atomic_or(&SUMMARY->has_inversion, has_inversion);
    }
    uint counts[DIGITS];
    clx_count_span(step.source, counts, ARGUMENTS);
    for (uint d = 0; d < DIGITS; ++d) SPAN_DIGIT_COUNT(d) = counts[d];
}

INLINE void clx_sort_scatter_body(PARAMETERS) {
    const clx_step step = clx_get_step(ARGUMENTS);
    if (step.is_skipped) return;
    uint offsets[DIGITS];
    for (uint d = 0, start = 0; d < DIGITS; ++d) {
        const clx_digit_counts counts = clx_get_digit_counts(d, ARGUMENTS);
        offsets[d] = start + counts.prefix;
        start += counts.total;
    }
    clx_scatter_span(step.source, step.target, offsets, ARGUMENTS);
}

// The complete sort of a single span.
INLINE void clx_sort_small_body(PARAMETERS) {
    bool has_inversion;
    const uint varying_digits = clx_find_varying_digits(&has_inversion, ARGUMENTS);
    if (!has_inversion) return;
    uint source = 0;
    for (pass = 0; pass < PASSES; ++pass) {
        if ((varying_digits >> pass & 1) == 0) continue;
        uint counts[DIGITS], offsets[DIGITS];
        clx_count_span(source, counts, ARGUMENTS);
        for (uint d = 0, start = 0; d < DIGITS; start += counts[d++]) offsets[d] = start;
        clx_scatter_span(source, source ^ 1, offsets, ARGUMENTS);
        source ^= 1;
    }
    if (source == 1) clx_copy_span_back(ARGUMENTS);
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
