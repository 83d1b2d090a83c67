/// \file
/// Commands that act on no object.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/queue.hpp>

#include <type_traits>

CLX_DETAIL_BEGIN

namespace detail {

inline status enqueue_barrier(command& cmd, const operation& /*op*/) noexcept {
    return cmd.finish_part(api::clEnqueueBarrierWithWaitList(cmd.get_raw_queue(), cmd.get_wait_count(), cmd.get_waits(),
                                                             cmd.get_event_output()),
                           "clEnqueueBarrierWithWaitList");
}

/// Submits `fence`, a marker or a barrier, and flushes an out-of-order queue: Oclgrind ignores both kinds when the host
/// waits for an event, but runs everything in order at a flush.
inline status submit_fence(const submission& target, const operation& fence) noexcept {
    CLX_DETAIL_TRY(submit(target, fence));
    if (is_out_of_order(target.queue())) CLX_DETAIL_CALL(target.where(), clFlush, target.queue().get());
    return {};
}

} // namespace detail

/// Submits a C call as a command on `target`, so that `after` and `signal` apply to it. Use it for an extension's
/// function or another library's. `function(queue, wait_count, wait_list, event_or_null)` returns an OpenCL error code.
template <class F>
    requires std::is_invocable_r_v<cl_int, F&, cl_command_queue, cl_uint, const cl_event*, cl_event*>
result<void> enqueue(submission target, F&& function) {
    return detail::submit(target, {}, {}, [&](detail::command& cmd) {
        return cmd.finish_part(
            function(cmd.get_raw_queue(), cmd.get_wait_count(), cmd.get_waits(), cmd.get_event_output()),
            "the function passed to clx::enqueue");
    });
}

/// Enqueues a marker on `target`. It completes after the events passed to `after`, or if there are none, after all
/// earlier commands of the queue (clEnqueueMarkerWithWaitList).
inline result<void> marker(submission target) {
    return detail::submit_fence(target, detail::marker_operation);
}

/// Enqueues on `target` a marker that later commands wait for, even on an out-of-order queue
/// (clEnqueueBarrierWithWaitList).
inline result<void> barrier(submission target) {
    return detail::submit_fence(target, {CL_COMMAND_BARRIER, &detail::enqueue_barrier});
}

CLX_DETAIL_END
