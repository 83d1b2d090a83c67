#include "transfer.hpp"

#include <algorithm>
#include <span>

namespace fake_driver {
namespace {

// Fills in the default pitches of `box`, and sets `offset` to that of `origin`. Returns false if `region` is empty or
// its rows or slices overlap.
bool resolve_layout(const size3& region, const size_t* origin, layout& box, size_t& offset) {
    if (box.row_pitch == 0) box.row_pitch = region[0];
    if (box.slice_pitch == 0) box.slice_pitch = box.row_pitch * region[1];
    offset = origin != nullptr ? origin[0] + (origin[1] * box.row_pitch) + (origin[2] * box.slice_pitch) : 0;
    return region[0] != 0 && region[1] != 0 && region[2] != 0 && box.row_pitch >= region[0] &&
           box.slice_pitch >= box.row_pitch * region[1];
}

size3 read_region(const size_t* region) {
    return region != nullptr ? size3{region[0], region[1], region[2]} : size3{};
}

} // namespace

endpoint make_host_endpoint(const void* start, const size3& region, const size_t* origin, size_t row_pitch,
                            size_t slice_pitch) {
    layout box{nullptr, row_pitch, slice_pitch};
    size_t offset = 0;
    if (start == nullptr || !resolve_layout(region, origin, box, offset)) return {.code = CL_INVALID_VALUE};
    box.start = static_cast<unsigned char*>(const_cast<void*>(start)) + offset;
    return {box};
}

endpoint make_buffer_endpoint(cl_mem buffer, const size3& region, const size_t* origin, size_t row_pitch,
                              size_t slice_pitch) {
    if (buffer->type != CL_MEM_OBJECT_BUFFER) return {.code = CL_INVALID_MEM_OBJECT};
    layout box{nullptr, row_pitch, slice_pitch};
    size_t offset = 0;
    if (!resolve_layout(region, origin, box, offset) || offset > buffer->size ||
        ((region[2] - 1) * box.slice_pitch) + ((region[1] - 1) * box.row_pitch) + region[0] > buffer->size - offset)
        return {.code = CL_INVALID_VALUE};
    box.start = buffer->data + offset;
    return {box, buffer};
}

endpoint make_buffer_endpoint(cl_mem buffer, const size3& region, size_t offset) {
    return make_buffer_endpoint(buffer, region, size3{offset, 0, 0}.data());
}

cl_int enqueue_copy(const command& request, const endpoint& source, const endpoint& destination, const size3& region) {
    command_payload payload{.source = source.box, .destination = destination.box, .region = region};
    for (const endpoint* side : {&source, &destination}) {
        if (side->code != CL_SUCCESS) return side->code;
        if (side->memory != nullptr) payload.objects.emplace_back(side->memory);
    }
    return enqueue(request, std::move(payload));
}

cl_int enqueue_fill(const command& request, const endpoint& destination, const size3& region, const void* pattern,
                    size_t pattern_size) {
    if (destination.code != CL_SUCCESS) return destination.code;
    if (pattern == nullptr || pattern_size == 0 || pattern_size > 128 || (pattern_size & (pattern_size - 1)) != 0 ||
        region[0] % pattern_size != 0)
        return CL_INVALID_VALUE;
    const auto* const bytes = static_cast<const unsigned char*>(pattern);
    command_payload payload{.destination = destination.box, .region = region, .pattern = {bytes, bytes + pattern_size}};
    if (destination.memory != nullptr) payload.objects.emplace_back(destination.memory);
    return enqueue(request, std::move(payload));
}

void* enqueue_map(const command& request, const endpoint& target, cl_map_flags flags, cl_int* code) {
    const cl_int status = target.code != CL_SUCCESS ? target.code : enqueue(request, {.objects = {target.memory}});
    if (status != CL_SUCCESS) return set_error(code, status);
    const bool is_written_back =
        request.queue->platform->nvidia && flags != CL_MAP_READ && request.event_ret != nullptr;
    target.memory->mappings.push_back({target.box.start, is_written_back ? *request.event_ret : nullptr});
    return target.box.start;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* host, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const size3 region{size, 1, 1};
    return enqueue_copy({queue, CL_COMMAND_READ_BUFFER, count, wait_list, event, blocking},
                        make_buffer_endpoint(buffer, region, offset), make_host_endpoint(host, region), region);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* host, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const size3 region{size, 1, 1};
    return enqueue_copy({queue, CL_COMMAND_WRITE_BUFFER, count, wait_list, event, blocking},
                        make_host_endpoint(host, region), make_buffer_endpoint(buffer, region, offset), region);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem destination, size_t source_offset,
                           size_t destination_offset, size_t size, cl_uint count, const cl_event* wait_list,
                           cl_event* event) {
    const size3 region{size, 1, 1};
    if (source == destination && source_offset < destination_offset + size && destination_offset < source_offset + size)
        return CL_MEM_COPY_OVERLAP;
    return enqueue_copy({queue, CL_COMMAND_COPY_BUFFER, count, wait_list, event},
                        make_buffer_endpoint(source, region, source_offset),
                        make_buffer_endpoint(destination, region, destination_offset), region);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const size3 region{size, 1, 1};
    if (pattern_size != 0 && offset % pattern_size != 0) return CL_INVALID_VALUE;
    if (queue->platform->apple && event == nullptr) record_fault("a fill without an event gives incorrect results");
    return enqueue_fill({queue, CL_COMMAND_FILL_BUFFER, count, wait_list, event},
                        make_buffer_endpoint(buffer, region, offset), region, pattern, pattern_size);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* host_origin, const size_t* extent, size_t row, size_t slice,
                               size_t host_row, size_t host_slice, void* host, cl_uint count, const cl_event* wait_list,
                               cl_event* event) {
    const size3 region = read_region(extent);
    return enqueue_copy({queue, CL_COMMAND_READ_BUFFER_RECT, count, wait_list, event, blocking},
                        make_buffer_endpoint(buffer, region, origin, row, slice),
                        make_host_endpoint(host, region, host_origin, host_row, host_slice), region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* host_origin, const size_t* extent, size_t row, size_t slice,
                                size_t host_row, size_t host_slice, const void* host, cl_uint count,
                                const cl_event* wait_list, cl_event* event) {
    const size3 region = read_region(extent);
    return enqueue_copy({queue, CL_COMMAND_WRITE_BUFFER_RECT, count, wait_list, event, blocking},
                        make_host_endpoint(host, region, host_origin, host_row, host_slice),
                        make_buffer_endpoint(buffer, region, origin, row, slice), region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* source_origin,
                               const size_t* destination_origin, const size_t* extent, size_t source_row,
                               size_t source_slice, size_t destination_row, size_t destination_slice, cl_uint count,
                               const cl_event* wait_list, cl_event* event) {
    const size3 region = read_region(extent);
    return enqueue_copy(
        {queue, CL_COMMAND_COPY_BUFFER_RECT, count, wait_list, event},
        make_buffer_endpoint(source, region, source_origin, source_row, source_slice),
        make_buffer_endpoint(destination, region, destination_origin, destination_row, destination_slice), region);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint count, const cl_event* wait_list, cl_event* event, cl_int* code) {
    return enqueue_map({queue, CL_COMMAND_MAP_BUFFER, count, wait_list, event, blocking},
                       make_buffer_endpoint(buffer, {size, 1, 1}, offset), flags, code);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* start, cl_uint count,
                               const cl_event* wait_list, cl_event* event) {
    const auto mapping = std::ranges::find(memory->mappings, start, &fake_driver::mapping::start);
    if (mapping == memory->mappings.end()) {
        record_fault("unmap of a pointer that is not mapped");
        return CL_INVALID_VALUE;
    }
    const cl_int code = enqueue({queue, CL_COMMAND_UNMAP_MEM_OBJECT, count, wait_list, event}, {.objects = {memory}});
    if (code != CL_SUCCESS) return code;
    if (mapping->writable_map != nullptr && mapping->writable_map->status < 0)
        record_fault("the unmap of a writable map that failed overwrites the memory");
    memory->mappings.erase(mapping);
    return CL_SUCCESS;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects,
                                  cl_mem_migration_flags /*flags*/, cl_uint count, const cl_event* wait_list,
                                  cl_event* event) {
    if (object_count == 0 || objects == nullptr) return CL_INVALID_VALUE;
    command_payload payload;
    for (cl_mem memory : std::span(objects, object_count)) {
        if (!validate_handle(memory, CL_INVALID_MEM_OBJECT)) return CL_INVALID_MEM_OBJECT;
        payload.objects.emplace_back(memory);
    }
    add_deferred_read(payload, static_cast<const void*>(objects), object_count * sizeof(cl_mem));
    return enqueue({queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, count, wait_list, event}, std::move(payload));
}

} // namespace fake_driver
