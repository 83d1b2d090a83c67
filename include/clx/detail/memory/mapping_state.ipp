// The definitions for <clx/detail/memory/mapping_state.hpp>, which includes this file at its end.
#pragma once

CLX_DETAIL_BEGIN
namespace detail {

inline status unmap_memory(command& cmd, mapping_state& state) noexcept {
    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueUnmapMemObject, state.memory.get(), state.pointer);
}

inline operation make_mapping_operation(cl_command_type kind, const mapping_state& state) noexcept {
    operation op{kind};
    memory_box box = state.box;
    if (box.view != nullptr) box.view = &state.view;
    if ((state.flags & CL_MAP_READ) != 0) op.from = box;
    if (state.flags != CL_MAP_READ) op.to = box;
    return op;
}

/// Polls the wait list of `target` and the dependencies of its queue's last barrier, until all have ended or one has
/// failed. On an out-of-order queue a marker cannot do that: PoCL's also waits for unrelated commands, which could
/// deadlock, and Intel's ignores the barrier.
inline status poll_dependencies(const submission& target) noexcept {
    const queue_state& queue = *handle_access::get_metadata(target.queue()).state;
    const shared<dependency> inherited = queue.dependencies->get_inherited();
    for (unsigned attempt_count = 0;; ++attempt_count) {
        command probe(target, blocking_read);
        CLX_DETAIL_TRY(probe.check_waits());
        CLX_DETAIL_TRY(dependency_resolver().resolve(inherited, target.where()));
        bool is_pending = inherited && inherited->has_ended.load() == 0;
        for (cl_uint i = 0; i < probe.get_wait_count() && !is_pending; ++i) {
            cl_int event_status = CL_QUEUED;
            CLX_DETAIL_TRY(poll_event(probe.get_waits()[i], false, event_status, nullptr, target.where()));
            is_pending = event_status > CL_COMPLETE;
        }
        const bool has_failed = inherited && inherited->failure.load() != 0;
        if (const status failure =
                has_failed ? queue.report_failure(target.where()) : queue.report_unordered_failure(target.where());
            failure != status::ok) {
            queue.dependencies->restore_order(target.queue().get());
            return failure;
        }
        if (!is_pending) return {};
        back_off(attempt_count);
    }
}

/// Waits for what a map on `target` would depend on, and reports a failure. On NVIDIA, the unmap of a map that has
/// failed overwrites the buffer.
inline status wait_for_map_dependencies(const submission& target) noexcept {
    const queue_state& queue = *handle_access::get_metadata(target.queue()).state;
    if (queue.is_recording()) return {};
    if (is_out_of_order(target.queue())) return poll_dependencies(target);
    command marker(target, blocking_read);
    CLX_DETAIL_TRY(marker.check_waits());
    const bool has_unseen_commands = !queue.is_created || queue.dependencies->is_detached.load() != 0;
    if (!has_unseen_commands && is_last_to_complete(target.queue(), marker.get_wait_count())) return {};
    return call_internal(target.where(), [&] { return marker.run(marker_operation); });
}

CLX_DETAIL_ENTRY status map(const submission& target, mapping_function enqueue, mapping_state& state) noexcept {
    const queue_metadata& target_metadata = handle_access::get_metadata(target.queue());
    CLX_DETAIL_TRY(wait_for_map_dependencies(target));
    if (const cl_int code = target_metadata.state->reference->acquire(target.queue().get()))
        return make_api_error(code, target.where(), "clRetainCommandQueue");
    handle_access::get_reference(state.queue).reset(target.queue().get());
    CLX_DETAIL_TRY(state.memory.retain(state.box.object, target.where()));
    handle_access::get_metadata(state.queue) = target_metadata;
    state.context = target_metadata.context;
    if (state.box.view != nullptr) state.view = *state.box.view;
    state.registration.location = target.where();
    const status submit_status = submit(target, make_mapping_operation(CL_COMMAND_MAP_BUFFER, state), blocking_read,
                                        [&](command& cmd) { return enqueue(cmd, state); });
    state.has_failed = submit_status != status::ok;
    return submit_status;
}

CLX_DETAIL_ENTRY void register_mapping(mapping_metadata& mapping) noexcept {
    mapping_state& state = *mapping.state;
    mapping.pointer = state.pointer;
    mapping.count = state.count;
    if (state.pointer == nullptr) return;
    live_mapping& entry = state.registration;
    entry.region = get_region(state.box);
    entry.is_writable = state.flags != CL_MAP_READ;
    entry.link(*get_allocation(state.box), state.pointer, state.count * state.element_size);
}

CLX_DETAIL_ENTRY status finish_map(command& cmd, void* pointer, cl_int code, const char* function,
                                   mapping_state& state) noexcept {
    CLX_DETAIL_TRY(cmd.finish_part(code, function));
    state.pointer = pointer;
    state.enqueue_unmap = &unmap_memory;
    return {};
}

/// Submits the unmap, and sets `state.pointer` to null if it is enqueued.
CLX_DETAIL_NOINLINE inline status submit_unmap(const submission& target, mapping_state& state) noexcept {
    return submit(target, make_mapping_operation(CL_COMMAND_UNMAP_MEM_OBJECT, state), {}, [&](command& cmd) -> status {
        CLX_DETAIL_TRY(state.enqueue_unmap(cmd, state));
        state.pointer = nullptr;
        return {};
    });
}

CLX_DETAIL_ENTRY status unmap(const submission& target, mapping_metadata& mapping) noexcept {
    CLX_DETAIL_TRY(check_use(target, mapping.state ? mapping.state->context : nullptr, "mapping"));
    mapping_state& state = *mapping.state;
    // An in-order queue runs its own transfers before the unmap.
    const cl_command_queue ordered_queue = is_out_of_order(target.queue()) ? nullptr : target.queue().get();
    CLX_DETAIL_TRY(state.registration.borrowers.wait(ordered_queue, target.where()));
    const status submit_status = submit_unmap(target, state);
    if (state.pointer == nullptr) mapping = {};
    return submit_status;
}

CLX_DETAIL_ENTRY void mapping_state::close() noexcept {
    discard(registration.borrowers.wait(nullptr, {}));
    // On the mapping's queue, the unmap could follow a command that waits for this thread, and deadlock.
    result<clx::queue> fallback_queue = clx::queue();
    if (is_shared && handle_access::get_metadata(queue).state->dependencies->is_blocked())
        if (const result<clx::context> queue_context = queue.context())
            fallback_queue = clx::queue::create(*queue_context, queue.device());
    const clx::queue& unmap_queue = fallback_queue && *fallback_queue ? *fallback_queue : queue;
    event unmapped;
    // Not a blocking command, whose discarded error would count as the report of an earlier command's failure.
    discard(submit_unmap(unmap_queue.signal(unmapped), *this));
    if (is_shared && unmapped)
        discard(wait_for_event(unmapped.get(), {}));
    else
        api::clFlush(unmap_queue.get());
}

} // namespace detail
CLX_DETAIL_END
