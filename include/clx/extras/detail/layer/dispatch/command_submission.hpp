// Takes every intercepted command through the same steps: validation, the check, the driver and the trace.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/call_site.hpp>
#include <clx/extras/detail/layer/dispatch/registration.hpp>
#include <clx/extras/detail/layer/state/validation.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// One command, from its check until its last part is enqueued. Only a launch that the core has split has several.
class command_submission {
public:
    command_submission(session& active_session, const intercepted_command& command)
        : session_(&active_session), command_(command) {
        if (command.launch == nullptr) return;
        launch_ = *command.launch;
        command_.launch = &launch_;
        remaining_parts_ = launch_.parts.size();
    }
    command_submission(const command_submission&) = delete;
    command_submission& operator=(const command_submission&) = delete;
    ~command_submission() = default;

    /// Returns an error if the check rejects the command.
    cl_int check() {
        command_.call_site = get_call_site();
        is_internal_ = current_thread.annotation != nullptr && current_thread.annotation->is_internal;
        checker* const active_checker = session_->get_checker();
        const bool is_valid = active_checker != nullptr && validate_command(command_, session_->get_objects());
        const bool is_checked = is_valid && command_.unknown_function == nullptr && checker::may_lock();
        const cl_int code = is_checked ? active_checker->begin_command(command_, checked_) : CL_SUCCESS;
        if (tracer* const active_tracer = session_->get_tracer()) start_time_ = active_tracer->get_host_time();
        is_valid_ = is_valid;
        return code;
    }

    /// The driver's blocking flag. A checked command is waited for only after the checker's mutex is released, since it
    /// may depend on another thread's next command.
    [[nodiscard]] cl_bool get_blocking_flag() const noexcept {
        return command_.is_blocking && !checked_ ? CL_TRUE : CL_FALSE;
    }

    [[nodiscard]] bool has_remaining_parts() const noexcept { return remaining_parts_ != 0; }

    /// Takes the driver's `code` and `event` for the next part, and returns the code for the program. On success the
    /// event goes to `event_out`, unless that is null.
    cl_int add_part(cl_int code, owned<cl_event> event, cl_event* event_out) noexcept {
        if (code != CL_SUCCESS) {
            abandon();
            return code;
        }
        const bool is_last = --remaining_parts_ == 0;
        std::shared_ptr<event_entry> entry;
        if (session_->get_checker() != nullptr && command_.target && (event_out != nullptr || command_.is_blocking))
            session_->run_guarded(
                [&] { entry = std::make_shared<event_entry>(event_entry{command_.target->context, {}}); });
        if (is_last) {
            const bool must_wait = command_.is_blocking && checked_;
            if (!session_->run_guarded([&] { code = finish(event.get(), entry.get()); })) code = CL_OUT_OF_HOST_MEMORY;
            checked_.reset();
            // Even after a failure the program's memory must be free when a blocking call returns.
            const cl_int waited = must_wait ? api::clWaitForEvents(1, event.get_address()) : CL_SUCCESS;
            if (code == CL_SUCCESS) code = waited;
            if (command_.is_blocking) session_->run_guarded([&] { notify_wait(entry); });
        } else {
            if (first_event_.get() == nullptr) first_event_ = retain_event(event.get());
            last_event_ = retain_event(event.get());
        }
        if (code != CL_SUCCESS || event_out == nullptr) return code;
        if (entry) session_->run_guarded([&] { session_->get_objects().events.add(event.get(), entry); });
        *event_out = event.detach();
        return code;
    }

    /// Ends a command of which no further part will be enqueued.
    void abandon() noexcept {
        remaining_parts_ = 0;
        session_->run_guarded([&] { finish(last_event_.get(), nullptr); });
        checked_.reset();
    }

private:
    /// `event` is null if the driver has rejected the command.
    cl_int finish(cl_event event, event_entry* entry) {
        checker* const active_checker = session_->get_checker();
        if (event == nullptr) return checked_ ? active_checker->end_command(*checked_, nullptr, nullptr) : CL_SUCCESS;
        if (!checked_) register_if_unknown(*session_, command_.queue);
        if (tracer* const active_tracer = session_->get_tracer(); active_tracer != nullptr && !is_internal_)
            active_tracer->add(command_, start_time_, first_event_.get() != nullptr ? first_event_.get() : event,
                               event);
        if (checked_) return active_checker->end_command(*checked_, event, entry);
        if (active_checker != nullptr) report_unchecked(*active_checker, event);
        return CL_SUCCESS;
    }

    void notify_wait(const std::shared_ptr<event_entry>& entry) const {
        if (entry) session_->get_checker()->post(notifications::event_ended{entry});
        if (tracer* const active_tracer = session_->get_tracer()) active_tracer->notify_wait();
    }

    void report_unchecked(checker& active_checker, cl_event event) const {
        notifications::command_unchecked unchecked{command_.queue,
                                                   retain_event(event),
                                                   command_.wait_entries,
                                                   {},
                                                   !is_valid_ || command_.unknown_function != nullptr};
        for (const memory_operand* const operand : {&command_.from, &command_.to})
            if (operand->entry) unchecked.roots.push_back(operand->entry->region.root);
        report& out = session_->get_report();
        if (command_.launch != nullptr) {
            unchecked.may_use_all |= !add_argument_roots(unchecked.roots);
            const char* const reason = is_valid_ && event_callback::is_running()
                                           ? "it is launched from a callback"
                                           : "its local size may be invalid, or it uses an untracked object";
            out.add_command(
                "kernel '" + query_string_or_empty({query_kind::kernel, launch_.kernel}, CL_KERNEL_FUNCTION_NAME) + "'",
                true, command_.call_site, {{skipped_check::everything, reason}});
        }
        const std::string name = command_.launch != nullptr ? "launch" : get_command_name(command_.kind);
        if (unchecked.may_use_all)
            out.add_unknown_command(command_.unknown_function != nullptr ? command_.unknown_function
                                                                         : name + " with an unknown object or region");
        active_checker.post(std::move(unchecked));
    }

    /// Returns false if the launch's arguments are not known.
    bool add_argument_roots(std::vector<cl_mem>& roots) const {
        if (!launch_.entry) return false;
        const std::scoped_lock lock(launch_.entry->values_mutex);
        const parameter unknown_parameter;
        for (const argument_value& value : launch_.entry->arguments) {
            if (value.origin == argument_value::source::unset) return false;
            launch_argument argument{0, &unknown_parameter, argument_kind::unknown, {}, &value, {}};
            classify_argument(argument, session_->get_objects());
            roots.push_back(argument.region.root);
        }
        return true;
    }

    session* session_;
    intercepted_command command_;
    launch_call launch_;
    std::size_t remaining_parts_ = 1;
    bool is_valid_ = false;
    bool is_internal_ = false;
    cl_ulong start_time_ = 0;
    /// Null unless the command is being checked.
    std::unique_ptr<checker::pending_command> checked_;
    /// Of the earlier parts.
    owned<cl_event> first_event_;
    owned<cl_event> last_event_;
};

/// Ends the calling thread's split launch, if the core has abandoned its remaining parts.
inline void abandon_split_launch() noexcept {
    const std::unique_ptr<command_submission> submission(std::exchange(current_thread.split_launch, nullptr));
    const layer_scope scope;
    if (submission) submission->abandon();
}

/// Returns the submission that the next part belongs to, or null after setting `code`.
inline std::unique_ptr<command_submission> begin_submission(session& active_session, const intercepted_command& command,
                                                            cl_int& code) noexcept {
    std::unique_ptr<command_submission> submission;
    if (command.launch != nullptr && command.launch->annotation != nullptr)
        submission.reset(std::exchange(current_thread.split_launch, nullptr));
    if (submission) return submission;
    code = CL_OUT_OF_HOST_MEMORY;
    active_session.run_guarded([&] {
        submission = std::make_unique<command_submission>(active_session, command);
        code = submission->check();
    });
    return code == CL_SUCCESS ? std::move(submission) : nullptr;
}

/// `enqueue(blocking, event)` makes the driver's call with those two arguments in place of the program's.
template <std::invocable<cl_bool, cl_event*> Enqueue>
cl_int submit_command(session& active_session, const intercepted_command& command, Enqueue enqueue) noexcept {
    cl_int code = CL_SUCCESS;
    std::unique_ptr<command_submission> submission = begin_submission(active_session, command, code);
    if (!submission) return code;
    cl_event event = nullptr;
    code = enqueue(submission->get_blocking_flag(), &event);
    code = submission->add_part(code, owned<cl_event>(code == CL_SUCCESS ? event : nullptr), command.event_out);
    if (submission->has_remaining_parts()) current_thread.split_launch = submission.release();
    return code;
}

} // namespace detail::layer
CLX_DETAIL_END
