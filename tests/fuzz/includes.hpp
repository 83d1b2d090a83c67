// Invariants of the include resolver. Each check returns a failure message, or an empty string.
#pragma once

#include <clx/detail/source/encoding.hpp>
#include <clx/detail/source/includer.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/source.hpp>

#include <array>
#include <cerrno>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz_includes {

/// The files "a" to "e". The first is the main file.
using file_set = std::array<std::string, 5>;

inline clx::detail::file_store make_file_store(const file_set& files) {
    const auto find = [](const void*, const clx::detail::file_query& query, clx::detail::string_builder& key) noexcept {
        if (query.name.size() != 1 || query.name[0] < 'a' || query.name[0] > 'e') return ENOENT;
        key.append(query.name);
        return 0;
    };
    const auto read = [](const void* context, const char*, const char* key,
                         clx::detail::string_builder& bytes) noexcept {
        bytes.append(static_cast<const file_set*>(context)->at(static_cast<std::size_t>(*key - 'a')));
        return 0;
    };
    return {find, read, &files};
}

inline clx::result<clx::source> load(const file_set& files,
                                     clx::source_location location = clx::source_location::current()) {
    return clx::detail::source_access::load(make_file_store(files), "a", "", location);
}

inline std::vector<std::string> split_lines(std::string_view code) {
    std::vector<std::string> lines;
    for (std::size_t end = 0; (end = code.find('\n')) != std::string_view::npos; code.remove_prefix(end + 1))
        lines.emplace_back(code.substr(0, end));
    return lines;
}

/// A preprocessor for only the lines that generate_files() and clx write. It lists the active lines with their
/// positions.
struct reference_preprocessor {
    const file_set* files = nullptr;
    std::set<std::string> macros;
    std::set<std::string> once_files;
    std::string output;
    int include_count = 0;

    /// Returns false if the includes appear to recurse infinitely.
    bool run(std::string name, const std::string& code) { // NOLINT(misc-no-recursion)
        enum branch_state { active, pending, finished };
        std::vector<branch_state> branches{active};
        int line_number = 0;
        for (const std::string& line : split_lines(code)) {
            ++line_number;
            const std::string last_token = line.substr(line.rfind(' ') + 1);
            const bool is_true = macros.contains(last_token) != line.starts_with("#ifndef");
            if (line.starts_with("#if") || line.starts_with("#  if")) {
                branches.push_back(branches.back() != active ? finished : is_true ? active : pending);
            } else if (line.starts_with("#el")) {
                branches.back() = branches.back() != pending     ? finished
                                  : (is_true || line == "#else") ? active
                                                                 : pending;
            } else if (line == "#endif") {
                branches.pop_back();
            } else if (branches.back() != active || line.empty()) {
                continue;
            } else if (line.starts_with("#define")) {
                macros.insert(last_token);
            } else if (line.starts_with("#undef")) {
                macros.erase(last_token);
            } else if (line == "#pragma once") {
                once_files.insert(name);
            } else if (line.starts_with("#line")) {
                line_number = std::stoi(line.substr(6)) - 1;
                name = last_token.substr(1, 1);
            } else if (line.starts_with("#include")) {
                if (once_files.contains(last_token.substr(1, 1))) continue;
                if (++include_count > 150 ||
                    !run(last_token.substr(1, 1), files->at(static_cast<std::size_t>(last_token[1] - 'a'))))
                    return false;
            } else {
                output += name + ":" + std::to_string(line_number) + " " + line + "\n";
            }
        }
        return true;
    }
};

/// Generates well-formed files, one line per byte of `choices`. X and Y are macros that the build options may define.
inline file_set generate_files(std::string_view choices) {
    file_set files;
    const std::size_t choices_per_file = choices.size() / files.size() < 12 ? choices.size() / files.size() : 12;
    for (std::size_t index = 0; index < files.size() && choices_per_file != 0; ++index) {
        std::string& code = files.at(index);
        const std::string_view file_choices = choices.substr(index * choices_per_file, choices_per_file);
        const auto style = static_cast<unsigned char>(file_choices[0]) % 8U;
        const std::string guard(1, static_cast<char>('A' + index));
        std::vector<bool> has_else;
        if (style == 1 || style == 2 || style == 3) code += "#pragma once\n";
        if (style >= 3) code += "#ifndef " + guard + "\n#define " + guard + "\n";
        for (const char byte : file_choices.substr(1)) {
            const auto choice = static_cast<unsigned char>(byte);
            const std::string macro(1, "XYXYXYXYXYZABCDE"[choice / 16]);
            const unsigned action = choice % 16U;
            if (action < 5) {
                code += std::string("#include \"") + static_cast<char>('a' + (choice / 16 % 5)) + "\"\n";
            } else if (action < 7) {
                code += (action == 5 ? "#ifdef " : "#ifndef ") + macro + "\n";
                has_else.push_back(false);
            } else if (action < 9 && !has_else.empty() && !has_else.back()) {
                code += action == 7 ? "#elif defined " + macro + "\n" : "#else\n";
                has_else.back() = action == 8;
            } else if (action < 11 && !has_else.empty()) {
                code += "#endif\n";
                has_else.pop_back();
            } else if (action == 11 || action == 12) {
                code += (action == 11 ? "#define " : "#undef ") + macro + "\n";
            } else {
                code += choice == 13 ? "#pragma once\n" : "line " + std::to_string(code.size()) + guard + "\n";
            }
        }
        for (std::size_t open_count = has_else.size() + (style >= 3 ? 1 : 0); open_count != 0; --open_count)
            code += "#endif\n";
        if (style == 7) code += "after " + guard + "\n";
    }
    return files;
}

/// The expanded code must have the active lines of the files, at the same positions, under any options.
inline std::string check_equivalence(std::string_view choices) {
    const file_set files = generate_files(choices);
    const clx::result<clx::source> loaded = load(files);
    if (!loaded) return loaded.error().code() == clx::errc::invalid_source ? "" : loaded.error().message();
    const std::string code = loaded->text().value();
    if (!loaded->is_self_contained()) return "not self-contained:\n" + code;
    for (const std::set<std::string>& options : {std::set<std::string>{}, {"X"}, {"Y"}, {"X", "Y"}}) {
        reference_preprocessor separate{&files, options, {}, {}, 0};
        reference_preprocessor expanded = separate;
        if (!separate.run("a", files[0])) continue;
        expanded.run("?", code);
        if (expanded.output != separate.output) return "expected:\n" + separate.output + "from:\n" + code;
    }
    return {};
}

/// Files on disk get the compact expansion, and are delegated to the driver if a trusted guard is defined externally.
/// That expansion must therefore be exact under every other macro, including the files' own guards.
inline std::string check_trusted_guards(std::string_view choices) {
    const file_set files = generate_files(choices);
    clx::detail::source_files tree(make_file_store(files), "", {});
    clx::detail::includer compact(tree, {.max_copies = 100}, {});
    if (!clx::detail::discard(tree.open_main_file("a")) || !clx::detail::discard(compact.run())) return {};
    const std::string code(compact.out.view());
    for (const std::string_view macros : {"", "X", "Y", "XY", "A", "B", "C", "D", "E", "XYBD", "XYCE"}) {
        if (compact.trusted_guards.view().find_first_of(macros) != std::string_view::npos) continue;
        reference_preprocessor separate{&files, {}, {}, {}, 0};
        for (const char macro : macros) separate.macros.emplace(1, macro);
        reference_preprocessor expanded = separate;
        if (!separate.run("a", files[0])) continue;
        expanded.run("?", code);
        if (expanded.output != separate.output)
            return "with '" + std::string(macros) + "', expected:\n" + separate.output + "from:\n" + code;
    }
    return {};
}

/// Any `bytes`, split into files at each \1, load or are rejected. Every line that starts with @ maps back to itself.
inline std::string check_bytes(std::string_view bytes) {
    file_set files;
    std::size_t index = 0;
    for (const char c : bytes.substr(0, 600)) {
        if (c == '\1' && index + 1 < files.size())
            ++index;
        else
            files.at(index) += c;
    }
    const clx::result<clx::source> loaded = load(files);
    if (!loaded) return loaded.error().code() == clx::errc::invalid_source ? "" : loaded.error().message();
    clx::detail::program_source program;
    clx::result<void>(clx::detail::source_access::read(*loaded, "", "", program, {})).value();
    const std::string_view code = program.code.view();
    if (code.find_first_of(std::string_view("\r\0", 2)) != std::string_view::npos) return "a CR or NUL is left";

    std::vector<std::vector<std::string>> originals;
    for (const std::string& file : files) {
        clx::detail::string_builder utf8;
        clx::detail::string_builder normalized;
        clx::detail::append_normalized(clx::detail::append_if_wide(file, utf8) ? utf8.view() : file, normalized);
        normalized.append("\n");
        originals.push_back(split_lines(normalized.view()));
    }
    std::uint32_t line_number = 0;
    for (const std::string& line : split_lines(code.substr(0, 100000))) {
        ++line_number;
        if (!line.starts_with('@')) continue;
        clx::detail::string_builder position;
        clx::detail::append_position(program.lines, line_number, position);
        const auto& original = originals.at(static_cast<std::size_t>(position.c_str()[0] - 'a'));
        const std::size_t original_line = std::stoul(position.c_str() + 2);
        if (original_line > original.size() || original[original_line - 1] != line)
            return line + " is not at " + position.c_str();
    }
    return {};
}

} // namespace fuzz_includes
