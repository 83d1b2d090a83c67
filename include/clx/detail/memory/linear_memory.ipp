// The definitions for <clx/detail/memory/linear_memory.hpp>, which includes this file at its end.
#pragma once

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_ENTRY status check_span(const char* action, const char* display_name, std::size_t size, std::size_t offset,
                                   std::size_t& count, source_location location) noexcept {
    if (count == rest) count = offset < size ? size - offset : 0;
    if (offset <= size && count <= size - offset) return {};
    return fail(CL_INVALID_VALUE, location,
                "%s of %zu element%s at offset %zu goes past the end of the %s, which has %zu", action, count,
                get_plural_suffix(count), offset, display_name, size);
}

CLX_DETAIL_ENTRY status check_rect(const char* display_name, std::size_t count, std::size_t element_size,
                                   const extent& size, const rect_layout& layout, byte_rect& out,
                                   source_location location) noexcept {
    if (get_volume(size) == 0) return {};
    // A start within a row implies rows that are longer than the box's, and likewise for slices.
    const bool has_rows = size.height > 1 || layout.start.y != 0;
    const bool has_slices = size.depth > 1 || layout.start.z != 0;
    const bool lacks_row_pitch =
        layout.row_pitch == 0 && layout.start.x != 0 && (has_rows || (has_slices && layout.slice_pitch == 0));
    if (lacks_row_pitch || (layout.slice_pitch == 0 && layout.start.y != 0 && has_slices))
        return fail(
            CL_INVALID_VALUE, location,
            "the %s's %s_pitch is 0, but must be set for a box of %zu x %zu x %zu that starts at (%zu, %zu, %zu)",
            display_name, lacks_row_pitch ? "row" : "slice", size.width, size.height, size.depth, layout.start.x,
            layout.start.y, layout.start.z);
    const std::size_t row_pitch = layout.row_pitch != 0 ? layout.row_pitch : size.width;
    const std::size_t slice_pitch =
        layout.slice_pitch != 0 ? layout.slice_pitch : saturating_multiply(row_pitch, size.height);
    if (row_pitch < size.width || slice_pitch < saturating_multiply(row_pitch, size.height) ||
        slice_pitch % row_pitch != 0)
        return fail(CL_INVALID_VALUE, location,
                    "a box of %zu x %zu x %zu does not fit the %s's row pitch of %zu and slice pitch of %zu (whole "
                    "rows)",
                    size.width, size.height, size.depth, display_name, row_pitch, slice_pitch);
    const origin& start = layout.start;
    const std::size_t end =
        saturating_add(saturating_add(saturating_multiply(saturating_add(start.z, size.depth - 1), slice_pitch),
                                      saturating_multiply(saturating_add(start.y, size.height - 1), row_pitch)),
                       saturating_add(start.x, size.width));
    if (end > count || saturating_multiply(slice_pitch, element_size) == rest)
        return fail(CL_INVALID_VALUE, location,
                    "a box of %zu x %zu x %zu at (%zu, %zu, %zu) with a row pitch of %zu needs %zu elements, but the "
                    "%s has %zu",
                    size.width, size.height, size.depth, start.x, start.y, start.z, row_pitch, end, display_name,
                    count);
    out = {{size.width * element_size, size.height, size.depth},
           {start.x * element_size, start.y, start.z},
           row_pitch * element_size,
           slice_pitch * element_size};
    return {};
}

CLX_DETAIL_ENTRY status linear_memory::check_range(const submission& target, const char* action, std::size_t offset,
                                                   std::size_t& length) const noexcept {
    CLX_DETAIL_TRY(check_use(target, context, object_name));
    return check_span(action, object_name, count, offset, length, target.where());
}

CLX_DETAIL_ENTRY memory_box linear_memory::get_box(std::size_t offset, std::size_t length) const noexcept {
    if (svm == nullptr) return make_linear_box(object, nullptr, offset * element_size, length * element_size, view);
    memory_box box = make_linear_box(nullptr, svm->get_address(offset * element_size), 0, length * element_size);
    box.block = &*svm->block;
    return box;
}

CLX_DETAIL_ENTRY status download(const submission& target, completion_mode mode, const linear_memory& memory,
                                 enqueue_function read, void* out, std::size_t offset, std::size_t count) noexcept {
    CLX_DETAIL_TRY(memory.check_range(target, "a read", offset, count));
    const memory_box host = make_linear_box(nullptr, out, 0, count * memory.element_size);
    return submit(target, {CL_COMMAND_READ_BUFFER, read, memory.get_box(offset, count), host}, mode);
}

CLX_DETAIL_ENTRY status upload(const submission& target, completion_mode mode, const linear_memory& memory,
                               enqueue_function write, const void* values, std::size_t offset,
                               std::size_t count) noexcept {
    CLX_DETAIL_TRY(memory.check_range(target, "a write", offset, count));
    const memory_box host = make_linear_box(nullptr, values, 0, count * memory.element_size);
    return submit(target, {CL_COMMAND_WRITE_BUFFER, write, host, memory.get_box(offset, count)}, mode);
}

} // namespace detail
CLX_DETAIL_END
