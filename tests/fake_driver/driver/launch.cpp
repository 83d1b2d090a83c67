// Arguments and launches. Like most real drivers, this one validates an argument's kind and size but not its type.
#include "scheduler.hpp"

#include <algorithm>
#include <cstring>

namespace fake_driver {
namespace {

constexpr std::size_t max_recorded_launches = 16;

// Returns the kind of object that `declared` takes, or 0 for a value.
cl_int get_handle_kind(const parameter& declared) {
    if (declared.type == "sampler_t") return CL_INVALID_SAMPLER;
    if (declared.type == "queue_t") return CL_INVALID_COMMAND_QUEUE;
    return declared.address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? 0 : CL_INVALID_MEM_OBJECT;
}

// Returns the size of `type` if it is a built-in scalar or vector, and 0 otherwise.
std::size_t get_value_size(std::string_view type) {
    constexpr std::pair<std::string_view, std::size_t> scalars[] = {
        {"char", 1}, {"short", 2}, {"half", 2}, {"int", 4}, {"float", 4}, {"long", 8}, {"double", 8}};
    constexpr std::pair<std::string_view, std::size_t> widths[] = {{"", 1},  {"2", 2}, {"3", 4},
                                                                   {"4", 4}, {"8", 8}, {"16", 16}};
    if (type.starts_with('u')) type.remove_prefix(1);
    for (const auto& [scalar, size] : scalars)
        for (const auto& [suffix, width] : widths)
            if (type.starts_with(scalar) && type.substr(scalar.size()) == suffix) return size * width;
    return 0;
}

cl_int gather_arguments(cl_kernel kernel, command_payload& payload) {
    payload.objects.emplace_back(kernel);
    for (std::size_t i = 0; i < kernel->arguments.size(); ++i) {
        const bound_argument& bound = kernel->arguments[i];
        if (!bound.is_set) return CL_INVALID_KERNEL_ARGS;
        const cl_int kind = get_handle_kind(kernel->signature.parameters[i]);
        const bool is_released = bound.handle != nullptr
                                     ? !is_usable(bound.handle, kind) || bound.handle->serial != bound.serial
                                     : bound.svm != nullptr && find_svm(bound.svm) == nullptr;
        if (is_released) {
            record_fault("kernel argument released between clSetKernelArg and the launch");
            return CL_INVALID_KERNEL_ARGS;
        }
        if (bound.handle != nullptr) payload.objects.emplace_back(bound.handle);
        if (bound.svm != nullptr) payload.accessed_ranges.push_back({bound.svm, 1});
    }
    for (const void* const pointer : kernel->indirect) {
        if (find_svm(pointer) == nullptr) record_fault("SVM freed while listed in CL_KERNEL_EXEC_INFO_SVM_PTRS");
        payload.accessed_ranges.push_back({pointer, 1});
    }
    if (get_local_memory_size(kernel) <= fake::local_memory_size) return CL_SUCCESS;
    record_fault("local memory arguments exceed CL_DEVICE_LOCAL_MEM_SIZE");
    return CL_OUT_OF_RESOURCES;
}

cl_int check_range(cl_kernel kernel, cl_uint dimensions, const size_t* global, const size_t* local) {
    if (dimensions < 1 || dimensions > 3) return CL_INVALID_WORK_DIMENSION;
    if (global == nullptr) return CL_INVALID_GLOBAL_WORK_SIZE;
    const size3& required = kernel->signature.required_group_size;
    std::size_t group = 1;
    for (cl_uint d = 0; d < dimensions; ++d) {
        if (global[d] == 0 && kernel->platform->opencl_1_2) return CL_INVALID_GLOBAL_WORK_SIZE;
        if (required[0] != 0 && (local == nullptr || local[d] != required[d])) return CL_INVALID_WORK_GROUP_SIZE;
        if (local == nullptr) continue;
        if (local[d] > (d < 2 ? fake::max_group_size : 64)) return CL_INVALID_WORK_ITEM_SIZE;
        if (local[d] == 0 || global[d] % local[d] != 0) return CL_INVALID_WORK_GROUP_SIZE;
        group *= local[d];
    }
    return group <= fake::max_group_size ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

} // namespace

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    if (index >= kernel->arguments.size()) return CL_INVALID_ARG_INDEX;
    const parameter& declared = kernel->signature.parameters[index];
    bound_argument bound{.is_set = true, .value = {size, {}}};
    if (declared.address == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        if (value != nullptr) return CL_INVALID_ARG_VALUE;
        if (size == 0) return CL_INVALID_ARG_SIZE;
        const std::size_t element = get_value_size(std::string_view(declared.type).substr(0, declared.type.size() - 1));
        if (kernel->platform->clvk && element != 0 && size % element != 0)
            record_fault("size of a local argument is not a multiple of its element size");
    } else if (const cl_int kind = get_handle_kind(declared)) {
        if (size != sizeof(void*)) return CL_INVALID_ARG_SIZE;
        if (value != nullptr) std::memcpy(static_cast<void*>(&bound.handle), value, size);
        if (bound.handle != nullptr && !validate_handle(bound.handle, kind)) return kind;
        if (bound.handle != nullptr) bound.serial = bound.handle->serial;
    } else {
        if (value == nullptr) return CL_INVALID_ARG_VALUE;
        const std::size_t expected = get_value_size(declared.type);
        if (size == 0 || (expected != 0 && size != expected)) return CL_INVALID_ARG_SIZE;
    }
    if (value != nullptr) std::memcpy(bound.value.bytes, value, std::min(size, sizeof bound.value.bytes));
    kernel->arguments[index] = bound;
    return CL_SUCCESS;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* address) {
    if (!check_optional_feature(kernel)) return CL_INVALID_OPERATION;
    if (index >= kernel->arguments.size()) return CL_INVALID_ARG_INDEX;
    if (!kernel->signature.parameters[index].type.ends_with('*')) return CL_INVALID_ARG_VALUE;
    kernel->arguments[index] = {.is_set = true, .value = {sizeof address, {}}, .svm = address};
    std::memcpy(kernel->arguments[index].value.bytes, static_cast<const void*>(&address), sizeof address);
    return CL_SUCCESS;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
    if (!check_optional_feature(kernel) || name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        return CL_INVALID_OPERATION;
    const bool valid = name == CL_KERNEL_EXEC_INFO_SVM_PTRS && value != nullptr && size % sizeof(void*) == 0;
    if (kernel->platform->amd ? !valid || size == 0 : !valid && size != 0) return CL_INVALID_VALUE;
    const auto* const pointers = static_cast<const void* const*>(value);
    kernel->indirect.assign(pointers, pointers + (size / sizeof(void*)));
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, const cl_event* wait_list,
                              cl_event* event) {
    command_payload payload;
    if (const cl_int code = gather_arguments(kernel, payload)) return code;
    if (const cl_int code = check_range(kernel, dimensions, global, local)) return code;
    if (kernel->signature.name == "fake_fault") get_state().next_command_status = CL_OUT_OF_RESOURCES;
    if (const cl_int code = enqueue({queue, CL_COMMAND_NDRANGE_KERNEL, count, wait_list, event}, std::move(payload)))
        return code;
    if (++get_state().launch_count > max_recorded_launches) return CL_SUCCESS;

    fake::launch& record = get_state().launches.emplace_back();
    kernel->signature.name.copy(record.kernel, sizeof record.kernel - 1);
    record.dimensions = dimensions;
    std::copy_n(global, dimensions, record.global);
    if (offset != nullptr) std::copy_n(offset, dimensions, record.offset);
    if (local != nullptr) std::copy_n(local, dimensions, record.local);
    record.wait_count = count;
    record.returns_event = event != nullptr;
    record.argument_count = static_cast<unsigned>(kernel->arguments.size());
    for (std::size_t i = 0; i < std::min(kernel->arguments.size(), std::size(record.arguments)); ++i)
        record.arguments[i] = kernel->arguments[i].value;
    return CL_SUCCESS;
}

} // namespace fake_driver
