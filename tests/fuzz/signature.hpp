// Invariants of the signature parser.
#pragma once

#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/kernel/matching.hpp>
#include <clx/detail/kernel/member_comparison.hpp>
#include <clx/detail/program/saved_tables.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace fuzz_signature {

/// Compares a nested host struct with the type `k` of a saved program whose types are `bytes`.
inline std::string check_members(std::string_view bytes) {
    namespace detail = clx::detail;
    static constexpr std::size_t extents[] = {2};
    static const detail::member_description inner_members[] = {{"x", 0, 8, detail::make_host_type<cl_float2>(), {}}};
    static const detail::struct_description inner{"inner", 8, 8, inner_members};
    const detail::describe_function describe_inner = []() noexcept -> const detail::struct_description& {
        return inner;
    };
    const detail::member_description members[] = {{"a", 0, 4, detail::make_host_type<cl_int>(), {}},
                                                  {"b", 8, 16, {{}, 1, 8, {}, false, {&describe_inner}}, extents}};
    detail::type_table types;
    detail::decode_types(bytes, types);
    detail::string_builder encoded;
    detail::string_builder encoded_again;
    detail::type_table decoded;
    detail::encode_types(types, encoded);
    detail::decode_types(encoded.view(), decoded);
    detail::encode_types(decoded, encoded_again);
    if (encoded.view() != encoded_again.view()) return "the types changed in a round trip";

    detail::parameter declared;
    declared.type_key = "k";
    detail::string_builder difference;
    const bool is_equal =
        detail::member_comparison(types, declared, difference).compare_members({"outer", 24, 8, members}, 0);
    return is_equal == difference.empty() ? "" : "the comparison's result and message disagree";
}

/// Returns a failure message, or an empty string. `bytes` is the signatures of a program with a kernel "k".
inline std::string check(std::string_view bytes) {
    namespace detail = clx::detail;
    detail::signature_table signatures;
    detail::decode_signatures(bytes, signatures);
    for (std::size_t count = 0; count < 4; ++count) {
        detail::array<detail::parameter> parameters;
        if (!parameters.allocate(count)) return "no memory";
        signatures.get_parameters("k", parameters);
        for (const detail::parameter& declared : parameters) {
            if (bytes.find(declared.type) == std::string_view::npos) return "a type is not from the input";
            const detail::argument_type struct_argument{detail::argument_kind::value, {{}, 1, 7}};
            if (declared.is_known() && detail::matches_parameter(declared, struct_argument))
                return "a struct matched a known type";
            detail::string_builder hint;
            if (!detail::matches_parameter(declared, struct_argument))
                detail::print_advice(hint, declared, struct_argument);

            // Reuses `bytes` as the type table of a saved program.
            detail::string_builder types;
            detail::parameter resolved = declared;
            types.print("\n%.*s\t", detail::get_print_length(declared.user_type), declared.user_type.data());
            types.append(bytes.substr(bytes.rfind('\t') + 1));
            detail::type_table decoded_types;
            detail::decode_types(types.view(), decoded_types);
            detail::resolve_type(decoded_types, "k", resolved);
            if (resolved.form != detail::type_form::unknown && resolved.size == 0) return "a known type has no size";
            if (declared.form == detail::type_form::built_in && resolved.form != declared.form)
                return "a built-in was resolved";
            if (declared.form != detail::type_form::built_in) continue;

            // A built-in is recognised by its whole name only.
            detail::string_builder name;
            detail::print_element(name, {declared.scalar, static_cast<unsigned char>(declared.width), 0});
            std::string_view type = declared.type;
            if (type.ends_with('*')) type = detail::trim(type.substr(0, std::min(type.find('['), type.size() - 1)));
            const auto separator = std::find_if(type.rbegin(), type.rend(), [](unsigned char c) { return c <= ' '; });
            const std::string last_token(separator.base(), type.end());
            if (last_token != name.view() &&
                !(type.find("unsigned ") != std::string_view::npos && "u" + last_token == name.view()))
                return "'" + std::string(declared.type) + "' was read as " + name.c_str();
        }
    }
    return check_members(bytes);
}

} // namespace fuzz_signature
