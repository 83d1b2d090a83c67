#include "query_output.hpp"
#include "scheduler.hpp"

#include <algorithm>

namespace fake_driver {

cl_event clCreateUserEvent(cl_context context, cl_int* /*code*/) {
    return create_object<_cl_event>(context);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
    if (event->type != CL_COMMAND_USER) return CL_INVALID_EVENT;
    if (status > CL_COMPLETE) return CL_INVALID_VALUE;
    if (event->status != CL_SUBMITTED) return CL_INVALID_OPERATION;
    set_status(event, status);
    poll_detached();
    return CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event event, cl_int trigger_status, void(CL_CALLBACK* function)(cl_event, cl_int, void*),
                          void* data) {
    if (function == nullptr || trigger_status < CL_COMPLETE || trigger_status > CL_SUBMITTED) return CL_INVALID_VALUE;
    const auto invoke = [](const callback& self) {
        reinterpret_cast<decltype(function)>(self.function)(static_cast<cl_event>(self.handle), self.status, self.data);
    };
    event->callbacks.push_back({reinterpret_cast<any_function>(function), data, invoke, event, trigger_status});
    if (event->status <= CL_COMPLETE) set_status(event, event->status);
    poll(event);
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    if (count == 0 || events == nullptr) return CL_INVALID_VALUE;
    const std::span event_list(events, count);
    for (cl_event event : event_list) {
        if (!validate_handle(event, CL_INVALID_EVENT)) return CL_INVALID_EVENT;
        if (event->context != events[0]->context) return CL_INVALID_CONTEXT;
        if (event->queue != nullptr && event->queue->reference_count == 0 && event->status <= CL_COMPLETE &&
            !event->platform->intel)
            record_fault("wait for an event whose queue was released");
    }
    for (cl_event event : event_list)
        if (event->status == CL_QUEUED) flush(event->queue);
    cl_int code = CL_SUCCESS;
    for (cl_event event : event_list) {
        if (!is_marked_failed(event)) wait_for(event);
        if (event->status != CL_COMPLETE) code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return code;
}

cl_int clRetainEvent(cl_event event) {
    return retain(event);
}

cl_int clReleaseEvent(cl_event event) {
    return release(event);
}

cl_int clGetEventInfo(cl_event event, cl_event_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{event, size, out, size_ret};
    switch (query) {
    case CL_EVENT_COMMAND_QUEUE: return output.write_value<cl_command_queue>(event->queue);
    case CL_EVENT_COMMAND_TYPE: return output.write_value<cl_command_type>(event->type);
    case CL_EVENT_REFERENCE_COUNT: return output.write_value<cl_uint>(event->reference_count);
    case CL_EVENT_CONTEXT: return output.write_value<cl_context>(event->context);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        if (lock::is_inside_callback(event)) record_fault("status query inside the event's own callback");
        if (is_marked_failed(event)) return output.write_value<cl_int>(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        poll(event);
        return output.write_value<cl_int>(event->platform->intel && event->type != CL_COMMAND_USER
                                              ? std::max(event->status, CL_COMPLETE)
                                              : event->status);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{event, size, out, size_ret};
    if (event->type == CL_COMMAND_USER || event->status != CL_COMPLETE ||
        (event->queue->flags & CL_QUEUE_PROFILING_ENABLE) == 0)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (event->platform->nvidia && (event->type == CL_COMMAND_BARRIER || event->type == CL_COMMAND_MIGRATE_MEM_OBJECTS))
        return output.write_value<cl_ulong>(query == CL_PROFILING_COMMAND_END ? 7001 : 1);
    const cl_ulong end = event->started + fake::command_duration_ns;
    switch (query) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT: return output.write_value<cl_ulong>(event->queued);
    case CL_PROFILING_COMMAND_START: return output.write_value<cl_ulong>(event->started);
    case CL_PROFILING_COMMAND_END: return output.write_value<cl_ulong>(end);
    case CL_PROFILING_COMMAND_COMPLETE:
        return output.is_newer_than_1_2() ? output.write_value<cl_ulong>(end) : CL_INVALID_VALUE;
    default: return CL_INVALID_VALUE;
    }
}

} // namespace fake_driver
