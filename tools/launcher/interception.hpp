// Runs a program with libclx_layer.so between it and its OpenCL driver.
#pragma once

#include "process.hpp"
#include "run_directory.hpp"

#include <expected>

namespace clx::tools {

/// Runs the null-terminated `command` with the layer, which reports to `directory`, and returns the program's status.
/// If the program cannot start or no call is intercepted, prints the reason and returns the launcher's status as the
/// error.
std::expected<exit_status, exit_status> run_with_layer(char** command, const run_directory& directory);

} // namespace clx::tools
