#include "interception.hpp"

#include "environment.hpp"
#include "loader.hpp"

#include <err.h>

#include <sstream>
#include <string>
#include <system_error>

namespace clx::tools {
namespace {

namespace fs = std::filesystem;

constexpr const char* layer_name = "libclx_layer.so";

/// Returns the layer's path, or prints the reason and returns an empty path.
fs::path find_layer() {
    std::error_code error;
    const fs::path executable_directory = fs::read_symlink("/proc/self/exe", error).parent_path();
    if (error) {
        warnx("cannot find %s, because /proc/self/exe is unreadable: %s", layer_name, error.message().c_str());
        return {};
    }
    fs::path build_tree_layer = executable_directory / layer_name;
    if (fs::exists(build_tree_layer, error)) return build_tree_layer;
    fs::path installed_layer = (executable_directory / CLX_RELATIVE_LIBDIR / layer_name).lexically_normal();
    if (fs::exists(installed_layer, error)) return installed_layer;
    warnx("cannot find the layer: neither '%s' nor '%s' exists", installed_layer.c_str(), build_tree_layer.c_str());
    return {};
}

/// Returns `layer`, or a symlink to it in `directory` if a list of libraries cannot contain its path. On failure,
/// prints the reason and returns an empty path.
fs::path make_listable_path(const fs::path& layer, const run_directory& directory) {
    if (layer.native().find_first_of(reserved_path_characters) == std::string::npos) return layer;
    fs::path symlink = directory.get_path() / layer_name;
    std::error_code error;
    fs::create_symlink(layer, symlink, error);
    if (!error) return symlink;
    warnx("cannot create the symlink '%s': %s", symlink.c_str(), error.message().c_str());
    return {};
}

/// Appends `library` to the list in `variable`, unless an outer launcher has added the same file.
void add_library(const char* variable, const fs::path& library) {
    std::istringstream entries(get_variable(variable));
    std::error_code error;
    for (std::string entry; std::getline(entries, entry, ':');)
        if (fs::equivalent(entry, library, error)) return;
    append_to_variable(variable, ':', library);
}

void preload_layer(const fs::path& layer) {
    add_library("LD_PRELOAD", layer);
    // AddressSanitizer's shared runtime aborts unless it is the first library.
    append_to_variable("ASAN_OPTIONS", ':', "verify_asan_link_order=0");
}

} // namespace

std::expected<exit_status, exit_status> run_with_layer(char** command, const run_directory& directory) {
    const fs::path layer = make_listable_path(find_layer(), directory);
    if (layer.empty()) return std::unexpected(launcher_failure);
    add_library("OPENCL_LAYERS", layer);
    if (const fs::path loader = find_loader(command[0]); !loader.empty() && !supports_layers(loader))
        preload_layer(layer);

    const auto status = run_program(command);
    if (!status || directory.has_marker("intercepted")) return status;
    warnx("no OpenCL call of '%s' was intercepted. Either it made none, or it uses a loader without OPENCL_LAYERS "
          "that it opens with dlopen or links statically. Use ocl-icd 2.3 or later or the Khronos loader: link the "
          "loader dynamically, and put its directory first in LD_LIBRARY_PATH.",
          command[0]);
    return std::unexpected(status->to_failure());
}

} // namespace clx::tools
