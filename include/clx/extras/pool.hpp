/// \file
/// Temporary buffers that are reused instead of freed.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/extras/detail/pool/state.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/queue.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

CLX_DETAIL_BEGIN

/// A buffer leased from a clx::pool. It is move-only, and may outlive the pool. The lease ends, without waiting, with
/// its last owner: this object, a share or a slice of the buffer, a mapping, a set argument or a recording.
template <element T>
class pooled {
public:
    /// Holds an empty buffer.
    pooled() = default;

    /// True unless empty.
    explicit operator bool() const noexcept { return static_cast<bool>(view_); }
    /// The buffer.
    const buffer<T>& operator*() const noexcept { return view_; }
    /// The buffer.
    const buffer<T>* operator->() const noexcept { return &view_; }

private:
    friend class pool;
    buffer<T> view_;
};

/// A pool of temporary buffers, which one in-order queue reuses without any wait. A buffer that another queue has used
/// is not reused until those commands have completed. Threads may share a pool, and its copies share its buffers.
class pool {
public:
    /// The default for `max_bytes`: 256 MiB.
    static constexpr std::size_t default_max_bytes = std::size_t{256} << 20U;

    /// An empty pool, on which take() fails.
    pool() noexcept = default;

    /// Creates a pool for `target_queue` that keeps at most `max_bytes` of idle buffers, and frees the least recently
    /// used first.
    static result<pool> create(const queue& target_queue, std::size_t max_bytes = default_max_bytes,
                               source_location location = source_location::current()) {
        CLX_TRY_ASSIGN(const cl_command_queue_properties properties, target_queue.info<CL_QUEUE_PROPERTIES>(location));
        if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
            return error(CL_INVALID_COMMAND_QUEUE,
                         "the queue has CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, but a pool requires an in-order queue "
                         "to order the uses of a reused buffer",
                         location);
        return detail::catch_bad_alloc(location, [&]() -> result<pool> {
            pool new_pool;
            new_pool.state_ = std::make_shared<detail::pool_state>();
            new_pool.state_->max_bytes = max_bytes;
            CLX_TRY_ASSIGN(new_pool.state_->context, target_queue.context(location));
            CLX_TRY_ASSIGN(new_pool.state_->queue, target_queue.share(location));
            return new_pool;
        });
    }

    /// True unless empty.
    explicit operator bool() const noexcept { return state_ != nullptr; }

    /// Leases a buffer of `count` elements with unspecified contents: an idle one of the same size in bytes, or else a
    /// new one. If the device is out of memory, it frees the idle buffers, finishes the queue and retries once.
    template <element T>
    [[nodiscard]] result<pooled<T>> take(std::size_t count,
                                         source_location location = source_location::current()) const {
        if (!state_) return detail::make_empty_handle_error(CL_INVALID_VALUE, location, "pool");
        return detail::catch_bad_alloc(location, [&]() -> result<pooled<T>> {
            detail::shared<detail::pool_lease> lease;
            if (!lease.create()) return detail::make_out_of_memory_error(location);
            lease->weak_pool = state_;
            state_->take_idle(detail::saturating_multiply(count, sizeof(T)), lease->block);
            pooled<T> leased;
            if (!lease->block.empty()) {
                CLX_TRY_ASSIGN(leased.view_, lease->block.front().memory.template as<T>(location));
                CLX_TRY_ASSIGN(lease->pool_queue, state_->queue.share(location));
            } else {
                result<buffer<T>> new_buffer = allocate_buffer<T>(count, lease->earlier_commands, location);
                if (!new_buffer && is_out_of_memory(new_buffer.error().code())) {
                    trim();
                    CLX_TRY(state_->wait_for_queue(location)); // a released buffer lives until its last command has run
                    new_buffer = allocate_buffer<T>(count, lease->earlier_commands, location);
                }
                CLX_TRY_ASSIGN(leased.view_, std::move(new_buffer));
                if (count == 0) return leased;
                CLX_TRY_ASSIGN(buffer<std::byte> byte_view, leased.view_.template as<std::byte>(location));
                lease->block.emplace_back().memory = std::move(byte_view);
            }
            lease->pool_queue_handle = state_->queue.get();
            lease->prepare_command = &detail::pool_lease::prepare_foreign_command;
            lease->is_tracked.exchange(1);
            lease->set_fast_key(lease->pool_queue_handle);
            detail::memory_view& view = detail::handle_access::get_metadata(leased.view_).view;
            view.allocation->set_root(nullptr);
            lease->set_root(leased.view_.get());
            view.fast_key = &lease->fast_key;
            view.allocation.swap(lease);
            return leased;
        });
    }

    /// Frees idle buffers until at most `keep_bytes` of them are left.
    void trim(std::size_t keep_bytes = 0) const noexcept {
        if (!state_) return;
        const std::scoped_lock lock(state_->mutex);
        state_->shrink_to(keep_bytes);
    }

    /// Returns the total size in bytes of the idle buffers.
    [[nodiscard]] std::size_t idle_bytes() const noexcept {
        if (!state_) return 0;
        const std::scoped_lock lock(state_->mutex);
        return state_->idle_bytes;
    }

private:
    static bool is_out_of_memory(cl_int code) noexcept {
        return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
    }

    /// GPU drivers allocate lazily, at a buffer's first use. The migration forces that here, where a failure is
    /// recoverable.
    template <element T>
    result<buffer<T>> allocate_buffer(std::size_t count, event& migration_event, source_location location) const {
        CLX_TRY_ASSIGN(buffer<T> new_buffer, buffer<T>::create(state_->context, count, CL_MEM_READ_WRITE, location));
        // If a user event delayed the migration, it could discard what another queue has written meanwhile.
        if (detail::handle_access::get_metadata(state_->queue).state->dependencies->is_blocked()) return new_buffer;
        CLX_TRY(new_buffer.migrate(state_->queue.signal(migration_event, location),
                                   CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED));
        return new_buffer;
    }

    std::shared_ptr<detail::pool_state> state_;
};

CLX_DETAIL_END
