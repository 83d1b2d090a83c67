// The constant properties of a kernel function. They are queried once for each program, and its kernels share them.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/program/signature.hpp>

CLX_DETAIL_BEGIN
namespace detail {

struct kernel_limits {
    cl_device_id device = nullptr;
    cl_ulong local_memory_size = 0;
    /// The bytes of the kernel's own `local` variables.
    cl_ulong static_local_memory_size = 0;
    std::size_t group_size = 0;
    std::size_t device_group_size = 0;
    std::size_t max_item_sizes[3] = {1, 1, 1};
    /// reqd_work_group_size, or zeros.
    std::size_t required_local_size[3] = {0, 0, 0};
};

struct kernel_description {
    string_builder name;
    /// Filled in only if the program has no table of all its kernels. `parameters` point into one of the two.
    signature_table signature;
    array<parameter> parameters;
    array<parameter_info> public_parameters;
    /// The type_form of some parameter is `record`.
    bool has_records = false;
    /// The traits of this kernel, not of its whole program.
    launch_traits traits;
    /// One for each device of the program. `device` is null where the program is not built.
    array<kernel_limits> limits;
    /// The program is built for all its devices, so later kernels may share the description.
    bool is_reusable = false;
    /// CL_PROGRAM_BUILD_OPTIONS on the first device. They reveal a rebuild of the program through its raw handle.
    string_builder build_options;
};

/// Sets `out` to the description of `kernel`, which was created from `program` as `name`. It is stored in `state`, and
/// queried unless it is there. `kernel` has no argument set yet, or those would count as its local memory.
status get_kernel_description(cl_kernel kernel, std::string_view name, cl_program program, program_state& state,
                              shared<kernel_description>& out, source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/kernel/kernel_description.ipp>
#endif
