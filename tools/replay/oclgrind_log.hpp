// Reads what Oclgrind prints into records. A message is a headline, and then lines that start with a tab:
//
//     Invalid write of size 4 at local memory address 0x1000000000200
//         Kernel: sum
//         Entity: Global(128,0,0) Local(128,0,0) Group(0,0,0)
//           store i32 %1, i32 addrspace(3)* %arrayidx, align 4, !dbg !31
//         At line 12 (column 10) of sum.cl:
//           its idea of the source line, which is wrong after a #line
#pragma once

#include "manifest.hpp"

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clx::tools::replay {

enum class message_kind : unsigned char {
    race,
    invalid_access,
    bad_index,
    misaligned,
    divergent_barrier,
    divergent_copy,
    unawaited_copy,
    invalid_event,
    uninitialized_store,
    uninitialized_condition,
    uninitialized_index,
    /// The simulator has encountered an unsupported construct.
    fatal,
    /// It prints no more messages.
    too_many,
    other
};

enum class address_space : unsigned char { private_memory, global, constant, local };

/// An instruction that a message refers to, and the work-item that executed it.
struct logged_step {
    /// The global id in the simulation. A copy is run by its group as a whole, and has none.
    std::optional<std::array<std::size_t, 3>> item;
    /// In LLVM IR.
    std::string instruction;
    std::string file;
    /// Both are 0 if Oclgrind has no position.
    std::size_t line = 0;
    std::size_t column = 0;

    /// Returns "sum.cl:12", or an empty string.
    [[nodiscard]] std::string format_position() const { return line != 0 ? file + ":" + std::to_string(line) : ""; }
};

struct logged_message {
    message_kind kind = message_kind::other;
    /// Of a fatal error: its cause.
    std::string headline;
    address_space space = address_space::private_memory;
    std::uint64_t address = 0;
    /// An invalid access is a write, or both sides of a race are.
    bool writes = false;
    /// A bad index and the size of its array, or how many work-items of how many have reached a barrier or a copy.
    std::int64_t count = 0;
    std::int64_t total = 0;
    std::array<std::size_t, 3> group{};
    std::vector<logged_step> steps;
};

/// Returns the part of `input` after the first `marker`, or an empty view.
inline std::string_view get_suffix_after(std::string_view input, std::string_view marker) noexcept {
    const std::size_t offset = input.find(marker);
    return offset != std::string_view::npos ? input.substr(offset + marker.size()) : std::string_view();
}

/// Returns the integer at the start of `digits`, or 0.
template <std::integral Integer>
Integer parse_number(std::string_view digits, int base = 10) noexcept {
    Integer value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    return value;
}

/// From "1,2,3)".
template <std::integral Integer = std::size_t>
std::array<Integer, 3> parse_triple(std::string_view numbers) noexcept {
    std::array<Integer, 3> input{};
    for (Integer& component : input) component = parse_number<Integer>(consume_until(numbers, ','));
    return input;
}

inline message_kind classify_headline(std::string_view line) noexcept {
    using enum message_kind;
    constexpr std::pair<std::string_view, message_kind> starts[] = {
        {"Read-write data race", race},
        {"Write-write data race", race},
        {"Invalid read of size", invalid_access},
        {"Invalid write of size", invalid_access},
        {"Index (", bad_index},
        {"Invalid memory load", misaligned},
        {"Invalid memory store", misaligned},
        {"Unaligned address", misaligned},
        {"Work-group divergence detected (barrier)", divergent_barrier},
        {"Work-group divergence detected (async copy)", divergent_copy},
        {"Work-item finished without waiting", unawaited_copy},
        {"Invalid wait event", invalid_event},
        {"Uninitialized value written", uninitialized_store},
        {"Controlflow depends on uninitialized", uninitialized_condition},
        {"Uninitialized address", uninitialized_index},
        {"Instruction depends on an uninitialized", uninitialized_index},
        {"OCLGRIND FATAL ERROR", fatal}};
    for (const auto& [start, kind] : starts)
        if (line.starts_with(start)) return kind;
    return line.contains("suppressing further errors") ? too_many : other;
}

/// The memory that a load or a store goes to. Its last pointer is the address.
inline address_space get_address_space(std::string_view instruction) noexcept {
    const std::string_view pointer = instruction.substr(0, instruction.rfind(' ', instruction.rfind(" %") - 1) + 1);
    const std::string_view last = instruction.substr(pointer.size());
    if (last.starts_with("addrspace(1)")) return address_space::global;
    if (last.starts_with("addrspace(2)")) return address_space::constant;
    return last.starts_with("addrspace(3)") ? address_space::local : address_space::private_memory;
}

/// Parses the log incrementally.
class log_reader {
public:
    void add(std::string_view more) {
        rest_.append(more);
        std::string_view lines = rest_;
        while (lines.contains("\n")) read_line(consume_until(lines, '\n'));
        rest_.erase(0, rest_.size() - lines.size());
    }

    /// The messages that are complete. Unless the log `is_idle`, its last one may continue, and the one before that may
    /// be about the same access.
    std::vector<logged_message> take(bool is_idle) {
        std::vector<logged_message> taken;
        std::size_t used = 0;
        for (; used + (is_idle ? 0 : 2) < messages_.size(); ++used) {
            if (messages_[used].steps.empty()) messages_[used].steps.emplace_back();
            if (used + 1 < messages_.size() && repeats(messages_[used], messages_[used + 1])) continue;
            taken.push_back(std::move(messages_[used]));
            if (taken.back().kind == message_kind::bad_index) complete_index(taken.back());
        }
        messages_.erase(messages_.begin(), messages_.begin() + static_cast<std::ptrdiff_t>(used));
        return taken;
    }

private:
    /// An access outside an array is logged twice, and the second message has the index.
    static bool repeats(const logged_message& message, const logged_message& next) {
        return message.kind == message_kind::invalid_access && next.kind == message_kind::bad_index &&
               !next.steps.empty() && get_address_space(next.steps[0].instruction) != address_space::global &&
               next.steps[0].instruction == message.steps[0].instruction;
    }

    static void complete_index(logged_message& message) {
        message.space = get_address_space(message.steps[0].instruction);
        message.writes = message.steps[0].instruction.starts_with("store ");
    }

    void read_line(std::string_view line) {
        if (std::exchange(is_source_next_, false) || line.empty()) return;
        if (line.starts_with('\t')) {
            if (!messages_.empty()) read_detail(line.substr(1), messages_.back());
        } else if (!messages_.empty() && messages_.back().kind == message_kind::fatal &&
                   messages_.back().headline.empty()) {
            messages_.back().headline = line;
        } else {
            messages_.push_back(read_headline(line));
        }
    }

    static logged_message read_headline(std::string_view line) {
        logged_message message;
        message.kind = classify_headline(line);
        if (message.kind != message_kind::fatal) message.headline = line;
        if (line.contains(" local memory")) message.space = address_space::local;
        if (line.contains(" global memory")) message.space = address_space::global;
        message.address = parse_number<std::uint64_t>(get_suffix_after(line, " address 0x"), 16);
        message.writes = line.starts_with("Invalid write") || line.starts_with("Write-write");
        message.count = parse_number<std::int64_t>(get_suffix_after(line, "Index ("));
        message.total = parse_number<std::int64_t>(get_suffix_after(line, "array size ("));
        return message;
    }

    void read_detail(std::string_view line, logged_message& message) {
        if (message.kind == message_kind::fatal && message.headline.empty()) {
            message.headline = line;
        } else if (line.starts_with("Work-group: ")) {
            message.group = parse_triple(get_suffix_after(line, "("));
        } else if (line.starts_with("  ") && !message.steps.empty()) {
            message.steps.back().instruction = trim(line);
        } else if (line.starts_with("At line ") && !message.steps.empty()) {
            logged_step& step = message.steps.back();
            const std::string_view file = get_suffix_after(line, ") of ");
            step.file = file.substr(0, file.rfind(':'));
            step.line = parse_number<std::size_t>(get_suffix_after(line, "At line "));
            step.column = parse_number<std::size_t>(get_suffix_after(line, "(column "));
            is_source_next_ = true;
        } else if (line.starts_with("Only ")) {
            message.count = parse_number<std::int64_t>(get_suffix_after(line, "Only "));
            message.total = parse_number<std::int64_t>(get_suffix_after(line, " out of "));
            message.steps.emplace_back();
        } else if (line.contains("ntity: ") || line.starts_with("Work-item: ") || line.starts_with("Previous ")) {
            logged_step& step = message.steps.emplace_back();
            if (line.contains("Global(")) step.item = parse_triple(get_suffix_after(line, "Global("));
        }
    }

    std::string rest_;
    std::vector<logged_message> messages_;
    /// That line is the user's source code, and must not be parsed.
    bool is_source_next_ = false;
};

} // namespace clx::tools::replay
