// Finds function declarators and their parameters. A declarator is a name and a parenthesis outside all other brackets.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/source_analysis.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

/// Reads one declaration at file scope, or one macro's replacement list.
struct declarator_reader {
    /// It is 0 for a macro.
    source_analysis::id declaration = 0;
    /// The number of open parentheses and braces.
    unsigned depth = 0;
    /// The outermost of them is a brace.
    bool in_braces = false;
    /// The keyword `kernel` has been read, and no `{` or `;` since.
    bool is_kernel = false;
    /// The name in the latest declarator.
    source_analysis::id name = 0;

    CLX_DETAIL_COLD void read(const token& current, const token& previous, source_analysis& out) noexcept {
        const char c = current.symbol;
        if (depth == 0) {
            if (current.traits.keyword_kind == keyword::kernel) is_kernel = true;
            if (current.traits.keyword_kind == keyword::void_type &&
                previous.traits.keyword_kind == keyword::possible_kernel)
                is_kernel = true;
            if (c == '{' || c == ';') is_kernel = false;
            in_braces = c == '{';
            const bool follows_name = previous.name != 0 && !previous.traits.is_reserved;
            is_in_parameter_list_ = c == '(' && (follows_name || previous.symbol == ')') &&
                                    (declaration != 0 || is_kernel) &&
                                    out.functions.push({previous.name, declaration, is_kernel, false});
            if (is_in_parameter_list_) function_index_ = out.functions.size() - 1;
            if (is_in_parameter_list_ && follows_name && declaration != 0) {
                name = previous.name;
                ++out.nodes[name].declarator_count;
            }
        } else if (depth == 1 && is_in_parameter_list_) {
            // An attribute may appear between a type and its name.
            if (current.traits.keyword_kind != keyword::attribute && previous.traits.keyword_kind != keyword::attribute)
                read_parameter(current, out);
        }
        if (c == '(' || c == '{') ++depth;
        if ((c == ')' || c == '}') && depth != 0) --depth;
        if (depth == 0) in_braces = false;
    }

private:
    /// An identifier may be a type if `*`, `(` or an identifier follows it. After a built-in type or `*`, only the name
    /// remains.
    CLX_DETAIL_COLD void read_parameter(const token& current, source_analysis& out) noexcept {
        const keyword keyword_kind = current.traits.keyword_kind;
        if (current.symbol != ')' && keyword_kind != keyword::void_type)
            out.functions[function_index_].has_parameters = true;
        const bool is_identifier = current.name != 0;
        const bool starts_declarator = is_identifier || current.symbol == '*' ||
                                       (current.symbol == '(' && !out.nodes[identifier_].traits.is_reserved);
        if (identifier_ != 0)
            out.parameters.push({function_index_, identifier_, !has_type_ && starts_declarator, tag_, branch_});
        if (identifier_ != 0 || !is_identifier) tag_ = 0;
        if (keyword_kind == keyword::tag) tag_ = current.name;
        identifier_ = is_identifier && keyword_kind != keyword::tag ? current.name : 0;
        branch_ = current.branch;
        if (current.symbol == '*' || keyword_kind == keyword::built_in_type) has_type_ = true;
        if (current.symbol == ',' || current.symbol == ')') has_type_ = false;
    }

    bool is_in_parameter_list_ = false;
    std::uint32_t function_index_ = 0;
    /// The identifier before the current token, and the `struct`, `union` or `enum` before that.
    source_analysis::id identifier_ = 0;
    source_analysis::id tag_ = 0;
    /// The branch of `identifier_`.
    source_analysis::branch_id branch_ = 0;
    bool has_type_ = false;
};

} // namespace detail
CLX_DETAIL_END
