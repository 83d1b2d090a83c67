// The thread-local state of a running event callback.
#pragma once

#include <clx/config.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Exists while a thread runs an event's callback. Rusticl and clvk hold the event's lock meanwhile, so querying its
/// status, or waiting for it, would deadlock. clx returns the status that the callback received instead.
class event_callback {
public:
    CLX_DETAIL_HOT event_callback(cl_event event, cl_int status) noexcept
        : event_(event), status_(status), outer_(innermost) {
        innermost = this;
    }
    event_callback(const event_callback&) = delete;
    event_callback& operator=(const event_callback&) = delete;
    CLX_DETAIL_HOT ~event_callback() { innermost = outer_; }

    /// Returns the status of `event` if this thread is inside its callback, or else null. Callbacks can be nested.
    CLX_DETAIL_HOT static const cl_int* find_status(const void* event) noexcept {
        for (const event_callback* frame = innermost; frame != nullptr; frame = frame->outer_)
            if (frame->event_ == event) return &frame->status_;
        return nullptr;
    }

    CLX_DETAIL_HOT static bool is_running() noexcept { return innermost != nullptr; }

private:
    static inline thread_local const event_callback* innermost = nullptr;
    cl_event event_;
    cl_int status_;
    const event_callback* outer_;
};

} // namespace detail
CLX_DETAIL_END
