// The definitions for <clx/detail/kernel/kernel_description.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/program/program_kernels.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Sets `out` to the metadata of the device `id` of `program`. It is queried unless the program's context has it.
CLX_DETAIL_COLD inline status get_program_device(const program_state& program, cl_device_id id,
                                                 shared<device_metadata>& out, source_location location) noexcept {
    if (program.context)
        for (const device& member : program.context->devices)
            if (member.get() == id) out = handle_access::get_metadata(member);
    return out ? status::ok : read_device_metadata(id, out, location);
}

CLX_DETAIL_COLD inline status read_limits(cl_kernel kernel, const program_state& program, cl_device_id id,
                                          kernel_limits& out, source_location location) noexcept {
    const info_target kernel_query{query_kind::work_group, kernel, id};
    shared<device_metadata> target_device;
    CLX_DETAIL_TRY(get_program_device(program, id, target_device, location));
    CLX_DETAIL_TRY(query_value(kernel_query, CL_KERNEL_WORK_GROUP_SIZE, out.group_size, location));
    CLX_DETAIL_TRY(query_value(kernel_query, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, out.required_local_size, location));
    CLX_DETAIL_TRY(query_value(kernel_query, CL_KERNEL_LOCAL_MEM_SIZE, out.static_local_memory_size, location));
    if (target_device->quirks.overstates_local_memory) out.static_local_memory_size = 0;
    out.local_memory_size = target_device->local_memory_size;
    out.device_group_size = target_device->max_group_size;
    std::memcpy(out.max_item_sizes, target_device->max_item_sizes, sizeof out.max_item_sizes);
    out.device = id;
    return {};
}

/// Queries what the signature does not contain: the size of `size_t`, and `const` if a saved program lacks it.
CLX_DETAIL_COLD inline status complete_parameter(const info_target& argument_query, const program_state& program,
                                                 const array<cl_device_id>& devices, parameter& declared,
                                                 source_location location) noexcept {
    cl_bitfield qualifiers = 0;
    if (!program.has_const_qualifiers && declared.kind == argument_kind::pointer &&
        get_info(argument_query, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, nullptr) == CL_SUCCESS)
        declared.is_read_only = declared.is_read_only || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    if (!declared.scalar.is_known() || declared.size != 0) return {};
    // If the devices differ, the union of their sizes is not a valid one.
    cl_uint all_address_bits = 0;
    for (const cl_device_id device_id : devices) {
        cl_uint address_bits = 0;
        CLX_DETAIL_TRY(query_value({query_kind::device, device_id}, CL_DEVICE_ADDRESS_BITS, address_bits, location));
        all_address_bits |= address_bits;
    }
    resolve_address_size(all_address_bits, declared);
    return {};
}

CLX_DETAIL_COLD inline status read_kernel_description(cl_kernel kernel, std::string_view name, cl_program program,
                                                      const program_state& state, kernel_description& out,
                                                      source_location location) noexcept {
    cl_uint count = 0;
    array<cl_device_id> devices;
    out.name.append(name);
    CLX_DETAIL_TRY(query_value({query_kind::kernel, kernel}, CL_KERNEL_NUM_ARGS, count, location));
    CLX_DETAIL_TRY(query_array({query_kind::program, program}, CL_PROGRAM_DEVICES, devices, location));
    if (out.name.failed() || !out.parameters.allocate(count) || !out.public_parameters.allocate(count) ||
        !out.limits.allocate(devices.size()))
        return make_out_of_memory_error(location);
    const bool is_saved = state.signatures.kernels.size() != 0;
    if (!is_saved) CLX_DETAIL_TRY(read_signature(kernel, name, program, state, out.signature, location));
    (is_saved ? state.signatures : out.signature).get_parameters(name, out.parameters);
    for (cl_uint i = 0; i < count; ++i) {
        parameter& declared = out.parameters[i];
        resolve_type(state.types, out.name.c_str(), declared);
        CLX_DETAIL_TRY(
            complete_parameter({query_kind::argument, kernel, nullptr, i}, state, devices, declared, location));
        out.public_parameters[i] = {declared.name, declared.type};
        out.has_records |= declared.form == type_form::record;
    }
    out.traits = state.traits.get_kernel_traits(name);
    out.is_reusable = devices.size() != 0;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        // An adopted program may be built for only some of its devices, and for the others later.
        cl_build_status build_status = CL_BUILD_SUCCESS;
        if (devices.size() > 1)
            CLX_DETAIL_TRY(
                query_value({query_kind::build, program, devices[i]}, CL_PROGRAM_BUILD_STATUS, build_status, location));
        if (build_status == CL_BUILD_SUCCESS)
            CLX_DETAIL_TRY(read_limits(kernel, state, devices[i], out.limits[i], location));
        else
            out.is_reusable = false;
    }
    if (!out.is_reusable) return {};
    return query_string({query_kind::build, program, devices[0]}, CL_PROGRAM_BUILD_OPTIONS, out.build_options,
                        location);
}

/// Stores `description` as that of the kernel `name` of `state`. Returns false if an allocation fails.
CLX_DETAIL_COLD inline bool store_kernel_description(program_state& state, std::string_view name,
                                                     const untyped_shared& description) noexcept {
    const scoped_lock lock(state.descriptions_mutex);
    array<untyped_shared> grown;
    if (state.described_kernels.size() + 1 >= state.descriptions.size()) {
        if (!grown.allocate((2 * state.descriptions.size()) + 4)) return false;
        for (std::size_t i = 0; i < state.descriptions.size(); ++i) grown[i].swap(state.descriptions[i]);
        state.descriptions = static_cast<array<untyped_shared>&&>(grown);
    }
    const std::uint32_t id = state.described_kernels.intern(name);
    if (id != 0)
        state.descriptions[id] = description;
    else
        state.described_kernels = {}; // a failure is permanent otherwise
    return id != 0;
}

CLX_DETAIL_COLD_ENTRY status get_kernel_description(cl_kernel kernel, std::string_view name, cl_program program,
                                                    program_state& state, shared<kernel_description>& out,
                                                    source_location location) noexcept {
    {
        const scoped_lock lock(state.descriptions_mutex);
        if (const std::uint32_t id = state.described_kernels.find(name))
            static_cast<untyped_shared&>(out) = state.descriptions[id];
    }
    if (out) {
        string_builder options;
        CLX_DETAIL_TRY(query_short_string({query_kind::build, program, out->limits[0].device}, CL_PROGRAM_BUILD_OPTIONS,
                                          options, location, out->build_options.size()));
        if (std::strcmp(options.c_str(), out->build_options.c_str()) == 0) return {};
    }
    if (!out.create()) return make_out_of_memory_error(location);
    CLX_DETAIL_TRY(read_kernel_description(kernel, name, program, state, *out, location));
    if (out->is_reusable && !store_kernel_description(state, name, out)) return make_out_of_memory_error(location);
    return {};
}

} // namespace detail
CLX_DETAIL_END
