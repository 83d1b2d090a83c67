// Checks a kernel that must execute only once. The program's own launch uses the shadow buffers, which are then copied
// back. This detects only invalid writes.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/hazard_detector.hpp>
#include <clx/extras/detail/layer/checks/shadow_execution.hpp>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class single_run {
public:
    /// Replaces the kernel's arguments with `shadows`. On failure, restores them and returns null.
    static std::unique_ptr<single_run> start(checked_launch& launch, std::vector<shadow_buffer> shadows) {
        auto run = std::make_unique<single_run>(launch, std::move(shadows));
        if (!run->execution_.failed()) return run;
        launch.diagnostics.skip(launch.shadow_state.get_failure());
        run->restore_arguments(launch.diagnostics);
        return nullptr;
    }

    single_run(checked_launch& launch, std::vector<shadow_buffer> shadows)
        : execution_(launch.shadow_state, launch.call, clear_const_flags(std::move(shadows))) {
        for (std::size_t i = 0; i < execution_.get_shadows().size(); ++i) {
            const shadow_buffer& shadow = execution_.get_shadows()[i];
            targets_.push_back(shadow.original);
            // Untracked commands may be writing other ranges, which copying back must preserve.
            if (shadow.state->is_untracked)
                execution_.set_original(i, execution_.get_context().snapshot(shadow.original, shadow.range.size()));
        }
        execution_.prepare({});
    }

    /// Waits for `launched`, and copies its writes to the program's buffers unless the command is rejected.
    void finish(cl_event launched, hazard_detector& hazards, diagnostic_sink& diagnostics) {
        if (const cl_int code = wait_for(launched); code != CL_SUCCESS) {
            if (!diagnostics.error(diagnostic::device_fault{code})) diagnostics.fail({"clWaitForEvents", code});
            return;
        }
        execution_.inspect({}, true);
        if (execution_.report_write_outside(diagnostics) && diagnostics.rejects_command()) return;
        for (std::size_t i = 0; i < execution_.get_shadows().size(); ++i) {
            access_record changes = execution_.get_writes(i);
            if (report_write_to_read_only(execution_.get_shadows()[i], changes, diagnostics) &&
                diagnostics.rejects_command())
                return;
            hazards.add_write(std::move(changes));
        }
        hazards.report_conflicts();
        if (!diagnostics.rejects_command()) copy_back();
        if (execution_.failed()) diagnostics.fail(execution_.get_context().get_failure());
    }

    void restore_arguments(diagnostic_sink& diagnostics) noexcept {
        if (const internal_failure failed = execution_.restore_arguments(); failed.has_error())
            diagnostics.fail(failed);
    }

private:
    /// A cast can remove const, and no write may be lost.
    static std::vector<shadow_buffer> clear_const_flags(std::vector<shadow_buffer> shadows) noexcept {
        for (shadow_buffer& shadow : shadows) shadow.is_const = false;
        return shadows;
    }

    /// Returns the error code of `launched`. The wait is retried once, to rule out a transient host failure.
    static cl_int wait_for(cl_event launched) noexcept {
        cl_int code = api::clWaitForEvents(1, &launched);
        if (code != CL_SUCCESS) code = api::clWaitForEvents(1, &launched);
        const auto state = query_or_zero<cl_int>({query_kind::event, launched}, CL_EVENT_COMMAND_EXECUTION_STATUS);
        return state < 0 ? state : code;
    }

    void copy_back() noexcept {
        for (std::size_t i = 0; i < targets_.size(); ++i) {
            if (execution_.is_unchanged(i)) continue;
            const buffer_position before = execution_.get_shadows()[i].original;
            if (before.memory == targets_[i].memory)
                execution_.get_context().copy_out(i, targets_[i]);
            else
                execution_.get_context().merge_out(i, before, targets_[i]);
        }
        execution_.get_context().finish();
    }

    shadow_execution execution_;
    /// The destination of each shadow buffer.
    std::vector<buffer_position> targets_;
};

} // namespace detail::layer
CLX_DETAIL_END
