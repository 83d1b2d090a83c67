// The definitions for <clx/detail/source/program_source.hpp>, which includes this file at its end.
// Also defines <clx/detail/source/line_map.hpp>.
#pragma once

#include <clx/detail/source/program_source.hpp> // NOLINT(misc-header-include-cycle): for CLX_IMPLEMENTATION
#include <clx/detail/source/source_analyzer.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY bool is_driver_file_name(const char* name, const char* end) noexcept {
    const char* base_name = name;
    bool is_numeric = name != end;
    for (const char* cursor = name; cursor != end; ++cursor) {
        if (*cursor == '/' || *cursor == '\\') base_name = cursor + 1;
        if (!is_digit_char(*cursor)) is_numeric = false;
    }
    if (is_numeric) return true; // Intel numbers its programs
    char normalized_name[24] = "";
    for (int i = 0; i < 23 && base_name + i != end; ++i) normalized_name[i] = base_name[i] == ' ' ? '_' : base_name[i];
    if (base_name == name)
        return matches_pattern(normalized_name, "input.cl <kernel> <source> <stdin> <program_source> program_source ");
    return matches_pattern(normalized_name, "tempfile_* tempfile-* CompileSource ");
}

CLX_DETAIL_COLD_ENTRY void append_position(const line_map& lines, std::uint32_t line, string_builder& out) noexcept {
    const char* name = "<defines>";
    if (line > lines.preamble) {
        name = string_source_name;
        line -= lines.preamble;
        std::uint32_t low = 0;
        for (std::uint32_t high = lines.runs.size(); high - low > 1;) {
            const std::uint32_t middle = low + ((high - low) / 2);
            (lines.runs[middle].first <= line ? low : high) = middle;
        }
        if (lines.runs.size() != 0) {
            const line_map::run& run = lines.runs[low];
            name = lines.names.c_str() + run.name;
            line = run.line + (line > run.first ? line - run.first : 0);
        }
    }
    out.print("%s:%u", name, static_cast<unsigned>(line));
}

/// If `cursor` points to "NAME:LINE" with the driver's file name, appends the user's position and returns its end.
CLX_DETAIL_COLD inline const char* map_position(const char* cursor, const char* end, const line_map& lines,
                                                string_builder& out) noexcept {
    const char* colon = cursor;
    while (end - colon > 1 && (colon[0] != ':' || !is_digit_char(colon[1]))) {
        if (*colon == '\n' || colon - cursor > 4096 || (colon[0] == ':' && colon[1] == ' ')) return cursor;
        ++colon;
    }
    if (end - colon <= 1 || !is_driver_file_name(cursor, colon)) return cursor;
    const auto size = static_cast<std::size_t>(colon - cursor);
    const char* const names_end = lines.names.c_str() + lines.names.size();
    for (const char* user_file = lines.names.c_str(); user_file != names_end; user_file += std::strlen(user_file) + 1)
        if (std::strlen(user_file) == size && std::memcmp(user_file, cursor, size) == 0) return cursor;

    std::uint32_t line = 0;
    const char* number_end = colon + 1;
    for (; number_end != end && is_digit_char(*number_end) && line < 100000000; ++number_end)
        line = (10 * line) + static_cast<std::uint32_t>(*number_end - '0');
    if (line == 0 || number_end == end || *number_end != ':') return cursor;
    append_position(lines, line, out);
    return number_end;
}

CLX_DETAIL_COLD_ENTRY void map_log(std::string_view log, const line_map& lines, string_builder& out) noexcept {
    // A position starts a line or follows one of these prefixes.
    static constexpr const char* prefixes[] = {
        "error: ", "warning: ", "note: ", "remark: ", "included from ", "Spelling="};
    const char* const begin = log.data();
    const char* const end = begin + log.size();
    for (const char* cursor = begin; cursor != end;) {
        bool is_position = cursor == begin || cursor[-1] == '\n';
        if (is_position && end - cursor > 8 && std::memcmp(cursor, "In file ", 8) == 0) {
            out.append(*cursor++);
            continue;
        }
        for (const char* const prefix : prefixes) {
            if (is_position || (cursor[-1] != ' ' && cursor[-1] != '=')) break;
            const std::size_t size = std::strlen(prefix);
            is_position =
                static_cast<std::size_t>(cursor - begin) >= size && std::memcmp(cursor - size, prefix, size) == 0;
        }
        if (is_position) cursor = map_position(cursor, end, lines, out);
        for (const char* link = lines.aliases.c_str(); is_position && *link != '\0';) {
            const std::size_t size = std::strlen(link);
            const char* const directory = link + size + 1;
            if (static_cast<std::size_t>(end - cursor) > size && std::memcmp(cursor, link, size) == 0) {
                out.append(directory);
                cursor += size;
            }
            link = directory + std::strlen(directory) + 1;
        }
        out.append(*cursor++);
    }
    if (std::strstr(out.c_str(), "not found") != nullptr || std::strstr(out.c_str(), "clx_cannot_look") != nullptr)
        out.append(lines.hint.view());
}

/// Propagates to every node the effects of all nodes that it can reach. A node is visited once per effect that it
/// gains.
CLX_DETAIL_COLD inline bool propagate_effects(source_analysis& analysis) noexcept {
    sequence<source_analysis::id> worklist;
    for (source_analysis::id node = 1; node <= analysis.nodes.size(); ++node) worklist.push(node);
    while (worklist.size() != 0) {
        const source_analysis::node& used = analysis.nodes[worklist.back()];
        worklist.pop();
        for (std::uint32_t use_index = used.last_use; use_index != 0;
             use_index = analysis.uses[use_index - 1].previous) {
            const source_analysis::id user = analysis.uses[use_index - 1].user;
            if ((used.effects & ~analysis.nodes[user].effects) != 0) worklist.push(user);
            analysis.nodes[user].effects |= used.effects;
        }
    }
    unsigned& common = analysis.nodes[source_analysis::common].effects;
    if ((common & effect::has_statement) != 0) common |= effect::unrepeatable;
    return !worklist.failed();
}

CLX_DETAIL_COLD_ENTRY bool analyze_source(source_analysis& out, std::string_view code,
                                          std::string_view options) noexcept {
    // The nodes `common` and `directives`, which have no names.
    out.nodes.add({});
    out.nodes.add({});
    return source_analyzer(out).read(code, options) && propagate_effects(out);
}

} // namespace detail
CLX_DETAIL_END
