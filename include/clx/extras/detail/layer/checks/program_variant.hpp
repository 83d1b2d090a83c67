// Builds and caches modified copies of a launch's program.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>

#include <concepts>
#include <functional>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Returns the build of `rewrite(code)` with the program's options. `key` identifies `rewrite`, and the program must
/// have source code. The result is null if `rewrite` returns an empty string or the build fails.
template <std::invocable<std::string_view> Rewrite>
cl_program get_program_variant(const checked_launch& launch, std::string_view key, Rewrite rewrite) {
    const program_source& source = *launch.kernel.program->source;
    const std::string options = std::string(source.options.view()) + " -w";
    std::string_view code = source.code.view();
    const auto [entry, is_new] = launch.shadow_state.get_program_cache().try_emplace(
        std::to_string(std::hash<std::string_view>()(code)) + "\n" + std::string(key) + "\n" + options);
    if (!is_new) return entry->second.get();
    // A byte order mark is valid only at the start.
    consume_prefix(code, "\xEF\xBB\xBF");
    const std::string rewritten = rewrite(code);
    if (!rewritten.empty() && build_from_source(launch.context, {rewritten.c_str()}, options.c_str(), build_step::build,
                                                entry->second, 1, &launch.device) != CL_SUCCESS)
        entry->second.reset();
    return entry->second.get();
}

} // namespace detail::layer
CLX_DETAIL_END
