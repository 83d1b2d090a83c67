#include "options.hpp"

#include "process.hpp"

#include <err.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace clx::tools {
namespace {

constexpr int help_code = 'h';
constexpr int version_code = 'V';

constexpr const char* common_help = R"(  -h, --help              print this help
      --version           print the version

The exit status is that of PROGRAM, except:
    1  PROGRAM returned 0, but an error was reported or no OpenCL call was intercepted
  125  the command line is invalid, or the launcher failed
  126  PROGRAM cannot be executed
  127  PROGRAM was not found
)";

[[noreturn]] void exit_with_usage(const char* usage) {
    std::fprintf(stderr, "Usage: %s\nRun '%s --help' for the options.\n", usage, program_invocation_short_name);
    std::exit(launcher_failure.code);
}

} // namespace

char** parse_command_line(std::span<char*> arguments, command_line_syntax syntax,
                          const std::function<void(int code, const char* value)>& handle_option) {
    // "+" stops at PROGRAM, so that its own options are not parsed.
    const std::string short_options = "+h" + syntax.short_options;
    syntax.long_options.push_back({"help", no_argument, nullptr, help_code});
    syntax.long_options.push_back({"version", no_argument, nullptr, version_code});
    syntax.long_options.push_back({});

    const int count = static_cast<int>(arguments.size());
    while (true) {
        const int code =
            getopt_long(count, arguments.data(), short_options.c_str(), syntax.long_options.data(), nullptr);
        if (code == -1) break;
        switch (code) {
        case help_code:
            std::printf("Usage: %s\n\n%s%s", syntax.usage, syntax.description, common_help);
            std::exit(EXIT_SUCCESS);
        case version_code:
            std::printf("%s %s\n", program_invocation_short_name, CLX_TOOLS_VERSION);
            std::exit(EXIT_SUCCESS);
        case '?': exit_with_usage(syntax.usage);
        default:
            if (optarg != nullptr && *optarg == '\0') {
                warnx("an option has an empty value");
                exit_with_usage(syntax.usage);
            }
            handle_option(code, optarg);
        }
    }
    if (optind >= count) {
        warnx("PROGRAM is missing");
        exit_with_usage(syntax.usage);
    }
    return arguments.data() + optind;
}

} // namespace clx::tools
