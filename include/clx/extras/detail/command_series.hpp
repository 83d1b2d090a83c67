// The wait lists of a call that consists of several commands, such as a sort or a replay.
#pragma once

#include <clx/command.hpp>
#include <clx/config.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/extras/detail/submission_access.hpp>
#include <clx/queue.hpp>

#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

/// Provides a submission for each command of one call, so that they run sequentially and fail together. It follows the
/// rules of command::expect_parts, which documents the reasons.
class command_series {
public:
    /// The commands wait for the events of `target`, and for `prerequisite` unless that is empty.
    explicit command_series(const submission& target, event prerequisite = {}) noexcept
        : submission_(&target), prerequisite_(std::move(prerequisite)),
          // Recorded commands have no events. Their replay keeps them in order.
          is_chained_(is_out_of_order(target.queue()) && !is_recording(target.queue())),
          repeats_waits_(!is_chained_ && access<submission>::waits_may_fail(target.waits_only().after(prerequisite_))) {
    }

    /// Returns the submission for a command before the last. An event costs microseconds on a GPU, so it signals one
    /// only if the queue would not keep the order.
    [[nodiscard]] submission next() noexcept {
        return is_chained_ ? make_submission().signal(previous_) : make_submission();
    }

    /// Returns the submission for the last command, which signals the caller's event if there is one.
    [[nodiscard]] submission last() noexcept {
        event* const signal_event = access<submission>::get_signal_event(*submission_);
        return signal_event != nullptr ? make_submission().signal(*signal_event) : make_submission();
    }

    /// Replaces last() when the last command's event is needed in `last_event`. finish() must follow.
    [[nodiscard]] submission last(event& last_event) noexcept { return make_submission().signal(last_event); }

    /// Signals the caller's event, if there is one, after last(last_event).
    status finish(const event& last_event) noexcept {
        if (access<submission>::get_signal_event(*submission_) == nullptr) return {};
        previous_ = {};
        return submit_fence(is_chained_ ? last().after(last_event) : last(), marker_operation);
    }

private:
    /// Returns a submission with the wait list of the next command.
    [[nodiscard]] submission make_submission() noexcept {
        if (std::exchange(has_started_, true) && !repeats_waits_)
            return submission(submission_->queue(), submission_->where()).after(previous_);
        return submission_->waits_only().after(prerequisite_);
    }

    const submission* submission_;
    event prerequisite_;
    /// The latest command, on an out-of-order queue.
    event previous_;
    bool is_chained_;
    bool repeats_waits_;
    bool has_started_ = false;
};

} // namespace detail
CLX_DETAIL_END
