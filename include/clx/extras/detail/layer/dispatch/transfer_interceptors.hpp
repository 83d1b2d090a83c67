// Intercepts the commands that read, write, fill, copy and map buffers and images.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/command_submission.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>
#include <clx/extras/detail/layer/dispatch/trampoline.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <mutex>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

using std::size_t;

inline memory_operand make_linear_operand(cl_mem buffer, size_t offset, size_t size) noexcept {
    return {true, false, buffer, {{size, 1, 1}, {offset, 0, 0}, size, size}};
}

/// A null `origin` or `region` gives an empty box, which validate_command rejects.
inline memory_operand make_image_operand(cl_mem image, const size_t* origin, const size_t* region) noexcept {
    if (origin == nullptr || region == nullptr) return {true, true, image, {}};
    return {true, true, image, {{region[0], region[1], region[2]}, {origin[0], origin[1], origin[2]}, 0, 0}};
}

inline memory_operand make_rectangle_operand(cl_mem buffer, const size_t* origin, const size_t* region,
                                             size_t row_pitch, size_t slice_pitch) noexcept {
    memory_operand operand = make_image_operand(buffer, origin, region);
    byte_rect& box = operand.box;
    operand.is_image = false;
    box.row_pitch = row_pitch != 0 ? row_pitch : box.size[0];
    box.slice_pitch = slice_pitch != 0 ? slice_pitch : saturating_multiply(box.row_pitch, box.size[1]);
    if (box.row_pitch < box.size[0] || box.slice_pitch < saturating_multiply(box.row_pitch, box.size[1])) box = {};
    return operand;
}

/// The bytes of `buffer` from `offset` on that a copy to or from `image` uses.
inline memory_operand make_pixel_operand(session& active_session, cl_mem buffer, size_t offset,
                                         const memory_operand& image) {
    // Without the check the size is the image operand's.
    const auto entry = active_session.get_objects().memory.find(image.object);
    const size_t pixel_size = entry && entry->region.is_image()
                                  ? query_or_zero<size_t>({query_kind::image, image.object}, CL_IMAGE_ELEMENT_SIZE)
                                  : 0;
    return make_linear_operand(buffer, offset, saturating_multiply(get_volume(image.box.size), pixel_size));
}

/// Returns a read or a write of `operand` by the host.
inline intercepted_command make_host_transfer(cl_command_type kind, cl_command_queue queue, cl_bool blocking,
                                              const memory_operand& operand, const void* host_pointer,
                                              cl_uint wait_count, const cl_event* waits, cl_event* event) noexcept {
    intercepted_command command{kind, queue, wait_count, waits, event, blocking != CL_FALSE};
    (kind == CL_COMMAND_READ_BUFFER ? command.from : command.to) = operand;
    command.has_valid_arguments = host_pointer != nullptr;
    return command;
}

template <class T>
concept host_pointer = std::convertible_to<T, const void*>;

template <cl_command_type Kind, function_pointer Function, host_pointer Pointer>
cl_int transfer_buffer(session& active_session, Function next, cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                       size_t offset, size_t size, Pointer pointer, cl_uint wait_count, const cl_event* waits,
                       cl_event* event) {
    const memory_operand operand = make_linear_operand(buffer, offset, size);
    return submit_command(active_session,
                          make_host_transfer(Kind, queue, blocking, operand, pointer, wait_count, waits, event),
                          [&](cl_bool blocks, cl_event* out) {
                              return next(queue, buffer, blocks, offset, size, pointer, wait_count, waits, out);
                          });
}

template <cl_command_type Kind, function_pointer Function, host_pointer Pointer>
cl_int transfer_rectangle(session& active_session, Function next, cl_command_queue queue, cl_mem buffer,
                          cl_bool blocking, const size_t* origin, const size_t* host_origin, const size_t* region,
                          size_t row_pitch, size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                          Pointer pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const memory_operand operand = make_rectangle_operand(buffer, origin, region, row_pitch, slice_pitch);
    intercepted_command command = make_host_transfer(Kind, queue, blocking, operand, pointer, wait_count, waits, event);
    command.has_valid_arguments &=
        make_rectangle_operand(nullptr, host_origin, region, host_row_pitch, host_slice_pitch).box.size[0] != 0;
    return submit_command(active_session, command, [&](cl_bool blocks, cl_event* out) {
        return next(queue, buffer, blocks, origin, host_origin, region, row_pitch, slice_pitch, host_row_pitch,
                    host_slice_pitch, pointer, wait_count, waits, out);
    });
}

template <cl_command_type Kind, function_pointer Function, host_pointer Pointer>
cl_int transfer_image(session& active_session, Function next, cl_command_queue queue, cl_mem image, cl_bool blocking,
                      const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch, Pointer pointer,
                      cl_uint wait_count, const cl_event* waits, cl_event* event) {
    const memory_operand operand = make_image_operand(image, origin, region);
    return submit_command(
        active_session, make_host_transfer(Kind, queue, blocking, operand, pointer, wait_count, waits, event),
        [&](cl_bool blocks, cl_event* out) {
            return next(queue, image, blocks, origin, region, row_pitch, slice_pitch, pointer, wait_count, waits, out);
        });
}

inline cl_int fill_buffer(session& active_session, signatures::clEnqueueFillBuffer next, cl_command_queue queue,
                          cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size,
                          cl_uint wait_count, const cl_event* waits, cl_event* event) {
    intercepted_command command{CL_COMMAND_FILL_BUFFER, queue, wait_count, waits, event};
    command.to = make_linear_operand(buffer, offset, size);
    command.has_valid_arguments = pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= 128 &&
                                  (offset | size) % pattern_size == 0;
    return submit_command(active_session, command, [&](cl_bool /*blocking*/, cl_event* out) {
        return next(queue, buffer, pattern, pattern_size, offset, size, wait_count, waits, out);
    });
}

inline cl_int fill_image(session& active_session, signatures::clEnqueueFillImage next, cl_command_queue queue,
                         cl_mem image, const void* color, const size_t* origin, const size_t* region,
                         cl_uint wait_count, const cl_event* waits, cl_event* event) {
    intercepted_command command{CL_COMMAND_FILL_BUFFER, queue, wait_count, waits, event};
    command.to = make_image_operand(image, origin, region);
    command.has_valid_arguments = color != nullptr;
    return submit_command(active_session, command, [&](cl_bool /*blocking*/, cl_event* out) {
        return next(queue, image, color, origin, region, wait_count, waits, out);
    });
}

inline cl_int copy_buffer(session& active_session, signatures::clEnqueueCopyBuffer next, cl_command_queue queue,
                          cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
    return submit_command(active_session,
                          {CL_COMMAND_COPY_BUFFER, queue, wait_count, waits, event, false,
                           make_linear_operand(from, from_offset, size), make_linear_operand(to, to_offset, size)},
                          [&](cl_bool /*blocking*/, cl_event* out) {
                              return next(queue, from, to, from_offset, to_offset, size, wait_count, waits, out);
                          });
}

inline cl_int copy_rectangle(session& active_session, signatures::clEnqueueCopyBufferRect next, cl_command_queue queue,
                             cl_mem from, cl_mem to, const size_t* from_origin, const size_t* to_origin,
                             const size_t* region, size_t from_row_pitch, size_t from_slice_pitch, size_t to_row_pitch,
                             size_t to_slice_pitch, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return submit_command(active_session,
                          {CL_COMMAND_COPY_BUFFER, queue, wait_count, waits, event, false,
                           make_rectangle_operand(from, from_origin, region, from_row_pitch, from_slice_pitch),
                           make_rectangle_operand(to, to_origin, region, to_row_pitch, to_slice_pitch)},
                          [&](cl_bool /*blocking*/, cl_event* out) {
                              return next(queue, from, to, from_origin, to_origin, region, from_row_pitch,
                                          from_slice_pitch, to_row_pitch, to_slice_pitch, wait_count, waits, out);
                          });
}

inline cl_int copy_image(session& active_session, signatures::clEnqueueCopyImage next, cl_command_queue queue,
                         cl_mem from, cl_mem to, const size_t* from_origin, const size_t* to_origin,
                         const size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return submit_command(active_session,
                          {CL_COMMAND_COPY_BUFFER, queue, wait_count, waits, event, false,
                           make_image_operand(from, from_origin, region), make_image_operand(to, to_origin, region)},
                          [&](cl_bool /*blocking*/, cl_event* out) {
                              return next(queue, from, to, from_origin, to_origin, region, wait_count, waits, out);
                          });
}

inline cl_int copy_image_to_buffer(session& active_session, signatures::clEnqueueCopyImageToBuffer next,
                                   cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                   const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                                   cl_event* event) {
    const memory_operand pixels = make_image_operand(image, origin, region);
    return submit_command(active_session,
                          {CL_COMMAND_COPY_BUFFER, queue, wait_count, waits, event, false, pixels,
                           make_pixel_operand(active_session, buffer, offset, pixels)},
                          [&](cl_bool /*blocking*/, cl_event* out) {
                              return next(queue, image, buffer, origin, region, offset, wait_count, waits, out);
                          });
}

inline cl_int copy_buffer_to_image(session& active_session, signatures::clEnqueueCopyBufferToImage next,
                                   cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                   const size_t* origin, const size_t* region, cl_uint wait_count,
                                   const cl_event* waits, cl_event* event) {
    const memory_operand pixels = make_image_operand(image, origin, region);
    return submit_command(active_session,
                          {CL_COMMAND_COPY_BUFFER, queue, wait_count, waits, event, false,
                           make_pixel_operand(active_session, buffer, offset, pixels), pixels},
                          [&](cl_bool /*blocking*/, cl_event* out) {
                              return next(queue, buffer, image, offset, origin, region, wait_count, waits, out);
                          });
}

/// Makes `operand` what a map or an unmap with `flags` reads and writes.
inline void set_mapped_operand(intercepted_command& command, const memory_operand& operand,
                               cl_map_flags flags) noexcept {
    command.map_flags = flags;
    if ((flags & CL_MAP_READ) != 0) command.from = operand;
    if (flags != CL_MAP_READ) command.to = operand;
}

/// `map(blocking, event, code)` makes the driver's call.
template <std::invocable<cl_bool, cl_event*, cl_int*> Map>
void* submit_map(session& active_session, intercepted_command command, const memory_operand& operand,
                 cl_map_flags flags, cl_int* code_out, Map map) {
    set_mapped_operand(command, operand, flags);
    void* pointer = nullptr;
    const cl_int code = submit_command(active_session, command, [&](cl_bool blocks, cl_event* out) {
        cl_int map_code = CL_SUCCESS;
        pointer = map(blocks, out, &map_code);
        return map_code;
    });
    if (code_out != nullptr) *code_out = code;
    if (code != CL_SUCCESS) return nullptr;
    if (const auto entry = active_session.get_objects().memory.find(operand.object))
        active_session.run_guarded([&] {
            const std::scoped_lock lock(entry->mutex);
            entry->mappings.emplace(pointer, mapped_region{operand.box, flags});
        });
    return pointer;
}

inline void* map_buffer(session& active_session, signatures::clEnqueueMapBuffer next, cl_command_queue queue,
                        cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                        cl_uint wait_count, const cl_event* waits, cl_event* event, cl_int* code) {
    return submit_map(active_session, {CL_COMMAND_MAP_BUFFER, queue, wait_count, waits, event, blocking != CL_FALSE},
                      make_linear_operand(buffer, offset, size), flags, code,
                      [&](cl_bool blocks, cl_event* out, cl_int* map_code) {
                          return next(queue, buffer, blocks, flags, offset, size, wait_count, waits, out, map_code);
                      });
}

inline void* map_image(session& active_session, signatures::clEnqueueMapImage next, cl_command_queue queue,
                       cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t* origin, const size_t* region,
                       size_t* row_pitch, size_t* slice_pitch, cl_uint wait_count, const cl_event* waits,
                       cl_event* event, cl_int* code) {
    intercepted_command command{CL_COMMAND_MAP_BUFFER, queue, wait_count, waits, event, blocking != CL_FALSE};
    command.has_valid_arguments = row_pitch != nullptr;
    return submit_map(active_session, command, make_image_operand(image, origin, region), flags, code,
                      [&](cl_bool blocks, cl_event* out, cl_int* map_code) {
                          return next(queue, image, blocks, flags, origin, region, row_pitch, slice_pitch, wait_count,
                                      waits, out, map_code);
                      });
}

inline cl_int unmap_memory(session& active_session, signatures::clEnqueueUnmapMemObject next, cl_command_queue queue,
                           cl_mem memory, void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    intercepted_command command{CL_COMMAND_UNMAP_MEM_OBJECT, queue, wait_count, waits, event};
    const auto entry = active_session.get_objects().memory.find(memory);
    decltype(memory_entry::mappings)::node_type mapping;
    if (entry) {
        const std::scoped_lock lock(entry->mutex);
        mapping = entry->mappings.extract(pointer);
    }
    if (mapping)
        set_mapped_operand(command, {true, entry->region.is_image(), memory, mapping.mapped().box},
                           mapping.mapped().flags);
    command.has_valid_arguments = !mapping.empty();
    const cl_int code = submit_command(active_session, command, [&](cl_bool /*blocking*/, cl_event* out) {
        return next(queue, memory, pointer, wait_count, waits, out);
    });
    if (code == CL_SUCCESS || !mapping) return code;
    const std::scoped_lock lock(entry->mutex);
    entry->mappings.insert(std::move(mapping));
    return code;
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
