// Splits build options, and classifies each by its effect on the program.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/lexer.hpp>

#include <cstddef>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

enum class option_kind : unsigned char {
    end,
    /// Changes neither the source code nor the language.
    harmless,
    /// A `-D` without quotes or backslashes.
    macro,
    /// Selects an OpenCL C version before 1.2.
    old_language,
    /// Selects C++ for OpenCL, or another language that is not OpenCL C.
    other_language,
    /// May have any effect, such as reading a file. Every option with a quote or a backslash is of this kind.
    unknown
};

/// Double quotes keep white space inside an option, and a backslash escapes a double quote or a space. `-D`, `-U` and
/// `-I` form one option with their operand, with or without white space before it.
class option_reader {
public:
    CLX_DETAIL_HOT explicit option_reader(std::string_view options) noexcept
        : start_(options.data()), cursor_(start_), end_(start_ + options.size()) {}

    /// 'D', 'U' or 'I' if the current option is `-D`, `-U` or `-I`, whatever its kind. Otherwise 0.
    char flag = '\0';
    /// The operand if there is a `flag`, and otherwise the whole option. Double quotes and escapes are removed.
    string_builder value;

    /// Advances to the next option.
    CLX_DETAIL_COLD option_kind next() noexcept {
        value.truncate(0);
        flag = '\0';
        skip_blanks();
        start_ = cursor_;
        if (cursor_ == end_) return option_kind::end;
        bool is_portable = read_argument();
        if (flag != '\0' && value.empty()) {
            skip_blanks();
            is_portable = read_argument() && is_portable;
        }
        const char* const option = value.c_str();
        if (!is_portable || value.empty()) return option_kind::unknown;
        if (flag != '\0') return flag == 'D' ? option_kind::macro : option_kind::unknown;
        if (matches_pattern(option, "-cl-std=CL1.0 -cl-std=CL1.1 -cl-std=cl1.0 -cl-std=cl1.1 -cl-std=CL -cl-std=cl "))
            return option_kind::old_language;
        if (matches_pattern(option, "-cl-std* ") && !matches_pattern(option, "-cl-std=CL#.* -cl-std=cl#.* "))
            return option_kind::other_language;
        return matches_pattern(option, "-cl-* -w -Werror* -Wno-* -Wall -g -O* ") ? option_kind::harmless
                                                                                 : option_kind::unknown;
    }

    /// Whether the current option makes the compiler read a file before the source, in any spelling such as
    /// `--include` or `-Wp,-include`. It is also true if memory has run out.
    [[nodiscard]] CLX_DETAIL_COLD bool is_forced_include() const noexcept {
        return flag == '\0' && (value.failed() || std::strstr(value.c_str(), "-include") != nullptr ||
                                std::strstr(value.c_str(), "-imacros") != nullptr);
    }

    /// Returns the current option as `options` spells it, with its flag, operand and quotes.
    [[nodiscard]] CLX_DETAIL_HOT std::string_view get_spelling() const noexcept {
        return {start_, static_cast<std::size_t>(cursor_ - start_)};
    }

private:
    CLX_DETAIL_COLD static bool is_blank(char c) noexcept { return c == ' ' || c == '\t' || c == '\n'; }
    CLX_DETAIL_COLD void skip_blanks() noexcept {
        while (cursor_ != end_ && is_blank(*cursor_)) ++cursor_;
    }

    /// Reads up to unquoted white space. Returns false if drivers may split or unquote the argument differently.
    CLX_DETAIL_COLD bool read_argument() noexcept {
        bool is_portable = true;
        for (bool is_quoted = false; cursor_ != end_ && (is_quoted || !is_blank(*cursor_)); ++cursor_) {
            const char c = *cursor_;
            const bool is_control = static_cast<unsigned char>(c) < ' ';
            if (c == '"' || c == '\'' || c == '\\' || is_control) is_portable = false;
            if (c == '\\' && end_ - cursor_ > 1 && (cursor_[1] == '"' || cursor_[1] == ' '))
                value.append(*++cursor_);
            else if (c == '"')
                is_quoted = !is_quoted;
            else if (is_quoted || !is_control)
                value.append(is_control ? ' ' : c);
            if (flag == '\0' && value.size() == 2 && matches_pattern(value.c_str(), "-D -U -I ")) {
                flag = c;
                value.truncate(0);
            }
        }
        return is_portable;
    }

    const char* start_;
    const char* cursor_;
    const char* end_;
};

/// Appends a line `NAME VALUE` for each `-D` in `options`. Returns false if memory has run out.
CLX_DETAIL_COLD inline bool append_option_macros(std::string_view options, string_builder& out) noexcept {
    option_reader reader(options);
    for (option_kind kind = reader.next(); kind != option_kind::end; kind = reader.next()) {
        if (kind != option_kind::macro) continue;
        const char* const option = reader.value.c_str();
        const int name_length = static_cast<int>(std::strcspn(option, "="));
        out.print("%.*s %s\n", name_length, option, option[name_length] != '\0' ? option + name_length + 1 : "1");
    }
    return !reader.value.failed() && !out.failed();
}

} // namespace detail
CLX_DETAIL_END
