// segmented_reduce. The work is a path with a step for each element, and one for the end of each segment: the merge
// path of Merrill and Garland's sparse matrix-vector product. Each group takes an equal span of it, whatever the
// segments' lengths. A segment that crosses spans is completed by a second kernel, or on NVIDIA by the last of its
// groups to finish.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/combination.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/lane_search.hpp>
#include <clx/extras/detail/algorithms/reduce.ipp>
#include <clx/extras/detail/algorithms/segment_offsets.hpp>
#include <clx/extras/detail/algorithms/segment_sum.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view segment_path_code = R"CL(
#define OFFSET(segment) ((index_t)offsets_load(segment))
// The index in the path of a segment's first step.
#define FIRST_STEP(segment) (OFFSET(segment) - OFFSET(0) + (segment))

// A point of the path: the first segment that has not ended, and the next element.
typedef struct { index_t segment, element; } clx_point;

#define POINT_LANES SEARCH_LANES(2)
INLINE clx_point clx_find_point(ulong step, PARAMETERS) {
    step = min(step, (ulong)FIRST_STEP(segment_count));
    index_t segment = 0, end = (index_t)segment_count;
    SEARCH_IN_LANES(index_t, POINT_LANES, segment, end, FIRST_STEP(probe + 1) > step)
    const clx_point point = {segment, OFFSET(0) + ((index_t)step - segment)};
    return point;
}

// The sums of a span's elements in a segment that began earlier and ends in it, and in one that does not end in it.
typedef struct {
    S head, tail;
    ulong first_segment;
} clx_span_record;
#define RECORDS ((global clx_span_record*)scratch)

// Stores the `sum` of the elements of `segment` between the points `first` and `last`, if there are any.
INLINE void clx_store_sum(index_t segment, S sum, bool is_empty, clx_point first, clx_point last, PARAMETERS) {
    if (segment == first.segment) RECORDS[GROUP_ID].first_segment = segment;
    if (segment == last.segment) {
        if (!is_empty) RECORDS[GROUP_ID].tail = sum;
    } else if (OFFSET(segment) < first.element) {
        if (!is_empty) RECORDS[GROUP_ID].head = sum;
    } else {
        S total = INITIAL;
        if (!is_empty) total = OPERATION(total, sum);
        out_store(segment, FROM_S(total));
    }
}

// A segment with the spans that have its first and its last step. It needs completing only if they differ.
typedef struct {
    index_t segment;
    uint first_span, last_span;
} clx_crossing;

INLINE clx_crossing clx_get_crossing(index_t segment, PARAMETERS) {
    clx_crossing crossing;
    crossing.segment = segment;
    crossing.first_span = crossing.last_span = (uint)(FIRST_STEP(segment) / span);
    if (segment < segment_count) crossing.last_span = (uint)((FIRST_STEP(segment + 1) - 1) / span);
    return crossing;
}

// Returns the crossing that ends in this group's span, if there is one.
INLINE clx_crossing clx_get_ending_crossing(PARAMETERS) {
    clx_crossing crossing;
    crossing.segment = crossing.first_span = crossing.last_span = 0;
    if (summary->s0 == 0) crossing = clx_get_crossing((index_t)RECORDS[GROUP_ID].first_segment, ARGUMENTS);
    if (crossing.last_span != GROUP_ID) crossing.first_span = crossing.last_span;
    return crossing;
}

// Combines the tails of at least one span, from `first` up to `last`.
INLINE S clx_fold_tails(uint first, uint last, PARAMETERS) {
    S sum = RECORDS[first].tail;
    while (++first < last) sum = OPERATION(sum, RECORDS[first].tail);
    return sum;
}

// Stores the result of a segment, whose elements before its last span have this `sum`.
INLINE void clx_complete_segment(clx_crossing crossing, S sum, PARAMETERS) {
    if (FIRST_STEP(crossing.segment + 1) - 1 > crossing.last_span * span)
        sum = OPERATION(sum, RECORDS[crossing.last_span].head);
    out_store(crossing.segment, FROM_S(OPERATION(INITIAL, sum)));
}
)CL";

inline constexpr std::string_view cpu_segment_reduce_code = R"CL(
// Combines at least one element.
INLINE S clx_fold_segment(ulong first, ulong last, PARAMETERS) {
#if defined(ADDENDS) && IS_INPUT_STORED
    // A loop over the last few elements would be mispredicted, so they are the masked start of a whole vector.
    if (size - last >= 16) {
        ulong i = last - (last - first) % BLOCK_SIZE;
        const S block_sum = i > first ? clx_fold_span(first, i, ARGUMENTS) : 0;
        WIDE_TYPE sums = 0;
        for (; last - i > 16; i += 16) sums += ADDENDS(i);
        const WIDE_TYPE lane_indices = (WIDE_TYPE)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        sums += lane_indices < (WIDE_TYPE)((LANE_SUM)(uint)(last - i)) ? ADDENDS(i) : (WIDE_TYPE)0;
        sums.lo += sums.hi;
        sums.s0123 += sums.s4567;
        return OPERATION(block_sum, (S)((sums.s0 + sums.s2) + (sums.s1 + sums.s3)));
    }
#endif
    return last - first < LANES ? clx_fold_in_order(first, last, ARGUMENTS) : clx_fold_span(first, last, ARGUMENTS);
}

INLINE void clx_reduce_segments_body(PARAMETERS) {
    if (GET_SUMMARY().s0 != 0) return;
    const clx_point first = clx_find_point(SPAN_START, ARGUMENTS), last = clx_find_point(SPAN_START + span, ARGUMENTS);
    index_t start = first.element;
    for (index_t segment = first.segment; segment <= last.segment; ++segment) {
        const index_t end = segment < last.segment ? OFFSET(segment + 1) : last.element;
        S sum = INITIAL;
        if (end > start) sum = clx_fold_segment(start, end, ARGUMENTS);
        clx_store_sum(segment, sum, end == start, first, last, ARGUMENTS);
        start = end;
    }
}

INLINE void clx_join_spans_body(PARAMETERS) {
    const clx_crossing crossing = clx_get_ending_crossing(ARGUMENTS);
    if (crossing.first_span != crossing.last_span)
        clx_complete_segment(crossing, clx_fold_tails(crossing.first_span, crossing.last_span, ARGUMENTS), ARGUMENTS);
}
)CL";

inline constexpr std::string_view gpu_segment_reduce_code = R"CL(
// A work-item combines a row of consecutive elements. Its length is odd, so that rows start in different banks.
#define ROW_LENGTH ((ITEMS - 1) | 1)
#define TILE_LENGTH (GROUP_SIZE * ROW_LENGTH)
// The next tile is loaded during the scan of this one, unless its elements would spill.
#define PREFETCHES (sizeof(S) <= 32)

typedef struct {
    S sums[TILE_LENGTH];    // the elements, and then at each head the sum of the segment that ends before it
    uint heads[GROUP_SIZE]; // a bit for each element of a row
    clx_group_storage group;
    clx_point points[2];
    clx_crossing crossings[2];
    clx_check_storage check;
} clx_segment_storage;

// Positions are relative to the span's first element. A segment after the span ends at a position that no tile has.
INLINE uint clx_get_end_position(index_t segment, clx_point first, clx_point last, PARAMETERS) {
    if (segment > last.segment) return UINT_MAX;
    return (uint)((segment < last.segment ? OFFSET(segment + 1) : last.element) - first.element);
}

INLINE void clx_load_tile(ulong start, uint count, S* x, PARAMETERS) {
    const uint remaining = sub_sat(count, LOCAL_ID);
    UNROLL(k, ROW_LENGTH) {
        x[k] = INITIAL;
        if (k * GROUP_SIZE < remaining) x[k] = TO_S(in_load(start + LOCAL_ID + k * GROUP_SIZE));
    }
}

// Replaces each head of the tile with the sum of the elements since the previous head, and returns the sum since the
// last one. `carry` is that result for the previous tile.
INLINE S clx_scan_rows(S carry, local clx_segment_storage* storage, PARAMETERS) {
    local S* const row = storage->sums + LOCAL_ID * ROW_LENGTH;
    const uint heads = storage->heads[LOCAL_ID];
    S sum = row[0];
    UNROLL(k, ROW_LENGTH - 1) {
        const S element = row[k + 1];
        const bool is_head = (heads & 2U << k) != 0;
        if (is_head) row[k + 1] = sum;
        sum = is_head ? element : OPERATION(sum, element);
    }
    const A tile_prefix = {.heads = 1, .sum = carry};
    A total = {.heads = heads != 0, .sum = sum};
    if (LOCAL_ID == 0) total = COMBINE(tile_prefix, total);
    A prefix = clx_group_scan(total, &storage->group, ARGUMENTS);
    if (LOCAL_ID == 0) prefix = tile_prefix;
    if (LOCAL_ID == GROUP_SIZE - 1) storage->group.broadcast = COMBINE(prefix, total);
    if (heads != 0) {
        const uint first_head = 31 - clz(heads & -heads);
        if (first_head > 0) prefix.sum = OPERATION(prefix.sum, row[first_head]);
        row[first_head] = prefix.sum;
    }
    SYNC();
    return storage->group.broadcast.sum;
}

INLINE void clx_join_crossing(clx_crossing crossing, local clx_group_storage* storage, PARAMETERS) {
    const uint count = crossing.last_span - crossing.first_span;
    if (count == 0) return;
    const uint per_item = (count - 1) / GROUP_SIZE + 1, first = crossing.first_span + LOCAL_ID * per_item;
    A total = {.heads = 0, .sum = INITIAL};
    if (first < crossing.last_span)
        total.sum = clx_fold_tails(first, min(first + per_item, crossing.last_span), ARGUMENTS);
    total = clx_group_fold(total, (count - 1) / per_item + 1, storage, ARGUMENTS);
    if (LOCAL_ID == 0) clx_complete_segment(crossing, total.sum, ARGUMENTS);
}

#if NVIDIA
// Counts the group as finished in the crossings of its first and last segments, and joins those that it finishes last.
// A crossing has the counter of its last span, which the last increment wraps around to 0.
INLINE void clx_finish_span(clx_point first, clx_point last, local clx_segment_storage* storage, PARAMETERS) {
    if (LOCAL_ID < 2) {
        clx_crossing crossing = clx_get_crossing(LOCAL_ID == 0 ? first.segment : last.segment, ARGUMENTS);
        const uint other_count = crossing.last_span - crossing.first_span;
        const bool is_repeated = LOCAL_ID == 1 && first.segment == last.segment;
        uint finished_count = 0;
        if (other_count > 0 && crossing.first_span <= GROUP_ID && !is_repeated)
            asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(finished_count)
                         : "l"((ulong)(counters + crossing.last_span)), "r"(other_count) : "memory");
        if (finished_count != other_count) crossing.first_span = crossing.last_span;
        storage->crossings[LOCAL_ID] = crossing;
    }
    _Pragma("unroll 1") for (uint i = 0; i < 2; ++i) {
        SYNC();
        clx_join_crossing(storage->crossings[i], &storage->group, ARGUMENTS);
    }
}
#else
#define clx_finish_span(...)
INLINE void clx_join_spans_body(local clx_group_storage* storage, PARAMETERS) {
    clx_join_crossing(clx_get_ending_crossing(ARGUMENTS), storage, ARGUMENTS);
}
#endif

// Each work-item has every GROUP_SIZE-th segment of the span. In the tile in which one ends, it marks the end as a
// head, and later stores the sum.
INLINE void clx_reduce_segments_body(local clx_segment_storage* storage, PARAMETERS) {
    if (GET_SUMMARY().s0 != 0) return;
    if (LOCAL_ID < 2 * POINT_LANES) {
        const clx_point point = clx_find_point(SPAN_START + LOCAL_ID / POINT_LANES * span, ARGUMENTS);
        if (LOCAL_ID % POINT_LANES == 0) storage->points[LOCAL_ID / POINT_LANES] = point;
    }
    storage->heads[LOCAL_ID] = LOCAL_ID == 0;
    SYNC();
    const clx_point first = storage->points[0], last = storage->points[1];
    const uint length = (uint)(last.element - first.element);
    S x[ROW_LENGTH], carry = INITIAL;
    if (PREFETCHES) clx_load_tile(first.element, length, x, ARGUMENTS);
    index_t segment = first.segment + LOCAL_ID;
    uint end = clx_get_end_position(segment, first, last, ARGUMENTS);
    for (uint start = 0; start <= length; start += TILE_LENGTH) {
        const uint tile_end = start + TILE_LENGTH;
        if (!PREFETCHES) clx_load_tile((ulong)first.element + start, length - start, x, ARGUMENTS);
        UNROLL(k, ROW_LENGTH) storage->sums[k * GROUP_SIZE + LOCAL_ID] = x[k];
        if (PREFETCHES) clx_load_tile((ulong)first.element + tile_end, sub_sat(length, tile_end), x, ARGUMENTS);
        index_t marked_segment = segment;
        for (uint head = end; head < tile_end;) {
            atomic_or(&storage->heads[(head - start) / ROW_LENGTH], 1U << (head - start) % ROW_LENGTH);
            marked_segment += GROUP_SIZE;
            head = clx_get_end_position(marked_segment, first, last, ARGUMENTS);
        }
        SYNC();
        carry = clx_scan_rows(carry, storage, ARGUMENTS);
        // If this directly follows the load in clx_scan_rows, PoCL 7 loads 0.
        storage->heads[LOCAL_ID] = 0;
        while (end < tile_end) {
            const bool is_empty = max(OFFSET(segment), first.element) - first.element == end;
            clx_store_sum(segment, storage->sums[end - start], is_empty, first, last, ARGUMENTS);
            segment += GROUP_SIZE;
            end = clx_get_end_position(segment, first, last, ARGUMENTS);
        }
        SYNC();
    }
    clx_finish_span(first, last, storage, ARGUMENTS);
}
)CL";

inline void write_segmented_reduce(const algorithm_spec& spec, program_writer& writer) {
    const data_type result_type = spec["out"].type;
    const data_type sum_type = get_combined_type(spec, result_type);
    const segment_sum_layout layout(sum_type, writer.get_index_type());
    writer.configure_tile({(std::max<std::size_t>)(sum_type.size(), 4), layout.size, true});
    writer.add_operands();
    writer.define("INITIAL", spec["initial"] ? "initial" : "((S)0)");
    if (writer.get_path() == path::cpu) {
        define_element_policy(spec, writer, result_type);
        writer.define("SEED", "INITIAL");
        add_folds(writer, sum_type.size());
    } else {
        define_combination(spec, writer, result_type);
        add_segment_sum(writer, layout);
        writer.append(warp_code);
        writer.append(group_code);
    }
    add_offset_summary(writer);
    writer.append(lane_search_code);
    writer.append(segment_path_code);
    writer.append(writer.get_path() == path::cpu ? cpu_segment_reduce_code : gpu_segment_reduce_code);
    writer.add_kernel("clx_reduce_segments", "clx_segment_storage");
    if (writer.get_path() != path::nvidia) writer.add_kernel("clx_join_spans", "clx_group_storage");
    const std::size_t record_alignment = (std::max)(layout.sum_offset, sizeof(cl_ulong));
    writer.partial_bytes = round_up(2 * sum_type.size(), record_alignment) + record_alignment;
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> segmented_reduce(call& current_call, const operand& offsets, const operand& in,
                                                         const operand& out, const combination& combiner) {
    segment_offsets segments(current_call, offsets, in.size(), "input");
    const cl_ulong segment_count = segments.get_segment_count();
    const std::size_t max_step_count = in.size() + segments.get_segment_count();
    algorithm_spec spec("segmented_reduce", write_segmented_reduce, &tuning::segmented_reduce);
    spec.max_index = max_step_count;
    spec.bind("offsets", "offsets", offsets, use::unsized_input);
    spec.bind("in", "input", in, use::input);
    spec.bind("out", "output", out, use::unsized_output);
    spec.bind("segment_count", make_value_operand(segment_count));
    CLX_TRY(bind_combination(spec, combiner, out.type, current_call.get_location()));
    CLX_TRY(current_call.check(spec));
    if (segments.is_empty()) return segments.end_empty_call();
    if (out.size() < segment_count)
        return make_capacity_error("output", out.size(), segment_count, " segments are in the offsets",
                                   current_call.get_location());

    // The kernels read the summary themselves, so the host waits only once.
    CLX_TRY(segments.bind_summary(spec));
    spec.bind("counters", "scratch", make_stored_operand(type_of<cl_uint>, {}, 0, 0), use::unsized_output);
    CLX_TRY_ASSIGN(const kernel_launcher launcher, kernel_launcher::prepare(current_call, spec));
    const span_partition spans = launcher.get_program().split_into_spans(max_step_count);
    const bool joins_separately = launcher.get_program().has_kernel("clx_join_spans");
    if (!joins_separately) {
        CLX_TRY_ASSIGN(const bytes* const counters,
                       current_call.reserve(scratch::counters, spans.max_count * sizeof(cl_uint)));
        spec.bindings.back().operand.memory = any_buffer(*counters);
    }
    CLX_TRY(segments.enqueue_check(spans.count));
    CLX_TRY_ASSIGN(const launch_arguments arguments, launcher.reserve_partials(spans));
    CLX_TRY(launcher.launch_step("clx_reduce_segments", spans.count, arguments));
    if (joins_separately && spans.count > 1) CLX_TRY(launcher.launch_step("clx_join_spans", spans.count, arguments));
    CLX_TRY(segments.read_summary());
    return {};
}

} // namespace detail::algorithm
CLX_DETAIL_END
