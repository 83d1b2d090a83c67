#include "scheduler.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace fake_driver {
namespace {

constexpr int wait_timeout_ms = 10'000;

bool is_in_order(cl_command_queue queue) {
    return (queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

memory_range get_memory_range(const layout& box, const size3& region) {
    if (box.start == nullptr || region[0] == 0) return {nullptr, 0};
    return {box.start, ((region[2] - 1) * box.slice_pitch) + ((region[1] - 1) * box.row_pitch) + region[0]};
}

void execute_payload(const command_payload& payload) {
    for (std::size_t z = 0; z < payload.region[2]; ++z) {
        for (std::size_t y = 0; y < payload.region[1]; ++y) {
            const auto get_row = [&](const layout& box) {
                return box.start + (z * box.slice_pitch) + (y * box.row_pitch);
            };
            if (payload.pattern.empty()) {
                std::memmove(get_row(payload.destination), get_row(payload.source), payload.region[0]);
                continue;
            }
            for (std::size_t x = 0; x < payload.region[0]; x += payload.pattern.size())
                std::memcpy(get_row(payload.destination) + x, payload.pattern.data(), payload.pattern.size());
        }
    }
}

void run_command(cl_event event) {
    driver_state& driver = get_state();
    cl_int status = event->final_status;
    for (const internal_ref<_cl_event>& dependency : event->dependencies)
        if (dependency->status < 0 && !(event->platform->amd && dependency->queue == event->queue))
            status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    event->started = ++driver.clock;
    driver.clock += fake::command_duration_ns;
    driver.in_flight.erase(std::find(driver.in_flight.begin(), driver.in_flight.end(), event));
    for (const auto& [list, bytes] : event->payload.lists)
        if (std::memcmp(list.start, bytes.data(), list.size) != 0)
            record_fault("list argument modified before its command ran");
    if (status == CL_COMPLETE || is_marked_failed(event)) execute_payload(event->payload);
    for (void* const start : event->payload.svm_to_free) free_svm(start);
    event->payload = {};
    event->dependencies.clear();
    set_status(event, status);
}

cl_event find_oldest_command(cl_command_queue queue) {
    for (const internal_ref<_cl_event>& event : get_state().in_flight)
        if (event->queue == queue) return event;
    return nullptr;
}

// Returns false if `target` cannot run yet. With `is_blocking`, a missing flush is recorded as a fault and then
// performed.
bool try_run(cl_event target, bool is_blocking) {
    const internal_ref<_cl_event> keep_alive = target;
    while (target->status > CL_COMPLETE) {
        if (target->type == CL_COMMAND_USER) return false;
        if (target->status == CL_QUEUED) {
            if (!is_blocking) return false;
            record_fault("wait for a command on an unflushed queue");
            flush(target->queue);
        }
        const internal_ref<_cl_event> event = is_in_order(target->queue) ? find_oldest_command(target->queue) : target;
        for (const internal_ref<_cl_event>& dependency : event->dependencies)
            if (!try_run(dependency, is_blocking)) return false;
        run_command(event);
    }
    return true;
}

void add_implicit_dependencies(cl_event event, bool waits_for_all) {
    for (const internal_ref<_cl_event>& dependency : get_state().in_flight)
        if (dependency->queue == event->queue && (waits_for_all || dependency->type == CL_COMMAND_BARRIER))
            event->dependencies.push_back(dependency);
}

} // namespace

cl_int enqueue(const command& request, command_payload payload) {
    driver_state& driver = get_state();
    if ((request.queue->flags & CL_QUEUE_ON_DEVICE) != 0) return CL_INVALID_COMMAND_QUEUE;
    if ((request.wait_count == 0) != (request.wait_list == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
    const std::span wait_list(request.wait_list, request.wait_count);
    for (cl_event dependency : wait_list) {
        if (!validate_handle(dependency, CL_INVALID_EVENT)) return CL_INVALID_EVENT_WAIT_LIST;
        if (dependency->context != request.queue->context) return CL_INVALID_CONTEXT;
    }
    for (const internal_ref<object>& operand : payload.objects)
        if (operand->context != request.queue->context) return CL_INVALID_CONTEXT;

    const internal_ref<_cl_event> event = create_object<_cl_event>(request.queue->context);
    event->reference_count = request.event_ret != nullptr ? 1 : 0;
    event->queue = request.queue;
    event->type = request.type;
    event->status = CL_QUEUED;
    event->final_status = std::exchange(driver.next_command_status, CL_COMPLETE);
    event->queued = ++driver.clock;
    event->dependencies.assign(wait_list.begin(), wait_list.end());
    const bool synchronizes = request.type == CL_COMMAND_MARKER || request.type == CL_COMMAND_BARRIER;
    if (!is_in_order(request.queue)) add_implicit_dependencies(event, synchronizes && wait_list.empty());
    payload.accessed_ranges.push_back(get_memory_range(payload.source, payload.region));
    payload.accessed_ranges.push_back(get_memory_range(payload.destination, payload.region));
    event->payload = std::move(payload);
    driver.in_flight.push_back(event);
    if (request.event_ret != nullptr) *request.event_ret = event;
    if (request.blocking == CL_FALSE) return CL_SUCCESS;
    wait_for(event);
    const bool failed_itself = event->status < 0 && event->status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return failed_itself && request.event_ret == nullptr ? event->status : CL_SUCCESS;
}

bool is_marked_failed(cl_event command) {
    return command->platform->runs_failed &&
           std::ranges::any_of(command->dependencies, [](const internal_ref<_cl_event>& dependency) {
               return dependency->type == CL_COMMAND_USER && dependency->status < 0;
           });
}

void add_deferred_read(command_payload& payload, const void* list, std::size_t size) {
    payload.lists.emplace_back(memory_range{list, size}, string(static_cast<const char*>(list), size));
    payload.accessed_ranges.push_back({list, size});
}

void flush(cl_command_queue queue) {
    for (const internal_ref<_cl_event>& event : get_state().in_flight)
        if (event->queue == queue) event->status = CL_SUBMITTED;
}

void wait_for(cl_event target) {
    const internal_ref<_cl_event> keep_alive = target;
    if (lock::is_inside_callback()) record_fault("a wait inside a callback can deadlock");
    if (target->status == CL_QUEUED) flush(target->queue);
    for (int elapsed_ms = 0; !try_run(target, true); ++elapsed_ms) {
        if (elapsed_ms == wait_timeout_ms) return record_fault("timeout in a wait for an incomplete user event");
        lock::pause();
    }
}

void poll(cl_event target) {
    try_run(target, false);
}

void poll_detached() {
    vector<internal_ref<_cl_event>> events;
    for (const internal_ref<_cl_event>& event : get_state().in_flight)
        if (!event->callbacks.empty() || event->queue->reference_count == 0) events.push_back(event);
    for (const internal_ref<_cl_event>& event : events) poll(event);
}

void set_status(cl_event event, cl_int status) {
    event->status = status;
    for (callback& registered : event->callbacks) {
        if (status < 0) registered.status = status;
        get_state().pending_callbacks.push_back(registered);
    }
    event->callbacks.clear();
}

void report_host_free(const void* start, std::size_t size) {
    const auto first = reinterpret_cast<std::uintptr_t>(start);
    for (const internal_ref<_cl_event>& event : get_state().in_flight) {
        for (memory_range& range : event->payload.accessed_ranges) {
            const auto other = reinterpret_cast<std::uintptr_t>(range.start);
            if (range.size == 0 || other >= first + size || first >= other + range.size) continue;
            record_fault("memory freed while a command in flight uses it");
            range.size = 0;
            event->payload.region = {};
            event->payload.lists.clear();
        }
    }
}

} // namespace fake_driver
