#include "loader.hpp"

#include "environment.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <optional>
#include <sstream>
#include <system_error>

namespace clx::tools {
namespace {

namespace fs = std::filesystem;

/// Returns the file that execvp runs for `program`, or an empty path. It is canonical, as $ORIGIN requires.
fs::path find_executable(const std::string& program) {
    std::error_code error;
    if (program.contains('/')) return fs::canonical(program, error);
    std::istringstream directories(get_variable("PATH"));
    for (std::string directory; std::getline(directories, directory, ':');) {
        const fs::path candidate = fs::path(directory) / program;
        if (fs::is_regular_file(candidate, error) && access(candidate.c_str(), X_OK) == 0)
            return fs::canonical(candidate, error);
    }
    return {};
}

/// Returns the path of the dynamic linker that loaded the launcher, or null.
const char* get_dynamic_linker() {
    Dl_info info{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds addresses as integers
    return dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &info) != 0 ? info.dli_fname : nullptr;
}

/// Runs the dynamic linker with `option` on `executable`, and preloads `extra_library` unless it is null. Returns the
/// output, or nothing if it fails.
std::optional<std::string> run_dynamic_linker(const char* option, const fs::path& executable,
                                              const char* extra_library) {
    const char* const linker = get_dynamic_linker();
    int output_pipe[2];
    if (linker == nullptr || pipe(output_pipe) != 0) return std::nullopt;
    const pid_t child = fork();
    if (child == 0) {
        dup2(output_pipe[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        if (extra_library != nullptr) append_to_variable("LD_PRELOAD", ':', extra_library);
        execl(linker, linker, option, executable.c_str(), nullptr);
        _exit(EXIT_FAILURE);
    }
    close(output_pipe[1]);
    std::string output;
    char buffer[4096];
    for (ssize_t size = 0; (size = read(output_pipe[0], buffer, sizeof buffer)) > 0;)
        output.append(buffer, static_cast<std::size_t>(size));
    close(output_pipe[0]);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) return std::nullopt;
    return output;
}

/// Returns the list of the libraries of `executable`, with `extra_library` preloaded unless it is null.
/// LD_TRACE_LOADED_OBJECTS is not an alternative, because it would run a statically linked program.
std::string list_libraries(const fs::path& executable, const char* extra_library) {
    std::error_code error;
    // With glibc 2.36, --list crashes on a statically linked program.
    if (!fs::is_regular_file(executable, error) || !run_dynamic_linker("--verify", executable, nullptr)) return {};
    return run_dynamic_linker("--list", executable, extra_library).value_or("");
}

/// Returns the first libOpenCL in `listing`, whose lines are "\tNAME => PATH (ADDRESS)" or "\tPATH (ADDRESS)".
fs::path parse_loader_path(const std::string& listing) {
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines >> std::ws, line);) {
        const std::size_t arrow = line.find(" => ");
        if (arrow != std::string::npos) line.erase(0, arrow + 4);
        fs::path library = line.substr(0, line.rfind(" (0x"));
        if (library.filename().native().starts_with("libOpenCL")) return library;
    }
    return {};
}

} // namespace

fs::path find_loader(const std::string& program) {
    constexpr const char* default_loader = "libOpenCL.so.1";
    const fs::path executable = find_executable(program);
    fs::path loader = parse_loader_path(list_libraries(executable, nullptr));
    // What dlopen would find, through the program's run path.
    if (loader.empty()) loader = parse_loader_path(list_libraries(executable, default_loader));
    // The program is a script, or is linked statically. The shell has no run path.
    if (loader.empty()) loader = parse_loader_path(list_libraries("/bin/sh", default_loader));
    return loader;
}

bool supports_layers(const fs::path& loader) {
    std::ifstream file(loader, std::ios::binary);
    for (std::string string; std::getline(file, string, '\0');)
        if (string.contains("OPENCL_LAYERS")) return true;
    return false;
}

} // namespace clx::tools
