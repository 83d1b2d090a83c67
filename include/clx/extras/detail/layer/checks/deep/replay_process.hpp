// Finds and runs clx-replay, which simulates a capture in Oclgrind.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/environment.hpp>
#include <clx/detail/base/string_parsing.hpp>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

#include <csignal>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" char** environ; // NOLINT(readability-redundant-declaration): POSIX puts it in no header

CLX_DETAIL_BEGIN
namespace detail::layer::deep {

/// Returns the absolute form of `path` if that is an executable file, and otherwise an empty string.
inline std::string resolve_executable(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path file = std::filesystem::absolute(path, error).lexically_normal();
    return std::filesystem::is_regular_file(file, error) && ::access(file.c_str(), X_OK) == 0 ? file.string() : "";
}

/// Returns the absolute path of the first program `name` on PATH, or an empty string.
inline std::string find_program(const char* name) {
    std::string file;
    for (std::string_view directories = get_environment_variable("PATH"); !directories.empty() && file.empty();)
        file = resolve_executable(std::filesystem::path(consume_until(directories, ':')) / name);
    return file;
}

/// Searches the directory of the module that contains the layer, then CLX_DETAIL_REPLAY_PATH, which the build system
/// may define as an absolute path or relative to that directory, and then PATH.
inline std::string find_replay_program() {
    static const char symbol_in_module = 0;
    Dl_info module_info{};
    std::error_code error;
    std::filesystem::path directory;
    if (::dladdr(&symbol_in_module, &module_info) != 0 && module_info.dli_fname != nullptr)
        directory = std::filesystem::canonical(module_info.dli_fname, error).parent_path();
    std::string file = directory.empty() ? "" : resolve_executable(directory / "clx-replay");
#ifdef CLX_DETAIL_REPLAY_PATH
    if (file.empty()) file = resolve_executable(directory / CLX_DETAIL_REPLAY_PATH);
#endif
    return file.empty() ? find_program("clx-replay") : file;
}

/// The destructor kills the process if it still runs.
class replay_process {
public:
    /// `arguments[0]` is an absolute path. Both output streams go to the file `output_path`.
    replay_process(std::vector<std::string> arguments, const std::string& output_path) {
        std::vector<char*> argument_pointers(arguments.size() + 1);
        for (std::size_t i = 0; i < arguments.size(); ++i) argument_pointers[i] = arguments[i].data();
        std::vector<char*> variables;
        for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable)
            if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) variables.push_back(*variable);
        variables.push_back(nullptr);

        posix_spawn_file_actions_t actions;
        error_number_ = ::posix_spawn_file_actions_init(&actions);
        if (error_number_ != 0) return;
        ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output_path.c_str(), O_WRONLY | O_CREAT, 0600);
        ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        error_number_ =
            ::posix_spawn(&id_, argument_pointers[0], &actions, nullptr, argument_pointers.data(), variables.data());
        ::posix_spawn_file_actions_destroy(&actions);
        if (error_number_ != 0) id_ = -1;
    }
    replay_process(const replay_process&) = delete;
    replay_process& operator=(const replay_process&) = delete;
    ~replay_process() {
        if (has_ended()) return;
        ::kill(id_, SIGKILL);
        while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }

    /// Returns the errno value if the process did not start, and otherwise 0.
    [[nodiscard]] int get_error_number() const noexcept { return error_number_; }

    /// Returns whether the process has ended within `timeout`.
    bool wait_for(std::chrono::seconds timeout) noexcept {
        const auto deadline = std::chrono::steady_clock::now() + timeout;
        while (!has_ended() && std::chrono::steady_clock::now() < deadline)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        return has_ended();
    }

private:
    bool has_ended() noexcept {
        // Once the child has ended, waitpid fails if the program ignores SIGCHLD or has collected the child itself.
        if (id_ > 0 && ::waitpid(id_, nullptr, WNOHANG) != 0) id_ = -1;
        return id_ < 0;
    }

    pid_t id_ = -1;
    int error_number_ = 0;
};

} // namespace detail::layer::deep
CLX_DETAIL_END
