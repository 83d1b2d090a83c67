// Creates the step of CLX_CHECK=deep from the environment, or returns an error message.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/environment.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#ifndef _WIN32
#include <clx/extras/detail/layer/checks/deep/deep_step.hpp>
#endif

CLX_DETAIL_BEGIN
namespace detail::layer::deep {

/// Adds the step to `steps`. Returns an error message, or an empty string on success.
inline std::string add_step([[maybe_unused]] report& out, [[maybe_unused]] std::vector<launch_step>& steps) {
#ifdef _WIN32
    return "CLX_CHECK=deep is not available on Windows; use CLX_CHECK=1";
#else
    if (find_program("oclgrind").empty())
        return "CLX_CHECK=deep needs the program oclgrind, which is not on PATH: install the package oclgrind "
               "(apt install oclgrind), or use CLX_CHECK=1";
    simulator_settings settings{find_replay_program()};
    if (settings.replay_program.empty())
        return "CLX_CHECK=deep needs the program clx-replay, which is neither beside the layer nor on PATH: link "
               "clx::debug and build the target clx_replay, or install clx with -DCLX_BUILD_TOOLS=ON (the package "
               "clx-tools), or use CLX_CHECK=1";
    if (const std::string_view limit = get_environment_variable("CLX_CHECK_SECONDS"); !limit.empty()) {
        std::string_view rest = limit;
        unsigned seconds = 0;
        if (!consume_number(rest, seconds) || !rest.empty() || seconds == 0)
            return "CLX_CHECK_SECONDS='" + std::string(limit) +
                   "' is not an integer number of seconds from 1 to 999999999";
        settings.timeout = std::chrono::seconds(seconds);
    }
    steps.push_back({launch_step::phase::with_inputs, deep_step(std::move(settings), out)});
    return {};
#endif
}

} // namespace detail::layer::deep
CLX_DETAIL_END
