// The clEnqueue calls for images, which all image types share.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/detail/memory/mapping_state.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// The pitches of the `host` side of a transfer. They are 0 if it is one linear range, and so is the slice pitch of a
/// single slice, as a 2-D image requires.
inline std::size_t get_host_row_pitch(const memory_box& host) noexcept {
    return host.box.size[1] > 1 || host.box.size[2] > 1 ? host.box.row_pitch : 0;
}
inline std::size_t get_host_slice_pitch(const memory_box& host) noexcept {
    return host.box.size[2] > 1 ? host.box.slice_pitch : 0;
}

struct image_calls {
    static status read(command& cmd, const operation& op) noexcept {
        const cl_bool blocking_flag = cmd.take_blocking_flag();
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueReadImage, op.from.object, blocking_flag, op.from.box.start,
                                  op.from.box.size, get_host_row_pitch(op.to), get_host_slice_pitch(op.to),
                                  const_cast<void*>(op.to.address));
    }

    static status write(command& cmd, const operation& op) noexcept {
        const cl_bool blocking_flag = cmd.take_blocking_flag();
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueWriteImage, op.to.object, blocking_flag, op.to.box.start,
                                  op.to.box.size, get_host_row_pitch(op.from), get_host_slice_pitch(op.from),
                                  op.from.address);
    }

    static status fill(command& cmd, const operation& op) noexcept {
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueFillImage, op.to.object, op.pattern, op.to.box.start, op.to.box.size);
    }

    static status copy(command& cmd, const operation& op) noexcept {
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueCopyImage, op.from.object, op.to.object, op.from.box.start,
                                  op.to.box.start, op.from.box.size);
    }

    static status copy_to_buffer(command& cmd, const operation& op) noexcept {
        const byte_rect& source_rect = op.from.box;
        const std::size_t offset = op.to.box.start[0];
        if (offset == 0 || !cmd.get_queue_metadata().state->device->quirks.scales_copy_offset)
            return CLX_DETAIL_ENQUEUE(cmd, clEnqueueCopyImageToBuffer, op.from.object, op.to.object, source_rect.start,
                                      source_rect.size, offset);

        // Copies through offset 0 of a staging buffer, which is correct whether or not this driver version has the bug.
        constexpr std::size_t start = 0;
        const std::size_t byte_count = op.to.box.size[0];
        owned<cl_mem> staging_buffer;
        CLX_DETAIL_CREATE(staging_buffer, cmd.where(), clCreateBuffer, cmd.get_queue_metadata().context,
                          cl_mem_flags{CL_MEM_READ_WRITE}, byte_count, nullptr);
        cmd.expect_parts();
        CLX_DETAIL_TRY(CLX_DETAIL_ENQUEUE(cmd, clEnqueueCopyImageToBuffer, op.from.object, staging_buffer.get(),
                                          source_rect.start, source_rect.size, start));
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueCopyBuffer, staging_buffer.get(), op.to.object, start, offset,
                                  byte_count);
    }

    static status copy_from_buffer(command& cmd, const operation& op) noexcept {
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueCopyBufferToImage, op.from.object, op.to.object, op.from.box.start[0],
                                  op.to.box.start, op.to.box.size);
    }

    static status map(command& cmd, mapping_state& state) noexcept {
        cl_int code = CL_SUCCESS;
        const cl_bool blocking_flag = cmd.take_blocking_flag();
        void* const pointer = api::clEnqueueMapImage(
            cmd.get_raw_queue(), state.box.object, blocking_flag, state.flags, state.box.box.start, state.box.box.size,
            &state.row_pitch, &state.slice_pitch, cmd.get_wait_count(), cmd.get_waits(), cmd.get_event_output(), &code);
        return finish_map(cmd, pointer, code, "clEnqueueMapImage", state);
    }
};

} // namespace detail
CLX_DETAIL_END
