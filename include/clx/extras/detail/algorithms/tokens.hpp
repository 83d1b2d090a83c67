// The tokens of a user's OpenCL C, each with the context that tells a call from a variable of the same name.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/lexer.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

struct source_token {
    token_kind kind;
    std::string spelling;
    /// In bytes from the start of the source code.
    std::size_t offset;
    std::size_t end_offset;
    bool is_in_directive;
    /// It follows `.` or `->`.
    bool is_member = false;
    /// A `(` follows it, directly or as in `(name)(`, and it is not a member.
    bool is_called = false;
};

/// Returns the tokens of `code`. Only the end of a directive gives a newline token, and the last token is
/// token_kind::end.
inline std::vector<source_token> tokenize(std::string_view code) {
    std::vector<source_token> tokens;
    lexer reader(code);
    bool is_in_directive = false;
    for (token_kind kind = token_kind::newline; kind != token_kind::end;) {
        kind = reader.next();
        if (kind == token_kind::newline && !is_in_directive) continue;
        is_in_directive = kind == token_kind::hash || (is_in_directive && kind != token_kind::newline);
        const auto offset = static_cast<std::size_t>(reader.get_start() - code.data());
        const auto end_offset = static_cast<std::size_t>(reader.get_position() - code.data());
        tokens.push_back({kind, reader.get_spelling(), offset, end_offset, is_in_directive});
    }
    // An index before the first token wraps around.
    const auto has_spelling = [&](std::size_t index, std::string_view spelling) {
        return index < tokens.size() && tokens[index].spelling == spelling;
    };
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        source_token& token = tokens[index];
        if (token.kind != token_kind::identifier) continue;
        token.is_member =
            has_spelling(index - 1, ".") || (has_spelling(index - 1, ">") && has_spelling(index - 2, "-"));
        const bool is_parenthesized = has_spelling(index - 1, "(") && has_spelling(index + 1, ")");
        token.is_called = !token.is_member && has_spelling(index + (is_parenthesized ? 2 : 1), "(");
    }
    return tokens;
}

} // namespace detail::algorithm
CLX_DETAIL_END
