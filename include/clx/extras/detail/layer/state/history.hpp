// The recent commands, and what orders them: queues, events, barriers and the host's waits. A wait in one thread orders
// the later commands of every thread.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/extras/detail/layer/state/blocking_event.hpp>
#include <clx/extras/detail/layer/state/command.hpp>
#include <clx/extras/detail/layer/state/memory_state.hpp>

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct command_record {
    /// The number of commands in the history. A hazard between two that are further apart is not detected.
    static constexpr std::size_t window = 1024;

    std::uint64_t id = 0;
    std::uint64_t queue = 0;
    cl_context context = nullptr;
    cl_device_id device = nullptr;
    /// "kernel 'add'" or "fill".
    std::string name;
    /// "main.cpp:12".
    std::string call_site;
    /// It may be null once the command has ended.
    owned<cl_event> event;
    std::vector<access_record> accesses;
    /// Bit n is set if the command whose id is smaller by n is ordered before this one.
    std::bitset<window> earlier;
    blocking_event_set blocking_events;
    /// The host has waited for it, or may have through an untracked call. All later commands are ordered after it.
    bool is_observed = false;

    /// Whether queues and events put it after an earlier command.
    [[nodiscard]] bool depends_on(const command_record& other) const noexcept {
        return earlier[static_cast<std::size_t>(id - other.id)];
    }
    /// The same, or a wait of the host.
    [[nodiscard]] bool follows(const command_record& other) const noexcept {
        return other.is_observed || depends_on(other);
    }

    [[nodiscard]] bool uses(cl_mem root) const noexcept {
        return std::any_of(accesses.begin(), accesses.end(),
                           [&](const access_record& access) { return access.root == root; });
    }
};

class history {
public:
    using record = std::shared_ptr<command_record>;

    struct queue_record {
        std::uint64_t id = 0;
        cl_context context = nullptr;
        cl_device_id device = nullptr;
        bool is_in_order = true;
        /// It may have commands that the layer does not see.
        bool is_untracked = false;
        /// What every later command follows: the last one, or on an out-of-order queue the last barrier.
        record fence;
        /// A marker after any untracked commands of the queue.
        std::shared_ptr<blocking_event> marker;
        /// The blocking events of commands that have left the window. On an out-of-order queue the next barrier waits
        /// for them.
        blocking_event_set evicted_events;
    };

    void add_queue(cl_command_queue raw, const queue_entry& entry, bool is_in_order, bool is_tracked) {
        queues_[raw] = {++last_queue_, entry.context, entry.device, is_in_order, !is_tracked, {}, {}, {}};
    }

    /// Returns the queue's context if that was the last queue in it, and then holds nothing of it.
    cl_context remove_queue(cl_command_queue raw) {
        const auto match = queues_.find(raw);
        if (match == queues_.end()) return nullptr;
        const cl_context context = match->second.context;
        queues_.erase(match);
        const bool is_last = std::none_of(queues_.begin(), queues_.end(),
                                          [&](const auto& queue_pair) { return queue_pair.second.context == context; });
        std::erase_if(records_, [&](const record& recorded) {
            return is_last ? recorded->context == context : is_retired(*recorded);
        });
        return is_last ? context : nullptr;
    }

    /// A record for the command that is about to be enqueued. `parents` gets the commands that it directly follows.
    record begin(const intercepted_command& command, std::vector<record>& parents, internal_failure& failed) {
        if (std::exchange(has_observed_, false))
            std::erase_if(records_, [](const record& recorded) { return is_retired(*recorded); });
        while (!records_.empty() && last_command_ + 1 - records_.front()->id >= command_record::window) drop_oldest();

        queue_record& target = queues_[command.queue];
        // The notification of its creation was lost.
        if (target.id == 0) add_queue(command.queue, *command.target, true, false);
        auto added = std::make_shared<command_record>();
        added->id = last_command_ + 1;
        added->queue = target.id;
        added->context = target.context;
        added->device = target.device;
        if (target.fence) parents.push_back(target.fence);
        const bool is_fence = command.kind == CL_COMMAND_MARKER || command.kind == CL_COMMAND_BARRIER;
        if (!target.is_in_order && is_fence && command.wait_count == 0) {
            for (const record& recorded : records_)
                if (recorded->queue == target.id) parents.push_back(recorded);
            added->blocking_events.inherit(target.evicted_events);
        }
        for (cl_uint i = 0; i < command.wait_count; ++i) {
            if (const record known = command.wait_entries[i]->command.lock())
                parents.push_back(known);
            else
                added->blocking_events.add_unless_ended(command.waits[i], failed);
        }
        for (const record& parent : parents) inherit(*added, *parent);
        if (target.is_untracked && command.launch != nullptr) add_marker(command.queue, target, *added, failed);
        return added;
    }

    /// Stores `added`, the latest result of begin(). `may_wait_for_host` applies to the command itself, or to an
    /// untracked one that it depends on.
    void add(const record& added, cl_command_queue raw, bool is_barrier, bool may_wait_for_host, cl_event event,
             internal_failure& failed) {
        queue_record& target = queues_[raw];
        if (!failed.record_result(added->event.retain(event, {}), "clRetainEvent")) return;
        if (may_wait_for_host) added->blocking_events.add_unless_ended(event, failed);
        added->blocking_events.shorten(event, failed);
        last_command_ = added->id;
        records_.push_back(added);
        if (target.is_in_order || is_barrier) target.fence = added;
        if (target.is_untracked) observe(*added);
    }

    /// Adds a command of which nothing is known but its queue and its event. Later commands of the queue follow it.
    void add_unchecked(cl_command_queue raw, cl_event event, internal_failure& failed) {
        if (!queues_.contains(raw) || event == nullptr) return;
        std::vector<record> parents;
        const record added = begin({.queue = raw}, parents, failed);
        add(added, raw, true, true, event, failed);
        observe(*added);
    }

    void observe(command_record& last) noexcept {
        if (last.is_observed) return;
        for (const record& recorded : records_)
            if (recorded->id < last.id && last.follows(*recorded)) recorded->is_observed = true;
        has_observed_ = last.is_observed = true;
    }

    void observe(const event_entry& event) noexcept {
        if (const record known = event.command.lock()) observe(*known);
    }

    void observe(cl_command_queue raw) noexcept {
        const auto match = queues_.find(raw);
        if (match == queues_.end()) return;
        for (const record& entry : std::views::reverse(records_))
            if (entry->queue == match->second.id) observe(*entry);
    }

    void observe_all() noexcept {
        for (const record& recorded : records_) has_observed_ = recorded->is_observed = true;
    }

    /// Marks every queue as untracked.
    void discard_tracking() noexcept {
        for (auto& [raw, known] : queues_) known.is_untracked = true;
        observe_all();
    }

    /// Releases the events that have ended. Returns how many records still hold `event`, and adds its blocking events
    /// to `blocking_events`.
    cl_uint release_ended_events(cl_event event, std::set<const blocking_event*>& blocking_events) {
        std::set<command_record*> live_records;
        for (const record& recorded : records_) live_records.insert(recorded.get());
        for (auto& [raw, known] : queues_) {
            if (known.fence) live_records.insert(known.fence.get());
            if (known.marker && known.marker->has_ended()) known.marker.reset();
            known.evicted_events.collect_pending(event, blocking_events);
        }
        cl_uint count = 0;
        for (command_record* const recorded : live_records) {
            recorded->blocking_events.collect_pending(event, blocking_events);
            if (has_ended(recorded->event.get())) recorded->event.reset();
            count += event != nullptr && recorded->event.get() == event ? 1U : 0U;
        }
        return count;
    }

    /// A new object may have the address of an old one.
    void remove_accesses(cl_mem root) {
        for (const record& recorded : records_)
            std::erase_if(recorded->accesses, [&](const access_record& access) { return access.root == root; });
    }

    /// Whether a queue is still there, and the layer has seen all of its commands. Only then is it safe to wait for one
    /// of them.
    [[nodiscard]] bool is_known(std::uint64_t id) const noexcept {
        return std::any_of(queues_.begin(), queues_.end(), [&](const auto& queue_pair) {
            return queue_pair.second.id == id && !queue_pair.second.is_untracked;
        });
    }

    /// Whether `command` has ended. See driver_quirks::reports_completion_late: after a wait of the host, the success
    /// of a dependent command counts too.
    [[nodiscard]] bool has_command_ended(const command_record& command) const noexcept {
        const auto proves_end = [&](const record& later) {
            return later->is_observed && later->id - command.id < command_record::window &&
                   later->depends_on(command) && has_succeeded(later->event.get());
        };
        return has_ended(command.event.get()) || (command.is_observed && std::ranges::any_of(records_, proves_end));
    }

    [[nodiscard]] const std::deque<record>& get_records() const noexcept { return records_; }

private:
    static bool is_retired(const command_record& recorded) noexcept {
        return recorded.is_observed && has_ended(recorded.event.get());
    }

    void drop_oldest() {
        command_record& oldest = *records_.front();
        for (auto& [raw, known] : queues_)
            if (known.id == oldest.queue && !known.is_in_order) known.evicted_events.inherit(oldest.blocking_events);
        records_.pop_front();
    }

    static void inherit(command_record& child, command_record& parent) {
        if (const std::uint64_t distance = child.id - parent.id; distance < command_record::window) {
            child.earlier |= parent.earlier << static_cast<std::size_t>(distance);
            child.earlier.set(static_cast<std::size_t>(distance));
        }
        child.blocking_events.inherit(parent.blocking_events);
    }

    static void add_marker(cl_command_queue raw, queue_record& target, command_record& launch,
                           internal_failure& failed) {
        if (!target.marker || target.marker->has_ended()) {
            cl_event marker = nullptr;
            if (!failed.record_result(api::clEnqueueMarkerWithWaitList(raw, 0U, nullptr, &marker),
                                      "clEnqueueMarkerWithWaitList"))
                return;
            target.marker = std::make_shared<blocking_event>(blocking_event{owned<cl_event>(marker), true});
        }
        launch.blocking_events.add(target.marker);
    }

    std::deque<record> records_;
    std::map<cl_command_queue, queue_record> queues_;
    std::uint64_t last_command_ = 0;
    std::uint64_t last_queue_ = 0;
    bool has_observed_ = false;
};

} // namespace detail::layer
CLX_DETAIL_END
