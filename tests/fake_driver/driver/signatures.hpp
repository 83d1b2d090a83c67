// Finds the kernels in simple OpenCL C. No #if is evaluated, and the only macro that is expanded is one that has the
// name of a kernel without parameters.
#pragma once

#include "containers.hpp"
#include "opencl.hpp"

#include <array>

namespace fake_driver {

struct parameter {
    string name;
    string type;
    cl_kernel_arg_address_qualifier address = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
};

struct signature {
    string name;
    vector<parameter> parameters;
    std::array<std::size_t, 3> required_group_size{};
};

struct parse_result {
    vector<signature> kernels;
    /// Log lines; empty if the source is valid.
    string errors;
};

parse_result parse_kernels(std::string_view source);

} // namespace fake_driver
