// The definitions for <clx/detail/kernel/launch.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/kernel/launch_annotation.hpp>
#include <clx/detail/kernel/matching.hpp>
#include <clx/detail/kernel/memory_arguments.hpp>
#include <clx/detail/kernel/range_rules.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_ENTRY std::size_t choose_split_group_size(std::size_t width, std::size_t item_count,
                                                     std::size_t max_group_size, bool is_cpu) noexcept {
    constexpr std::size_t min_efficient_size = default_group_size * 3 / 4;
    // On a GPU, a row of less than twice the default size is itself an efficient work-group.
    if ((width >= min_efficient_size && width <= get_minimum(is_cpu ? rest : 2 * default_group_size, max_group_size)))
        return 0;
    // This misses a divisor only if it and its cofactor are both large, and then so is the launch.
    std::size_t best_divisor = 1;
    for (std::size_t divisor = default_group_size; divisor != 0; --divisor) {
        while (width % divisor != 0) --divisor;
        if (divisor >= min_efficient_size) return 0;
        if (divisor > best_divisor) best_divisor = divisor;
        if (width / divisor > best_divisor && width / divisor <= max_group_size) best_divisor = width / divisor;
    }
    // A second command costs as much as starting about a thousand work-groups on a CPU, and eight thousand on a GPU.
    if (!is_cpu)
        return best_divisor == 1 || item_count / get_minimum(best_divisor, default_group_size) > 8192
                   ? default_group_size
                   : 0;
    if (best_divisor >= min_efficient_size || item_count / best_divisor <= 1024) return 0;
    // A CPU runs larger groups faster, once there are enough of them to outweigh the larger tail.
    return item_count >= std::size_t{1} << 19U ? 8 * default_group_size : default_group_size;
}

CLX_DETAIL_ENTRY unsigned split_launch(launch_part remaining, std::size_t group_size,
                                       const std::size_t (&max_item_sizes)[3], bool avoids_narrow_groups,
                                       launch_plan& parts) noexcept {
    const std::size_t full_group_size = group_size;
    unsigned count = 0;
    remaining.local[0] = remaining.local[1] = remaining.local[2] = 1;
    for (unsigned d = 0; d < 3; ++d) {
        std::size_t local_size = get_minimum(group_size, max_item_sizes[d]);
        if (avoids_narrow_groups && d == 0 && remaining.global[0] > local_size)
            while (local_size > 2 && remaining.global[0] % local_size == 1) --local_size;
        const std::size_t tail = remaining.global[d] % local_size;
        if (remaining.global[d] != tail) {
            launch_part& body = parts[count++] = remaining;
            body.global[d] -= tail;
            body.local[d] = local_size;
            if (tail == 0) return count;
            remaining.offset[d] += body.global[d];
            remaining.global[d] = tail;
            // A small tail keeps groups of 1, so that a CPU driver need not compile for each new size.
            if (get_volume(remaining.global) <= full_group_size && (d != 0 || !avoids_narrow_groups)) break;
        }
        remaining.local[d] = tail;
        group_size /= tail;
    }
    parts[count++] = remaining;
    return count;
}

CLX_DETAIL_COLD inline void print_sizes(string_builder& out, const char* prefix, const std::size_t* sizes,
                                        unsigned count) noexcept {
    for (unsigned d = 0; d < count; ++d) out.print("%s%zu", d == 0 ? prefix : " x ", sizes[d]);
}

CLX_DETAIL_COLD inline status make_ndrange_error(range_error error, const char* kernel_name, const range_sizes& range,
                                                 const launch_part& part, source_location location) noexcept {
    const unsigned dimensions = range.global.count;
    if (error == range_error::invalid_size)
        return fail(range.global.is_invalid  ? CL_INVALID_GLOBAL_WORK_SIZE
                    : range.local.is_invalid ? CL_INVALID_WORK_GROUP_SIZE
                                             : CL_INVALID_GLOBAL_OFFSET,
                    location, "kernel '%s': the %s is negative, or too large for size_t", kernel_name,
                    range.global.is_invalid  ? "global size"
                    : range.local.is_invalid ? "local size"
                                             : "offset");
    if (error == range_error::dimension_count)
        return fail(
            CL_INVALID_WORK_DIMENSION, location,
            "kernel '%s': the global size has %u dimension%s, but the local size or the offset has a different count",
            kernel_name, dimensions, get_plural_suffix(dimensions));
    if (error == range_error::zero_local)
        return fail(CL_INVALID_WORK_GROUP_SIZE, location, "kernel '%s': %s", kernel_name,
                    range.local.count != 0 ? "a local size is 0" : "padded() needs a local size, from local()");
    const bool is_overflow = error == range_error::overflow;
    string_builder message;
    message.print("kernel '%s' is launched over", kernel_name);
    print_sizes(message, " ", is_overflow ? range.global.values : part.global, dimensions);
    if (is_overflow)
        message.append(" work-items, which overflows size_t once any padding and offset are added");
    else
        message.print(" work-items%s, but it reads ids in dimension 0 only, so every row would repeat the first; use "
                      "get_global_id(1), or launch in one dimension",
                      range.padded ? ", padding included" : "");
    return make_failure(is_overflow ? CL_INVALID_GLOBAL_WORK_SIZE : CL_INVALID_WORK_DIMENSION, message.view(),
                        location);
}

CLX_DETAIL_ENTRY status resolve_range(const kernel_state& state, const kernel_limits& limits, const range_sizes& range,
                                      launch_part& out, source_location location) noexcept {
    range_error error = resolve_dimensions(range, limits.required_local_size, out);
    if (error == range_error::none) error = check_work_items(range, out, state.traits.is_one_dimensional);
    if (error == range_error::none || error == range_error::empty) return {};
    return make_ndrange_error(error, state.get_name(), range, out, location);
}

/// Appends the limit on `constant` arguments, unless they are known to be within it. Drivers report an excess as a lack
/// of resources.
CLX_DETAIL_COLD inline bool print_constant_limit(string_builder& out, const kernel_state& state, cl_device_id device,
                                                 const argument_list* arguments) noexcept {
    cl_ulong limit = ~cl_ulong{0};
    std::size_t total_size = 0;
    string_builder names;
    get_info({query_kind::device, device}, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof limit, &limit, nullptr);
    for (std::size_t i = 0; i < state.parameters.size(); ++i) {
        parameter declared = state.parameters[i];
        if (!consume_prefix(declared.type, "constant ")) continue;
        names.print("'%.*s', ", get_print_length(declared.name), declared.name.data());
        const void* const value = arguments == nullptr    ? nullptr
                                  : arguments->count == 0 ? state.bindings[i].memory.get_address()
                                                          : arguments->values[i].value;
        const cl_mem memory = value != nullptr ? *static_cast<const cl_mem*>(value) : nullptr;
        std::size_t size = 0;
        if (memory != nullptr) get_info({query_kind::memory, memory}, CL_MEM_SIZE, sizeof size, &size, nullptr);
        total_size += size;
    }
    if (names.empty() || (arguments != nullptr && total_size <= limit)) return false;
    out.print(": its constant memory, %s%s over the device's limit of %llu bytes (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), "
              "which 'global const' does not have",
              names.c_str(), arguments != nullptr ? "is" : "may be", static_cast<unsigned long long>(limit));
    return arguments != nullptr;
}

CLX_DETAIL_COLD_ENTRY status make_enqueue_error(cl_int code, const kernel_metadata& metadata, const std::size_t* global,
                                                const std::size_t* local, unsigned dimensions, source_location location,
                                                const launch_operation* launch) noexcept {
    const kernel_state& state = *metadata.state;
    const kernel_limits& limits = launch != nullptr ? *launch->limits : *metadata.cache.limits;
    const argument_list* const arguments = launch != nullptr ? &launch->arguments : nullptr;
    string_builder message;
    message.print("kernel '%s', launched over", state.get_name());
    print_sizes(message, " ", global, dimensions);
    message.append(" work-items");
    if (local != nullptr) print_sizes(message, " with local size ", local, dimensions);
    std::size_t group_size = 1;
    bool is_indivisible = false;
    bool exceeds_item_sizes = false;
    bool differs_from_required = false;
    for (unsigned d = 0; d < 3 && local != nullptr; ++d) {
        const std::size_t size = d < dimensions ? local[d] : 1;
        group_size = saturating_multiply(group_size, size);
        is_indivisible |= d < dimensions && global[d] % size != 0;
        exceeds_item_sizes |= size > limits.max_item_sizes[d];
        differs_from_required |= limits.required_local_size[d] != 0 && limits.required_local_size[d] != size;
    }
    const bool is_size_error = code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE;
    if (is_size_error && differs_from_required) {
        print_sizes(message, ": the kernel requires a local size of ", limits.required_local_size, 3);
    } else if ((is_size_error || code == CL_OUT_OF_RESOURCES) &&
               (exceeds_item_sizes ||
                group_size > (is_size_error && is_indivisible ? limits.device_group_size : limits.group_size))) {
        message.print(
            ": the work-group size %zu exceeds the limit, which is %zu for this kernel and %zu for the device",
            group_size, limits.group_size, limits.device_group_size);
        print_sizes(message, ", within ", limits.max_item_sizes, 3);
    } else if (is_size_error && is_indivisible) {
        message.append(
            ": the local size does not divide the global size; add .padded() to the range, and have the kernel "
            "skip the extra ids");
    } else if (code != CL_OUT_OF_RESOURCES || !print_constant_limit(message, state, limits.device, arguments)) {
        message.print(": clEnqueueNDRangeKernel failed%s", get_error_hint(code));
    }
    return make_failure(code, message.view(), location);
}

/// The image passed for parameter `index`, from `arguments` or from set_arg(). Null if the parameter is not an image.
CLX_DETAIL_HOT inline cl_mem get_image(const kernel_state& state, const argument_list& arguments,
                                       std::size_t index) noexcept {
    if (state.parameters[index].kind != argument_kind::image) return nullptr;
    if (arguments.count == 0) return state.bindings[index].memory.get();
    return *static_cast<const cl_mem*>(arguments.values[index].value);
}

CLX_DETAIL_COLD inline status make_image_alias_error(const kernel_state& state, std::size_t read_index,
                                                     std::size_t write_index, source_location location) noexcept {
    const std::string_view name = state.parameters[write_index].name;
    string_builder message;
    state.print_argument_position(message, read_index);
    message.print(" is read_only, but the same image is written as argument %zu '%.*s', so the values read are "
                  "undefined; use two images",
                  write_index, get_print_length(name), name.data());
    return make_failure(CL_INVALID_ARG_VALUE, message.view(), location);
}

/// Rejects an image that is passed to both a `read_only` and a writable parameter. Every driver runs such a launch.
CLX_DETAIL_NOINLINE inline status check_image_aliases(const kernel_state& state, const argument_list& arguments,
                                                      source_location location) noexcept {
    for (std::size_t i = 0; i < state.parameters.size(); ++i) {
        const cl_mem image = get_image(state, arguments, i);
        if (image == nullptr || state.parameters[i].is_read_only) continue;
        for (std::size_t j = 0; j < state.parameters.size(); ++j)
            if (state.parameters[j].is_read_only && get_image(state, arguments, j) == image)
                return make_image_alias_error(state, j, i, location);
    }
    return {};
}

inline constexpr const char* unset_argument_hint =
    "; a launch that passes an argument discards the one that was set, and clx does not see clSetKernelArg";

CLX_DETAIL_ENTRY status check_arguments(const kernel_metadata& metadata, const argument_list& arguments,
                                        std::size_t& local_memory_size, source_location location) noexcept {
    const kernel_state& state = *metadata.state;
    if (arguments.count != 0 && arguments.types != metadata.cache.types_key)
        CLX_DETAIL_TRY(state.check_types(arguments.types, arguments.values, arguments.count, location));
    for (std::size_t i = 0; i < state.parameters.size(); ++i) {
        const bool is_passed = arguments.count != 0;
        if (is_passed && !arguments.values[i].is_valid_in(metadata.context))
            return state.make_object_error(i, arguments.types[i], arguments.values[i], location);
        if (!is_passed && !state.is_bound(i))
            return state.make_count_error(CL_INVALID_KERNEL_ARGS, "but got none, and set_arg has not set argument", i,
                                          location, unset_argument_hint);
        if ((is_passed ? arguments.types[i] : state.bindings[i].type).kind == argument_kind::local)
            local_memory_size =
                saturating_add(local_memory_size, is_passed ? arguments.values[i].size : state.bindings[i].size);
    }
    return check_image_aliases(state, arguments, location);
}

/// Sets `arguments`, and releases the bindings that they replace.
CLX_DETAIL_HOT inline status set_arguments(cl_kernel kernel, kernel_metadata& metadata, const argument_list& arguments,
                                           source_location location) noexcept {
    kernel_state& state = *metadata.state;
    if (arguments.count != 0 && state.bindings.size() != 0) {
        for (std::size_t i = 0; i < arguments.count && arguments.passed_types != nullptr; ++i)
            if (arguments.passed_types[i].kind != argument_kind::already_set) state.bindings[i] = {};
        if (arguments.passed_types == nullptr) state.bindings = {};
        // Even if this launch fails, a later one without arguments must detect that they are unbound.
        metadata.cache.invalidate();
    }
    for (std::size_t i = 0; i < arguments.count; ++i) {
        cl_ulong storage = 0;
        const cl_int code = set_argument(
            kernel, i, convert_argument(state.parameters[i], arguments.types[i], arguments.values[i], storage));
        if (code != CL_SUCCESS) return state.make_argument_error(code, i, arguments.types[i], location);
    }
    return {};
}

CLX_DETAIL_NOINLINE inline status enqueue_launch(command& launch_command,
                                                 const operation& launch_description) noexcept {
    const launch_operation& launch = *launch_description.launch;
    const kernel_state& state = *launch.metadata->state;
    const cl_uint dimensions = launch.range->global.count;
    if (launch.part_count > 1) launch_command.expect_parts();
    for (unsigned p = 0; p < launch.part_count; ++p) {
        const launch_part& part = launch.parts[p];
        const std::size_t* const local = part.local[0] != 0 ? part.local : nullptr;
        const cl_int code = api::clEnqueueNDRangeKernel(
            launch_command.get_raw_queue(), launch.kernel, dimensions,
            p != 0 || launch.range->offset.count != 0 ? part.offset : nullptr, part.global, local,
            launch_command.get_wait_count(), launch_command.get_waits(), launch_command.get_event_output());
        if (code != CL_SUCCESS && p == 0)
            return make_enqueue_error(code, *launch.metadata, part.global, local, dimensions, launch_command.where(),
                                      &launch);
        CLX_DETAIL_TRY(launch_command.finish_part(code, "clEnqueueNDRangeKernel"));
        if (launch.has_tracked_memory) CLX_DETAIL_TRY(add_memory_uses(launch_command, state, launch.arguments));
    }
    return {};
}

inline const host_type& get_argument_host_type(const void* data, std::size_t index) noexcept {
    const auto& launch = *static_cast<const launch_operation*>(data);
    return (launch.arguments.count != 0 ? launch.arguments.types[index] : launch.metadata->state->bindings[index].type)
        .element;
}

CLX_DETAIL_COLD inline launch_annotation make_annotation(const launch_operation& launch) noexcept {
    const kernel_state& state = *launch.metadata->state;
    return {state.parameters.begin(), &*state.program, state.traits.is_repeatable, launch.parts, launch.part_count,
            &get_argument_host_type,  &launch};
}

/// The caller holds the kernel's mutex, and has checked the waits of `launch_command`, whose submission is `target`.
CLX_DETAIL_NOINLINE inline status launch_locked(command& launch_command, cl_kernel kernel, kernel_metadata& metadata,
                                                const submission& target, const range_sizes& range,
                                                const argument_list& arguments) noexcept {
    const source_location location = target.where();
    const queue_state& queue = *handle_access::get_metadata(target.queue()).state;
    kernel_state& state = *metadata.state;
    const device_metadata& device = *queue.device;
    const kernel_limits* const limits = state.find_limits(device);
    if (limits == nullptr)
        return fail(CL_INVALID_PROGRAM_EXECUTABLE, location, "kernel '%s' is not built for device '%s'",
                    state.get_name(), device.name.c_str());

    launch_plan parts;
    std::size_t local_memory_size = 0;
    CLX_DETAIL_TRY(check_arguments(metadata, arguments, local_memory_size, location));
    CLX_DETAIL_TRY(resolve_range(state, *limits, range, parts[0], location));
    // PoCL aborts on too much local memory.
    if (limits->static_local_memory_size > limits->local_memory_size ||
        local_memory_size > limits->local_memory_size - limits->static_local_memory_size)
        return fail(CL_OUT_OF_RESOURCES, location,
                    "kernel '%s' needs %zu bytes of local memory for its arguments and %llu for itself, but device "
                    "'%s' has %llu",
                    state.get_name(), local_memory_size,
                    static_cast<unsigned long long>(limits->static_local_memory_size), device.name.c_str(),
                    static_cast<unsigned long long>(limits->local_memory_size));

    const std::size_t item_count = get_volume(parts[0].global);
    unsigned part_count = item_count != 0 ? 1 : 0;
    const bool allows_split = part_count != 0 && parts[0].local[0] == 0 && !range.exact;
    if (allows_split && state.traits.is_splittable && limits->group_size > 1 &&
        !is_never_split(parts[0].global[0], item_count)) {
        const std::size_t group_size = choose_split_group_size(
            parts[0].global[0], item_count, get_minimum(limits->device_group_size, limits->max_item_sizes[0]),
            (device.type & CL_DEVICE_TYPE_CPU) != 0);
        if (group_size != 0)
            part_count = split_launch(parts[0], get_minimum(group_size, limits->group_size), limits->max_item_sizes,
                                      device.quirks.repeats_code_in_narrow_groups, parts);
    }
    launch_operation launch_data{kernel, &metadata, arguments, &range, parts, part_count, limits};
    CLX_DETAIL_TRY(check_memory_uses(launch_command, state, arguments, part_count != 0 && !queue.is_recording(),
                                     launch_data.has_tracked_memory));
    CLX_DETAIL_TRY(set_arguments(kernel, metadata, arguments, location));
    launch_annotation annotation;
    if (get_layer() != nullptr) annotation = make_annotation(launch_data);
    CLX_DETAIL_TRY(launch_command.run(
        part_count == 0
            ? marker_operation
            : operation{.kind = CL_COMMAND_NDRANGE_KERNEL, .enqueue = &enqueue_launch, .launch = &launch_data},
        &annotation));

    const bool is_unsplit = allows_split && parts[0].local[0] == 0;
    // The fast path does not annotate, record or track indirect SVM.
    if (get_layer() == nullptr && !queue.is_recording() && state.indirect.size() == 0)
        metadata.cache.fill(state, arguments, queue.device_key, *limits, is_unsplit ? parts : nullptr);
    else
        metadata.cache.invalidate();
    return {};
}

/// Fills in `types` and `values`, the arrays of `arguments`, with the binding for each clx::already_set.
CLX_DETAIL_NOINLINE inline status resolve_already_set(const kernel_metadata& metadata, const argument_list& arguments,
                                                      argument_type* types, argument* values,
                                                      source_location location) noexcept {
    const kernel_state& state = *metadata.state;
    if (arguments.count != state.parameters.size())
        return state.make_count_error(CL_INVALID_KERNEL_ARGS, "but got", arguments.count, location);
    for (std::size_t i = 0; i < arguments.count; ++i) {
        if (types[i].kind != argument_kind::already_set) continue;
        if (!state.is_bound(i)) {
            string_builder message;
            state.print_argument_position(message, i);
            message.print(" is clx::already_set, but set_arg has not set it%s", unset_argument_hint);
            return make_failure(CL_INVALID_KERNEL_ARGS, message.view(), location);
        }
        types[i] = state.bindings[i].type;
        values[i] = make_bound_argument(state.bindings[i], metadata.context);
    }
    return {};
}

/// A second kernel object of the same function. A callback's launch during another must not replace that one's
/// arguments.
struct nested_kernel {
    CLX_DETAIL_HOT nested_kernel() noexcept = default;
    nested_kernel(const nested_kernel&) = delete;
    nested_kernel& operator=(const nested_kernel&) = delete;
    CLX_DETAIL_COLD ~nested_kernel() = default;

    owned<cl_kernel> raw;
    kernel_metadata metadata;
};

/// Sets `out` to the kernel_state::nested of `outer`, which the first call creates.
CLX_DETAIL_COLD inline status get_nested_kernel(const kernel_metadata& outer, shared<nested_kernel>& out,
                                                source_location location) noexcept {
    kernel_state& state = *outer.state;
    const scoped_lock lock(state.nested_mutex);
    static_cast<untyped_shared&>(out) = state.nested;
    if (out) return {};
    if (!out.create()) return make_out_of_memory_error(location);
    CLX_DETAIL_TRY(duplicate_kernel(outer, out->raw, out->metadata, location));
    state.nested = out;
    return {};
}

/// `original` is the kernel that the caller launched. `metadata` is its own, or else a nested_kernel's.
CLX_DETAIL_NOINLINE inline status lock_and_launch(command& launch_command, cl_kernel kernel, kernel_metadata& metadata,
                                                  const kernel_state& original, const submission& target,
                                                  const range_sizes& range, const argument_list& arguments,
                                                  argument_type* types, argument* values) noexcept {
    // A callback does not wait: Rusticl blocks the poll of an event during its callback, and the owner may be polling.
    const scoped_lock lock(metadata.mutex, !event_callback::is_running());
    if (lock.is_nested()) {
        shared<nested_kernel> nested;
        CLX_DETAIL_TRY(get_nested_kernel(metadata, nested, target.where()));
        return lock_and_launch(launch_command, nested->raw.get(), nested->metadata, original, target, range, arguments,
                               types, values);
    }
    const bool is_original = &*metadata.state == &original;
    status launch_status{};
    if (!is_original && original.copy_to_nested != nullptr)
        launch_status = original.copy_to_nested(original, arguments.count == 0 || arguments.passed_types != nullptr,
                                                kernel, metadata, target.where());
    if (launch_status == status::ok && arguments.passed_types != nullptr)
        launch_status = resolve_already_set(metadata, arguments, types, values, target.where());
    if (launch_status == status::ok)
        launch_status = launch_locked(launch_command, kernel, metadata, target, range, arguments);
    if (!is_original) metadata.state->bindings = {};
    return launch_status;
}

CLX_DETAIL_ENTRY status launch(cl_kernel kernel, kernel_metadata& metadata, const submission& target,
                               const range_sizes& range, const argument_list& arguments, argument_type* types,
                               argument* values) noexcept {
    if (kernel == nullptr) return make_empty_handle_error(CL_INVALID_KERNEL, target.where(), "kernel");
    CLX_DETAIL_TRY(check_use(target, metadata.context, "kernel"));
    // Before the lock, since the driver may run callbacks in it.
    command launch_command(target, {});
    CLX_DETAIL_TRY(launch_command.check_waits());
    return lock_and_launch(launch_command, kernel, metadata, *metadata.state, target, range, arguments, types, values);
}

CLX_DETAIL_ENTRY bool can_bindings_use_fast_path(const kernel_metadata& metadata, cl_command_queue queue) noexcept {
    for (const binding& bound : metadata.state->bindings)
        if (bound.svm || (bound.view.allocation && !bound.view.allows_fast_path(metadata.context, queue))) return false;
    return true;
}

} // namespace detail
CLX_DETAIL_END
