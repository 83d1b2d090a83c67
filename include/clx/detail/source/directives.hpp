// Parses the directives of one file that determine the meaning of its includes.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/dictionary.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/lexer.hpp>

#include <cstdint>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

enum class directive_kind : unsigned char {
    none,
    include,
    opaque_include,   ///< `#include MACRO`, `#include_next` and the like.
    file_test,        ///< `__has_include("name")`. Spans only that expression, and precedes the entry of its line.
    opaque_file_test, ///< Any other use of such an operator. Spans the operator's name.
    once,
    define,
    undefine,
    restore,        ///< `#pragma pop_macro`
    if_defined,     ///< `#ifdef M` or `#if defined M`
    if_not_defined, ///< `#ifndef M` or `#if !defined M`
    if_other,
    else_if,
    else_other, ///< `#else`, `#elifdef` or `#elifndef`
    end_if
};

struct directive {
    directive_kind kind = directive_kind::none;
    bool has_trivial_value = false;    ///< A define with no value, or with the value 1.
    bool is_angled = false;            ///< The file name is in `<>`.
    std::uint32_t name = 0;            ///< The macro or the included file, in the name table.
    std::uint32_t begin = 0;           ///< The offset of its first line.
    std::uint32_t operands = 0;        ///< The offset past its keyword.
    std::uint32_t end = 0;             ///< The offset past its last line.
    std::uint32_t line = 0;            ///< The line at `begin`.
    std::uint32_t next_line = 0;       ///< The line at `end`.
    std::uint32_t target = 0;          ///< Set by the includer.
    std::uint32_t file_test_count = 0; ///< The number of preceding entries that are file tests within it.
};

/// The properties of a whole file.
struct file_summary {
    std::uint32_t first = 0;             ///< Its first directive.
    std::uint32_t last = 0;              ///< Past its last directive.
    std::uint32_t guard = 0;             ///< The macro whose `#ifndef` encloses everything, if there is one.
    bool defines_guard = false;          ///< It defines that macro in the form of an include guard.
    bool has_pragma_once = false;        ///< It has a `#pragma once`.
    const char* error_message = nullptr; ///< The reason that it cannot be concatenated with other files.
    std::uint32_t error_line = 0;
};

inline std::uint32_t count_lines(const char* cursor, const char* end) noexcept {
    std::uint32_t count = 0;
    for (; cursor != end; ++cursor) count += *cursor == '\n' ? 1U : 0U;
    return count;
}

class directive_reader {
public:
    /// `code` has LF line ends and ends in one.
    directive_reader(std::string_view code, name_table& names) noexcept
        : code_(code.data()), tokens_(code), names_(names) {}

    /// Appends the file's directives to `directives`.
    CLX_DETAIL_COLD file_summary read(sequence<directive>& directives) noexcept {
        summary_.first = directives.size();
        std::uint32_t line = 1;
        do {
            directive entry;
            entry.begin = get_offset();
            entry.line = line;
            const bool is_blank = !advance();
            if (kind_ == token_kind::hash)
                read_directive(entry);
            else if (tokens_.is("_Pragma") && advance_and_match("(") && advance_and_match("\"once\"") &&
                     advance_and_match(")") && !advance())
                entry.kind = directive_kind::once;
            while (!is_at_line_end()) advance();
            entry.end = get_offset();
            entry.next_line = line += count_lines(code_ + entry.begin, code_ + entry.end);
            if (has_file_test_) read_file_tests(entry, directives);
            has_file_test_ = false;
            if (!is_blank) track_nesting(entry);
            if (entry.kind != directive_kind::none) directives.push(entry);
        } while (kind_ != token_kind::end && summary_.error_message == nullptr);

        if (tokens_.get_unterminated_comment() != nullptr)
            set_error("unterminated comment", 1 + count_lines(code_, tokens_.get_unterminated_comment()));
        else if (depth_ != 0)
            set_error("unterminated conditional directive", outer_line_);
        summary_.last = directives.size();
        if (!is_enclosed_) summary_.guard = 0;
        return summary_;
    }

    /// True if memory ran out.
    [[nodiscard]] bool failed() const noexcept { return failed_; }

private:
    static bool is_file_test(const lexer& tokens) noexcept {
        return tokens.get_spelling()[0] == '_' &&
               matches_pattern(tokens.get_spelling(), "__has_include __has_include_next __has_embed ");
    }
    [[nodiscard]] std::uint32_t get_offset() const noexcept {
        return static_cast<std::uint32_t>(tokens_.get_position() - code_);
    }
    [[nodiscard]] bool is_at_line_end() const noexcept {
        return kind_ == token_kind::newline || kind_ == token_kind::end;
    }
    /// Advances to the next token, and returns whether it is on the same line.
    bool advance() noexcept {
        kind_ = tokens_.next();
        if (kind_ == token_kind::identifier && is_file_test(tokens_)) has_file_test_ = true;
        return !is_at_line_end();
    }
    bool advance_and_match(const char* spelling) noexcept { return advance() && tokens_.is(spelling); }
    void set_error(const char* error_message, std::uint32_t line) noexcept {
        summary_.error_message = error_message;
        summary_.error_line = line;
    }

    std::uint32_t intern_current_macro() noexcept {
        const std::string_view spelling = tokens_.get_spelling();
        return kind_ == token_kind::identifier && spelling.size() < lexer::max_spelling ? names_.intern(spelling) : 0;
    }

    void read_directive(directive& entry) noexcept {
        using enum directive_kind;
        if (!advance()) return;
        entry.operands = get_offset();
        if (matches_pattern(tokens_.get_spelling(), include_directives)) {
            entry.kind = tokens_.is("include") && read_file_name(tokens_, entry) ? include : opaque_include;
            return;
        }
        if (tokens_.is("if")) return read_condition(entry);
        if (tokens_.is("pragma")) return read_pragma(entry);
        if (tokens_.is("elif")) entry.kind = else_if;
        if (matches_pattern(tokens_.get_spelling(), "else elifdef elifndef ")) entry.kind = else_other;
        if (tokens_.is("endif")) entry.kind = end_if;
        if (entry.kind != none) return;
        if (tokens_.is("ifdef")) entry.kind = if_defined;
        if (tokens_.is("ifndef")) entry.kind = if_not_defined;
        if (tokens_.is("define")) entry.kind = define;
        if (tokens_.is("undef")) entry.kind = undefine;
        if (entry.kind == none || !advance()) return;
        entry.name = intern_current_macro();
        entry.has_trivial_value = !advance() || (tokens_.is("1") && !advance());
    }

    /// Consumes a "name" or <name>, if one is next.
    bool read_file_name(lexer& tokens, directive& entry) noexcept {
        // A header name is not a string literal: a backslash or // in it has no special meaning.
        lexer lookahead = tokens;
        const int opening_delimiter = lookahead.start_token();
        if (opening_delimiter != '"' && opening_delimiter != '<') return false;
        string_builder name;
        for (int c = lookahead.consume(); c != (opening_delimiter == '<' ? '>' : '"'); c = lookahead.consume()) {
            if (c < 0 || c == '\n') return false;
            const char character = static_cast<char>(c);
            name.append(character);
        }
        tokens = lookahead;
        if (name.failed()) failed_ = true;
        entry.is_angled = opening_delimiter == '<';
        entry.name = names_.intern(name.view());
        return !name.empty();
    }

    void read_file_tests(directive& entry, sequence<directive>& directives) noexcept {
        using enum directive_kind;
        if (entry.kind != if_other && entry.kind != else_if && entry.kind != define) return;
        lexer tokens({code_ + entry.operands, std::size_t{entry.end - entry.operands}});
        const auto get_position = [&] { return static_cast<std::uint32_t>(tokens.get_position() - code_); };
        bool is_name_only = entry.kind == define;
        for (std::uint32_t begin = get_position(); tokens.next() != token_kind::end; begin = get_position()) {
            if (is_file_test(tokens) && !is_name_only) {
                directive file_test_entry{
                    .kind = opaque_file_test, .begin = begin, .end = get_position(), .line = entry.line};
                // In a macro, the search starts from the file that expands it.
                lexer lookahead = tokens;
                if (entry.kind != define && tokens.is("__has_include") && lookahead.next() == token_kind::other &&
                    lookahead.is("(") && read_file_name(lookahead, file_test_entry) &&
                    lookahead.next() == token_kind::other && lookahead.is(")")) {
                    tokens = lookahead;
                    file_test_entry.kind = file_test;
                    file_test_entry.end = get_position();
                }
                directives.push(file_test_entry);
                ++entry.file_test_count;
            }
            is_name_only = tokens.is("defined") || (is_name_only && tokens.is("("));
        }
    }

    void read_condition(directive& entry) noexcept {
        entry.kind = directive_kind::if_other;
        unsigned parenthesis_depth = 0;
        const auto skip_open_parentheses = [&] {
            while (advance_and_match("(")) ++parenthesis_depth;
        };
        skip_open_parentheses();
        const bool is_negated = tokens_.is("!");
        if (is_negated) skip_open_parentheses();
        if (!tokens_.is("defined")) return;
        skip_open_parentheses();
        const std::uint32_t macro = intern_current_macro();
        if (macro == 0) return;
        while (advance_and_match(")")) --parenthesis_depth;
        if (parenthesis_depth != 0 || !is_at_line_end()) return;
        entry.kind = is_negated ? directive_kind::if_not_defined : directive_kind::if_defined;
        entry.name = macro;
    }

    void read_pragma(directive& entry) noexcept {
        if (advance_and_match("once")) {
            entry.kind = directive_kind::once;
        } else if (tokens_.is("pop_macro") && advance_and_match("(") && advance() &&
                   std::strlen(tokens_.get_spelling()) > 2) {
            entry.kind = directive_kind::restore;
            entry.name = names_.intern({tokens_.get_spelling() + 1, std::strlen(tokens_.get_spelling()) - 2});
        }
    }

    void track_nesting(const directive& entry) noexcept {
        using enum directive_kind;
        if (entry.kind == once) {
            summary_.has_pragma_once = true;
            return;
        }
        if (depth_ == 0) {
            is_enclosed_ = outer_line_ == 0 && entry.kind == if_not_defined;
            summary_.guard = entry.name;
            outer_line_ = entry.line;
        }
        if (entry.kind == if_defined || entry.kind == if_not_defined || entry.kind == if_other) {
            ++depth_;
        } else if (entry.kind == else_if || entry.kind == else_other || entry.kind == end_if) {
            if (depth_ == 0) return set_error("conditional directive without an opening if", entry.line);
            if (entry.kind == end_if)
                --depth_;
            else if (depth_ == 1)
                is_enclosed_ = false;
        } else if (entry.kind == define && depth_ == 1 && entry.name == summary_.guard && entry.has_trivial_value) {
            summary_.defines_guard = true;
        }
    }

    const char* code_;
    lexer tokens_;
    name_table& names_;
    file_summary summary_;
    token_kind kind_ = token_kind::newline;
    std::uint32_t depth_ = 0;
    std::uint32_t outer_line_ = 0;
    bool is_enclosed_ = false;
    bool has_file_test_ = false;
    bool failed_ = false;
};

} // namespace detail
CLX_DETAIL_END
