// The order of one call's commands, and its use of the workspace.
#pragma once

#include <clx/buffer.hpp>
#include <clx/command.hpp>
#include <clx/config.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/detail/driver/waiting.hpp>
#include <clx/extras/detail/algorithms/host_buffer.hpp>
#include <clx/extras/detail/algorithms/operand_checks.hpp>
#include <clx/extras/detail/algorithms/workspace.hpp>
#include <clx/extras/detail/command_series.hpp>
#include <clx/extras/detail/recorder.hpp>
#include <clx/extras/detail/submission_access.hpp>

#include <cstddef>
#include <list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// One call of an algorithm. Its commands run sequentially on any kind of queue, after the caller's events and after
/// the last call that used the scratch. Each is enqueued with get_next_submission() or get_last_submission(), after
/// reserve(), and the call closes with end() or read(). It holds the workspace's mutex, except in read().
class call {
public:
    call(workspace& state, const submission& target) noexcept
        : workspace_(&state), target_(&target), lock_(std::in_place, state.mutex) {}
    call(const call&) = delete;
    call& operator=(const call&) = delete;
    /// Returns the scratch to the workspace, unless commands that `last_use` does not cover may still be using it.
    ~call() {
        if (series_ || scratch_.empty()) return;
        if (!lock_) lock_.emplace(workspace_->mutex);
        workspace_->free_scratch.splice(workspace_->free_scratch.begin(), scratch_);
    }

    [[nodiscard]] source_location get_location() const noexcept { return target_->where(); }
    [[nodiscard]] const device_limits& get_limits() const noexcept { return workspace_->programs.limits; }
    [[nodiscard]] const tuning& get_tuning() const noexcept { return workspace_->programs.table; }
    /// Returns the caller's submission, for a call that needs no scratch.
    [[nodiscard]] const submission& get_submission() const noexcept { return *target_; }

    result<void> begin() {
        if (!target_->queue()) return make_empty_handle_error(CL_INVALID_COMMAND_QUEUE, get_location(), "queue");
        if (handle_access::get_metadata(target_->queue()).context != workspace_->context.get())
            return error(CL_INVALID_CONTEXT, "the queue belongs to another context than the algorithms",
                         get_location());
        if (!workspace_->last_use) return {};
        // A call that waited for a failed event must not fail the ones after it. Only a poll finds every failure, but
        // it would also flush a command that has not run yet. event::status() would count the failure as reported.
        const event& last_use = workspace_->last_use;
        CLX_TRY_ASSIGN(cl_int execution_status, last_use.info<CL_EVENT_COMMAND_EXECUTION_STATUS>(get_location()));
        if (execution_status == CL_COMPLETE && handle_access::get_metadata(last_use).hides_failure)
            CLX_DETAIL_TRY(poll_event(last_use.get(), true, execution_status, nullptr, get_location()));
        if (execution_status < 0) workspace_->release_scratch();
        if (execution_status <= CL_COMPLETE) workspace_->last_use = {};
        return {};
    }

    result<void> check(algorithm_spec& spec) const {
        return check_operands(spec, workspace_->context.get(), get_location());
    }

    result<built_program*> get_program(const algorithm_spec& spec) {
        return workspace_->programs.find(workspace_->context, spec, get_location());
    }

    result<const bytes*> reserve(scratch kind, std::size_t size) {
        if (is_recording(target_->queue()))
            return recorder::fail_recording(
                *target_, "it keeps intermediate results in memory that the algorithms object reuses, "
                          "so make the call between launches of the command buffer");
        if (scratch_.empty()) CLX_TRY(acquire_scratch());
        bytes& memory = scratch_.front().buffers[static_cast<std::size_t>(kind)];
        if (memory && memory.size() >= size) return &memory;
        memory = {};
        CLX_TRY_ASSIGN(memory, allocate(kind, size));
        return &memory;
    }

    /// After reserve(), grows all the scratch of `requests` if the device has the memory, and otherwise none of it.
    [[nodiscard]] bool try_grow(std::span<const scratch_request> requests) {
        std::vector<std::pair<bytes*, bytes>> replacements;
        for (const scratch_request& request : requests) {
            bytes& memory = scratch_.front().buffers[static_cast<std::size_t>(request.kind)];
            if (request.size == 0 || (memory && memory.size() >= request.size)) continue;
            result<bytes> larger_memory = allocate_eagerly(request);
            if (!larger_memory) return false;
            replacements.emplace_back(&memory, std::move(*larger_memory));
        }
        for (auto& [memory, larger_memory] : replacements) *memory = std::move(larger_memory);
        return true;
    }

    [[nodiscard]] submission get_next_submission() noexcept { return get_series().next(); }
    /// Returns the submission of the command before end().
    [[nodiscard]] submission get_last_submission() noexcept { return get_series().last(last_command_); }

    /// Closes the call, and sets the caller's event if one was requested.
    result<void> end() {
        if (!series_) return marker(target_->forward());
        CLX_DETAIL_TRY(series_->finish(last_command_));
        // A callback's call inside another call discards its scratch, since the outer call will replace `last_use`.
        if (lock_->is_nested()) return {};
        workspace_->last_use = std::move(last_command_);
        workspace_->ordered_queue = get_ordered_queue();
        series_.reset();
        return {};
    }

    /// Unlocks the workspace, and does a blocking read of scratch::value into `value`.
    result<void> read(std::span<std::byte> value) {
        const bool has_host_values = get_tuning().has_host_values;
        lock_.reset();
        CLX_TRY(has_host_values ? scratch_.front().value_reader.read(get_series().last(), get_value_buffer(), value)
                                : get_value_buffer().read(get_series().last(), value));
        series_.reset();
        return {};
    }

    /// Locks the workspace again after read(), for more commands. Programs may have been evicted in between. The call
    /// must close with another read(), since it is not ordered with the calls that other threads have made meanwhile.
    result<void> resume() {
        lock_.emplace(workspace_->mutex);
        if (!get_tuning().has_host_values) return {};
        return scratch_.front().value_reader.restore(get_value_buffer(), get_location());
    }

private:
    /// Returns the call's queue if it is in order, or else null.
    [[nodiscard]] cl_command_queue get_ordered_queue() const noexcept {
        return is_out_of_order(target_->queue()) ? nullptr : target_->queue().get();
    }

    /// Takes a set of scratch buffers from the workspace, and the event that their next use must wait for.
    result<void> acquire_scratch() {
        const bool is_same_ordered_queue =
            workspace_->ordered_queue != nullptr && workspace_->ordered_queue == get_ordered_queue();
        if (workspace_->last_use && !is_same_ordered_queue) {
            CLX_TRY_ASSIGN(previous_call_, workspace_->last_use.share(get_location()));
        }
        if (workspace_->free_scratch.empty())
            scratch_.emplace_front();
        else
            scratch_.splice(scratch_.begin(), workspace_->free_scratch, workspace_->free_scratch.begin());
        return {};
    }

    [[nodiscard]] bytes& get_value_buffer() noexcept {
        return scratch_.front().buffers[static_cast<std::size_t>(scratch::value)];
    }

    result<bytes> allocate(scratch kind, std::size_t size) const {
        const context& target_context = workspace_->context;
        bytes memory;
        if (kind == scratch::value && get_tuning().has_host_values) {
            CLX_TRY_ASSIGN(memory, create_host_buffer(target_context, target_->queue().device(), size, get_location()));
        } else if (kind == scratch::tile_states || kind == scratch::reduction || kind == scratch::counters) {
            CLX_TRY_ASSIGN(
                memory, bytes::create(target_context, std::vector<std::byte>(size), CL_MEM_READ_WRITE, get_location()));
        } else {
            CLX_TRY_ASSIGN(memory, bytes::create(target_context, size, CL_MEM_READ_WRITE, get_location()));
        }
        handle_access::get_metadata(memory).view.allocation->is_scratch = true;
        return memory;
    }

    /// NVIDIA allocates a buffer at its first use, and reports a lack of memory only then.
    result<bytes> allocate_eagerly(const scratch_request& request) const {
        CLX_TRY_ASSIGN(bytes memory, allocate(request.kind, request.size));
        CLX_TRY_ASSIGN(const queue private_queue,
                       queue::create(workspace_->context, target_->queue().device(), 0, get_location()));
        CLX_TRY(memory.fill(private_queue, std::byte{}, 0, 1));
        CLX_TRY(private_queue.finish());
        return memory;
    }

    /// From its first use until the call is closed, commands may be using the scratch.
    command_series& get_series() noexcept {
        return series_ ? *series_ : series_.emplace(*target_, std::move(previous_call_));
    }

    workspace* workspace_;
    const submission* target_;
    std::optional<scoped_lock> lock_;
    /// At most one set. It is a list so that the set moves without an allocation.
    std::list<scratch_set> scratch_;
    event previous_call_;
    event last_command_;
    std::optional<command_series> series_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
