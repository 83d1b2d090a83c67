// clx-trace: runs a program with the layer's tracer enabled.
#include "../launcher/environment.hpp"
#include "../launcher/interception.hpp"
#include "../launcher/options.hpp"
#include "merge.hpp"

#include <err.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>

namespace clx::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage = "clx-trace [-o FILE] PROGRAM [ARG...]";
constexpr const char* description =
    R"(Runs PROGRAM, and records its OpenCL commands and those of its child processes in Chrome's trace format.

  -o, --output FILE       write the trace to FILE (default: clx-trace.json); if FILE contains %p, each
                          process writes its own file, with its process id in place of %p
)";

/// Returns whether the file `pattern` can be written, or sets errno. It neither modifies nor leaves a file.
bool is_writable(std::string pattern) {
    for (std::size_t offset = 0; (offset = pattern.find("%p", offset)) != std::string::npos;)
        pattern.replace(offset, 2, std::to_string(getpid()));
    const int descriptor = open(pattern.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(pattern.c_str());
        return true;
    }
    if (errno != EEXIST) return false;
    if (std::error_code error; fs::is_directory(pattern, error)) {
        errno = EISDIR;
        return false;
    }
    // Opening and closing a FIFO would give its reader an end of file.
    return access(pattern.c_str(), W_OK) == 0;
}

/// Returns whether a process still writes `trace`. The layer holds an exclusive lock on the file until it closes it.
bool has_writer(const fs::path& trace) {
    const int descriptor = open(trace.c_str(), O_RDONLY);
    if (descriptor < 0) return false;
    const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_locked;
}

/// Waits for the traced processes in `directory` that outlive the program. Returns the signal that interrupted the
/// wait, or 0.
int wait_for_writers(const run_directory& directory) {
    for (bool is_first_poll = true; std::ranges::any_of(directory.find_files("trace-"), has_writer);
         is_first_poll = false) {
        if (is_first_poll) warnx("waiting for traced child processes to exit; interrupt to write the trace so far");
        if (const int signal_number = wait_for_termination_signal(std::chrono::milliseconds(50))) return signal_number;
    }
    return 0;
}

/// Runs `command`, whose processes each write a file that `pattern` names.
exit_status trace_to_separate_files(char** command, const std::string& pattern) {
    const run_directory directory;
    // The program may change its working directory.
    std::error_code error;
    const fs::path absolute_pattern = fs::absolute(pattern, error);
    set_variable("CLX_TRACE", error ? pattern : absolute_pattern.native());
    const auto status = run_with_layer(command, directory);
    if (!status) return status.error();
    warnx("traces written to %s, where %%p is the process id", pattern.c_str());
    return *status;
}

/// Runs `command`, and merges the traces of its processes into `output`.
exit_status trace_to_merged_file(char** command, const std::string& output) {
    run_directory directory;
    set_variable("CLX_TRACE", directory.get_path() / "trace-%p.json");
    auto status = run_with_layer(command, directory);
    if (!status) return status.error();
    if (status->signal_number == 0) status->signal_number = wait_for_writers(directory);

    if (const std::error_code error = merge_traces(directory.find_files("trace-"), output)) {
        warnx("cannot write '%s': %s; the trace of each process remains in %s", output.c_str(), error.message().c_str(),
              directory.get_path().c_str());
        directory.release();
        return status->to_failure();
    }
    warnx("trace written to %s", output.c_str());
    return *status;
}

exit_status run_trace(std::span<char*> arguments) {
    std::string output = "clx-trace.json";
    char** const command =
        parse_command_line(arguments, {usage, description, "o:", {{"output", required_argument, nullptr, 'o'}}},
                           [&](int /*code*/, const char* value) { output = value; });
    block_signals();
    if (!is_writable(output)) {
        warn("cannot write '%s'", output.c_str());
        return launcher_failure;
    }
    return output.contains("%p") ? trace_to_separate_files(command, output) : trace_to_merged_file(command, output);
}

} // namespace
} // namespace clx::tools

int main(int argc, char** argv) {
    clx::tools::exit_with_status(clx::tools::run_trace({argv, argv + argc}));
}
