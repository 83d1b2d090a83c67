// Guesses the type names of kernel parameters from the source analysis. A wrong guess costs only time.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/program/signature.hpp>
#include <clx/detail/source/source_analysis.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

/// Sets `out` to `token` as a driver would report it if it were a type: `real`, `struct s`.
CLX_DETAIL_COLD inline void format_type_name(const source_analysis& analysis,
                                             const source_analysis::parameter_token& token,
                                             string_builder& out) noexcept {
    out.truncate(0);
    out.append(analysis.nodes.name(token.tag));
    if (token.tag != 0) out.append(' ');
    out.append(analysis.nodes.name(token.name));
}

/// Removes the address space from `type`, a parameter::user_type. Only a typedef of a pointer has one.
CLX_DETAIL_COLD inline bool consume_address_space(std::string_view& type) noexcept {
    return consume_prefix(type, "global ") || consume_prefix(type, "constant ") || consume_prefix(type, "local ");
}

/// Whether `type`, a parameter::user_type, is known to resolve to `void` or to a tag without a definition. Measuring it
/// would be a compile error, which some compilers print.
CLX_DETAIL_COLD inline bool is_incomplete_type(const source_analysis& analysis, std::string_view type) noexcept {
    bool is_pointer = consume_address_space(type);
    // Follows typedefs. The limit ends a cycle.
    for (int depth = 0; depth < 64; ++depth) {
        const source_analysis::id node = analysis.nodes.find(type);
        const source_analysis::type_component* target = nullptr;
        for (std::uint32_t i = 0; i < analysis.type_components.size(); ++i) {
            const source_analysis::type_component& part = analysis.type_components[i];
            if (part.owner != node) continue;
            if (part.type == 0 || (part.is_pointer && !is_pointer) || (target != nullptr && target->type != part.type))
                return false;
            target = &part;
        }
        if (target == nullptr) {
            const bool is_tag = consume_prefix(type, "struct ") || consume_prefix(type, "union ");
            return is_tag ? analysis.is_partitioned && !analysis.may_hide_tags : are_equal(type, "void");
        }
        is_pointer = is_pointer && !target->is_pointer;
        type = analysis.nodes.name(target->type);
    }
    return false;
}

/// Adds to `out` the tokens in kernel declarations that may name user-defined types. Returns false if an allocation
/// fails.
CLX_DETAIL_COLD inline bool guess_types(const source_analysis& analysis, name_table& out) noexcept {
    string_builder type;
    for (std::uint32_t i = 0; i < analysis.parameters.size() && analysis.may_declare_types; ++i) {
        const source_analysis::parameter_token& token = analysis.parameters[i];
        const source_analysis::function& function = analysis.functions[token.function];
        format_type_name(analysis, token, type);
        // In a macro's body, the token may be the macro's parameter.
        if (token.may_be_type && function.is_kernel && function.declaration != 0 && is_user_type(type.view()) &&
            !is_incomplete_type(analysis, type.view()))
            out.intern(type.view());
    }
    return !type.failed() && !out.failed();
}

/// Adds to `out` enough of the built `kernels` that their signatures contain every type that is not in `resolved`. It
/// selects few, because on Rusticl the time to create one kernel is proportional to the program's size. Returns false
/// if an allocation fails.
CLX_DETAIL_COLD inline bool select_kernels_to_query(const source_analysis& analysis, const name_table& kernels,
                                                    const type_table& resolved, name_table& out) noexcept {
    // The analysis has no parameters for a kernel that a macro declares, or that an unread file may change.
    const bool is_partly_hidden =
        analysis.has_construct(construct_kind::include) || analysis.has_construct(construct_kind::option);
    for (std::uint32_t i = 1; i <= kernels.size(); ++i)
        if (is_partly_hidden || analysis.nodes[analysis.nodes.find(kernels[i])].declarator_count == 0)
            out.intern(kernels[i]);

    string_builder type;
    name_table covered; // the tokens that a selected kernel's signature will resolve
    for (std::uint32_t i = 0; i < analysis.parameters.size(); ++i) {
        const source_analysis::parameter_token& token = analysis.parameters[i];
        const source_analysis::function& function = analysis.functions[token.function];
        const source_analysis::node& name = analysis.nodes[token.name];
        const std::string_view kernel = analysis.nodes.name(function.name);
        format_type_name(analysis, token, type);
        const resolved_type& resolution = resolved[resolved.find(type.view())];
        // A typedef of a pointer looks like a small struct. The driver names it with its address space.
        const bool is_resolved = resolution.scalar.is_known() || resolution.size > sizeof(cl_ulong);
        const bool is_unresolved = name.is_macro || (token.may_be_type && is_user_type(type.view()) && !is_resolved);
        if (!is_unresolved || kernels.find(kernel) == 0 || covered.find(type.view()) != 0) continue;
        out.intern(kernel);
        const bool is_unambiguous = !name.is_macro || (!name.is_called && !analysis.undefines_macros);
        if (is_unambiguous && analysis.nodes[function.name].declarator_count == 1 &&
            !analysis.nodes[function.declaration].has_directive)
            covered.intern(type.view());
    }
    return !type.failed() && !covered.failed() && !out.failed();
}

} // namespace detail
CLX_DETAIL_END
