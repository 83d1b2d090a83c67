#include "process.hpp"

#include <err.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace clx::tools {
namespace {

// The signal state that the launcher inherited, and restores for the program.
sigset_t inherited_mask;
struct sigaction inherited_sigchld_action;

sigset_t make_signal_set(std::initializer_list<int> signal_numbers) {
    sigset_t set;
    sigemptyset(&set);
    for (const int signal_number : signal_numbers) sigaddset(&set, signal_number);
    return set;
}

sigset_t make_full_signal_set() {
    sigset_t set;
    sigfillset(&set);
    return set;
}

/// Applies the launcher's own disposition of the blocked signal `signal_number`.
void raise_unblocked(int signal_number) {
    const sigset_t set = make_signal_set({signal_number});
    std::raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &set, nullptr);
    sigprocmask(SIG_BLOCK, &set, nullptr);
}

/// Returns whether a terminal sent the signal of `info` to the launcher's whole process group.
bool is_terminal_broadcast(const siginfo_t& info) {
    if (info.si_code != SI_KERNEL) return false;
    // A hangup is sent only to the session leader, and to the group when that exits.
    if (info.si_signo == SIGHUP) return getsid(0) != getpid();
    const sigset_t set = make_signal_set({SIGINT, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH});
    return sigismember(&set, info.si_signo) == 1;
}

/// Sends the signal of `info` to `child`, unless `child` has received it too or is its sender.
void forward_signal(const siginfo_t& info, pid_t child) {
    if (is_terminal_broadcast(info) && getpgid(child) == getpgrp()) return;
    if (info.si_code != SI_KERNEL && info.si_pid == child) return;
    if (info.si_code == SI_QUEUE)
        sigqueue(child, info.si_signo, info.si_value);
    else
        kill(child, info.si_signo);
}

exit_status wait_for_child(pid_t child) {
    const sigset_t all_signals = make_full_signal_set();
    const sigset_t stop_signals = make_signal_set({SIGTSTP, SIGTTIN, SIGTTOU});
    int status = 0;
    while (waitpid(child, &status, WNOHANG) != child) {
        siginfo_t info{};
        if (sigwaitinfo(&all_signals, &info) < 0 || info.si_signo == SIGCHLD) continue;
        forward_signal(info, child);
        // A shell regains the terminal only when its own child stops.
        if (sigismember(&stop_signals, info.si_signo) == 1) raise_unblocked(info.si_signo);
    }
    return WIFSIGNALED(status) ? exit_status{.signal_number = WTERMSIG(status)} : exit_status{WEXITSTATUS(status)};
}

/// Runs in the child of `launcher`. If `command` cannot be executed, writes errno to `error_descriptor`.
[[noreturn]] void execute_program(char** command, pid_t launcher, int error_descriptor) {
    // SIGKILL cannot be forwarded, so the kernel sends it when the launcher terminates.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launcher) std::raise(SIGKILL);
    sigaction(SIGCHLD, &inherited_sigchld_action, nullptr);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    execvp(command[0], command);
    const int error_number = errno;
    [[maybe_unused]] const ssize_t size = write(error_descriptor, &error_number, sizeof error_number);
    _exit(program_not_executable.code);
}

} // namespace

void block_signals() {
    const sigset_t all_signals = make_full_signal_set();
    sigprocmask(SIG_BLOCK, &all_signals, &inherited_mask);
    // While SIGCHLD is ignored, the kernel discards the status of a child.
    struct sigaction default_action{};
    default_action.sa_handler = SIG_DFL;
    sigaction(SIGCHLD, &default_action, &inherited_sigchld_action);
}

std::expected<exit_status, exit_status> run_program(char** command) {
    // A terminal's signal from before the fork would reach neither process.
    if (const int signal_number = wait_for_termination_signal({}))
        return std::unexpected(exit_status{.signal_number = signal_number});

    const pid_t launcher = getpid();
    int error_pipe[2];
    const pid_t child = pipe2(error_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        warn("cannot create a process for '%s'", command[0]);
        return std::unexpected(launcher_failure);
    }
    if (child == 0) execute_program(command, launcher, error_pipe[1]);

    close(error_pipe[1]);
    int error_number = 0;
    const bool has_started = read(error_pipe[0], &error_number, sizeof error_number) <= 0;
    close(error_pipe[0]);
    const exit_status status = wait_for_child(child);
    if (has_started) return status;
    warnx("cannot run '%s': %s", command[0], std::strerror(error_number));
    return std::unexpected(error_number == ENOENT ? program_not_found : program_not_executable);
}

int wait_for_termination_signal(std::chrono::milliseconds timeout) {
    sigset_t set = make_signal_set({});
    for (const int signal_number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
        struct sigaction action{};
        sigaction(signal_number, nullptr, &action);
        if (action.sa_handler != SIG_IGN && sigismember(&inherited_mask, signal_number) == 0)
            sigaddset(&set, signal_number);
    }
    const std::chrono::hh_mm_ss parts(timeout);
    timespec duration{};
    duration.tv_sec = static_cast<time_t>(std::chrono::floor<std::chrono::seconds>(timeout).count());
    duration.tv_nsec = static_cast<long>(std::chrono::nanoseconds(parts.subseconds()).count());
    const int signal_number = sigtimedwait(&set, nullptr, &duration);
    return signal_number > 0 ? signal_number : 0;
}

void exit_with_status(exit_status status) {
    if (status.signal_number == 0) std::exit(status.code);
    // Unlike RLIMIT_CORE, this also applies when core dumps are piped to a handler.
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(status.signal_number, SIG_DFL);
    raise_unblocked(status.signal_number);
    // Process 1 of a container is not terminated by its own signal.
    _exit(128 + status.signal_number);
}

} // namespace clx::tools
