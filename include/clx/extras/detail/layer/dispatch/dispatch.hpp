// What every entry to the layer uses: the interceptor for each function of the loader.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/callback_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/command_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/extension_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/function_list.hpp>
#include <clx/extras/detail/layer/dispatch/kernel_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/object_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/query_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/transfer_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/wait_interceptors.hpp>

#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Returns the interceptor of `function_name`, which calls `next`. It is null if `next` is, if the function is not
/// intercepted, or if it is already bound to another `next`.
inline any_function bind_interceptor(std::string_view function_name, any_function next) noexcept {
    if (next == nullptr) return nullptr;
#define CLX_DETAIL_BIND(name, parameter_count, interceptor) CLX_DETAIL_BIND_INTERCEPTOR(name, interceptor, 1)
    CLX_DETAIL_LOADER_FUNCTIONS(CLX_DETAIL_BIND)
#undef CLX_DETAIL_BIND
    return nullptr;
}

using function_finder = any_function (*)(const char* name) noexcept;

/// Whether the process is to load libclx_layer.so.
inline bool has_layer_library() noexcept {
    return std::strstr(get_environment_variable("OPENCL_LAYERS"), "clx_layer") != nullptr ||
           std::strstr(get_environment_variable("LD_PRELOAD"), "clx_layer") != nullptr;
}

/// For an entry in front of the loader, whose functions `find_next` returns: whether it is the one to intercept. It is
/// not if the layer is also behind it, so that each call is checked once. Otherwise this starts the session.
inline bool start_unless_duplicate(function_finder find_next) {
    static const bool is_started = [&] {
        if (!read_settings().is_enabled()) return false;
        if (has_layer_library()) {
            // This loads the drivers. NVIDIA's does not work in a child that is forked afterwards.
            const auto get_address =
                reinterpret_cast<signatures::clGetExtensionFunctionAddress>(find_next("clGetExtensionFunctionAddress"));
            if (get_address != nullptr && get_address(layer_function_name) != nullptr) return false;
        }
        session::start();
        return true;
    }();
    return is_started;
}

/// Returns what such an entry calls for the function `name`.
inline any_function resolve_function(const char* name, function_finder find_next) noexcept {
    const any_function next = find_next(name);
    const any_function interceptor = start_unless_duplicate(find_next) ? bind_interceptor(name, next) : nullptr;
    return interceptor != nullptr ? interceptor : next;
}

} // namespace detail::layer
CLX_DETAIL_END
