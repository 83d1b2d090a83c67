// Runs the program as a child process, so that a caller of the launcher observes the program's signals and status.
#pragma once

#include <chrono>
#include <expected>

namespace clx::tools {

struct exit_status {
    int code = 0;
    int signal_number = 0; ///< The signal that terminated the process, or 0 if it exited with `code`.

    [[nodiscard]] bool is_failure() const { return code != 0 || signal_number != 0; }

    /// Returns this status if it is a failure, else exit code 1.
    [[nodiscard]] exit_status to_failure() const { return is_failure() ? *this : exit_status{1}; }
};

// The codes of env(1).
inline constexpr exit_status launcher_failure{125};
inline constexpr exit_status program_not_executable{126};
inline constexpr exit_status program_not_found{127};

/// Blocks every signal, so that none terminates the launcher before it has cleaned up. Must precede run_program.
void block_signals();

/// Runs the null-terminated `command`, forwards signals to it, and returns its status. If it cannot start, prints the
/// reason and returns the launcher's status as the error.
std::expected<exit_status, exit_status> run_program(char** command);

/// Waits up to `timeout` for SIGHUP, SIGINT, SIGQUIT or SIGTERM, and returns its number, or 0.
int wait_for_termination_signal(std::chrono::milliseconds timeout);

/// Exits with the code of `status`, or raises its signal with core dumps disabled.
[[noreturn]] void exit_with_status(exit_status status);

} // namespace clx::tools
