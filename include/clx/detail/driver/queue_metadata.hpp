// The state that the owners of a queue share.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/code_table.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/driver/command_list.hpp>
#include <clx/detail/driver/context_metadata.hpp>
#include <clx/detail/driver/dependency.hpp>
#include <clx/detail/driver/device_metadata.hpp>
#include <clx/detail/driver/lazy_reference.hpp>
#include <clx/detail/driver/operation.hpp>
#include <clx/detail/driver/owned.hpp>

CLX_DETAIL_BEGIN

class event;

namespace detail {

inline constexpr cl_command_queue_properties queue_on_device = 1U << 2U; // CL_QUEUE_ON_DEVICE

/// Is called before each command of one queue wrapper is enqueued. An error cancels the command.
struct enqueue_hook {
    status (*before_enqueue)(enqueue_hook& self, command& submitted, const operation& description) noexcept;
    /// The hook keeps the commands, and the driver does not get them.
    bool is_recorder = false;
};

/// The state that a clx::queue and the results of its share() have in common. Several may wrap one raw queue.
struct queue_state {
    queue_state() noexcept = default;
    queue_state(const queue_state&) = delete;
    queue_state& operator=(const queue_state&) = delete;
    ~queue_state() { close(); }

    /// The links of the process-wide list of queue states.
    queue_state* next = nullptr;
    queue_state* previous = nullptr;
    /// It needs no reference, because a handle releases its metadata before its object.
    cl_command_queue raw = nullptr;
    /// For the events and mappings of the queue, which may outlive its handles.
    shared<lazy_reference<cl_command_queue>> reference;
    /// Retained because Intel's runtime rejects a context's handle once its last external reference is released.
    owned<cl_context> context;
    context_metadata context_devices;
    shared<device_metadata> device;
    /// False if the queue was adopted, in which case others may enqueue to it without clx.
    bool is_created = false;
    shared<queue_dependencies> dependencies;
    /// Identifies the context and the device: a kernel that has run on a queue with this key may take the fast path.
    atomic_word device_key = 0;
    /// `device_key`, or a value that no kernel has while the queue is being recorded.
    atomic_word fast_key = -1;
    /// The number of recordings that are in progress for this queue. `recording_mutex` guards it.
    int recording_count = 0;
    recursive_mutex recording_mutex;
    /// The commands that wait for an event which may yet fail. Their events are only retained: see
    /// driver_quirks::skips_without_event.
    command_list skippable_commands;
    /// A wrapper that has one must have `no_queue_key`, since the fast path does not call it.
    enqueue_hook* hook = nullptr;

    [[nodiscard]] CLX_DETAIL_HOT bool is_recording() const noexcept { return hook != nullptr && hook->is_recorder; }

    /// Inserts this state for `queue` into the process-wide list.
    void attach(cl_command_queue queue, bool created) noexcept;
    /// Removes this state from that list. It finishes the queue, unless it is blocked, because PoCL and Rusticl crash
    /// when the program ends while a launch is being compiled.
    void close() noexcept;
    /// Returns an error if a command has failed and that has not been reported. The failure then counts as reported.
    status report_failure(source_location location) const noexcept;
    /// report_failure() for a command that is not ordered with the others, which may all be pending. It calls that if
    /// queue_dependencies::is_update_due().
    CLX_DETAIL_HOT status report_unordered_failure(source_location location) const noexcept {
        return !dependencies->is_empty() && dependencies->is_update_due() ? report_failure(location) : status::ok;
    }

    /// The queue for which the calling thread is recording commands, or null.
    static inline thread_local const queue_state* recorded_queue = nullptr;
};

/// The target of queue_metadata::fast_key in an empty queue.
inline atomic_word no_queue_key = -1;

struct queue_metadata {
    static constexpr const char* display_name = "queue";
    cl_context context = nullptr;
    cl_device_id device_id = nullptr;
    cl_command_queue_properties properties = 0;
    shared<queue_state> state;
    /// queue_state::fast_key. With this pointer the fast path need not test for an empty queue.
    const atomic_word* fast_key = &no_queue_key;

    /// Initialises the metadata of a queue that is about to be created.
    status open(const clx::context& target_context, const device& target_device, cl_command_queue_properties flags,
                source_location location) noexcept;
    static status read_from_handle(cl_command_queue raw, queue_metadata& out, source_location location) noexcept;
};

struct device_queue_metadata : queue_metadata {
    static constexpr const char* display_name = "device queue";

    static status read_from_handle(cl_command_queue raw, device_queue_metadata& out,
                                   source_location location) noexcept {
        CLX_DETAIL_TRY(queue_metadata::read_from_handle(raw, out, location));
        if ((out.properties & queue_on_device) != 0) return {};
        return fail(invalid_device_queue, location, "the raw queue lacks CL_QUEUE_ON_DEVICE; use clx::queue");
    }
};

} // namespace detail
CLX_DETAIL_END
