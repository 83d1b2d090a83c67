// The definitions for <clx/detail/memory/image_format.hpp>, which includes this file at its end.
#pragma once

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY void print_image_format(string_builder& out, const cl_image_format& format) noexcept {
    static constexpr const char* orders[] = {
        "R",  "A",   "RG",   "RA",    "RGB",           "RGBA", "BGRA",  "ARGB",  "INTENSITY", "LUMINANCE",
        "Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA",     "ABGR"};
    static constexpr const char* types[] = {
        "SNORM_INT8",       "SNORM_INT16", "UNORM_INT8",   "UNORM_INT16",  "UNORM_SHORT_565",   "UNORM_SHORT_555",
        "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8",     "UNSIGNED_INT16",
        "UNSIGNED_INT32",   "HALF_FLOAT",  "FLOAT",        "UNORM_INT24",  "UNORM_INT_101010_2"};
    const auto print_constant = [&](cl_uint value, cl_uint first, const char* const* names, std::size_t name_count) {
        if (value - first < name_count)
            out.print("CL_%s", names[value - first]);
        else
            out.print("0x%X", value);
    };
    print_constant(format.image_channel_order, CL_R, orders, std::size(orders));
    out.append("/");
    print_constant(format.image_channel_data_type, CL_SNORM_INT8, types, std::size(types));
}

CLX_DETAIL_ENTRY status image_shape::clip_region(region& image_region, source_location location) const noexcept {
    const auto clip_dimension = [](std::size_t image_extent, std::size_t start, std::size_t& count) {
        if (count == rest) count = start < image_extent ? image_extent - start : 0;
        return saturating_add(start, count) <= image_extent;
    };
    const bool fits_x = clip_dimension(size.width, image_region.start.x, image_region.size.width);
    const bool fits_y = clip_dimension(size.height, image_region.start.y, image_region.size.height);
    if (clip_dimension(size.depth, image_region.start.z, image_region.size.depth) && fits_x && fits_y) return {};
    return fail(CL_INVALID_VALUE, location,
                "a region of %zu x %zu x %zu at (%zu, %zu, %zu) exceeds the image size of %zu x %zu x %zu",
                image_region.size.width, image_region.size.height, image_region.size.depth, image_region.start.x,
                image_region.start.y, image_region.start.z, size.width, size.height, size.depth);
}

CLX_DETAIL_ENTRY status image_shape::count_elements(const host_type& type, const extent& box, std::size_t& out,
                                                    source_location location) const noexcept {
    const scalar_descriptor storage_type = get_channel_traits(format.image_channel_data_type).storage_type;
    const bool is_float = type.scalar.kind == 'f';
    const bool is_type_compatible = !type.scalar.is_known() || !storage_type.is_known() || type.scalar.bytes == 1 ||
                                    has_same_representation(storage_type, type.scalar) ||
                                    (!is_float && storage_type.kind != 'f');
    if (bytes_per_pixel != 0 && bytes_per_pixel % type.size == 0 && is_type_compatible) {
        out = saturating_multiply(get_volume(box), bytes_per_pixel / type.size);
        return {};
    }
    string_builder name;
    print_element(name, type);
    string_builder format_name;
    print_image_format(format_name, format);
    return fail(CL_IMAGE_FORMAT_MISMATCH, location,
                "element type %s is incompatible with the image's format %s, whose pixels are %zu bytes of %s",
                name.c_str(), format_name.c_str(), bytes_per_pixel,
                storage_type.kind == 'f' ? "floating-point numbers" : "integers");
}

CLX_DETAIL_ENTRY status image_shape::check_element_count(const host_type& type, const extent& box,
                                                         std::size_t element_count, bool allows_excess,
                                                         source_location location) const noexcept {
    std::size_t required_count = 0;
    CLX_DETAIL_TRY(count_elements(type, box, required_count, location));
    if (element_count == required_count || (allows_excess && element_count > required_count)) return {};
    return fail(CL_INVALID_VALUE, location,
                "%zu x %zu x %zu pixels of %zu bytes require %zu elements of %zu byte%s, but the element count is %zu",
                box.width, box.height, box.depth, bytes_per_pixel, required_count, type.size,
                get_plural_suffix(type.size), element_count);
}

CLX_DETAIL_COLD_ENTRY status list_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                          array<cl_image_format>& out, source_location location) noexcept {
    cl_uint count = 0;
    CLX_DETAIL_CALL(location, clGetSupportedImageFormats, context, flags, type, 0U, nullptr, &count);
    if (!out.allocate(count)) return make_out_of_memory_error(location);
    if (count != 0)
        CLX_DETAIL_CALL(location, clGetSupportedImageFormats, context, flags, type, count, out.data(), nullptr);
    return {};
}

/// Fills in `support.max_size` for `support.type`. Fails if `target_context` lacks images.
CLX_DETAIL_COLD inline status query_image_limits(const context& target_context, image_support& support,
                                                 source_location location) noexcept {
    CLX_DETAIL_TRY(require_feature(target_context, features::images, location));
    const cl_mem_object_type type = support.type;
    const bool is_3d = type == CL_MEM_OBJECT_IMAGE3D;
    const cl_uint width_query = type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
                                : is_3d                              ? CL_DEVICE_IMAGE3D_MAX_WIDTH
                                                                     : CL_DEVICE_IMAGE2D_MAX_WIDTH;
    const cl_uint height_query = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
                                 : is_3d                             ? CL_DEVICE_IMAGE3D_MAX_HEIGHT
                                                                     : CL_DEVICE_IMAGE2D_MAX_HEIGHT;
    const cl_uint depth_query = is_3d ? CL_DEVICE_IMAGE3D_MAX_DEPTH : CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;
    const cl_uint queries[] = {width_query, height_query, depth_query};
    for (const device& context_device : get_context_devices(target_context)) {
        for (unsigned d = 0; d < get_image_dimension_count(type); ++d) {
            std::size_t limit = 0;
            CLX_DETAIL_TRY(query_value({query_kind::device, context_device.get()}, queries[d], limit, location));
            if (limit > support.max_size[d]) support.max_size[d] = limit;
        }
    }
    return {};
}

/// Adds `support` to the context_state::supported_images of `target_context`, or fails if that lacks the format.
CLX_DETAIL_COLD inline status add_image_support(const context& target_context, const image_support& support,
                                                source_location location) noexcept {
    array<cl_image_format> formats;
    CLX_DETAIL_TRY(list_formats(target_context.get(), support.access, support.type, formats, location));
    for (const cl_image_format& format : formats) {
        if (std::memcmp(&format, &support.format, sizeof format) != 0) continue;
        context_state& state = *handle_access::get_metadata(target_context).state;
        const scoped_lock lock(state.image_mutex);
        if (state.supported_images.push(support)) return {};
        state.supported_images = {}; // a failure is permanent otherwise
        return make_out_of_memory_error(location);
    }
    string_builder format_name;
    print_image_format(format_name, support.format);
    return fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, location,
                "the context does not support format %s for this image type and flags; "
                "supported_formats lists the %zu that it supports",
                format_name.c_str(), formats.size());
}

/// Fills in `support.max_size` and returns true, if `state` has an entry with the other members of `support`.
CLX_DETAIL_NOINLINE inline bool find_image_support(context_state& state, image_support& support) noexcept {
    const scoped_lock lock(state.image_mutex);
    for (std::uint32_t i = 0; i < state.supported_images.size(); ++i) {
        const image_support& entry = state.supported_images[i];
        if (entry.type != support.type || entry.access != support.access ||
            std::memcmp(&entry.format, &support.format, sizeof entry.format) != 0)
            continue;
        support = entry;
        return true;
    }
    return false;
}

CLX_DETAIL_COLD_ENTRY status check_image(const context& target_context, cl_mem_object_type type,
                                         const image_shape& shape, cl_mem_flags flags,
                                         source_location location) noexcept {
    if (!target_context) return make_empty_context_error(location);
    const cl_mem_flags access = flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    image_support support{type, access != 0 ? access : CL_MEM_READ_WRITE, shape.format, {1, 1, 1}};
    const bool is_cached = find_image_support(*handle_access::get_metadata(target_context).state, support);
    if (!is_cached) CLX_DETAIL_TRY(query_image_limits(target_context, support, location));
    const extent& size = shape.size;
    const std::size_t (&limits)[3] = support.max_size;
    if (get_volume(size) == 0 || size.width > limits[0] || size.height > limits[1] || size.depth > limits[2])
        return fail(
            CL_INVALID_IMAGE_SIZE, location,
            "size is %zu x %zu x %zu, but must be between 1 x 1 x 1 and this image type's limit of %zu x %zu x %zu",
            size.width, size.height, size.depth, limits[0], limits[1], limits[2]);
    CLX_DETAIL_TRY(check_allocation(target_context, "new image", get_volume(size),
                                    shape.bytes_per_pixel != 0 ? shape.bytes_per_pixel : 1, flags, location));
    return is_cached ? status::ok : add_image_support(target_context, support, location);
}

CLX_DETAIL_COLD_ENTRY cl_image_desc make_image_descriptor(cl_mem_object_type type, const extent& size) noexcept {
    cl_image_desc description{};
    description.image_type = type;
    description.image_width = size.width;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        description.image_array_size = size.height;
    else if (get_image_dimension_count(type) > 1)
        description.image_height = size.height;
    if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) description.image_array_size = size.depth;
    if (type == CL_MEM_OBJECT_IMAGE3D) description.image_depth = size.depth;
    return description;
}

CLX_DETAIL_COLD_ENTRY status query_image_shape(cl_mem raw, cl_mem_object_type type, image_shape& out,
                                               source_location location) noexcept {
    const info_target image{query_kind::image, raw};
    out.size = {1, 1, 1};
    CLX_DETAIL_TRY(query_value(image, CL_IMAGE_FORMAT, out.format, location));
    CLX_DETAIL_TRY(query_value(image, CL_IMAGE_ELEMENT_SIZE, out.bytes_per_pixel, location));
    CLX_DETAIL_TRY(query_value(image, CL_IMAGE_WIDTH, out.size.width, location));
    const cl_uint height = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT;
    const cl_uint depth = type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH;
    if (get_image_dimension_count(type) > 1) CLX_DETAIL_TRY(query_value(image, height, out.size.height, location));
    if (get_image_dimension_count(type) > 2) CLX_DETAIL_TRY(query_value(image, depth, out.size.depth, location));
    return {};
}

CLX_DETAIL_COLD_ENTRY status create_over_buffer(const context& target_context, cl_mem_object_type type,
                                                const image_shape& shape, cl_mem_flags flags,
                                                const backing_buffer& memory, std::size_t row_pitch, owned<cl_mem>& out,
                                                source_location location) noexcept {
    std::size_t row_length = 0;
    CLX_DETAIL_TRY(shape.count_elements(memory.element, {shape.size.width}, row_length, location));
    if (row_pitch == 0) {
        CLX_DETAIL_TRY(shape.check_element_count(memory.element, shape.size, memory.count, true, location));
        row_pitch = row_length;
    }
    const std::size_t elements_per_pixel = row_length / shape.size.width;
    if (row_pitch < row_length || row_pitch % elements_per_pixel != 0 ||
        saturating_multiply(row_pitch, shape.size.height) > memory.count)
        return fail(CL_INVALID_VALUE, location,
                    "row_pitch is %zu elements, but must be a multiple of %zu (one pixel) and at least %zu (one row), "
                    "and %zu rows must fit in the buffer's %zu elements",
                    row_pitch, elements_per_pixel, row_length, shape.size.height, memory.count);
    cl_image_desc description = make_image_descriptor(type, shape.size);
    description.buffer = memory.raw;
    // AMD treats a pitch of 0 as padded rows.
    if (type == CL_MEM_OBJECT_IMAGE2D) description.image_row_pitch = row_pitch * memory.element.size;
    cl_int code = CL_SUCCESS;
    const cl_mem raw = api::clCreateImage(target_context.get(), flags, &shape.format, &description, nullptr, &code);
    if (code == CL_SUCCESS) {
        out.reset(raw);
        return {};
    }
    cl_uint pitch_alignment = 1;
    for (const device& context_device : get_context_devices(target_context)) {
        cl_uint device_alignment = 0;
        if (type == CL_MEM_OBJECT_IMAGE2D)
            get_info({query_kind::device, context_device.get()}, features::images_over_buffers.query,
                     sizeof device_alignment, &device_alignment, nullptr);
        if (device_alignment > pitch_alignment) pitch_alignment = device_alignment;
    }
    const std::size_t pitch_multiple = pitch_alignment * elements_per_pixel;
    if (row_pitch % pitch_multiple == 0) return make_api_error(code, location, "clCreateImage");
    return fail(code, location,
                "row_pitch must be a multiple of %u pixels (CL_DEVICE_IMAGE_PITCH_ALIGNMENT); pad the buffer's rows "
                "and pass a row_pitch of %zu elements, not %zu",
                pitch_alignment, row_pitch + pitch_multiple - (row_pitch % pitch_multiple), row_pitch);
}

} // namespace detail
CLX_DETAIL_END
