// Tracks the events that commands wait for, directly or not, because drivers do not reliably propagate a failure: AMD
// drops a wait for an event of the same queue, Intel's runtime runs a command that is chained to a skipped one, and
// clFinish reports nothing on any driver.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/driver/owned.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// A node of a directed acyclic graph. It represents `event`, if it has one, and all events that its children
/// represent. The same type serves as the cell of a list, with the element in `first` and the rest of the list in
/// `second`.
struct dependency {
    CLX_DETAIL_NOINLINE dependency() noexcept = default;
    dependency(const dependency&) = delete;
    dependency& operator=(const dependency&) = delete;
    /// Not recursive, since the graph is as deep as the queues are long.
    ~dependency();

    owned<cl_event> event;
    /// The children. They are released once all their events have ended.
    shared<dependency> first;
    shared<dependency> second;
    /// Guards the children. No driver call is made while it is held.
    recursive_mutex mutex;

    /// The status of an event that is known to have failed, or 0.
    counter failure;
    counter has_ended;
    /// Not 0 once the program has been given `failure` as an error or a status.
    counter is_reported;
    /// The id of the last dependency_resolver that expanded the node.
    counter visitor;

    /// `event` is a user event or an adopted one, which may never end.
    bool is_external = false;
    /// This node or a descendant is external.
    bool reaches_external = false;
    /// See driver_quirks::hides_failure.
    bool hides_failure = false;
    /// Of a queue's entry: its command waits for the commands of all older entries.
    bool covers_older_entries = false;
};

/// Replaces `root` by a new node whose children are `child` and the old `root`.
status push_dependency(shared<dependency>& root, const shared<dependency>& child, source_location location) noexcept;

/// Updates `failure` and `has_ended` in a graph by polling its events. It visits each unfinished node once.
class dependency_resolver {
public:
    CLX_DETAIL_HOT dependency_resolver() noexcept = default;

    /// `root` may be empty.
    status resolve(const shared<dependency>& root, source_location location) noexcept;

    /// The number of visited nodes that have not ended.
    std::size_t pending_count = 0;
    /// A list of the visited nodes whose external event has not ended.
    shared<dependency> blockers;

private:
    status evaluate(const shared<dependency>& shared_node, const shared<dependency> (&children)[2],
                    source_location location) noexcept;

    atomic_word id_ = 0;
};

/// For a command that has ended, and whose node is `root`, which may be empty: sets `failure` to the status of a failed
/// event that it waited for, or leaves it unchanged. The failure then counts as reported.
status take_failure(const shared<dependency>& root, cl_int& failure, source_location location) noexcept;

/// For a command whose node is `root`: returns `wait_result`, from the wait for its event, or if that is a success, an
/// error for the failure that take_failure() finds.
status add_dependency_failure(status wait_result, const shared<dependency>& root, source_location location) noexcept;

/// The error for a command that did not complete because an event ended with the status `failure`.
status make_dependency_error(cl_int failure, source_location location) noexcept;

extern "C" {
/// The number of user events that event::set_status has failed.
CLX_DETAIL_PER_PROCESS atomic_word clx_detail_failed_event_count = 0;
}

/// The dependencies of the commands of one raw queue. All wrappers of the queue share it.
class queue_dependencies {
public:
    /// True if no command waits for an unfinished event, and no failure is unreported.
    [[nodiscard]] CLX_DETAIL_HOT bool is_empty() const noexcept { return has_entries_.load() == 0; }

    /// Returns what a new command inherits from the earlier ones: in an in-order queue from all of them, and otherwise
    /// from the last barrier. A failure that has been reported is not inherited.
    shared<dependency> get_inherited() noexcept;

    /// Sets `root` to what all earlier commands wait for.
    status join_entries(shared<dependency>& root, source_location location) noexcept;

    /// Allocates the `entry` that add_entry() needs for a command whose node is `root`.
    status prepare_entry(const shared<dependency>& root, shared<dependency>& entry, source_location location) noexcept;

    /// Adds the entry of an enqueued command. If later commands wait for that one, `inherited` points to what it got
    /// from get_inherited(); the entry's node then also gains what other threads have added since.
    void add_entry(const shared<dependency>& entry, const shared<dependency>* inherited) noexcept;

    /// Polls the entries with `resolver`, and drops those that have ended and have no unreported failure. If `failure`
    /// is not null, it gets the status of a failure that has not been reported, and every such failure then counts as
    /// reported.
    status update(dependency_resolver& resolver, cl_int* failure, source_location location) noexcept;

    /// Whether a command that is not ordered with the entries should call update(). It is always true for a few dozen
    /// entries, and after a user event was failed. Otherwise it limits update() to a constant amortized time per call.
    [[nodiscard]] bool is_update_due() noexcept;

    /// Whether a command may be behind a user event that has not ended, so that waiting for the queue could deadlock.
    [[nodiscard]] bool is_blocked() noexcept;

    /// Follows a failed wait for a command of `queue`. PoCL no longer orders the commands after a failed one behind
    /// those before it, so this waits for all of them, unless that could deadlock.
    void restore_order(cl_command_queue queue) noexcept;

    /// The queue was detached, so commands that clx does not see may block it.
    counter is_detached;

private:
    /// Returns a copy of `member`, made under the lock.
    shared<dependency> get_list(const shared<dependency>& member) noexcept;

    recursive_mutex mutex_;
    shared<dependency> inherited_;
    /// An immutable list with a node for each command that has a wait list, the newest first.
    shared<dependency> entries_;
    counter has_entries_;
    /// How many entries may be added before update() runs again. It keeps the time linear.
    counter update_countdown_;
    /// `clx_detail_failed_event_count` at the start of the last update() that reported failures.
    counter reported_event_count_;
    /// The tail of dependency_resolver::blockers of the last update() that has not been seen to end.
    shared<dependency> blockers_;
    /// An entry that reaches an external event was added after that update().
    bool has_new_blockers_ = false;
};

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/driver/dependency.ipp>
#endif
