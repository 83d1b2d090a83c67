// A list of commands in flight, such as those that may still use memory which the driver does not keep alive for them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/access.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/driver/owned.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// It is thread-safe, and retains about as many events as there are commands in flight.
class command_list {
public:
    /// Retains `event` until its command has ended. If `completes_last`, the command ends after every earlier command
    /// of `queue`, so it may replace the latest entry.
    status retain_event(cl_event event, cl_command_queue queue, bool completes_last, source_location location) noexcept;

    /// Calls retain_event(), and on a failure waits for the command, so that the memory is safe in both cases.
    status add(cl_event event, cl_command_queue queue, bool completes_last, source_location location) noexcept;

    /// The fast path of add(), for a command that completes last. If the latest entry is from `queue`, it swaps `event`
    /// with that entry's, references included, and returns true.
    CLX_DETAIL_HOT bool exchange_latest(cl_event& event, cl_command_queue queue) noexcept {
        const scoped_lock lock(mutex_);
        if (count_ == 0) return false;
        entry& latest = entries_[count_ - 1];
        if (latest.queue.get() != queue) return false;
        const cl_event previous_event = latest.event.detach();
        latest.event.reset(event);
        event = previous_event;
        return true;
    }

    /// Waits for the commands, but not for those of the queue `excluded_queue`.
    status wait(cl_command_queue excluded_queue, source_location location) noexcept;

private:
    friend struct access<command_list>;

    struct entry {
        owned<cl_event> event;
        /// Retained for the wait, as by a clx::event.
        owned<cl_command_queue> queue;
    };

    /// If the list is full, empties the entries whose commands have ended.
    void clear_ended_entries() noexcept;

    recursive_mutex mutex_;
    array<entry> entries_;
    std::size_t count_ = 0;
};

} // namespace detail
CLX_DETAIL_END
