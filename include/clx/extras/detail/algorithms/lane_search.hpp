// A search that several lanes of a warp share, for a kernel whose work-group waits for a few searches of global memory.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view lane_search_code = R"CL(
// The number of work-items for each of the `search_count` searches of a group. Elsewhere, one does a binary search.
#define SEARCH_LANES(search_count)                                                                                     \
    (!NVIDIA ? 1U : GROUP_SIZE >= 32 * (search_count) ? 32U : GROUP_SIZE / (search_count))

// Returns a bit for each work-item from the first of these `lane_count` to the end of the warp.
INLINE uint clx_vote(bool vote, uint lane_count) {
#if NVIDIA
    return clx_ballot(vote) >> LOCAL_ID % 32 / lane_count * lane_count;
#else
    return vote;
#endif
}

// Advances `low` to the first `probe` before `high` for which `condition` holds, or else to `high`. Each aligned set of
// `lane_count` work-items has the same arguments, and the whole warp must take part.
#define SEARCH_IN_LANES(type, lane_count, low, high, condition)                                                        \
    while (clx_vote(low < high, 32) != 0) {                                                                            \
        const type stride = (high - low) / (lane_count + 1) + 1;                                                       \
        const type distance_to_probe = (LOCAL_ID % lane_count + 1) * stride - 1, probe = low + distance_to_probe;      \
        const uint votes = clx_vote(distance_to_probe >= high - low || (condition), lane_count);                       \
        const uint passed_count = min(popcount(~votes & (votes - 1)), lane_count);                                     \
        low += passed_count * stride;                                                                                  \
        if (passed_count < lane_count) high = low + min(high - low, stride - 1);                                       \
    }
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
