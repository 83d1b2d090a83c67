// A scan across work-groups in one pass: Merrill and Garland's decoupled look-back. A group waits for earlier ones
// here, so only path::nvidia uses it.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The epoch, which counts launches, and each tile's state have a separate cache line. When they were packed, a scan on
/// an H200 was a fifth slower, because readers and writers of adjacent states contend for a line.
inline constexpr std::size_t state_bytes = 128;

/// The largest A that fits in a state.
inline constexpr std::size_t max_look_back_bytes = state_bytes / 2;

/// Returns the size of scratch::tile_states for `tile_count` tiles.
constexpr std::size_t get_states_bytes(std::size_t tile_count) noexcept {
    return (tile_count + 1) * state_bytes;
}
/// Returns the number of tile states that fit in `size` bytes.
constexpr cl_uint get_states_capacity(std::size_t size) noexcept {
    return static_cast<cl_uint>((size / state_bytes) - 1);
}

inline constexpr std::string_view look_back_code = R"CL(
// A tile's state is a 64-bit word for each 32 bits of its sum, with a tag in the upper half, so no fence is needed. The
// tag holds the epoch, so the states need no clearing between launches.
#define PENDING 0U
#define AGGREGATE 1U
#define INCLUSIVE_PREFIX 2U
#define STATES ((volatile global ulong*)scratch)
// The number of groups at the start of the launch that have no tile.
#ifndef LEADING_GROUP_COUNT
#define LEADING_GROUP_COUNT 0
#endif
#define TILE_ID (GROUP_ID - LEADING_GROUP_COUNT)
#define TILE_COUNT ((uint)get_num_groups(0) - LEADING_GROUP_COUNT)
// The total of a scan that needs it in advance. It is 0 between calls.
#define INPUT_TOTAL (STATES + 1)
#define STATE(tile) (STATES + ((size_t)(tile) + 1) * STATE_WORDS)

INLINE uint clx_read_epoch_tag(PARAMETERS) {
    return LOCAL_ID < 32 ? (uint)STATES[0] << 2 : 0;
}

// Each lane of a look-back accesses another cache line, so two words in one instruction halve its requests.
INLINE void clx_publish(uint tag, A sum, PARAMETERS) {
    uint words[WORDS];
    clx_split_words(sum, words);
    UNROLL(pair, WORDS / 2)
        asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};"
                     : : "l"((ulong)(STATE(TILE_ID) + 2 * pair)), "l"(upsample(tag, words[2 * pair])),
                         "l"(upsample(tag, words[2 * pair + 1])) : "memory");
    if (WORDS % 2 != 0) STATE(TILE_ID)[WORDS - 1] = upsample(tag, words[WORDS - 1]);
}

// Returns PENDING for a state of another epoch, and for one with a word that has not been written yet.
INLINE uint clx_read_state(uint tile, uint tag, A* sum, PARAMETERS) {
    ulong state[WORDS];
    UNROLL(pair, WORDS / 2)
        asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(state[2 * pair]), "=l"(state[2 * pair + 1]) : "l"((ulong)(STATE(tile) + 2 * pair))
                     : "memory");
    if (WORDS % 2 != 0) state[WORDS - 1] = STATE(tile)[WORDS - 1];
    uint words[WORDS];
    UNROLL(w, WORDS) words[w] = (uint)state[w];
    *sum = clx_join_words(words);
    const uint status = (uint)(state[0] >> 32) ^ tag;
    bool is_valid = status <= INCLUSIVE_PREFIX;
    UNROLL(w, WORDS - 1) is_valid &= state[w + 1] >> 32 == state[0] >> 32;
    return is_valid ? status : PENDING;
}

// Publishes this tile's aggregate, so that later tiles can look back past it. An earlier call shortens their wait.
INLINE void clx_publish_aggregate(uint tag, A total, PARAMETERS) {
    if (LOCAL_ID == 31 && TILE_ID > 0) clx_publish(tag | AGGREGATE, total, ARGUMENTS);
}

// Every tile has read the epoch and INPUT_TOTAL once the last one has its inclusive prefix. Each launch also clears the
// unused words of one of the `entry_count` states, round-robin, so that no word survives until the epoch wraps around.
INLINE void clx_advance_epoch(PARAMETERS) {
    const uint tile = atomic_inc((volatile global uint*)scratch) % entry_count;
    *INPUT_TOTAL = 0;
    UNROLL(w, STATE_WORDS) if (w >= WORDS || tile >= TILE_COUNT) STATE(tile)[w] = 0;
}

// Combines SEED and the tiles before this one. The first warp reads 32 states at a time, the nearest in its last lane,
// until it finds an inclusive prefix.
INLINE A clx_look_back(uint tag, A total, local A* broadcast, PARAMETERS) {
    if (LOCAL_ID < 32) {
        A prefix = SEED;
        for (int end = TILE_ID; end > 0; end -= 32) {
            const int tile = end - 32 + (int)LANE;
            A sum = SEED;
            uint prefix_lanes, first;
            for (;;) {
                const uint status = tile >= 0 ? clx_read_state(tile, tag, &sum, ARGUMENTS) : PENDING;
                prefix_lanes = clx_ballot(status == INCLUSIVE_PREFIX);
                first = 31 - clz(prefix_lanes | 1);
                if (clx_ballot(status == PENDING) >> first == 0) break;
            }
            if (LANE < first) sum = SEED;
            UNROLL(step, 5) {
                const A lower = clx_shuffle_up(sum, 1 << step);
                if (LANE >= first + (1 << step)) sum = COMBINE(lower, sum);
            }
            if (end != (int)TILE_ID) sum = COMBINE(sum, prefix);
            prefix = sum;
            if (prefix_lanes != 0) break;
        }
        if (LANE == 31) {
            clx_publish(tag | INCLUSIVE_PREFIX, COMBINE(prefix, total), ARGUMENTS);
            *broadcast = prefix;
            if (TILE_ID == TILE_COUNT - 1) clx_advance_epoch(ARGUMENTS);
        }
    }
    SYNC();
    return *broadcast;
}
)CL";

inline void add_look_back(program_writer& writer) {
    writer.define("STATE_WORDS", state_bytes / sizeof(cl_ulong));
    writer.append(look_back_code);
}

} // namespace detail::algorithm
CLX_DETAIL_END
