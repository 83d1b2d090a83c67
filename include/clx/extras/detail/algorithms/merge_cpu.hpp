// Merges and sorts a range in one work-item, with the macros of merge_path.hpp. The order of random keys cannot be
// predicted, so no loop branches on a comparison.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view cpu_merge_code = R"CL(
// It loads the key again, because x86 compilers select between floats or structs with a branch.
INLINE void clx_move_element(bool is_b, ulong source, ulong destination, PARAMETERS) {
    STORE_KEY(destination, LOAD_KEY(is_b, source));
#ifdef MERGE_VALUE
    STORE_VALUE(destination, LOAD_VALUE(is_b, source));
#endif
}

// Moves the first element of the merge of `rest`, neither of whose ranges is empty, to `destination`.
INLINE void clx_move_first(clx_ranges* rest, ulong destination, PARAMETERS) {
    const bool takes_b = PRECEDES(LOAD_KEY(true, rest->b), LOAD_KEY(false, rest->a));
    clx_move_element(takes_b, takes_b ? rest->b : rest->a, destination, ARGUMENTS);
    rest->a += !takes_b;
    rest->b += takes_b;
}

INLINE void clx_move_last(clx_ranges* rest, ulong destination, PARAMETERS) {
    const bool takes_a = PRECEDES(LOAD_KEY(true, rest->b_end - 1), LOAD_KEY(false, rest->a_end - 1));
    rest->a_end -= takes_a;
    rest->b_end -= !takes_a;
    clx_move_element(!takes_a, takes_a ? rest->a_end : rest->b_end, destination, ARGUMENTS);
}

// Writes the merge of `ranges` to the output from `start`. Each step waits for the previous one's comparison, so it
// merges from both ends at once.
INLINE void clx_merge_tile(clx_ranges ranges, ulong start, PARAMETERS) {
    const ulong end = start + RANGES_SIZE(ranges), step_count = min(ranges.a_end - ranges.a, ranges.b_end - ranges.b);
    clx_ranges rest = ranges;
    for (ulong k = 0; k < step_count; ++k) {
        clx_move_first(&rest, start + k, ARGUMENTS);
        clx_move_last(&rest, end - 1 - k, ARGUMENTS);
    }
    // The ends cross only if the order is inconsistent. A merge from one end loses no element.
    if (rest.a > rest.a_end || rest.b > rest.b_end)
        rest = ranges;
    else
        start += step_count;
    while (rest.a < rest.a_end && rest.b < rest.b_end) clx_move_first(&rest, start++, ARGUMENTS);
    for (; rest.a < rest.a_end; ++rest.a) clx_move_element(false, rest.a, start++, ARGUMENTS);
    for (; rest.b < rest.b_end; ++rest.b) clx_move_element(true, rest.b, start++, ARGUMENTS);
}
)CL";

/// It follows sorting_network_code, and needs the two buffers of a sort.
inline constexpr std::string_view cpu_merge_sort_code = R"CL(
// Sorts up to NETWORK_SIZE elements from `start` into the output, which may be the input.
INLINE void clx_sort_run(ulong start, uint count, PARAMETERS) {
    MERGE_KEY items[NETWORK_SIZE];
    uint sources[NETWORK_SIZE];
    UNROLL(k, NETWORK_SIZE) sources[k] = min(k, count - 1);
    UNROLL(k, NETWORK_SIZE) items[k] = LOAD_KEY(false, start + sources[k]);
    clx_sort_items(items, sources, EXCHANGE_MASK(count), ARGUMENTS);
#ifdef MERGE_VALUE
    MERGE_VALUE item_values[NETWORK_SIZE];
    UNROLL(k, NETWORK_SIZE) item_values[k] = LOAD_VALUE(false, start + sources[k]);
    UNROLL(k, NETWORK_SIZE) if (k < count) STORE_VALUE(start + k, item_values[k]);
#endif
    UNROLL(k, NETWORK_SIZE) if (k < count) STORE_KEY(start + k, items[k]);
}

// Sorts the `count` elements from `start` into the output, which may be the input. It overwrites them in both buffers.
INLINE void clx_sort_tile(ulong start, ulong count, PARAMETERS) {
    const ulong end = start + count;
    for (ulong run_length = NETWORK_SIZE; run_length < count; run_length *= 2) pass ^= WRITES_ALTERNATE;
    ulong first = start;
    for (; end - first >= NETWORK_SIZE; first += NETWORK_SIZE) clx_sort_run(first, NETWORK_SIZE, ARGUMENTS);
    if (first < end) clx_sort_run(first, (uint)(end - first), ARGUMENTS);
    for (ulong run_length = NETWORK_SIZE; run_length < count; run_length *= 2) {
        pass = (pass & WRITES_ALTERNATE) != 0 ? READS_ALTERNATE : WRITES_ALTERNATE;
        for (first = start; first < end; first += 2 * run_length)
            clx_merge_tile(clx_get_run_pair(first, run_length, end), first, ARGUMENTS);
    }
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
