// Runs a shell script that calls the launchers, in a temporary directory and with a fixed environment.
#pragma once

#include <doctest/doctest.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace tools_test {

struct script_result {
    int exit_code = -1;
    int signal_number = 0;
    bool has_core_dump = false;
    std::string output; ///< stdout and stderr.
};

/// The script has the launchers in PATH, and the default loader has layers. `intercept COMMAND...` and `report_error
/// COMMAND...` create the layer's markers, then execute COMMAND.
class shell {
public:
    /// Starts `script` in a new session, with `terminal` as its controlling terminal unless that is null.
    explicit shell(const std::string& script, const char* terminal = nullptr) {
        REQUIRE(mkdtemp(directory_.data()) != nullptr);
        int output_pipe[2];
        REQUIRE(pipe2(output_pipe, O_CLOEXEC) == 0);
        pid_ = fork();
        REQUIRE(pid_ >= 0);
        if (pid_ == 0) execute_script(script, terminal, output_pipe[1]);
        close(output_pipe[1]);
        output_descriptor_ = output_pipe[0];
    }
    shell(const shell&) = delete;
    shell& operator=(const shell&) = delete;
    ~shell() {
        if (pid_ > 0) {
            kill(-pid_, SIGKILL);
            waitpid(pid_, nullptr, 0);
        }
        close(output_descriptor_);
        std::filesystem::remove_all(directory_);
    }

    [[nodiscard]] pid_t get_pid() const { return pid_; }
    [[nodiscard]] bool has_temporary_files() const { return !std::filesystem::is_empty(directory_ + "/tmp"); }

    void wait_for_output(std::string_view expected) {
        while (!output_.contains(expected)) REQUIRE_MESSAGE(read_output(), output_);
    }

    /// Waits until the script has terminated, and every process has closed its output.
    script_result wait_for_exit() {
        while (read_output()) {
        }
        int status = 0;
        waitpid(std::exchange(pid_, 0), &status, 0);
        if (WIFSIGNALED(status)) return {-1, WTERMSIG(status), WCOREDUMP(status) != 0, output_};
        return {WEXITSTATUS(status), 0, false, output_};
    }

private:
    [[noreturn]] void execute_script(const std::string& script, const char* terminal, int output_descriptor) const {
        constexpr const char* prologue = R"(
            mkdir bin tmp
            export PATH="$PWD/bin:$PATH" TMPDIR="$PWD/tmp"
            echo '#!/bin/sh
                  : >"$CLX_RUN_DIRECTORY/intercepted"; exec "$@"' >bin/intercept
            echo '#!/bin/sh
                  : >"$CLX_RUN_DIRECTORY/error"; exec intercept "$@"' >bin/report_error
            chmod +x bin/*
        )";
        const char* const environment[] = {"PATH=" CLX_TOOLS_DIRECTORY ":/usr/bin:/bin",
                                           "LD_LIBRARY_PATH=" CLX_LOADER_WITH_LAYERS,
                                           "LOADER_WITHOUT_LAYERS=" CLX_LOADER_WITHOUT_LAYERS,
                                           "TOOLS=" CLX_TOOLS_DIRECTORY,
                                           "LLVM_PROFILE_FILE=/dev/null", // for ./dev coverage
                                           "MOCK_PROGRAM=" CLX_MOCK_PROGRAM,
                                           nullptr};
        // A test that runs as a background job inherits ignored signals.
        for (int signal_number = 1; signal_number < NSIG; ++signal_number) std::signal(signal_number, SIG_DFL);
        setsid();
        dup2(open(terminal != nullptr ? terminal : "/dev/null", O_RDWR), STDIN_FILENO);
        dup2(output_descriptor, STDOUT_FILENO);
        dup2(output_descriptor, STDERR_FILENO);
        if (chdir(directory_.c_str()) == 0)
            execle("/bin/sh", "sh", "-c", (prologue + script).c_str(), nullptr, environment);
        _exit(EXIT_FAILURE);
    }

    /// Appends the next output to output_. Returns false at the end of the output.
    bool read_output() {
        constexpr int timeout_ms = 60'000;
        pollfd request{output_descriptor_, POLLIN, 0};
        REQUIRE_MESSAGE(poll(&request, 1, timeout_ms) == 1, output_);
        char buffer[4096];
        const ssize_t size = read(output_descriptor_, buffer, sizeof buffer);
        if (size > 0) output_.append(buffer, static_cast<std::size_t>(size));
        return size > 0;
    }

    std::string directory_ = "/tmp/clx-tools-test-XXXXXX";
    std::string output_;
    int output_descriptor_ = -1;
    pid_t pid_ = 0;
};

/// Checks that `script` exits with `expected_code` and leaves no run directory, and returns its output.
inline std::string run_script(const std::string& script, int expected_code = 0) {
    shell process(script);
    const script_result result = process.wait_for_exit();
    INFO(script, "\n", result.output);
    CHECK(result.exit_code == expected_code);
    CHECK(!process.has_temporary_files());
    return result.output;
}

/// Checks that `script` exits with `expected_code`, and that its output contains `fragment`.
inline void expect_output(const std::string& script, int expected_code, std::string_view fragment) {
    const std::string output = run_script(script, expected_code);
    CHECK_MESSAGE(output.contains(fragment), script, "\n", output);
}

} // namespace tools_test
