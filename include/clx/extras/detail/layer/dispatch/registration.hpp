// Adds objects to the session's tables and removes them, and tells the check and the trace. The handles are valid: the
// driver has just returned or accepted them.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/session.hpp>

#include <memory>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// How the layer learnt of an object.
enum class origin : unsigned char {
    created,
    /// It was created by a function that the layer does not intercept, or its memory belongs to another API too.
    external
};

inline void register_object(session& active_session, cl_command_queue queue, origin source, queue_entry entry = {}) {
    internal_failure failed;
    const info_target target{query_kind::queue, queue};
    entry.context = failed.query<cl_context>(target, CL_QUEUE_CONTEXT);
    entry.device = failed.query<cl_device_id>(target, CL_QUEUE_DEVICE);
    const auto properties = failed.query<cl_command_queue_properties>(target, CL_QUEUE_PROPERTIES);
    checker* const active_checker = active_session.get_checker();
    if (failed.has_error()) return active_checker != nullptr ? active_checker->discard_tracking(failed) : void();
    active_session.get_objects().queues.add(queue, std::make_shared<queue_entry>(entry));
    if (tracer* const active_tracer = active_session.get_tracer()) active_tracer->add_queue(queue);
    if (active_checker != nullptr)
        active_checker->post(notifications::queue_created{queue, std::move(entry),
                                                          (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
                                                          source == origin::created});
}

inline void register_object(session& active_session, cl_mem memory, origin source) {
    checker* const active_checker = active_session.get_checker();
    if (active_checker == nullptr) return;
    auto& table = active_session.get_objects().memory;
    internal_failure failed;
    const auto entry = std::make_shared<memory_entry>();
    entry->context = failed.query<cl_context>({query_kind::memory, memory}, CL_MEM_CONTEXT);
    memory_region& region = entry->region = memory_region(memory, failed);
    if (failed.has_error()) return active_checker->discard_tracking(failed);
    const bool is_root = region.root == memory;
    if (!is_root) {
        if (!table.retain(region.root)) register_object(active_session, region.root, origin::external);
        entry->parent = region.root;
        if (const auto parent = table.find(entry->parent)) region.root = parent->region.root;
    }
    table.add(memory, entry);
    const bool is_initialized = (region.flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
    if (is_root)
        active_checker->post(notifications::memory_created{memory, is_initialized ? byte_range{} : region.range});
    // An image over a buffer counts pixels, and the buffer bytes.
    if (is_root ? source == origin::external : region.is_image())
        active_checker->post(notifications::memory_untracked{region.root});
}

inline void register_object(session& active_session, cl_program program, origin source, std::string source_code = {}) {
    if (active_session.get_checker() == nullptr || source != origin::created) return;
    const auto entry = std::make_shared<program_entry>();
    entry->source_code = std::move(source_code);
    active_session.get_objects().programs.add(program, entry);
}

/// The arguments of an external kernel count as not set, so its launches are checked once all have been set again.
inline void register_object(session& active_session, cl_kernel kernel, origin /*source*/) {
    checker* const active_checker = active_session.get_checker();
    if (active_checker == nullptr) return;
    internal_failure failed;
    const info_target target{query_kind::kernel, kernel};
    const auto entry = std::make_shared<kernel_entry>();
    entry->context = failed.query<cl_context>(target, CL_KERNEL_CONTEXT);
    entry->arguments.resize(failed.query<cl_uint>(target, CL_KERNEL_NUM_ARGS));
    const auto program = failed.query<cl_program>(target, CL_KERNEL_PROGRAM);
    entry->program = active_session.get_objects().programs.find(program);
    if (!entry->program) entry->program = std::make_shared<program_entry>();
    string_builder name;
    failed.record_result(query_string(target, CL_KERNEL_FUNCTION_NAME, name, {}), "query");
    if (failed.has_error()) return active_checker->discard_tracking(failed);
    entry->name = name.view();
    active_session.get_objects().kernels.add(kernel, entry);
    if (active_session.get_objects().programs.retain(program)) entry->program_handle = program;
}

inline void register_object(session& active_session, cl_event event, origin /*source*/) {
    checker* const active_checker = active_session.get_checker();
    if (active_checker == nullptr) return;
    internal_failure failed;
    const auto context = failed.query<cl_context>({query_kind::event, event}, CL_EVENT_CONTEXT);
    if (failed.has_error()) return active_checker->discard_tracking(failed);
    active_session.get_objects().events.add(event, std::make_shared<event_entry>(event_entry{context, {}}));
}

inline auto& get_table(session& active_session, cl_command_queue /*handle*/) noexcept {
    return active_session.get_objects().queues;
}
inline auto& get_table(session& active_session, cl_mem /*handle*/) noexcept {
    return active_session.get_objects().memory;
}
inline auto& get_table(session& active_session, cl_program /*handle*/) noexcept {
    return active_session.get_objects().programs;
}
inline auto& get_table(session& active_session, cl_kernel /*handle*/) noexcept {
    return active_session.get_objects().kernels;
}
inline auto& get_table(session& active_session, cl_event /*handle*/) noexcept {
    return active_session.get_objects().events;
}

/// Registers `handle` as external, unless it is known.
template <reference_counted Handle>
void register_if_unknown(session& active_session, Handle handle) {
    if (!get_table(active_session, handle).find(handle)) register_object(active_session, handle, origin::external);
}

/// Drops one of the program's references from the table.
template <reference_counted Handle>
void unregister_reference(session& active_session, Handle handle) {
    get_table(active_session, handle).release(handle);
}

inline void unregister_reference(session& active_session, cl_command_queue queue) {
    if (!active_session.get_objects().queues.release(queue)) return;
    if (tracer* const active_tracer = active_session.get_tracer()) active_tracer->remove_queue(queue);
    if (checker* const active_checker = active_session.get_checker())
        active_checker->post(notifications::queue_released{queue});
}

inline void unregister_reference(session& active_session, cl_kernel kernel) {
    const auto entry = active_session.get_objects().kernels.release(kernel);
    if (!entry) return;
    unregister_reference(active_session, entry->program_handle);
    // Rusticl's events hold their kernel, and a program with a kernel cannot be built again.
    active_session.get_checker()->release_references(nullptr, false);
}

inline void unregister_reference(session& active_session, cl_mem memory) {
    const auto entry = active_session.get_objects().memory.release(memory);
    if (!entry) return;
    if (entry->parent != nullptr) return unregister_reference(active_session, entry->parent);
    active_session.get_checker()->post(notifications::memory_released{memory});
    // An event that holds the memory would delay its release, and its destructor callback.
    active_session.get_checker()->release_references(nullptr, false);
}

/// The host has learnt that the command of `event` has ended. `event` need not be valid.
inline void notify_event_ended(session& active_session, cl_event event) {
    if (auto entry = active_session.get_objects().events.find(event))
        active_session.get_checker()->post(notifications::event_ended{std::move(entry)});
}

} // namespace detail::layer
CLX_DETAIL_END
