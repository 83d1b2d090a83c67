#include "transfer.hpp"

#include <cstdint>

namespace fake_driver {
namespace {

cl_int enqueue_on_svm(const command& request, const void* start, size_t size, command_payload payload = {}) {
    if (!check_optional_feature(request.queue)) return CL_INVALID_OPERATION;
    if (find_svm(start) == nullptr) return CL_INVALID_VALUE;
    payload.accessed_ranges.push_back({start, size});
    return enqueue(request, std::move(payload));
}

} // namespace

const svm_allocation* find_svm(const void* address) {
    for (const svm_allocation& block : get_state().svm)
        if (reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(block.start) < block.size)
            return &block;
    return nullptr;
}

void free_svm(void* start) {
    vector<svm_allocation>& blocks = get_state().svm;
    const svm_allocation* const block = find_svm(start);
    if (block == nullptr || block->start != start) return record_fault("double free of SVM");
    report_host_free(start, block->size);
    std::free(block->allocation);
    blocks.erase(blocks.begin() + (block - blocks.data()));
}

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint required_alignment) {
    if (!check_optional_feature(context) || size == 0 || size > fake::max_allocation ||
        required_alignment > alignment || (flags & CL_MEM_SVM_ATOMICS) != 0)
        return nullptr;
    void* const allocation = allocate_zeroed(size + alignment);
    return get_state().svm.emplace_back(svm_allocation{allocation, align_up(allocation), size}).start;
}

void clSVMFree(cl_context /*context*/, void* start) {
    if (start != nullptr) free_svm(start);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint pointer_count, void** pointers,
                        void(CL_CALLBACK* free_function)(cl_command_queue, cl_uint, void**, void*), void* /*data*/,
                        cl_uint count, const cl_event* wait_list, cl_event* event) {
    if (!check_optional_feature(queue) || free_function != nullptr) return CL_INVALID_OPERATION;
    if (pointer_count == 0 || pointers == nullptr) return CL_INVALID_VALUE;
    command_payload payload{.svm_to_free = vector<void*>(pointers, pointers + pointer_count)};
    add_deferred_read(payload, static_cast<const void*>(pointers), pointer_count * sizeof(void*));
    return enqueue({queue, CL_COMMAND_SVM_FREE, count, wait_list, event}, std::move(payload));
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* destination, const void* source, size_t size,
                          cl_uint count, const cl_event* wait_list, cl_event* event) {
    if (!check_optional_feature(queue)) return CL_INVALID_OPERATION;
    const size3 region{size, 1, 1};
    return enqueue_copy({queue, CL_COMMAND_SVM_MEMCPY, count, wait_list, event, blocking},
                        make_host_endpoint(source, region), make_host_endpoint(destination, region), region);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* start, const void* pattern, size_t pattern_size, size_t size,
                           cl_uint count, const cl_event* wait_list, cl_event* event) {
    if (!check_optional_feature(queue)) return CL_INVALID_OPERATION;
    const size3 region{size, 1, 1};
    return enqueue_fill({queue, CL_COMMAND_SVM_MEMFILL, count, wait_list, event}, make_host_endpoint(start, region),
                        region, pattern, pattern_size);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags /*flags*/, void* start, size_t size,
                       cl_uint count, const cl_event* wait_list, cl_event* event) {
    if (size == 0) return CL_INVALID_VALUE;
    return enqueue_on_svm({queue, CL_COMMAND_SVM_MAP, count, wait_list, event, blocking}, start, size);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* start, cl_uint count, const cl_event* wait_list,
                         cl_event* event) {
    return enqueue_on_svm({queue, CL_COMMAND_SVM_UNMAP, count, wait_list, event}, start, 1);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint pointer_count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags /*flags*/, cl_uint count, const cl_event* wait_list,
                              cl_event* event) {
    if (pointer_count == 0 || pointers == nullptr) return CL_INVALID_VALUE;
    command_payload payload;
    add_deferred_read(payload, static_cast<const void*>(pointers), pointer_count * sizeof(void*));
    if (sizes != nullptr) add_deferred_read(payload, sizes, pointer_count * sizeof(size_t));
    return enqueue_on_svm({queue, CL_COMMAND_SVM_MIGRATE_MEM, count, wait_list, event}, pointers[0], 1,
                          std::move(payload));
}

} // namespace fake_driver
