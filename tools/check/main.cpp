// clx-check: runs a program with the layer's checks enabled.
#include "../launcher/environment.hpp"
#include "../launcher/interception.hpp"
#include "../launcher/options.hpp"

#include <err.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>

namespace clx::tools {
namespace {

constexpr const char* usage = "clx-check [--deep] [--ignore KIND[:KERNEL]] [--keep-going] PROGRAM [ARG...]";
constexpr const char* description = R"(Runs PROGRAM, and checks its OpenCL calls and those of its child processes.

      --deep              also run kernels on Oclgrind, to check the accesses inside them
      --ignore KIND[:KERNEL]
                          do not report errors of KIND, in KERNEL or in every kernel; may be repeated
      --keep-going        report an error without failing the OpenCL call
)";

/// Disables the caches from which libraries load program binaries, because the checks need the source code.
void disable_binary_caches() {
    constexpr std::pair<const char*, const char*> settings[] = {
        {"PYOPENCL_NO_CACHE", "1"},
        {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
    };
    for (const auto& [name, value] : settings) set_variable(name, value);
    unsetenv("CLFFT_CACHE_PATH");
}

/// Prints the launches that the layer has listed in `directory`. A process that exits normally leaves no such list.
void print_unfinished_launches(const run_directory& directory) {
    bool has_launches = false;
    for (const std::filesystem::path& path : directory.find_files("launches-")) {
        std::ifstream file(path, std::ios::binary);
        for (std::string entry; std::getline(file, entry, '\0');) {
            if (entry.empty()) continue;
            warnx("a process terminated before the completion of %s", entry.c_str());
            has_launches = true;
        }
        // An enclosing clx-check must not repeat them.
        std::error_code error;
        std::filesystem::remove(path, error);
    }
    if (has_launches && get_variable("CLX_CHECK") != "deep")
        warnx("if a kernel crashed, --deep may find its out-of-bounds access");
}

exit_status run_check(std::span<char*> arguments) {
    enum option_code { deep = 256, ignore, keep_going };
    const command_line_syntax syntax{usage,
                                     description,
                                     "",
                                     {{"deep", no_argument, nullptr, deep},
                                      {"ignore", required_argument, nullptr, ignore},
                                      {"keep-going", no_argument, nullptr, keep_going}}};
    // Like the other options, --deep is inherited from an outer clx-check.
    if (get_variable("CLX_CHECK") != "deep") set_variable("CLX_CHECK", "1");
    char** const command = parse_command_line(arguments, syntax, [](int code, const char* value) {
        if (code == deep) set_variable("CLX_CHECK", "deep");
        if (code == ignore) append_to_variable("CLX_CHECK_IGNORE", ',', value);
        if (code == keep_going) set_variable("CLX_CHECK_KEEP_GOING", "1");
    });
    disable_binary_caches();

    block_signals();
    const run_directory directory;
    const auto status = run_with_layer(command, directory);
    if (!status) return status.error();
    if (status->is_failure()) print_unfinished_launches(directory);
    return directory.has_marker("error") ? status->to_failure() : *status;
}

} // namespace
} // namespace clx::tools

int main(int argc, char** argv) {
    clx::tools::exit_with_status(clx::tools::run_check({argv, argv + argc}));
}
