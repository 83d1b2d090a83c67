// Intercepts the host's waits for commands.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/registration.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

inline cl_int finish(session& active_session, signatures::clFinish next, cl_command_queue queue) {
    const cl_int code = next(queue);
    active_session.run_guarded([&] {
        // Whatever `code` is: Mesa 25 returns the status of a failed command.
        if (checker* const active_checker = active_session.get_checker())
            active_checker->post(notifications::queue_finished{queue});
        if (tracer* const active_tracer = active_session.get_tracer()) active_tracer->notify_wait();
    });
    return code;
}

inline cl_int wait_for_events(session& active_session, signatures::clWaitForEvents next, cl_uint count,
                              const cl_event* events) {
    const cl_int code = next(count, events);
    if (code != CL_SUCCESS && code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return code;
    active_session.run_guarded([&] {
        for (cl_uint i = 0; i < count; ++i) notify_event_ended(active_session, events[i]);
        if (tracer* const active_tracer = active_session.get_tracer()) active_tracer->notify_wait();
    });
    return code;
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
