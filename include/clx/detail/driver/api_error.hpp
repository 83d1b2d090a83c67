// The generic errors for a failed OpenCL call and a missing handle, for callers that have no specific explanation.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/api.hpp>

CLX_DETAIL_BEGIN
namespace detail {

const char* get_error_hint(cl_int code) noexcept;

status make_api_error(cl_int code, source_location location, const char* function) noexcept;

status make_empty_handle_error(cl_int code, source_location location, const char* display_name) noexcept;

status make_null_handle_error(cl_int code, source_location location, const char* display_name) noexcept;

} // namespace detail
CLX_DETAIL_END

/// Calls an OpenCL `function` that returns a code, and returns the error from the enclosing function if it fails.
#define CLX_DETAIL_CALL(location, function, ...)                                                                       \
    do {                                                                                                               \
        const cl_int clx_code = ::clx::detail::api::function(__VA_ARGS__);                                             \
        if (clx_code != CL_SUCCESS) return ::clx::detail::make_api_error(clx_code, location, #function);               \
    } while (false)
