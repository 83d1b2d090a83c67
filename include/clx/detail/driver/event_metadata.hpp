// The cached properties of an event.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/driver/dependency.hpp>
#include <clx/detail/driver/lazy_reference.hpp>

CLX_DETAIL_BEGIN
namespace detail {

struct event_metadata {
    static constexpr const char* display_name = "event";
    /// The queue on which a command may wait for this event without polling it first. Null for a user event, an adopted
    /// one, and a command that waits for such an event, directly or not.
    cl_command_queue trusted_queue = nullptr;
    /// The command's dependencies. It is empty if all of them had completed when the command was enqueued.
    shared<dependency> dependencies;
    /// With `dependencies`: those of the command's queue.
    shared<queue_dependencies> queue;
    /// The command's queue, or null if it is not known to be alive.
    cl_command_queue raw_queue = nullptr;
    /// Keeps `raw_queue` alive. AMD and clvk flush an event's queue in every wait, but hold no reference to it.
    shared<lazy_reference<cl_command_queue>> queue_owner;
    /// False for a user event and an adopted one.
    bool is_command = false;
    /// The queue lacks `CL_QUEUE_PROFILING_ENABLE`.
    bool lacks_profiling = false;
    /// See device_metadata::has_timer.
    bool lacks_timer = false;
    /// See driver_quirks::hides_failure.
    bool hides_failure = false;
    /// See driver_quirks::reports_stale_timestamps.
    bool reports_stale_timestamps = false;
    /// It was adopted after its command had ended, so its queue may have been destroyed.
    bool is_orphan = false;

    static status read_from_handle(cl_event raw, event_metadata& out, source_location location) noexcept;
};

inline constexpr cl_command_type command_svm_free = 0x1209; // CL_COMMAND_SVM_FREE

/// Returns true if a driver with driver_quirks::reports_stale_timestamps never profiles commands of `type`.
inline bool is_never_timed(cl_command_type type) noexcept {
    constexpr cl_command_type svm_migrate = 0x120E;
    constexpr cl_command_type wait_for_events = 0x4003; // NVIDIA's own, for a marker or barrier with a wait list
    return type == CL_COMMAND_BARRIER || type == CL_COMMAND_MIGRATE_MEM_OBJECTS || type == command_svm_free ||
           type == svm_migrate || type == wait_for_events;
}

class command;

} // namespace detail
CLX_DETAIL_END
