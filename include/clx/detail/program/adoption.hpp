// Recovers the signatures, types and launch traits of a program that was built through the C API.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/program/no_parameters.hpp>
#include <clx/detail/program/probe.hpp>
#include <clx/detail/program/program_kernels.hpp>
#include <clx/detail/source/program_source.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

/// Sets `are_missing` if the driver has no signature for the first kernel of `program` that has a parameter.
CLX_DETAIL_COLD inline status find_missing_signatures(cl_program program, const program_state& state,
                                                      const name_table& kernel_names, bool& are_missing,
                                                      source_location location) noexcept {
    signature_table signatures;
    for (std::uint32_t i = 1; i <= kernel_names.size() && !are_missing && signatures.parameters.size() == 0; ++i) {
        owned<cl_kernel> kernel;
        CLX_DETAIL_TRY(create_listed_kernel(program, kernel_names[i], kernel, location));
        if (kernel.get() == nullptr) continue;
        CLX_DETAIL_TRY(read_signature(kernel.get(), kernel_names[i], program, state, signatures, location));
        are_missing = signatures.kernels.find(kernel_names[i]) == 0;
    }
    return {};
}

/// Fills `state` from the probes and the source of `program`, if the driver has those. Missing signatures or types come
/// from a second build of the source, which never runs.
CLX_DETAIL_COLD inline status analyze_adopted_program(cl_context context, cl_program program, program_state& state,
                                                      source_location location) noexcept {
    name_table kernel_names;
    array<cl_device_id> devices;
    CLX_DETAIL_TRY(query_array({query_kind::program, program}, CL_PROGRAM_DEVICES, devices, location));
    cl_device_id built_device = nullptr;
    for (const cl_device_id device_id : devices) {
        const info_target build{query_kind::build, program, device_id};
        cl_build_status build_status = CL_BUILD_NONE;
        cl_uint binary_type = 0;
        CLX_DETAIL_TRY(query_value(build, CL_PROGRAM_BUILD_STATUS, build_status, location));
        if (build_status == CL_BUILD_SUCCESS)
            CLX_DETAIL_TRY(query_value(build, CL_PROGRAM_BINARY_TYPE, binary_type, location));
        if (binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) built_device = device_id;
    }
    if (built_device == nullptr) return {};
    CLX_DETAIL_TRY(list_kernels(program, kernel_names, location));
    CLX_DETAIL_TRY(read_all_probes(program, state.types, location));

    if (!state.source.create()) return make_out_of_memory_error(location);
    program_source& source = *state.source;
    CLX_DETAIL_TRY(query_without_probes({query_kind::program, program}, CL_PROGRAM_SOURCE, source.code, location));
    if (source.code.empty()) return {};
    CLX_DETAIL_TRY(
        query_string({query_kind::build, program, built_device}, CL_PROGRAM_BUILD_OPTIONS, source.options, location));
    if (!analyze_source(source.analysis, source.code.view(), source.options.view()) ||
        !state.traits.classify(source.analysis))
        return make_out_of_memory_error(location);
    // The owner of the raw handle may rebuild the program, so this analysis cannot permit a split or a repeated launch.
    for (std::uint32_t i = 0; i <= state.traits.functions.size(); ++i) {
        launch_traits& traits = i != 0 ? state.traits.functions[i] : state.traits.whole_program;
        traits.is_splittable = traits.is_repeatable = false;
    }

    bool lacks_signatures = false;
    CLX_DETAIL_TRY(find_missing_signatures(program, state, kernel_names, lacks_signatures, location));
    if (!lacks_signatures && (!source.analysis.may_declare_types || state.types.size() != 0)) return {};
    driver_quirks quirks;
    owned<cl_program> auxiliary_program;
    CLX_DETAIL_TRY(read_quirks(built_device, quirks, location));
    CLX_DETAIL_TRY(build_executable(context, quirks.fails_without_parameters, state, auxiliary_program, location));
    if (lacks_signatures && state.signatures.kernels.size() == 0)
        CLX_DETAIL_TRY(read_signatures(auxiliary_program.get(), kernel_names, state, state.signatures, location));
    return set_options(state, source.options.view(), "", location);
}

} // namespace detail
CLX_DETAIL_END
