// The private state of a submission, for the extras that record, replay or reorder commands.
#pragma once

#include <clx/config.hpp>
#include <clx/queue.hpp>

CLX_DETAIL_BEGIN
namespace detail {

template <>
struct access<submission> {
    /// Whether an event in the wait list can fail by itself: see event_metadata::trusted_queue.
    static bool waits_may_fail(const submission& target) noexcept {
        return (target.flags_ & submission::has_fallible_event) != 0;
    }

    /// Whether the wait list has a command of `queue`.
    static bool waits_for_queue(const submission& target, cl_command_queue queue) noexcept {
        for (cl_uint i = 0; i < target.count_; ++i) {
            const wait_entry entry = target.get_waits()[i];
            cl_command_queue event_queue =
                entry.is_raw() ? nullptr : handle_access::get_metadata(entry.get_event()).raw_queue;
            if (entry.is_raw())
                discard(query_value({query_kind::event, entry.get_raw()}, CL_EVENT_COMMAND_QUEUE, event_queue, {}));
            if (event_queue == queue) return true;
        }
        return false;
    }

    /// Returns the event that the caller passed to signal(), or null.
    static event* get_signal_event(const submission& target) noexcept { return target.signal_; }

    /// Returns a copy of `target` whose call site is `location`.
    static submission relocate(const submission& target, source_location location) noexcept {
        submission relocated = target.forward();
        relocated.location_ = location;
        return relocated.forward();
    }
};

} // namespace detail
CLX_DETAIL_END
