// Invariants of the build log mapping.
#pragma once

#include <clx/detail/source/program_source.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace fuzz_log_lines {

/// Returns a failure message, or an empty string.
inline std::string check(std::string_view log) {
    clx::detail::line_map lines;
    lines.preamble = 2;
    lines.names.append({"main.cl\0dir/a b.h\0", 18});
    lines.runs.push({2, 1, 0});
    lines.runs.push({6, 1, 8});
    lines.runs.push({20, 5, 0});
    const auto map_positions = [&](std::string_view original) {
        clx::detail::string_builder out;
        clx::detail::map_log(original, lines, out);
        return std::string(out.view());
    };
    const std::string mapped_log = map_positions(log);
    if (std::count(mapped_log.begin(), mapped_log.end(), '\n') != std::count(log.begin(), log.end(), '\n'))
        return "the number of lines changed";
    if (log.find(':') == std::string_view::npos && mapped_log != log) return "a log without positions changed";
    if (map_positions(mapped_log) != mapped_log) return "a position was mapped twice";
    if (map_positions(std::string(log) + "\ninput.cl:9:3: x") != mapped_log + "\ndir/a b.h:2:3: x")
        return "a later line was missed";
    return {};
}

} // namespace fuzz_log_lines
