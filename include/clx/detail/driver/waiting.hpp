// Polls and waits for raw events and queues, with the workarounds that make the results correct on every driver.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/status.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Drains the queue `raw`. Like clFinish, it does not report whether its commands failed. `returns_early` is the
/// device's driver_quirks::finish_returns_early.
status finish_queue(cl_command_queue raw, bool returns_early, source_location location) noexcept;

/// Reads the status of `raw` into `event_status`, without workarounds.
cl_int read_status(cl_event raw, cl_int& event_status) noexcept;

/// Reads the status of `raw` into `event_status`. If it is `CL_QUEUED`, flushes the event's queue unless that is
/// `excluded_queue`: without a flush, polls and callbacks may stall. Only then is the queue accessed, since a queue
/// with an unsubmitted command is certain to be alive.
status poll_event(cl_event raw, bool hides_failure, cl_int& event_status, cl_command_queue excluded_queue,
                  source_location location) noexcept;

/// For an event whose status is negative: returns its queue if the driver may still run the command, and otherwise
/// null. See driver_quirks::runs_failed_commands. The caller keeps the queue alive.
cl_command_queue get_queue_if_still_running(cl_event failed_event) noexcept;

/// Waits for the event `raw`. Even when the command or the wait fails, the command no longer uses host memory
/// afterwards. The caller keeps the event's queue alive, or else clears `has_queue`. `has_ended` skips the driver's
/// wait.
status wait_for_event(cl_event raw, source_location location, bool has_ended = false, bool has_queue = true) noexcept;

} // namespace detail
CLX_DETAIL_END
