// Validation before an allocation, and the metadata common to all memory objects.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/memory/allocation_state.hpp>
#include <clx/detail/memory/command.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// No driver supports an allocation of 0 bytes, so an empty one has this size in bytes.
inline constexpr std::size_t empty_allocation_size = 1;

inline constexpr const char* flags_order_hint = "; unlike in C, the flags come after the size";
inline constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL, which disables the device's size limit. Other drivers reject the flag.
inline constexpr cl_mem_flags unrestricted_size_flag = 1U << 23U;

/// Validates the size before the allocation, because NVIDIA accepts any size and fails at the first use.
status check_allocation(const context& target_context, const char* object_name, std::size_t count,
                        std::size_t element_size, cl_mem_flags flags, source_location location) noexcept;

/// Validates the caller's `flags`. `host_pointer_flag` is the flag that the chosen creation function implies.
status check_flags(cl_mem_flags flags, cl_mem_flags host_pointer_flag, source_location location) noexcept;

/// A copy of a memory object's handle whose address is stable until the driver destroys the object. NVIDIA reads the
/// list of clEnqueueMigrateMemObjects only when the command runs, and the clx::handle may be destroyed by then.
class migration_list {
public:
    /// Sets `out` to the list, which the first migration of `object` allocates. Racing threads each allocate one, which
    /// is harmless.
    status get_or_create(cl_mem object, const cl_mem*& out, source_location location) const noexcept;

private:
    mutable counter address_;
};

/// The metadata common to buffers, images and pipes.
struct memory_metadata {
    cl_context context = nullptr;
    migration_list migration;
    memory_view view;
    /// Set for borrowed memory. Unlike the allocation, only handles own it, and the last handle waits for the commands.
    untyped_shared borrow_guard;
};

/// Fills in `out` for a new allocation of `size` bytes. `flags` includes the host-pointer flag for `host_address`.
status init_memory_metadata(cl_context context, cl_mem_flags flags, const void* host_address, std::size_t size,
                            memory_metadata& out, source_location location) noexcept;

/// Makes the last handle of `memory`, whose storage the caller owns, wait for the commands that use it.
status track_borrowed_memory(memory_metadata& memory, source_location location) noexcept;

/// Reverts track_borrowed_memory() once the caller has registered a destructor callback on `raw`, unless `raw` has a
/// parent object.
void stop_tracking(cl_mem raw, const memory_metadata& memory) noexcept;

/// Fills in `out` for a slice or an image that starts `offset` bytes into `parent`.
void init_view_metadata(const memory_metadata& parent, std::size_t offset, std::size_t size, cl_mem_flags flags,
                        memory_metadata& out) noexcept;

/// Fills in `out` for a raw memory object, which must be of `type`.
status describe_memory(cl_mem raw, cl_mem_object_type type, const char* object_name, memory_metadata& out,
                       source_location location) noexcept;

/// clEnqueueMigrateMemObjects.
status migrate(const submission& target, cl_mem object, const memory_metadata& metadata, const char* object_name,
               cl_mem_migration_flags flags) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/memory/allocation.ipp>
#endif
