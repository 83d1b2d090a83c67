// Compares keys as the sort does, by their bits: -0.0 is 0.0, and all NaNs are one key, which comes last.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// An ordinal is an unsigned integer with the order of its key. The bits of `flip` are all 1 for a descending order.
inline constexpr std::string_view ordinal_code = R"CL(
#define CLX_DEFINE_ORDINAL(clx_name, clx_bits, clx_sign, clx_infinity)                                                 \
    static inline clx_bits clx_name(clx_bits clx_key, clx_bits clx_flip) {                                             \
        const clx_bits clx_magnitude = clx_key & (clx_sign - 1);                                                       \
        if (clx_magnitude > clx_infinity) return (clx_bits)~0UL;                                                       \
        return (clx_bits)(clx_key == clx_magnitude ? clx_sign + clx_magnitude : clx_sign - clx_magnitude) ^ clx_flip;  \
    }
CLX_DEFINE_ORDINAL(clx_ordinal_2, ushort, 0x8000U, 0x7C00U)
CLX_DEFINE_ORDINAL(clx_ordinal_4, uint, 0x80000000U, 0x7F800000U)
CLX_DEFINE_ORDINAL(clx_ordinal_8, ulong, 0x8000000000000000UL, 0x7FF0000000000000UL)
)CL";

/// Returns OpenCL C for the ordinal of the scalar `key`, which has `type` or the type of its bits.
inline std::string write_ordinal(const std::string& key, scalar_descriptor type, const std::string& flip) {
    const std::string bits = get_numeric_type_name({{'u', type.bytes}});
    const std::string key_bits = "as_" + bits + "(" + key + ")";
    if (type.kind == 'f')
        return "clx_ordinal_" + std::to_string(type.bytes) + "(" + key_bits + ", (" + bits + ")" + flip + ")";
    const std::string sign = type.kind == 'i' ? " ^ 1UL << " + std::to_string((8 * type.bytes) - 1) : "";
    return "((" + bits + ")(" + key_bits + sign + " ^ " + flip + "))";
}

/// A stored scalar is read as its bits, so that the device need not have half or double.
inline operand as_key(const operand& keys) noexcept {
    return keys.is_stored() && keys.type.is_scalar() ? keys.reinterpret_as(get_bits_type(keys.type)) : keys;
}

/// An array of up to this many scalars is compared without a loop, so that the key stays in registers.
inline constexpr std::size_t max_unrolled_scalar_count = 16;

inline std::size_t count_scalars(const host_type& type, std::span<const std::size_t> extents) noexcept {
    std::size_t count = type.describe != nullptr ? 0 : type.width;
    if (type.describe != nullptr)
        for (const member_description& member : type.describe().members)
            count += count_scalars(member.element, member.extents);
    for (const std::size_t extent : extents) count *= extent;
    return count;
}

/// Returns whether the comparison of this type has a loop.
inline bool has_long_array(const host_type& type) noexcept {
    if (type.describe == nullptr) return false;
    for (const member_description& member : type.describe().members)
        if (member.extents.empty() ? has_long_array(member.element)
                                   : count_scalars(member.element, member.extents) > max_unrolled_scalar_count)
            return true;
    return false;
}

/// Returns a constant expression for whether `lane` of the vector `member` of `clx_a` is padding. The fourth is, where
/// the user's source declares a member with three components.
inline std::string write_padding_condition(const std::string& member, const host_type& type, std::size_t lane) {
    if (type.width != 4 || lane != 3 || member.empty()) return "false";
    return "__builtin_types_compatible_p(__typeof__(clx_a" + member + "), " + get_numeric_type_name({type.scalar, 3}) +
           ")";
}

/// Returns an expression that is 0 if `clx_a` and `clx_b` are equal in the scalar or vector `member`. It has no
/// comparison for each lane, which LLVM may turn into a vector comparison whose lanes Oclgrind reads as 255.
inline std::string write_difference(const std::string& member, const host_type& type) {
    if (type.width == 1)
        return "(" + write_ordinal("clx_a" + member, type.scalar, "0") + " ^ " +
               write_ordinal("clx_b" + member, type.scalar, "0") + ")";
    std::string code = "(0";
    for (std::size_t lane = 0; lane < type.width; ++lane) {
        const std::string difference = write_difference(member + "[" + std::to_string(lane) + "]", {type.scalar});
        code += " | (" + write_padding_condition(member, type, lane) + " ? 0 : " + difference + ")";
    }
    return code + ")";
}

/// Returns the statements that compare `clx_a` and `clx_b` in the scalar or vector `member`.
using member_comparison = std::string (*)(const std::string& member, const host_type& type);

/// Appends `compare` for each scalar or vector in `member`, which has this type and these array extents, in the order
/// of declaration. A loop over a long array ends once `clx_is_equal` is false.
inline void compare_members(std::string& code, member_comparison compare, const std::string& member,
                            const host_type& type, std::span<const std::size_t> extents = {}) {
    if (extents.empty() && type.describe == nullptr) {
        code += compare(member, type);
    } else if (extents.empty()) {
        for (const member_description& nested : type.describe().members)
            compare_members(code, compare, member + "." + std::string(nested.name), nested.element, nested.extents);
    } else if (count_scalars(type, extents) <= max_unrolled_scalar_count) {
        for (std::size_t index = 0; index < extents[0]; ++index)
            compare_members(code, compare, member + "[" + std::to_string(index) + "]", type, extents.subspan(1));
    } else {
        // In a nested loop `member` is longer, so each index gets its own name.
        const std::string index = "clx_i" + std::to_string(member.size());
        code += "#pragma unroll 1\nfor (uint " + index + " = 0; clx_is_equal && " + index + " < " +
                std::to_string(extents[0]) + "; ++" + index + ") {\n";
        compare_members(code, compare, member + "[" + index + "]", type, extents.subspan(1));
        code += "}\n";
    }
}

/// A member_comparison that clears `clx_is_equal` if the keys differ.
inline std::string write_equality(const std::string& member, const host_type& type) {
    // With & in place of &&, Mesa 22 misreads the members of a struct that has padding.
    return "clx_is_equal = clx_is_equal && " + write_difference(member, type) + " == 0;\n";
}

/// DIFFERS(i) is whether key `i` differs from its predecessor. clx_flag_heads returns a bit for each key of a packet
/// that does, or is the first of the input.
inline constexpr std::string_view heads_code = R"CL(
#if COMPARES_IN_PLACE
#define DIFFERS(i) (!clx_are_keys_equal(keys + (i) - 1, keys + (i)))
// Such a key has over 16 bytes, so WIDTH is 1.
INLINE uint clx_flag_heads(ulong first, bool is_full, const keys_type* packet, PARAMETERS) {
    return first == 0 || (first < size && DIFFERS(first));
}
#else
// This is i - 1. With a constant, LLVM reuses each key in the next iteration, which Intel's runtime does not vectorize.
#define PREDECESSOR(i) ((i) - (!CPU || span != 0))
#define DIFFERS(i) (!clx_are_keys_equal(keys_load(PREDECESSOR(i)), keys_load(i)))
INLINE uint clx_flag_heads(ulong first, bool is_full, const keys_type* packet, PARAMETERS) {
    const keys_type previous = keys_load(CPU ? (first > 0 ? PREDECESSOR(first) : 0) : clamp(first, 1UL, size) - 1);
    uint heads = (first == 0) | !clx_are_keys_equal(previous, packet[0]);
    UNROLL(k, WIDTH - 1) heads |= (uint)!clx_are_keys_equal(packet[k], packet[k + 1]) << (k + 1);
    // Past the end, the last key is repeated.
    return heads;
}
#endif
)CL";

/// Appends DIFFERS and clx_flag_heads for the operand `keys`, which is a result of as_key.
inline void add_heads(const algorithm_spec& spec, program_writer& writer) {
    // A loop over a private copy of a key takes Mesa minutes to compile, so one over a stored key reads global memory.
    const bool compares_in_place = spec["keys"].is_stored() && has_long_array(spec.key_type.host);
    const std::string key_name = writer.get_type_name(spec["keys"].type);
    const std::string type = compares_in_place ? "global const " + key_name + "*" : key_name;
    std::string code = "static inline bool clx_are_keys_equal(" + type + " clx_a, " + type + " clx_b) {\n";
    code += "bool clx_is_equal = true;\n";
    compare_members(code, write_equality, compares_in_place ? "[0]" : "", spec.key_type.host);
    writer.append_to_prelude(ordinal_code);
    writer.append_to_prelude(code + "return clx_is_equal;\n}\n");
    writer.define("COMPARES_IN_PLACE", std::size_t{compares_in_place});
    writer.append(heads_code);
}

} // namespace detail::algorithm
CLX_DETAIL_END
