// The order of keys, for the algorithms that compare them. After add_comparison, kernels have:
//
//   KEY         the type in which they hold a key
//   AS_KEY(x)   an element of an operand of keys, as a KEY
//   LESS(a, b)  whether the KEY `a` precedes the KEY `b`. It needs PARAMETERS in scope. A comparator may index a buffer
//               with a key, so both must be elements of the input, never padding or uninitialized memory.
//   LESS_AT(a, b)  the same for pointers to global memory, which a key with has_long_array needs
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/keys.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>

#include <cstddef>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns `keys` in the form to bind for `order`. Only a comparator needs the device to have their type.
inline operand as_key(const operand& keys, const key_order& order) noexcept {
    const bool has_bits = !order.has_comparator && keys.is_stored() && keys.type.is_numeric();
    return has_bits ? keys.reinterpret_as(get_bits_type(keys.type)) : keys;
}

/// Makes `spec` compare keys of `key_type` in `order`. It binds a comparator's clx::args, so call it before the check.
inline result<void> bind_order(algorithm_spec& spec, const data_type& key_type, const key_order& order,
                               source_location location) {
    spec.key_type = key_type;
    spec.is_descending = order.is_descending;
    if (!order.has_comparator) return {};
    if (order.comparator == nullptr) return make_out_of_memory_error(location);
    spec.add_function({"COMPARATOR", user_function::form::comparator, {}, {{{"a", key_type}, {"b", key_type}}}},
                      *order.comparator);
    return {};
}

/// A rank has the order of a float's ordinal (keys.hpp), but takes half the instructions, since its range is free:
/// -infinity is 0, and NaNs of either sign are above +infinity.
inline constexpr std::string_view rank_code = R"CL(
#define CLX_DEFINE_RANK(clx_name, clx_bits, clx_sign, clx_infinity)                                                    \
    static inline clx_bits clx_name(clx_bits clx_key) {                                                                \
        if (CLX_FLIP) clx_key ^= clx_sign;                                                                             \
        const clx_bits clx_rank = clx_key >= clx_sign ? clx_sign + clx_infinity - clx_key : clx_infinity + clx_key;    \
        return clx_rank > 2 * clx_infinity ? 2 * clx_infinity + 1 : clx_rank;                                          \
    }
CLX_DEFINE_RANK(clx_rank_2, ushort, 0x8000U, 0x7C00U)
CLX_DEFINE_RANK(clx_rank_4, uint, 0x80000000U, 0x7F800000U)
CLX_DEFINE_RANK(clx_rank_8, ulong, 0x8000000000000000UL, 0x7FF0000000000000UL)
)CL";

/// Returns OpenCL C for an unsigned integer with the order of the scalar `key`, which has `type` or the type of its
/// bits.
inline std::string write_rank(const std::string& key, scalar_descriptor type) {
    if (type.kind != 'f') return write_ordinal(key, type, "CLX_FLIP");
    const std::string bits = get_numeric_type_name({{'u', type.bytes}});
    return "clx_rank_" + std::to_string(type.bytes) + "(as_" + bits + "(" + key + "))";
}

/// A member_comparison that returns from the function if the keys differ.
inline std::string write_precedence(const std::string& member, const host_type& type) {
    std::string code;
    for (std::size_t lane = 0; lane < type.width; ++lane) {
        const std::string scalar = type.width == 1 ? member : member + "[" + std::to_string(lane) + "]";
        const std::string a = write_rank("clx_a" + scalar, type.scalar);
        const std::string b = write_rank("clx_b" + scalar, type.scalar);
        code.append("if (!").append(write_padding_condition(member, type, lane)).append(" && ");
        code.append(a).append(" != ").append(b).append(") return ").append(a).append(" < ").append(b).append(";\n");
    }
    return code;
}

/// Defines KEY, AS_KEY and LESS for the order that bind_order gave to `spec`.
inline void add_comparison(const algorithm_spec& spec, program_writer& writer) {
    const bool has_comparator = spec.has_function("COMPARATOR");
    const bool has_bits = !has_comparator && spec.key_type.is_numeric();
    const std::string key = writer.get_type_name(has_bits ? get_bits_type(spec.key_type) : spec.key_type);
    writer.define("KEY", key);
    writer.define("AS_KEY(x)", has_bits ? "as_" + key + "(x)" : "(x)");
    writer.define("LESS(a, b)", has_comparator ? "COMPARATOR(a, b)" : "clx_is_less(a, b)");
    // A loop over a private copy of a key takes Mesa minutes to compile.
    const bool needs_pointers = !has_comparator && has_long_array(spec.key_type.host);
    writer.define("LESS_AT(a, b)", needs_pointers ? "clx_is_less_at(a, b)" : "LESS(*(a), *(b))");
    if (has_comparator) return;

    std::string code = spec.is_descending ? "#define CLX_FLIP ~0UL\n" : "#define CLX_FLIP 0\n";
    code += rank_code;
    const auto add_function = [&](const std::string& name, const std::string& type, const std::string& member) {
        code += "static inline bool " + name + "(" + type + " clx_a, " + type + " clx_b) {\n";
        code += "const bool clx_is_equal = true;\n";
        compare_members(code, write_precedence, member, spec.key_type.host);
        code += "return false;\n}\n";
    };
    add_function("clx_is_less", key, "");
    if (needs_pointers) add_function("clx_is_less_at", "global const " + key + "*", "[0]");
    writer.append_to_prelude(code);
}

} // namespace detail::algorithm
CLX_DETAIL_END
