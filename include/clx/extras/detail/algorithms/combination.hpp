// How elements are combined: by addition, by counting, or by the user's expression.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>

#include <cstddef>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns the type in which values of `type` are summed. A half would stop growing at 2048 times an element.
constexpr data_type get_sum_type(const data_type& type) noexcept {
    return type == type_of<half> ? type_of<float> : type;
}

/// Returns the type in which a sum of `get_sum_type` wrapping around. Signed overflow is undefined in OpenCL C.
constexpr data_type get_wrapping_type(const data_type& sum_type) noexcept {
    if (sum_type.is_floating()) return sum_type;
    return sum_type.is_scalar() && sum_type.size() < 4 ? type_of<cl_uint> : get_bits_type(sum_type);
}

/// Returns OpenCL C that converts `x` from `source_type` to `target_type`.
inline std::string write_conversion(std::string_view x, const data_type& source_type, const data_type& target_type) {
    const std::string name = source_type == target_type ? ""
                             : target_type.is_scalar()  ? "(" + get_numeric_type_name(target_type.host) + ")"
                                                        : "convert_" + get_numeric_type_name(target_type.host);
    return "(" + name + "(" + std::string(x) + "))";
}

/// Returns OpenCL C that adds `a` and `b`, which have `get_sum_type`.
inline std::string write_addition(const data_type& sum_type) {
    const data_type wrapping = get_wrapping_type(sum_type);
    return write_conversion(write_conversion("a", sum_type, wrapping) + " + " +
                                write_conversion("b", sum_type, wrapping),
                            wrapping, sum_type);
}

/// Defines the policy macros of fold.hpp from A on, to count the flagged elements.
inline void define_flag_count(program_writer& writer) {
    writer.append(R"CL(
#define A index_t
#define LIFT(x, is_flagged, i) ((A)(is_flagged))
#define COMBINE(a, b) ((a) + (b))
#define SEED ((A)0)
#define IS_COMMUTATIVE 1
#define IS_EXACT 1
)CL");
}

/// The largest type that an expression may combine. A group of 16 work-items then fits in local memory.
inline constexpr std::size_t max_accumulator_bytes = 512;

/// If `combiner` has an expression, binds `initial` and defines OPERATION(a, b) on values of `type`.
inline result<void> bind_combination(algorithm_spec& spec, const combination& combiner, const data_type& type,
                                     source_location location) {
    if (combiner.user_expression == nullptr) return {};
    if (type.size() > max_accumulator_bytes)
        return error(CL_INVALID_VALUE,
                     "an operation combines values of at most " + std::to_string(max_accumulator_bytes) +
                         " bytes, not " + std::to_string(type.size()),
                     location);
    spec.bind("initial", combiner.initial);
    spec.add_function({"OPERATION", user_function::form::operation, type, {{{"a", type}, {"b", type}}}},
                      *combiner.user_expression);
    return {};
}

/// Returns the type in which the elements are combined to produce values of `result_type`.
inline data_type get_combined_type(const algorithm_spec& spec, const data_type& result_type) noexcept {
    // A sum of products that stays in bytes crashes LLVM 21's compiler for AMD's GPUs. The low byte is the same.
    if (spec["second"] && result_type.size() == 1) return make_numeric_type(result_type.host.scalar.kind, 4);
    return spec.has_function("OPERATION") ? result_type : get_sum_type(result_type);
}

/// Defines S, the get_combined_type; TO_S(x) for an element of `in`; OPERATION if it adds; and FROM_S(total).
inline void define_combination(const algorithm_spec& spec, program_writer& writer, const data_type& result_type) {
    const data_type sum_type = get_combined_type(spec, result_type);
    writer.define("S", sum_type);
    writer.define("TO_S(x)", write_conversion("x", spec["in"].type, sum_type));
    writer.define("FROM_S(total)", write_conversion("total", sum_type, result_type));
    if (!spec.has_function("OPERATION")) writer.define("OPERATION(a, b)", write_addition(sum_type));
}

} // namespace detail::algorithm
CLX_DETAIL_END
