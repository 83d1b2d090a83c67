// Runs another program, without a shell and within resource limits.
#pragma once

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace clx::tools::replay {

/// The destructor kills the process if it still runs.
class child_process {
public:
    /// `max_cpu_time` terminates the child even if this process has been killed.
    child_process(std::vector<std::string> arguments, std::chrono::seconds max_cpu_time) {
        std::vector<char*> pointers(arguments.size() + 1);
        for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
        // An inherited SIG_IGN would discard the exit status.
        std::signal(SIGCHLD, SIG_DFL);
        int ends[2];
        if (output_ == nullptr || ::pipe(ends) != 0)
            err(EXIT_FAILURE, "cannot create the output files of %s", pointers[0]);
        id_ = ::fork();
        if (id_ < 0) err(EXIT_FAILURE, "cannot start %s", pointers[0]);
        if (id_ == 0) {
            // With its code and stack, the process stays within 4 GiB.
            set_limit(RLIMIT_DATA, rlim_t{3840} << 20U);
            set_limit(RLIMIT_FSIZE, rlim_t{64} << 20U);
            set_limit(RLIMIT_CPU, static_cast<rlim_t>(max_cpu_time.count()));
            set_limit(RLIMIT_CORE, 0);
            std::signal(SIGXFSZ, SIG_IGN);
            ::close(ends[0]);
            if (::dup2(fileno(output_), STDOUT_FILENO) >= 0 && ::dup2(ends[1], STDERR_FILENO) >= 0)
                ::execvp(pointers[0], pointers.data());
            warn("cannot execute %s", pointers[0]);
            ::_exit(EXIT_FAILURE);
        }
        ::close(ends[1]);
        error_pipe_ = ends[0];
    }
    child_process(const child_process&) = delete;
    child_process& operator=(const child_process&) = delete;
    ~child_process() {
        if (id_ > 0) ::kill(id_, SIGKILL);
        wait_for_exit();
        ::close(error_pipe_);
        std::fclose(output_);
    }

    /// Returns more of its stderr, which is empty if `timeout` expires, or nullopt at the end of the stream.
    [[nodiscard]] std::optional<std::string> read_errors(std::chrono::milliseconds timeout) const {
        pollfd request{error_pipe_, POLLIN, 0};
        if (::poll(&request, 1, static_cast<int>(timeout.count())) <= 0) return "";
        char block[16384];
        const ssize_t size = ::read(error_pipe_, block, sizeof block);
        return size > 0 ? std::optional(std::string(block, static_cast<std::size_t>(size))) : std::nullopt;
    }

    /// Returns all that it has written to stdout so far.
    [[nodiscard]] std::string read_output() const {
        std::string output;
        char block[16384];
        for (ssize_t size = 0;
             (size = ::pread(fileno(output_), block, sizeof block, static_cast<off_t>(output.size()))) > 0;)
            output.append(block, static_cast<std::size_t>(size));
        return output;
    }

    /// Returns the status of waitpid.
    int wait_for_exit() noexcept {
        while (id_ > 0 && ::waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
        }
        id_ = -1;
        return status_;
    }

private:
    static void set_limit(decltype(RLIMIT_CPU) resource, rlim_t value) noexcept {
        const rlimit limit{value, value};
        // It fails where the limit is lower already.
        ::setrlimit(resource, &limit);
    }

    std::FILE* output_ = std::tmpfile();
    int error_pipe_ = -1;
    pid_t id_ = -1;
    int status_ = 0;
};

} // namespace clx::tools::replay
