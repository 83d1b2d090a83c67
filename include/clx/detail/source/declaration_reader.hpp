// Partitions the code outside directives into declarations at file scope.
//
// A declaration belongs to a function only if it has the exact form `name(...) {...}` or `name(...);`. All others
// belong to every kernel.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/analysis_builder.hpp>
#include <clx/detail/source/declarator_reader.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Reads one declaration.
struct declaration_reader {
    declarator_reader declarator;
    /// The tokens so far could be the declarator of a single function.
    bool is_single_function = true;

    /// Returns true if `current` ends the declaration. `is_unconditional` means that no #if is open.
    CLX_DETAIL_COLD bool read(const token& current, const token& previous, bool is_unconditional,
                              analysis_builder& builder) noexcept {
        const char c = current.symbol;
        if (c == '(' && !declarator.in_braces) read_parenthesis(previous, builder);
        if (declarator.depth == 0) read_outside_brackets(current, previous, builder);
        declarator.read(current, previous, builder.out);
        if (declarator.depth != 0 || (c != ';' && (c != '}' || !has_body_))) return false;

        builder.out.nodes[declarator.declaration].has_body = c == '}';
        if (c == '}' && is_unconditional) builder.out.nodes[declarator.name].is_always_defined = true;
        if (is_single_function && declarator.name != 0 && (c == '}' || previous.symbol == ')')) return true;
        builder.add_use(source_analysis::common, declarator.declaration);
        if (c == ';' && variable_ != 0 && !is_constant_)
            builder.add_construct(source_analysis::common, construct_kind::persistent_variable, variable_);
        return true;
    }

private:
    /// In nested parentheses the preceding name may also be the function's, as in `real (f(int))`.
    CLX_DETAIL_COLD void read_parenthesis(const token& previous, analysis_builder& builder) noexcept {
        if (previous.symbol == ')') is_single_function = false;
        if (declarator.depth == 0) is_in_attribute_ = previous.traits.keyword_kind == keyword::attribute;
        if (previous.name == 0 || previous.traits.is_reserved) return;
        if (!is_in_attribute_) builder.add_use(previous.name, declarator.declaration);
        source_analysis::node& name = mark_at_file_scope(previous.name, builder);
        if (declarator.depth == 0 && name.effects != 0) is_single_function = false;
    }

    CLX_DETAIL_COLD void read_outside_brackets(const token& current, const token& previous,
                                               analysis_builder& builder) noexcept {
        const char c = current.symbol;
        const keyword keyword_kind = current.traits.keyword_kind;
        const bool is_typedef = keyword_kind == keyword::type_definition;
        if (c == '{') has_body_ = declarator.name != 0 && previous.symbol == ')';
        if (c == '=' || c == ',' || (c == '{' && !has_body_) || is_typedef) is_single_function = false;
        if (is_typedef || keyword_kind == keyword::constant) is_constant_ = true;
        if (c == '*' && star_makes_pointer_) is_constant_ = false; // a pointer to constants can change
        if (is_typedef || c == '=' || c == '[') star_makes_pointer_ = false;
        if (current.name == 0) return;
        mark_at_file_scope(current.name, builder);
        const bool is_type_specifier = keyword_kind == keyword::tag || keyword_kind == keyword::attribute ||
                                       previous.traits.keyword_kind == keyword::tag;
        if (!is_type_specifier && (star_makes_pointer_ || variable_ == 0)) variable_ = current.name;
    }

    CLX_DETAIL_COLD static source_analysis::node& mark_at_file_scope(source_analysis::id name,
                                                                     analysis_builder& builder) noexcept {
        source_analysis::node& node = builder.out.nodes[name];
        node.is_at_file_scope = true;
        node.offset = builder.offset;
        return node;
    }

    /// The variable's name, if this is a variable declaration.
    source_analysis::id variable_ = 0;
    bool has_body_ = false;
    bool is_in_attribute_ = false;
    bool is_constant_ = false;
    /// False in a typedef, an array bound or an initializer.
    bool star_makes_pointer_ = true;
};

} // namespace detail
CLX_DETAIL_END
