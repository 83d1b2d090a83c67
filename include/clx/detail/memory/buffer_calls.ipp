// The definitions for <clx/detail/memory/buffer_calls.hpp>, which includes this file at its end.
#pragma once

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY status query_slice_alignments(cl_context context, slice_alignments& out,
                                                    source_location location) noexcept {
    array<cl_device_id> devices;
    CLX_DETAIL_TRY(query_array({query_kind::context, context}, CL_CONTEXT_DEVICES, devices, location));
    for (const cl_device_id device_id : devices) {
        cl_uint bits = 0;
        CLX_DETAIL_TRY(query_value({query_kind::device, device_id}, CL_DEVICE_MEM_BASE_ADDR_ALIGN, bits, location));
        if (bits / 8 < out.minimum) out.minimum = bits / 8;
        if (bits / 8 > out.maximum) out.maximum = bits / 8;
    }
    return {};
}

/// A sub-buffer's `start` must satisfy the alignment of at least one device of the context. Some drivers accept a
/// misaligned one.
inline status check_alignment(const linear_memory& source_memory, std::size_t start,
                              source_location location) noexcept {
    counter& cached_alignment = source_memory.view->allocation->slice_alignment;
    if (cached_alignment.load() == 0) {
        slice_alignments alignments;
        CLX_DETAIL_TRY(query_slice_alignments(source_memory.context, alignments, location));
        cached_alignment.exchange(static_cast<atomic_word>(alignments.minimum));
    }
    const auto alignment = static_cast<std::size_t>(cached_alignment.load());
    if (alignment == 0 || start % alignment == 0) return {};
    const std::size_t element_size = source_memory.element_size;
    const std::size_t granularity = get_slice_granularity(alignment, element_size);
    return fail(CL_MISALIGNED_SUB_BUFFER_OFFSET, location,
                "a slice must start at a multiple of %zu bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN), which is %zu "
                "element%s, but this one starts at element %zu",
                alignment, granularity, get_plural_suffix(granularity), start / element_size);
}

CLX_DETAIL_COLD_ENTRY status create_buffer(const context& target_context, const buffer_request& request,
                                           owned<cl_mem>& out, memory_metadata& metadata,
                                           source_location location) noexcept {
    CLX_DETAIL_TRY(request.validate(target_context, location));
    // `create(context, count, 0)` resembles a vector's constructor. Zeroing is correct whether 0 means flags or a
    // value.
    if (request.flags == 0 && request.host_pointer_flag == 0) {
        void* const zeros = std::calloc(request.get_byte_count(), 1);
        if (zeros == nullptr) return make_out_of_memory_error(location);
        const buffer_request zeroed{request.count, request.element_size, 0, CL_MEM_COPY_HOST_PTR, zeros};
        const status create_status = create_buffer(target_context, zeroed, out, metadata, location);
        std::free(zeros);
        return create_status;
    }
    CLX_DETAIL_TRY(init_memory_metadata(target_context.get(), request.get_effective_flags(), request.get_host_pointer(),
                                        request.count * request.element_size, metadata, location));
    if (request.host_pointer_flag == CL_MEM_USE_HOST_PTR) CLX_DETAIL_TRY(track_borrowed_memory(metadata, location));
    cl_int code = CL_SUCCESS;
    const cl_mem raw = api::clCreateBuffer(target_context.get(), request.get_effective_flags(),
                                           request.get_byte_count(), request.get_host_pointer(), &code);
    if (code == CL_INVALID_VALUE)
        return fail(code, location, "clCreateBuffer rejected flags 0x%llX%s",
                    static_cast<unsigned long long>(request.flags), flags_order_hint);
    if (code != CL_SUCCESS) return make_api_error(code, location, "clCreateBuffer");
    out.reset(raw);
    metadata.view.allocation->set_root(raw);
    return {};
}

CLX_DETAIL_COLD_ENTRY status count_elements(cl_mem raw, std::size_t element_size, std::size_t& count,
                                            source_location location) noexcept {
    std::size_t byte_count = 0;
    CLX_DETAIL_TRY(query_value({query_kind::memory, raw}, CL_MEM_SIZE, byte_count, location));
    count = byte_count / element_size;
    if (byte_count % element_size == 0 || byte_count == empty_allocation_size) return {};
    return fail(CL_INVALID_BUFFER_SIZE, location,
                "the raw buffer's %zu bytes are not a whole number of %zu-byte elements", byte_count, element_size);
}

CLX_DETAIL_ENTRY status create_slice(const linear_memory& source_memory, std::size_t offset, std::size_t count,
                                     cl_mem_flags flags, owned<cl_mem>& out, owned<cl_mem>& parent,
                                     source_location location) noexcept {
    if (count == 0) {
        CLX_DETAIL_CREATE(out, location, clCreateBuffer, source_memory.context, flags, empty_allocation_size, nullptr);
        return {};
    }
    // OpenCL has no sub-buffer of a sub-buffer, so such a slice is created from the root, with the source's flags.
    cl_mem root = nullptr;
    cl_buffer_region sub_region{0, count * source_memory.element_size};
    CLX_DETAIL_TRY(
        query_value({query_kind::memory, source_memory.object}, CL_MEM_ASSOCIATED_MEMOBJECT, root, location));
    if (root != nullptr) {
        CLX_DETAIL_TRY(
            query_value({query_kind::memory, source_memory.object}, CL_MEM_OFFSET, sub_region.origin, location));
        if (flags == 0)
            CLX_DETAIL_TRY(query_value({query_kind::memory, source_memory.object}, CL_MEM_FLAGS, flags, location));
        flags &= ~(host_pointer_flags | CL_MEM_ALLOC_HOST_PTR);
    }
    sub_region.origin += offset * source_memory.element_size;
    CLX_DETAIL_TRY(check_alignment(source_memory, sub_region.origin, location));
    CLX_DETAIL_TRY(parent.retain(root != nullptr ? root : source_memory.object, location));
    CLX_DETAIL_CREATE(out, location, clCreateSubBuffer, parent.get(), flags,
                      cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &sub_region);
    return {};
}

CLX_DETAIL_ENTRY status buffer_calls::read(command& cmd, const operation& op) noexcept {
    const cl_bool blocking_flag = cmd.take_blocking_flag();
    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueReadBuffer, op.from.object, blocking_flag, op.from.box.start[0],
                              op.from.box.size[0], const_cast<void*>(op.to.address));
}

CLX_DETAIL_ENTRY status buffer_calls::write(command& cmd, const operation& op) noexcept {
    const cl_bool blocking_flag = cmd.take_blocking_flag();
    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueWriteBuffer, op.to.object, blocking_flag, op.to.box.start[0],
                              op.to.box.size[0], op.from.address);
}

CLX_DETAIL_ENTRY status buffer_calls::copy(command& cmd, const operation& op) noexcept {
    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueCopyBuffer, op.from.object, op.to.object, op.from.box.start[0],
                              op.to.box.start[0], op.to.box.size[0]);
}

CLX_DETAIL_ENTRY status buffer_calls::fill(command& cmd, const operation& op) noexcept {
    const byte_rect& to = op.to.box;
    if (cmd.get_queue_metadata().state->device->quirks.fill_needs_event) cmd.require_event();
    if (is_within_fill_limit(op.pattern_size, to.start[0] + to.size[0]))
        return CLX_DETAIL_ENQUEUE(cmd, clEnqueueFillBuffer, op.to.object, op.pattern, op.pattern_size, to.start[0],
                                  to.size[0]);
    // The offset exceeds the limit of NVIDIA's fill (see is_within_fill_limit). fill_elements requests only one pattern
    // in this case, which is copied from a temporary buffer.
    cl_int code = CL_SUCCESS;
    const owned<cl_mem> pattern_buffer(api::clCreateBuffer(cmd.get_queue_metadata().context,
                                                           cl_mem_flags{CL_MEM_COPY_HOST_PTR}, op.pattern_size,
                                                           const_cast<void*>(op.pattern), &code));
    if (code != CL_SUCCESS) return cmd.finish_part(code, "clCreateBuffer");
    return copy(cmd, {.from = make_linear_box(pattern_buffer.get(), nullptr, 0, op.pattern_size), .to = op.to});
}

CLX_DETAIL_ENTRY status buffer_calls::read_rect(command& cmd, const operation& op) noexcept {
    const byte_rect& device_rect = op.from.box;
    const byte_rect& host_rect = op.to.box;
    const cl_bool blocking_flag = cmd.take_blocking_flag();
    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueReadBufferRect, op.from.object, blocking_flag, device_rect.start,
                              host_rect.start, device_rect.size, device_rect.row_pitch, device_rect.slice_pitch,
                              host_rect.row_pitch, host_rect.slice_pitch, const_cast<void*>(op.to.address));
}

CLX_DETAIL_ENTRY status buffer_calls::write_rect(command& cmd, const operation& op) noexcept {
    const byte_rect& device_rect = op.to.box;
    const byte_rect& host_rect = op.from.box;
    const cl_bool blocking_flag = cmd.take_blocking_flag();
    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueWriteBufferRect, op.to.object, blocking_flag, device_rect.start,
                              host_rect.start, device_rect.size, device_rect.row_pitch, device_rect.slice_pitch,
                              host_rect.row_pitch, host_rect.slice_pitch, op.from.address);
}

CLX_DETAIL_ENTRY status buffer_calls::copy_rect(command& cmd, const operation& op) noexcept {
    const byte_rect& from = op.from.box;
    const byte_rect& to = op.to.box;
    return CLX_DETAIL_ENQUEUE(cmd, clEnqueueCopyBufferRect, op.from.object, op.to.object, from.start, to.start,
                              from.size, from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch);
}

CLX_DETAIL_ENTRY status buffer_calls::map(command& cmd, mapping_state& state) noexcept {
    cl_int code = CL_SUCCESS;
    const cl_bool blocking_flag = cmd.take_blocking_flag();
    void* const pointer = api::clEnqueueMapBuffer(cmd.get_raw_queue(), state.box.object, blocking_flag, state.flags,
                                                  state.box.box.start[0], state.box.box.size[0], cmd.get_wait_count(),
                                                  cmd.get_waits(), cmd.get_event_output(), &code);
    return finish_map(cmd, pointer, code, "clEnqueueMapBuffer", state);
}

} // namespace detail
CLX_DETAIL_END
