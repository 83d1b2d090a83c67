#include "run_directory.hpp"

#include "environment.hpp"
#include "process.hpp"

#include <err.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <system_error>

namespace clx::tools {
namespace {

namespace fs = std::filesystem;

/// Creates a directory of mode 0700 in `parent`, and returns its path. Returns an empty path on failure, or if `parent`
/// is not usable in the layer's variables.
fs::path create_private_directory(const std::string& parent) {
    if (!parent.starts_with('/') || parent.find_first_of(reserved_path_characters) != std::string::npos) return {};
    std::string path = fs::path(parent) / "clx-run-XXXXXX";
    return mkdtemp(path.data()) != nullptr ? fs::path(path) : fs::path();
}

} // namespace

run_directory::run_directory() : path_(create_private_directory(get_variable("CLX_RUN_DIRECTORY"))) {
    is_owner_ = path_.empty();
    if (path_.empty()) path_ = create_private_directory(get_variable("TMPDIR"));
    if (path_.empty()) path_ = create_private_directory("/tmp");
    if (path_.empty()) err(launcher_failure.code, "cannot create a directory in TMPDIR or in /tmp");
    set_variable("CLX_RUN_DIRECTORY", path_);
}

run_directory::~run_directory() {
    std::error_code error;
    if (is_owner_) fs::remove_all(path_, error);
}

std::vector<fs::path> run_directory::find_files(std::string_view prefix) const {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(path_, error), end; !error && entry != end; entry.increment(error))
        if (entry->path().filename().native().starts_with(prefix)) files.push_back(entry->path());
    std::ranges::sort(files);
    return files;
}

bool run_directory::has_marker(std::string_view name) const {
    return std::ranges::any_of(find_files(name), [&](const fs::path& file) { return file.filename() == name; });
}

} // namespace clx::tools
