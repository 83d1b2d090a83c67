// Buffers, pipes, and what all memory objects have in common.
#include "query_output.hpp"
#include "scheduler.hpp"

_cl_mem::~_cl_mem() {
    fake_driver::driver_state& driver = fake_driver::get_state();
    if (!mappings.empty()) fake_driver::record_fault("a memory object was released while it was mapped");
    driver.pending_callbacks.insert(driver.pending_callbacks.end(), destructor_callbacks.rbegin(),
                                    destructor_callbacks.rend());
    if (allocation == nullptr) return;
    fake_driver::report_host_free(data, size);
    driver.memory_used -= size;
    std::free(allocation);
}

namespace fake_driver {

cl_mem make_memory(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* code) {
    driver_state& driver = get_state();
    const cl_mem_flags access = flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    const bool uses_host_memory = (flags & CL_MEM_USE_HOST_PTR) != 0;
    const bool copies_host_memory = (flags & CL_MEM_COPY_HOST_PTR) != 0;
    if ((access & (access - 1)) != 0 ||
        (uses_host_memory && (copies_host_memory || (flags & CL_MEM_ALLOC_HOST_PTR) != 0)))
        return set_error(code, CL_INVALID_VALUE);
    const bool unrestricted = context->platform->intel && (flags & (1U << 23U)) != 0;
    if (size == 0 || (size > fake::max_allocation && !unrestricted)) return set_error(code, CL_INVALID_BUFFER_SIZE);
    if ((uses_host_memory || copies_host_memory) != (host != nullptr)) return set_error(code, CL_INVALID_HOST_PTR);
    if (!uses_host_memory && driver.memory_used + size > driver.memory_limit)
        return set_error(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    auto* const memory = create_object<_cl_mem>(context);
    memory->flags = access == 0 ? flags | CL_MEM_READ_WRITE : flags;
    memory->size = size;
    memory->data = static_cast<unsigned char*>(host);
    if (uses_host_memory) return memory;
    memory->allocation = allocate_zeroed(size + alignment);
    memory->data = align_up(memory->allocation);
    driver.memory_used += size;
    if (copies_host_memory) std::memcpy(memory->data, host, size);
    return memory;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
    return make_memory(context, flags, size, host, code);
}

cl_mem clCreateBufferNV(cl_context context, cl_mem_flags flags, cl_bitfield /*nvidia_flags*/, size_t size, void* host,
                        cl_int* code) {
    return make_memory(context, flags, size, host, code);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* host, cl_int* code) {
    cl_mem buffer = make_memory(context, flags, size, host, code);
    if (buffer != nullptr) buffer->properties = copy_properties(properties);
    return buffer;
}

cl_mem clCreateSubBuffer(cl_mem parent_memory, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* code) {
    if (parent_memory->type != CL_MEM_OBJECT_BUFFER || parent_memory->parent_memory != nullptr)
        return set_error(code, CL_INVALID_MEM_OBJECT);
    if (type != CL_BUFFER_CREATE_TYPE_REGION || info == nullptr) return set_error(code, CL_INVALID_VALUE);
    const auto& region = *static_cast<const cl_buffer_region*>(info);
    if (region.size == 0) return set_error(code, CL_INVALID_BUFFER_SIZE);
    if (region.origin > parent_memory->size || region.size > parent_memory->size - region.origin)
        return set_error(code, CL_INVALID_VALUE);
    if (region.origin % alignment != 0) return set_error(code, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    auto* const sub_buffer = create_object<_cl_mem>(parent_memory);
    sub_buffer->parent_memory = parent_memory;
    sub_buffer->flags = flags != 0 ? flags : parent_memory->flags;
    sub_buffer->size = region.size;
    sub_buffer->data = parent_memory->data + region.origin;
    return sub_buffer;
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                    const cl_pipe_properties* /*properties*/, cl_int* code) {
    if (!check_optional_feature(context)) return set_error(code, CL_INVALID_OPERATION);
    if (packet_size == 0 || packet_size > 1024 || packet_count == 0) return set_error(code, CL_INVALID_PIPE_SIZE);
    cl_mem pipe = make_memory(context, flags, std::size_t{packet_size} * packet_count, nullptr, code);
    if (pipe == nullptr) return nullptr;
    pipe->type = CL_MEM_OBJECT_PIPE;
    pipe->element_size = packet_size;
    return pipe;
}

cl_int clGetPipeInfo(cl_mem memory, cl_pipe_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{memory, size, out, size_ret};
    if (memory->type != CL_MEM_OBJECT_PIPE) return CL_INVALID_MEM_OBJECT;
    switch (query) {
    case CL_PIPE_PACKET_SIZE: return output.write_value<cl_uint>(static_cast<cl_uint>(memory->element_size));
    case CL_PIPE_MAX_PACKETS:
        return output.write_value<cl_uint>(static_cast<cl_uint>(memory->size / memory->element_size));
    case CL_PIPE_PROPERTIES: return output.write_empty();
    default: return CL_INVALID_VALUE;
    }
}

cl_int clRetainMemObject(cl_mem memory) {
    return retain(memory);
}

cl_int clReleaseMemObject(cl_mem memory) {
    return release(memory);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK* function)(cl_mem, void*), void* data) {
    if (function == nullptr) return CL_INVALID_VALUE;
    memory->destructor_callbacks.push_back(bind_callback(function, memory, data));
    return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{memory, size, out, size_ret};
    switch (query) {
    case CL_MEM_TYPE: return output.write_value<cl_mem_object_type>(memory->type);
    case CL_MEM_FLAGS: return output.write_value<cl_mem_flags>(memory->flags);
    case CL_MEM_SIZE: return output.write_value<size_t>(memory->size);
    case CL_MEM_HOST_PTR:
        return output.write_value<void*>((memory->flags & CL_MEM_USE_HOST_PTR) != 0 ? memory->data : nullptr);
    case CL_MEM_MAP_COUNT: return output.write_value<cl_uint>(static_cast<cl_uint>(memory->mappings.size()));
    case CL_MEM_REFERENCE_COUNT: return output.write_value<cl_uint>(memory->reference_count);
    case CL_MEM_CONTEXT: return output.write_value<cl_context>(memory->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return output.write_value<cl_mem>(memory->parent_memory);
    case CL_MEM_OFFSET:
        return output.write_value<size_t>(
            memory->parent_memory != nullptr ? static_cast<size_t>(memory->data - memory->parent_memory->data) : 0);
    default: break;
    }
    switch (output.is_newer_than_1_2() ? query : 0) {
    case CL_MEM_USES_SVM_POINTER:
        return output.write_value<cl_bool>(find_svm(memory->data) != nullptr ? CL_TRUE : CL_FALSE);
    case CL_MEM_PROPERTIES: return output.write_array(memory->properties);
    default: return CL_INVALID_VALUE;
    }
}

} // namespace fake_driver
