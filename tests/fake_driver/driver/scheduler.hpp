// The scheduler. It runs commands as late as the specification allows.
#pragma once

#include "state.hpp"

namespace fake_driver {

/// The parameters that every clEnqueue function has.
struct command {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event* wait_list;
    cl_event* event_ret;
    cl_bool blocking = CL_FALSE;
};

/// Enqueues `request` with the effect `payload`. A blocking command reports success even if a failed dependency
/// prevented it from running, as on real drivers.
cl_int enqueue(const command& request, command_payload payload = {});

/// Makes it a fault if the `size` bytes at `list` are modified or freed before the command of `payload` runs.
void add_deferred_read(command_payload& payload, const void* list, std::size_t size);

void flush(cl_command_queue queue);

/// Runs `target` and its dependencies, waiting for other threads to complete user events.
void wait_for(cl_event target);

/// Runs `target` if it and its dependencies are flushed and no user event blocks them.
void poll(cl_event target);

/// Polls the commands that have a callback or whose queue the program has released.
void poll_detached();

void set_status(cl_event event, cl_int status);

/// See control::report_host_free().
void report_host_free(const void* start, std::size_t size);

/// Returns whether the platform is `+runs_failed` and `command`, which has not run yet, waits for a failed user event.
bool is_marked_failed(cl_event command);

} // namespace fake_driver
