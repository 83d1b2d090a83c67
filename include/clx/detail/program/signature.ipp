// The definitions for <clx/detail/program/signature.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/source/lexer.hpp>

#include <cstdio>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY void parse_builtin(std::string_view name, parameter& out) noexcept {
    const bool is_unsigned = consume_prefix(name, "unsigned ");
    consume_prefix(name, "signed ");
    const char initial = name.empty() ? '\0' : name[0];
    for (const scalar_name& candidate : scalar_names) {
        if (candidate.name[0] != initial) continue;
        std::string_view suffix = name;
        unsigned width = 1;
        if (!consume_prefix(suffix, candidate.name)) continue;
        if (!suffix.empty() && !(has_token("2 3 4 8 16", suffix) && consume_number(suffix, width))) continue;
        if (is_unsigned && candidate.scalar.kind != 'i') continue;
        out.scalar = {is_unsigned ? 'u' : candidate.scalar.kind, candidate.scalar.bytes};
        out.width = width;
        out.form = type_form::built_in;
        out.size = out.alignment = candidate.scalar.bytes * (width == 3 ? 4 : width);
    }
}

CLX_DETAIL_COLD_ENTRY bool is_user_type(std::string_view name) noexcept {
    const bool has_tag =
        consume_prefix(name, "struct ") || consume_prefix(name, "union ") || consume_prefix(name, "enum ");
    char identifier[lexer::max_spelling + 1] = "";
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (i == lexer::max_spelling || !is_identifier_char(name[i])) return false;
        identifier[i] = name[i];
    }
    parameter built_in;
    parse_builtin(name, built_in);
    const char* const keywords =
        "global local constant private __global __local __constant __private const __const volatile restrict "
        "__restrict* read_only write_only read_write __read_* __write_only pipe signed unsigned void bool size_t "
        "ptrdiff_t intptr_t uintptr_t image1d_* image2d_* image3d_* sampler_t queue_t atomic_* ";
    return !name.empty() && (has_tag || (built_in.size == 0 && !matches_pattern(identifier, keywords)));
}

CLX_DETAIL_COLD_ENTRY void parse_type(std::string_view type, parameter& out) noexcept {
    const bool is_const = consume_prefix(type, "const ");
    out.type = type;
    out.is_read_only = is_const || type.starts_with("constant ") || type.starts_with("read_only ");
    const bool is_local = consume_prefix(type, "local ");
    if (is_local || consume_prefix(type, "global ") || consume_prefix(type, "constant ")) {
        out.kind = is_local ? argument_kind::local : argument_kind::pointer;
        if (type.empty() || type.back() != '*') {
            if (is_user_type(type)) out.user_type = out.type;
            return;
        }
        // A pointer to arrays is treated as a pointer to their elements.
        std::string_view pointee(type.data(), type.size() - 1);
        type = trim(consume_until(pointee, '['));
    } else if (consume_prefix(type, "pipe ")) {
        out.kind = argument_kind::pipe;
    } else if (consume_prefix(type, "read_only ") || consume_prefix(type, "write_only ") ||
               consume_prefix(type, "read_write ")) {
        out.kind = argument_kind::image;
        for (cl_uint i = 0; i < std::size(image_names); ++i) {
            std::string_view suffix = type;
            if (consume_prefix(suffix, image_names[i]) && has_token("_t _depth_t", suffix))
                out.image = CL_MEM_OBJECT_IMAGE2D + i;
        }
        return;
    } else if (are_equal(type, "sampler_t")) {
        out.kind = argument_kind::sampler;
    } else if (are_equal(type, "queue_t")) {
        out.kind = argument_kind::queue;
    } else {
        out.kind = argument_kind::value;
    }
    parse_builtin(type, out);
    if (out.form == type_form::built_in) return;
    if (is_user_type(type)) out.user_type = type;
    if (consume_prefix(type, "atomic_")) {
        parse_builtin(type, out);
        if (out.form == type_form::built_in) out.form = type_form::alias;
    }
    if (has_token("size_t uintptr_t", type)) out.scalar.kind = 'u';
    if (has_token("ptrdiff_t intptr_t", type)) out.scalar.kind = 'i';
}

CLX_DETAIL_COLD_ENTRY void resolve_address_size(cl_uint address_bits, parameter& out) noexcept {
    if (address_bits != 32 && address_bits != 64) {
        out.scalar = {};
        return;
    }
    out.form = type_form::alias;
    out.size = out.alignment = out.scalar.bytes = address_bits == 32 ? 4 : 8;
}

CLX_DETAIL_COLD_ENTRY void resolve_type(const type_table& types, const char* kernel, parameter& out) noexcept {
    if (out.user_type.empty()) return;
    char linked_key[640];
    std::snprintf(linked_key, sizeof linked_key, "%s:%.*s", kernel, get_print_length(out.user_type),
                  out.user_type.data());
    std::uint32_t index = types.find(out.user_type);
    if (index == 0) index = types.find(linked_key);
    const resolved_type& type = types[index];
    // An empty struct has nothing to check.
    if (type.size == 0) return;
    // The size of an array of structs is not known.
    if (!type.scalar.is_known() && std::memchr(out.type.data(), '[', out.type.size()) != nullptr) return;
    out.form = type.scalar.is_known() ? type_form::alias : type_form::record;
    out.type_key = types.name(index);
    out.scalar = type.scalar;
    out.width = type.width;
    out.size = type.size;
    out.alignment = type.alignment;
}

CLX_DETAIL_COLD_ENTRY void signature_table::add_parameter(std::string_view type, std::string_view name) noexcept {
    parameters.push({strings.intern(type), strings.intern(name)});
}

CLX_DETAIL_COLD_ENTRY void signature_table::add_kernel(std::string_view name, std::uint32_t count) noexcept {
    if (!failed()) kernels[kernels.add(name)] = {parameters.size() - count, count};
}

CLX_DETAIL_COLD_ENTRY bool signature_table::failed() const noexcept {
    return kernels.failed() || parameters.failed() || strings.failed();
}

CLX_DETAIL_COLD_ENTRY void signature_table::get_parameters(std::string_view kernel,
                                                           const array<parameter>& out) const noexcept {
    const range kernel_range = kernels[kernels.find(kernel)];
    for (std::uint32_t i = 0; i < kernel_range.count && kernel_range.count == out.size(); ++i) {
        const declaration entry = parameters[kernel_range.first + i];
        parse_type(strings[entry.type], out[i]);
        out[i].name = strings[entry.name];
    }
}

} // namespace detail
CLX_DETAIL_END
