// One allocation of SVM or USM. Kernels, mappings and commands also refer to it, so it is separate from clx::svm.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/driver/operation.hpp>
#include <clx/detail/driver/owned.hpp>
#include <clx/detail/memory/allocation_state.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// The calls that are newer than OpenCL 1.2. They are indirect so that a program without SVM does not link them.
struct svm_functions {
    void (*destroy)(svm_block&);
    /// Sets a kernel's argument to an address in the block.
    cl_int(CL_API_CALL* bind)(cl_kernel, cl_uint, const void*);
    /// Declares the blocks that a kernel accesses through pointers. A driver may reject an empty list, and `blocks`
    /// then receives a placeholder block in the context of `old_block`.
    status (*set_indirect)(cl_kernel, array<shared<svm_block>>& blocks, const svm_block& old_block, source_location);
    /// Copies between a block and any other address.
    enqueue_function copy;
};

/// Unlike a buffer, SVM is not kept alive by the commands that use it, so `users` is waited for before it is freed.
struct svm_block : allocation_state {
    svm_block() noexcept { is_tracked.exchange(1); }
    svm_block(const svm_block&) = delete;
    svm_block& operator=(const svm_block&) = delete;
    ~svm_block() {
        if (functions != nullptr) functions->destroy(*this);
        is_tracked.exchange(0);
    }

    const svm_functions* functions = nullptr;
    owned<cl_context> context;
    void* pointer = nullptr;
    std::size_t byte_count = 0;
    /// False once the caller or the driver has taken ownership of the memory.
    bool owns_memory = true;
    /// `CL_MEM_READ_ONLY`: no kernel writes it.
    bool is_read_only = false;
};

/// The state of a clx::svm or a clx::usm: a range of a block.
struct svm_range {
    shared<svm_block> block;
    std::size_t start = 0; // in bytes
    std::size_t count = 0; // in elements

    /// Returns the address of the byte at `byte_offset` in this range.
    [[nodiscard]] CLX_DETAIL_HOT void* get_address(std::size_t byte_offset) const noexcept {
        return static_cast<char*>(block->pointer) + start + byte_offset;
    }
};

} // namespace detail
CLX_DETAIL_END
