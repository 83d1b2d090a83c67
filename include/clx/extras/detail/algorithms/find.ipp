// count_if and find_if: reductions of the elements' flags.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/reduction.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view find_policy_code = R"CL(
#define A index_t
#define LIFT(x, is_flagged, i) ((is_flagged) ? (A)(i) : SEED)
#define COMBINE(a, b) min(a, b)
#define SEED ((A)size)
#define IS_COMMUTATIVE 1
)CL";

/// A group takes as many tiles from NEXT_TILE as its span has. A match sets STOP there: every earlier tile has been
/// taken by then, and no later one is needed.
inline constexpr std::string_view find_span_code = R"CL(
#define STOP 0x80000000U
#if CPU
INLINE A clx_reduce_span(PARAMETERS) {
    for (ulong progress = SPAN_START; progress < SPAN_END; progress += CPU_TILE_SIZE) {
        const uint tile = atomic_inc(NEXT_TILE);
        if (tile >= STOP) break;
        const ulong tile_end = min((tile + 1UL) * CPU_TILE_SIZE, size);
        for (ulong first = (ulong)tile * CPU_TILE_SIZE; first < tile_end; first += BLOCK_SIZE) {
            const ulong last = min(first + BLOCK_SIZE, tile_end);
            // A loop with an early exit is not vectorized.
            uchar has_match = 0;
            for (ulong i = first; i < last; ++i) has_match |= FLAG(in_load(i), i);
            if (has_match == 0) continue;
            atomic_or(NEXT_TILE, STOP);
            while (first < last && !FLAG(in_load(first), first)) ++first;
            return (A)first;
        }
    }
    return SEED;
}
#else
typedef struct {
    clx_group_storage group;
    uint tile, match_offset;
} clx_reduce_storage;

// Only the first work-item's result is valid.
INLINE void clx_reduce_span(A* span_total, local clx_reduce_storage* storage, PARAMETERS) {
    A match = SEED;
    if (LOCAL_ID == 0) storage->match_offset = TILE_SIZE;
    for (ulong progress = SPAN_START; progress < SPAN_END; progress += TILE_SIZE) {
        if (LOCAL_ID == 0) storage->tile = atomic_inc(NEXT_TILE);
        SYNC();
        const uint tile = storage->tile;
        const ulong start = (ulong)tile * TILE_SIZE;
        if (tile < STOP) {
            const A index = clx_fold_items(start, ARGUMENTS);
            if (index != SEED) atomic_min(&storage->match_offset, (uint)(index - start));
        }
        SYNC();
        if (tile >= STOP) break;
        if (LOCAL_ID == 0 && storage->match_offset < TILE_SIZE) {
            match = (A)(start + storage->match_offset);
            atomic_or(NEXT_TILE, STOP);
        }
    }
    *span_total = match;
}
#endif
)CL";

inline void write_count_or_find(const algorithm_spec& spec, program_writer& writer) {
    const std::size_t index_bytes = writer.get_index_type().size();
    writer.configure_tile({spec["in"].type.size(), index_bytes});
    writer.add_operands();
    writer.define("RESULT(total)", "(total)");
    if (spec.name == "count_if") {
        define_flag_count(writer);
        return add_reduction(writer, index_bytes);
    }
    writer.append(find_policy_code);
    add_reduction(writer, index_bytes, find_span_code);
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> count_or_find(call& current_call, std::string_view name, const operand& in,
                                                      const expression& predicate, const operand& target) {
    algorithm_spec spec(name, write_count_or_find, &tuning::reduce);
    spec.bind("in", "input", in, use::input);
    spec.bind_result(target);
    spec.add_function({"FLAG", user_function::form::predicate, {}, {{{"x", in.type}}}}, predicate);
    CLX_TRY(current_call.check(spec));
    return run_reduction(current_call, spec, name == "count_if");
}

} // namespace detail::algorithm
CLX_DETAIL_END
