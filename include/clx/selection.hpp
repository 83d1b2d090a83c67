/// \file
/// Enumerating and selecting a device among all platforms.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/discovery.hpp>
#include <clx/device.hpp>

#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN

/// Returns every platform's devices of `type`, which may be none. A failing platform is skipped, unless all platforms
/// fail.
template <std::same_as<device> Device = device>
[[nodiscard]] result<std::vector<Device>> devices(cl_device_type type = CL_DEVICE_TYPE_ALL,
                                                  source_location location = source_location::current()) {
    detail::array<detail::platform_entry> entries;
    std::size_t count = 0;
    CLX_DETAIL_TRY(detail::enumerate_devices(type, entries, count, location));
    std::vector<Device> device_list;
    if (!detail::try_allocate(device_list, count)) return detail::make_out_of_memory_error(location);
    count = 0;
    for (const detail::platform_entry& entry : entries)
        for (const auto& metadata : entry.devices) detail::handle_access::get_metadata(device_list[count++]) = metadata;
    return device_list;
}

/// Returns the best device that matches `pattern`: `gpu`, `cpu`, `accelerator`, `platform:device` indices such as
/// `1:0`, or part of a device's or platform's name, in any letter case. No match is an error that lists the devices,
/// and so is a single digit.
[[nodiscard]] inline result<device> find_device(std::string_view pattern,
                                                source_location location = source_location::current()) {
    device selected_device;
    CLX_DETAIL_TRY(detail::select_device(pattern, "", detail::handle_access::get_metadata(selected_device), location));
    return selected_device;
}

/// Returns the device that the variable `CLX_DEVICE` names, as for find_device. Without it, the best one: a GPU on any
/// platform (a discrete one first), else an accelerator, else a CPU.
[[nodiscard]] inline result<device> default_device(source_location location = source_location::current()) {
    device selected_device;
    CLX_DETAIL_TRY(detail::select_default_device(detail::handle_access::get_metadata(selected_device), location));
    return selected_device;
}

CLX_DETAIL_END
