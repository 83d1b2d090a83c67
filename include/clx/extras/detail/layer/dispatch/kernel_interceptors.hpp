// Intercepts the calls that set a kernel's arguments and launch it.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/command_submission.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <mutex>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

inline cl_int create_kernels_in_program(session& active_session, signatures::clCreateKernelsInProgram next,
                                        cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count_out) {
    cl_uint count = 0;
    cl_uint* const target = count_out != nullptr || kernels == nullptr ? count_out : &count;
    const cl_int code = next(program, capacity, kernels, target);
    for (cl_uint i = 0; code == CL_SUCCESS && kernels != nullptr && i < (std::min)(*target, capacity); ++i)
        if (kernels[i] != nullptr)
            active_session.run_guarded([&] { register_object(active_session, kernels[i], origin::created); });
    return code;
}

inline cl_kernel clone_kernel(session& active_session, signatures::clCloneKernel next, cl_kernel original,
                              cl_int* code) {
    const cl_kernel clone = next(original, code);
    if (clone == nullptr) return nullptr;
    active_session.run_guarded([&] {
        register_object(active_session, clone, origin::created);
        const auto from = active_session.get_objects().kernels.find(original);
        const auto to = active_session.get_objects().kernels.find(clone);
        if (!from || !to) return;
        const std::scoped_lock lock(from->mutex);
        to->program = from->program;
        to->arguments = from->arguments;
        to->has_indirect_memory = from->has_indirect_memory;
    });
    return clone;
}

/// Calls `set()` under the kernel's mutex, and on success `record(entry)`.
template <std::invocable Set, std::invocable<kernel_entry&> Record>
cl_int modify_kernel(session& active_session, cl_kernel kernel, Set set, Record record) {
    const auto entry = active_session.get_objects().kernels.find(kernel);
    if (!entry) return set();
    std::unique_lock lock(entry->mutex, std::try_to_lock);
    if (!lock) {
        cl_int rejection = CL_OUT_OF_HOST_MEMORY;
        active_session.run_guarded([&] {
            diagnostic_sink diagnostics(active_session.get_report(), entry->name, "kernel", get_call_site());
            diagnostics.error(diagnostic::concurrent_kernel_use{});
            rejection = diagnostics.finalize(false);
        });
        if (rejection != CL_SUCCESS) return rejection;
        lock.lock();
    }
    const cl_int code = set();
    const std::scoped_lock values_lock(entry->values_mutex);
    if (code == CL_SUCCESS) active_session.run_guarded([&] { record(*entry); });
    return code;
}

inline cl_int set_kernel_argument(session& active_session, signatures::clSetKernelArg next, cl_kernel kernel,
                                  cl_uint index, std::size_t size, const void* value) {
    const auto record = [&](kernel_entry& entry) {
        if (index >= entry.arguments.size()) return;
        argument_value& argument = entry.arguments[index];
        // It stays so if the copy fails.
        argument.origin = argument_value::source::unset;
        argument.size = size;
        argument.bytes.assign(value != nullptr ? std::string_view(static_cast<const char*>(value), size) : "");
        argument.origin = value != nullptr ? argument_value::source::bytes : argument_value::source::size_only;
    };
    return modify_kernel(active_session, kernel, [&] { return next(kernel, index, size, value); }, record);
}

inline cl_int set_pointer_argument(session& active_session, signatures::clSetKernelArgSVMPointer next, cl_kernel kernel,
                                   cl_uint index, const void* pointer) {
    const auto record = [&](kernel_entry& entry) {
        if (index < entry.arguments.size()) entry.arguments[index] = {argument_value::source::svm_pointer, 0, {}};
    };
    return modify_kernel(active_session, kernel, [&] { return next(kernel, index, pointer); }, record);
}

inline cl_int set_kernel_exec_info(session& active_session, signatures::clSetKernelExecInfo next, cl_kernel kernel,
                                   cl_uint name, std::size_t size, const void* value) {
    return modify_kernel(
        active_session, kernel, [&] { return next(kernel, name, size, value); },
        [](kernel_entry& entry) { entry.has_indirect_memory = true; });
}

/// Returns the arguments of a launch in three dimensions. Its global size is 0 if they are invalid.
inline launch_part make_launch_part(cl_uint dimensions, const std::size_t* offset, const std::size_t* global,
                                    const std::size_t* local) noexcept {
    launch_part part{};
    if (dimensions < 1 || dimensions > 3 || global == nullptr) return part;
    for (cl_uint d = 0; d < 3; ++d) {
        const bool is_used = d < dimensions;
        part.offset[d] = is_used && offset != nullptr ? offset[d] : 0;
        part.global[d] = is_used ? global[d] : 1;
        part.local[d] = local == nullptr ? 0 : is_used ? local[d] : 1;
    }
    return part;
}

/// Returns a second kernel object with the program's arguments, or null if `kernel` itself can be launched. A callback
/// cannot wait for a check that may have replaced the arguments of `kernel` by shadow buffers.
inline owned<cl_kernel> copy_kernel_for_callback(session& active_session, cl_kernel kernel) noexcept {
    const auto entry = event_callback::is_running() ? active_session.get_objects().kernels.find(kernel) : nullptr;
    if (!entry) return {};
    const std::scoped_lock lock(entry->values_mutex);
    // A kernel with SVM never gets shadow buffers.
    if (entry->has_indirect_memory) return {};
    cl_int code = CL_SUCCESS;
    const auto program = query_or_zero<cl_program>({query_kind::kernel, kernel}, CL_KERNEL_PROGRAM);
    owned<cl_kernel> copy(api::clCreateKernel(program, entry->name.c_str(), &code));
    for (cl_uint i = 0; i < entry->arguments.size() && code == CL_SUCCESS; ++i) {
        using enum argument_value::source;
        const argument_value& value = entry->arguments[i];
        if (value.origin != bytes && value.origin != size_only) return {};
        const void* const address = value.origin == bytes ? value.bytes.data() : nullptr;
        code = api::clSetKernelArg(copy.get(), i, value.size, address);
    }
    return code == CL_SUCCESS ? std::move(copy) : owned<cl_kernel>();
}

/// `enqueue(kernel, event)` makes the driver's call.
template <std::invocable<cl_kernel, cl_event*> Enqueue>
cl_int submit_launch(session& active_session, launch_call launch, intercepted_command command, Enqueue enqueue) {
    // The driver runs nothing for an empty range, if it accepts one.
    if (get_volume(launch.parts.front().global) != 0) {
        command.kind = CL_COMMAND_NDRANGE_KERNEL;
        command.launch = &launch;
    }
    const owned<cl_kernel> copy = copy_kernel_for_callback(active_session, launch.kernel);
    return submit_command(active_session, command, [&](cl_bool /*blocking*/, cl_event* out) {
        return enqueue(copy.get() != nullptr ? copy.get() : launch.kernel, out);
    });
}

inline cl_int launch_kernel(session& active_session, signatures::clEnqueueNDRangeKernel next, cl_command_queue queue,
                            cl_kernel kernel, cl_uint dimensions, const std::size_t* offset, const std::size_t* global,
                            const std::size_t* local, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const launch_part part = make_launch_part(dimensions, offset, global, local);
    const call_annotation* const call = current_thread.annotation;
    const launch_annotation* const annotation = call != nullptr ? call->launch : nullptr;
    launch_call launch{kernel, dimensions, {&part, 1}, annotation};
    if (annotation != nullptr) launch.parts = {annotation->parts, annotation->part_count};
    // Some drivers take a local size of 0 for none.
    const bool has_valid_sizes = local == nullptr || part.local[0] != 0;
    return submit_launch(active_session, launch,
                         {.queue = queue,
                          .wait_count = wait_count,
                          .waits = waits,
                          .event_out = event,
                          .has_valid_arguments = has_valid_sizes},
                         [&](cl_kernel launched, cl_event* out) {
                             return next(queue, launched, dimensions, offset, global, local, wait_count, waits, out);
                         });
}

inline cl_int launch_task(session& active_session, signatures::clEnqueueTask next, cl_command_queue queue,
                          cl_kernel kernel, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const launch_part part{{0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
    return submit_launch(
        active_session, {kernel, 1, {&part, 1}}, {0, queue, wait_count, waits, event},
        [&](cl_kernel launched, cl_event* out) { return next(queue, launched, wait_count, waits, out); });
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
