// The command line that the launchers have in common: [OPTION...] PROGRAM [ARG...]
#pragma once

#include <getopt.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace clx::tools {

struct command_line_syntax {
    const char* usage;       ///< The first line of --help.
    const char* description; ///< The rest of --help, up to the options that every launcher has.
    std::string short_options;
    std::vector<option> long_options;
};

/// Calls `handle_option` with the code and the value of each option of `syntax` in `arguments`, and returns the
/// null-terminated PROGRAM [ARG...]. Exits on --help, on --version and on a usage error.
char** parse_command_line(std::span<char*> arguments, command_line_syntax syntax,
                          const std::function<void(int code, const char* value)>& handle_option);

} // namespace clx::tools
