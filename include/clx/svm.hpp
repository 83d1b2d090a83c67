/// \file
/// Shared virtual memory (OpenCL 2.0).
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/memory/svm_calls.hpp>
#include <clx/transfers.hpp>

CLX_DETAIL_BEGIN

/// An array of `T` that has the same address on the host and on the devices, so it can hold pointers. A kernel accepts
/// it wherever it accepts a buffer. It is move-only and empty by default. Before its memory is freed, it waits for the
/// commands that use it.
template <element T>
class svm : public transfers<svm<T>, T> {
public:
    /// An empty object, without memory.
    svm() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(svm, share())

    /// Allocates `count` uninitialized elements in `target_context` (clSVMAlloc). The memory is coarse-grained, so the
    /// host accesses it through map(), unless `flags` has `CL_MEM_SVM_FINE_GRAIN_BUFFER`.
    static result<svm> create(const context& target_context, std::size_t count, cl_mem_flags flags = CL_MEM_READ_WRITE,
                              source_location location = source_location::current()) {
        svm allocated;
        CLX_DETAIL_TRY(detail::allocate_svm(target_context, count, sizeof(T), alignof(T), flags,
                                            allocated.metadata_.block, location));
        allocated.metadata_.count = count;
        return allocated;
    }

    /// Takes ownership of the `count` elements at `raw`, which clSVMAlloc allocated in `target_context`. On an error
    /// the caller keeps ownership.
    static result<svm> adopt(const context& target_context, T* raw, std::size_t count,
                             source_location location = source_location::current()) {
        if (raw == nullptr) return detail::make_null_handle_error(CL_INVALID_MEM_OBJECT, location, "SVM");
        svm adopted;
        CLX_DETAIL_TRY(detail::create_svm_block(target_context, adopted.metadata_.block, location));
        adopted.metadata_.block->pointer = static_cast<void*>(raw);
        adopted.metadata_.block->byte_count = count * sizeof(T);
        adopted.metadata_.count = count;
        return adopted;
    }

    /// Returns another owner of the same memory.
    [[nodiscard]] result<svm> share(source_location location = source_location::current()) const {
        return slice(0, rest, location);
    }

    /// Returns an owner of the same memory that covers `count` elements from any `offset`.
    [[nodiscard]] result<svm> slice(std::size_t offset, std::size_t count = rest,
                                    source_location location = source_location::current()) const {
        if (!*this) return detail::make_empty_handle_error(CL_INVALID_MEM_OBJECT, location, "SVM");
        CLX_DETAIL_TRY(detail::check_span("a slice", "SVM", this->size(), offset, count, location));
        svm sliced;
        sliced.metadata_ = {metadata_.block, metadata_.start + (offset * sizeof(T)), count};
        return sliced;
    }

    /// Returns another owner of the same bytes, with element type `U`. The size in bytes must be a multiple of
    /// `sizeof(U)`, and the address of `alignof(U)`.
    template <element U>
    [[nodiscard]] result<svm<U>> as(source_location location = source_location::current()) const {
        svm<U> converted;
        CLX_DETAIL_TRY(detail::reinterpret_svm_range(metadata_, "SVM", sizeof(T), sizeof(U), alignof(U),
                                                     detail::handle_access::get_metadata(converted), location));
        return converted;
    }

    /// The first element's address, on the host and on the devices.
    [[nodiscard]] T* get() const noexcept {
        return metadata_.block ? static_cast<T*>(metadata_.get_address(0)) : nullptr;
    }

    /// Transfers ownership of the whole allocation to the caller, and leaves this object empty. The caller frees it
    /// with clSVMFree once its commands and other owners have finished with it.
    [[nodiscard]] T* detach() noexcept {
        T* const raw = metadata_.block ? static_cast<T*>(metadata_.block->pointer) : nullptr;
        if (metadata_.block) metadata_.block->owns_memory = false;
        metadata_ = {};
        return raw;
    }

    /// True unless empty.
    explicit operator bool() const noexcept { return static_cast<bool>(metadata_.block); }

    /// Prefetches the contents to the device of `target`, or to the host if `flags` has `CL_MIGRATE_MEM_OBJECT_HOST`
    /// (clEnqueueSVMMigrateMem, OpenCL 2.1).
    result<void> migrate(submission target, cl_mem_migration_flags flags = 0) const {
        CLX_DETAIL_TRY(detail::check_use(target, get_linear_memory().context, "SVM"));
        const detail::device_metadata& queue_device =
            *detail::handle_access::get_metadata(target.queue()).state->device;
        CLX_DETAIL_TRY(detail::require_feature(queue_device, detail::features::svm_migration, target.where()));
        if (this->size() == 0) return detail::submit(target, detail::marker_operation);
        return detail::submit(
            target, {CL_COMMAND_MIGRATE_MEM_OBJECTS}, {}, [&](detail::command& cmd) -> detail::status {
                const auto call = [&](detail::svm_list& list) {
                    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueSVMMigrateMem, 1U, const_cast<const void**>(&list.pointer),
                                              &list.byte_count, flags);
                };
                CLX_DETAIL_TRY(detail::enqueue_with_list(cmd, {get(), this->size() * sizeof(T)}, call));
                return cmd.add_to_list(metadata_.block->users);
            });
    }

    /// Enqueues on `target` a command that frees the memory, and leaves this object empty (clEnqueueSVMFree). This must
    /// be the last owner. It waits for other queues' commands that use the memory, but unlike the destructor not for
    /// those on the queue of `target`, if that is in-order.
    result<void> enqueue_free(submission target) {
        CLX_DETAIL_TRY(detail::check_use(target, get_linear_memory().context, "SVM"));
        if (!metadata_.block.unique() || !metadata_.block->owns_memory)
            return detail::fail(
                CL_INVALID_OPERATION, target.where(),
                "the SVM has another owner: a share(), a slice, a mapping or a kernel that it is set on");
        const cl_command_queue ordered_queue = detail::is_out_of_order(target.queue()) ? nullptr : target.queue().get();
        CLX_DETAIL_TRY(metadata_.block->users.wait(ordered_queue, target.where()));
        const detail::status free_status =
            detail::submit(target, {detail::command_svm_free}, {}, [&](detail::command& cmd) {
                const auto call = [&](detail::svm_list& list) -> detail::status {
                    CLX_DETAIL_TRY(CLX_DETAIL_ENQUEUE(cmd, clEnqueueSVMFree, 1U, &list.pointer, nullptr, nullptr));
                    metadata_.block->owns_memory = false; // the driver owns it from here on, even if a later step fails
                    return {};
                };
                return detail::enqueue_with_list(cmd, {metadata_.block->pointer, 0}, call);
            });
        if (!metadata_.block->owns_memory) metadata_ = {};
        return free_status;
    }

private:
    friend class transfers<svm, T>;
    friend struct detail::handle_access;

    using calls = detail::svm_calls;

    [[nodiscard]] detail::linear_memory get_linear_memory() const noexcept {
        return detail::make_linear_memory(metadata_, "SVM", sizeof(T));
    }

    detail::svm_range metadata_;
};

CLX_DETAIL_END
