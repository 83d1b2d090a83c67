// Tokenizes OpenCL C as the preprocessor does: trigraphs replaced, lines spliced, comments dropped.
#pragma once

#include <clx/config.hpp>

#include <cstddef>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

enum class token_kind : unsigned char { end, newline, identifier, number, literal, hash, paste, other };

CLX_DETAIL_COLD inline bool is_digit_char(int c) noexcept {
    return c >= '0' && c <= '9';
}

CLX_DETAIL_COLD inline bool is_identifier_char(int c) noexcept {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit_char(c) || c == '_' || c == '$';
}

class lexer {
public:
    /// Longer spellings are truncated to this length.
    static constexpr std::size_t max_spelling = 255;

    /// Whether compilers tokenize some source code differently.
    enum class ambiguity : unsigned char { none, in_cpp, always };

    CLX_DETAIL_HOT explicit lexer(std::string_view code) noexcept
        : cursor_(code.data()), end_(code.data() + code.size()) {}

    /// Advances to the next token.
    CLX_DETAIL_COLD token_kind next() noexcept {
        const int c = start_token();
        if (c < 0 || c == '\n') {
            is_after_hash_ = is_in_warning_ = false;
            return c < 0 ? token_kind::end : token_kind::newline;
        }
        if (is_identifier_char(c)) {
            while (is_identifier_char(peek())) consume();
            // C++ for OpenCL has raw strings and digit separators, which move the ends of literals.
            if (is_digit_char(c) ? peek() == '\'' : (spelling_[size_ - 1] == 'R' && peek() == '"'))
                if (ambiguity_ == ambiguity::none) ambiguity_ = ambiguity::in_cpp;
            if (is_after_hash_ && (is("warning") || is("mark"))) is_in_warning_ = true;
            return is_digit_char(c) ? token_kind::number : token_kind::identifier;
        }
        if (c == '"' || c == '\'') {
            for (int character = 0; character != c && peek() >= 0 && peek() != '\n';) {
                character = consume();
                if (character == '\\' && peek() != '\n') consume();
            }
            return token_kind::literal;
        }
        if (c == '#' || (c == '%' && peek() == ':')) is_after_hash_ = true;
        if (c == '#') return accept('#') ? token_kind::paste : token_kind::hash;
        if (c == '%' && accept(':')) {
            const char* const checkpoint = cursor_;
            if (accept('%') && accept(':')) return token_kind::paste;
            cursor_ = checkpoint;
            return token_kind::hash;
        }
        // Some compilers treat a Unicode space, or its \u form, as white space.
        if (c == 0 || c == '\\' || c > 0x7F) ambiguity_ = ambiguity::always;
        return token_kind::other;
    }

    /// Skips white space and comments, then consumes and returns the first character of a token. Negative at the end.
    CLX_DETAIL_COLD int start_token() noexcept {
        for (;;) {
            size_ = 0;
            spelling_[0] = '\0';
            start_ = cursor_;
            const int c = consume();
            if (c == ' ' || c == '\t' || c == '\v' || c == '\f') continue;
            if (c != '/') return c;
            const char* const after_slash = cursor_;
            if (accept('/')) {
                while (peek() >= 0 && peek() != '\n') consume();
            } else if (accept('*')) {
                int character = 0;
                while ((character = consume()) >= 0 && !(character == '*' && accept('/')))
                    if (character == '\n' && is_in_warning_)
                        ambiguity_ = ambiguity::always; // a #warning has no comments in Clang
                if (character >= 0) continue;
                unterminated_comment_ = after_slash;
                ambiguity_ = ambiguity::always;
            } else {
                return c;
            }
        }
    }

    /// Returns the next character without consuming it. Negative at the end.
    CLX_DETAIL_COLD int peek() noexcept {
        for (; cursor_ != end_; cursor_ = peek_end_) {
            int c = static_cast<unsigned char>(*cursor_);
            peek_end_ = cursor_ + 1;
            if (c == '?' && end_ - cursor_ >= 3 && cursor_[1] == '?') {
                const char* const trigraphs = "=/'()!<>-\0#\\^[]|{}~";
                if (const char* const trigraph = cursor_[2] != '\0' ? std::strchr(trigraphs, cursor_[2]) : nullptr) {
                    c = static_cast<unsigned char>(trigraph[10]);
                    peek_end_ += 2;
                    if (c == '\\' || c == '^') ambiguity_ = ambiguity::always; // C++ for OpenCL has no trigraphs
                }
            }
            const char* line_end = cursor_;
            if (c == '\\')
                for (line_end = peek_end_; line_end != end_ && is_blank(*line_end);) ++line_end;
            if (line_end == end_ || (*line_end != '\n' && *line_end != '\r')) return c;
            peek_end_ = line_end + 1;
            if (peek_end_ != end_ && *line_end == '\r' && *peek_end_ == '\n') ++peek_end_;
            if (c != '\\') return '\n';
            if (peek_end_ != end_ && peek_end_[-1] == '\n' && *peek_end_ == '\r')
                ambiguity_ = ambiguity::always; // one line ending, or two
        }
        peek_end_ = end_;
        return -1;
    }

    /// Consumes the next character and appends it to the token.
    CLX_DETAIL_COLD int consume() noexcept {
        const int c = peek();
        cursor_ = peek_end_;
        if (c >= 0 && size_ < max_spelling) {
            spelling_[size_++] = static_cast<char>(c);
            spelling_[size_] = '\0';
        }
        return c;
    }

    [[nodiscard]] CLX_DETAIL_HOT const char* get_spelling() const noexcept { return spelling_; }
    [[nodiscard]] CLX_DETAIL_COLD bool is(const char* expected) const noexcept {
        return std::strcmp(spelling_, expected) == 0;
    }
    /// Returns the start of the token.
    [[nodiscard]] CLX_DETAIL_HOT const char* get_start() const noexcept { return start_; }
    /// Returns the end of the last consumed character.
    [[nodiscard]] const char* get_position() const noexcept { return cursor_; }
    /// Returns the start of an unterminated comment, or null.
    [[nodiscard]] const char* get_unterminated_comment() const noexcept { return unterminated_comment_; }
    /// Returns the ambiguity of the code read since the last call, and resets it.
    CLX_DETAIL_HOT ambiguity consume_ambiguity() noexcept {
        const ambiguity previous = ambiguity_;
        ambiguity_ = ambiguity::none;
        return previous;
    }

private:
    CLX_DETAIL_COLD static bool is_blank(char c) noexcept { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }
    CLX_DETAIL_COLD bool accept(int c) noexcept { return peek() == c && consume() == c; }

    const char* cursor_;
    const char* end_;
    const char* start_ = nullptr;
    /// The end of the character that peek() returned.
    const char* peek_end_ = nullptr;
    const char* unterminated_comment_ = nullptr;
    std::size_t size_ = 0;
    ambiguity ambiguity_ = ambiguity::none;
    bool is_after_hash_ = false;
    bool is_in_warning_ = false;
    char spelling_[max_spelling + 1] = "";
};

/// Returns whether `name` matches one of `patterns`, each of which ends in a space. A trailing `*` matches anything,
/// and a `#` matches zero or more digits.
CLX_DETAIL_COLD inline bool matches_pattern(const char* name, const char* patterns) noexcept {
    for (const char* pattern = patterns; *pattern != '\0'; pattern = std::strchr(pattern, ' ') + 1) {
        const char* remainder = name;
        for (; *pattern == '#' || (*remainder == *pattern && *pattern != ' '); ++pattern) {
            if (*pattern != '#') ++remainder;
            while (*pattern == '#' && is_digit_char(*remainder)) ++remainder;
        }
        if (*pattern == '*' || (*pattern == ' ' && *remainder == '\0')) return true;
    }
    return false;
}

/// The directives that make a compiler read another file.
inline constexpr const char* include_directives = "include* import embed __include_macros ";

} // namespace detail
CLX_DETAIL_END
