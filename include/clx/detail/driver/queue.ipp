// The definitions for <clx/queue.hpp>, which includes this file at its end.
// Also defines <clx/detail/driver/command_list.hpp>.
// Also defines <clx/detail/driver/queue_metadata.hpp>.
#pragma once

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_ENTRY void command_list::clear_ended_entries() noexcept {
    for (std::size_t index = 0;; ++index) {
        entry polled_entry;
        {
            const scoped_lock lock(mutex_);
            if (index >= count_ || (index == 0 && count_ != entries_.size())) return;
            if (!discard(polled_entry.event.retain(entries_[index].event.get(), {}))) continue;
        }
        // Without the lock: Rusticl blocks the poll of an event during its callback, which may be adding a command.
        const cl_event event = polled_entry.event.get();
        cl_int event_status = CL_QUEUED;
        if (event == nullptr || read_status(event, event_status) != CL_SUCCESS || event_status > CL_COMPLETE) continue;
        if (event_status < 0 && get_queue_if_still_running(event) != nullptr) continue;
        const scoped_lock lock(mutex_);
        if (index < count_ && entries_[index].event.get() == event) entries_[index] = {};
    }
}

CLX_DETAIL_ENTRY status command_list::retain_event(cl_event event, cl_command_queue queue, bool completes_last,
                                                   source_location location) noexcept {
    if (completes_last) {
        const scoped_lock lock(mutex_);
        if (count_ != 0 && entries_[count_ - 1].queue.get() == queue)
            return entries_[count_ - 1].event.retain(event, location);
    }
    clear_ended_entries();
    const scoped_lock lock(mutex_);
    if (count_ == entries_.size()) {
        // Polling only when the list is full, and then doubling the capacity, keeps the time linear.
        std::size_t live_count = 0;
        for (const entry& existing : entries_) live_count += existing.event.get() != nullptr ? 1U : 0U;
        array<entry> new_entries;
        if (!new_entries.allocate((2 * live_count) + 8)) return make_out_of_memory_error(location);
        count_ = 0;
        for (entry& candidate : entries_)
            if (candidate.event.get() != nullptr) new_entries[count_++] = std::move(candidate);
        entries_ = std::move(new_entries);
    }
    entry& new_entry = entries_[count_];
    CLX_DETAIL_TRY(new_entry.queue.retain(queue, location));
    CLX_DETAIL_TRY(new_entry.event.retain(event, location));
    ++count_;
    return {};
}

CLX_DETAIL_ENTRY status command_list::add(cl_event event, cl_command_queue queue, bool completes_last,
                                          source_location location) noexcept {
    const status step_status = retain_event(event, queue, completes_last, location);
    if (step_status != status::ok) discard(wait_for_event(event, location));
    return step_status;
}

CLX_DETAIL_ENTRY status command_list::wait(cl_command_queue excluded_queue, source_location location) noexcept {
    status first_error{};
    // Each search resumes at `index`, so that it passes an excluded entry once. A last search covers the whole list.
    for (std::size_t index = 0;;) {
        // One at a time and without the lock, since a command may depend on a thread that is about to add one.
        entry next;
        const bool is_whole_list = index == 0;
        {
            const scoped_lock lock(mutex_);
            if (is_whole_list || index > count_) index = count_;
            while (index != 0 && next.event.get() == nullptr) {
                entry& candidate = entries_[--index];
                if (candidate.queue.get() == excluded_queue) continue;
                next = std::move(candidate);
                if (index != --count_) candidate = std::move(entries_[count_]);
            }
        }
        if (next.event.get() == nullptr && is_whole_list) return first_error;
        if (next.event.get() == nullptr) continue;
        const status step_status = wait_for_event(next.event.get(), location);
        // A failed command has also stopped using the memory.
        if (first_error == status::ok && get_error_code(step_status) != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            first_error = step_status;
        else
            discard(step_status);
    }
}

} // namespace detail

namespace detail {

#define CLX_DETAIL_FIRST_QUEUE CLX_DETAIL_VERSIONED(clx_detail_first_queue_)

extern "C" {
CLX_DETAIL_PER_PROCESS void* CLX_DETAIL_FIRST_QUEUE = nullptr;
CLX_DETAIL_PER_PROCESS atomic_word clx_detail_queues_lock = 0;
CLX_DETAIL_PER_PROCESS atomic_word clx_detail_device_key_count = 0;
}

CLX_DETAIL_COLD_ENTRY void queue_state::close() noexcept {
    if (raw == nullptr) return;
    {
        const scoped_lock lock(clx_detail_queues_lock);
        if (next != nullptr) next->previous = previous;
        if (previous != nullptr)
            previous->next = next;
        else
            CLX_DETAIL_FIRST_QUEUE = next;
    }
    if (is_created && !dependencies->is_blocked())
        discard(finish_queue(raw, device->quirks.finish_returns_early, {}));
    else if (is_created)
        api::clFlush(raw); // its release need not flush while an event holds it
}

CLX_DETAIL_COLD_ENTRY void queue_state::attach(cl_command_queue queue, bool created) noexcept {
    const scoped_lock lock(clx_detail_queues_lock);
    raw = queue;
    is_created = created;
    next = static_cast<queue_state*>(CLX_DETAIL_FIRST_QUEUE);
    for (const queue_state* other = next; other != nullptr; other = other->next) {
        if (other->raw == raw) dependencies = other->dependencies;
        if (other->context.get() == context.get() && other->device->id == device->id) device_key = other->device_key;
    }
    // Keys are never reused. The address separates those of Windows DLLs, each of which has its own count.
    if (device_key == 0)
        device_key = reinterpret_cast<atomic_word>(&clx_detail_device_key_count) + ++clx_detail_device_key_count;
    fast_key = device_key;
    if (next != nullptr) next->previous = this;
    CLX_DETAIL_FIRST_QUEUE = this;
}

CLX_DETAIL_ENTRY status queue_state::report_failure(source_location location) const noexcept {
    if (dependencies->is_empty()) return {};
    dependency_resolver resolver;
    cl_int failure_status = CL_COMPLETE;
    CLX_DETAIL_TRY(dependencies->update(resolver, &failure_status, location));
    return failure_status == CL_COMPLETE ? status::ok : make_dependency_error(failure_status, location);
}

CLX_DETAIL_COLD_ENTRY status queue_metadata::open(const clx::context& target_context, const device& target_device,
                                                  cl_command_queue_properties flags,
                                                  source_location location) noexcept {
    context = target_context.get();
    device_id = target_device.get();
    properties = flags;
    if (!state.create() || !state->dependencies.create() || !state->reference.create())
        return make_out_of_memory_error(location);
    fast_key = &state->fast_key;
    state->device = handle_access::get_metadata(target_device);
    state->context_devices = handle_access::get_metadata(target_context);
    return state->context.retain(context, location);
}

CLX_DETAIL_COLD_ENTRY status queue_metadata::read_from_handle(cl_command_queue raw, queue_metadata& out,
                                                              source_location location) noexcept {
    CLX_DETAIL_TRY(query_value({query_kind::queue, raw}, CL_QUEUE_CONTEXT, out.context, location));
    CLX_DETAIL_TRY(query_value({query_kind::queue, raw}, CL_QUEUE_DEVICE, out.device_id, location));
    CLX_DETAIL_TRY(query_value({query_kind::queue, raw}, CL_QUEUE_PROPERTIES, out.properties, location));
    if (!out.state.create() || !out.state->dependencies.create() || !out.state->reference.create())
        return make_out_of_memory_error(location);
    out.fast_key = &out.state->fast_key;
    CLX_DETAIL_TRY(retain_device(out.device_id, out.state->device, location));
    CLX_DETAIL_TRY(context_metadata::read_from_handle(out.context, out.state->context_devices, location));
    CLX_DETAIL_TRY(out.state->context.retain(out.context, location));
    CLX_DETAIL_TRY(connect_layer(out.device_id, location));
    out.state->attach(raw, false);
    return {};
}

} // namespace detail

CLX_DETAIL_COLD_ENTRY result<queue> queue::create(const clx::context& target_context,
                                                  cl_command_queue_properties properties, source_location location) {
    if (!target_context) return detail::make_empty_context_error(location);
    return create(target_context, detail::get_context_devices(target_context)[0], properties, location);
}

CLX_DETAIL_COLD_ENTRY result<queue> queue::create(const clx::context& target_context, const clx::device& target_device,
                                                  cl_command_queue_properties properties, source_location location) {
    queue new_queue;
    CLX_DETAIL_TRY(new_queue.prepare(target_context, target_device, properties, location));
    CLX_DETAIL_CREATE(new_queue.raw_, location, clCreateCommandQueue, target_context.get(), target_device.get(),
                      properties);
    new_queue.metadata_.state->attach(new_queue.raw_.get(), true);
    return new_queue;
}

CLX_DETAIL_ENTRY clx::device queue::device() const noexcept {
    clx::device queue_device;
    if (metadata_.state) detail::handle_access::get_metadata(queue_device) = metadata_.state->device;
    return queue_device;
}

CLX_DETAIL_ENTRY result<clx::context> queue::context(source_location location) const {
    if (!*this) return make_empty_error(location);
    clx::context queue_context;
    CLX_DETAIL_TRY(detail::handle_access::get_reference(queue_context).retain(metadata_.context, location));
    detail::handle_access::get_metadata(queue_context) = metadata_.state->context_devices;
    return queue_context;
}

CLX_DETAIL_ENTRY result<void> queue::flush(source_location location) const {
    if (!*this) return make_empty_error(location);
    CLX_DETAIL_CALL(location, clFlush, raw_.get());
    return {};
}

CLX_DETAIL_ENTRY result<void> queue::finish(source_location location) const {
    if (!*this) return make_empty_error(location);
    if (metadata_.state->is_recording())
        return detail::fail(CL_INVALID_OPERATION, location,
                            "the queue's commands are being recorded, not run, so there is nothing to finish");
    const detail::status finish_status =
        detail::finish_queue(raw_.get(), metadata_.state->device->quirks.finish_returns_early, location);
    // Mesa 25 returns the failed event's status from clFinish, where it would be taken for an error of that call.
    const detail::status dependency_status = metadata_.state->report_failure(location);
    if (dependency_status == detail::status::ok) return finish_status;
    detail::discard(finish_status);
    return dependency_status;
}

CLX_DETAIL_COLD_ENTRY detail::status queue::prepare(const clx::context& target_context,
                                                    const clx::device& target_device,
                                                    cl_command_queue_properties properties,
                                                    source_location location) noexcept {
    CLX_DETAIL_TRY(detail::require_context_device(target_context, target_device, location));
    if ((properties & detail::queue_on_device) != 0)
        return detail::fail(CL_INVALID_QUEUE_PROPERTIES, location,
                            "properties has CL_QUEUE_ON_DEVICE; use clx::device_queue");
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        cl_command_queue_properties supported_properties = 0;
        CLX_DETAIL_TRY(detail::query_value({detail::query_kind::device, target_device.get()},
                                           CL_DEVICE_QUEUE_PROPERTIES, supported_properties, location));
        if ((supported_properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0)
            return detail::fail(CL_INVALID_QUEUE_PROPERTIES, location, "device '%s' lacks out-of-order queues",
                                detail::get_device_metadata(target_device).name.c_str());
    }
    CLX_DETAIL_TRY(detail::connect_layer(target_device.get(), location));
    return metadata_.open(target_context, target_device, properties, location);
}

CLX_DETAIL_END
