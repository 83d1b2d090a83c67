// The idle buffers that the copies of a clx::pool share, and the state of a leased buffer.
#pragma once

#include <clx/buffer.hpp>
#include <clx/command.hpp>
#include <clx/config.hpp>
#include <clx/extras/detail/submission_access.hpp>
#include <clx/queue.hpp>

#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

template <>
struct access<command_list> {
    /// Returns whether all commands of `list` have completed successfully. It flushes their queues, and does not block.
    static bool is_complete(command_list& list) noexcept {
        const scoped_lock lock(list.mutex_);
        for (; list.count_ != 0; list.entries_[--list.count_] = {}) {
            const cl_event last_event = list.entries_[list.count_ - 1].event.get();
            if (last_event == nullptr) continue;
            cl_int event_status = CL_QUEUED;
            if (!discard(poll_event(last_event, false, event_status, nullptr, {})) || event_status != CL_COMPLETE)
                return false;
        }
        return true;
    }

    /// Exchanges the commands of two lists that no other thread uses.
    static void swap(command_list& a, command_list& b) noexcept {
        std::swap(a.entries_, b.entries_);
        std::swap(a.count_, b.count_);
    }
};

struct pool_block {
    buffer<std::byte> memory;
    /// The last lease's commands on other queues. The block is not reused until they have completed.
    command_list foreign_users;
};

/// A block is spliced between lists, so returning it allocates nothing and cannot fail.
using pool_blocks = std::list<pool_block>;

struct pool_state {
    /// Bounds the linear search for a size, and the number of handles that tiny buffers hold.
    static constexpr std::size_t max_blocks = 1024;

    clx::context context;
    clx::queue queue;
    std::size_t max_bytes = 0;
    std::mutex mutex;
    pool_blocks idle; // the most recently used first
    std::size_t idle_bytes = 0;

    void release_block(pool_blocks& block) noexcept {
        const std::scoped_lock lock(mutex);
        if (block.front().memory.size() > max_bytes) return;
        idle_bytes += block.front().memory.size();
        idle.splice(idle.begin(), block);
        shrink_to(max_bytes);
    }

    /// Moves an idle block of `byte_count` bytes that no other queue uses into `out`, if there is one.
    void take_idle(std::size_t byte_count, pool_blocks& out) noexcept {
        const std::scoped_lock lock(mutex);
        for (auto block = idle.begin(); block != idle.end(); ++block) {
            // A block with a failed user is not reused either: see driver_quirks::runs_failed_commands.
            if (block->memory.size() != byte_count || !access<command_list>::is_complete(block->foreign_users))
                continue;
            out.splice(out.begin(), idle, block);
            idle_bytes -= byte_count;
            return;
        }
    }

    /// Waits for the queue. If a user event blocks it, possibly until this call returns, the wait has a timeout.
    result<void> wait_for_queue(source_location location) const {
        const queue_state& state = *handle_access::get_metadata(queue).state;
        if (!state.dependencies->is_blocked())
            return finish_queue(queue.get(), state.device->quirks.finish_returns_early, location);
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
        event marker_event;
        CLX_TRY(marker(queue.signal(marker_event, location)));
        for (unsigned attempt_count = 0; std::chrono::steady_clock::now() < deadline; ++attempt_count) {
            cl_int marker_status = CL_QUEUED;
            CLX_DETAIL_TRY(poll_event(marker_event.get(), false, marker_status, nullptr, location));
            if (marker_status <= CL_COMPLETE) break;
            back_off(attempt_count);
        }
        return {};
    }

    /// The caller holds the lock.
    void shrink_to(std::size_t limit_bytes) noexcept {
        for (; idle_bytes > limit_bytes || idle.size() > max_blocks; idle.pop_back())
            idle_bytes -= idle.back().memory.size();
    }
};

/// The allocation of a clx::pooled. Its last owner, of any type, returns the block to the pool.
struct pool_lease : allocation_state {
    pool_lease() noexcept = default;
    pool_lease(const pool_lease&) = delete;
    pool_lease& operator=(const pool_lease&) = delete;
    ~pool_lease() {
        is_tracked.exchange(0); // so that the base destructor does not wait
        set_root(nullptr);      // before the next lease sets the same root
        const std::shared_ptr<pool_state> pool = weak_pool.lock();
        if (!pool || block.empty()) return;
        access<command_list>::swap(block.front().foreign_users, users);
        pool->release_block(block);
    }

    /// allocation_state::prepare_command, for a command on another queue than the pool's.
    static status prepare_foreign_command(allocation_state& allocation, const command& submitted) noexcept {
        const result<void> wait_result = static_cast<pool_lease&>(allocation).wait_for_earlier_commands(submitted);
        return wait_result
                   ? status::ok
                   : make_failure(wait_result.error().code(), wait_result.error().explanation(), submitted.where());
    }

    /// The pool's queue may still hold the commands of earlier leases, or the migration of a new block, and `submitted`
    /// must run after them.
    result<void> wait_for_earlier_commands(const command& submitted) noexcept {
        const source_location location = submitted.where();
        const scoped_lock lock(mutex);
        if (pool_queue && handle_access::get_metadata(pool_queue).state->dependencies->is_blocked()) {
            // A marker would also wait for the user event, which may itself depend on this command.
            if (access<submission>::waits_for_queue(submitted.get_submission(), pool_queue_handle)) return {};
            return fail(CL_INVALID_OPERATION, location,
                        "the pooled buffer is reused, and a user event blocks the pool's queue, which may still access "
                        "it; pass an event of that queue to after(), or use a buffer that is not pooled");
        }
        if (pool_queue) CLX_TRY(marker(pool_queue.signal(earlier_commands, location)));
        pool_queue = {};
        if (!earlier_commands) return {};
        // Only the order matters. The pool's queue reports its own failures.
        handle_access::get_metadata(earlier_commands).dependencies.reset();
        cl_int event_status = CL_QUEUED;
        CLX_DETAIL_TRY(poll_event(earlier_commands.get(), false, event_status, nullptr, location));
        if (event_status > CL_COMPLETE) return barrier(submitted.get_queue().after({earlier_commands, location}));
        earlier_commands = {};
        return {};
    }

    pool_blocks block;
    std::weak_ptr<pool_state> weak_pool;
    /// Guards the members below.
    recursive_mutex mutex;
    /// Set for a reused block, until `earlier_commands` is.
    clx::queue pool_queue;
    event earlier_commands;
};

} // namespace detail
CLX_DETAIL_END
