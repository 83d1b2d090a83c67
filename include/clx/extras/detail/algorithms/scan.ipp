// The scans and reduce_by_key: running totals, over the whole input or within each run of equal keys.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/combination.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/keys.hpp>
#include <clx/extras/detail/algorithms/reduce.ipp>
#include <clx/extras/detail/algorithms/scan_skeleton.hpp>
#include <clx/extras/detail/algorithms/segment_sum.hpp>

#include <algorithm>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view by_key_code = R"CL(
#define FLAGS(first, is_full, x) clx_read_heads(first, is_full, ARGUMENTS)
INLINE uint clx_read_heads(ulong first, bool is_full, PARAMETERS) {
    keys_type packet[WIDTH];
    keys_load_packet(first, is_full, packet);
    return clx_flag_heads(first, is_full, packet, ARGUMENTS);
}

#define LIFT(x, is_head, i) clx_make_segment(TO_S(x), is_head, ARGUMENTS)
INLINE A clx_make_segment(S sum, bool is_head, PARAMETERS) {
#ifdef START
    if (is_head) sum = OPERATION(START, sum);
#endif
    const A segment = {.heads = is_head, .sum = sum};
    return segment;
}

// It counts as a head, so that its sum is never combined with anything.
#define SEED ((A){1})
)CL";

// On a CPU, combining a segment for each element would take five times as long as these two, which combine plain sums.

inline constexpr std::string_view cpu_by_key_fold_code = R"CL(
// Only the elements from the last head on contribute to the sum.
#define FOLD_RANGE(first, last) clx_fold_segment(first, last, ARGUMENTS)
INLINE A clx_fold_segment(ulong first, ulong last, PARAMETERS) {
    uint heads = first == 0 || DIFFERS(first);
    for (ulong i = first + 1; i < last; ++i) heads += DIFFERS(i);
    ulong i = heads != 0 ? last - 1 : first;
    while (i > first && !DIFFERS(i)) --i;
    S sum = LIFT(in_load(i), heads != 0, i).sum;
    while (++i < last) sum = OPERATION(sum, TO_S(in_load(i)));
    const A segment = {.heads = heads, .sum = sum};
    return segment;
}
)CL";

inline constexpr std::string_view by_key_block_writer_code = R"CL(
#define WRITE(is_head) {                                                                                               \
    const A running[2] = {{.heads = heads - (is_head), .sum = previous_sum}, {.heads = heads, .sum = sum}};            \
    clx_write(i, true, 0, is_head, running, lookahead, ARGUMENTS);                                                     \
    previous_sum = sum;                                                                                                \
}

INLINE A clx_scan_block(ulong i, ulong end, A carry, A lookahead, PARAMETERS) {
    index_t heads = carry.heads;
    S previous_sum = carry.sum, sum;
    // The run that continues from the previous block.
    if (i > 0 && !DIFFERS(i)) {
        for (S partial_sum = TO_S(in_load(i));; partial_sum = OPERATION(partial_sum, TO_S(in_load(i)))) {
            sum = OPERATION(carry.sum, partial_sum);
            WRITE(false);
            if (++i == end || DIFFERS(i)) break;
        }
    }
    while (i < end) {
        ++heads;
        sum = LIFT(in_load(i), true, i).sum;
        WRITE(true);
        while (++i < end && !DIFFERS(i)) {
            sum = OPERATION(sum, TO_S(in_load(i)));
            WRITE(false);
        }
    }
    const A segment = {.heads = heads, .sum = previous_sum};
    return segment;
}
)CL";

/// Configures the tile of a call by key with values of `result_type`, and defines the policy macros of fold.hpp.
/// Returns the size of an A.
inline std::size_t define_segmented_policy(const algorithm_spec& spec, program_writer& writer,
                                           const data_type& result_type, std::string_view start) {
    const data_type sum_type = get_combined_type(spec, result_type);
    const segment_sum_layout layout(sum_type, writer.get_index_type());
    // A narrower element still occupies a whole register.
    writer.configure_tile(
        {(std::max<std::size_t>)({spec["keys"].type.size(), spec["in"].type.size(), sum_type.size(), 4}), layout.size,
         true});
    writer.add_operands();
    define_combination(spec, writer, result_type);
    if (!start.empty()) writer.define("START", start);
    add_segment_sum(writer, layout);
    add_heads(spec, writer);
    writer.append(by_key_code);
    if (writer.get_path() == path::cpu) writer.append(cpu_by_key_fold_code);
    return layout.size;
}

inline constexpr std::string_view scan_write_code = R"CL(
#define GET_OUTPUTS(flags, running, outputs) clx_get_outputs(flags, running, outputs, ARGUMENTS)
INLINE void clx_get_outputs(uint flags, const A* running, out_type* outputs, PARAMETERS) {
    UNROLL(k, WIDTH) {
        S total = GET_SUM(running[EXCLUSIVE ? k : k + 1]);
        if (EXCLUSIVE && IS_FLAGGED(flags, k)) total = START;
        outputs[k] = FROM_S(total);
    }
}

INLINE void clx_write(ulong first, bool is_full, const V* x, uint flags, const A* running, A lookahead,
                      PARAMETERS) {
    out_type outputs[WIDTH];
    GET_OUTPUTS(flags, running, outputs);
    out_store_packet(first, is_full, outputs);
}
#define FINISH(total)
)CL";

inline void write_scan(const algorithm_spec& spec, program_writer& writer) {
    const data_type result_type = spec["out"].type;
    const bool is_exclusive = spec.name == "exclusive_scan";
    // Only -0.0 is an identity for every first element, -0.0 included.
    std::string_view start = "((S)(-(S)0))";
    // A zero that is opaque to the compiler. Mesa would drop the addition of a constant, and yield -0.0 for 0.0.
    if (is_exclusive) start = "((S)(uchar)(size == 0))";
    if (spec["initial"]) start = "initial";
    std::size_t accumulator_bytes = get_combined_type(spec, result_type).size();
    if (spec["keys"]) {
        accumulator_bytes = define_segmented_policy(spec, writer, result_type, start);
    } else {
        writer.configure_tile({(std::max)(spec["in"].type.size(), accumulator_bytes), accumulator_bytes, true});
        writer.add_operands();
        define_element_policy(spec, writer, result_type);
        writer.define("START", start);
        writer.define("SEED", "START");
    }
    writer.define("EXCLUSIVE", std::size_t{is_exclusive});
    if (!spec["keys"] && has_vector_sum(spec, writer)) add_vector_scan(spec, writer, get_sum_type(result_type));
    writer.define("GET_SUM(total)", spec["keys"] ? "(total).sum" : "(total)");
    add_scan(writer, {.accumulator_bytes = accumulator_bytes,
                      .write = scan_write_code,
                      .block_writer = spec["keys"] ? by_key_block_writer_code : block_writer_code});
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> scan(call& current_call, scan_kind kind, const operand& keys, const operand& in,
                                             const operand& out, const combination& combiner) {
    algorithm_spec spec(kind == scan_kind::exclusive ? "exclusive_scan" : "inclusive_scan", write_scan,
                        keys ? &tuning::by_key : &tuning::scan);
    spec.key_type = keys.type;
    spec.bind("keys", "keys", as_key(keys), use::input);
    spec.bind("in", "input", in, use::in_place_input);
    spec.bind("out", "output", out, use::in_place_output);
    CLX_TRY(bind_combination(spec, combiner, out.type, current_call.get_location()));
    CLX_TRY_ASSIGN(const kernel_launcher launcher, check_and_prepare(current_call, spec));
    return launcher.size() == 0 ? current_call.end() : run_scan(current_call, launcher);
}

inline constexpr std::string_view reduce_by_key_write_code = R"CL(
// The head at `i` writes its key, and the sum of the run that it ends. `prefix` is its exclusive prefix, in which SEED
// counts as a head.
INLINE void clx_write_head(ulong i, A prefix, PARAMETERS) {
    const index_t run_index = prefix.heads - 1;
    if (run_index < capacity) keys_out_store(run_index, keys_load(i));
    if (run_index > 0 && run_index <= capacity) out_store(run_index - 1, FROM_S(prefix.sum));
}

INLINE void clx_write(ulong first, bool is_full, const V* x, uint flags, const A* running, A lookahead,
                      PARAMETERS) {
    UNROLL(k, WIDTH) if (IS_FLAGGED(flags, k)) clx_write_head(first + k, running[k], ARGUMENTS);
}

#define FINISH(total) clx_finish(total, ARGUMENTS)
INLINE void clx_finish(A total, PARAMETERS) {
    const index_t run_count = total.heads - 1;
    if (run_count > 0 && run_count <= capacity) out_store(run_count - 1, FROM_S(total.sum));
    *result = run_count;
}
)CL";

/// Small sums are first compacted in local memory, so that the group's writes coalesce.
inline constexpr std::string_view staged_run_writer_code = R"CL(
typedef union {
    clx_tile_storage tile;
    // For each head of the tile: the sum before it, without the carry, and its offset in the tile.
    struct {
        S sums[TILE_SIZE];
        ushort offsets[TILE_SIZE];
    } staged;
} clx_writer_storage;

INLINE void clx_prepare_tile(ulong start, const clx_tile* tile, A total, local clx_writer_storage* storage,
                             PARAMETERS) {
    A prefixes[PACKETS];
    UNROLL(r, PACKETS) prefixes[r] = storage->tile.sums[PADDED(max(PACKET_INDEX(r), 1U) - 1)];
    if (LOCAL_ID == 0) prefixes[0].heads = 0;
    SYNC();
    UNROLL(r, PACKETS) UNROLL(k, WIDTH) {
        const uint offset = PACKET_INDEX(r) * WIDTH + k;
        if (IS_FLAGGED(tile->flags[r], k)) {
            storage->staged.sums[prefixes[r].heads] = prefixes[r].sum;
            storage->staged.offsets[prefixes[r].heads] = (ushort)offset;
        }
        A next_prefix = LIFT_AT(tile, start, r, k);
        if (offset > 0) next_prefix = COMBINE(prefixes[r], next_prefix);
        prefixes[r] = next_prefix;
    }
}

INLINE void clx_write_tile(ulong start, const clx_tile* tile, A carry, A total, A lookahead,
                           local clx_writer_storage* storage, PARAMETERS) {
    SYNC();
    _Pragma("unroll 4") for (uint i = LOCAL_ID; i < (uint)total.heads; i += GROUP_SIZE) {
        const uint offset = storage->staged.offsets[i];
        const A tile_prefix = {.heads = i, .sum = storage->staged.sums[i]};
        // At offset 0, `carry` may be SEED, whose sum must not reach OPERATION.
        A prefix = carry;
        if (offset > 0) prefix = COMBINE(carry, tile_prefix);
        clx_write_head(start + offset, prefix, ARGUMENTS);
    }
}
)CL";

inline void write_reduce_by_key(const algorithm_spec& spec, program_writer& writer) {
    const std::size_t accumulator_bytes = define_segmented_policy(spec, writer, spec["out"].type, "");
    add_scan(writer, {.accumulator_bytes = accumulator_bytes,
                      .write = reduce_by_key_write_code,
                      .tile_writer = writer.width > 1 ? staged_run_writer_code : tile_writer_code,
                      .block_writer = by_key_block_writer_code});
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> reduce_by_key(call& current_call, const operand& keys, const operand& values,
                                                      const operand& keys_out, const operand& values_out,
                                                      const combination& combiner, const operand& count) {
    const bool is_key_output_smaller = keys_out.size() < values_out.size();
    const output_capacity capacity{is_key_output_smaller ? "output of keys" : "output of values",
                                   (is_key_output_smaller ? keys_out : values_out).size()};
    algorithm_spec spec("reduce_by_key", write_reduce_by_key, &tuning::by_key);
    spec.key_type = keys.type;
    spec.bind("keys", "keys", as_key(keys), use::input);
    spec.bind("in", "values", values, use::input);
    spec.bind("keys_out", "output of keys", keys_out.reinterpret_as(as_key(keys).type), use::unsized_output);
    spec.bind("out", "output of values", values_out, use::unsized_output);
    spec.bind("capacity", make_value_operand(capacity.size));
    spec.bind_result(count);
    CLX_TRY(bind_combination(spec, combiner, values_out.type, current_call.get_location()));
    return run_counted_scan(current_call, spec, capacity, " runs were found");
}

} // namespace detail::algorithm
CLX_DETAIL_END
