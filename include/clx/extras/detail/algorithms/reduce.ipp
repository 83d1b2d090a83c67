// Sums, reductions by an operation, and extrema.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/combination.hpp>
#include <clx/extras/detail/algorithms/cpu_vectors.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/reduction.hpp>

#include <algorithm>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Reads the two inputs as pairs of type V.
inline constexpr std::string_view pairs_code = R"CL(
#define READ(first, is_full, x) clx_read_pairs(first, is_full, x, ARGUMENTS)
INLINE void clx_read_pairs(ulong first, bool is_full, V* pairs, PARAMETERS) {
    in_type x[WIDTH], y[WIDTH];
    in_load_packet(first, is_full, x);
    second_load_packet(first, is_full, y);
    UNROLL(k, WIDTH) pairs[k] = (V)(x[k], y[k]);
}
)CL";

/// Defines the policy macros of fold.hpp except SEED, for a sum or the user's operation, with values of `result_type`.
inline void define_element_policy(const algorithm_spec& spec, program_writer& writer, const data_type& result_type) {
    const data_type in = spec["in"].type;
    define_combination(spec, writer, result_type);
    writer.define("A", "S");
    writer.define("COMBINE", "OPERATION");
    if (!spec.has_function("OPERATION")) {
        writer.define("IS_COMMUTATIVE", 1);
        writer.define("WRAPPING", get_wrapping_type(get_combined_type(spec, result_type)));
    }
    if (has_vector_sum(spec, writer)) add_vector_sum(spec, writer, get_combined_type(spec, result_type));
    if (result_type.is_numeric() && !result_type.is_floating()) writer.define("IS_EXACT", 1);
    if (!spec["second"]) return writer.define("LIFT(x, is_flagged, i)", "TO_S(x)");
    writer.define("V", get_numeric_type_name({in.host.scalar, 2}));
    writer.append(pairs_code);
    writer.define("LIFT(pair, is_flagged, i)", "((S)((WRAPPING)TO_S((pair).s0) * (WRAPPING)TO_S((pair).s1)))");
}

/// Returns tile_requirements::max_element_bytes for a sum. A computed input has no wide loads, so its reads coalesce
/// best in packets of one element.
inline std::size_t get_addend_stride(const operand& input) noexcept {
    return (std::max<std::size_t>)(input.type.size(), input.is_stored() ? 1 : 16);
}

inline void write_reduce(const algorithm_spec& spec, program_writer& writer) {
    const data_type result_type = spec["result"].type;
    const std::size_t accumulator_bytes = get_combined_type(spec, result_type).size();
    const bool is_sum = !spec.has_function("OPERATION");
    writer.configure_tile(
        {is_sum ? get_addend_stride(spec["in"]) : spec["in"].type.size(), accumulator_bytes, !is_sum});
    writer.add_operands();
    define_element_policy(spec, writer, result_type);
    writer.define("SEED", is_sum ? "((S)0)" : "initial");
    writer.define("RESULT", "FROM_S");
    add_reduction(writer, accumulator_bytes);
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> reduce(call& current_call, const operand& in, const operand& second,
                                               const combination& combiner, const operand& target) {
    algorithm_spec spec("reduce", write_reduce, &tuning::reduce);
    spec.bind("in", second ? "first input" : "input", in, use::input);
    spec.bind("second", "second input", second, use::input);
    spec.bind_result(target);
    CLX_TRY(bind_combination(spec, combiner, target.type, current_call.get_location()));
    CLX_TRY(current_call.check(spec));
    return run_reduction(current_call, spec, !spec.has_function("OPERATION") && !target.type.is_floating());
}

inline constexpr std::string_view extremum_code = R"CL(
INLINE bool clx_is_better(in_type b, in_type a) {
#if FLOATING
    return b == b && !(a BETTER_OR_EQUAL b); // any number is better than a NaN
#else
    return !(a BETTER_OR_EQUAL b);
#endif
}

// A tie goes to the lower index. That matters to a floating-point value too, which may be 0.0 or -0.0.
#if RETURNS_INDEX || FLOATING
// An index and a value's bits. With a struct, Mesa takes twenty times as long to compile this.
#define A PAIR
#define GET_VALUE(pair) AS_VALUE((pair).s1)
INLINE A clx_append(A a, A b) { return clx_is_better(GET_VALUE(b), GET_VALUE(a)) ? b : a; }
INLINE A clx_select_better(A a, A b) { return b.s0 < a.s0 ? clx_append(b, a) : clx_append(a, b); }
#define APPEND(a, b) clx_append(a, b)
#define LIFT(x, is_flagged, i) ((A)((index_t)(i), AS_BITS(x)))
#else
#define A in_type
#define GET_VALUE(value) (value)
INLINE A clx_select_better(A a, A b) { return clx_is_better(b, a) ? b : a; }
#define LIFT(x, is_flagged, i) (x)
#endif
#define COMBINE(a, b) clx_select_better(a, b)
#define IS_COMMUTATIVE 1
#define IS_EXACT 1
// No value compares worse than SEED. It is the result, with index 0, only if every element ties with it.
#define SEED LIFT((in_type)IDENTITY, false, 0)

#if CPU
// Values without indices fit in vector registers. So this finds the best block, and only then the element in it.
#define FOLD_BLOCKS(first, last) clx_find_best_in_blocks(first, last, ARGUMENTS)
// A NaN in `a` is never selected.
#define SELECT_BETTER(a, b) ((a) BETTER (b) ? (a) : (b))
INLINE in_type clx_find_best_value(ulong first, PARAMETERS) {
    in_open_block(first);
    in_wide_type lanes[4];
    UNROLL(v, 4) lanes[v] = (in_type)WORST;
    _Pragma("nounroll") for (ulong k = 0; k < BLOCK_SIZE; k += 64) UNROLL(v, 4) {
        const in_wide_type x = in_vector(first + k + 16 * v);
        lanes[v] = SELECT_BETTER(x, lanes[v]);
    }
    in_wide_type best = lanes[0];
    UNROLL(v, 3) best = SELECT_BETTER(lanes[v + 1], best);
    best.lo = SELECT_BETTER(best.hi, best.lo);
    best.s0123 = SELECT_BETTER(best.s4567, best.s0123);
    best.s01 = SELECT_BETTER(best.s23, best.s01);
    return SELECT_BETTER(best.s1, best.s0);
}

INLINE A clx_find_best_in_blocks(ulong first, ulong last, PARAMETERS) {
    in_type best = (in_type)WORST;
    ulong index = first;
    for (; first < last; first += BLOCK_SIZE) {
        const in_type value = clx_find_best_value(first, ARGUMENTS);
        if (!(value BETTER best)) continue;
        best = value;
        index = first;
    }
    // A zero has a sign, and WORST also stands for blocks of NaNs.
    if (!RETURNS_INDEX && !(FLOATING && (best == 0 || best == (in_type)WORST))) return LIFT(best, false, index);
    while (index < last && in_load(index) != best) ++index;
    return index < last ? LIFT(in_load(index), false, index) : SEED;
}
#endif
)CL";

inline void write_extremum(const algorithm_spec& spec, program_writer& writer) {
    const data_type type = spec["in"].type;
    const bool returns_index = spec.name.starts_with("arg");
    const bool is_minimum = spec.name.ends_with("min");
    const data_type pair_type = make_numeric_type('u', (std::max)(type.size(), writer.get_index_type().size()), 2);
    const cl_ulong max_value = ~cl_ulong{0} >> (64 - (8 * type.size()) + (type.is_signed() ? 1 : 0));
    writer.configure_tile({type.size(), pair_type.size()});
    writer.add_operands();
    writer.define("FLOATING", std::size_t{type.is_floating()});
    writer.define("RETURNS_INDEX", std::size_t{returns_index});
    writer.define("BETTER_OR_EQUAL", is_minimum ? "<=" : ">=");
    writer.define("IDENTITY", type.is_floating() ? "NAN" : std::to_string(is_minimum ? max_value : ~max_value) + "UL");
    writer.define("PAIR", pair_type);
    writer.define("AS_BITS", "as_" + writer.get_type_name(get_bits_type(type)));
    writer.define("AS_VALUE(bits)",
                  "as_" + writer.get_type_name(type) + "((" + writer.get_type_name(get_bits_type(type)) + ")(bits))");
    writer.define("RESULT(total)", returns_index ? "(total).s0" : "GET_VALUE(total)");
    writer.define("BETTER", is_minimum ? "<" : ">");
    writer.define("WORST", !type.is_floating() ? "IDENTITY" : is_minimum ? "INFINITY" : "-INFINITY");
    if (writer.get_path() == path::cpu) add_vector_access(spec, writer, "in");
    writer.append(extremum_code);
    add_reduction(writer, pair_type.size());
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> find_extremum(call& current_call, std::string_view name, const operand& in,
                                                      const operand& target) {
    algorithm_spec spec(name, write_extremum, &tuning::reduce);
    spec.bind("in", "input", in, use::input);
    spec.bind_result(target);
    CLX_TRY(current_call.check(spec));
    if (spec.size == 0)
        return error(CL_INVALID_VALUE, "the input is empty, so it has no " + std::string(name),
                     current_call.get_location());
    return run_reduction(current_call, spec, true);
}

} // namespace detail::algorithm
CLX_DETAIL_END
