// The core's only connection to the layer behind clx-check, clx-trace and <clx/extras/debug.hpp>. The layer intercepts
// the C API, so it needs nothing from the core. This interface adds what a C call cannot carry.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/atomic.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/base/storage.hpp>

CLX_DETAIL_BEGIN
namespace detail {

struct launch_annotation;

/// Describes the OpenCL calls that the current thread is about to make.
struct call_annotation {
    const char* file_name;
    unsigned line;
    /// Null unless the calls are the parts of one launch.
    const launch_annotation* launch;
    /// The commands work around a driver's fault, and the program has not requested them. The trace omits them.
    bool is_internal;
};

struct layer_interface {
    /// Sets the annotation of the calling thread, and returns the previous one.
    const call_annotation* (*exchange_annotation)(const call_annotation* annotation) noexcept;
    /// Returns the message of the calling thread's last errc::check_failed.
    const char* (*get_last_message)() noexcept;
    /// Returns why a `CLX_CHECK` variable is invalid, or an empty string.
    const char* (*get_settings_error)() noexcept;
};

/// The private extension function. It returns null if `version` is not the layer's own layer_interface_version.
using layer_function = const layer_interface*(CL_API_CALL*)(cl_uint version);
inline constexpr const char* layer_function_name = "clxGetLayerInterface";
/// The annotations point to the core's structs, whose layout may change with the minor version.
inline constexpr cl_uint layer_interface_version = (CLX_VERSION_MAJOR * 1000) + CLX_VERSION_MINOR;

#define CLX_DETAIL_CONNECTED_LAYER CLX_DETAIL_VERSIONED(clx_detail_connected_layer_)

extern "C" {
/// The result of the extension function, as of the last queue that was created or adopted.
CLX_DETAIL_PER_PROCESS atomic_word CLX_DETAIL_CONNECTED_LAYER = 0;
}

CLX_DETAIL_HOT inline const layer_interface* get_layer() noexcept {
    return reinterpret_cast<const layer_interface*>(atomic_load(CLX_DETAIL_CONNECTED_LAYER)); // NOLINT(*-int-to-ptr)
}

/// Looks up the layer on the platform of `device`. Fails if a `CLX_CHECK` variable is invalid, or if
/// <clx/extras/debug.hpp> is enabled but does not intercept the calls.
status connect_layer(cl_device_id device, source_location location) noexcept;

/// Calls `function(data)`, whose OpenCL calls the layer attributes to `location` and `launch`. If the layer rejects a
/// call, the result has its message. `is_internal` also applies to nested annotations. get_layer() must not be null.
status call_annotated(status (*function)(void* data), void* data, source_location location,
                      const launch_annotation* launch = nullptr, bool is_internal = false);

/// The same for a function object, which is called directly if there is no layer.
template <callable<> Function>
CLX_DETAIL_HOT inline status call_annotated(source_location location, Function function, bool is_internal = false) {
    if (CLX_DETAIL_LIKELY(get_layer() == nullptr)) return function();
    return call_annotated([](void* data) { return (*static_cast<Function*>(data))(); }, &function, location, nullptr,
                          is_internal);
}

/// Calls `function`, whose commands are marked as call_annotation::is_internal.
template <callable<> Function>
CLX_DETAIL_HOT inline status call_internal(source_location location, Function function) {
    return call_annotated(location, function, true);
}

} // namespace detail
CLX_DETAIL_END
