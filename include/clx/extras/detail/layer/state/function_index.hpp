// Maps positions in a program's source code to the functions that contain them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// It must not outlive the source.
class function_index {
public:
    explicit function_index(const program_source& source) : source_(&source) {
        const source_analysis& analysis = source.analysis;
        std::map<source_analysis::id, std::uint32_t> offsets;
        for (std::uint32_t i = 0; i < analysis.uses.size() && analysis.is_partitioned; ++i) {
            const source_analysis::use& use = analysis.uses[i];
            // Only a declaration's node has no name.
            if (analysis.nodes.name(use.used).empty()) continue;
            std::uint32_t& offset = offsets.try_emplace(use.user, use.offset).first->second;
            offset = (std::min)(offset, use.offset);
        }
        for (std::uint32_t i = 0; i < analysis.functions.size(); ++i) {
            const source_analysis::function& function = analysis.functions[i];
            if (function.declaration == 0 || !offsets.contains(function.declaration)) continue;
            const bool is_named =
                analysis.nodes[function.declaration].has_body && !analysis.nodes[function.name].is_macro;
            names_[offsets[function.declaration]] = is_named ? analysis.nodes.name(function.name) : std::string_view();
        }
    }

    /// Returns the name of the last function that starts at or before `offset`. It is empty if that is unknown, as for
    /// a function that a macro generates.
    [[nodiscard]] std::string_view find_function(std::size_t offset) const {
        const auto following = names_.upper_bound(offset);
        return following != names_.begin() ? std::prev(following)->second : std::string_view();
    }

    /// The same for the 1-based `line` and `column` of the user's file `file_name`, which has no directory.
    [[nodiscard]] std::string_view find_function(std::string_view file_name, std::size_t line,
                                                 std::size_t column) const {
        std::string_view match;
        for (const std::size_t code_line : find_code_lines(file_name, line)) {
            std::string_view remaining = source_->code.view();
            for (std::size_t i = 1; i < code_line; ++i) consume_until(remaining, '\n');
            // The line map counts a #line directive as a line of the preceding file.
            if (remaining.empty() || remaining.starts_with("#line")) continue;
            const std::string_view name = find_function(source_->code.size() - remaining.size() + column - 1);
            if (name.empty() || (!match.empty() && match != name)) return {};
            match = name;
        }
        return match;
    }

private:
    /// The inverse of append_position. A file that is included twice has several matches.
    [[nodiscard]] std::vector<std::size_t> find_code_lines(std::string_view file_name, std::size_t line) const {
        const line_map& lines = source_->lines;
        std::vector<std::size_t> matches;
        if (lines.runs.size() == 0 && file_name == string_source_name) matches.push_back(lines.preamble + line);
        for (std::uint32_t i = 0; i < lines.runs.size(); ++i) {
            const line_map::run& run = lines.runs[i];
            if (line < run.line || get_file_name(lines.names.c_str() + run.name) != file_name) continue;
            const std::size_t code_line = run.first + (line - run.line);
            if (i + 1 == lines.runs.size() || code_line < lines.runs[i + 1].first)
                matches.push_back(lines.preamble + code_line);
        }
        return matches;
    }

    const program_source* source_;
    /// By the offset of the declaration.
    std::map<std::size_t, std::string_view> names_;
};

} // namespace detail::layer
CLX_DETAIL_END
