// Source code that is concatenated from several files, with a line map so that logs name those files on every driver.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/source.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

class mapped_source {
public:
    void append(std::string_view code) {
        code_.append(code);
        line_count_ += static_cast<std::uint32_t>(std::count(code.begin(), code.end(), '\n'));
    }

    /// Starts line 1 of a file called `name`. The code so far must end in a newline.
    void begin_file(std::string_view name) {
        append("#line 1 \"" + std::string(name) + "\"\n");
        ranges_.push_back({line_count_ + 1, 1, std::string(name)});
    }

    /// Appends `program_code` with its own file names and line numbers.
    void append(const program_source& program_code) {
        const line_map& lines = program_code.lines;
        begin_file(lines.preamble == 0 ? string_source_name : "<defines>");
        const std::uint32_t line_offset = line_count_ + lines.preamble;
        if (lines.runs.size() == 0) ranges_.push_back({line_offset + 1, 1, string_source_name});
        for (std::uint32_t i = 0; i < lines.runs.size(); ++i)
            ranges_.push_back(
                {line_offset + lines.runs[i].first, lines.runs[i].line, lines.names.c_str() + lines.runs[i].name});
        aliases_.append(lines.aliases.view());
        advice_ = lines.hint.view();
        append(program_code.code.view());
        append("\n\n"); // the first may follow a backslash
    }

    [[nodiscard]] std::string_view view() const noexcept { return code_; }

    /// Returns the code followed by `suffix`.
    [[nodiscard]] source as_source(std::string_view suffix = {}) const {
        const source combined_source(std::string(code_).append(suffix));
        source_body* const body = source_access::get_body(combined_source);
        if (body == nullptr) return combined_source;
        for (const line_range& range : ranges_) {
            body->lines.runs.push({range.first, range.line, static_cast<std::uint32_t>(body->lines.names.size())});
            body->lines.names.append(range.file);
            body->lines.names.append('\0');
        }
        body->lines.aliases.append(aliases_);
        body->lines.hint.append(advice_);
        return combined_source;
    }

private:
    /// As line_map::run.
    struct line_range {
        std::uint32_t first;
        std::uint32_t line;
        std::string file;
    };

    std::string code_;
    std::uint32_t line_count_ = 0;
    std::vector<line_range> ranges_;
    std::string aliases_;
    std::string advice_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
