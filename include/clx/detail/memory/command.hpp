// The single path by which commands reach the driver: submit() handles the wait list, enqueues and signals.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/layer_interface.hpp>
#include <clx/detail/driver/operation.hpp>
#include <clx/detail/memory/allocation_state.hpp>
#include <clx/event.hpp>
#include <clx/queue.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Determines when the call that submits a command returns. By default it returns immediately.
struct completion_mode {
    /// The call returns after the command has ended.
    bool is_blocking = false;
    /// The call returns immediately, but flushes the queue and stores the command's event here, for a clx::pending.
    event* pending = nullptr;
    /// With `is_blocking`: the caller relies on the data, so any unreported failure of the queue is an error.
    bool reports_failures = false;
};

inline constexpr completion_mode blocking{true};
inline constexpr completion_mode blocking_read{true, nullptr, true};

/// Returns the allocation of one side of an operation, or null for host memory.
allocation_state* get_allocation(const memory_box& side) noexcept;

/// Returns the bytes of its allocation that `side` covers.
byte_region get_region(const memory_box& side) noexcept;

/// check_mappings() for one side of an operation.
status check_side_mappings(const memory_box& side, bool is_write, source_location location) noexcept;

/// Rejects an empty queue, and an object that is empty (a null `context`) or belongs to another context than the queue
/// of `target`. Not every driver does.
status check_use(const submission& target, cl_context context, const char* object_name) noexcept;

/// Enqueues `op`, whose objects and bounds the caller has validated. An operation on 0 bytes, which PoCL would reject,
/// still waits and signals. It throws only what the operation's own function throws.
status submit(const submission& target, const operation& op, completion_mode mode = {});

/// submit() for an operation that needs more state than its fields hold: `enqueue(command)` makes its calls.
template <callable<command&> Enqueue>
status submit(const submission& target, operation op, completion_mode mode, Enqueue enqueue) {
    op.details = &enqueue;
    op.enqueue = [](command& cmd, const operation& self) -> status {
        return (*static_cast<Enqueue*>(self.details))(cmd);
    };
    return submit(target, op, mode);
}

/// Whether `target_queue` records its commands instead of passing them to the driver.
CLX_DETAIL_HOT inline bool is_recording(const queue& target_queue) noexcept {
    return handle_access::get_metadata(target_queue).state->is_recording();
}

CLX_DETAIL_HOT inline bool is_out_of_order(const queue& target_queue) noexcept {
    return (handle_access::get_metadata(target_queue).properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

/// Whether a command that waits for `wait_count` events is certain to end after all earlier commands of `target_queue`.
/// A command that depends on a failed event, directly or not, can end before them.
CLX_DETAIL_HOT inline bool is_last_to_complete(const queue& target_queue, cl_uint wait_count) noexcept {
    return wait_count == 0 && !is_out_of_order(target_queue) &&
           handle_access::get_metadata(target_queue).state->dependencies->is_empty();
}

/// The blocking flag of a clEnqueue call. submit() does the blocking, unless command::take_blocking_flag delegates it.
inline constexpr cl_bool not_blocking = CL_FALSE;

/// The state of a command during submit(). An operation's function receives it, and makes any number of clEnqueue
/// calls, the command's parts, with CLX_DETAIL_ENQUEUE.
class command {
public:
    CLX_DETAIL_HOT command(const submission& target, completion_mode mode) noexcept
        : submission_(&target), mode_(mode) {}
    command(const command&) = delete;
    command& operator=(const command&) = delete;
    CLX_DETAIL_NOINLINE ~command() = default;

    /// The first half of submit(): flushes the queues that the command waits for, and rejects an event that has already
    /// failed, on which PoCL hangs. The driver may run callbacks during this call.
    status check_waits() noexcept;
    /// The second half of submit(). The layer receives `annotation` if `op` is a launch.
    status run(const operation& op, const launch_annotation* annotation = nullptr);

    /// Call before the first part, for each `allocation` that the command uses besides its operation's `from` and `to`.
    status prepare_use(allocation_state& allocation) noexcept;
    /// Call after each part, for each of those allocations.
    status add_use(allocation_state& allocation) const noexcept;

    /// Whether the call waits for the command, or returns a clx::pending.
    [[nodiscard]] CLX_DETAIL_HOT bool is_awaited() const noexcept {
        return mode_.is_blocking || mode_.pending != nullptr;
    }
    /// Makes the call wait for the command. An enqueue_hook uses it.
    CLX_DETAIL_HOT void set_blocking() noexcept { mode_.is_blocking = true; }

    [[nodiscard]] CLX_DETAIL_HOT const submission& get_submission() const noexcept { return *submission_; }
    [[nodiscard]] CLX_DETAIL_HOT const clx::queue& get_queue() const noexcept { return *submission_->queue_; }
    [[nodiscard]] CLX_DETAIL_HOT source_location where() const noexcept { return submission_->location_; }
    [[nodiscard]] CLX_DETAIL_HOT cl_command_queue get_raw_queue() const noexcept { return submission_->queue_->get(); }
    [[nodiscard]] CLX_DETAIL_HOT const queue_metadata& get_queue_metadata() const noexcept {
        return handle_access::get_metadata(*submission_->queue_);
    }

    /// Call before the first of several parts. They then run sequentially on any queue, and if an event that the
    /// command waits for fails, none of them runs. The wait lists depend on the queue:
    /// - On an in-order queue each part waits for the caller's events. Intel's runtime and Rusticl skip a command that
    ///   waits for a failed event, but run the later ones.
    /// - On an out-of-order queue each part waits only for the previous one. Intel's runtime propagates a failure along
    ///   such a chain, and crashes if it reaches one command by two paths.
    CLX_DETAIL_HOT void expect_parts() noexcept {
        is_chained_ = is_out_of_order(submission_->queue());
        needs_event_ |= is_chained_;
    }
    /// Makes the following parts create an event, even if the caller has requested none.
    CLX_DETAIL_HOT void require_event() noexcept { needs_event_ = true; }
    /// Returns the blocking flag for a read, write or map of one part. It is set only if the driver is faster with it
    /// and no event is needed: none is signalled, and no user event or adopted one precedes the command.
    cl_bool take_blocking_flag() noexcept;

    // The last three arguments of the next clEnqueue call.
    [[nodiscard]] CLX_DETAIL_HOT cl_uint get_wait_count() const noexcept { return wait_count_; }
    [[nodiscard]] CLX_DETAIL_HOT const cl_event* get_waits() const noexcept { return waits_; }
    [[nodiscard]] CLX_DETAIL_HOT cl_event* get_event_output() noexcept { return needs_event_ ? &next_event_ : nullptr; }

    /// Processes the `code` that the clEnqueue call `function` returned.
    status finish_part(cl_int code, const char* function) noexcept;

    /// Adds the part that was just enqueued to `users`. require_event() must precede the part. The operation's `from`
    /// and `to` need neither call.
    status add_to_list(command_list& users) const noexcept;
    /// Frees `memory` with operator delete once the part that was just enqueued has ended. Use it for a list that the
    /// driver reads only when the command runs. require_event() must precede the part.
    status free_on_completion(void* memory) noexcept;

    /// Whether the wait list needs no validation and no heap storage, so that a launch can use enqueue_fast_path().
    CLX_DETAIL_HOT static bool has_trivial_wait_list(const submission& target) noexcept {
        return target.flags_ == 0 && target.count_ <= submission::local_count;
    }

    /// The fast path's replacement for submit(): calls `enqueue(queue, wait_count, wait_list, event)`, and signals.
    template <callable<cl_command_queue, cl_uint, const cl_event*, cl_event*> Enqueue>
    CLX_DETAIL_HOT static cl_int enqueue_fast_path(const submission& target, Enqueue enqueue) noexcept {
        // A copy, so that the submission need not be in memory.
        cl_event waits[submission::local_count];
        for (cl_uint i = 0; i < target.count_; ++i) waits[i] = target.local_[i].get_event().get();
        const cl_event* const wait_list = target.count_ != 0 ? waits : nullptr;
        if (target.signal_ == nullptr) return enqueue(target.queue_->get(), target.count_, wait_list, nullptr);
        cl_event raw_event = nullptr;
        const cl_int code = enqueue(target.queue_->get(), target.count_, wait_list, &raw_event);
        return code == CL_SUCCESS ? assign_fast_path_event(*target.signal_, *target.queue_, raw_event) : code;
    }

private:
    /// Polls `wait_event`, which is in the wait list, and adds it to `dependencies_` unless it has completed.
    /// `is_same_queue` is true if clx enqueued its command on this command's queue.
    status check_wait(cl_event wait_event, const event_metadata& wait_metadata, bool is_same_queue) noexcept;
    /// Rejects a conflict of `side` with a mapping, and calls prepare_use() for its allocation.
    status prepare_side(const memory_box& side, bool is_write) noexcept;

    /// Calls the operation's function, or enqueues a marker if that enqueues nothing.
    status enqueue_parts();

    /// Stores the command's event in the caller's, and waits for it if the call blocks. A driver's blocking call or
    /// clFinish is insufficient: both can report success after a failed command.
    status complete() noexcept;
    /// Sets completion_mode::pending. On a failure the caller regains its memory, so this waits for the command first.
    status assign_pending_event() noexcept;
    /// Makes `signal_event` the owner of `raw_event`, and of `first_event` if the command has several parts.
    static cl_int assign_event(event& signal_event, const clx::queue& target_queue, cl_event raw_event,
                               cl_event first_event, const shared<dependency>& dependencies) noexcept;
    /// assign_event() for a command that has only the dependencies of its queue.
    static cl_int assign_fast_path_event(event& signal_event, const clx::queue& target_queue,
                                         cl_event raw_event) noexcept;

    /// Whether queue_state::skippable_commands must hold the command's event.
    [[nodiscard]] CLX_DETAIL_HOT bool must_hold_event() const noexcept {
        return may_be_skipped_ && !get_queue_metadata().state->device->quirks.skips_without_event;
    }

    status make_enqueue_error(cl_int code, const char* function) const noexcept;

    const submission* submission_;
    const operation* operation_ = nullptr;
    completion_mode mode_;

    /// An event in the wait list has not ended, and may yet fail.
    bool may_be_skipped_ = false;
    bool needs_event_ = false;
    bool has_started_ = false;
    /// take_blocking_flag() has left the wait to the driver.
    bool has_blocking_flag_ = false;
    const cl_event* waits_ = nullptr;
    cl_uint wait_count_ = 0;
    /// Each part waits for the one before it.
    bool is_chained_ = false;
    /// A side of the operation needs its users tracked.
    bool tracks_sides_ = false;
    /// The users of the mapping whose host memory the operation borrows, or null.
    command_list* borrowers_ = nullptr;

    /// The command's direct and indirect dependencies.
    shared<dependency> dependencies_;
    /// The subset that the command inherited from its queue.
    shared<dependency> inherited_;
    /// The queue needs an entry for `dependencies_`, because that is a strict superset of `inherited_`.
    bool needs_entry_ = false;
    shared<dependency> entry_;

    /// The raw events of the wait list.
    cl_event local_waits_[submission::local_count];
    array<cl_event> spilled_waits_;

    cl_event next_event_ = nullptr;
    owned<cl_event> first_event_;
    owned<cl_event> last_event_;
};

} // namespace detail
CLX_DETAIL_END

/// Enqueues one part of `command` with the OpenCL `function`. The other arguments go between the queue and the wait
/// list.
#define CLX_DETAIL_ENQUEUE(command, function, ...)                                                                     \
    (command).finish_part(::clx::detail::api::function((command).get_raw_queue(), __VA_ARGS__,                         \
                                                       (command).get_wait_count(), (command).get_waits(),              \
                                                       (command).get_event_output()),                                  \
                          #function)

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/memory/command.ipp>
#endif
