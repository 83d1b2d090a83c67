// Decides whether a build may be cached, and computes its key.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/base/environment.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/program/device_identity.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/extras/detail/cache/sha256.hpp>
#include <clx/program.hpp>
#include <clx/source.hpp>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#if defined(__APPLE__)
#include <crt_externs.h>
#elif !defined(_WIN32)
extern "C" char** environ; // NOLINT(readability-redundant-declaration): POSIX puts it in no header
#endif

CLX_DETAIL_BEGIN
namespace detail {

/// Whether the build may use a macro whose value is the time.
inline bool may_use_time_macros(const source_analysis& analysis) noexcept {
    return analysis.may_contain_name("__DATE__") || analysis.may_contain_name("__TIME__") ||
           analysis.may_contain_name("__TIMESTAMP__");
}

/// With its own cache off, PoCL uses the same temporary directory for all programs from one binary, and aborts when one
/// program removes it while another uses it. `variable` is NAME=value.
inline bool forbids_shared_binaries(std::string_view variable) noexcept {
    return consume_prefix(variable, "POCL_KERNEL_CACHE=") && !consume_prefix(variable, "1");
}

/// Returns the environment variables that affect the drivers' compilers, as sorted NAME=value strings.
inline std::vector<std::string_view> get_driver_variables() {
#if defined(__APPLE__)
    const char* const* entry = *_NSGetEnviron();
#elif defined(_WIN32)
    static_cast<void>(
        get_environment_variable("PATH")); // a program that starts in wmain creates its narrow table on demand
    const char* const* entry = _environ;
#else
    const char* const* entry = environ;
#endif
    std::vector<std::string_view> variables;
    for (; entry != nullptr && *entry != nullptr; ++entry)
        for (const std::string_view prefix :
             {"AMD_GPU_", "AMD_OCL_", "CL_CONFIG_", "CLOVER_", "GPU_ENABLE_", "GPU_MAX_WORKGROUP_", "GPU_WAVES_",
              "IGC_", "OCLGRIND_", "POCL_", "RUSTICL_"})
            if (std::string_view(*entry).starts_with(prefix)) variables.emplace_back(*entry);
    std::sort(variables.begin(), variables.end());
    return variables;
}

/// Returns the digest of all inputs of a build, or an empty string if it must not be cached. `input` receives the
/// source that the build would pass to the driver.
inline result<std::string> compute_cache_key(const context& target_context, const source& code,
                                             std::string_view options, program_source& input,
                                             source_location location) {
    sha256 key;
    // The length prefix makes field boundaries unambiguous.
    const auto add_field = [&key](std::string_view field) {
        key.update(std::to_string(field.size()) + ":");
        key.update(field);
    };
    // An entry also holds results of the source analysis, which may differ between versions of clx.
    for (const auto version_field : {CLX_VERSION_MAJOR, CLX_VERSION_MINOR, CLX_VERSION_PATCH,
                                     static_cast<int>(saved_program_version), static_cast<int>(sizeof(void*))})
        add_field(std::to_string(version_field));

    // The options can decide whether the driver reads the files itself.
    source prepared = code;
    CLX_DETAIL_TRY(source_access::prepare(prepared, &options, location));
    CLX_DETAIL_TRY(source_access::read(prepared, {}, options, input, location));
    add_field(input.code.view());
    add_field(options);
    std::string driver_options;
    for (const std::string_view variable : get_driver_variables()) {
        add_field(variable);
        std::string_view value = variable;
        const std::string_view name = consume_until(value, '=');
        if (forbids_shared_binaries(variable)) return std::string();
        if (name.find("OPTIONS") != std::string_view::npos || name.ends_with("FLAGS"))
            driver_options.append(" ").append(value);
    }
    // A macro from `driver_options` can complete a construct in the source, so both are analysed together.
    source_analysis combined_analysis;
    if (!driver_options.empty() &&
        !analyze_source(combined_analysis, input.code.view(), std::string(options) + driver_options))
        return make_out_of_memory_error(location);
    const source_analysis& analysis = driver_options.empty() ? input.analysis : combined_analysis;
    if (analysis.may_read_files() || may_use_time_macros(analysis)) return std::string();

    for (const device& target_device : target_context.devices()) {
        if (get_device_metadata(target_device).quirks.lacks_build_identity) return std::string();
        device_identity identity;
        CLX_DETAIL_TRY(read_device_identity(target_device.get(), identity, location));
        for (const string_builder& field : identity.platform_strings) add_field(field.view());
        for (const string_builder& field : identity.device_strings) add_field(field.view());
        for (const cl_uint query : std::initializer_list<cl_uint>{CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_EXTENSIONS}) {
            CLX_TRY_ASSIGN(const std::string query_result, target_device.info<std::string>(query, location));
            add_field(query_result);
        }
        // Virtual machines report the same name for processors with different instruction sets.
        CLX_TRY_ASSIGN(const cl_uint vector_width, target_device.info<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(location));
        add_field(std::to_string(vector_width));
    }
    return key.get_hex_digest();
}

} // namespace detail
CLX_DETAIL_END
