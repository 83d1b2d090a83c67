// Finds the OpenCL loader of a program, without running the program.
#pragma once

#include <filesystem>
#include <string>

namespace clx::tools {

/// Returns the libOpenCL that `program` resolves to, else the default libOpenCL.so.1, else an empty path. A `program`
/// without a slash is searched for in PATH.
std::filesystem::path find_loader(const std::string& program);

/// Returns whether the library `loader` reads OPENCL_LAYERS.
bool supports_layers(const std::filesystem::path& loader);

} // namespace clx::tools
