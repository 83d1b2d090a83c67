/// \file
/// Pipes between kernels (OpenCL 2.0).
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/detail/memory/allocation.hpp>
#include <clx/memory.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

inline cl_int get_pipe_info(const info_target& query_target, cl_uint name, std::size_t size, void* out,
                            std::size_t* actual_size) noexcept {
    return api::clGetPipeInfo(static_cast<cl_mem>(query_target.object), name, size, out, actual_size);
}

template <std::size_t PacketSize>
struct pipe_metadata : memory_metadata {
    static constexpr const char* display_name = "pipe";

    static status read_from_handle(cl_mem raw, pipe_metadata& out, source_location location) noexcept {
        constexpr cl_mem_object_type pipe_type = 0x10F7; // CL_MEM_OBJECT_PIPE
        constexpr cl_uint packet_size_query = 0x1120;    // CL_PIPE_PACKET_SIZE
        cl_uint packet_size = 0;
        CLX_DETAIL_TRY(describe_memory(raw, pipe_type, display_name, out, location));
        CLX_DETAIL_TRY(
            query_value({query_kind::pipe, raw, nullptr, 0, &get_pipe_info}, packet_size_query, packet_size, location));
        if (packet_size == PacketSize) return {};
        return fail(invalid_pipe_size, location, "the raw pipe has packets of %u bytes, not %zu", packet_size,
                    PacketSize);
    }
};

} // namespace detail

/// A FIFO of `T` that one kernel writes and another reads: a kernel's `pipe T`. The host cannot access its packets.
template <element T>
class pipe : public memory_object<pipe<T>, detail::pipe_metadata<sizeof(T)>>,
             public queryable<pipe<T>, detail::query_kind::memory, detail::query_kind::pipe> {
public:
    /// An empty pipe, without a handle.
    pipe() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(pipe, share())

    /// Creates a pipe with a capacity of `count` packets in `target_context` (clCreatePipe).
    static result<pipe> create(const context& target_context, std::size_t count,
                               source_location location = source_location::current()) {
        constexpr cl_uint max_packet_size_query = 0x1057; // CL_DEVICE_PIPE_MAX_PACKET_SIZE
        cl_uint max_packet_size = 0;
        CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::pipes, location));
        CLX_DETAIL_TRY(detail::check_allocation(target_context, "pipe", count, sizeof(T), 0, location));
        for (const device& context_device : detail::get_context_devices(target_context)) {
            cl_uint limit = 0;
            CLX_DETAIL_TRY(detail::query_value({detail::query_kind::device, context_device.get()},
                                               max_packet_size_query, limit, location));
            if (limit > max_packet_size) max_packet_size = limit;
        }
        if (count == 0 || count > CL_UINT_MAX || sizeof(T) > max_packet_size)
            return detail::fail(
                detail::invalid_pipe_size, location,
                "a pipe requires 1 to %u packets of at most %u bytes, but count is %zu and the packet size is %zu",
                CL_UINT_MAX, max_packet_size, count, sizeof(T));
        pipe new_pipe;
        CLX_DETAIL_CREATE(new_pipe.raw_, location, clCreatePipe, target_context.get(), cl_mem_flags{0},
                          cl_uint{sizeof(T)}, static_cast<cl_uint>(count), nullptr);
        CLX_DETAIL_TRY(detail::init_memory_metadata(target_context.get(), 0, nullptr, 0, new_pipe.metadata_, location));
        return new_pipe;
    }

private:
    friend class queryable<pipe, detail::query_kind::memory, detail::query_kind::pipe>;
    static constexpr auto get_newer_info = &detail::get_pipe_info;
};

CLX_DETAIL_END
