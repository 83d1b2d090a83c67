// Names the code that made the current OpenCL call.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/extras/detail/layer/thread_state.hpp>

#include <string>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Set by libclx_layer.so, which can read the stack. The header cannot, since that needs another library.
inline std::string (*describe_caller)() = nullptr;

/// Returns "main.cpp:12" for a call that the core annotates. The result is a copy, because the caller's code may be
/// unloaded before it is printed.
inline std::string get_call_site() {
    if (const call_annotation* const annotation = current_thread.annotation)
        return std::string(get_file_name(annotation->file_name)) + ":" + std::to_string(annotation->line);
    return describe_caller != nullptr ? describe_caller() : "a call of the C API";
}

} // namespace detail::layer
CLX_DETAIL_END
