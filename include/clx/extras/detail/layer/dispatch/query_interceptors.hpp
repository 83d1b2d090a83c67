// Intercepts queries, to hide the layer's references and queue properties, and to learn what the host knows of events.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/call_site.hpp>
#include <clx/extras/detail/layer/dispatch/registration.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>
#include <clx/extras/detail/layer/dispatch/trampoline.hpp>

#include <cstddef>
#include <cstring>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

/// Releases what the layer can do without. An event may hold its queue, its context, its kernel and its memory, and
/// the check's own objects hold the context. Returns how many references to `event`, which may be null, remain.
inline cl_uint release_references(session& active_session, cl_event event, bool is_context_query) noexcept {
    cl_uint count = 0;
    active_session.run_guarded([&] {
        if (checker* const active_checker = active_session.get_checker())
            count += active_checker->release_references(event, is_context_query);
        if (tracer* const active_tracer = active_session.get_tracer())
            count += active_tracer->release_references(event);
    });
    return count;
}

template <cl_uint ReferenceCount, function_pointer Function, reference_counted Handle>
cl_int get_counted_info(session& active_session, Function next, Handle handle, cl_uint name, std::size_t size,
                        void* value, std::size_t* size_out) {
    if (name == ReferenceCount) release_references(active_session, nullptr, name == CL_CONTEXT_REFERENCE_COUNT);
    return next(handle, name, size, value, size_out);
}

/// Applies `change` to the result of a successful query, which need not be aligned.
template <object T, std::invocable<T> Change>
void change_result(void* value, Change change) {
    T result{};
    std::memcpy(&result, value, sizeof result);
    result = change(result);
    std::memcpy(value, &result, sizeof result);
}

inline cl_int get_queue_info(session& active_session, signatures::clGetCommandQueueInfo next, cl_command_queue queue,
                             cl_uint name, std::size_t size, void* value, std::size_t* size_out) {
    constexpr cl_uint properties_array = 0x1098; // CL_QUEUE_PROPERTIES_ARRAY
    const auto entry = active_session.get_objects().queues.find(queue);
    const bool hides_profiling = entry && entry->hides_profiling;
    if (hides_profiling && name == properties_array) {
        std::size_t driver_size = 0;
        if (const cl_int code = next(queue, name, 0, nullptr, &driver_size)) return code;
        const std::size_t list_size = entry->property_list.size() * sizeof(cl_ulong);
        if (value != nullptr && size < list_size) return CL_INVALID_VALUE;
        if (value != nullptr && list_size != 0) std::memcpy(value, entry->property_list.data(), list_size);
        if (size_out != nullptr) *size_out = list_size;
        return CL_SUCCESS;
    }
    const cl_int code =
        get_counted_info<CL_QUEUE_REFERENCE_COUNT>(active_session, next, queue, name, size, value, size_out);
    if (code == CL_SUCCESS && hides_profiling && name == CL_QUEUE_PROPERTIES && value != nullptr)
        change_result<cl_bitfield>(value,
                                   [](cl_bitfield flags) { return flags & ~cl_bitfield{CL_QUEUE_PROFILING_ENABLE}; });
    return code;
}

inline cl_int get_event_info(session& active_session, signatures::clGetEventInfo next, cl_event event, cl_uint name,
                             std::size_t size, void* value, std::size_t* size_out) {
    const cl_uint own_count = name == CL_EVENT_REFERENCE_COUNT ? release_references(active_session, event, false) : 0;
    const cl_int code = next(event, name, size, value, size_out);
    if (code != CL_SUCCESS || value == nullptr) return code;
    if (own_count != 0) change_result<cl_uint>(value, [&](cl_uint count) { return count - own_count; });
    cl_int event_status = CL_QUEUED;
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) std::memcpy(&event_status, value, sizeof event_status);
    if (event_status <= CL_COMPLETE) active_session.run_guarded([&] { notify_event_ended(active_session, event); });
    return code;
}

inline cl_int check_timer(session& active_session, cl_device_id device) {
    internal_failure failed;
    const info_target target{query_kind::device, device};
    if (failed.query<std::size_t>(target, CL_DEVICE_PROFILING_TIMER_RESOLUTION) != 0 || failed.has_error())
        return CL_SUCCESS;
    diagnostic_sink diagnostics(active_session.get_report(), {}, "query", get_call_site());
    diagnostics.error(diagnostic::missing_timer{query_string_or_empty(target, CL_DEVICE_NAME)});
    return diagnostics.finalize(false);
}

inline cl_int get_profiling_info(session& active_session, signatures::clGetEventProfilingInfo next, cl_event event,
                                 cl_uint name, std::size_t size, void* value, std::size_t* size_out) {
    cl_int code = next(event, name, size, value, size_out);
    if (code != CL_SUCCESS) return code;
    const auto queue = active_session.get_objects().queues.find(
        query_or_zero<cl_command_queue>({query_kind::event, event}, CL_EVENT_COMMAND_QUEUE));
    if (queue && queue->hides_profiling) return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (active_session.get_checker() == nullptr) return code;
    active_session.run_guarded([&] {
        if (has_ended(event)) notify_event_ended(active_session, event);
        if (queue) code = check_timer(active_session, queue->device);
    });
    return code;
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
