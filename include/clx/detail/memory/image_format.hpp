// The host layout of an image's format and type, and the validation that explains why a driver rejects one.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/base/concepts.hpp>
#include <clx/detail/memory/allocation.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/region.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

/// The traits of a channel type: the scalar that the host stores, and the kind that `read_image` and `fill` use ('f',
/// 'i' or 'u').
struct channel_traits {
    scalar_descriptor storage_type;
    char color;
    bool is_packed;
};

constexpr channel_traits get_channel_traits(cl_channel_type type) noexcept {
    switch (type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8: return {{'u', 1}, 'f', false};
    case CL_SNORM_INT16:
    case CL_UNORM_INT16: return {{'u', 2}, 'f', false};
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555: return {{'u', 2}, 'f', true};
    case CL_UNORM_INT_101010:
    case 0x10E0: return {{'u', 4}, 'f', true}; // CL_UNORM_INT_101010_2
    case CL_SIGNED_INT8: return {{'i', 1}, 'i', false};
    case CL_SIGNED_INT16: return {{'i', 2}, 'i', false};
    case CL_SIGNED_INT32: return {{'i', 4}, 'i', false};
    case CL_UNSIGNED_INT8: return {{'u', 1}, 'u', false};
    case CL_UNSIGNED_INT16: return {{'u', 2}, 'u', false};
    case CL_UNSIGNED_INT32: return {{'u', 4}, 'u', false};
    case CL_HALF_FLOAT: return {{'f', 2}, 'f', false};
    case CL_FLOAT: return {{'f', 4}, 'f', false};
    default: return {{}, 0, false};
    }
}

/// Returns the size in bytes of a pixel of `format`, or 0 for a driver-specific format.
constexpr std::size_t get_pixel_size(const cl_image_format& format) noexcept {
    // From CL_R on: R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA
    // sBGRA ABGR. Drivers disagree on the padded orders.
    constexpr unsigned char channels[] = {1, 1, 2, 2, 3, 4, 4, 4, 1, 1, 0, 0, 0, 1, 0, 3, 0, 4, 4, 4};
    const channel_traits channel = get_channel_traits(format.image_channel_data_type);
    const cl_uint order = format.image_channel_order - CL_R;
    if (channel.is_packed) return channel.storage_type.bytes;
    return order < sizeof channels ? std::size_t{channels[order]} * channel.storage_type.bytes : 0;
}

constexpr unsigned get_image_dimension_count(cl_mem_object_type type) noexcept {
    if (type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return 1;
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 3;
}

/// Appends `format` to `out`: `CL_RGBA/CL_FLOAT`. An unknown constant, such as a vendor's, is in hexadecimal.
void print_image_format(string_builder& out, const cl_image_format& format) noexcept;

struct image_shape {
    cl_image_format format{};
    extent size{0, 0, 0};
    std::size_t bytes_per_pixel = 0;

    /// Validates `image_region` against the image, and resolves each extent of `rest`.
    status clip_region(region& image_region, source_location location) const noexcept;

    /// Sets `out` to the number of host elements of `type` in `box`. An element is a channel, a whole pixel or a byte.
    status count_elements(const host_type& type, const extent& box, std::size_t& out,
                          source_location location) const noexcept;

    /// Checks that `element_count` host elements cover `box` exactly, or with `allows_excess` at least.
    status check_element_count(const host_type& type, const extent& box, std::size_t element_count, bool allows_excess,
                               source_location location) const noexcept;
};

status list_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, array<cl_image_format>& out,
                    source_location location) noexcept;

/// Validates before the creation, because drivers report neither the limit nor the format, and some do not check at
/// all. The context caches the result for each type, access and format.
status check_image(const context& target_context, cl_mem_object_type type, const image_shape& shape, cl_mem_flags flags,
                   source_location location) noexcept;

cl_image_desc make_image_descriptor(cl_mem_object_type type, const extent& size) noexcept;

/// The buffer that an image shares its memory with.
struct backing_buffer {
    host_type element;
    cl_mem raw;
    std::size_t count;
};

/// `row_pitch` counts the buffer's elements, and 0 is for packed rows.
status create_over_buffer(const context& target_context, cl_mem_object_type type, const image_shape& shape,
                          cl_mem_flags flags, const backing_buffer& memory, std::size_t row_pitch, owned<cl_mem>& out,
                          source_location location) noexcept;

status query_image_shape(cl_mem raw, cl_mem_object_type type, image_shape& out, source_location location) noexcept;

template <cl_mem_object_type Type>
struct image_metadata : memory_metadata {
    static constexpr const char* display_name = "image";
    image_shape shape;

    static status read_from_handle(cl_mem raw, image_metadata& out, source_location location) noexcept {
        CLX_DETAIL_TRY(describe_memory(raw, Type, display_name, out, location));
        CLX_DETAIL_TRY(query_image_shape(raw, Type, out.shape, location));
        out.set_layout(0);
        return {};
    }

    /// set_layout() for the new image `raw`. Only the driver knows the size of a pixel of its own formats.
    status read_layout(cl_mem raw, std::size_t row_pitch, source_location location) noexcept {
        CLX_DETAIL_TRY(query_value({query_kind::image, raw}, CL_IMAGE_ELEMENT_SIZE, shape.bytes_per_pixel, location));
        set_layout(row_pitch);
        return {};
    }

    /// Fills in the layout in `view` from `shape`. `row_pitch` counts bytes, and is 0 for rows without padding.
    void set_layout(std::size_t row_pitch) noexcept {
        view.pixel_size = shape.bytes_per_pixel;
        view.row_pitch = row_pitch != 0 ? row_pitch : shape.size.width * shape.bytes_per_pixel;
        view.slice_pitch = view.row_pitch * shape.size.height;
        view.size = view.slice_pitch * shape.size.depth;
    }
};

/// Host memory for an image's pixels.
struct host_pixels {
    host_type type;
    const void* data = nullptr;
    std::size_t count = 0;
};

template <class Range>
host_pixels get_host_pixels(const Range& range) noexcept {
    return {make_host_type<range_element<Range>>(), std::data(range), std::size(range)};
}

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/memory/image_format.ipp>
#endif
