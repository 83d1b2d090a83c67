// The C calls for shared virtual memory. They count bytes, so all element types share them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/allocation.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/detail/memory/linear_memory.hpp>
#include <clx/detail/memory/mapping_state.hpp>
#include <clx/detail/memory/svm_block.hpp>

#include <cstddef>
#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

inline void free_svm(svm_block& block) noexcept {
    if (block.pointer == nullptr || !block.owns_memory) return;
    discard(block.users.wait(nullptr, {}));
    api::clSVMFree(block.context.get(), block.pointer);
}

inline cl_int CL_API_CALL bind_svm(cl_kernel kernel, cl_uint index, const void* pointer) noexcept {
    return api::clSetKernelArgSVMPointer(kernel, index, pointer);
}

inline status set_indirect_svm(cl_kernel kernel, array<shared<svm_block>>& blocks, const svm_block& old_block,
                               source_location location) noexcept {
    constexpr cl_uint svm_pointers = 0x11B6; // CL_KERNEL_EXEC_INFO_SVM_PTRS
    array<void*> pointers;
    if (!pointers.allocate(blocks.size())) return make_out_of_memory_error(location);
    for (std::size_t i = 0; i < blocks.size(); ++i) pointers[i] = blocks[i]->pointer;
    const cl_int code = api::clSetKernelExecInfo(kernel, svm_pointers, pointers.size() * sizeof(void*),
                                                 static_cast<const void*>(pointers.data()));
    if (code == CL_SUCCESS) return {};
    if (code != CL_INVALID_VALUE || blocks.size() != 0) return make_api_error(code, location, "clSetKernelExecInfo");
    // AMD rejects an empty list and keeps the old one, whose memory is about to be freed. Pass a 1-byte placeholder
    // block.
    if (!blocks.allocate(1) || !blocks[0].create()) return make_out_of_memory_error(location);
    blocks[0]->functions = old_block.functions;
    CLX_DETAIL_TRY(blocks[0]->context.retain(old_block.context.get(), location));
    blocks[0]->pointer = api::clSVMAlloc(old_block.context.get(), CL_MEM_READ_WRITE, empty_allocation_size, 0U);
    if (blocks[0]->pointer == nullptr) return make_api_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, location, "clSVMAlloc");
    return set_indirect_svm(kernel, blocks, old_block, location);
}

struct svm_calls {
    static status enqueue_memcpy(command& cmd, const operation& op, cl_bool blocking_flag) noexcept {
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueSVMMemcpy, blocking_flag, const_cast<void*>(op.to.address),
                                  op.from.address, op.to.box.size[0]);
    }
    static status copy(command& cmd, const operation& op) noexcept { return enqueue_memcpy(cmd, op, not_blocking); }
    static status read(command& cmd, const operation& op) noexcept {
        return enqueue_memcpy(cmd, op, cmd.take_blocking_flag());
    }
    static status write(command& cmd, const operation& op) noexcept { return read(cmd, op); }
    static status fill(command& cmd, const operation& op) noexcept {
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueSVMMemFill, const_cast<void*>(op.to.address), op.pattern,
                                  op.pattern_size, op.to.box.size[0]);
    }
    static status map(command& cmd, mapping_state& state) noexcept {
        void* const pointer = const_cast<void*>(state.box.address);
        const cl_bool blocking_flag = cmd.take_blocking_flag();
        CLX_DETAIL_TRY(
            CLX_DETAIL_ENQUEUE(cmd, clEnqueueSVMMap, blocking_flag, state.flags, pointer, state.box.box.size[0]));
        state.pointer = pointer;
        state.enqueue_unmap = &unmap;
        return {};
    }
    static status unmap(command& cmd, mapping_state& state) noexcept {
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueSVMUnmap, state.pointer);
    }
};

inline constexpr svm_functions opencl_svm_functions{&free_svm, &bind_svm, &set_indirect_svm, &svm_calls::copy};

/// Creates a block in `target_context` without allocating its memory.
inline status create_svm_block(const context& target_context, shared<svm_block>& out,
                               source_location location) noexcept {
    CLX_DETAIL_TRY(require_feature(target_context, features::svm, location));
    if (!api::is_available(api::clSVMAlloc)) return make_api_error(errc::missing_function, location, "clSVMAlloc");
    if (!out.create()) return make_out_of_memory_error(location);
    out->functions = &opencl_svm_functions;
    out->set_fast_key(target_context.get());
    return out->context.retain(target_context.get(), location);
}

/// clSVMAlloc returns no error code, so each cause of failure is checked first.
inline status allocate_svm(const context& target_context, std::size_t count, std::size_t element_size,
                           std::size_t alignment, cl_bitfield flags, shared<svm_block>& out,
                           source_location location) noexcept {
    constexpr cl_bitfield fine_flag = 1U << 10U;    // CL_MEM_SVM_FINE_GRAIN_BUFFER
    constexpr cl_bitfield atomics_flag = 1U << 11U; // CL_MEM_SVM_ATOMICS
    constexpr cl_bitfield fine_capability = 2;      // CL_DEVICE_SVM_FINE_GRAIN_BUFFER
    constexpr cl_bitfield atomics_capability = 8;   // CL_DEVICE_SVM_ATOMICS
    CLX_DETAIL_TRY(create_svm_block(target_context, out, location));
    CLX_DETAIL_TRY(check_allocation(target_context, "block of SVM", count, element_size, flags, location));
    CLX_DETAIL_TRY(check_flags(flags, 0, location));
    if ((flags & (fine_flag | atomics_flag)) == atomics_flag)
        return fail(CL_INVALID_VALUE, location,
                    "flags has CL_MEM_SVM_ATOMICS, which requires CL_MEM_SVM_FINE_GRAIN_BUFFER");
    for (const device& context_device : get_context_devices(target_context)) {
        cl_bitfield capabilities = 0;
        CLX_DETAIL_TRY(
            query_value({query_kind::device, context_device.get()}, features::svm.query, capabilities, location));
        const bool lacks_fine = (flags & fine_flag) != 0 && (capabilities & fine_capability) == 0;
        if (lacks_fine || ((flags & atomics_flag) != 0 && (capabilities & atomics_capability) == 0))
            return fail(CL_INVALID_OPERATION, location, "device '%s' lacks %s (see CL_DEVICE_SVM_CAPABILITIES)",
                        get_device_metadata(context_device).name.c_str(),
                        lacks_fine ? "fine-grained SVM buffers" : "SVM atomics");
    }
    out->is_coherent = (flags & fine_flag) != 0;
    out->is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
    const std::size_t byte_count = count != 0 ? count * element_size : empty_allocation_size;
    out->byte_count = byte_count;
    // An alignment of 0 selects that of the widest built-in type, which is 128 bytes.
    out->pointer = api::clSVMAlloc(target_context.get(), flags, byte_count,
                                   alignment > 128 ? static_cast<cl_uint>(alignment) : 0U);
    if (out->pointer == nullptr)
        return fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, location,
                    "clSVMAlloc returned null for %zu bytes with flags 0x%llX", byte_count,
                    static_cast<unsigned long long>(flags));
    if (reinterpret_cast<std::uintptr_t>(out->pointer) % alignment == 0) return {};
    return fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, location,
                "the element type requires an alignment of %zu bytes, but clSVMAlloc returned a misaligned address",
                alignment);
}

/// One pointer and its size, for the calls that take lists. NVIDIA reads the list of clEnqueueSVMFree only when the
/// command runs, and may do the same for clEnqueueSVMMigrateMem.
struct svm_list {
    void* pointer;
    std::size_t byte_count;
};

/// Enqueues `call(list)`, with a copy of `list` that stays valid until the command has ended.
template <callable<svm_list&> Call>
status enqueue_with_list(command& cmd, const svm_list& list, Call call) noexcept {
    void* const memory = ::operator new(sizeof list, std::nothrow);
    if (memory == nullptr) return make_out_of_memory_error(cmd.where());
    cmd.require_event();
    const status enqueue_status = call(*::new (memory) svm_list(list));
    if (enqueue_status == status::ok) return cmd.free_on_completion(memory);
    ::operator delete(memory);
    return enqueue_status;
}

} // namespace detail
CLX_DETAIL_END
