// Finds the program's function that has made the current OpenCL call.
#pragma once

#include <string>

namespace clx_tools {

/// The frames of the module that contains `address` are not the program's.
void exclude_module(const void* address) noexcept;

/// Returns "main.c:12 in compute" with debug information, and otherwise "compute in libsolver.so".
std::string describe_caller();

} // namespace clx_tools
