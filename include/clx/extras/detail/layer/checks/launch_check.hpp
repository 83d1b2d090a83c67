// Checks a launch: runs the steps, waits for its inputs, and selects repeated or single shadow execution. Each skipped
// check appears in the summary with its reason.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/active_names.hpp>
#include <clx/extras/detail/layer/checks/check_state.hpp>
#include <clx/extras/detail/layer/checks/repeated_run.hpp>
#include <clx/extras/detail/layer/checks/single_run.hpp>
#include <clx/extras/detail/layer/state/callback_counts.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Returns the accesses that are known from `arguments` and `traits` before execution.
inline std::vector<access_record> get_accesses(const std::vector<launch_argument>& arguments,
                                               const kernel_check_traits& traits) {
    std::vector<access_record> accesses;
    for (const launch_argument& argument : arguments) {
        if (argument.region.object == nullptr || traits.unused_parameters.contains(argument.index)) continue;
        const bool is_image = argument.region.is_image() && argument.declared->kind == argument_kind::image;
        accesses.push_back({argument.region.root,
                            is_image ? byte_set(argument.region.range) : byte_set(),
                            is_image && argument.writes_image(),
                            argument.region.range,
                            {},
                            is_image});
    }
    return accesses;
}

class launch_check {
public:
    /// The state that is needed after the launch is enqueued.
    struct launch_state {
        /// Non-null if the launch uses shadow buffers.
        std::unique_ptr<single_run> shadow_run;
        /// The kernel's completion has not been observed, and it may be waiting for the host.
        bool may_wait_for_host = false;
        /// It may wait on the device, which would block the shadow execution of any other kernel.
        bool may_hold_device = false;
        /// The state of the arguments' roots before the check, to be restored if the driver rejects the launch.
        memory_states previous_memory;
    };

    /// `parents` are the commands that the launch directly follows.
    static launch_state run(checked_launch launch, check_state& state, command_record& record,
                            const std::vector<history::record>& parents, hazard_detector& hazards) {
        launch_check check(launch, state, record, hazards);
        for (const launch_argument& argument : launch.arguments)
            if (const memory_state* const tracked = find_tracked_state(state.memory, argument.region.root))
                check.launch_state_.previous_memory.try_emplace(argument.region.root, *tracked);
        check.run_all(parents);
        ++launch.record.launches;
        check.update_memory();
        if (launch.diagnostics.skips_remaining_checks()) check.launch_state_.shadow_run.reset();
        return std::move(check.launch_state_);
    }

private:
    launch_check(checked_launch& launch, check_state& state, command_record& record, hazard_detector& hazards) noexcept
        : launch_(launch), diagnostics_(launch.diagnostics), state_(state), record_(record), hazards_(hazards) {}

    void run_all(const std::vector<history::record>& parents) {
        kernel_record& kernel = launch_.record;
        if (kernel.launches == 0)
            kernel.traits = kernel_classifier::classify(launch_.kernel, launch_.device,
                                                        launch_.shadow_state.has_variables_by_default(),
                                                        std::bind_front(may_have_active_name, std::cref(launch_)));
        launch_state_.may_wait_for_host = kernel.traits.may_spin;
        record_.accesses = get_accesses(launch_.arguments, kernel.traits);
        if (!run_steps(launch_step::phase::on_enqueue, launch_)) return;
        hazards_.report_conflicts();
        if (diagnostics_.skips_remaining_checks()) return;

        std::string skip_reason = get_argument_skip_reason();
        launch_state_.may_hold_device = !skip_reason.empty() && may_start_spinning();
        if (skip_reason.empty()) skip_reason = wait_for_inputs(parents);
        if (!skip_reason.empty()) return skip_launch(std::move(skip_reason));
        if (run_steps(launch_step::phase::with_inputs, launch_)) run_kernel();
    }

    /// Runs the steps of `run_phase`. Returns whether checking continues.
    bool run_steps(launch_step::phase run_phase, checked_launch& launch) {
        for (launch_step& step : state_.steps)
            if (step.run_phase == run_phase && !diagnostics_.skips_remaining_checks()) step.run(launch);
        return !diagnostics_.skips_remaining_checks();
    }

    [[nodiscard]] bool may_start_spinning() {
        return launch_.record.traits.may_spin && !record_.blocking_events.has_pending();
    }

    void skip_launch(std::string reason) {
        hazards_.report_covered_arguments();
        diagnostics_.skip({skipped_check::everything, std::move(reason)});
    }

    /// Returns a skip reason if an argument may wait for the host or a later kernel, or refer to memory outside the
    /// arguments.
    [[nodiscard]] std::string get_argument_skip_reason() const {
        constexpr cl_uint uses_svm_pointer = 0x1109; // CL_MEM_USES_SVM_POINTER
        if (!state_.sees_all_arguments) return "an extension function may have set its arguments";
        if (launch_.call.entry->has_indirect_memory)
            return "it accesses memory through set_indirect or clSetKernelExecInfo";
        for (const launch_argument& argument : launch_.arguments) {
            const bool is_over_svm =
                argument.region.host_memory != nullptr &&
                query_or_zero<cl_bool>({query_kind::memory, argument.region.object}, uses_svm_pointer) != CL_FALSE;
            if (argument.kind == argument_kind::svm || is_over_svm) return argument.name() + " is SVM or USM";
            if (argument.kind == argument_kind::unknown)
                return argument.name() + " has been released, or was created by an extension";
            if (argument.kind == argument_kind::pipe) return argument.name() + " is a pipe";
            if (argument.kind == argument_kind::queue) return argument.name() + " is a device queue";
        }
        return {};
    }

    /// Waits for the commands that produce the kernel's inputs, or returns a skip reason. Adds to `busy_` the roots
    /// that the host, or a command that waits for it, may still modify.
    std::string wait_for_inputs(const std::vector<history::record>& parents) {
        if (record_.blocking_events.has_pending_after_wait())
            return "it depends on a user event, or on a command that may be waiting for the host";
        if (launch_.spinning.has_pending_after_wait())
            return "another kernel may be waiting for the host on the device";
        std::vector<cl_event> events;
        events.reserve(parents.size());
        for (const history::record& parent : parents)
            if (parent->event.get() != nullptr) events.push_back(parent->event.get());
        for (const access_record& access : record_.accesses) {
            if (const memory_state* const state = find_tracked_state(state_.memory, access.root);
                state != nullptr && !state->mappings.empty())
                busy_.insert(access.root);
            for (const history::record& earlier : state_.commands.get_records()) {
                if (record_.depends_on(*earlier) || !earlier->uses(access.root) || has_ended(earlier->event.get()))
                    continue;
                if (earlier->blocking_events.has_pending() || !state_.commands.is_known(earlier->queue))
                    busy_.insert(access.root);
                else
                    events.push_back(earlier->event.get());
            }
        }
        internal_failure failed;
        for (const cl_event event : events) {
            while (callback_counts::pending != 0 && !wait_for_event(event, std::chrono::seconds(2)))
                if (callback_counts::running != 0) return "a callback may be waiting for this call to return";
            failed.record_result(api::clWaitForEvents(1, &event), "wait for input commands");
        }
        return failed.has_error() ? failed.format_reason() : std::string();
    }

    /// Returns the reason why the kernel cannot be executed repeatedly, if there is one. `images` are the result of
    /// make_shadow_images.
    [[nodiscard]] std::optional<skipped_check> get_single_run_reason(const std::vector<shadow_buffer>& images) const {
        const kernel_record& kernel = launch_.record;
        if (kernel.traits.single_run_reason) return kernel.traits.single_run_reason;
        for (const launch_argument& argument : launch_.arguments) {
            const auto is_copy = [&](const shadow_buffer& image) {
                return image.original.memory == argument.region.object;
            };
            if (argument.writes_image() && std::ranges::none_of(images, is_copy))
                return skipped_check{skipped_check::reads,
                                     "it writes " + argument.name() + ", an image that cannot be copied"};
            if (argument.is_buffer() && !state_.memory.contains(argument.region.root))
                return skipped_check{skipped_check::reads,
                                     "the creation of " + argument.name() + " was not intercepted"};
            if (kernel.traits.may_spin && busy_.contains(argument.region.root))
                return skipped_check{skipped_check::reads, "it may be waiting for a change of " + argument.name()};
        }
        return std::nullopt;
    }

    /// A kernel that has only initialized images and no local arguments reads no poison, and needs no shadow execution.
    [[nodiscard]] bool has_poison_without_buffers(const std::vector<shadow_buffer>& images) const {
        return std::ranges::any_of(images,
                                   [](const shadow_buffer& image) { return !image.state->uninitialized.empty(); }) ||
               std::ranges::any_of(launch_.arguments, [&](const launch_argument& argument) {
                   return local_redzones::needs_redzones(argument, launch_.record.traits);
               });
    }

    void run_kernel() {
        std::vector<shadow_buffer> shadows = make_shadow_buffers(launch_);
        const std::vector<shadow_buffer> images = make_shadow_images(launch_);
        std::optional<skipped_check> single_run_skip = get_single_run_reason(images);
        if (!single_run_skip && (!shadows.empty() || has_poison_without_buffers(images)))
            shadows.insert(shadows.end(), images.begin(), images.end());
        cl_ulong bytes = 0;
        for (const shadow_buffer& shadow : shadows) bytes += cl_ulong{shadow.range.size()} * (shadow.image ? 2 : 1);
        if (!launch_.shadow_state.has_capacity_for(bytes))
            return skip_launch("shadow buffers would exceed a third of the device's memory");

        // Copying back would overwrite what a callback's command writes meanwhile.
        if (single_run_skip && callback_counts::pending != 0)
            return skip_launch("it cannot be repeated, and a pending callback may enqueue a command");
        if (single_run_skip &&
            std::any_of(launch_.arguments.begin(), launch_.arguments.end(), std::mem_fn(&launch_argument::is_buffer)))
            diagnostics_.skip(std::move(*single_run_skip));
        report_untracked_arguments(single_run_skip.has_value());
        // Copying back would overwrite the concurrent modification.
        if (single_run_skip)
            std::erase_if(shadows,
                          [&](const shadow_buffer& shadow) { return busy_.contains(shadow.first().region.root); });
        if (single_run_skip || shadows.empty()) hazards_.report_covered_arguments();
        if (shadows.empty() || diagnostics_.skips_remaining_checks()) return;

        launch_state_.may_wait_for_host = false;
        if (single_run_skip)
            launch_state_.shadow_run = single_run::start(launch_, std::move(shadows));
        else
            is_uninitialized_set_current_ = repeated_run::check(launch_, std::move(shadows), hazards_);
    }

    void report_untracked_arguments(bool is_single_run) {
        for (const launch_argument& argument : launch_.arguments) {
            if (argument.region.object == nullptr) continue;
            if (argument.is_buffer() && !state_.memory.contains(argument.region.root))
                diagnostics_.skip({argument.name() + " was not checked", "its creation was not intercepted"});
            else if (argument.is_buffer() && is_single_run && busy_.contains(argument.region.root))
                diagnostics_.skip({argument.name() + " was not checked", "it is mapped or in use"});
            else if (find_tracked_state(state_.memory, argument.region.root) == nullptr)
                diagnostics_.skip({"uninitialized ranges and data races of " + argument.name() + " were not checked",
                                   "it may be modified by untracked commands"});
        }
    }

    /// Marks all that the kernel may have written as initialized, even if the check rejects the launch, so that one
    /// defect is one diagnostic.
    void update_memory() {
        for (const launch_argument& argument : launch_.arguments) {
            memory_state* const state = find_tracked_state(state_.memory, argument.region.root);
            if (state == nullptr) continue;
            if (!is_uninitialized_set_current_ && (argument.is_buffer() || argument.writes_image()))
                state->uninitialized.remove(argument.region.range);
            if (argument.region.is_image()) continue;
            // The host may keep a kernel's structs as bytes.
            const host_type& element_type = argument.element;
            state->element = argument.declared->size > argument.get_element_size()
                                 ? host_type{{}, 1, argument.declared->size}
                                 : host_type{element_type.scalar, element_type.width, element_type.size};
        }
    }

    checked_launch& launch_;
    diagnostic_sink& diagnostics_;
    check_state& state_;
    command_record& record_;
    hazard_detector& hazards_;
    std::set<cl_mem> busy_;
    launch_state launch_state_;
    bool is_uninitialized_set_current_ = false;
};

} // namespace detail::layer
CLX_DETAIL_END
