// Queries a program's kernels and their signatures.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/program/signature.hpp>
#include <clx/detail/source/program_source.hpp>

#include <cstring>

CLX_DETAIL_BEGIN
namespace detail {

/// PoCL adds this prefix to a parameter that has the name of a built-in function, such as `step`.
inline constexpr const char* renamed_prefix = "_cl_";

CLX_DETAIL_COLD inline status read_program_quirks(cl_program program, driver_quirks& out,
                                                  source_location location) noexcept {
    array<cl_device_id> devices;
    CLX_DETAIL_TRY(query_array({query_kind::program, program}, CL_PROGRAM_DEVICES, devices, location));
    return devices.size() != 0 ? read_quirks(devices[0], out, location) : status::ok;
}

/// Returns the error for the kernel `name`, which the driver has built but cannot create.
CLX_DETAIL_COLD inline status make_unusable_kernel_error(std::string_view name, source_location location) noexcept {
    return fail(CL_INVALID_KERNEL_NAME, location,
                "the driver built kernel '%.*s' but cannot create it: it may call an undefined function",
                get_print_length(name), name.data());
}

/// Adds to `out` the names of all kernels of `program` except its type probes.
CLX_DETAIL_COLD inline status list_kernels(cl_program program, name_table& out, source_location location) noexcept {
    string_builder names;
    CLX_DETAIL_TRY(query_without_probes({query_kind::program, program}, CL_PROGRAM_KERNEL_NAMES, names, location));
    for (std::string_view remaining = names.view(); !remaining.empty();) out.intern(consume_until(remaining, ';'));
    return out.failed() ? make_out_of_memory_error(location) : status::ok;
}

/// Creates the kernel `name`, which `program` lists (clCreateKernel). `out` is null if the driver rejects the name or
/// the definition.
CLX_DETAIL_COLD inline status create_listed_kernel(cl_program program, std::string_view name, owned<cl_kernel>& out,
                                                   source_location location) noexcept {
    string_builder terminated_name;
    terminated_name.append(name);
    if (terminated_name.failed()) return make_out_of_memory_error(location);
    cl_int code = CL_SUCCESS;
    out.reset(api::clCreateKernel(program, terminated_name.c_str(), &code));
    const bool is_unusable = code == CL_INVALID_KERNEL_NAME || code == CL_INVALID_KERNEL_DEFINITION;
    return code == CL_SUCCESS || is_unusable ? status::ok : make_api_error(code, location, "clCreateKernel");
}

/// Sets `out` to the type of `argument`, in the format of signature_table. `type` is scratch memory.
CLX_DETAIL_COLD inline status read_parameter_type(const info_target& argument, string_builder& type,
                                                  string_builder& out, source_location location) noexcept {
    constexpr cl_bitfield pipe_qualifier = 1U << 3U; // CL_KERNEL_ARG_TYPE_PIPE
    cl_uint address = 0;
    cl_uint access = 0;
    cl_bitfield qualifiers = 0;
    type.truncate(0);
    out.truncate(0);
    CLX_DETAIL_TRY(query_value(argument, CL_KERNEL_ARG_ADDRESS_QUALIFIER, address, location));
    CLX_DETAIL_TRY(query_value(argument, CL_KERNEL_ARG_ACCESS_QUALIFIER, access, location));
    CLX_DETAIL_TRY(query_value(argument, CL_KERNEL_ARG_TYPE_QUALIFIER, qualifiers, location));
    CLX_DETAIL_TRY(query_short_string(argument, CL_KERNEL_ARG_TYPE_NAME, type, location));
    std::string_view name = trim(type.view());
    // For a pointer to arrays, drivers leave the qualifiers of the elements in the name.
    for (std::string_view remaining = name;; name = remaining) {
        const std::string_view token = consume_until(remaining, ' ');
        if (remaining.empty() || !has_token("const volatile __global __constant __local", token)) break;
    }
    const bool is_pointer = !name.empty() && name.back() == '*';
    // In the order of the CL_KERNEL_ARG_ACCESS_* and CL_KERNEL_ARG_ADDRESS_* constants.
    constexpr const char* access_prefixes[] = {"read_only ", "write_only ", "read_write "};
    constexpr const char* address_prefixes[] = {"global ", "local ", "constant "};
    access -= CL_KERNEL_ARG_ACCESS_READ_ONLY;
    address -= CL_KERNEL_ARG_ADDRESS_GLOBAL;
    const char* prefix = address < std::size(address_prefixes) ? address_prefixes[address] : "";
    if (!is_pointer && access < std::size(access_prefixes)) prefix = access_prefixes[access];
    if (has_token("sampler_t queue_t", name)) prefix = "";
    if (consume_prefix(name, "pipe ") || (qualifiers & pipe_qualifier) != 0) prefix = "pipe ";
    const bool is_global_or_local = prefix == address_prefixes[0] || prefix == address_prefixes[1];
    if (is_global_or_local && (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0) out.append("const ");
    out.append(prefix);
    out.append(name);
    // For a binary without argument information, Intel's GPU driver reports placeholder types and qualifiers.
    if (name.empty() || consume_prefix(name, "__opaque"))
        return make_failure(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, {}, location);
    return out.failed() ? make_out_of_memory_error(location) : status::ok;
}

/// Whether the source may declare a parameter of `kernel` as `prefixed`, such as `_cl_step`, and not as `unprefixed`.
CLX_DETAIL_COLD inline bool is_declared_with_prefix(const source_analysis& analysis, std::string_view kernel,
                                                    std::string_view prefixed, std::string_view unprefixed) noexcept {
    if (!analysis.may_contain_name(prefixed)) return false;
    return analysis.has_parameter(kernel, prefixed) || !analysis.has_parameter(kernel, unprefixed);
}

/// Removes the driver's prefix from `name`, unless the source declares the parameter with that prefix.
CLX_DETAIL_COLD inline status restore_parameter_name(cl_program program, const program_state& state,
                                                     std::string_view kernel, std::string_view& name,
                                                     source_location location) noexcept {
    std::string_view unprefixed = name;
    if (!consume_prefix(unprefixed, renamed_prefix)) return {};
    driver_quirks quirks;
    CLX_DETAIL_TRY(read_program_quirks(program, quirks, location));
    if (!quirks.renames_parameters) return {};
    for (const shared<program_source>& object : state.objects)
        if (is_declared_with_prefix(object->analysis, kernel, name, unprefixed)) return {};
    shared<program_source> source = state.source;
    if (!source) {
        // Only the driver has the source of an adopted program. It is analysed only if it contains the prefix.
        if (!source.create()) return make_out_of_memory_error(location);
        string_builder& code = source->code;
        CLX_DETAIL_TRY(query_without_probes({query_kind::program, program}, CL_PROGRAM_SOURCE, code, location));
        if (std::strstr(code.c_str(), renamed_prefix) != nullptr && !analyze_source(source->analysis, code.view(), {}))
            return make_out_of_memory_error(location);
    }
    if (!is_declared_with_prefix(source->analysis, kernel, name, unprefixed)) name = unprefixed;
    return {};
}

/// Adds the signature of `kernel`, whose function is `kernel_name`, to `out`, unless the driver has none for it.
CLX_DETAIL_COLD inline status read_signature(cl_kernel kernel, std::string_view kernel_name, cl_program program,
                                             const program_state& state, signature_table& out,
                                             source_location location) noexcept {
    cl_uint count = 0;
    string_builder type;
    string_builder reported_name;
    CLX_DETAIL_TRY(query_value({query_kind::kernel, kernel}, CL_KERNEL_NUM_ARGS, count, location));
    for (cl_uint i = 0; i < count; ++i) {
        const info_target argument{query_kind::argument, kernel, nullptr, i};
        status query_status = read_parameter_type(argument, reported_name, type, location);
        reported_name.truncate(0);
        if (query_status == status::ok)
            query_status = query_short_string(argument, CL_KERNEL_ARG_NAME, reported_name, location);
        if (get_error_code(query_status) == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
            discard(query_status);
            return {};
        }
        CLX_DETAIL_TRY(query_status);
        std::string_view name = reported_name.view();
        CLX_DETAIL_TRY(restore_parameter_name(program, state, kernel_name, name, location));
        out.add_parameter(type.view(), name);
    }
    out.add_kernel(kernel_name, count);
    return out.failed() ? make_out_of_memory_error(location) : status::ok;
}

/// Adds to `out` the signature of each kernel that is named in `kernels`, unless the driver has none for it.
CLX_DETAIL_COLD inline status read_signatures(cl_program program, const name_table& kernels, const program_state& state,
                                              signature_table& out, source_location location) noexcept {
    for (std::uint32_t i = 1; i <= kernels.size(); ++i) {
        owned<cl_kernel> kernel;
        CLX_DETAIL_TRY(create_listed_kernel(program, kernels[i], kernel, location));
        if (kernel.get() != nullptr)
            CLX_DETAIL_TRY(read_signature(kernel.get(), kernels[i], program, state, out, location));
    }
    return {};
}

} // namespace detail
CLX_DETAIL_END
