// A wrapper of a queue whose commands' writes can be rolled back.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/extras/detail/tune/snapshot.hpp>
#include <clx/extras/detail/tune/written_memory.hpp>
#include <clx/queue.hpp>

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

/// Saves each memory region before the first command that may write it. Commands that repeat after a rollback reuse
/// the snapshots.
class undo_log : enqueue_hook {
public:
    explicit undo_log(source_location location) noexcept : enqueue_hook{&intercept}, location_(location) {}
    undo_log(const undo_log&) = delete;
    undo_log& operator=(const undo_log&) = delete;
    /// Rolls back, if an error or an exception has skipped that. The caller may have kept a share of the wrapper.
    ~undo_log() {
        if (!queue_) return;
        if (std::ranges::any_of(entries_, &entry::is_dirty)) static_cast<void>(roll_back());
        handle_access::get_metadata(queue_).state->hook = nullptr;
    }

    result<void> open(const queue& target_queue) {
        // Unlike share(), retain() creates a separate queue_state, so the hook applies only to this wrapper.
        CLX_TRY_ASSIGN(queue_, queue::retain(target_queue.get(), location_));
        handle_access::get_metadata(queue_).fast_key = &no_queue_key;
        handle_access::get_metadata(queue_).state->hook = this;
        return {};
    }

    /// Returns the wrapper, which is empty before open().
    [[nodiscard]] const queue& get_queue() const noexcept { return queue_; }

    [[nodiscard]] std::chrono::steady_clock::time_point get_last_save_time() const noexcept { return last_save_time_; }

    /// Waits for the queue, and restores all that was written since the last call. It continues after an error, and
    /// returns the first.
    result<void> roll_back() noexcept {
        if (entries_.empty()) return {};
        result<void> first_error = queue_.finish(location_);
        const bool has_unused_snapshot = !std::ranges::all_of(entries_, &entry::is_dirty);
        is_copying_ = true;
        for (entry& logged : entries_) {
            result<void> restored = restore(logged.snapshot);
            if (first_error) first_error = std::move(restored);
            logged.is_dirty = false;
        }
        is_copying_ = false;
        // Memory that is allocated anew for each launch must not accumulate. Overlapping snapshots are valid only
        // together, so all are dropped.
        if (has_unused_snapshot) entries_.clear();
        return first_error;
    }

private:
    struct entry {
        memory_snapshot snapshot;
        bool is_dirty = true;
    };

    result<void> restore(const memory_snapshot& snapshot) const noexcept {
        const memory_region& region = snapshot.get_region();
        const auto is_same_allocation = [&](const entry& logged) {
            return logged.snapshot.get_region().view.allocation.is_same(region.view.allocation);
        };
        if (region.is_borrowed() &&
            region.view.allocation.get_owner_count() == std::ranges::count_if(entries_, is_same_allocation))
            return fail(
                CL_INVALID_OPERATION, location_,
                "the launcher destroyed a borrowed buffer or image that the trial wrote, so its host memory "
                "cannot be restored; create it outside the launcher, or set tune_options::restore_memory = false");
        return snapshot.restore({queue_, location_});
    }

    static status intercept(enqueue_hook& hook, command& submitted, const operation& op) noexcept {
        const submission& target = submitted.get_submission();
        auto& self = static_cast<undo_log&>(hook);
        const std::scoped_lock lock(self.mutex_);
        if (self.is_copying_) return {};
        self.is_copying_ = true;
        const result<void> saved = catch_bad_alloc(target.where(), [&] { return self.save(submitted, op); });
        self.is_copying_ = false;
        if (saved) return {};
        const std::string_view explanation = saved.error().explanation();
        return fail(saved.error().code(), target.where(),
                    "cannot save the memory that the trial writes (tune_options::restore_memory = false skips that): "
                    "%.*s",
                    get_print_length(explanation), explanation.data());
    }

    result<void> save(command& submitted, const operation& op) {
        const submission& target = submitted.get_submission();
        for (const memory_region& region : list_written_memory(op)) {
            if (region.view.allocation && region.view.allocation->is_scratch) continue;
            // The snapshot is an owner, so the destructor of the caller's last handle does not wait for the command.
            if (region.is_borrowed()) submitted.set_blocking();
            const auto existing = std::ranges::find_if(
                entries_, [&](const entry& logged) { return logged.snapshot.get_region() == region; });
            if (existing != entries_.end()) {
                existing->is_dirty = true;
                continue;
            }
            CLX_TRY_ASSIGN(memory_snapshot snapshot, memory_snapshot::create(target.waits_only(), region));
            entries_.push_front({std::move(snapshot)});
            last_save_time_ = std::chrono::steady_clock::now();
        }
        return {};
    }

    source_location location_;
    queue queue_;
    /// The newest is first. Where regions overlap, the oldest snapshot is thus restored last.
    std::list<entry> entries_;
    std::chrono::steady_clock::time_point last_save_time_;
    /// A clx::stager submits from several threads, and the log's own copies re-enter the hook.
    std::recursive_mutex mutex_;
    bool is_copying_ = false;
};

} // namespace detail
CLX_DETAIL_END
