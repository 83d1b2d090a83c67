// The steps that a launch goes through, in their order, before the check runs its kernel.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/argument_steps.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>
#include <clx/extras/detail/layer/checks/compiler_warnings.hpp>

#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

inline std::vector<launch_step> make_launch_steps() {
    using enum launch_step::phase;
    return {
        {on_enqueue, compiler_warnings()},
        {on_enqueue, &check_dimensions},
        {on_enqueue, &check_images},
        {on_enqueue, &check_samplers},
    };
}

} // namespace detail::layer
CLX_DETAIL_END
