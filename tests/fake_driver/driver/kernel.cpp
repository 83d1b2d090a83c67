// Kernel objects and their queries.
#include "query_output.hpp"
#include "state.hpp"

#include <algorithm>

namespace fake_driver {
namespace {

constexpr std::size_t sub_group_size = 32;

cl_kernel make_kernel(cl_program program, const signature& declared) {
    auto* const kernel = create_object<_cl_kernel>(program);
    kernel->program = program;
    kernel->signature = declared;
    kernel->arguments.resize(declared.parameters.size());
    return kernel;
}

bool is_valid_device(cl_kernel kernel, cl_device_id device) {
    return device != nullptr ? has_device(kernel->context, device) : kernel->program->devices.size() == 1;
}

} // namespace

std::size_t get_local_memory_size(cl_kernel kernel) {
    std::size_t total = 0;
    for (std::size_t i = 0; i < kernel->arguments.size(); ++i)
        if (kernel->signature.parameters[i].address == CL_KERNEL_ARG_ADDRESS_LOCAL)
            total += kernel->arguments[i].value.size;
    return total;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
    if (program->binary_type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        return set_error(code, CL_INVALID_PROGRAM_EXECUTABLE);
    if (name == nullptr) return set_error(code, CL_INVALID_VALUE);
    for (const signature& declared : program->kernels)
        if (declared.name == name) return make_kernel(program, declared);
    return set_error(code, CL_INVALID_KERNEL_NAME);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* out, cl_uint* count_ret) {
    if (program->binary_type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return CL_INVALID_PROGRAM_EXECUTABLE;
    if (out != nullptr && capacity < program->kernels.size()) return CL_INVALID_VALUE;
    if (count_ret != nullptr) *count_ret = static_cast<cl_uint>(program->kernels.size());
    for (std::size_t i = 0; out != nullptr && i < program->kernels.size(); ++i)
        out[i] = make_kernel(program, program->kernels[i]);
    return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* /*code*/) {
    cl_kernel clone = make_kernel(kernel->program, kernel->signature);
    clone->arguments = kernel->arguments;
    return clone;
}

cl_int clRetainKernel(cl_kernel kernel) {
    return retain(kernel);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    return release(kernel);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{kernel, size, out, size_ret};
    switch (query) {
    case CL_KERNEL_FUNCTION_NAME: return output.write_string(kernel->signature.name);
    case CL_KERNEL_NUM_ARGS: return output.write_value<cl_uint>(static_cast<cl_uint>(kernel->arguments.size()));
    case CL_KERNEL_REFERENCE_COUNT: return output.write_value<cl_uint>(kernel->reference_count);
    case CL_KERNEL_CONTEXT: return output.write_value<cl_context>(kernel->context);
    case CL_KERNEL_PROGRAM: return output.write_value<cl_program>(kernel->program);
    case CL_KERNEL_ATTRIBUTES: return output.write_string("");
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, size_t size, void* out,
                          size_t* size_ret) {
    const query_output output{kernel, size, out, size_ret};
    if (index >= kernel->arguments.size()) return CL_INVALID_ARG_INDEX;
    parameter declared = kernel->signature.parameters[index];
    if (!kernel->program->has_signatures && kernel->platform->intel) {
        const bool is_pointer = declared.type.ends_with('*');
        declared.type = is_pointer ? "__opaque_ptr;8" : "__opaque;4";
        if (is_pointer) declared.access = CL_KERNEL_ARG_ACCESS_READ_WRITE;
    } else if (!kernel->program->has_signatures || kernel->platform->no_signatures) {
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    }
    switch (query) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return output.write_value<cl_kernel_arg_address_qualifier>(declared.address);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return output.write_value<cl_kernel_arg_access_qualifier>(declared.access);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return output.write_value<cl_kernel_arg_type_qualifier>(declared.qualifiers);
    case CL_KERNEL_ARG_TYPE_NAME: return output.write_string(declared.type);
    case CL_KERNEL_ARG_NAME: return output.write_string(declared.name);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query, size_t size,
                                void* out, size_t* size_ret) {
    const query_output output{kernel, size, out, size_ret};
    if (!is_valid_device(kernel, device)) return CL_INVALID_DEVICE;
    switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE: return output.write_value<size_t>(fake::max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return output.write_array(kernel->signature.required_group_size);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return output.write_value<cl_ulong>(get_local_memory_size(kernel) +
                                            (kernel->platform->clvk ? 2 * fake::local_memory_size : 0));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return output.write_value<size_t>(sub_group_size);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return output.write_value<cl_ulong>(0);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
        if (kernel->program->origin != program_origin::built_in) return CL_INVALID_VALUE;
        return output.write_array(size3{65536, 1, 1});
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue /*queue*/, cl_kernel /*kernel*/, cl_uint dimensions,
                                            const size_t* /*offset*/, const size_t* global, size_t* local) {
    for (cl_uint i = 0; i < dimensions; ++i) local[i] = global[i] % 2 == 0 ? 2 : 1;
    return CL_SUCCESS;
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info query, size_t input_size,
                               const void* input, size_t size, void* out, size_t* size_ret) {
    const query_output output{kernel, size, out, size_ret};
    if (!check_optional_feature(kernel)) return CL_INVALID_OPERATION;
    if (!is_valid_device(kernel, device)) return CL_INVALID_DEVICE;
    if (query == CL_KERNEL_MAX_NUM_SUB_GROUPS) return output.write_value<size_t>(fake::max_group_size / sub_group_size);
    if (query == CL_KERNEL_COMPILE_NUM_SUB_GROUPS) return output.write_value<size_t>(0);
    if (input == nullptr || input_size == 0 || input_size > sizeof(size3)) return CL_INVALID_VALUE;
    size3 sizes{1, 1, 1};
    std::memcpy(sizes.data(), input, input_size);
    const std::size_t item_count = sizes[0] * sizes[1] * sizes[2];
    switch (query) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: return output.write_value<size_t>(sub_group_size);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return output.write_value<size_t>((item_count + sub_group_size - 1) / sub_group_size);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        sizes =
            item_count * sub_group_size <= fake::max_group_size ? size3{item_count * sub_group_size, 1, 1} : size3{};
        return output.write_bytes(sizes.data(), out != nullptr ? std::min(size, sizeof sizes) : sizeof sizes);
    default: return CL_INVALID_VALUE;
    }
}

} // namespace fake_driver
