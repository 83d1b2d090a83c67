// The description of an image that a shadow image reproduces.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/image_format.hpp>
#include <clx/extras/detail/layer/state/memory_state.hpp>

#include <array>
#include <cstddef>
#include <optional>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct image_layout {
    cl_mem_object_type type = 0;
    cl_mem_flags access_flags = 0;
    cl_channel_order channel_order = 0;
    cl_channel_type channel_type = 0;
    /// As the region of a copy.
    std::array<std::size_t, 3> size{};
    std::size_t pixel_size = 0;

    bool operator==(const image_layout& other) const = default;
};

/// Returns nothing if a copy cannot replace `image`: it shares its memory with another object, has mipmaps or several
/// samples, or has a format of unknown size.
inline std::optional<image_layout> query_image_layout(const memory_region& image) noexcept {
    const info_target target{query_kind::image, image.object};
    if (image.root != image.object || query_or_zero<cl_uint>(target, CL_IMAGE_NUM_MIP_LEVELS) > 1 ||
        query_or_zero<cl_uint>(target, CL_IMAGE_NUM_SAMPLES) > 1)
        return std::nullopt;
    const auto type = query_or_zero<cl_mem_object_type>({query_kind::memory, image.object}, CL_MEM_TYPE);
    image_shape shape;
    if (!discard(query_image_shape(image.object, type, shape, {})) || shape.bytes_per_pixel == 0 ||
        shape.bytes_per_pixel != get_pixel_size(shape.format))
        return std::nullopt;
    return image_layout{type,
                        image.flags & cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY},
                        shape.format.image_channel_order,
                        shape.format.image_channel_data_type,
                        {shape.size.width, shape.size.height, shape.size.depth},
                        shape.bytes_per_pixel};
}

/// Returns null after recording the error in `failed`.
inline owned<cl_mem> create_image(cl_context context, const image_layout& layout, internal_failure& failed) noexcept {
    const cl_image_format format{layout.channel_order, layout.channel_type};
    const cl_image_desc descriptor =
        make_image_descriptor(layout.type, {layout.size[0], layout.size[1], layout.size[2]});
    cl_int code = CL_SUCCESS;
    owned<cl_mem> image(api::clCreateImage(context, layout.access_flags, &format, &descriptor, nullptr, &code));
    failed.record_result(code, "clCreateImage");
    return image;
}

} // namespace detail::layer
CLX_DETAIL_END
