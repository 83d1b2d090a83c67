// The layer's own OpenCL calls. They are made inside a layer_scope, so they are neither checked nor traced.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/owned.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/detail/driver/waiting.hpp>
#include <clx/source_location.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <thread>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The first of the layer's internal calls that failed.
struct internal_failure {
    const char* function = nullptr;
    cl_int code = CL_SUCCESS;

    [[nodiscard]] bool has_error() const noexcept { return function != nullptr; }

    /// Records `call_result` of `function_name` if it is the first failure. Returns whether the call succeeded.
    bool record_result(cl_int call_result, const char* function_name) noexcept {
        if (call_result != CL_SUCCESS && !has_error()) *this = {function_name, call_result};
        return call_result == CL_SUCCESS;
    }
    bool record_result(status call_result, const char* function_name) noexcept {
        const cl_int error_code = call_result == status::ok ? CL_SUCCESS : get_error_code(call_result);
        discard(call_result);
        return record_result(error_code, function_name);
    }

    /// Returns the result of query `name` on `target`, or zero after recording its failure.
    template <object T>
    T query(const info_target& target, cl_uint name) noexcept {
        T value{};
        return record_result(get_info(target, name, sizeof(T), static_cast<void*>(&value), nullptr), "query") ? value
                                                                                                              : T{};
    }

    [[nodiscard]] std::string format_reason() const {
        return std::string("the layer's internal ") + function + " failed with " + get_error_name(code) + " (" +
               std::to_string(code) + ")";
    }
};

/// Returns the result of the optional query `name` on `target`, or zero if it fails.
template <object T>
T query_or_zero(const info_target& target, cl_uint name) noexcept {
    return internal_failure().query<T>(target, name);
}

inline std::string query_string_or_empty(const info_target& target, cl_uint name) {
    string_builder value;
    discard(query_string(target, name, value, {}));
    return std::string(value.view());
}

inline bool has_ended(cl_event raw) noexcept {
    cl_int state = CL_COMPLETE;
    return raw == nullptr || read_status(raw, state) != CL_SUCCESS || state <= CL_COMPLETE;
}

/// Whether `raw`, which may be null, is known to have ended without a failure.
inline bool has_succeeded(cl_event raw) noexcept {
    cl_int state = CL_QUEUED;
    return raw != nullptr && read_status(raw, state) == CL_SUCCESS && state == CL_COMPLETE;
}

/// Waits for `raw` for at most `limit`, and returns whether it has ended. A suspension of the process, as in a
/// debugger, does not count towards `limit`.
inline bool wait_for_event(cl_event raw, std::chrono::nanoseconds limit) noexcept {
    std::chrono::nanoseconds waited{0};
    cl_int state = CL_QUEUED;
    for (;;) {
        // A failed query gives no status, so it is retried.
        if (discard(poll_event(raw, false, state, nullptr, {})) && state <= CL_COMPLETE) return true;
        if (waited >= limit) return false;
        const auto pause = (waited / 8) + std::chrono::microseconds(10);
        std::this_thread::sleep_for(pause);
        waited += pause;
    }
}

inline bool has_timer(cl_device_id device) noexcept {
    return query_or_zero<std::size_t>({query_kind::device, device}, CL_DEVICE_PROFILING_TIMER_RESOLUTION) != 0;
}

inline owned<cl_event> retain_event(cl_event raw) noexcept {
    owned<cl_event> event;
    discard(event.retain(raw, {}));
    return event;
}

inline std::string_view get_file_name(std::string_view path) noexcept {
    return path.substr(path.find_last_of("/\\") + 1);
}

/// Returns the name of `kind` in messages and traces.
inline const char* get_command_name(cl_command_type kind) noexcept {
    switch (kind) {
    case CL_COMMAND_READ_BUFFER: return "read";
    case CL_COMMAND_WRITE_BUFFER: return "write";
    case CL_COMMAND_FILL_BUFFER: return "fill";
    case CL_COMMAND_COPY_BUFFER: return "copy";
    case CL_COMMAND_MAP_BUFFER: return "map";
    case CL_COMMAND_UNMAP_MEM_OBJECT: return "unmap";
    case CL_COMMAND_MIGRATE_MEM_OBJECTS: return "migrate";
    case CL_COMMAND_MARKER: return "marker";
    case CL_COMMAND_BARRIER: return "barrier";
    default: return "command";
    }
}

} // namespace detail::layer
CLX_DETAIL_END
