// Opens the OpenCL library at run time, for CLX_RUNTIME_LOADING and for the layer.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/atomic.hpp>
#include <clx/detail/base/environment.hpp>

#ifdef _WIN32
// Declared here, exactly as <windows.h> does, to keep that header's macros out of the user's code.
struct HINSTANCE__;
extern "C" __declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryA(const char*);
#ifdef _WIN64
extern "C" __declspec(dllimport) long long(__stdcall* __stdcall GetProcAddress(HINSTANCE__*, const char*))();
#else
extern "C" __declspec(dllimport) int(__stdcall* __stdcall GetProcAddress(HINSTANCE__*, const char*))();
#endif
#else
#include <dlfcn.h>
#endif

CLX_DETAIL_BEGIN
namespace detail {

using any_function = void (*)();

extern "C" {
/// <clx/extras/debug.hpp> sets it if `CLX_CHECK` or `CLX_TRACE` is set. It returns the interceptor for the OpenCL
/// function `name`, or null. Run-time loading would bypass that header's C symbols otherwise.
CLX_DETAIL_PER_PROCESS any_function (*clx_detail_interceptor_lookup)(const char* name) noexcept = nullptr;
}

/// Returns the OpenCL library's function `name`, or null. The library is never unloaded: drivers keep threads and exit
/// handlers inside it.
CLX_DETAIL_COLD inline any_function find_library_function(const char* name) noexcept {
    static const auto library = [] {
        const char* const path = get_environment_variable("CLX_OPENCL_LIBRARY");
#ifdef _WIN32
        return ::LoadLibraryA(*path != '\0' ? path : "OpenCL.dll");
#else
        // Android's vendors have names of their own, which come last.
        static constexpr const char* default_paths[] = {
#ifdef __APPLE__
            "/System/Library/Frameworks/OpenCL.framework/OpenCL",
#endif
            "libOpenCL.so.1",
            "libOpenCL.so",
            "libOpenCL-pixel.so",
            "libGLES_mali.so",
            "libPVROCL.so"};
        void* library_handle = *path != '\0' ? ::dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
        for (const char* const default_path : default_paths)
            if (library_handle == nullptr && *path == '\0')
                library_handle = ::dlopen(default_path, RTLD_NOW | RTLD_LOCAL);
        return library_handle;
#endif
    }();
#ifdef _WIN32
    return library != nullptr ? reinterpret_cast<any_function>(::GetProcAddress(library, name)) : nullptr;
#else
    return library != nullptr ? reinterpret_cast<any_function>(::dlsym(library, name)) : nullptr;
#endif
}

} // namespace detail
CLX_DETAIL_END
