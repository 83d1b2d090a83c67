/// \file
/// Host memory that a transfer is still using.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/event.hpp>

#include <concepts>
#include <utility>

CLX_DETAIL_BEGIN

/// Owns the host memory of an asynchronous transfer. It waits for the transfer before it is destroyed or assigned to,
/// so the status of a user event that blocks the transfer must be set first.
template <std::movable T>
class pending {
public:
    /// An empty object, without a transfer.
    pending() = default;
    /// Owns `memory` until `transfer_event` has ended. Moving a `T` must preserve its elements' addresses, as for a
    /// vector.
    pending(T&& memory, clx::event&& transfer_event) noexcept
        : memory_(std::move(memory)), event_(std::move(transfer_event)) {}
    /// Leaves `other` empty.
    pending(pending&& other) noexcept = default;
    /// Waits for this transfer, then takes that of `other`.
    pending& operator=(pending&& other) noexcept {
        if (this == &other) return *this;
        wait_for_transfer();
        memory_ = std::move(other.memory_);
        event_ = std::move(other.event_);
        return *this;
    }
    ~pending() { wait_for_transfer(); }

    /// True unless empty.
    explicit operator bool() const noexcept { return static_cast<bool>(event_); }

    /// The transfer's event, for `after`, `status` or timing.
    [[nodiscard]] const clx::event& event() const noexcept { return event_; }

    /// Waits for the transfer and returns the memory, which leaves this object empty. It is an error if the transfer
    /// failed.
    result<T> get(source_location location = source_location::current()) {
        if (!*this)
            return detail::fail(CL_INVALID_EVENT, location,
                                "the pending transfer is empty: it was moved from, or get() has been called");
        CLX_TRY(event_.wait(location));
        event_ = clx::event();
        return std::move(memory_);
    }

private:
    void wait_for_transfer() noexcept {
        if (event_) detail::discard(event_.wait_for_driver({}));
    }

    T memory_{};
    clx::event event_;
};

CLX_DETAIL_END
