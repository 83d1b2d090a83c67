// Adapts C++ callables to the drivers' C callbacks.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/api_error.hpp>
#include <clx/result.hpp>

#include <concepts>
#include <new>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns a heap copy of `function` to pass as user data, or null if allocation fails. Releasing an object inside a
/// callback can deadlock, so the function must be copyable, which a handle is not.
template <std::move_constructible F>
F* make_callback(F&& function) {
    static_assert(std::is_copy_constructible_v<F>,
                  "clx: a callback must be copyable. It is destroyed inside the driver, where releasing a clx object "
                  "can deadlock, so capture such objects by reference");
    return new (std::nothrow) F(std::forward<F>(function));
}

/// Calls the `F` that `data` points to. An exception would unwind through the driver's C code, so it is swallowed.
template <std::move_constructible F, class... Args>
void run_callback(void* data, Args... args) noexcept {
#if CLX_DETAIL_EXCEPTIONS
    try {
        (*static_cast<F*>(data))(args...);
    } catch (...) { // NOLINT(bugprone-empty-catch): there is no caller to report it to
    }
#else
    (*static_cast<F*>(data))(args...);
#endif
}

/// The C callback for a callable without arguments: calls `data` once and deletes it.
template <std::move_constructible F, class Raw>
void CL_CALLBACK run_and_delete_callback(Raw /*object*/, void* data) noexcept {
    run_callback<F>(data);
    delete static_cast<F*>(data);
}

/// Registers `function` with the driver by calling `attach(data)`, which returns an OpenCL code.
template <std::move_constructible F, std::invocable<void*> Attach>
status attach_callback(F&& function, const char* name, source_location location, Attach attach) {
    F* const callback = make_callback(std::forward<F>(function));
    if (callback == nullptr) return make_out_of_memory_error(location);
    const cl_int code = attach(static_cast<void*>(callback));
    if (code == CL_SUCCESS) return {};
    delete callback;
    return make_api_error(code, location, name);
}

} // namespace detail
CLX_DETAIL_END
