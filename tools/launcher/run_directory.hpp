// The private temporary directory in which the layer reports to the launcher.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace clx::tools {

/// The characters that LD_PRELOAD, OPENCL_LAYERS or CLX_TRACE interpret in a path.
inline constexpr const char* reserved_path_characters = " :$%";

/// A nested launcher uses a subdirectory of the inherited directory, and leaves it for the outermost one to remove. A
/// launcher therefore sees the files of all its descendants, and none of a sibling's.
class run_directory {
public:
    /// Creates the directory and sets CLX_RUN_DIRECTORY. On failure, prints the reason and exits.
    run_directory();
    run_directory(const run_directory&) = delete;
    run_directory& operator=(const run_directory&) = delete;
    ~run_directory();

    [[nodiscard]] const std::filesystem::path& get_path() const { return path_; }

    /// Returns the files at any depth whose names start with `prefix`, sorted by path.
    [[nodiscard]] std::vector<std::filesystem::path> find_files(std::string_view prefix) const;

    /// Returns whether a process has created a file called `name`.
    [[nodiscard]] bool has_marker(std::string_view name) const;

    /// Prevents the destructor from removing the directory.
    void release() { is_owner_ = false; }

private:
    std::filesystem::path path_;
    bool is_owner_ = true;
};

} // namespace clx::tools
