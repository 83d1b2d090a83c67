/// \file
/// Images of every type.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/detail/memory/image_memory.hpp>
#include <clx/memory.hpp>
#include <clx/pending.hpp>
#include <clx/pixels.hpp>
#include <clx/region.hpp>

#include <span>
#include <type_traits>
#include <vector>

CLX_DETAIL_BEGIN

/// An image of one `CL_MEM_OBJECT_IMAGE*` type; see clx::image2d and the other aliases. The layers of an array are
/// its last dimension. The type and the size of host memory are checked against the format.
template <cl_mem_object_type Type>
class image : public memory_object<image<Type>, detail::image_metadata<Type>>,
              public queryable<image<Type>, detail::query_kind::memory, detail::query_kind::image> {
    static_assert(Type >= CL_MEM_OBJECT_IMAGE2D && Type <= CL_MEM_OBJECT_IMAGE1D_BUFFER,
                  "clx: an image's type is one of the CL_MEM_OBJECT_IMAGE* constants");
    using calls = detail::image_calls;

public:
    /// An empty image.
    image() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(image, share())

    /// Returns the formats that `target_context` supports for this image type and `flags` (clGetSupportedImageFormats).
    template <std::same_as<cl_image_format> Format = cl_image_format>
    static result<std::vector<Format>> supported_formats(const context& target_context,
                                                         cl_mem_flags flags = CL_MEM_READ_WRITE,
                                                         source_location location = source_location::current()) {
        detail::array<cl_image_format> queried_formats;
        std::vector<Format> formats;
        CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::images, location));
        CLX_DETAIL_TRY(detail::list_formats(target_context.get(), flags, Type, queried_formats, location));
        CLX_DETAIL_TRY(detail::allocate_elements(formats, queried_formats.size(), location));
        for (std::size_t i = 0; i < queried_formats.size(); ++i) formats[i] = queried_formats[i];
        return formats;
    }

    /// Creates an uninitialized image of `format` and `size` in `target_context`, with `flags` (clCreateImage).
    static result<image> create(const context& target_context, cl_image_format format, const extent& size,
                                cl_mem_flags flags = CL_MEM_READ_WRITE,
                                source_location location = source_location::current()) {
        return create_from_host(target_context, format, size, flags, 0, {}, location);
    }
    /// Creates an image of `format` and `size` in `target_context`, with `flags`, from a copy of `values`.
    template <pixel_range Range>
    static result<image> create(const context& target_context, cl_image_format format, const extent& size,
                                Range&& values, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                source_location location = source_location::current()) {
        return create_from_host(target_context, format, size, flags, CL_MEM_COPY_HOST_PTR,
                                detail::get_host_pixels(values), location);
    }
    /// The same from a copy of `values`, a `std::mdspan` of exactly that `size`, which is indexed as for read().
    template <detail::pixel_view<Type> View>
    static result<image> create(const context& target_context, cl_image_format format, extent size, const View& values,
                                cl_mem_flags flags = CL_MEM_READ_WRITE,
                                source_location location = source_location::current()) {
        const detail::strided_pixels host = detail::get_strided_pixels<Type>(values);
        result<image> new_image;
        CLX_DETAIL_TRY(host.resolve_size({format, size, detail::get_pixel_size(format)}, size, location));
        // With a row pitch, a driver may also read the padding after the last row.
        const auto accepts_padding = [](const detail::pitched_memory&) { return false; };
        CLX_DETAIL_TRY(detail::transfer_strided(
            host.memory, false, location, accepts_padding, [&](const detail::pitched_memory& rows) {
                new_image = create_from_host(target_context, format, size, flags, CL_MEM_COPY_HOST_PTR,
                                             {host.type, rows.data, detail::get_volume(rows.box)}, location);
                return detail::status::ok;
            }));
        return new_image;
    }
    /// Creates an image of `format` and `size` in `target_context`, with `flags` and the name-value pairs in
    /// `properties` (clCreateImageWithProperties, OpenCL 3.0).
    static result<image> create(const context& target_context, cl_image_format format, const extent& size,
                                cl_mem_flags flags, list_view<cl_ulong> properties,
                                source_location location = source_location::current()) {
        image new_image;
        detail::array<cl_ulong> property_list;
        CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::memory_properties, location));
        CLX_DETAIL_TRY(new_image.validate_shape(target_context, format, size, flags, 0, false, location));
        if (!detail::make_terminated_list(properties, property_list)) return detail::make_out_of_memory_error(location);
        const cl_image_desc description = detail::make_image_descriptor(Type, size);
        CLX_DETAIL_CREATE(new_image.raw_, location, clCreateImageWithProperties, target_context.get(),
                          property_list.data(), flags, &format, &description, nullptr);
        CLX_DETAIL_TRY(
            detail::init_memory_metadata(target_context.get(), flags, nullptr, 0, new_image.metadata_, location));
        new_image.metadata_.view.allocation->set_root(new_image.raw_.get());
        CLX_DETAIL_TRY(new_image.metadata_.read_layout(new_image.raw_.get(), 0, location));
        return new_image;
    }
    /// Creates an image of `format` and `size` in `target_context`, with `flags`, that uses `memory` as its storage.
    /// The lifetime rules of buffer::create_borrowed apply.
    template <mutable_pixel_range Range>
    static result<image> create_borrowed(const context& target_context, cl_image_format format, const extent& size,
                                         Range&& memory, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                         source_location location = source_location::current()) {
        const borrowed_span<detail::range_element<Range>> borrowed = std::forward<Range>(memory);
        return create_from_host(target_context, format, size, flags, CL_MEM_USE_HOST_PTR,
                                detail::get_host_pixels(borrowed), location);
    }
    /// Creates a clx::image1d_buffer, or if the device supports it a clx::image2d, of `format` and `size` in
    /// `target_context`. It shares the storage of `memory` and keeps it alive. If `flags` is 0, the flags are
    /// inherited.
    template <element T>
        requires(Type == CL_MEM_OBJECT_IMAGE1D_BUFFER || Type == CL_MEM_OBJECT_IMAGE2D)
    static result<image> create(const context& target_context, cl_image_format format, const extent& size,
                                const buffer<T>& memory, cl_mem_flags flags = 0,
                                source_location location = source_location::current()) {
        return create(target_context, format, size, memory, flags, 0, location);
    }
    /// As above, with rows that are `row_pitch` elements of `memory` apart, or packed if that is 0. A device may need a
    /// multiple of `CL_DEVICE_IMAGE_PITCH_ALIGNMENT` pixels, and the error then names the pitch.
    template <element T>
        requires(Type == CL_MEM_OBJECT_IMAGE1D_BUFFER || Type == CL_MEM_OBJECT_IMAGE2D)
    static result<image> create(const context& target_context, cl_image_format format, const extent& size,
                                const buffer<T>& memory, cl_mem_flags flags, std::size_t row_pitch,
                                source_location location = source_location::current()) {
        if (!memory) return detail::make_empty_handle_error(CL_INVALID_MEM_OBJECT, location, "buffer");
        if (target_context && detail::handle_access::get_metadata(memory).context != target_context.get())
            return detail::fail(CL_INVALID_CONTEXT, location, "the buffer belongs to another context");
        if constexpr (Type == CL_MEM_OBJECT_IMAGE2D)
            CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::images_over_buffers, location));
        image new_image;
        CLX_DETAIL_TRY(new_image.validate_shape(target_context, format, size, flags, 0, true, location));
        CLX_DETAIL_TRY(detail::create_over_buffer(target_context, Type, new_image.get_shape(), flags,
                                                  {detail::make_host_type<T>(), memory.get(), memory.size()}, row_pitch,
                                                  new_image.raw_, location));
        detail::init_view_metadata(detail::handle_access::get_metadata(memory), 0, 0, flags, new_image.metadata_);
        CLX_DETAIL_TRY(new_image.metadata_.read_layout(new_image.raw_.get(), row_pitch * sizeof(T), location));
        return new_image;
    }

    /// The size in pixels. A dimension that the type lacks is 1.
    [[nodiscard]] extent size() const noexcept { return get_shape().size; }

    /// Reads `image_region` on `target` as elements of type `T`, and blocks (clEnqueueReadImage).
    template <element T>
    [[nodiscard]] result<std::vector<T>> read(submission target, const region& image_region = {}) const {
        std::vector<T> values;
        CLX_DETAIL_TRY(read_into(target, detail::blocking_read, values, image_region));
        return values;
    }
    /// Reads `image_region` on `target` into `out`, which has exactly its size, and blocks.
    template <mutable_pixel_range Range>
    result<void> read(submission target, Range&& out, const region& image_region = {}) const {
        return get_memory().transfer(target, detail::blocking_read, detail::get_host_pixels(out), true, image_region);
    }
    /// Writes `image_region` on `target` from `values`, which has exactly its size, and blocks (clEnqueueWriteImage).
    template <pixel_range Range>
    result<void> write(submission target, Range&& values, const region& image_region = {}) const {
        return get_memory().transfer(target, detail::blocking, detail::get_host_pixels(values), false, image_region);
    }

    /// Reads `image_region` on `target` into `out`, and blocks. `out` is a `std::mdspan` with any strides, indexed
    /// `[z, y, x]`; one more index than the image has dimensions selects the channel. It supplies each extent of
    /// `image_region` that is clx::rest.
    template <detail::mutable_pixel_view<Type> View>
    result<void> read(submission target, const View& out, const region& image_region) const {
        return get_memory().transfer(target, detail::get_strided_pixels<Type>(out), true, image_region);
    }
    /// Reads the whole image on `target` into the `std::mdspan` `out`, which has exactly its size, and blocks.
    template <detail::mutable_pixel_view<Type> View>
    result<void> read(submission target, const View& out) const {
        return read(target.forward(), out, {.size = size()});
    }
    /// Writes `image_region` on `target` from `values`, a `std::mdspan` as for read(), and blocks.
    template <detail::pixel_view<Type> View>
    result<void> write(submission target, const View& values, const region& image_region) const {
        return get_memory().transfer(target, detail::get_strided_pixels<Type>(values), false, image_region);
    }
    /// Writes the whole image on `target` from the `std::mdspan` `values`, which has exactly its size, and blocks.
    template <detail::pixel_view<Type> View>
    result<void> write(submission target, const View& values) const {
        return write(target.forward(), values, {.size = size()});
    }

    /// Enqueues on `target` a read of `image_region` into a vector that the clx::pending owns.
    template <element T>
    [[nodiscard]] result<pending<std::vector<T>>> read_async(submission target, const region& image_region = {}) const {
        event transfer_event;
        std::vector<T> values;
        CLX_DETAIL_TRY(read_into(target, {.pending = &transfer_event}, values, image_region));
        return pending<std::vector<T>>(std::move(values), std::move(transfer_event));
    }
    /// Enqueues on `target` a write of `values` to `image_region`. The clx::pending then owns the vector. On an error
    /// `values` is not moved from.
    template <element T>
    [[nodiscard]] result<pending<std::vector<T>>> write_async(submission target, std::vector<T>&& values,
                                                              const region& image_region = {}) const {
        event transfer_event;
        CLX_DETAIL_TRY(get_memory().transfer(target, {.pending = &transfer_event}, detail::get_host_pixels(values),
                                             false, image_region));
        return pending<std::vector<T>>(std::move(values), std::move(transfer_event));
    }

    /// Enqueues on `target` a read of `image_region` into `out`, which the caller must keep alive and not access until
    /// the command has ended.
    template <mutable_pixel_range Range>
    result<void> read_borrowed(submission target, Range&& out, const region& image_region = {}) const {
        const borrowed_span<detail::range_element<Range>> borrowed = std::forward<Range>(out);
        return get_memory().transfer(target, {}, detail::get_host_pixels(borrowed), true, image_region);
    }
    /// Enqueues on `target` a write of `values` to `image_region`. The caller must keep `values` alive and unmodified
    /// until the command has ended.
    template <pixel_range Range>
    result<void> write_borrowed(submission target, Range&& values, const region& image_region = {}) const {
        const borrowed_span<const detail::range_element<Range>> borrowed = std::forward<Range>(values);
        return get_memory().transfer(target, {}, detail::get_host_pixels(borrowed), false, image_region);
    }

    /// Enqueues on `target` a fill of `image_region` with `color` (clEnqueueFillImage): a `cl_int4` or `cl_uint4` for
    /// an unnormalized integer format, and a `cl_float4` for any other.
    template <class Color>
        requires(std::same_as<Color, cl_float4> || std::same_as<Color, cl_int4> || std::same_as<Color, cl_uint4>)
    result<void> fill(submission target, const Color& color, const region& image_region = {}) const {
        detail::operation op{
            .kind = CL_COMMAND_FILL_IMAGE, .enqueue = &calls::fill, .pattern = &color, .pattern_size = sizeof color};
        CLX_DETAIL_TRY(get_memory().prepare_side(target, image_region, op.to));
        const char color_kind = detail::get_channel_traits(get_shape().format.image_channel_data_type).color;
        if (color_kind != 0 && (color_kind == 'f') != std::is_same_v<Color, cl_float4>)
            return detail::fail(CL_IMAGE_FORMAT_MISMATCH, target.where(), "the image's format requires color to be %s",
                                color_kind == 'f' ? "a cl_float4" : "a cl_int4 or cl_uint4");
        return detail::submit(target, op);
    }

    /// Enqueues on `target` a copy of `image_region` to `start` in `destination`, which has the same format
    /// (clEnqueueCopyImage).
    template <cl_mem_object_type Other>
    result<void> copy_to(submission target, const image<Other>& destination, const region& image_region = {},
                         const origin& start = {}) const {
        detail::operation op{CL_COMMAND_COPY_IMAGE, &calls::copy};
        CLX_DETAIL_TRY(get_memory().prepare_side(target, image_region, op.from));
        CLX_DETAIL_TRY(destination.get_memory().prepare_side(target, {start, detail::get_box_extent(op.from)}, op.to));
        if (std::memcmp(&get_shape().format, &destination.get_shape().format, sizeof(cl_image_format)) != 0)
            return detail::make_api_error(CL_IMAGE_FORMAT_MISMATCH, target.where(), "the copy");
        return detail::submit(target, op);
    }
    /// Enqueues on `target` a copy of `image_region` to `offset` in `destination` (clEnqueueCopyImageToBuffer).
    template <element T>
    result<void> copy_to(submission target, const buffer<T>& destination, const region& image_region = {},
                         std::size_t offset = 0) const {
        detail::operation op{CL_COMMAND_COPY_IMAGE_TO_BUFFER, &calls::copy_to_buffer};
        CLX_DETAIL_TRY(get_memory().prepare_side(target, image_region, op.from));
        CLX_DETAIL_TRY(prepare_buffer_side(target, detail::get_box_extent(op.from), destination, offset, op.to));
        return detail::submit(target, op);
    }
    /// Enqueues on `target` a copy from `offset` in `source_buffer` to `image_region` (clEnqueueCopyBufferToImage).
    template <element T>
    result<void> copy_from(submission target, const buffer<T>& source_buffer, const region& image_region = {},
                           std::size_t offset = 0) const {
        detail::operation op{CL_COMMAND_COPY_BUFFER_TO_IMAGE, &calls::copy_from_buffer};
        CLX_DETAIL_TRY(get_memory().prepare_side(target, image_region, op.to));
        CLX_DETAIL_TRY(prepare_buffer_side(target, detail::get_box_extent(op.to), source_buffer, offset, op.from));
        return detail::submit(target, op);
    }

    /// Maps `image_region` on `target` with `flags` for the lifetime of the mapping, and blocks (clEnqueueMapImage).
    template <element T>
    [[nodiscard]] result<image_mapping<T>> map(submission target, cl_map_flags flags = CL_MAP_READ | CL_MAP_WRITE,
                                               const region& image_region = {}) const {
        image_mapping<T> new_mapping;
        detail::mapping_metadata& metadata = detail::handle_access::get_metadata(static_cast<mapping<T>&>(new_mapping));
        if (!metadata.state.create()) return detail::make_out_of_memory_error(target.where());
        detail::mapping_state& state = *metadata.state;
        std::size_t row_length = 0;
        CLX_DETAIL_TRY(get_memory().prepare_side(target, image_region, state.box));
        const extent box = detail::get_box_extent(state.box);
        CLX_DETAIL_TRY(
            get_shape().count_elements(detail::make_host_type<T>(), {box.width}, row_length, target.where()));
        state.flags = flags;
        state.element_size = sizeof(T);
        CLX_DETAIL_TRY(detail::map(target, &calls::map, state));
        if (state.pointer == nullptr) return new_mapping;
        const bool has_layer_rows = Type == CL_MEM_OBJECT_IMAGE1D_ARRAY && state.slice_pitch != 0;
        new_mapping.row_pitch_ = (has_layer_rows ? state.slice_pitch : state.row_pitch) / sizeof(T);
        new_mapping.slice_pitch_ = detail::get_image_dimension_count(Type) == 3 ? state.slice_pitch / sizeof(T) : 0;
        state.count =
            ((box.depth - 1) * new_mapping.slice_pitch_) + ((box.height - 1) * new_mapping.row_pitch_) + row_length;
        detail::register_mapping(metadata);
        return new_mapping;
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    template <detail::pointer_to_host Pointer, class... Rest>
    static result<image> create(const context&, cl_image_format, const extent&, const Pointer&,
                                const Rest&...) = CLX_DETAIL_DELETE(CLX_DETAIL_HOST_POINTER);
    template <detail::pointer_to_host Pointer>
    result<void> read(submission, const Pointer&,
                      const region& = {}) const = CLX_DETAIL_DELETE(CLX_DETAIL_HOST_POINTER);
    template <detail::pointer_to_host Pointer>
    result<void> write(submission, const Pointer&,
                       const region& = {}) const = CLX_DETAIL_DELETE(CLX_DETAIL_HOST_POINTER);
    result<void> read(submission) const =
        CLX_DETAIL_DELETE("clx: an image has no element type; name one, as in read<cl_uchar>(queue)");
    CLX_DETAIL_END_DELETED
    /// \endcond

private:
    template <cl_mem_object_type>
    friend class image;

    [[nodiscard]] const detail::image_shape& get_shape() const noexcept { return this->metadata_.shape; }

    [[nodiscard]] detail::image_memory get_memory() const noexcept {
        return {Type, this->raw_.get(), &this->metadata_, &get_shape()};
    }

    detail::status validate_shape(const context& target_context, cl_image_format format, const extent& size,
                                  cl_mem_flags flags, cl_mem_flags host_pointer_flag, bool is_over_buffer,
                                  source_location location) noexcept {
        CLX_DETAIL_TRY(detail::check_flags(flags, host_pointer_flag, location));
        if (Type == CL_MEM_OBJECT_IMAGE1D_BUFFER && !is_over_buffer)
            return detail::fail(CL_INVALID_IMAGE_DESCRIPTOR, location,
                                "an image1d_buffer must be created from a buffer");
        this->metadata_.shape = {format, size, detail::get_pixel_size(format)};
        return detail::check_image(target_context, Type, get_shape(), flags, location);
    }

    static result<image> create_from_host(const context& target_context, cl_image_format format, const extent& size,
                                          cl_mem_flags flags, cl_mem_flags host_pointer_flag,
                                          const detail::host_pixels& host_data, source_location location) noexcept {
        image new_image;
        CLX_DETAIL_TRY(
            new_image.validate_shape(target_context, format, size, flags, host_pointer_flag, false, location));
        if (host_data.type.size != 0)
            CLX_DETAIL_TRY(
                new_image.get_shape().check_element_count(host_data.type, size, host_data.count, false, location));
        const cl_image_desc description = detail::make_image_descriptor(Type, size);
        CLX_DETAIL_CREATE(new_image.raw_, location, clCreateImage, target_context.get(), flags | host_pointer_flag,
                          &format, &description, const_cast<void*>(host_data.data));
        CLX_DETAIL_TRY(detail::init_memory_metadata(target_context.get(), flags | host_pointer_flag, host_data.data, 0,
                                                    new_image.metadata_, location));
        new_image.metadata_.view.allocation->set_root(new_image.raw_.get());
        if (host_pointer_flag == CL_MEM_USE_HOST_PTR)
            CLX_DETAIL_TRY(detail::track_borrowed_memory(new_image.metadata_, location));
        CLX_DETAIL_TRY(new_image.metadata_.read_layout(new_image.raw_.get(), 0, location));
        return new_image;
    }

    /// As image_memory::prepare_side(), for the range of `linear_buffer` from `offset` that holds `pixels` of this
    /// image's format.
    template <element T>
    detail::status prepare_buffer_side(const submission& target, const extent& pixels, const buffer<T>& linear_buffer,
                                       std::size_t offset, detail::memory_box& side) const noexcept {
        std::size_t count = 0;
        CLX_DETAIL_TRY(detail::check_use(target, detail::handle_access::get_metadata(linear_buffer).context, "buffer"));
        CLX_DETAIL_TRY(get_shape().count_elements(detail::make_host_type<T>(), pixels, count, target.where()));
        CLX_DETAIL_TRY(detail::check_span("a copy", "buffer", linear_buffer.size(), offset, count, target.where()));
        side = detail::make_linear_box(linear_buffer.get(), nullptr, offset * sizeof(T), count * sizeof(T),
                                       &detail::handle_access::get_metadata(linear_buffer).view);
        return {};
    }

    template <element T>
    detail::status read_into(const submission& target, detail::completion_mode mode, std::vector<T>& values,
                             region image_region) const noexcept {
        std::size_t count = 0;
        if (!*this) return this->make_empty_error(target.where());
        CLX_DETAIL_TRY(get_shape().clip_region(image_region, target.where()));
        CLX_DETAIL_TRY(
            get_shape().count_elements(detail::make_host_type<T>(), image_region.size, count, target.where()));
        CLX_DETAIL_TRY(detail::allocate_elements(values, count, target.where()));
        return get_memory().transfer(target, mode, detail::get_host_pixels(values), true, image_region);
    }
};

using image1d = image<CL_MEM_OBJECT_IMAGE1D>;               ///< A kernel's `image1d_t`.
using image1d_array = image<CL_MEM_OBJECT_IMAGE1D_ARRAY>;   ///< A kernel's `image1d_array_t`.
using image1d_buffer = image<CL_MEM_OBJECT_IMAGE1D_BUFFER>; ///< A kernel's `image1d_buffer_t`.
using image2d = image<CL_MEM_OBJECT_IMAGE2D>;               ///< A kernel's `image2d_t`.
using image2d_array = image<CL_MEM_OBJECT_IMAGE2D_ARRAY>;   ///< A kernel's `image2d_array_t`.
using image3d = image<CL_MEM_OBJECT_IMAGE3D>;               ///< A kernel's `image3d_t`.

CLX_DETAIL_END
