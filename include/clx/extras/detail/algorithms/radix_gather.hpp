// Copies elements of any size by their indices.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// DEFINE_GATHER defines `name(out, in, count, ARGUMENTS)`, which copies `in[SOURCE_INDEX(i)]` to `out[i]` for each `i`
/// below `count`. An element is `word_count` words of the type `word`, and the spans count words.
inline constexpr std::string_view gather_code = R"CL(
#if CPU
#define DEFINE_GATHER(name, word, word_count, SOURCE_INDEX)                                                            \
    INLINE void name(global word* out, global const word* in, ulong count, PARAMETERS) {                               \
        for (ulong i = SPAN_START / (word_count), end = min((SPAN_START + span) / (word_count), count); i < end; ++i) {\
            global const word* const source = in + (ulong)SOURCE_INDEX(i) * (word_count);                              \
            for (uint w = 0; w < (word_count); ++w) out[i * (word_count) + w] = source[w];                             \
        }                                                                                                              \
    }
#else
// Adjacent work-items copy adjacent words, so their accesses coalesce.
#define GATHER_BATCH_SIZE 8
#define DEFINE_GATHER(name, word, word_count, SOURCE_INDEX)                                                            \
    INLINE void name(global word* out, global const word* in, ulong count, PARAMETERS) {                               \
        const ulong end = min(SPAN_START + span, count * (word_count));                                                \
        for (ulong start = SPAN_START; start < end; start += GATHER_BATCH_SIZE * GROUP_SIZE) {                         \
            const ulong element = start / (word_count);                                                                \
            const uint first_word = (uint)(start % (word_count));                                                      \
            const uint valid_count = (uint)min(end - start, (ulong)GATHER_BATCH_SIZE * GROUP_SIZE);                    \
            word loaded[GATHER_BATCH_SIZE];                                                                            \
            UNROLL(k, GATHER_BATCH_SIZE) {                                                                             \
                const uint w = first_word + min(PACKET_INDEX(k), valid_count - 1);                                     \
                loaded[k] = in[(ulong)SOURCE_INDEX(element + w / (uint)(word_count)) * (word_count) +                  \
                               w % (uint)(word_count)];                                                                \
            }                                                                                                          \
            UNROLL(k, GATHER_BATCH_SIZE) if (PACKET_INDEX(k) < valid_count) out[start + PACKET_INDEX(k)] = loaded[k];  \
        }                                                                                                              \
    }
#endif
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
