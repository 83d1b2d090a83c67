// A queue wrapper whose commands are recorded instead of enqueued.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/recorded_step.hpp>

#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

class recorder : enqueue_hook {
public:
    recorder() noexcept : enqueue_hook{&record_command, true} {}
    recorder(const recorder&) = delete;
    recorder& operator=(const recorder&) = delete;
    /// The caller may have kept a share of the wrapper.
    ~recorder() {
        if (queue_) handle_access::get_metadata(queue_).state->hook = nullptr;
        if (!target_) return;
        queue_state::recorded_queue = outer_recorded_queue_;
        adjust_recording_count(-1);
    }

    result<void> open(const clx::queue& target_queue, source_location location) {
        CLX_TRY_ASSIGN(const context queue_context, target_queue.context(location));
        queue_metadata& wrapper_metadata = handle_access::get_metadata(queue_);
        CLX_DETAIL_TRY(wrapper_metadata.open(queue_context, target_queue.device(),
                                             handle_access::get_metadata(target_queue).properties, location));
        CLX_DETAIL_TRY(handle_access::get_reference(queue_).retain(target_queue.get(), location));
        wrapper_metadata.state->hook = this;
        target_ = handle_access::get_metadata(target_queue).state;
        adjust_recording_count(1);
        outer_recorded_queue_ = std::exchange(queue_state::recorded_queue, &*target_);
        return {};
    }

    [[nodiscard]] const clx::queue& get_queue() const noexcept { return queue_; }

    /// Fails the recording of `target` with `reason`, for a call that detects that it cannot be recorded.
    static error fail_recording(const submission& target, const char* reason) noexcept {
        auto& self = static_cast<recorder&>(*handle_access::get_metadata(target.queue()).state->hook);
        error recording_error(fail(CL_INVALID_OPERATION, target.where(), "this call cannot be recorded: %s", reason));
        if (self.first_error_) self.first_error_ = recording_error;
        return recording_error;
    }

    /// Returns the steps, or the first error of a command, even if the caller discarded that command's result.
    result<std::vector<recorded_step>> finish() noexcept {
        CLX_TRY(std::move(first_error_));
        return std::move(steps_);
    }

private:
    /// Adds `delta` to the recordings of `target_`, whose launches take the fast path only while there is none.
    void adjust_recording_count(int delta) const noexcept {
        queue_state& state = *target_;
        const scoped_lock lock(state.recording_mutex);
        state.recording_count += delta;
        atomic_store(state.fast_key, state.recording_count == 0 && state.raw != nullptr ? state.device_key : -1);
    }

    result<void> add_step(const command& submitted, const operation& op) {
        if (const char* const reason = get_unrecordable_reason(submitted, op))
            return fail(CL_INVALID_OPERATION, submitted.where(), "the command cannot be recorded: %s", reason);
        // A replay runs the steps sequentially, so a fence has no effect.
        if (op.kind == CL_COMMAND_MARKER || op.kind == CL_COMMAND_BARRIER) return {};
        CLX_TRY_ASSIGN(recorded_step step, record_step(op, submitted.where()));
        steps_.push_back(std::move(step));
        return {};
    }

    static status record_command(enqueue_hook& base, command& submitted, const operation& op) noexcept {
        auto& self = static_cast<recorder&>(base);
        const result<void> add_result =
            catch_bad_alloc(submitted.where(), [&] { return self.add_step(submitted, op); });
        if (add_result) return {};
        if (self.first_error_) self.first_error_ = add_result;
        return make_failure(add_result.error().code(), add_result.error().explanation(), submitted.where());
    }

    clx::queue queue_;
    /// The queue that `queue_` wraps. It rejects this thread's commands during the recording.
    shared<queue_state> target_;
    const queue_state* outer_recorded_queue_ = nullptr;
    std::vector<recorded_step> steps_;
    result<void> first_error_;
};

} // namespace detail
CLX_DETAIL_END
