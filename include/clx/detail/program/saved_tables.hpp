// Serializes a program's traits, signatures and types for a saved program; see docs/saved-programs.md.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/program/signature.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

inline unsigned encode_traits(launch_traits traits) noexcept {
    return (traits.is_splittable ? 1U : 0U) | (traits.is_one_dimensional ? 2U : 0U) | (traits.is_repeatable ? 4U : 0U);
}

inline launch_traits decode_traits(unsigned flags) noexcept {
    return {(flags & 1U) != 0, (flags & 2U) != 0, (flags & 4U) != 0};
}

/// Appends `separator` and then `name`.
inline void append_item(string_builder& out, char separator, std::string_view name) noexcept {
    out.append(separator);
    out.append(name);
}

inline void encode_functions(const dictionary<launch_traits>& functions, string_builder& out) noexcept {
    for (std::uint32_t index = 1; index <= functions.size(); ++index) {
        append_item(out, '\n', functions.name(index));
        out.print("\t%u", encode_traits(functions[index]));
    }
}

inline void decode_functions(std::string_view lines, dictionary<launch_traits>& out) noexcept {
    while (!lines.empty()) {
        std::string_view line = consume_until(lines, '\n');
        const std::string_view name = consume_until(line, '\t');
        if (unsigned flags = 0; consume_number(line, flags)) out[out.add(name)] = decode_traits(flags);
    }
}

inline void encode_signatures(const signature_table& table, string_builder& out) noexcept {
    for (std::uint32_t index = 1; index <= table.kernels.size(); ++index) {
        const signature_table::range kernel = table.kernels[index];
        out.append(table.kernels.name(index));
        for (std::uint32_t i = kernel.first; i < kernel.first + kernel.count; ++i) {
            append_item(out, '\t', table.strings[table.parameters[i].type]);
            append_item(out, '\t', table.strings[table.parameters[i].name]);
        }
        out.append('\n');
    }
}

inline void decode_signatures(std::string_view lines, signature_table& out) noexcept {
    while (!lines.empty()) {
        std::string_view line = consume_until(lines, '\n');
        const std::string_view kernel = consume_until(line, '\t');
        std::uint32_t count = 0;
        for (; !line.empty(); ++count) {
            const std::string_view type = consume_until(line, '\t');
            out.add_parameter(type, consume_until(line, '\t'));
        }
        out.add_kernel(kernel, count);
    }
}

inline void encode_types(const type_table& types, string_builder& out) noexcept {
    for (std::uint32_t index = 1; index <= types.size(); ++index) {
        const resolved_type& type = types[index];
        append_item(out, '\n', types.name(index));
        out.print("\t%u %u ", type.size, type.alignment);
        if (type.scalar.is_known()) print_element(out, {type.scalar, type.width});
        if (type.offset != 0 || type.is_accessed) out.print("\t%u %d", type.offset, type.is_accessed ? 1 : 0);
    }
}

inline void decode_types(std::string_view lines, type_table& out) noexcept {
    while (!lines.empty()) {
        std::string_view line = consume_until(lines, '\n');
        const std::string_view name = consume_until(line, '\t');
        unsigned size = 0;
        unsigned alignment = 0;
        if (!consume_number(line, size) || !consume_prefix(line, " ") || !consume_number(line, alignment)) continue;
        parameter built_in;
        parse_builtin(trim(consume_until(line, '\t')), built_in);
        unsigned offset = 0;
        consume_number(line, offset);
        out[out.add(name)] = {
            size,  alignment, built_in.scalar, static_cast<unsigned char>(built_in.width), are_equal(line, " 1"),
            offset};
    }
}

} // namespace detail
CLX_DETAIL_END
