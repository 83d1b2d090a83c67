// Events that may be waiting for the host. The check must wait for one only with a timeout. The host's actions before
// it completes the event are unknown, so dependent commands get no diagnostics.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <set>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct blocking_event {
    owned<cl_event> event;
    /// It is not a user event and no wait for it has timed out, so it is probably only slow.
    bool is_waitable = false;

    [[nodiscard]] bool has_ended() const noexcept {
        cl_int state = CL_QUEUED;
        return read_status(event.get(), state) == CL_SUCCESS && state <= CL_COMPLETE;
    }

    /// Waits for at most two seconds.
    [[nodiscard]] bool wait_with_timeout() noexcept {
        is_waitable = false;
        return wait_for_event(event.get(), std::chrono::seconds(2));
    }
};

/// The blocking events that one command depends on.
class blocking_event_set {
public:
    void add(std::shared_ptr<blocking_event> blocker) { events_.insert(std::move(blocker)); }

    void add_unless_ended(cl_event raw, internal_failure& failed) {
        blocking_event blocker;
        if (!failed.record_result(blocker.event.retain(raw, {}), "clRetainEvent") || blocker.has_ended()) return;
        blocker.is_waitable =
            failed.query<cl_command_type>({query_kind::event, raw}, CL_EVENT_COMMAND_TYPE) != CL_COMMAND_USER;
        add(std::make_shared<blocking_event>(std::move(blocker)));
    }

    void inherit(blocking_event_set& parent) {
        if (parent.has_pending()) events_.insert(parent.events_.begin(), parent.events_.end());
    }

    /// Replaces a large set with `command_event`, whose command depends on all of its events.
    void shorten(cl_event command_event, internal_failure& failed) {
        constexpr std::size_t max_event_count = 16;
        if (events_.size() <= max_event_count) return;
        blocking_event blocker{{}, are_all_waitable()};
        if (failed.record_result(blocker.event.retain(command_event, {}), "clRetainEvent"))
            events_ = {std::make_shared<blocking_event>(std::move(blocker))};
    }

    void remove_ended() {
        std::erase_if(events_, [](const std::shared_ptr<blocking_event>& blocker) { return blocker->has_ended(); });
    }

    /// Removes the events that have ended, and adds the entries for `event` to `out`.
    void collect_pending(cl_event event, std::set<const blocking_event*>& out) {
        remove_ended();
        for (const std::shared_ptr<blocking_event>& pending : events_)
            if (pending->event.get() == event) out.insert(pending.get());
    }

    [[nodiscard]] bool has_pending() {
        remove_ended();
        return !events_.empty();
    }

    /// The same, after a wait for those that are probably only slow.
    [[nodiscard]] bool has_pending_after_wait() {
        if (!has_pending()) return false;
        return !are_all_waitable() || !std::all_of(events_.begin(), events_.end(),
                                                   [](const auto& blocker) { return blocker->wait_with_timeout(); });
    }

private:
    [[nodiscard]] bool are_all_waitable() const noexcept {
        return std::all_of(events_.begin(), events_.end(), [](const auto& blocker) { return blocker->is_waitable; });
    }

    std::set<std::shared_ptr<blocking_event>> events_;
};

} // namespace detail::layer
CLX_DETAIL_END
