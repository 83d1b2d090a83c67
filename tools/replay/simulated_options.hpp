// What Oclgrind gets of a program's build options. Its compiler takes all of Clang's, also those that load plugins or
// write files, so only include directories and the language version reach it. Other options that change the meaning of
// the program are applied to its source code.
#pragma once

#include "manifest.hpp"

#include <clx/detail/source/build_options.hpp>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>

namespace clx::tools::replay {

struct simulated_options {
    /// For clBuildProgram. Each follows a space.
    std::string compiler_options;
    /// The macros that the options define or undefine.
    std::string directives;
    bool is_opencl_c_2_or_later = false;
    /// -cl-single-precision-constant, which Oclgrind discards.
    bool has_float_literals = false;
};

inline simulated_options make_simulated_options(const manifest& launch) {
    simulated_options out;
    for (detail::option_reader reader(launch.options); reader.next() != detail::option_kind::end;) {
        const std::string option(reader.value.view());
        if (reader.flag == 'D') {
            const std::size_t equals = option.find('=');
            out.directives += "#define " + option.substr(0, equals) + " " +
                              (equals != std::string::npos ? option.substr(equals + 1) : "1") + "\n";
        } else if (reader.flag == 'U') {
            out.directives += "#undef " + option + "\n";
        } else if (option == "-cl-fast-relaxed-math") {
            out.directives += "#define __FAST_RELAXED_MATH__ 1\n#define __FINITE_MATH_ONLY__ 1\n";
        } else if (option == "-cl-finite-math-only") {
            out.directives += "#define __FINITE_MATH_ONLY__ 1\n";
        } else if (option == "-cl-single-precision-constant") {
            out.has_float_literals = true;
            for (const std::string name : {"E", "LOG2E", "LOG10E", "LN2", "LN10", "PI", "PI_2", "PI_4", "1_PI", "2_PI",
                                           "2_SQRTPI", "SQRT2", "SQRT1_2"})
                out.directives += "#define M_" + name + " M_" + name + "_F\n";
        } else if (option.starts_with("-cl-std=") && option.find_first_of(" \"\\") == std::string::npos) {
            out.compiler_options += " " + option;
            out.is_opencl_c_2_or_later = !option.contains("1.");
            // Clang requires these with the extensions that Oclgrind enables, and Oclgrind 21.10 omits them.
            if (option.ends_with("3.0"))
                out.compiler_options += " -cl-ext=+__opencl_c_fp64,+__opencl_c_images,+__opencl_c_3d_image_writes,"
                                        "+__opencl_c_read_write_images";
        }
    }
    // Oclgrind's option parser has no escape for a quote or a backslash.
    for (const std::string& directory : launch.include_directories)
        if (directory.find_first_of("\"\\") == std::string::npos) out.compiler_options += " -I \"" + directory + "\"";
    return out;
}

inline bool is_identifier_character(char c) noexcept {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Returns the length of the comment, string, character constant, number or identifier at the start of `code`, or 1.
inline std::size_t get_token_length(std::string_view code) noexcept {
    const auto find_end = [&](std::string_view terminator) {
        return std::min(code.find(terminator, 2), code.size() - terminator.size()) + terminator.size();
    };
    if (code.starts_with("//")) return find_end("\n");
    if (code.starts_with("/*")) return find_end("*/");
    std::size_t length = 1;
    if (code[0] == '"' || code[0] == '\'') {
        while (length < code.size() && code[length] != code[0] && code[length] != '\n')
            length += code[length] == '\\' ? 2U : 1U;
        return std::min(length + 1, code.size());
    }
    const bool is_number = std::isdigit(static_cast<unsigned char>(code[code[0] == '.' && code.size() > 1])) != 0;
    if (!is_number && !is_identifier_character(code[0])) return 1;
    for (; length < code.size(); ++length) {
        const char c = code[length];
        const bool is_exponent_sign = (c == '+' || c == '-') && std::string_view("eEpP").contains(code[length - 1]);
        if (!is_identifier_character(c) && !(is_number && (c == '.' || is_exponent_sign))) break;
    }
    return length;
}

/// Returns `code` with the suffix `f` on each floating-point literal that has none.
inline std::string add_float_suffixes(std::string_view code) {
    std::string out;
    while (!code.empty()) {
        const std::string_view token = code.substr(0, get_token_length(code));
        code.remove_prefix(token.size());
        out.append(token);
        const bool is_hexadecimal = token.starts_with("0x") || token.starts_with("0X");
        const std::string_view digits = "0123456789.";
        if (token.size() > 1 && digits.contains(token.front()) && digits.contains(token.back()) &&
            token.find_first_of(is_hexadecimal ? "pP" : ".eE") != std::string_view::npos)
            out += 'f';
    }
    return out;
}

} // namespace clx::tools::replay
