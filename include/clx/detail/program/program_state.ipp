// The definitions for <clx/detail/program/program_state.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/source/program_source.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY bool program_traits::classify(const source_analysis& analysis) noexcept {
    whole_program = analysis.get_program_traits();
    for (std::uint32_t i = 0; i < analysis.functions.size() && analysis.is_partitioned; ++i) {
        const source_analysis::function& function = analysis.functions[i];
        if (function.name != 0 && function.declaration != 0)
            functions[functions.add(analysis.nodes.name(function.name))] = analysis.get_function_traits(function.name);
    }
    return !functions.failed();
}

CLX_DETAIL_COLD_ENTRY launch_traits program_traits::get_kernel_traits(std::string_view name) const noexcept {
    const std::uint32_t index = functions.find(name);
    return index != 0 ? functions[index] : whole_program;
}

CLX_DETAIL_COLD_ENTRY status program_metadata::initialize(const clx::context& target_context,
                                                          source_location location) noexcept {
    if (!target_context) return make_empty_context_error(location);
    context = target_context.get();
    if (!state.create()) return make_out_of_memory_error(location);
    state->context = handle_access::get_metadata(target_context).state;
    return {};
}

CLX_DETAIL_COLD_ENTRY status require_program_device(cl_program program, const device& target_device,
                                                    source_location location) noexcept {
    if (!target_device) return make_empty_handle_error(CL_INVALID_DEVICE, location, "device");
    array<cl_device_id> devices;
    cl_platform_id platform = nullptr;
    CLX_DETAIL_TRY(query_array({query_kind::program, program}, CL_PROGRAM_DEVICES, devices, location));
    if (devices.size() != 0)
        CLX_DETAIL_TRY(query_value({query_kind::device, devices[0]}, CL_DEVICE_PLATFORM, platform, location));
    if (platform == get_device_metadata(target_device).platform) return {};
    return fail(CL_INVALID_DEVICE, location, "device '%s' is not a device of the program",
                get_device_metadata(target_device).name.c_str());
}

CLX_DETAIL_COLD_ENTRY status get_device_swaps(cl_program program, cl_context context, array<std::size_t>& swaps,
                                              source_location location) noexcept {
    array<cl_device_id> devices;
    array<cl_device_id> context_devices;
    CLX_DETAIL_TRY(query_array({query_kind::program, program}, CL_PROGRAM_DEVICES, devices, location));
    if (devices.size() < 2) return {};
    CLX_DETAIL_TRY(query_array({query_kind::context, context}, CL_CONTEXT_DEVICES, context_devices, location));
    if (!swaps.allocate(devices.size())) return make_out_of_memory_error(location);
    std::size_t sorted_count = 0;
    for (const cl_device_id device_id : context_devices) {
        std::size_t index = sorted_count;
        while (index < devices.size() && devices[index] != device_id) ++index;
        if (index == devices.size()) continue;
        devices[index] = devices[sorted_count];
        swaps[sorted_count++] = index;
    }
    for (; sorted_count < swaps.size(); ++sorted_count) swaps[sorted_count] = sorted_count;
    return {};
}

CLX_DETAIL_COLD_ENTRY std::size_t hide_probes(cl_uint query, char* query_result, std::size_t length) noexcept {
    if (std::strstr(query_result, probe_prefix) == nullptr) return length;
    if (query == CL_PROGRAM_SOURCE) {
        for (const char* match = query_result; (match = std::strstr(match, probe_start)) != nullptr; ++match)
            length = static_cast<std::size_t>(match - query_result);
        return length;
    }
    if (query != CL_PROGRAM_KERNEL_NAMES && query != CL_PROGRAM_BUILD_LOG) return length;
    const char separator = query == CL_PROGRAM_BUILD_LOG ? '\n' : ';';
    std::size_t output_length = 0;
    bool in_probe = false;
    for (char* item = query_result; item <= query_result + length;) {
        char* const end = std::strchr(item, separator);
        if (end != nullptr) *end = '\0';
        const std::size_t size = std::strlen(item);
        const bool has_probe_name = std::strstr(item, probe_prefix) != nullptr;
        // Under -cl-nv-verbose, NVIDIA prints further lines about a kernel without its name.
        if (std::strstr(item, "Compiling entry function") != nullptr) in_probe = has_probe_name;
        if (!has_probe_name && !in_probe) {
            std::memmove(query_result + output_length, item, size + 1);
            output_length += size + 1;
            if (end != nullptr) query_result[output_length - 1] = separator;
        }
        item += size + 1;
    }
    return output_length != 0 ? output_length - 1 : 0;
}

CLX_DETAIL_COLD_ENTRY status query_without_probes(const info_target& program, cl_uint query, string_builder& out,
                                                  source_location location) noexcept {
    CLX_DETAIL_TRY(query_string(program, query, out, location));
    out.truncate(hide_probes(query, const_cast<char*>(out.c_str()), out.size()));
    return {};
}

CLX_DETAIL_COLD_ENTRY status read_logs(cl_program program, const program_state& state, string_builder& out,
                                       source_location location) noexcept {
    array<cl_device_id> devices;
    CLX_DETAIL_TRY(query_array({query_kind::program, program}, CL_PROGRAM_DEVICES, devices, location));
    for (const cl_device_id device_id : devices) {
        string_builder log;
        CLX_DETAIL_TRY(
            query_without_probes({query_kind::build, program, device_id}, CL_PROGRAM_BUILD_LOG, log, location));
        const std::string_view lines = trim(log.view());
        if (lines.empty()) continue;
        out.append(out.empty() ? "log of '" : "\nlog of '");
        CLX_DETAIL_TRY(query_string({query_kind::device, device_id}, CL_DEVICE_NAME, out, location));
        out.append("':\n");
        if (state.source)
            map_log(lines, state.source->lines, out);
        else
            out.append(lines);
    }
    if (out.failed()) return make_out_of_memory_error(location);
    return {};
}

CLX_DETAIL_COLD_ENTRY status make_build_error(cl_int code, const char* step, cl_program program,
                                              const program_state& state, std::string_view options,
                                              source_location location) noexcept {
    string_builder message;
    message.print("the program failed to %s", step);
    if (!options.empty()) message.print(" with the options '%.*s'", get_print_length(options), options.data());
    message.append(get_error_hint(code));
    // A failure to read the logs must not replace the build's error code.
    if (program != nullptr) discard(read_logs(program, state, message, location));
    return make_failure(code, message.view(), location);
}

CLX_DETAIL_COLD_ENTRY status set_options(program_state& state, std::string_view options, const char* added_options,
                                         source_location location) noexcept {
    state.options.truncate(0);
    state.options.append(options);
    if (std::strlen(state.options.c_str()) != state.options.size())
        return fail(CL_INVALID_BUILD_OPTIONS, location, "options contains a NUL character");
    state.options.append(added_options);
    if (state.options.failed()) return make_out_of_memory_error(location);
    return {};
}

CLX_DETAIL_COLD_ENTRY status build_program(cl_program program, program_state& state, std::string_view options,
                                           const char* added_options, source_location location) noexcept {
    CLX_DETAIL_TRY(set_options(state, options, added_options, location));
    const cl_int code = api::clBuildProgram(program, 0U, nullptr, state.options.c_str(), nullptr, nullptr);
    if (code != CL_SUCCESS) return make_build_error(code, "build", program, state, options, location);
    return {};
}

} // namespace detail
CLX_DETAIL_END
