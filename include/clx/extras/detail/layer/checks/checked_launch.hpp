// The input of each check step: a launch that has not been enqueued yet.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/diagnostic_sink.hpp>
#include <clx/extras/detail/layer/checks/shadow_context.hpp>
#include <clx/extras/detail/layer/state/blocking_event.hpp>
#include <clx/extras/detail/layer/state/kernel_classifier.hpp>
#include <clx/extras/detail/layer/state/launch_arguments.hpp>

#include <cstddef>
#include <functional>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct checked_launch {
    const launch_call& call;
    const kernel_description& kernel;
    kernel_record& record;
    cl_context context;
    cl_device_id device;
    const std::vector<launch_argument>& arguments;
    /// The uninitialized ranges, indexed by each argument's `region.root`.
    memory_states& memory;
    diagnostic_sink& diagnostics;
    /// The layer's internal queue and memory.
    shadow_context& shadow_state;
    /// Launches that may occupy the device while they wait for the host.
    blocking_event_set& spinning;
};

/// Steps run one at a time, so a step may keep state of its own. An error in `diagnostics` skips the later steps and
/// the launch.
struct launch_step {
    enum class phase : unsigned char {
        /// Runs for every launch. The input commands may be pending, so the buffers must not be read.
        on_enqueue,
        /// Runs after the input commands have completed, and before the kernel executes. It is skipped for a launch
        /// that cannot be checked, such as one that uses SVM or depends on a user event, and the summary reports that.
        with_inputs
    };
    phase run_phase;
    std::function<void(checked_launch&)> run;
};

} // namespace detail::layer
CLX_DETAIL_END
