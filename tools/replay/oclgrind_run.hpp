// One run of this program under oclgrind, whose messages are read as they come.
#pragma once

#include "child_process.hpp"
#include "oclgrind_log.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

extern "C" char** environ; // NOLINT(readability-redundant-declaration): POSIX puts it in no header

namespace clx::tools::replay {

using clock = std::chrono::steady_clock;

inline constexpr std::size_t max_message_count = 5000;

/// What Oclgrind checks beside indices and barriers.
struct run_options {
    bool detects_races = false;
    bool detects_uninitialized = false;
    std::size_t sample_index = 0;
    bool has_full_fences = false;
};

struct run_result {
    enum class status : unsigned char { completed, timed_out, too_many_messages, build_failed, failed };
    status kind = status::completed;
    /// The message of Oclgrind or the system for a failure.
    std::string reason{};
};

/// Returns the arguments of oclgrind that make `replay_program` run the capture in `directory` with `options`.
inline std::vector<std::string> make_oclgrind_arguments(const std::string& replay_program, const std::string& directory,
                                                        const run_options& options) {
    std::vector<std::string> arguments;
    if (options.detects_races) arguments.emplace_back("--data-races");
    if (options.detects_uninitialized) arguments.emplace_back("--uninitialized");
    arguments.insert(arguments.end(), {replay_program, "--sample=" + std::to_string(options.sample_index)});
    if (options.has_full_fences) arguments.emplace_back("--full-fences");
    arguments.push_back(directory);
    return arguments;
}

/// Removes the variables that configure the user's own program, so that the runs do not inherit them.
inline void clear_inherited_settings() {
    std::vector<std::string> names{"CLX_DEVICE", "LD_PRELOAD"};
    for (char** variable = environ; *variable != nullptr; ++variable) {
        std::string_view entry = *variable;
        const std::string_view name = consume_until(entry, '=');
        if (name.starts_with("OCLGRIND_") && name != "OCLGRIND_PCH_DIR") names.emplace_back(name);
    }
    for (const std::string& name : names) ::unsetenv(name.c_str());
}

class oclgrind_run {
public:
    oclgrind_run(std::vector<std::string> arguments, clock::time_point deadline)
        : deadline_(deadline),
          child_(make_command(std::move(arguments)),
                 std::chrono::ceil<std::chrono::seconds>(std::max(deadline - clock::now(), clock::duration())) +
                     std::chrono::seconds(2)) {}

    /// Returns the next message about the kernel, or nullopt once the run has ended.
    std::optional<logged_message> read_message() {
        while (true) {
            if (messages_.empty() && result_) return std::nullopt;
            if (messages_.empty()) {
                read_log();
                continue;
            }
            logged_message message = std::move(messages_.front());
            messages_.pop_front();
            if (message.kind != message_kind::too_many && message.kind != message_kind::fatal) return message;
            result_ = {message.kind == message_kind::fatal ? status::failed : status::too_many_messages,
                       message.headline};
            messages_.clear();
        }
    }

    /// A run that its caller abandons counts as completed.
    [[nodiscard]] run_result get_result() const { return result_.value_or(run_result{}); }
    [[nodiscard]] std::string read_output() const { return child_.read_output(); }
    void limit_remaining_time(clock::duration timeout) { deadline_ = std::min(deadline_, clock::now() + timeout); }

private:
    using status = run_result::status;

    /// One thread runs the groups in order, so every run gives the same diagnostic.
    static std::vector<std::string> make_command(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(),
                         {"oclgrind", "--num-threads", "1", "--max-errors", std::to_string(max_message_count)});
        return arguments;
    }

    void read_log() {
        const std::optional<std::string> more = child_.read_errors(std::chrono::milliseconds(200));
        const bool is_late = clock::now() >= deadline_;
        if (more) reader_.add(*more);
        for (logged_message& message : reader_.take(!more || more->empty() || is_late)) {
            if (message.kind == message_kind::other)
                record_other_line(message.headline);
            else
                messages_.push_back(std::move(message));
        }
        if (!more)
            result_ = classify_exit(child_.wait_for_exit());
        else if (is_late)
            result_ = {status::timed_out};
    }

    void record_other_line(const std::string& line) {
        if (first_line_.empty()) first_line_ = line;
        if (compiler_error_.empty() && line.contains("error: ")) compiler_error_ = line;
        is_out_of_memory_ |= line.contains("bad_alloc") || line.contains("out of memory");
    }

    [[nodiscard]] run_result classify_exit(int wait_status) const {
        if (wait_status == 0) return {status::completed};
        if (!compiler_error_.empty()) return {status::build_failed, compiler_error_};
        if (is_out_of_memory_) return {status::failed, "it ran out of memory"};
        if (WIFSIGNALED(wait_status))
            return {status::failed, "it crashed with signal " + std::to_string(WTERMSIG(wait_status))};
        return {status::failed,
                first_line_.empty() ? "it ended with status " + std::to_string(WEXITSTATUS(wait_status)) : first_line_};
    }

    clock::time_point deadline_;
    child_process child_;
    log_reader reader_;
    std::deque<logged_message> messages_;
    std::optional<run_result> result_;
    /// Of the lines that are no message about the kernel.
    std::string first_line_;
    std::string compiler_error_;
    bool is_out_of_memory_ = false;
};

} // namespace clx::tools::replay
