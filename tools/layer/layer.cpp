// libclx_layer.so. A loader with layers calls clInitLayer. For one without, the library is preloaded, and its C symbols
// come before the loader's.
#include "caller.hpp"

#include <clx/extras/detail/layer/dispatch/c_symbols.hpp>
#include <clx/extras/detail/layer/dispatch/dispatch.hpp>

#include <CL/cl_layer.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

namespace {

using clx::detail::any_function;

struct dispatch_entry {
    std::string_view name;
    std::size_t index;
};

#define CLX_ENTRY(name, ...) {#name, offsetof(cl_icd_dispatch, name) / sizeof(any_function)},
constexpr dispatch_entry intercepted_entries[] = {CLX_DETAIL_LOADER_FUNCTIONS(CLX_ENTRY)};
/// Those that the layer's own code may call.
constexpr dispatch_entry called_entries[] = {CLX_DETAIL_API_120(CLX_ENTRY) CLX_DETAIL_API_200(CLX_ENTRY)};
#undef CLX_ENTRY

constexpr std::size_t dispatch_size = sizeof(cl_icd_dispatch) / sizeof(any_function);

/// The table behind this layer. It is empty unless the loader has called clInitLayer.
std::span<const any_function> target_dispatch;

any_function find_preloaded_next(const char* name) noexcept {
    // A loader that a plugin has brought in is not in the global scope.
    void* const next = ::dlsym(RTLD_NEXT, name);
    return next != nullptr ? reinterpret_cast<any_function>(next) : clx::detail::find_library_function(name);
}

/// The layer's own calls go to the loader that the program uses, which may be a bundled one.
any_function find_own_function(const char* name) noexcept {
    if (target_dispatch.empty()) return find_preloaded_next(name);
    const auto* const entry = std::ranges::find(called_entries, name, &dispatch_entry::name);
    if (entry != std::end(called_entries) && entry->index < target_dispatch.size())
        return target_dispatch[entry->index];
    // A null result would have the core open the default loader.
    return [] { std::abort(); };
}

[[gnu::constructor]] void initialize_library() {
    clx::detail::clx_detail_interceptor_lookup = &find_own_function;
    clx::detail::layer::describe_caller = &clx_tools::describe_caller;
}

} // namespace

inline any_function clx::detail::layer::resolve_symbol(const char* name) noexcept {
    clx_tools::exclude_module(reinterpret_cast<const void*>(find_preloaded_next(name)));
    return resolve_function(name, &find_preloaded_next);
}

extern "C" {

/// It is exported so that a program which only lists the devices counts as intercepted.
[[gnu::visibility("default")]] cl_int CL_API_CALL clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms,
                                                                   cl_uint* num_platforms) {
    static const any_function function = clx::detail::layer::resolve_symbol("clGetPlatformIDs");
    return clx::detail::layer::function_traits<decltype(&clGetPlatformIDs)>::call(function, num_entries, platforms,
                                                                                  num_platforms);
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                                                 void* param_value, size_t* param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value != nullptr && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target,
                                                              cl_uint* num_entries_ret,
                                                              const cl_icd_dispatch** layer_dispatch_ret) {
    // The loader forwards the entries that are null.
    static any_function layer_dispatch[dispatch_size];
    // A process may have two loaders, as when a Python package bundles one, but the interceptors have one target.
    if (target == nullptr || num_entries_ret == nullptr || layer_dispatch_ret == nullptr) return CL_INVALID_VALUE;
    if (!target_dispatch.empty() || clx::detail::layer::current_session != nullptr) {
        std::fputs("clx: the process has a second OpenCL loader, whose calls are neither checked nor traced\n", stderr);
        clx::detail::layer::create_marker_file(clx::detail::layer::read_settings().run_directory, "error");
        return CL_INVALID_OPERATION;
    }
    if (!clx::detail::layer::read_settings().is_enabled()) return CL_INVALID_OPERATION;

    target_dispatch = {reinterpret_cast<const any_function*>(target),
                       std::min<std::size_t>(num_entries, dispatch_size)};
    for (const auto& [name, index] : intercepted_entries)
        if (index < target_dispatch.size())
            layer_dispatch[index] = clx::detail::layer::bind_interceptor(name, target_dispatch[index]);
    clx_tools::exclude_module(__builtin_return_address(0));
    clx::detail::layer::session::start();
    *num_entries_ret = static_cast<cl_uint>(target_dispatch.size());
    *layer_dispatch_ret = reinterpret_cast<const cl_icd_dispatch*>(layer_dispatch);
    return CL_SUCCESS;
}

} // extern "C"
