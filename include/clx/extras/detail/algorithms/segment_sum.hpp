// The accumulator of a scan that restarts at each head, which is the first element of a run or of a segment.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view segment_sum_code = R"CL(
// The sum of the elements since the last head, and the number of heads. The padding is explicit, or Mesa would keep the
// struct in memory and take minutes to compile that.
typedef struct {
    index_t heads;
#if WORDS_BEFORE_SUM
    uint padding_before[WORDS_BEFORE_SUM];
#endif
    S sum;
#if BYTES_AFTER_SUM
    uchar padding_after[BYTES_AFTER_SUM];
#endif
} clx_segment;
#define A clx_segment

#define COMBINE(a, b) clx_combine_segments(a, b, ARGUMENTS)
INLINE A clx_combine_segments(A a, A b, PARAMETERS) {
    if (b.heads == 0) b.sum = OPERATION(a.sum, b.sum);
    b.heads += a.heads;
    return b;
}
)CL";

/// The layout of clx_segment, in bytes.
struct segment_sum_layout {
    segment_sum_layout(const data_type& sum_type, const data_type& index_type) noexcept
        : sum_offset((std::max)(get_device_alignment(sum_type.host), index_type.size())),
          sum_end(sum_offset + sum_type.size()), size(round_up(sum_end, sum_offset)) {}

    std::size_t sum_offset;
    std::size_t sum_end;
    std::size_t size;
};

/// Defines A and COMBINE, after define_combination.
inline void add_segment_sum(program_writer& writer, const segment_sum_layout& layout) {
    writer.define("WORDS_BEFORE_SUM", (layout.sum_offset - writer.get_index_type().size()) / 4);
    writer.define("BYTES_AFTER_SUM", layout.size - layout.sum_end);
    writer.append(segment_sum_code);
}

} // namespace detail::algorithm
CLX_DETAIL_END
