// The algorithms that process each index independently: transform and for_each.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>

#include <algorithm>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// A loop fills vector registers with elements of any size. But Intel's runtime vectorizes most built-in functions only
/// across work-items, and only if no bounds check differs between them.
inline constexpr std::string_view cpu_transform_code = R"CL(
INLINE void clx_transform_tile(ulong start, PARAMETERS) {
#if IS_VECTOR_LOOP
    // An output may be an input, but then each iteration accesses only its own element.
    const ulong end = min(start + CPU_TILE_SIZE, size);
    _Pragma("clang loop vectorize(assume_safety)")
    for (ulong i = start; i < end; ++i) out_store(i, APPLY(in_load(i), second_load(i), i));
#else
    if (size - start >= CPU_TILE_SIZE) {
        UNROLL(k, CPU_TILE_SIZE / GROUP_SIZE) {
            const ulong i = start + k * GROUP_SIZE + get_local_id(0);
            out_store(i, APPLY(in_load(i), second_load(i), i));
        }
    } else if (LOCAL_ID == 0) {
        _Pragma("clang loop vectorize(disable) unroll(disable)")
        for (ulong i = start; i < size; ++i) out_store(i, APPLY(in_load(i), second_load(i), i));
    }
#endif
}
)CL";

/// Without wide accesses, a work-item's elements are a group apart, so that narrow ones coalesce. Where that is past
/// the end, it repeats its first element. `padded_start` includes FRONT_PADDING; see get_front_padding.
inline constexpr std::string_view gpu_transform_code = R"CL(
INLINE void clx_transform_tile(ulong padded_start, PARAMETERS) {
    const ulong start = sub_sat(padded_start, (ulong)FRONT_PADDING);
    const uint count = (uint)(min(padded_start + TILE_SIZE - FRONT_PADDING, size) - start);
    if (LOCAL_ID >= count) return;
    const bool is_packed = count == TILE_SIZE && IS_ALIGNED_AT(start);
#define STRIDED_OFFSET(k) (LOCAL_ID + (k) * GROUP_SIZE)
#define STRIDED_INDEX(k) (start + (STRIDED_OFFSET(k) < count ? STRIDED_OFFSET(k) : LOCAL_ID))
    in_type x[WIDTH];
#ifdef second_type
    second_type y[WIDTH];
#define ALSO_SECOND(statement) statement
#else
#define ALSO_SECOND(statement)
#endif
    if (is_packed) {
        in_load_packet(PACKET_START(start, 0), true, x);
        ALSO_SECOND(second_load_packet(PACKET_START(start, 0), true, y);)
    } else {
        UNROLL(k, WIDTH) x[k] = in_load(STRIDED_INDEX(k));
        ALSO_SECOND(UNROLL(k, WIDTH) y[k] = second_load(STRIDED_INDEX(k));)
    }
    out_type results[WIDTH];
    UNROLL(k, WIDTH) results[k] = APPLY(x[k], y[k], is_packed ? PACKET_START(start, 0) + k : STRIDED_INDEX(k));
    if (is_packed)
        out_store_packet(PACKET_START(start, 0), true, results);
    else
        UNROLL(k, WIDTH) if (STRIDED_OFFSET(k) < count) out_store(start + STRIDED_OFFSET(k), results[k]);
}
)CL";

inline constexpr std::string_view transform_code = R"CL(
INLINE void clx_transform_body(PARAMETERS) {
    if (sizeof(index_t) == 4) // the span is one tile; see tuning::max_32_bit_size
        clx_transform_tile((ulong)GROUP_ID * STRIDE, ARGUMENTS);
    else
        for (ulong start = SPAN_START; start < min(SPAN_START + span, size + FRONT_PADDING); start += STRIDE)
            clx_transform_tile(start, ARGUMENTS);
}
)CL";

/// Returns whether the expressions of `spec` only apply operators and casts to numbers. They then call no function,
/// and have no private array, which the iterations of a vectorized loop would share.
inline bool has_only_operators(const algorithm_spec& spec) {
    for (const binding& entry : spec.bindings)
        if (!entry.operand.type.is_numeric()) return false;
    for (const user_function& function : spec.functions) {
        std::vector<std::string_view> names = get_variable_names(spec, function);
        names.emplace_back("i");
        for (const scalar_name& scalar : scalar_names) names.emplace_back(scalar.name);
        for (const source_token& token : tokenize(function.code)) {
            const bool is_unknown_name = token.kind == token_kind::identifier && !token.is_member &&
                                         std::find(names.begin(), names.end(), token.spelling) == names.end();
            if (is_unknown_name || token.spelling == "{") return false;
        }
    }
    return true;
}

inline void write_transform(const algorithm_spec& spec, program_writer& writer) {
    const bool is_vector_loop = writer.get_path() == path::cpu && has_only_operators(spec);
    if (is_vector_loop) writer.use_single_work_item();
    writer.define("IS_VECTOR_LOOP", std::size_t{is_vector_loop});
    writer.configure_tile({(std::max)({spec["in"].type.size(), spec["second"].type.size(), spec["out"].type.size()})});
    writer.add_operands();
    writer.define("APPLY(x, y, i)", !spec.has_function("ELEMENT") ? "(x)"
                                    : spec["second"]              ? "ELEMENT(x, y, i)"
                                                                  : "ELEMENT(x, i)");
    writer.define("FRONT_PADDING", writer.get_path() == path::cpu ? "0" : "entry_count");
    writer.append(writer.get_path() == path::cpu ? cpu_transform_code : gpu_transform_code);
    writer.define("STRIDE", writer.tile_size);
    writer.append(transform_code);
    writer.add_kernel("clx_transform");
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> transform(call& current_call, const operand& in, const operand& second,
                                                  const operand& out, const expression& user_expression) {
    algorithm_spec spec("transform", write_transform, &tuning::transform);
    spec.max_index = static_cast<std::size_t>(out.offset) + out.size();
    spec.bind("in", second ? "first input" : "input", in, use::in_place_input);
    spec.bind("second", "second input", second, use::in_place_input);
    spec.bind("out", "output", out, use::in_place_output);
    spec.add_function(
        {"ELEMENT", user_function::form::element, out.type, {{{"x", in.type}, {second ? "y" : "", second.type}}}},
        user_expression);
    CLX_TRY_ASSIGN(const kernel_launcher launcher, check_and_prepare(current_call, spec));
    if (launcher.size() == 0) return current_call.end();
    const built_program& compiled = launcher.get_program();
    const cl_uint padding = get_front_padding(compiled.config, compiled.tile_size, out.offset);
    const span_partition spans = compiled.split_into_spans(launcher.size() + padding);
    return launcher.launch(current_call.get_submission(), "clx_transform", spans.count,
                           {.span = spans.length, .entry_count = padding});
}

inline void write_for_each(const algorithm_spec& /*spec*/, program_writer& writer) {
    writer.configure_tile({.max_element_bytes = 16});
    writer.add_operands();
    writer.define("BATCH_SIZE", for_each_batch_size);
    writer.append(R"CL(
INLINE void clx_for_each_body(PARAMETERS) {
    const ulong end = SPAN_END;
    ulong i = SPAN_START + LOCAL_ID;
    // With several indices at a time, a GPU has enough loads in flight.
    for (; !CPU && i + (BATCH_SIZE - 1) * GROUP_SIZE < end; i += BATCH_SIZE * GROUP_SIZE)
        UNROLL(k, BATCH_SIZE) STATEMENTS(i + k * GROUP_SIZE);
    for (; i < end; i += GROUP_SIZE) STATEMENTS(i);
}
)CL");
    writer.add_kernel("clx_for_each");
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> for_each(call& current_call, std::size_t count,
                                                 const expression& user_expression) {
    algorithm_spec spec("for_each", write_for_each, &tuning::for_each);
    spec.size = count;
    spec.add_function({"STATEMENTS", user_function::form::statements}, user_expression, use::read_write);
    CLX_TRY_ASSIGN(const kernel_launcher launcher, check_and_prepare(current_call, spec));
    if (count == 0) return current_call.end();
    const built_program& compiled = launcher.get_program();
    const std::size_t wave_size = compiled.tile_size * current_call.get_limits().compute_units * wave_groups_per_unit;
    const std::size_t batch_size =
        compiled.config.kernels == path::cpu ? 1 : (std::min)(divide_up(count, wave_size), for_each_batch_size);
    const span_partition spans = split_into_spans(count, batch_size * compiled.tile_size, compiled.config);
    return launcher.launch(current_call.get_submission(), "clx_for_each", spans.count, {.span = spans.length});
}

} // namespace detail::algorithm
CLX_DETAIL_END
