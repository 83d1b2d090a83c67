// Intercepts the commands that use no tracked memory, and those whose effects are unknown.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/command_submission.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>
#include <clx/extras/detail/layer/dispatch/trampoline.hpp>

#include <cstddef>
#include <tuple>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

/// Submits `command`, whose queue is set, for a function whose last three arguments are the wait list and the event.
template <function_pointer Function, object... Arguments>
cl_int submit_call(session& active_session, intercepted_command command, Function next, Arguments... arguments) {
    constexpr std::size_t count = sizeof...(Arguments);
    std::tuple<Arguments...> values(arguments...);
    command.wait_count = std::get<count - 3>(values);
    command.waits = std::get<count - 2>(values);
    command.event_out = std::get<count - 1>(values);
    return submit_command(active_session, command, [&](cl_bool /*blocking*/, cl_event* out) {
        std::get<count - 1>(values) = out;
        return std::apply(next, values);
    });
}

/// For a command that only orders others, or uses SVM or USM. A migration changes no contents that a program may rely
/// on.
template <cl_command_type Kind, function_pointer Function, object... Arguments>
cl_int enqueue_untracked(session& active_session, Function next, cl_command_queue queue, Arguments... arguments) {
    return submit_call(active_session, {Kind, queue}, next, queue, arguments...);
}

template <object... Arguments>
cl_int enqueue_native_kernel(session& active_session, signatures::clEnqueueNativeKernel next, cl_command_queue queue,
                             Arguments... arguments) {
    return submit_call(active_session, {.queue = queue, .unknown_function = "clEnqueueNativeKernel"}, next, queue,
                       arguments...);
}

/// With no `queues` the command buffer runs on those that it was recorded for, which only its event tells.
inline cl_int enqueue_command_buffer(session& active_session, signatures::clEnqueueCommandBufferKHR next,
                                     cl_uint queue_count, cl_command_queue* queues, void* command_buffer,
                                     cl_uint wait_count, const cl_event* waits, cl_event* event) {
    cl_event enqueued = nullptr;
    if (const cl_int code = next(queue_count, queues, command_buffer, wait_count, waits, &enqueued)) return code;
    const auto queue = query_or_zero<cl_command_queue>({query_kind::event, enqueued}, CL_EVENT_COMMAND_QUEUE);
    return submit_command(active_session,
                          {.queue = queue, .event_out = event, .unknown_function = "clEnqueueCommandBufferKHR"},
                          [&](cl_bool /*blocking*/, cl_event* out) {
                              *out = enqueued;
                              return CL_SUCCESS;
                          });
}

inline cl_int share_gl_objects(session& active_session, signatures::clEnqueueAcquireGLObjects next,
                               cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
    const cl_int code = enqueue_untracked<0>(active_session, next, queue, count, objects, wait_count, waits, event);
    for (cl_uint i = 0; code == CL_SUCCESS && i < count; ++i)
        active_session.run_guarded([&] { register_if_unknown(active_session, objects[i]); });
    return code;
}

inline cl_int copy_shared_memory(session& active_session, signatures::clEnqueueSVMMemcpy next, cl_command_queue queue,
                                 cl_bool blocking, void* to, const void* from, std::size_t size, cl_uint wait_count,
                                 const cl_event* waits, cl_event* event) {
    intercepted_command command{CL_COMMAND_COPY_BUFFER, queue, wait_count, waits, event, blocking != CL_FALSE};
    command.byte_count = size;
    return submit_command(active_session, command, [&](cl_bool blocks, cl_event* out) {
        return next(queue, blocks, to, from, size, wait_count, waits, out);
    });
}

inline cl_int fill_shared_memory(session& active_session, signatures::clEnqueueSVMMemFill next, cl_command_queue queue,
                                 void* pointer, const void* pattern, std::size_t pattern_size, std::size_t size,
                                 cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return submit_call(active_session, {.kind = CL_COMMAND_FILL_BUFFER, .queue = queue, .byte_count = size}, next,
                       queue, pointer, pattern, pattern_size, size, wait_count, waits, event);
}

inline cl_int map_shared_memory(session& active_session, signatures::clEnqueueSVMMap next, cl_command_queue queue,
                                cl_bool blocking, cl_map_flags flags, void* pointer, std::size_t size,
                                cl_uint wait_count, const cl_event* waits, cl_event* event) {
    intercepted_command command{CL_COMMAND_MAP_BUFFER, queue, wait_count, waits, event, blocking != CL_FALSE};
    command.map_flags = flags;
    command.byte_count = size;
    return submit_command(active_session, command, [&](cl_bool blocks, cl_event* out) {
        return next(queue, blocks, flags, pointer, size, wait_count, waits, out);
    });
}

inline cl_int enqueue_old_marker(session& active_session, signatures::clEnqueueMarker next, cl_command_queue queue,
                                 cl_event* event) {
    if (event == nullptr) return next(queue, event);
    return submit_command(active_session, {CL_COMMAND_MARKER, queue, 0, nullptr, event},
                          [&](cl_bool /*blocking*/, cl_event* out) { return next(queue, out); });
}

/// OpenCL 1.1's barriers give no event, so an equivalent barrier follows a successful one and stands for it.
inline cl_int add_barrier(session& active_session, cl_command_queue queue, cl_uint wait_count, const cl_event* waits) {
    return submit_command(active_session, {CL_COMMAND_BARRIER, queue, wait_count, waits},
                          [&](cl_bool /*blocking*/, cl_event* out) {
                              return api::clEnqueueBarrierWithWaitList(queue, wait_count, waits, out);
                          });
}

inline cl_int enqueue_old_barrier(session& active_session, signatures::clEnqueueBarrier next, cl_command_queue queue) {
    const cl_int code = next(queue);
    return code == CL_SUCCESS ? add_barrier(active_session, queue, 0, nullptr) : code;
}

inline cl_int enqueue_old_wait(session& active_session, signatures::clEnqueueWaitForEvents next, cl_command_queue queue,
                               cl_uint wait_count, const cl_event* waits) {
    const cl_int code = next(queue, wait_count, waits);
    return code == CL_SUCCESS ? add_barrier(active_session, queue, wait_count, waits) : code;
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
