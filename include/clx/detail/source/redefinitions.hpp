// Rejects a #define that would override a macro from source::define or a -D option. Compilers only warn about it.
//
// The directive becomes an #error, so the driver's preprocessor decides whether it is reached: a default value inside
// `#ifndef NAME` never is.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/dictionary.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/detail/source/lexer.hpp>

#include <cstddef>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// A macro that the host has defined.
struct host_macro {
    /// The code after the name, up to a newline. Null after an #undef, which makes a new definition deliberate.
    const char* definition = nullptr;
    bool is_from_option = false;
};

/// Returns whether the rest of the line in `tokens` has the same tokens as `definition`.
CLX_DETAIL_COLD inline bool is_same_definition(lexer tokens, const char* definition) noexcept {
    lexer expected({definition, std::strcspn(definition, "\n")});
    for (;;) {
        const token_kind kind = tokens.next();
        const bool is_line_end = kind == token_kind::newline || kind == token_kind::end;
        if (expected.next() == token_kind::end) return is_line_end;
        if (!tokens.is(expected.get_spelling())) return false;
    }
}

/// Adds the -D options to `macros`, whose entries then point into `definitions`.
CLX_DETAIL_COLD inline bool read_option_macros(std::string_view options, string_builder& definitions,
                                               dictionary<host_macro>& macros) noexcept {
    if (!append_option_macros(options, definitions)) return false;
    for (std::string_view lines = definitions.view(); !lines.empty();) {
        lexer tokens(consume_until(lines, '\n'));
        if (tokens.next() == token_kind::identifier)
            macros[macros.add(tokens.get_spelling())] = {tokens.get_position(), true};
    }
    return true;
}

/// Replaces each overriding #define in `code` by an #error of as many lines. The first `preamble_size` bytes are the
/// directives of source::define. Returns false if memory runs out.
CLX_DETAIL_COLD inline bool reject_redefinitions(string_builder& code, std::size_t preamble_size,
                                                 std::string_view options) noexcept {
    string_builder option_definitions;
    dictionary<host_macro> macros;
    if (!read_option_macros(options, option_definitions, macros)) return false;
    if (preamble_size == 0 && macros.size() == 0) return !macros.failed();

    string_builder rewritten;
    const char* uncopied = code.c_str();
    // Most of a program follows its last #define, and needs no lexing.
    const char* next_define = std::strstr(uncopied, "define");
    for (lexer tokens(code.view()); next_define != nullptr;) {
        token_kind kind = tokens.next();
        const char* const directive = tokens.get_start();
        const char* origin = nullptr;
        string_builder name;
        const bool is_directive = kind == token_kind::hash;
        if (is_directive) kind = tokens.next();
        const bool is_define = tokens.is("define");
        const bool changes_macro = is_directive && (is_define || tokens.is("undef"));
        if (changes_macro) kind = tokens.next();
        if (changes_macro && kind == token_kind::identifier) {
            name.append(tokens.get_spelling());
            host_macro& macro = macros[macros.find(name.view())];
            if (!is_define)
                macro.definition = nullptr;
            else if (macro.definition != nullptr && !is_same_definition(tokens, macro.definition))
                origin = macro.is_from_option ? "a -D option" : "source::define or DEFINES";
            else if (directive < code.c_str() + preamble_size)
                macros[macros.add(name.view())] = {tokens.get_position(), false};
        }
        while (kind != token_kind::newline && kind != token_kind::end) kind = tokens.next();
        if (name.failed() || macros.failed()) return false;
        if (origin != nullptr) {
            rewritten.append({uncopied, static_cast<std::size_t>(directive - uncopied)});
            rewritten.print("#error \"clx: this #define would override the value of %s from %s; remove either, or "
                            "enclose it in #ifndef %s to make it a default\"",
                            name.c_str(), origin, name.c_str());
            for (uncopied = directive; uncopied != tokens.get_start(); ++uncopied)
                if (*uncopied == '\n') rewritten.append('\n');
        }
        if (tokens.get_position() > next_define) next_define = std::strstr(tokens.get_position(), "define");
    }
    if (uncopied == code.c_str() && !rewritten.failed()) return true;
    rewritten.append(uncopied);
    code = static_cast<string_builder&&>(rewritten);
    return !code.failed();
}

} // namespace detail
CLX_DETAIL_END
