// Delivers a blocking call's value through buffers that kernels write directly in host memory, on NVIDIA's driver
// (cl_nv_create_buffer). On an H200, a read of device memory behind an unfinished kernel takes about 8 microseconds
// more.
#pragma once

#include <clx/buffer.hpp>
#include <clx/command.hpp>
#include <clx/config.hpp>
#include <clx/queue.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Creates a buffer of `size` bytes in `target_context`, for kernels on `target_device`.
inline result<buffer<std::byte>> create_host_buffer(const context& target_context, const device& target_device,
                                                    std::size_t size, source_location location) {
    using create_function = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
    constexpr cl_bitfield location_host = 1;
    CLX_TRY_ASSIGN(const auto create,
                   target_device.platform().extension_function<create_function>("clCreateBufferNV", location));
    cl_int code = CL_SUCCESS;
    owned<cl_mem> handle;
    handle.reset(create(target_context.get(), CL_MEM_READ_WRITE, location_host, size, nullptr, &code));
    if (code != CL_SUCCESS) return make_api_error(code, location, "clCreateBufferNV");
    return buffer<std::byte>::retain(handle.get(), location);
}

/// Reads host buffers by mapping them. An unmap takes 2 microseconds, so two buffers alternate, and each is unmapped
/// while the next call's kernel writes the other.
class host_buffer_reader {
public:
    /// Waits for the commands before `target`, and copies the start of `memory` to `destination`. Then it swaps
    /// `memory` with the spare buffer, which may be empty.
    result<void> read(const submission& target, buffer<std::byte>& memory, std::span<std::byte> destination) {
        if (!queue_) {
            CLX_TRY_ASSIGN(const context queue_context, target.queue().context(target.where()));
            CLX_TRY_ASSIGN(queue_, queue::create(queue_context, target.queue().device(), 0, target.where()));
        }
        CLX_TRY(unmap_spare(target.where()));
        // The driver can complete a map while a kernel is still writing such a buffer.
        CLX_DETAIL_TRY(submit(target, marker_operation, blocking_read));
        CLX_TRY_ASSIGN(spare_mapping_,
                       memory.map(submission(queue_, target.where()), CL_MAP_READ, 0, destination.size()));
        std::copy_n(spare_mapping_.data(), destination.size(), destination.data());
        std::swap(memory, spare_);
        return {};
    }

    /// Undoes the swap of the last read(), so that more kernels of the same call can take `memory`.
    result<void> restore(buffer<std::byte>& memory, source_location location) {
        CLX_TRY(unmap_spare(location));
        std::swap(memory, spare_);
        return {};
    }

private:
    result<void> unmap_spare(source_location location) {
        if (!spare_mapping_) return {};
        CLX_TRY(spare_mapping_.unmap(submission(queue_, location)));
        return queue_.finish(location);
    }

    /// Another thread may have blocked the caller's queue.
    queue queue_;
    buffer<std::byte> spare_;
    mapping<std::byte> spare_mapping_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
