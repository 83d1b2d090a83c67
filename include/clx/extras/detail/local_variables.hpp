// Finds the variables in local memory, from a program's source analysis.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/source_analysis.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns a flag for each node of `analysis`, which is set for `local`, `__local` and the macros that contain either.
inline std::vector<bool> find_local_qualifiers(const source_analysis& analysis) {
    std::vector<bool> is_qualifier(analysis.nodes.size() + 1);
    for (const source_analysis::id qualifier : {analysis.nodes.find("local"), analysis.nodes.find("__local")}) {
        if (qualifier == 0) continue;
        is_qualifier[qualifier] = true;
        for (std::uint32_t i = 0; i < analysis.uses.size(); ++i) {
            const source_analysis::use& use = analysis.uses[i];
            if (use.used == qualifier && analysis.nodes[use.user].is_macro) is_qualifier[use.user] = true;
        }
    }
    return is_qualifier;
}

/// Returns whether any function in `analysis` declares `name` as a variable in local memory. Parameters and pointers to
/// local memory do not count. Macros are not expanded, so a macro that contains `local` counts as that qualifier, and
/// every variable in its replacement list counts as local.
inline bool is_local_variable(const source_analysis& analysis, std::string_view name) {
    const source_analysis::id variable = analysis.nodes.find(name);
    if (variable == 0) return false;
    const std::vector<bool> is_qualifier = find_local_qualifiers(analysis);
    for (std::uint32_t i = 0; i < analysis.uses.size() && analysis.nodes[variable].is_variable; ++i)
        if (analysis.uses[i].used == variable && is_qualifier[analysis.uses[i].user]) return true;

    struct declaration_state {
        bool has_local_type = false;
        bool has_pointer = false;
        /// The current declarator is in local memory.
        bool is_local = false;
    };
    declaration_state declaration;
    unsigned depth = 0;
    for (std::uint32_t i = 0; i + 1 < analysis.tokens.size(); ++i) {
        const token& current = analysis.tokens[i];
        const char symbol = current.symbol;
        if (symbol == '(' || symbol == '[') ++depth;
        if ((symbol == ')' || symbol == ']') && depth != 0) --depth;
        if (symbol == ';' || symbol == '{' || symbol == '}') {
            declaration = {};
            depth = 0;
        }
        if (depth != 0) continue;
        if (is_qualifier[current.name]) {
            declaration.is_local = true;
            if (!declaration.has_pointer) declaration.has_local_type = true;
        }
        if (symbol == '*') declaration.has_pointer = true;
        if (symbol == '*' || symbol == '=') declaration.is_local = false;
        if (symbol == ',') declaration.is_local = declaration.has_local_type;
        const token& next = analysis.tokens[i + 1];
        const bool ends_declarator = next.symbol == ';' || next.symbol == ',' || next.symbol == '[' ||
                                     next.traits.keyword_kind == keyword::attribute;
        if (current.name == variable && declaration.is_local && ends_declarator) return true;
    }
    return false;
}

} // namespace detail
CLX_DETAIL_END
