// The entry of <clx/extras/debug.hpp>: the layer inside the program, in front of the loader.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/c_symbols.hpp>
#include <clx/extras/detail/layer/dispatch/dispatch.hpp>

#include <cstdlib>

#ifndef _WIN32
#include <dlfcn.h>
#endif

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Returns the loader's function `name`. The linker's --as-needed drops the loader if this module defines all that the
/// program calls, and it is then opened here.
inline any_function find_loader_function(const char* name) noexcept {
#if !defined(_WIN32) && !defined(CLX_RUNTIME_LOADING)
    if (void* const linked = ::dlsym(RTLD_NEXT, name)) return reinterpret_cast<any_function>(linked);
#endif
    return find_library_function(name);
}

/// Makes this copy of the layer the process's, if a variable enables it and no file with other settings came first.
inline bool install_header_entry() {
    static const bool is_installed = [] {
        if (clx_detail_interceptor_lookup != nullptr || !read_settings().is_enabled()) return false;
        clx_detail_interceptor_lookup = [](const char* name) noexcept {
            return resolve_function(name, &find_loader_function);
        };
        // Under clx-check the loader may have the layer too, and is queried only when the program first calls it.
        if (!has_layer_library()) start_unless_duplicate(&find_loader_function);
        return true;
    }();
    return is_installed;
}

inline any_function resolve_symbol(const char* name) noexcept {
    install_header_entry();
    return clx_detail_interceptor_lookup != nullptr ? clx_detail_interceptor_lookup(name) : find_loader_function(name);
}

struct header_installer {
    header_installer() { install_header_entry(); }
};

// Run-time loading fills its table once, perhaps for a static object of another file.
#if defined(__GNUC__) && !defined(__APPLE__)
__attribute__((init_priority(101)))
#endif
static const header_installer installer; // NOLINT(bugprone-throwing-static-initialization)

} // namespace detail::layer
CLX_DETAIL_END
