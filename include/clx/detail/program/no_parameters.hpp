// The workaround for kernels without parameters on NVIDIA.
//
// Under -cl-kernel-arg-info its compiler emits empty lists for such a kernel, which its assembler rejects as a syntax
// error. So the program is built without that option. The signatures of its other kernels come from an auxiliary
// program: a copy that never runs, in which each such kernel has a dummy parameter.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/program/probe.hpp>
#include <clx/detail/program/program_kernels.hpp>
#include <clx/detail/source/program_source.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

/// Builds the auxiliary program for `program`, and stores its signatures and types in `state`.
CLX_DETAIL_COLD inline status read_auxiliary_signatures(cl_context context, cl_program program, program_state& state,
                                                        source_location location) noexcept {
    name_table kernels;
    string_builder macros;
    bool has_any_parameters = false;
    CLX_DETAIL_TRY(list_kernels(program, kernels, location));
    for (std::uint32_t i = 1; i <= kernels.size(); ++i) {
        const std::string_view name = kernels[i];
        owned<cl_kernel> kernel;
        cl_uint parameter_count = 0;
        CLX_DETAIL_TRY(create_listed_kernel(program, name, kernel, location));
        if (kernel.get() == nullptr) continue;
        CLX_DETAIL_TRY(query_value({query_kind::kernel, kernel.get()}, CL_KERNEL_NUM_ARGS, parameter_count, location));
        if (parameter_count == 0)
            macros.print("#define %.*s(clx_none) %.*s(int clx_unused)\n", get_print_length(name), name.data(),
                         get_print_length(name), name.data());
        has_any_parameters = has_any_parameters || parameter_count != 0;
    }
    if (!has_any_parameters) return {};
    macros.append("#line 1\n");
    if (macros.failed()) return make_out_of_memory_error(location);

    owned<cl_program> auxiliary_program;
    CLX_DETAIL_TRY(
        build_source({context, build_step::build, true, macros.c_str()}, state, auxiliary_program, location));
    return read_signatures(auxiliary_program.get(), kernels, state, state.signatures, location);
}

CLX_DETAIL_COLD inline bool has_no_parameters_bug(const context& target_context) noexcept {
    return get_device_metadata(get_context_devices(target_context)[0]).quirks.fails_without_parameters;
}

/// Compiles `state.source` into the object `out`. The driver bug would not appear until the link, so it is predicted
/// from the source analysis.
CLX_DETAIL_COLD inline status compile_object(const context& target_context, program_state& state,
                                             owned<cl_program>& out, source_location location) noexcept {
    const sequence<source_analysis::function>& functions = state.source->analysis.functions;
    bool has_driver_bug = false;
    for (std::uint32_t i = 0; i < functions.size(); ++i)
        if (functions[i].is_kernel && !functions[i].has_parameters)
            has_driver_bug = has_no_parameters_bug(target_context);
    return build_source({target_context.get(), build_step::compile, !has_driver_bug}, state, out, location);
}

/// Builds `state.source` into `out`. `has_driver_bug` is driver_quirks::fails_without_parameters.
CLX_DETAIL_COLD inline status build_executable(cl_context raw_context, bool has_driver_bug, program_state& state,
                                               owned<cl_program>& out, source_location location) noexcept {
    const status first_status = build_source({raw_context, build_step::build, true}, state, out, location);
    if (get_error_code(first_status) != CL_BUILD_PROGRAM_FAILURE || !has_driver_bug) return first_status;
    discard(first_status);
    CLX_DETAIL_TRY(build_source({raw_context, build_step::build, false}, state, out, location));
    // The auxiliary build fails if a kernel calls another that has no parameters.
    CLX_DETAIL_TRY(discard_unless_out_of_memory(read_auxiliary_signatures(raw_context, out.get(), state, location)));
    return set_options(state, state.source->options.view(), "", location);
}

} // namespace detail
CLX_DETAIL_END
