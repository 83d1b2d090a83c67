// An image without its compile-time type: the validation of its commands, and its transfers.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/image_calls.hpp>
#include <clx/detail/memory/image_format.hpp>
#include <clx/detail/memory/strided_memory.hpp>

#include <cstddef>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

/// A std::mdspan of the pixels of an image of `Type`, or of their channels or bytes, which may have an index of their
/// own.
template <class View, cl_mem_object_type Type>
concept pixel_view =
    strided_view<View, get_image_dimension_count(Type) + 1> && trivially_copyable<typename View::value_type>;

template <class View, cl_mem_object_type Type>
concept mutable_pixel_view = pixel_view<View, Type> && !std::is_const_v<typename View::element_type>;

/// The contents of a pixel_view.
struct strided_pixels {
    host_type type;
    strided_memory memory;
    bool has_channel_index;

    /// Sets each extent of `size` that is `rest` to that of these pixels, and checks that the others equal theirs.
    status resolve_size(const image_shape& shape, extent& size, source_location location) const noexcept {
        std::size_t elements_per_pixel = 0;
        CLX_DETAIL_TRY(shape.count_elements(type, {1}, elements_per_pixel, location));
        extent box = memory.get_box();
        if (has_channel_index ? memory.extents[0] != elements_per_pixel : box.width % elements_per_pixel != 0)
            return fail(CL_INVALID_VALUE, location,
                        "the mdspan's last extent is %zu, but must be %s%zu, the number of its elements in a pixel",
                        memory.extents[has_channel_index ? 0 : 1], has_channel_index ? "" : "a multiple of ",
                        elements_per_pixel);
        box.width /= elements_per_pixel;
        size = {size.width == rest ? box.width : size.width, size.height == rest ? box.height : size.height,
                size.depth == rest ? box.depth : size.depth};
        if (size == box) return {};
        return fail(CL_INVALID_VALUE, location,
                    "the mdspan has %zu x %zu x %zu pixels (its last extent is along the width), but %zu x %zu x %zu "
                    "are required",
                    box.width, box.height, box.depth, size.width, size.height, size.depth);
    }
};

template <cl_mem_object_type Type, pixel_view<Type> View>
strided_pixels get_strided_pixels(const View& view) noexcept {
    constexpr bool has_channel_index = View::rank() > get_image_dimension_count(Type);
    return {make_host_type<typename View::value_type>(), get_strided_memory(view, has_channel_index),
            has_channel_index};
}

inline extent get_box_extent(const memory_box& side) noexcept {
    return {side.box.size[0], side.box.size[1], side.box.size[2]};
}

struct image_memory {
    cl_mem_object_type type;
    cl_mem object;
    const memory_metadata* metadata;
    const image_shape* shape;

    /// Validates `image_region` for a command on `target`, and fills in `side`, an operation's `from` or `to`.
    status prepare_side(const submission& target, region image_region, memory_box& side) const noexcept {
        CLX_DETAIL_TRY(check_use(target, metadata->context, "image"));
        CLX_DETAIL_TRY(shape->clip_region(image_region, target.where()));
        side.object = object;
        side.view = &metadata->view;
        side.box = {{image_region.size.width, image_region.size.height, image_region.size.depth},
                    {image_region.start.x, image_region.start.y, image_region.start.z},
                    0,
                    0};
        return {};
    }

    /// Reads `image_region` into `host` if `is_read`, and otherwise writes it from there.
    status transfer(const submission& target, completion_mode mode, const host_pixels& host, bool is_read,
                    const region& image_region) const noexcept {
        memory_box image_box;
        CLX_DETAIL_TRY(prepare_side(target, image_region, image_box));
        CLX_DETAIL_TRY(
            shape->check_element_count(host.type, get_box_extent(image_box), host.count, false, target.where()));
        return submit_transfer(target, mode, image_box,
                               make_linear_box(nullptr, host.data, 0, host.count * host.type.size), is_read);
    }

    /// The same for strided memory, which also gives `image_region` the extents that are `rest`. It blocks.
    status transfer(const submission& target, const strided_pixels& host, bool is_read,
                    region image_region) const noexcept {
        memory_box image_box;
        CLX_DETAIL_TRY(check_use(target, metadata->context, "image"));
        CLX_DETAIL_TRY(host.resolve_size(*shape, image_region.size, target.where()));
        CLX_DETAIL_TRY(prepare_side(target, image_region, image_box));
        const std::size_t size = host.type.size;
        // The layers of a 1-D array are rows here, but slices in the specification.
        const auto accepts_padding = [&](const pitched_memory& rows) {
            return type != CL_MEM_OBJECT_IMAGE1D_ARRAY && rows.row_pitch * size % shape->bytes_per_pixel == 0;
        };
        return transfer_strided(host.memory, is_read, target.where(), accepts_padding, [&](const pitched_memory& rows) {
            memory_box host_box = make_linear_box(nullptr, rows.data, 0, get_volume(rows.box) * size);
            if (!rows.is_packed()) host_box.box = rows.get_byte_rect(size);
            return submit_transfer(target, is_read ? blocking_read : blocking, image_box, host_box, is_read);
        });
    }

private:
    static status submit_transfer(const submission& target, completion_mode mode, const memory_box& image_box,
                                  const memory_box& host_box, bool is_read) noexcept {
        if (is_read) return submit(target, {CL_COMMAND_READ_IMAGE, &image_calls::read, image_box, host_box}, mode);
        return submit(target, {CL_COMMAND_WRITE_IMAGE, &image_calls::write, host_box, image_box}, mode);
    }
};

} // namespace detail
CLX_DETAIL_END
