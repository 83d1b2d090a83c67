// The C calls for unified shared memory, in bytes. An allocation is an svm_block with its own function table, so
// kernels, mappings and the checks treat it as SVM.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/memory/allocation.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/detail/memory/linear_memory.hpp>
#include <clx/detail/memory/mapping_state.hpp>
#include <clx/detail/memory/svm_block.hpp>
#include <clx/result.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

CLX_DETAIL_BEGIN

/// The placement of a clx::usm.
enum class usm_kind : unsigned char {
    host,   ///< In host memory, which the devices access over the bus.
    device, ///< In one device's memory, which the host cannot access.
    shared  ///< Migrated by the driver to wherever it was last used.
};

namespace detail {

/// The extension's function pointers, which differ between platforms. They are declared here because older headers, and
/// those that target OpenCL 1.2, lack them.
struct usm_api {
    using allocator = void*(CL_API_CALL*)(cl_context, cl_device_id, const cl_ulong*, std::size_t, cl_uint, cl_int*);
    void*(CL_API_CALL* clHostMemAllocINTEL)(cl_context, const cl_ulong*, std::size_t, cl_uint, cl_int*);
    allocator clDeviceMemAllocINTEL;
    allocator clSharedMemAllocINTEL;
    cl_int(CL_API_CALL* clMemFreeINTEL)(cl_context, void*);
    cl_int(CL_API_CALL* clSetKernelArgMemPointerINTEL)(cl_kernel, cl_uint, const void*);
    cl_int(CL_API_CALL* clEnqueueMemcpyINTEL)(cl_command_queue, cl_bool, void*, const void*, std::size_t, cl_uint,
                                              const cl_event*, cl_event*);
    cl_int(CL_API_CALL* clEnqueueMemFillINTEL)(cl_command_queue, void*, const void*, std::size_t, std::size_t, cl_uint,
                                               const cl_event*, cl_event*);
    cl_int(CL_API_CALL* clEnqueueMigrateMemINTEL)(cl_command_queue, const void*, std::size_t, cl_mem_migration_flags,
                                                  cl_uint, const cl_event*, cl_event*);
};

/// The `functions` of one block, which owns them.
struct usm_functions : svm_functions {
    usm_api api;
    usm_kind kind;
    /// If this block is the host copy of mapped device memory: the device block.
    shared<svm_block> original;
};

inline const usm_functions& get_usm_functions(const svm_block& block) noexcept {
    return static_cast<const usm_functions&>(*block.functions);
}

inline void free_usm(svm_block& block) noexcept {
    if (block.pointer != nullptr) {
        discard(block.users.wait(nullptr, {}));
        get_usm_functions(block).api.clMemFreeINTEL(block.context.get(), block.pointer);
    }
    delete &get_usm_functions(block);
}

inline status copy_usm(command& cmd, const operation& op) noexcept {
    const usm_api& api = get_usm_functions(op.from.block != nullptr ? *op.from.block : *op.to.block).api;
    return cmd.finish_part(api.clEnqueueMemcpyINTEL(cmd.get_raw_queue(), not_blocking, const_cast<void*>(op.to.address),
                                                    op.from.address, op.to.box.size[0], cmd.get_wait_count(),
                                                    cmd.get_waits(), cmd.get_event_output()),
                           "clEnqueueMemcpyINTEL");
}

/// The parameters of a USM allocation.
struct usm_request {
    usm_kind kind;
    /// Ignored for host memory.
    cl_device_id device;
    std::size_t byte_count;
    std::size_t alignment;
    /// See usm_functions::original.
    shared<svm_block> original{};
};

/// Sets `out` to a new block, and to the offset of the aligned bytes in it.
inline status allocate_usm(const usm_api& api, cl_context raw_context, const usm_request& request, svm_range& out,
                           source_location location) noexcept {
    if (!out.block.create()) return make_out_of_memory_error(location);
    svm_block& block = *out.block;
    // set_indirect() takes only SVM, so there is no function for it.
    block.functions = new (std::nothrow) usm_functions{
        {&free_usm, api.clSetKernelArgMemPointerINTEL, nullptr, &copy_usm}, api, request.kind, request.original};
    if (block.functions == nullptr) return make_out_of_memory_error(location);
    CLX_DETAIL_TRY(block.context.retain(raw_context, location));
    block.set_fast_key(raw_context);
    block.is_coherent = request.kind != usm_kind::device;
    // The extension supports alignments only up to the widest built-in type, and PoCL 7 ignores a larger request
    // without an error. So such a block is over-allocated, and its elements start at an aligned offset.
    constexpr std::size_t default_alignment = 128;
    const std::size_t padding = request.alignment > default_alignment ? request.alignment : 0;
    const std::size_t byte_count = saturating_add(request.byte_count, padding);
    block.byte_count = byte_count;
    cl_int code = CL_SUCCESS;
    const char* function = "clHostMemAllocINTEL";
    if (request.kind == usm_kind::host) {
        block.pointer = api.clHostMemAllocINTEL(raw_context, nullptr, byte_count, 0, &code);
    } else if (request.kind == usm_kind::device) {
        function = "clDeviceMemAllocINTEL";
        block.pointer = api.clDeviceMemAllocINTEL(raw_context, request.device, nullptr, byte_count, 0, &code);
    } else {
        function = "clSharedMemAllocINTEL";
        block.pointer = api.clSharedMemAllocINTEL(raw_context, request.device, nullptr, byte_count, 0, &code);
    }
    if (block.pointer == nullptr)
        return make_api_error(code != CL_SUCCESS ? code : CL_MEM_OBJECT_ALLOCATION_FAILURE, location, function);
    if (padding != 0) out.start = (padding - (reinterpret_cast<std::uintptr_t>(block.pointer) % padding)) % padding;
    return {};
}

/// Checks that `target_device` supports `kind`, and looks up its platform's functions.
inline result<usm_api> load_usm_api(const device& target_device, usm_kind kind, source_location location) {
    constexpr cl_uint first_query = 0x4190; // CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL; the others follow as in usm_kind
    constexpr std::array names{"host", "device", "shared"};
    const char* const name = get_device_metadata(target_device).name.c_str();
    const auto index = static_cast<cl_uint>(kind);
    if (index >= names.size()) return fail(CL_INVALID_VALUE, location, "%u is not a clx::usm_kind", index);
    if (!target_device.has_extension("cl_intel_unified_shared_memory"))
        return fail(CL_INVALID_OPERATION, location,
                    "device '%s' lacks cl_intel_unified_shared_memory; clx::svm is OpenCL 2.0's own shared memory",
                    name);
    CLX_TRY_ASSIGN(const cl_bitfield capabilities, target_device.info<cl_bitfield>(first_query + index, location));
    if (capabilities == 0)
        return fail(CL_INVALID_OPERATION, location, "device '%s' lacks USM of the kind '%s'", name, names[index]);

    usm_api api{};
    const platform device_platform = target_device.platform();
#define CLX_DETAIL_FIND(function)                                                                                      \
    CLX_TRY_ASSIGN(api.function, device_platform.extension_function<decltype(api.function)>(#function, location))
    CLX_DETAIL_FIND(clHostMemAllocINTEL);
    CLX_DETAIL_FIND(clDeviceMemAllocINTEL);
    CLX_DETAIL_FIND(clSharedMemAllocINTEL);
    CLX_DETAIL_FIND(clMemFreeINTEL);
    CLX_DETAIL_FIND(clSetKernelArgMemPointerINTEL);
    CLX_DETAIL_FIND(clEnqueueMemcpyINTEL);
    CLX_DETAIL_FIND(clEnqueueMemFillINTEL);
    CLX_DETAIL_FIND(clEnqueueMigrateMemINTEL);
#undef CLX_DETAIL_FIND
    return api;
}

struct usm_calls {
    static status copy(command& cmd, const operation& op) noexcept { return copy_usm(cmd, op); }
    static status read(command& cmd, const operation& op) noexcept { return copy(cmd, op); }
    static status write(command& cmd, const operation& op) noexcept { return copy(cmd, op); }
    static status fill(command& cmd, const operation& op) noexcept {
        return cmd.finish_part(get_usm_functions(*op.to.block)
                                   .api.clEnqueueMemFillINTEL(cmd.get_raw_queue(), const_cast<void*>(op.to.address),
                                                              op.pattern, op.pattern_size, op.to.box.size[0],
                                                              cmd.get_wait_count(), cmd.get_waits(),
                                                              cmd.get_event_output()),
                               "clEnqueueMemFillINTEL");
    }

    /// The extension has no map command. Host-accessible memory needs none, and device memory is copied to the host.
    static status map(command& cmd, mapping_state& state) noexcept {
        const usm_functions& functions = get_usm_functions(*state.svm);
        const std::size_t byte_count = state.box.box.size[0];
        void* pointer = const_cast<void*>(state.box.address);
        if (functions.kind == usm_kind::device) {
            // The largest power of two that divides a type's size is at least its alignment.
            const std::size_t alignment = state.element_size & (~state.element_size + 1);
            svm_range host_copy;
            CLX_DETAIL_TRY(allocate_usm(functions.api, state.context,
                                        {usm_kind::host, nullptr, byte_count, alignment, state.svm}, host_copy,
                                        cmd.where()));
            state.svm = host_copy.block;
            pointer = host_copy.get_address(0);
            if (state.flags != CL_MAP_WRITE_INVALIDATE_REGION)
                CLX_DETAIL_TRY(copy(cmd, {.from = state.box, .to = make_linear_box(nullptr, pointer, 0, byte_count)}));
        }
        state.pointer = pointer;
        state.enqueue_unmap = &unmap;
        return {};
    }
    static status unmap(command& cmd, mapping_state& state) noexcept {
        if (!get_usm_functions(*state.svm).original || state.flags == CL_MAP_READ || state.has_failed) return {};
        CLX_DETAIL_TRY(copy(cmd, {.from = {nullptr, state.pointer}, .to = state.box}));
        return cmd.add_to_list(state.svm->users);
    }
};

/// Only shared memory migrates. For the other kinds the command only waits and signals.
inline status migrate_usm(const submission& target, const svm_range& range, std::size_t byte_count,
                          cl_mem_migration_flags flags) noexcept {
    const usm_functions& functions = get_usm_functions(*range.block);
    if (functions.kind != usm_kind::shared || byte_count == 0) return submit(target, marker_operation);
    return submit(target, {CL_COMMAND_MIGRATE_MEM_OBJECTS}, {}, [&](command& cmd) -> status {
        cmd.require_event();
        const cl_int code =
            functions.api.clEnqueueMigrateMemINTEL(cmd.get_raw_queue(), range.get_address(0), byte_count, flags,
                                                   cmd.get_wait_count(), cmd.get_waits(), cmd.get_event_output());
        // The extension lets a driver reject a migration to the device, as Intel's CPU runtime does. It is only a hint.
        if (code == CL_INVALID_VALUE && flags == 0) return {};
        CLX_DETAIL_TRY(cmd.finish_part(code, "clEnqueueMigrateMemINTEL"));
        return cmd.add_to_list(range.block->users);
    });
}

} // namespace detail
CLX_DETAIL_END
