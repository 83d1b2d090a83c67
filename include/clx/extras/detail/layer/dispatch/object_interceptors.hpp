// Intercepts the creation, the references and the building of objects.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/registration.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>
#include <clx/extras/detail/layer/dispatch/trampoline.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

template <function_pointer Function, object... Arguments>
auto create_object(session& active_session, Function next, Arguments... arguments) {
    const auto handle = call_outside_layer(next, arguments...);
    if (handle != nullptr)
        active_session.run_guarded([&] { register_object(active_session, handle, origin::created); });
    return handle;
}

/// A property may bring in another API's memory.
template <function_pointer Function, object... Arguments>
cl_mem create_memory_with_properties(session& active_session, Function next, cl_context context,
                                     const cl_ulong* properties, Arguments... arguments) {
    const cl_mem memory = next(context, properties, arguments...);
    const origin source = properties != nullptr && *properties != 0 ? origin::external : origin::created;
    if (memory != nullptr) active_session.run_guarded([&] { register_object(active_session, memory, source); });
    return memory;
}

/// Returns false, after setting `*code`, if the layer's variables are invalid.
inline bool prepare_queue(session& active_session, cl_int* code) noexcept {
    if (active_session.get_settings_error().empty()) {
        active_session.run_guarded([&] { active_session.prepare_queue(); });
        return true;
    }
    if (code != nullptr) *code = CL_INVALID_VALUE;
    return false;
}

inline bool needs_added_profiling(const session& active_session, cl_command_queue_properties properties) noexcept {
    constexpr cl_command_queue_properties on_device = 1U << 2U; // CL_QUEUE_ON_DEVICE
    return active_session.get_tracer() != nullptr && (properties & (CL_QUEUE_PROFILING_ENABLE | on_device)) == 0;
}

inline cl_command_queue create_queue(session& active_session, signatures::clCreateCommandQueue next, cl_context context,
                                     cl_device_id device, cl_command_queue_properties properties, cl_int* code) {
    if (!prepare_queue(active_session, code)) return nullptr;
    queue_entry entry;
    entry.hides_profiling = needs_added_profiling(active_session, properties);
    if (entry.hides_profiling) properties |= CL_QUEUE_PROFILING_ENABLE;
    const cl_command_queue queue = next(context, device, properties, code);
    if (queue != nullptr)
        active_session.run_guarded([&] { register_object(active_session, queue, origin::created, entry); });
    return queue;
}

/// Returns `properties` with profiling enabled, and fills `entry`. The result is empty if nothing is to be added.
inline std::vector<cl_ulong> add_profiling(const session& active_session, const cl_ulong* properties,
                                           queue_entry& entry) {
    std::vector<cl_ulong> list;
    std::size_t flags_index = 0;
    for (const cl_ulong* pair = properties; pair != nullptr && *pair != 0; pair += 2) {
        list.insert(list.end(), pair, pair + 2);
        if (*pair == CL_QUEUE_PROPERTIES) flags_index = list.size() - 1;
    }
    if (!needs_added_profiling(active_session, flags_index != 0 ? list[flags_index] : 0)) return {};
    entry.property_list = list;
    if (properties != nullptr) entry.property_list.push_back(0);
    if (flags_index != 0)
        list[flags_index] |= CL_QUEUE_PROFILING_ENABLE;
    else
        list.insert(list.end(), {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE});
    list.push_back(0);
    entry.hides_profiling = true;
    return list;
}

inline cl_command_queue create_queue_with_properties(session& active_session,
                                                     signatures::clCreateCommandQueueWithProperties next,
                                                     cl_context context, cl_device_id device,
                                                     const cl_ulong* properties, cl_int* code) {
    if (!prepare_queue(active_session, code)) return nullptr;
    queue_entry entry;
    std::vector<cl_ulong> list;
    active_session.run_guarded([&] { list = add_profiling(active_session, properties, entry); });
    const cl_command_queue queue = next(context, device, list.empty() ? properties : list.data(), code);
    if (queue != nullptr)
        active_session.run_guarded([&] { register_object(active_session, queue, origin::created, entry); });
    return queue;
}

inline cl_program create_program_with_source(session& active_session, signatures::clCreateProgramWithSource next,
                                             cl_context context, cl_uint count, const char** strings,
                                             const std::size_t* lengths, cl_int* code) {
    const cl_program program = next(context, count, strings, lengths, code);
    if (program == nullptr || active_session.get_checker() == nullptr) return program;
    active_session.run_guarded([&] {
        std::string source_code;
        for (cl_uint i = 0; i < count; ++i) {
            // A length that counts the terminator is common.
            const bool has_length = lengths != nullptr && lengths[i] != 0;
            const std::string_view piece = has_length ? std::string_view(strings[i], lengths[i]) : strings[i];
            source_code += piece.substr(0, piece.find('\0'));
        }
        register_object(active_session, program, origin::created, std::move(source_code));
    });
    return program;
}

/// The entry is replaced before the call, since the program's callback may create kernels.
template <function_pointer Function, object... Arguments>
cl_int build_or_compile(session& active_session, Function next, cl_program program, cl_uint device_count,
                        const cl_device_id* devices, const char* options, Arguments... arguments) {
    auto& programs = active_session.get_objects().programs;
    const std::shared_ptr<program_entry> previous = programs.find(program);
    if (previous)
        active_session.run_guarded([&] {
            programs.replace(program, make_program_entry(previous->source_code, options != nullptr ? options : ""));
        });
    const cl_int code = call_outside_layer(next, program, device_count, devices, options, arguments...);
    if (code != CL_SUCCESS && previous) programs.replace(program, previous);
    return code;
}

/// The link of a single object has that object's source.
template <object... Arguments>
cl_program link_program(session& active_session, signatures::clLinkProgram next, cl_context context,
                        cl_uint device_count, const cl_device_id* devices, const char* options, cl_uint input_count,
                        const cl_program* inputs, Arguments... arguments) {
    const cl_program program =
        create_object(active_session, next, context, device_count, devices, options, input_count, inputs, arguments...);
    auto& programs = active_session.get_objects().programs;
    if (program != nullptr && input_count == 1)
        if (auto input = programs.find(inputs[0])) programs.replace(program, std::move(input));
    return program;
}

template <function_pointer Function, reference_counted Handle>
cl_int retain_object(session& active_session, Function next, Handle handle) {
    const cl_int code = next(handle);
    if (code == CL_SUCCESS && !get_table(active_session, handle).retain(handle))
        active_session.run_guarded([&] { register_object(active_session, handle, origin::external); });
    return code;
}

template <function_pointer Function, reference_counted Handle>
cl_int release_object(session& active_session, Function next, Handle handle) {
    active_session.run_guarded([&] { unregister_reference(active_session, handle); });
    return call_outside_layer(next, handle);
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
