// Parses the typedefs, structs and unions at file scope into source_analysis::type_components.
//
// Macros are not expanded. A member is listed only if its name is spelled out; if a macro may declare further members,
// the struct gets a component with `is_hidden`.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/source/source_analysis.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

class type_reader {
public:
    /// `analysis` must already have all its tokens and macros.
    CLX_DETAIL_COLD explicit type_reader(source_analysis& analysis) noexcept
        : tokens_(analysis.tokens), analysis_(analysis) {}

    /// Returns false if memory has run out.
    CLX_DETAIL_COLD bool read_file_scope() noexcept {
        while (index_ < tokens_.size()) {
            const keyword keyword_kind = peek().traits.keyword_kind;
            if (keyword_kind == keyword::type_definition) {
                ++index_;
                read_declaration(0, 0);
            } else if (keyword_kind == keyword::tag) {
                read_tagged_type(0);
            } else {
                skip_token();
            }
        }
        return !tag_name_.failed();
    }

private:
    using id = source_analysis::id;

    /// Limits the recursion. A struct at a greater depth has no members listed.
    static constexpr unsigned max_depth = 32;

    /// Past the end, it returns an empty token.
    [[nodiscard]] CLX_DETAIL_COLD token peek(std::uint32_t distance = 0) const noexcept {
        return index_ + distance < tokens_.size() ? tokens_[index_ + distance] : token{};
    }

    /// Skips one token, or from an opening bracket to the closing one.
    CLX_DETAIL_COLD void skip_token() noexcept {
        for (int depth = 0; index_ < tokens_.size();) {
            const char symbol = tokens_[index_++].symbol;
            if (symbol == '(' || symbol == '[' || symbol == '{') ++depth;
            if (symbol == ')' || symbol == ']' || symbol == '}') --depth;
            if (depth <= 0) return;
        }
    }

    /// Skips an identifier and the parenthesized arguments that follow it, if any.
    CLX_DETAIL_COLD void skip_call() noexcept {
        ++index_;
        if (peek().symbol == '(') skip_token();
    }

    /// Reads from `struct`, `union` or `enum` to the end of the body, or else of the tag. Returns the type's node.
    CLX_DETAIL_COLD id read_tagged_type(unsigned depth) noexcept {
        const token tag_keyword = tokens_[index_++];
        const bool is_enum = are_equal(analysis_.nodes.name(tag_keyword.name), "enum");
        tag_name_.truncate(0);
        while (peek().name != 0 && tag_name_.empty()) {
            const token current = peek();
            const bool is_macro = analysis_.nodes[current.name].is_macro;
            if (is_macro) analysis_.may_hide_tags = true;
            if (is_macro || current.traits.keyword_kind == keyword::attribute) {
                skip_call();
                continue;
            }
            tag_name_.append(analysis_.nodes.name(tag_keyword.name));
            tag_name_.append(' ');
            tag_name_.append(analysis_.nodes.name(current.name));
            ++index_;
        }
        const id type = analysis_.nodes.add(tag_name_.view());
        if (peek().symbol != '{') return type;
        // This component records that the type is defined, even if it has no members.
        analysis_.type_components.push({type, 0, 0, tag_keyword.branch, 0, false, false});
        if (is_enum || depth == max_depth) {
            skip_token();
            return type;
        }
        for (++index_; index_ < tokens_.size() && peek().symbol != '}';) read_declaration(type, depth + 1);
        if (index_ < tokens_.size()) ++index_;
        return type;
    }

    /// Reads up to a `;` or before a `}`: members of `parent`, or with a `parent` of 0 the rest of a typedef.
    CLX_DETAIL_COLD void read_declaration(id parent, unsigned depth) noexcept {
        token type{};
        bool is_anonymous = false;
        source_analysis::type_component component{};
        for (;;) {
            const token current = peek();
            const keyword keyword_kind = current.traits.keyword_kind;
            const bool is_end = index_ >= tokens_.size() || current.symbol == '}';
            if (is_end || current.symbol == ',' || current.symbol == ';') {
                if (component.name == 0) component.branch = current.branch;
                // A branch that ends between the type and the name has alternatives.
                component.type = type.branch == component.branch ? type.name : 0;
                if (component.name == 0 && type.name != 0 && !is_anonymous) component.is_hidden = true;
                add_component(parent, component);
                component = {};
                if (!is_end) ++index_;
                if (current.symbol != ',') return;
            } else if (keyword_kind == keyword::tag) {
                // An identifier before the keyword is a macro.
                if (type.name != 0) component.is_hidden = true;
                type = {read_tagged_type(depth), {}, '\0', current.branch};
                is_anonymous = analysis_.nodes.name(type.name).empty() && tokens_[index_ - 1].symbol == '}';
            } else if (keyword_kind == keyword::attribute) {
                skip_call();
            } else if (current.name != 0) {
                read_identifier(current, type, component);
            } else {
                if (current.symbol == '*')
                    component.is_pointer = true;
                else if (current.symbol == '[' && peek(1).symbol != ']')
                    ++component.rank;
                else
                    component = {0, 0, 0, 0, 0, false, true};
                skip_token();
            }
        }
    }

    /// Classifies the identifier `current` as a qualifier, the `type` of the declaration or the name of `component`.
    CLX_DETAIL_COLD void read_identifier(const token& current, token& type,
                                         source_analysis::type_component& component) noexcept {
        const std::string_view spelling = analysis_.nodes.name(current.name);
        const bool is_macro = analysis_.nodes[current.name].is_macro;
        const bool is_call = peek(1).symbol == '(';
        skip_call();
        if (has_token("const volatile restrict global local constant private __const __restrict __global __local "
                      "__constant __private __generic",
                      spelling))
            return;
        const bool is_built_in =
            current.traits.keyword_kind == keyword::built_in_type || has_token("signed unsigned", spelling);
        if (type.name == 0 || is_built_in) {
            if (type.name != 0 && type.traits.keyword_kind != keyword::built_in_type) component.is_hidden = true;
            type = current;
            if (is_built_in) type.traits.keyword_kind = keyword::built_in_type;
        } else if (is_macro || is_call) {
            component.is_hidden = true;
        } else {
            // After two names, the first was the type, and what came before it was a macro.
            if (component.name != 0) {
                component.is_hidden = true;
                type.name = component.name;
            }
            component.name = current.name;
            component.branch = current.branch;
        }
    }

    CLX_DETAIL_COLD void add_component(id parent, const source_analysis::type_component& component) noexcept {
        if (parent != 0 && component.is_hidden)
            analysis_.type_components.push({parent, 0, 0, component.branch, 0, false, true});
        if (component.name == 0 && (parent == 0 || component.is_hidden)) return;
        analysis_.type_components.push({parent != 0 ? parent : component.name, parent != 0 ? component.name : 0,
                                        component.type, component.branch, component.rank, component.is_pointer, false});
    }

    const sequence<token>& tokens_;
    source_analysis& analysis_;
    std::uint32_t index_ = 0;
    string_builder tag_name_;
};

} // namespace detail
CLX_DETAIL_END
