// Selects the sections of builtin_overrides.cl that a program needs, since all of them take far longer to compile than
// a small program does.
#pragma once

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <string_view>

namespace clx::replay {

/// Returns `overrides` without the sections whose functions `program` cannot call. `program` is the source code and
/// the definitions of its macros.
inline std::string select_overrides(std::string_view overrides, std::string_view program) {
    constexpr std::string_view begin_marker = "// BEGIN ";
    constexpr std::string_view end_marker = "// END";
    // With token pasting or an included file, a program can call a function whose name it does not contain.
    constexpr std::array<std::string_view, 3> indirections{"##", "%:%:", "include"};
    const auto is_in_program = [&](const auto& substring) { return program.contains(std::string_view(substring)); };
    if (std::ranges::any_of(indirections, is_in_program)) return std::string(overrides);

    std::string selected;
    bool is_needed = true;
    for (const auto range : std::views::split(overrides, '\n')) {
        const std::string_view line(range);
        if (line.starts_with(begin_marker))
            is_needed = std::ranges::any_of(std::views::split(line.substr(begin_marker.size()), ' '), is_in_program);
        if (is_needed) selected.append(line).append("\n");
        if (line.starts_with(end_marker)) is_needed = true;
    }
    return selected;
}

} // namespace clx::replay
