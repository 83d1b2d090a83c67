// Maps between the physical lines of a program's code and the positions that its `#line` directives give them.
#pragma once

#include "oclgrind_log.hpp"
#include "simulated_options.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clx::tools::replay {

/// It must not outlive the code.
class source_index {
public:
    explicit source_index(std::string_view code) {
        line_entry next;
        for (; !code.empty(); ++next.number) {
            next.code = consume_until(code, '\n');
            lines_.push_back(next);
            if (!next.code.starts_with("#line ")) continue;
            std::string_view operands = get_suffix_after(next.code, " ");
            next.number = parse_number<std::size_t>(consume_until(operands, '"')) - 1;
            if (!operands.empty()) next.file = consume_until(operands, '"');
        }
    }

    /// Returns "sum.cl:12" for the 0-based physical `line_index`, or an empty string if there is no such line.
    [[nodiscard]] std::string format_position(std::size_t line_index) const {
        if (line_index >= lines_.size()) return {};
        return std::string(lines_[line_index].file) + ":" + std::to_string(lines_[line_index].number);
    }

    /// Returns the array that `step` accesses, as the source code spells it, or an empty string if a macro or a pointer
    /// expression hides it. Clang's column is at the operand of a load, at the operator of a store, and at the name of
    /// a called function. For a struct assignment it is at the right operand, also for the access that `is_write`.
    [[nodiscard]] std::string find_array_name(const logged_step& step, bool is_write) const {
        const auto match = std::ranges::find_if(lines_, [&](const line_entry& line) {
            return line.number == step.line && line.file == step.file && !line.code.starts_with("#line ");
        });
        if (match == lines_.end() || step.column == 0 || step.column > match->code.size()) return {};
        const std::string_view code = match->code;
        std::size_t end = step.column - 1;
        if (is_write && step.instruction.contains("@llvm.memcpy") && code[end] != '=') {
            end = code.substr(0, end).find_last_not_of(" \t");
            if (end == std::string_view::npos || code[end] != '=') return {};
        }
        if (is_identifier_character(code[end])) {
            const std::size_t name_end = skip_identifier(code, end);
            const std::string_view name = code.substr(end, name_end - end);
            end = name_end;
            if (code.substr(end).starts_with('(')) {
                // These functions take the memory as their first argument.
                if (!name.starts_with("atom") && !name.contains("_image")) return {};
                const std::size_t begin = std::min(code.find_first_not_of("(& ", end), code.size());
                end = skip_identifier(code, begin);
                const bool is_whole = code.find_first_of("[,)+", end) == code.find_first_not_of(' ', end);
                return is_whole ? std::string(code.substr(begin, end - begin)) : "";
            }
            if (code.substr(end).starts_with('[')) return std::string(get_operand_before(code, end));
        }
        std::string_view operand = get_operand_before(code, end);
        if (!operand.contains('[')) return {};
        operand = operand.substr(0, operand.rfind(']') + 1);
        while (operand.ends_with(']')) operand = operand.substr(0, find_opening_bracket(operand));
        return std::string(operand);
    }

private:
    struct line_entry {
        std::string_view code;
        std::string_view file;
        std::size_t number = 1;
    };

    static std::size_t skip_identifier(std::string_view code, std::size_t offset) noexcept {
        while (offset < code.size() && is_identifier_character(code[offset])) ++offset;
        return offset;
    }

    /// Returns the offset of the `[` that matches the final `]` of `code`, or 0.
    static std::size_t find_opening_bracket(std::string_view code) noexcept {
        int depth = 0;
        for (std::size_t offset = code.size(); offset-- > 0;) {
            depth += (code[offset] == ']') - (code[offset] == '[');
            if (depth == 0) return offset;
        }
        return 0;
    }

    /// Returns the sequence of identifiers, member accesses and subscripts that ends at `end`.
    static std::string_view get_operand_before(std::string_view code, std::size_t end) noexcept {
        while (end > 0 && code[end - 1] == ' ') --end;
        std::size_t begin = end;
        while (begin > 0) {
            const std::string_view prefix = code.substr(0, begin);
            if (prefix.ends_with(']'))
                begin = find_opening_bracket(prefix);
            else if (prefix.ends_with("->"))
                begin -= 2;
            else if (prefix.ends_with('.') || is_identifier_character(prefix.back()))
                --begin;
            else
                break;
        }
        return is_identifier_character(code[begin]) ? code.substr(begin, end - begin) : std::string_view();
    }

    std::vector<line_entry> lines_;
};

} // namespace clx::tools::replay
