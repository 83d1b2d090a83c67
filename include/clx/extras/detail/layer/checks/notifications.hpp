// State changes between commands, queued until the checker's mutex is free. They may be posted from a driver's
// callback, which must not wait for a check that may in turn be waiting for that driver.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/state/command.hpp>

#include <memory>
#include <mutex>
#include <utility>
#include <variant>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

namespace notifications {

struct queue_created {
    cl_command_queue queue;
    queue_entry entry;
    bool is_in_order;
    /// False if it may have commands that the layer has not seen.
    bool is_tracked;
};

struct queue_released {
    cl_command_queue queue;
};

/// The host has waited for all commands of the queue.
struct queue_finished {
    cl_command_queue queue;
};

/// The host has learnt that a command has ended.
struct event_ended {
    std::shared_ptr<event_entry> event;
};

struct memory_created {
    cl_mem root;
    byte_range uninitialized;
};

/// The root's contents may change in ways that the layer does not see.
struct memory_untracked {
    cl_mem root;
};

struct memory_released {
    cl_mem root;
};

/// The driver has accepted a command that was not checked.
struct command_unchecked {
    cl_command_queue queue;
    owned<cl_event> event;
    std::vector<std::shared_ptr<event_entry>> waits;
    /// The memory that it may use. If `may_use_all` is set, that is any memory, and it may wait for any command.
    std::vector<cl_mem> roots;
    bool may_use_all;
};

/// The program has looked up an extension function that enqueues commands or sets arguments, and that the layer cannot
/// intercept.
struct interception_lost {
    bool includes_arguments;
};

} // namespace notifications

using notification =
    std::variant<notifications::queue_created, notifications::queue_released, notifications::queue_finished,
                 notifications::event_ended, notifications::memory_created, notifications::memory_untracked,
                 notifications::memory_released, notifications::command_unchecked, notifications::interception_lost>;

class notification_queue {
public:
    /// Queues `posted`. Returns whether the backlog should be processed soon.
    bool post(notification posted) {
        const std::scoped_lock lock(mutex_);
        notifications_.push_back(std::move(posted));
        return notifications_.size() > 4096;
    }

    /// Records that a state change was missed because of the internal failure `failed`.
    void post_failure(const internal_failure& failed) noexcept {
        const std::scoped_lock lock(mutex_);
        failure_.record_result(failed.code, failed.function);
        has_new_failure_ = true;
    }

    /// Returns the process's first failure.
    [[nodiscard]] internal_failure get_failure() noexcept {
        const std::scoped_lock lock(mutex_);
        return failure_;
    }

    bool take_new_failure() noexcept {
        const std::scoped_lock lock(mutex_);
        return std::exchange(has_new_failure_, false);
    }

    std::vector<notification> take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(notifications_, {});
    }

private:
    std::mutex mutex_;
    std::vector<notification> notifications_;
    internal_failure failure_;
    bool has_new_failure_ = false;
};

} // namespace detail::layer
CLX_DETAIL_END
