#include "caller.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <format>
#include <mutex>
#include <stacktrace>
#include <string_view>
#include <unordered_map>

namespace clx_tools {
namespace {

std::atomic<const void*> loader_base = nullptr;

Dl_info find_module(const void* address) noexcept {
    Dl_info module{};
    ::dladdr(address, &module);
    return module;
}

} // namespace

void exclude_module(const void* address) noexcept {
    if (address != nullptr) loader_base = find_module(address).dli_fbase;
}

// GCC 13 has std::stacktrace only if it was configured with it.
#ifndef __cpp_lib_stacktrace
std::string describe_caller() {
    return "a call of the C API";
}
#else
namespace {

/// The layer's own frames and a wrapper's, unoptimised, fit in this many.
constexpr std::size_t max_frame_count = 32;

struct frame {
    enum class owner : unsigned char { layer, wrapper, program };
    owner kind = owner::program;
    bool has_line = false;
    std::string description;
};

std::string_view get_file_name(std::string_view path) noexcept {
    return path.substr(path.rfind('/') + 1);
}

/// Removes the parameters, the template arguments and the return type from a demangled name.
std::string shorten_function_name(std::string_view full_name) {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string name;
    int depth = 0;
    for (; !full_name.empty(); full_name.remove_prefix(1)) {
        if (full_name.starts_with(anonymous)) full_name.remove_prefix(anonymous.size());
        const char character = full_name.front();
        if (depth == 0 && character == '(') break;
        depth += character == '<' ? 1 : 0;
        if (depth == 0) name += character;
        if (depth == 0 && character == ' ') name.clear();
        depth -= character == '>' && depth != 0 ? 1 : 0;
    }
    return name;
}

frame describe_frame(const std::stacktrace_entry& entry) {
    const Dl_info module = find_module(reinterpret_cast<const void*>(entry.native_handle())); // NOLINT(*-int-to-ptr)
    if (module.dli_fbase == loader_base || module.dli_fbase == find_module(&loader_base).dli_fbase)
        return {frame::owner::layer, false, {}};
    std::string function = shorten_function_name(entry.description());
    if (function.empty())
        function = std::format("{:#x}", entry.native_handle() - reinterpret_cast<std::uintptr_t>(module.dli_fbase));
    // The program's own C symbols, from <clx/extras/debug.hpp>, are "clEnqueue..." and the like.
    constexpr std::string_view wrappers[] = {"cl::", "clx::", "boost::compute::", "clEnqueue", "clSetKernel", "clGet"};
    const bool is_wrapper = std::ranges::any_of(wrappers, [&](auto prefix) { return function.starts_with(prefix); });
    const bool has_line = entry.source_line() != 0;
    return {is_wrapper ? frame::owner::wrapper : frame::owner::program, has_line,
            has_line ? std::format("{}:{} in {}", get_file_name(entry.source_file()), entry.source_line(), function)
                     : std::format("{} in {}", function,
                                   get_file_name(module.dli_fname != nullptr ? module.dli_fname : "?"))};
}

} // namespace

std::string describe_caller() {
    // Never destroyed, since exit handlers call OpenCL too.
    static auto& mutex = *new std::mutex;
    static auto& frames = *new std::unordered_map<std::uintptr_t, frame>;
    const std::stacktrace stack = std::stacktrace::current(1, max_frame_count);
    const std::scoped_lock lock(mutex);
    const frame* wrapper = nullptr;
    for (const std::stacktrace_entry& entry : stack) {
        auto known = frames.find(entry.native_handle());
        if (known == frames.end()) known = frames.emplace(entry.native_handle(), describe_frame(entry)).first;
        const frame& current = known->second;
        if (current.kind == frame::owner::wrapper) wrapper = &current;
        if (current.kind != frame::owner::program) continue;
        // A wrapper that is inlined in main() is followed by the C library.
        return wrapper != nullptr && wrapper->has_line && !current.has_line ? wrapper->description
                                                                            : current.description;
    }
    return wrapper != nullptr ? wrapper->description : "an unknown caller";
}
#endif

} // namespace clx_tools
