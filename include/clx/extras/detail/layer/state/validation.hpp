// Decides whether the check may look at a command. An invalid call must get the driver's own error, and must not crash
// the layer, so a command that is possibly invalid goes to the driver unchecked.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/extras/detail/layer/state/command.hpp>
#include <clx/extras/detail/layer/state/launch_limits.hpp>

#include <algorithm>
#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail::layer {

inline bool is_within_bounds(const byte_rect& box, const memory_region& region) noexcept {
    std::size_t last[3];
    for (std::size_t d = 0; d < 3; ++d) {
        if (box.size[d] == 0) return false;
        last[d] = saturating_add(box.start[d], box.size[d] - 1);
    }
    if (region.is_image() && (last[0] >= region.image_width || last[1] >= region.image_height)) return false;
    const std::size_t row_pitch = region.is_image() ? region.image_width : box.row_pitch;
    const std::size_t slice_pitch = region.is_image() ? region.image_width * region.image_height : box.slice_pitch;
    return saturating_add(last[0], saturating_add(saturating_multiply(last[1], row_pitch),
                                                  saturating_multiply(last[2], slice_pitch))) < region.range.size();
}

/// `forbidden_flags` are the CL_MEM_HOST_* flags that do not allow the command.
inline bool validate_operand(memory_operand& operand, cl_mem_flags forbidden_flags, cl_context context,
                             const object_tables& objects) noexcept {
    if (!operand.is_used) return true;
    operand.entry = objects.memory.find(operand.object);
    if (!operand.entry || operand.entry->context != context) return false;
    const memory_region& region = operand.entry->region;
    return region.is_image() == operand.is_image && (region.flags & forbidden_flags) == 0 &&
           is_within_bounds(operand.box, region);
}

inline bool is_valid_local_size(const launch_call& launch, cl_device_id device) {
    const launch_part& part = launch.parts.front();
    if (part.local[0] == 0) return true;
    const launch_limits limits(launch.kernel, device);
    // Only OpenCL C 2.0 and later allow a smaller last work-group.
    bool may_be_uneven = launch.entry->program->source_code.empty();
    for (option_reader reader(launch.entry->program->options); reader.next() != option_kind::end;)
        if (reader.get_spelling().starts_with("-cl-std="))
            may_be_uneven = reader.get_spelling().find("1.") == std::string_view::npos;
    for (std::size_t d = 0; d < 3; ++d) {
        if (part.local[d] == 0 || part.local[d] > limits.max_sizes[d]) return false;
        if (limits.required[d] != 0 && limits.required[d] != part.local[d]) return false;
        if (!may_be_uneven && part.global[d] % part.local[d] != 0) return false;
    }
    return get_volume(part.local) <= limits.device_group_size;
}

inline bool validate_launch(launch_call& launch, const queue_entry& queue, const object_tables& objects) {
    launch.entry = objects.kernels.find(launch.kernel);
    if (!launch.entry || launch.entry->context != queue.context) return false;
    return is_valid_local_size(launch, queue.device);
}

/// Sets the entries of `command`. Returns false if an object is unknown or an argument may be invalid.
inline bool validate_command(intercepted_command& command, const object_tables& objects) {
    command.target = objects.queues.find(command.queue);
    if (!command.target || !command.has_valid_arguments || (command.wait_count == 0) != (command.waits == nullptr))
        return false;
    const cl_context context = command.target->context;
    bool is_valid = true;
    for (cl_uint i = 0; i < command.wait_count && is_valid; ++i) {
        const auto& entry = command.wait_entries.emplace_back(objects.events.find(command.waits[i]));
        is_valid = entry && entry->context == context;
    }
    if (command.launch != nullptr) return validate_launch(*command.launch, *command.target, objects) && is_valid;

    const bool is_map = command.kind == CL_COMMAND_MAP_BUFFER;
    const bool host_reads = is_map || command.kind == CL_COMMAND_READ_BUFFER;
    const bool host_writes = is_map || command.kind == CL_COMMAND_WRITE_BUFFER;
    constexpr cl_mem_flags no_reads = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;
    constexpr cl_mem_flags no_writes = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY;
    is_valid &= validate_operand(command.from, host_reads ? no_reads : 0, context, objects);
    is_valid &= validate_operand(command.to, host_writes ? no_writes : 0, context, objects);
    if (!is_valid) return false;
    if (is_map) return command.map_flags <= CL_MAP_WRITE_INVALIDATE_REGION;
    if (command.kind != CL_COMMAND_COPY_BUFFER || !command.from.is_used) return true;
    const memory_region& from = command.from.entry->region;
    const memory_region& to = command.to.entry->region;
    return from.root != to.root || !from.part(command.from.box).overlaps(to.part(command.to.box));
}

} // namespace detail::layer
CLX_DETAIL_END
