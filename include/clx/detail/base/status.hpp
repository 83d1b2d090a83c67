// Error propagation inside the library. A clx::result has a destructor, and with one at every step the compiler spends
// as long on a vector add's error paths as on all of opencl.hpp. A status is a trivial integer instead.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/code_table.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/source_location.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// 0 for success, the address of a failure_record, or, if the record could not be allocated, an odd value that encodes
/// only the code. It owns the record, so it must be returned, given to a clx::result or clx::error, or passed to
/// discard().
enum class [[nodiscard]] status : std::intptr_t { ok = 0 };

/// The null-terminated message follows this struct in memory.
struct failure_record {
    source_location location;
    cl_int code;
    unsigned explanation_start;
    /// True if an allocation by clx failed.
    bool is_out_of_memory = false;
};

CLX_DETAIL_COLD constexpr const char* get_error_name(cl_int code) noexcept {
    for (const code_name& row : code_table)
        if (row.code == code) return row.name;
    return "unknown error";
}

CLX_DETAIL_HOT inline failure_record* get_failure_record(status value) noexcept {
    const auto bits = static_cast<std::intptr_t>(value);
    return bits % 2 == 0 ? reinterpret_cast<failure_record*>(bits) : nullptr; // NOLINT(performance-no-int-to-ptr)
}

cl_int get_error_code(status value) noexcept;

const char* get_message(status value) noexcept;

const char* get_explanation(status value) noexcept;

/// Frees `value`, and returns true if it was status::ok.
bool discard(status value) noexcept;

status make_failure(cl_int code, std::string_view explanation, source_location location) noexcept;

status copy_status(status value) noexcept;

/// Returns a failure whose explanation is formatted from `format` as by printf.
CLX_DETAIL_PRINTF(3) status fail(cl_int code, source_location location, const char* format, ...) noexcept;

status make_out_of_memory_error(source_location location) noexcept;

/// Returns true if `value` reports a failed allocation by clx, not a driver's `CL_OUT_OF_HOST_MEMORY`.
bool is_out_of_memory(status value) noexcept;

/// For an optional step: returns `value` if is_out_of_memory(value), and otherwise frees it and returns status::ok.
status discard_unless_out_of_memory(status value) noexcept;

} // namespace detail
CLX_DETAIL_END

/// CLX_TRY for a status.
#define CLX_DETAIL_TRY(...)                                                                                            \
    do {                                                                                                               \
        const ::clx::detail::status clx_status = (__VA_ARGS__);                                                        \
        if (clx_status != ::clx::detail::status::ok) return clx_status;                                                \
    } while (false)
