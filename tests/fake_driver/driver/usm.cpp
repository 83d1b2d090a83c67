// cl_intel_unified_shared_memory. Its allocations are stored with those of SVM, so the same faults are detected.
#include "transfer.hpp"

namespace fake_driver {

void* clHostMemAllocINTEL(cl_context context, const cl_ulong* /*properties*/, size_t size, cl_uint required_alignment,
                          cl_int* code) {
    void* const start = fake_driver::clSVMAlloc(context, 0, size, required_alignment);
    return start != nullptr ? start : set_error(code, CL_INVALID_VALUE);
}

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_ulong* properties, size_t size,
                            cl_uint required_alignment, cl_int* code) {
    if (!has_device(context, device)) return set_error(code, CL_INVALID_DEVICE);
    return clHostMemAllocINTEL(context, properties, size, required_alignment, code);
}

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_ulong* properties, size_t size,
                            cl_uint required_alignment, cl_int* code) {
    return clDeviceMemAllocINTEL(context, device, properties, size, required_alignment, code);
}

cl_int clMemFreeINTEL(cl_context /*context*/, void* start) {
    free_svm(start);
    return CL_SUCCESS;
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* address) {
    return fake_driver::clSetKernelArgSVMPointer(kernel, index, address);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* destination, const void* source,
                            size_t size, cl_uint count, const cl_event* wait_list, cl_event* event) {
    return fake_driver::clEnqueueSVMMemcpy(queue, blocking, destination, source, size, count, wait_list, event);
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* start, const void* pattern, size_t pattern_size, size_t size,
                             cl_uint count, const cl_event* wait_list, cl_event* event) {
    return fake_driver::clEnqueueSVMMemFill(queue, start, pattern, pattern_size, size, count, wait_list, event);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* start, size_t size,
                                cl_mem_migration_flags /*flags*/, cl_uint count, const cl_event* wait_list,
                                cl_event* event) {
    constexpr cl_command_type type = 0x4206; // CL_COMMAND_MIGRATEMEM_INTEL
    if (find_svm(start) == nullptr) return CL_INVALID_VALUE;
    return enqueue({queue, type, count, wait_list, event}, {.accessed_ranges = {{start, size}}});
}

} // namespace fake_driver
