// The definitions for <clx/event.hpp>, which includes this file at its end.
// Also defines <clx/detail/driver/waiting.hpp>.
// Also defines <clx/detail/driver/event_metadata.hpp>.
#pragma once

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_ENTRY status finish_queue(cl_command_queue raw, bool returns_early, source_location location) noexcept {
    CLX_DETAIL_CALL(location, clFinish, raw);
    if (!returns_early) return {};
    cl_event marker = nullptr;
    CLX_DETAIL_TRY(call_internal(location, [&]() -> status {
        CLX_DETAIL_CALL(location, clEnqueueMarkerWithWaitList, raw, 0U, nullptr, &marker);
        return {};
    }));
    const cl_int code = api::clWaitForEvents(1, &marker);
    api::clReleaseEvent(marker);
    if (code == CL_SUCCESS || code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return {};
    return make_api_error(code, location, "clWaitForEvents");
}

CLX_DETAIL_ENTRY cl_int read_status(cl_event raw, cl_int& event_status) noexcept {
    return get_info({query_kind::event, raw}, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof event_status, &event_status,
                    nullptr);
}

CLX_DETAIL_ENTRY status poll_event(cl_event raw, bool hides_failure, cl_int& event_status,
                                   cl_command_queue excluded_queue, source_location location) noexcept {
    if (const cl_int code = read_status(raw, event_status)) return make_api_error(code, location, "clGetEventInfo");
    if (event_status == CL_COMPLETE && hides_failure && event_callback::find_status(raw) == nullptr) {
        const cl_int code = api::clWaitForEvents(1, &raw);
        if (code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            event_status = code;
        else if (code != CL_SUCCESS)
            return make_api_error(code, location, "clWaitForEvents");
    }
    if (event_status != CL_QUEUED) return {};
    cl_command_queue queue = nullptr;
    CLX_DETAIL_TRY(query_value({query_kind::event, raw}, CL_EVENT_COMMAND_QUEUE, queue, location));
    if (queue != nullptr && queue != excluded_queue) CLX_DETAIL_CALL(location, clFlush, queue);
    return {};
}

CLX_DETAIL_COLD_ENTRY cl_command_queue get_queue_if_still_running(cl_event failed_event) noexcept {
    cl_command_queue queue = nullptr;
    cl_device_id device_id = nullptr;
    driver_quirks quirks;
    const bool is_known = discard(query_value({query_kind::event, failed_event}, CL_EVENT_COMMAND_QUEUE, queue, {})) &&
                          queue != nullptr &&
                          discard(query_value({query_kind::queue, queue}, CL_QUEUE_DEVICE, device_id, {})) &&
                          discard(read_quirks(device_id, quirks, {}));
    return is_known && quirks.runs_failed_commands ? queue : nullptr;
}

CLX_DETAIL_ENTRY status wait_for_event(cl_event raw, source_location location, bool has_ended,
                                       bool has_queue) noexcept {
    const cl_int code =
        has_ended || event_callback::find_status(raw) != nullptr ? CL_SUCCESS : api::clWaitForEvents(1, &raw);
    cl_int event_status = CL_QUEUED;
    const cl_int query_code = read_status(raw, event_status);
    // Intel's runtime reports a failure only in the wait, and NVIDIA that of a user event only in the status.
    if (code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && event_status == CL_COMPLETE) event_status = code;
    if (event_status < 0 && has_queue && !event_callback::is_running())
        if (const cl_command_queue queue = get_queue_if_still_running(raw)) discard(finish_queue(queue, false, {}));
    if (event_status < 0)
        return fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, location,
                    "the command did not complete: it, or an event that it waited for, ended with %s (%d)",
                    get_error_name(event_status), event_status);
    if (code == CL_SUCCESS)
        return query_code == CL_SUCCESS ? status::ok : make_api_error(query_code, location, "clGetEventInfo");
    cl_command_queue queue = nullptr;
    if (event_status != CL_COMPLETE)
        get_info({query_kind::event, raw}, CL_EVENT_COMMAND_QUEUE, sizeof(void*), static_cast<void*>(&queue), nullptr);
    if (queue != nullptr) discard(finish_queue(queue, true, location));
    return make_api_error(code, location, "clWaitForEvents");
}

} // namespace detail

CLX_DETAIL_COLD_ENTRY detail::status detail::event_metadata::read_from_handle(cl_event raw, event_metadata& out,
                                                                              source_location location) noexcept {
    cl_context context = nullptr;
    array<cl_device_id> devices;
    driver_quirks quirks;
    CLX_DETAIL_TRY(query_value({query_kind::event, raw}, CL_EVENT_CONTEXT, context, location));
    const detail::status list_status =
        query_array({query_kind::context, context}, CL_CONTEXT_DEVICES, devices, location);
    // Only Intel's runtime rejects the handle of a context that nothing but the event keeps alive.
    quirks.hides_failure = get_error_code(list_status) == CL_INVALID_CONTEXT;
    if (list_status != status::ok && !quirks.hides_failure) return list_status;
    if (discard(list_status) && devices.size() != 0) {
        std::size_t timer_resolution = 0;
        CLX_DETAIL_TRY(read_quirks(devices[0], quirks, location));
        CLX_DETAIL_TRY(query_value({query_kind::device, devices[0]}, CL_DEVICE_PROFILING_TIMER_RESOLUTION,
                                   timer_resolution, location));
        out.lacks_timer = timer_resolution == 0;
    }
    cl_int event_status = CL_QUEUED;
    CLX_DETAIL_TRY(query_value({query_kind::event, raw}, CL_EVENT_COMMAND_EXECUTION_STATUS, event_status, location));
    out.hides_failure = quirks.hides_failure;
    out.reports_stale_timestamps = quirks.reports_stale_timestamps;
    out.is_orphan = event_status <= CL_COMPLETE;
    return {};
}

CLX_DETAIL_COLD_ENTRY result<event> event::adopt(cl_event raw, source_location location) {
    if (raw == nullptr) return detail::make_null_handle_error(CL_INVALID_EVENT, location, "event");
    event new_event;
    cl_command_queue queue = nullptr;
    CLX_DETAIL_TRY(detail::event_metadata::read_from_handle(raw, new_event.metadata_, location));
    // Intel's runtime needs no queue for a wait, and rejects the handle of one that only its commands keep alive.
    if (!new_event.metadata_.is_orphan && !new_event.metadata_.hides_failure)
        CLX_DETAIL_TRY(detail::query_value({detail::query_kind::event, raw}, CL_EVENT_COMMAND_QUEUE, queue, location));
    if (queue != nullptr) {
        if (!new_event.metadata_.queue_owner.create()) return detail::make_out_of_memory_error(location);
        if (const cl_int code = new_event.metadata_.queue_owner->acquire(queue))
            return detail::make_api_error(code, location, "clRetainCommandQueue");
    }
    new_event.metadata_.raw_queue = queue;
    new_event.raw_.reset(raw);
    return new_event;
}

CLX_DETAIL_ENTRY result<event> event::create_user(const context& target_context, source_location location) {
    if (!target_context) return detail::make_empty_context_error(location);
    event new_event;
    CLX_DETAIL_CREATE(new_event.raw_, location, clCreateUserEvent, target_context.get());
    new_event.metadata_.hides_failure =
        detail::get_device_metadata(detail::get_context_devices(target_context)[0]).quirks.hides_failure;
    return new_event;
}

CLX_DETAIL_ENTRY result<event> event::share(source_location location) const {
    result<event> new_event = handle::share(location);
    if (new_event) CLX_DETAIL_TRY(new_event->first_.retain(first_.get(), location));
    return new_event;
}

CLX_DETAIL_ENTRY result<void> event::set_status(cl_int status, source_location location) const {
    if (!*this) return make_empty_error(location);
    // NVIDIA accepts a second status without an error.
    cl_int event_status = CL_QUEUED;
    CLX_DETAIL_TRY(detail::query_value({detail::query_kind::event, raw_.get()}, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                       event_status, location));
    const cl_int code =
        event_status > CL_COMPLETE ? detail::api::clSetUserEventStatus(raw_.get(), status) : CL_INVALID_OPERATION;
    if (status < 0) detail::atomic_add(detail::clx_detail_failed_event_count, 1);
    if (code == CL_SUCCESS) return {};
    if (code != CL_INVALID_EVENT && code != CL_INVALID_VALUE && code != CL_INVALID_OPERATION)
        return detail::make_api_error(code, location, "clSetUserEventStatus");
    return detail::fail(code, location,
                        "cannot set status %d: the event must be a user event, its status can be set only once, and "
                        "status must be CL_COMPLETE or negative",
                        status);
}

CLX_DETAIL_ENTRY result<void> event::wait(source_location location) const {
    if (!*this) return make_empty_error(location);
    const detail::status wait_status =
        detail::add_dependency_failure(wait_for_driver(location), metadata_.dependencies, location);
    if (wait_status != detail::status::ok && metadata_.dependencies && metadata_.raw_queue != nullptr)
        metadata_.queue->restore_order(metadata_.raw_queue);
    return wait_status;
}

CLX_DETAIL_ENTRY detail::status event::wait_for_driver(source_location location) const noexcept {
    return detail::wait_for_event(raw_.get(), location, metadata_.is_orphan && !metadata_.hides_failure,
                                  metadata_.raw_queue != nullptr);
}

CLX_DETAIL_ENTRY result<cl_int> event::status(source_location location) const {
    if (!*this) return make_empty_error(location);
    cl_int event_status = CL_QUEUED;
    CLX_DETAIL_TRY(detail::poll_event(raw_.get(), metadata_.hides_failure, event_status, nullptr, location));
    if (event_status > CL_COMPLETE) return event_status;
    cl_int failure_status = CL_COMPLETE;
    CLX_DETAIL_TRY(detail::take_failure(metadata_.dependencies, failure_status, location));
    return event_status == CL_COMPLETE && failure_status != CL_COMPLETE ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                                                        : event_status;
}

CLX_DETAIL_ENTRY result<cl_ulong> event::duration_ns(source_location location) const {
    CLX_TRY_ASSIGN(const cl_ulong start, start_ns(location));
    cl_ulong end = 0;
    if (start == 0 && metadata_.reports_stale_timestamps) return end;
    CLX_DETAIL_TRY(
        detail::query_value({detail::query_kind::profiling, raw_.get()}, CL_PROFILING_COMMAND_END, end, location));
    return end > start ? end - start : 0;
}

CLX_DETAIL_ENTRY result<cl_ulong> event::start_ns(source_location location) const {
    if (!*this) return make_empty_error(location);
    if (metadata_.lacks_profiling)
        return detail::fail(CL_PROFILING_INFO_NOT_AVAILABLE, location, "%s", detail::profiling_required_message);
    if (metadata_.lacks_timer)
        return detail::fail(
            CL_PROFILING_INFO_NOT_AVAILABLE, location,
            "the device has no timer (CL_DEVICE_PROFILING_TIMER_RESOLUTION is 0); use the host's clock");
    CLX_TRY(wait(location));
    cl_ulong start = 0;
    if (metadata_.reports_stale_timestamps) {
        cl_command_type type = 0;
        CLX_DETAIL_TRY(
            detail::query_value({detail::query_kind::event, raw_.get()}, CL_EVENT_COMMAND_TYPE, type, location));
        if (detail::is_never_timed(type)) return start;
    }
    const cl_event first_event = first_.get() != nullptr ? first_.get() : raw_.get();
    CLX_DETAIL_TRY(
        detail::query_value({detail::query_kind::profiling, first_event}, CL_PROFILING_COMMAND_START, start, location));
    return start;
}

CLX_DETAIL_END
