// The calls of cl_khr_gl_sharing. They are declared here, so that no OpenGL header is needed.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/driver/api_error.hpp>
#include <clx/image.hpp>
#include <clx/result.hpp>

#include <concepts>
#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

template <class T>
inline constexpr bool is_image = false;
template <cl_mem_object_type Type>
inline constexpr bool is_image<image<Type>> = true;

template <class T>
concept any_image = is_image<T>;

inline constexpr const char* gl_extension = "cl_khr_gl_sharing";

using gl_context_query = cl_int(CL_API_CALL*)(const cl_context_properties*, cl_uint, std::size_t, void*, std::size_t*);
using gl_transfer = cl_int(CL_API_CALL*)(cl_command_queue, cl_uint, const cl_mem*, cl_uint, const cl_event*, cl_event*);

/// The loader exports these functions for every driver, and would call a null pointer in one that lacks the extension.
template <class Function>
result<Function> get_gl_function(const device& target_device, const char* name, source_location location) {
    if (!target_device.has_extension(gl_extension))
        return fail(CL_INVALID_OPERATION, location, "device '%s' lacks %s",
                    get_device_metadata(target_device).name.c_str(), gl_extension);
    return target_device.platform().extension_function<Function>(name, location);
}

/// Returns the device of the platform of `candidate` that renders the GL context in `properties`, or an empty device.
inline result<device> find_gl_device(const device& candidate, const cl_context_properties* properties,
                                     source_location location) {
    constexpr cl_uint current_device = 0x2006; // CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR
    constexpr cl_int foreign_context = -1000;  // CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR
    CLX_TRY_ASSIGN(const auto query, get_gl_function<gl_context_query>(candidate, "clGetGLContextInfoKHR", location));
    cl_device_id device_id = nullptr;
    const cl_int code = query(properties, current_device, sizeof(void*), static_cast<void*>(&device_id), nullptr);
    if (code != CL_SUCCESS && code != foreign_context) return make_api_error(code, location, "clGetGLContextInfoKHR");
    if (code != CL_SUCCESS || device_id == nullptr) return device();
    return device::retain(device_id, location);
}

inline status reject_unacquired_use(allocation_state& /*allocation*/, const command& submitted) noexcept {
    return fail(CL_INVALID_OPERATION, submitted.where(),
                "the memory belongs to OpenGL; use it between gl::scope::acquire and the scope's release");
}

/// Allows commands on the shared `allocation` in `context`, or rejects them if `context` is null.
inline void set_gl_acquired(allocation_state& allocation, cl_context context) noexcept {
    allocation.prepare_command = &reject_unacquired_use;
    allocation.is_tracked.exchange(context == nullptr ? 1 : 0);
    allocation.set_fast_key(context);
}

/// Wraps the memory object that the function `name` creates from a GL object. `arguments` go between the flags and the
/// error code.
template <class Memory, std::integral... Arguments>
result<Memory> create_from_gl(const context& target_context, const char* name, cl_mem_flags flags,
                              source_location location, Arguments... arguments) {
    using function = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, Arguments..., cl_int*);
    if (!target_context) return make_empty_context_error(location);
    CLX_TRY_ASSIGN(const function create, get_gl_function<function>(target_context.devices()[0], name, location));
    cl_int code = CL_SUCCESS;
    owned<cl_mem> raw(create(target_context.get(), flags, arguments..., &code));
    if (code == CL_INVALID_CONTEXT)
        return fail(code, location, "the context is not shared with OpenGL: create it with clx::gl::create_context");
    if (code == CL_INVALID_GL_OBJECT)
        return fail(code, location, "%s failed: the GL context has no such object, or the object has no storage yet",
                    name);
    if (code != CL_SUCCESS) return make_api_error(code, location, name);
    result<Memory> memory = Memory::adopt(raw.get(), location);
    if (!memory) return memory;
    raw.detach();
    set_gl_acquired(*handle_access::get_metadata(*memory).view.allocation, nullptr);
    return memory;
}

} // namespace detail
CLX_DETAIL_END
