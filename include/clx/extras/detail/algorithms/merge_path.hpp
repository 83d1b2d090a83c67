// The merge path of two sorted ranges A and B (Odeh et al.), which splits their merge into tiles of equal size. Merges,
// set operations and the comparator sort customize it, merge_tile.hpp and merge_cpu.hpp with these macros:
//
//   MERGE_KEY                       the type that is compared and moved: a KEY, or the index of a large one
//   PRECEDES(x, y)                  the order of two MERGE_KEYs
//   LOAD_KEY(is_b, i)               element `i` of the input that contains A, or B
//   STORE_KEY(i, x)                 writes element `i` of the output
//   OUTPUT_KEY(i), KEY_ADDRESS_BITS        if the keys are stored: that element, and the OR of their buffers' addresses
//   MERGE_VALUE, LOAD_VALUE, STORE_VALUE   optionally, the same for the values that move with the keys
//
// No access depends on PRECEDES being a strict weak order, or on sorted input, to stay in bounds.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/comparison.hpp>
#include <clx/extras/detail/algorithms/lane_search.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view merge_path_code = R"CL(
// The first parameter and argument of a function that uses local memory, except on a CPU.
#if CPU
#define STORAGE_PARAMETER
#define STORAGE_ARGUMENT
#else
#define STORAGE_PARAMETER local clx_merge_storage* storage,
#define STORAGE_ARGUMENT storage,
#endif

typedef struct { ulong a, a_end, b, b_end; } clx_ranges;
#define TILE_RANGES ((global clx_ranges*)tile_ranges)
#define RANGES_SIZE(ranges) ((ranges).a_end - (ranges).a + (ranges).b_end - (ranges).b)

// Advances `a` and `b` past the first `distance` elements of their merge, in which A wins ties. Each step of the search
// compares `probe_count` pairs of keys, whose loads are independent. It prefers the multiples of `alignment`.
#define SEARCH_PATH(type, LOAD, probe_count, alignment, a, a_end, b, b_end, distance)                                  \
    {                                                                                                                  \
        const type index_sum = a + b + (distance);                                                                     \
        type high = a + min(distance, a_end - a);                                                                      \
        a += sub_sat(distance, b_end - b);                                                                             \
        while (a < high) {                                                                                             \
            type probes[probe_count];                                                                                  \
            bool is_past[probe_count];                                                                                 \
            UNROLL(p, probe_count) {                                                                                   \
                probes[p] = a + (type)((ulong)(high - a) * (p + 1) / (probe_count + 1));                               \
                if (probes[p] - probes[p] % (alignment) >= a) probes[p] -= probes[p] % (alignment);                    \
                is_past[p] = PRECEDES(LOAD(true, index_sum - 1 - probes[p]), LOAD(false, probes[p]));                  \
            }                                                                                                          \
            UNROLL(p, probe_count) {                                                                                   \
                const bool is_inside = p == 0 || ((probes[p] >= a) & (probes[p] < high));                              \
                high = is_inside & is_past[p] ? probes[p] : high;                                                      \
                a = is_inside & !is_past[p] ? probes[p] + 1 : a;                                                       \
            }                                                                                                          \
        }                                                                                                              \
        b = index_sum - a;                                                                                             \
    }
// The search in a tile in local memory.
#define ADVANCE_ON_PATH(a, a_end, b, b_end, distance) SEARCH_PATH(uint, TILE_KEY, 1, 1, a, a_end, b, b_end, distance)

// Declares `count`, the number of leading values of `offset` below `limit` that satisfy `condition`. The search is
// exponential, since the count is usually small.
#define COUNT_LEADING(type, count, limit, condition)                                                                   \
    type count = 0;                                                                                                    \
    for (type stride = 1, is_growing = 1; stride != 0; stride = is_growing ? stride * 2 : stride / 2) {                \
        const type offset = count + stride - 1;                                                                        \
        const bool holds = offset < (limit) && (condition);                                                            \
        count += holds ? stride : 0;                                                                                   \
        is_growing &= holds;                                                                                           \
    }

// Moves a point of the merge path within a run of equal keys, to where std::set_union would be: it takes such keys in
// pairs, one from each range. `a + b` grows by 1 if the point would split a pair.
#define BALANCE_PATH(type, LOAD, a_first, a, b_first, b, b_end)                                                        \
    if (b < b_end) {                                                                                                   \
        const MERGE_KEY pivot = LOAD(true, b);                                                                         \
        COUNT_LEADING(type, a_run, a - a_first, !PRECEDES(LOAD(false, a - 1 - offset), pivot))                         \
        COUNT_LEADING(type, b_run, min(a_run, b - b_first), !PRECEDES(LOAD(true, b - 1 - offset), pivot))              \
        const type excess = a_run - b_run;                                                                             \
        COUNT_LEADING(type, shift, min((excess + 1) / 2, b_end - b), !PRECEDES(pivot, LOAD(true, b + offset)))         \
        a -= min(shift, excess / 2);                                                                                   \
        b += shift;                                                                                                    \
    }

// Returns the indices in A and B that follow the first `distance` elements of the merge of `inputs`. `lane_count`
// work-items share the search.
INLINE ulong2 clx_find_split_in_lanes(clx_ranges inputs, ulong distance, uint lane_count, PARAMETERS) {
    distance = min(distance, RANGES_SIZE(inputs));
    const index_t a_end = (index_t)inputs.a_end, b_end = (index_t)inputs.b_end;
    index_t a = (index_t)inputs.a, b = (index_t)inputs.b;
    if (NVIDIA && lane_count > 1) {
        const index_t index_sum = a + b + (index_t)distance;
        index_t high = a + min((index_t)distance, a_end - a);
        a += sub_sat((index_t)distance, b_end - b);
        SEARCH_IN_LANES(index_t, lane_count, a, high,
                        PRECEDES(LOAD_KEY(true, index_sum - 1 - probe), LOAD_KEY(false, probe)))
        b = index_sum - a;
    } else {
        // With probes at multiples of the tile size, the searches of different tiles share cache lines.
        SEARCH_PATH(index_t, LOAD_KEY, PROBE_COUNT, MERGE_TILE, a, a_end, b, b_end, (index_t)distance)
    }
#if PAIRS_EQUAL_KEYS
    BALANCE_PATH(ulong, LOAD_KEY, inputs.a, a, inputs.b, b, inputs.b_end)
#endif
    return (ulong2)(a, b);
}
#define clx_find_split(inputs, distance, ...) clx_find_split_in_lanes(inputs, distance, 1, __VA_ARGS__)

// Returns the ranges between two splits. Splits that cross give other valid ranges, of the same total size.
INLINE clx_ranges clx_make_ranges(ulong2 first, ulong2 last) {
    const ulong a_end = clamp(last.x, first.x, last.x + last.y - first.y);
    const clx_ranges ranges = {first.x, a_end, first.y, last.x + last.y - a_end};
    return ranges;
}
#define SPLITS_CROSS(first, last) ((last).x < (first).x || (last).y < (first).y)
)CL";

/// Returns whether kernels hold the index of a key of `type` in place of the key.
inline bool is_large_key(const data_type& type) noexcept {
    return type.size() > max_merged_key_bytes || has_long_array(type.host);
}

/// The sizes of a MERGE_KEY and of a MERGE_VALUE, which is 0 if there is none.
struct merge_requirements {
    std::size_t key_bytes;
    std::size_t value_bytes = 0;
    /// Whether a tile never splits a pair of equal keys, for which it may have one more element than MERGE_TILE.
    bool pairs_equal_keys = false;
};

/// Returns the number of keys that a work-item holds.
constexpr std::size_t get_merge_item_count(const kernel_config& config,
                                           const merge_requirements& requirements) noexcept {
    // In local memory, a key's source index stands for its value.
    const std::size_t local_bytes = requirements.key_bytes + (requirements.value_bytes > 0 ? sizeof(cl_ushort) : 0);
    const std::size_t max_count = std::clamp<std::size_t>(
        config.policy.item_bytes / (std::max)(local_bytes, requirements.value_bytes), 1, config.policy.max_items);
    // With an odd count, the items of adjacent work-items are in different banks.
    return config.kernels == path::cpu ? (std::max<std::size_t>)(max_count, 2) : (max_count - 1) | 1U;
}

constexpr std::size_t get_merge_tile_size(const kernel_config& config,
                                          const merge_requirements& requirements) noexcept {
    return (config.policy.group_size * get_merge_item_count(config, requirements)) -
           std::size_t{requirements.pairs_equal_keys};
}

/// Replaces configure_tile. It defines MERGE_ITEMS, a work-item's share of a tile, and MERGE_TILE, which is also the
/// writer's tile_size.
inline void configure_merge_tile(program_writer& writer, const merge_requirements& requirements) {
    writer.configure_tile({.max_element_bytes = 16});
    writer.tile_size = get_merge_tile_size(writer.get_config(), requirements);
    writer.define("MERGE_ITEMS", get_merge_item_count(writer.get_config(), requirements));
    writer.define("PROBE_COUNT", writer.get_path() == path::cpu ? 1 : merge_path_probe_count);
    writer.define("MAX_HELD_VALUE_BYTES", max_merged_value_bytes);
    writer.define("PARTITION_TILES", partition_group_tiles);
    writer.define("MERGE_TILE", writer.tile_size);
    writer.define("PAIRS_EQUAL_KEYS", std::size_t{requirements.pairs_equal_keys});
    // For a long input, the lanes' cache misses and registers cost more than the latency that they save.
    writer.define("SPLIT_LANES(search_count)", writer.is_input_short() ? "SEARCH_LANES(search_count)" : "1U");
    writer.append(lane_search_code);
}

} // namespace detail::algorithm
CLX_DETAIL_END
