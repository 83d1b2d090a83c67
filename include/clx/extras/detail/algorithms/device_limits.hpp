// Selects the kernels for a context's devices, and reads the limits that they must fit.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/device.hpp>
#include <clx/extras/detail/algorithms/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The limits common to all of a context's devices, since a program is built for all of them.
struct device_limits {
    path best_path = path::nvidia;
    unsigned group_size = 1024; ///< The largest group whose tiles fit in local memory.
    unsigned compute_units = 1;
    cl_ulong global_bytes = ~cl_ulong{0};
    bool moves_structs_in_chunks = true; ///< Whether a packet of structs may pass through a union; see accessors.hpp.
    bool defines_builtins = false;       ///< Whether programs of the CPU path have cpu_builtins.hpp.
};

inline result<path> select_path(const device& target_device, source_location location) {
    // From Volta on, a work-group that has started keeps running while others spin, and groups start in order.
    if (target_device.has_extension("cl_nv_device_attribute_query")) {
        constexpr cl_uint compute_capability_major = 0x4000;
        CLX_TRY_ASSIGN(const cl_uint major, target_device.info<cl_uint>(compute_capability_major, location));
        CLX_TRY_ASSIGN(const std::string platform, target_device.platform().info<CL_PLATFORM_NAME>(location));
        return major >= 7 && platform == "NVIDIA CUDA" ? path::nvidia : path::portable;
    }
    CLX_TRY_ASSIGN(const cl_device_type type, target_device.info<CL_DEVICE_TYPE>(location));
    CLX_TRY_ASSIGN(const std::string name, target_device.info<CL_DEVICE_NAME>(location));
    // The CPU's kernels have loops that are too long for llvmpipe.
    const bool is_cpu = (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
    return is_cpu && !name.starts_with("llvmpipe") ? path::cpu : path::portable;
}

inline result<device_limits> read_limits(const context& target_context, source_location location) {
    constexpr cl_ulong local_bytes_per_item = 256;
    device_limits limits;
    for (const device& target_device : target_context.devices()) {
        CLX_TRY_ASSIGN(const path best_path, select_path(target_device, location));
        CLX_TRY_ASSIGN(const std::size_t group_size, target_device.info<CL_DEVICE_MAX_WORK_GROUP_SIZE>(location));
        CLX_TRY_ASSIGN(const auto max_item_sizes, target_device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>(location));
        CLX_TRY_ASSIGN(const cl_ulong local_bytes, target_device.info<CL_DEVICE_LOCAL_MEM_SIZE>(location));
        CLX_TRY_ASSIGN(const cl_uint compute_units, target_device.info<CL_DEVICE_MAX_COMPUTE_UNITS>(location));
        CLX_TRY_ASSIGN(const cl_ulong global_bytes, target_device.info<CL_DEVICE_GLOBAL_MEM_SIZE>(location));
        limits.best_path = &target_device == target_context.devices().data() || best_path == limits.best_path
                               ? best_path
                               : path::portable;
        cl_ulong max_group_size =
            (std::min<cl_ulong>)({limits.group_size, group_size, max_item_sizes.empty() ? 1 : max_item_sizes[0]});
        if (local_bytes < 32768) max_group_size = (std::min)(max_group_size, local_bytes / local_bytes_per_item);
        limits.group_size = (std::max)(1U, std::bit_floor(static_cast<unsigned>(max_group_size)));
        limits.compute_units = (std::max)(limits.compute_units, compute_units);
        limits.global_bytes = (std::min)(limits.global_bytes, global_bytes);
        if (get_device_metadata(target_device).quirks.miscompiles_structs_in_unions)
            limits.moves_structs_in_chunks = false;
        limits.defines_builtins = get_device_metadata(target_device).quirks.links_builtins_late;
    }
    return limits;
}

} // namespace detail::algorithm
CLX_DETAIL_END
