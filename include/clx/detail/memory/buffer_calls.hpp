// The C calls that create buffers and enqueue their commands. They count bytes, so all element types share them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/allocation.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/detail/memory/linear_memory.hpp>
#include <clx/detail/memory/mapping_state.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// The parameters of a new buffer. `host_pointer_flag` is the flag that applies to `host_address`.
struct buffer_request {
    std::size_t count;
    std::size_t element_size;
    cl_mem_flags flags;
    cl_mem_flags host_pointer_flag = 0;
    const void* host_address = nullptr;

    CLX_DETAIL_HOT status validate(const context& target_context, source_location location,
                                   cl_mem_flags extra_flags = 0) const noexcept {
        CLX_DETAIL_TRY(check_allocation(target_context, "buffer", count, element_size, flags | extra_flags, location));
        return check_flags(flags, host_pointer_flag, location);
    }
    [[nodiscard]] CLX_DETAIL_HOT std::size_t get_byte_count() const noexcept {
        return count != 0 ? count * element_size : empty_allocation_size;
    }
    [[nodiscard]] CLX_DETAIL_HOT cl_mem_flags get_effective_flags() const noexcept {
        return count != 0 ? flags | host_pointer_flag : flags & ~host_pointer_flags;
    }
    /// The C API has one non-const parameter for both CL_MEM_COPY_HOST_PTR and CL_MEM_USE_HOST_PTR.
    [[nodiscard]] CLX_DETAIL_HOT void* get_host_pointer() const noexcept {
        return count != 0 ? const_cast<void*>(host_address) : nullptr;
    }
};

status create_buffer(const context& target_context, const buffer_request& request, owned<cl_mem>& out,
                     memory_metadata& metadata, source_location location) noexcept;

status count_elements(cl_mem raw, std::size_t element_size, std::size_t& count, source_location location) noexcept;

/// The range of CL_DEVICE_MEM_BASE_ADDR_ALIGN among the devices of a context, in bytes.
struct slice_alignments {
    std::size_t minimum = rest;
    std::size_t maximum = 1;
};

status query_slice_alignments(cl_context context, slice_alignments& out, source_location location) noexcept;

/// Returns the element count whose multiples are offsets with `alignment`.
constexpr std::size_t get_slice_granularity(std::size_t alignment, std::size_t element_size) noexcept {
    for (; element_size % 2 == 0 && alignment % 2 == 0; element_size /= 2) alignment /= 2;
    return alignment;
}

/// `parent` receives a reference to the slice's parent buffer. Intel's runtime rejects that handle once only the slice
/// keeps it alive.
status create_slice(const linear_memory& source_memory, std::size_t offset, std::size_t count, cl_mem_flags flags,
                    owned<cl_mem>& out, owned<cl_mem>& parent, source_location location) noexcept;

template <std::size_t ElementSize>
struct buffer_metadata : memory_metadata {
    static constexpr const char* display_name = "buffer";
    std::size_t count = 0;

    static status read_from_handle(cl_mem raw, buffer_metadata& out, source_location location) noexcept {
        CLX_DETAIL_TRY(describe_memory(raw, CL_MEM_OBJECT_BUFFER, display_name, out, location));
        return count_elements(raw, ElementSize, out.count, location);
    }
};

struct buffer_calls {
    static status read(command& cmd, const operation& op) noexcept;
    static status write(command& cmd, const operation& op) noexcept;
    static status copy(command& cmd, const operation& op) noexcept;
    static status fill(command& cmd, const operation& op) noexcept;
    static status read_rect(command& cmd, const operation& op) noexcept;
    static status write_rect(command& cmd, const operation& op) noexcept;
    static status copy_rect(command& cmd, const operation& op) noexcept;
    static status map(command& cmd, mapping_state& state) noexcept;
};

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/memory/buffer_calls.ipp>
#endif
