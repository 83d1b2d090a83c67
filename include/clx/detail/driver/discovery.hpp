// Lists platforms and their devices, and selects a device.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/driver/device_metadata.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

extern "C" {
/// Held while platforms or devices are listed. PoCL crashes, or lists nothing, when threads make the first such call
/// together.
CLX_DETAIL_PER_PROCESS atomic_word clx_detail_discovery_lock = 0;
}

using device_list = array<shared<device_metadata>>;

inline constexpr cl_int platform_not_found = -1001; // CL_PLATFORM_NOT_FOUND_KHR

/// `out` is empty if there is no loader or no driver, or if the driver fails to load.
status list_platforms(array<cl_platform_id>& out, source_location location) noexcept;

status find_extension_function(cl_platform_id platform, const char* name, void*& out,
                               source_location location) noexcept;

status list_devices(cl_platform_id platform, cl_device_type type, device_list& out, source_location location) noexcept;

struct platform_entry {
    string_builder name;
    device_list devices;
    bool is_broken = false;
};

/// Lists every platform's devices of `type`, and adds their number to `count`. A failing platform does not hide the
/// others: its error is returned only if all platforms fail.
status enumerate_devices(cl_device_type type, array<platform_entry>& out, std::size_t& count,
                         source_location location) noexcept;

/// Selects the best device that matches `pattern`. In the error message, `message_prefix` precedes the pattern.
status select_device(std::string_view pattern, const char* message_prefix, shared<device_metadata>& out,
                     source_location location) noexcept;

/// Selects the device that CLX_DEVICE names, or else the best device.
status select_default_device(shared<device_metadata>& out, source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/driver/discovery.ipp>
#endif
