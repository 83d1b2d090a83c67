// CLX_CHECK: tracks every command, and rejects those with an error.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/event_callback.hpp>
#include <clx/extras/detail/layer/checks/check_state.hpp>
#include <clx/extras/detail/layer/checks/launch_check.hpp>
#include <clx/extras/detail/layer/checks/launch_log.hpp>
#include <clx/extras/detail/layer/checks/transfer_check.hpp>
#include <clx/extras/detail/layer/thread_state.hpp>

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class checker {
public:
    /// One command, from begin_command() to end_command(). Commands are checked one at a time.
    struct pending_command {
        diagnostic_sink diagnostics;
        cl_command_queue queue;
        cl_command_type kind;
        std::unique_lock<std::mutex> checker_lock{};
        std::shared_ptr<kernel_entry> kernel{};
        std::unique_lock<std::recursive_mutex> kernel_lock{};
        /// Null for an untracked command.
        history::record record{};
        std::vector<launch_argument> arguments{};
        std::optional<transfer_check> transfer{};
        launch_check::launch_state launch{};

        [[nodiscard]] bool is_launch() const noexcept { return kind == CL_COMMAND_NDRANGE_KERNEL; }
    };

    checker(report& out, const object_tables& objects, std::vector<launch_step> steps, std::string run_directory)
        : report_(&out), objects_(&objects), launch_log_(std::move(run_directory), state_.commands) {
        state_.steps = std::move(steps);
    }

    /// Whether this thread may wait for the checker's mutex. A callback must not, and a split launch holds it.
    static bool may_lock() noexcept { return !event_callback::is_running() && current_thread.split_launch == nullptr; }

    /// Checks a command that validate_command has accepted. Fills `out` unless it rejects the command, or the kernel
    /// has an argument that is not set.
    cl_int begin_command(const intercepted_command& command, std::unique_ptr<pending_command>& out) {
        const std::shared_ptr<kernel_entry> kernel = command.launch != nullptr ? command.launch->entry : nullptr;
        auto pending = std::make_unique<pending_command>(
            pending_command{{*report_, kernel ? kernel->name : "", get_command_name(command.kind), command.call_site},
                            command.queue,
                            command.kind,
                            std::unique_lock(mutex_),
                            kernel});
        apply_notifications();
        if (kernel) {
            pending->kernel_lock = std::unique_lock(kernel->mutex, std::try_to_lock);
            if (!pending->kernel_lock) {
                pending->kernel_lock.lock();
                pending->diagnostics.error(diagnostic::concurrent_kernel_use{});
            }
            const auto is_unset = [](const argument_value& value) {
                return value.origin == argument_value::source::unset;
            };
            if (std::ranges::any_of(kernel->arguments, is_unset)) return CL_SUCCESS;
            launch_log_.begin_launch(*command.launch, pending->diagnostics.get_command_name(), command.call_site);
        }
        check(command, *pending);
        if (pending->diagnostics.rejects_command()) {
            if (kernel) launch_log_.end_launch(nullptr);
            return pending->diagnostics.finalize(pending->is_launch());
        }
        if (kernel) launch_log_.mark_enqueued();
        out = std::move(pending);
        return CL_SUCCESS;
    }

    /// `event` is null if the driver has rejected the command. `entry` is null unless the program gets the event.
    cl_int end_command(pending_command& command, cl_event event, event_entry* entry) {
        if (const std::unique_ptr<single_run> run = std::move(command.launch.shadow_run)) {
            hazard_detector hazards = make_hazard_detector(command);
            if (event != nullptr) run->finish(event, hazards, command.diagnostics);
            run->restore_arguments(command.diagnostics);
        }
        if (command.kernel) launch_log_.end_launch(event != nullptr ? command.record : nullptr);
        if (event == nullptr) {
            for (auto& [root, state] : command.launch.previous_memory) state_.memory[root] = std::move(state);
            return CL_SUCCESS;
        }
        if (command.record) record_command(command, event);
        if (entry != nullptr) entry->command = command.record;
        return command.diagnostics.finalize(command.is_launch());
    }

    /// Waits for the check that another thread is running, if this thread may.
    void wait_until_idle() {
        if (may_lock()) const std::scoped_lock lock(mutex_);
    }

    void post(notification posted) {
        // Releasing a queue must also release the layer's references to its context.
        const bool is_urgent = std::holds_alternative<notifications::queue_released>(posted);
        const bool updates_log =
            launch_log_.is_enabled() && (std::holds_alternative<notifications::queue_finished>(posted) ||
                                         std::holds_alternative<notifications::event_ended>(posted));
        const bool is_backlogged = notifications_.post(std::move(posted));
        if (!may_lock() || (!is_urgent && !is_backlogged && !updates_log)) return;
        std::unique_lock lock(mutex_, std::defer_lock);
        if (is_urgent) lock.lock();
        if (!is_urgent && !lock.try_lock()) return;
        apply_notifications();
        launch_log_.remove_ended();
    }

    /// Releases the OpenCL objects that the check can do without, so that reference counts are the program's own.
    /// Returns how many references to `event`, which may be null, the check still holds.
    cl_uint release_references(cl_event event, bool includes_shadow_contexts) {
        if (!may_lock()) return 0;
        const std::scoped_lock lock(mutex_);
        apply_notifications();
        if (includes_shadow_contexts)
            std::erase_if(state_.shadow_contexts, [](const auto& entry) { return !entry.second.is_hung(); });
        std::set<const blocking_event*> blocking_events;
        for (auto& [device, launches] : state_.spinning) launches.collect_pending(event, blocking_events);
        const cl_uint record_count = state_.commands.release_ended_events(event, blocking_events);
        return record_count + static_cast<cl_uint>(blocking_events.size());
    }

    /// Marks the existing objects as untracked after the internal failure `failed`. The summary reports it.
    void discard_tracking(const internal_failure& failed) noexcept { notifications_.post_failure(failed); }

    /// Call it at a normal exit. It reports an internal failure that no later command can report.
    void finish() {
        launch_log_.remove_file();
        const internal_failure failed = notifications_.get_failure();
        if (failed.has_error())
            report_->add_command("earlier buffers and queues", false, "",
                                 {{tracking_discarded, failed.format_reason()}});
    }

private:
    static constexpr const char* tracking_discarded = "tracking of uninitialized ranges and data races was stopped";

    void apply_notifications() {
        for (const notification& posted : notifications_.take())
            std::visit([&](const auto& value) { state_.apply(value); }, posted);
        if (state_.failed.has_error()) discard_tracking(std::exchange(state_.failed, {}));
        if (notifications_.take_new_failure()) state_.stop_tracking();
    }

    hazard_detector make_hazard_detector(pending_command& command) noexcept {
        return {*command.record, command.arguments, state_.commands, state_.memory, command.diagnostics};
    }

    /// Returns the core's description of the kernel, or else the layer's own.
    static kernel_description describe_kernel(const intercepted_command& command, internal_failure& failed) {
        const launch_call& call = *command.launch;
        kernel_entry& kernel = *call.entry;
        if (const launch_annotation* const annotation = call.annotation)
            return {call.kernel,
                    kernel.name,
                    {annotation->parameters, kernel.arguments.size()},
                    annotation->program,
                    annotation->is_repeatable};
        std::shared_ptr<const kernel_signature>& analysis = kernel.record.analysis;
        if (!analysis)
            analysis = analyze_kernel(call.kernel, kernel.name, kernel.arguments.size(), *kernel.program,
                                      command.target->context, command.target->device, failed);
        if (!analysis) return {};
        return {call.kernel,
                kernel.name,
                {analysis->parameters.data(), kernel.arguments.size()},
                kernel.program->analysis.get(),
                analysis->is_repeatable};
    }

    void check(const intercepted_command& command, pending_command& out) {
        internal_failure failed;
        std::vector<history::record> parents;
        out.record = state_.commands.begin(command, parents, failed);
        out.record->name = out.diagnostics.get_command_name();
        out.record->call_site = out.diagnostics.get_call_site();
        const kernel_description kernel = out.is_launch() ? describe_kernel(command, failed) : kernel_description{};
        if (failed.has_error()) {
            out.record.reset();
            out.diagnostics.skip(failed);
            return discard_tracking(failed);
        }

        hazard_detector hazards = make_hazard_detector(out);
        if (out.is_launch()) {
            const queue_entry& queue = *command.target;
            out.arguments = get_launch_arguments(*command.launch, kernel.parameters.data(), *objects_);
            shadow_context& shadow_state =
                state_.shadow_contexts.try_emplace({queue.context, queue.device}, queue.context, queue.device)
                    .first->second;
            out.launch = launch_check::run({*command.launch, kernel, out.kernel->record, queue.context, queue.device,
                                            out.arguments, state_.memory, out.diagnostics, shadow_state,
                                            state_.spinning[queue.device]},
                                           state_, *out.record, parents, hazards);
            if (!state_.commands.is_known(out.record->queue))
                out.diagnostics.skip({"data races were not checked", "its queue may have untracked commands"});
        } else {
            out.transfer.emplace(command, *out.record);
            out.transfer->check(*out.record, state_.memory, hazards, out.diagnostics);
        }
        // A rejected command is absent from the dependency graph, which must not cause a false data race in the next
        // one.
        if (out.diagnostics.rejects_command())
            for (const history::record& parent : parents) state_.commands.observe(*parent);
    }

    void record_command(pending_command& command, cl_event event) {
        internal_failure failed;
        if (command.diagnostics.rejects_command()) command.record->accesses.clear();
        if (command.transfer) command.transfer->update_state(*command.record, state_.memory);
        // For a launch, a marker represents the untracked commands before it. Any other command represents them itself.
        const bool may_wait_for_host =
            command.transfer ? !state_.commands.is_known(command.record->queue) : command.launch.may_wait_for_host;
        state_.commands.add(command.record, command.queue, command.kind == CL_COMMAND_BARRIER, may_wait_for_host, event,
                            failed);
        if (command.launch.may_hold_device) state_.spinning[command.record->device].add_unless_ended(event, failed);
        if (failed.has_error()) discard_tracking(failed);
    }

    report* report_;
    const object_tables* objects_;
    std::mutex mutex_;
    notification_queue notifications_;
    check_state state_;
    launch_log launch_log_;
};

} // namespace detail::layer
CLX_DETAIL_END
