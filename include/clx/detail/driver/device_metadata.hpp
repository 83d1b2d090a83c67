// The cached properties of a device, and checks for optional features.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/driver/features.hpp>
#include <clx/detail/driver/owned.hpp>
#include <clx/detail/driver/quirks.hpp>

CLX_DETAIL_BEGIN
namespace detail {

struct device_metadata {
    cl_device_id id = nullptr;
    /// Retains a sub-device. A root device needs no reference, and drivers before 1.2 have no function to retain it.
    owned<cl_device_id> reference;
    cl_platform_id platform = nullptr;
    cl_device_id parent = nullptr;
    cl_device_type type = 0;
    cl_ulong max_allocation_size = 0;
    cl_ulong local_memory_size = 0;
    std::size_t max_group_size = 0;
    std::size_t max_item_sizes[3] = {1, 1, 1};
    unsigned version = 0; // 12 for OpenCL 1.2
    /// False if `CL_DEVICE_PROFILING_TIMER_RESOLUTION` is 0. The driver then returns placeholders for an event's
    /// timestamps.
    bool has_timer = false;
    driver_quirks quirks;
    string_builder name;
    string_builder extensions;
};

status read_quirks(cl_device_id device, driver_quirks& out, source_location location) noexcept;

status read_device_metadata(cl_device_id raw, shared<device_metadata>& out, source_location location) noexcept;

status retain_device(cl_device_id raw, shared<device_metadata>& out, source_location location) noexcept;

/// Fails if `device` lacks `required_feature`.
status require_feature(const device_metadata& device, const feature& required_feature,
                       source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END
