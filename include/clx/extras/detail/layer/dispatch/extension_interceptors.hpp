// Intercepts the lookup of extension functions, and provides the layer's own.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/command_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/function_list.hpp>
#include <clx/extras/detail/layer/dispatch/kernel_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/object_interceptors.hpp>

#include <string>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

inline const layer_interface* CL_API_CALL get_layer_interface(cl_uint version) {
    static constexpr layer_interface functions{
        [](const call_annotation* annotation) noexcept {
            abandon_split_launch();
            return std::exchange(current_thread.annotation, annotation);
        },
        []() noexcept -> const char* { return current_thread.last_message; },
        []() noexcept { return current_session.load()->get_settings_error().c_str(); }};
    return version == layer_interface_version ? &functions : nullptr;
}

/// Returns null if the layer does not know `function_name`. Each platform has its own `next`.
inline any_function bind_extension_function(std::string_view function_name, any_function next) noexcept {
#define CLX_DETAIL_BIND(name, parameter_count, interceptor) CLX_DETAIL_BIND_INTERCEPTOR(name, interceptor, 4)
    CLX_DETAIL_EXTENSION_FUNCTIONS(CLX_DETAIL_BIND)
#undef CLX_DETAIL_BIND
    return nullptr;
}

/// `address` is the driver's result for `name`.
inline void* replace_extension_function(session& active_session, const char* name, void* address) {
    if (name == nullptr) return address;
    const std::string_view function_name = name;
    if (function_name == layer_function_name) return reinterpret_cast<void*>(&get_layer_interface);
    if (address == nullptr) return nullptr;
    if (const any_function bound = bind_extension_function(function_name, reinterpret_cast<any_function>(address)))
        return reinterpret_cast<void*>(bound);
    const bool enqueues = function_name.starts_with("clEnqueue");
    const bool sets_arguments = function_name.starts_with("clSetKernelArg");
    checker* const active_checker = active_session.get_checker();
    if (active_checker == nullptr || (!enqueues && !sets_arguments)) return address;
    // A function whose signature is unknown cannot be wrapped, so any call of it is untracked.
    active_session.run_guarded([&] {
        active_checker->post(notifications::interception_lost{sets_arguments});
        active_session.get_report().add_command(
            "commands after the lookup of " + std::string(function_name), false, get_call_site(),
            {{"uninitialized ranges and data races were not checked", "calls of that function cannot be intercepted"}});
    });
    return address;
}

inline void* get_extension_function(session& active_session, signatures::clGetExtensionFunctionAddress next,
                                    const char* name) {
    return replace_extension_function(active_session, name, next(name));
}

inline void* get_platform_extension_function(session& active_session,
                                             signatures::clGetExtensionFunctionAddressForPlatform next,
                                             cl_platform_id platform, const char* name) {
    return replace_extension_function(active_session, name, next(platform, name));
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
