// The strings that identify a device and its driver, for saved programs and for the keys of the program cache.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/driver/query.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// A binary is safe to load only on a device whose identity equals that of the device that it was built for. Adding or
/// reordering a string invalidates all saved programs and cache entries.
struct device_identity {
    /// The device's name, vendor and version, and the driver's version.
    string_builder device_strings[4];
    /// The platform's name and version.
    string_builder platform_strings[2];
};

/// Fills the empty `identity` of `device`.
inline status read_device_identity(cl_device_id device, device_identity& identity, source_location location) noexcept {
    constexpr cl_uint device_queries[] = {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    constexpr cl_uint platform_queries[] = {CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
    cl_platform_id platform = nullptr;
    CLX_DETAIL_TRY(query_value({query_kind::device, device}, CL_DEVICE_PLATFORM, platform, location));
    string_builder* output = identity.device_strings;
    for (const cl_uint query : device_queries)
        CLX_DETAIL_TRY(query_string({query_kind::device, device}, query, *output++, location));
    output = identity.platform_strings;
    for (const cl_uint query : platform_queries)
        CLX_DETAIL_TRY(query_string({query_kind::platform, platform}, query, *output++, location));
    return {};
}

} // namespace detail
CLX_DETAIL_END
