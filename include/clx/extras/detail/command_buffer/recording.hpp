// Recorded steps, and their replay.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/memory_arguments.hpp>
#include <clx/extras/detail/command_series.hpp>
#include <clx/extras/detail/recorded_step.hpp>
#include <clx/extras/detail/submission_access.hpp>

#include <mutex>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// clx enqueues the steps itself, even on a driver that has cl_khr_command_buffer. Those drivers are no faster with it,
/// and PoCL aborts on a sampler, while Intel's runtime leaks and ignores a failed event.
struct recording {
    /// Retained so that no other context can reuse the handle.
    owned<cl_context> context;
    std::vector<recorded_step> steps;
    /// Guards the steps' kernels, which a launch modifies.
    std::mutex mutex;

    result<void> replay(const submission& target) {
        CLX_DETAIL_TRY(check_use(target, context.get(), "command buffer"));
        if (steps.empty()) return submit(target, marker_operation);
        const std::scoped_lock lock(mutex);
        if (!is_recording(target.queue()))
            for (const recorded_step& step : steps) CLX_DETAIL_TRY(check_step_mappings(step));
        command_series series(target);
        for (std::size_t i = 0; i + 1 < steps.size(); ++i) CLX_TRY(replay_step(series.next(), steps[i]));
        return replay_step(series.last(), steps.back());
    }

private:
    /// Checks `step` for mapping conflicts before the replay starts, so that a conflict leaves every step unexecuted.
    static status check_step_mappings(const recorded_step& step) noexcept {
        if (!step.kernel) {
            CLX_DETAIL_TRY(check_side_mappings(step.op.from, false, step.location));
            return check_side_mappings(step.op.to, true, step.location);
        }
        const kernel_state& state = *handle_access::get_metadata(step.kernel).state;
        for (std::size_t i = 0; i < state.parameters.size() + state.indirect.size(); ++i) {
            const memory_use use = get_memory_use(state, {}, i);
            if (use.allocation != nullptr && use.allocation->mapping_count.load() != 0)
                CLX_DETAIL_TRY(check_argument_mappings(state, i, use, step.location));
        }
        return {};
    }

    /// Error messages and traces report the call site that recorded `step`.
    static result<void> replay_step(const submission& series_target, recorded_step& step) {
        const submission target = access<submission>::relocate(series_target, step.location);
        if (step.kernel) return step.kernel.launch(target.forward(), step.range);
        return submit(target, step.op);
    }
};

} // namespace detail
CLX_DETAIL_END
