// The layer's environment variables, and its replies to clx-check and clx-trace.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/environment.hpp>

#include <cstdio>
#include <string>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct settings {
    /// CLX_CHECK.
    std::string check{};
    /// CLX_CHECK_IGNORE.
    std::string ignore{};
    /// CLX_TRACE.
    std::string trace_path{};
    /// CLX_CHECK_KEEP_GOING.
    bool keeps_going = false;
    /// CLX_RUN_DIRECTORY, which clx-check and clx-trace set.
    std::string run_directory{};
    /// Where the check reports.
    std::FILE* out = stderr;

    [[nodiscard]] bool has_check() const noexcept { return !check.empty() && check != "0"; }
    [[nodiscard]] bool is_enabled() const noexcept { return has_check() || !trace_path.empty(); }
};

inline settings read_settings() {
    const std::string keep_going = get_environment_variable("CLX_CHECK_KEEP_GOING");
    return {get_environment_variable("CLX_CHECK"), get_environment_variable("CLX_CHECK_IGNORE"),
            get_environment_variable("CLX_TRACE"), !keep_going.empty() && keep_going != "0",
            get_environment_variable("CLX_RUN_DIRECTORY")};
}

/// Tells the launcher that some process has intercepted a call (`name` is "intercepted"), or found an error ("error").
inline void create_marker_file(const std::string& run_directory, const char* name) {
    if (run_directory.empty()) return;
    if (std::FILE* const file = std::fopen((run_directory + "/" + name).c_str(), "w")) std::fclose(file);
}

} // namespace detail::layer
CLX_DETAIL_END
