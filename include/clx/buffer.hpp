/// \file
/// Typed device memory.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/memory/buffer_calls.hpp>
#include <clx/detail/memory/strided_memory.hpp>
#include <clx/memory.hpp>
#include <clx/region.hpp>
#include <clx/transfers.hpp>
#include <clx/views.hpp>

#include <span>
#include <vector>

CLX_DETAIL_BEGIN

/// An array of `T` in device memory. Reads, writes, fills, copies and maps are in clx::transfers.
template <element T>
class buffer : public memory_object<buffer<T>, detail::buffer_metadata<sizeof(T)>>,
               public transfers<buffer<T>, T>,
               public queryable<buffer<T>, detail::query_kind::memory> {
public:
    /// An empty buffer, without a handle.
    CLX_DETAIL_HOT buffer() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(buffer, share())

    /// Creates a buffer of `count` elements in `target_context` (clCreateBuffer). They are uninitialized, or zeroed if
    /// `flags` is 0. A buffer of 0 elements has a valid handle.
    static result<buffer> create(const context& target_context, std::size_t count,
                                 cl_mem_flags flags = CL_MEM_READ_WRITE,
                                 source_location location = source_location::current()) {
        return create_from_request(target_context, {count, sizeof(T), flags}, location);
    }

    /// Creates a buffer in `target_context`, with `flags`, from a copy of `values`: any contiguous range of `T`, or
    /// `{pointer, count}`.
    template <detail::contiguous<T> Range = std::span<const T>>
    static result<buffer> create(const context& target_context, const Range& values,
                                 cl_mem_flags flags = CL_MEM_READ_WRITE,
                                 source_location location = source_location::current()) {
        return create_from_request(
            target_context, {std::size(values), sizeof(T), flags, CL_MEM_COPY_HOST_PTR, std::data(values)}, location);
    }

    /// Creates a buffer in `target_context`, with `flags`, from the braced list `values`: `{7}` is one element.
    static result<buffer> create(const context& target_context, std::initializer_list<T> values,
                                 cl_mem_flags flags = CL_MEM_READ_WRITE,
                                 source_location location = source_location::current()) {
        return create_from_request(target_context,
                                   {values.size(), sizeof(T), flags, CL_MEM_COPY_HOST_PTR, values.begin()}, location);
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    template <std::floating_point Value>
    static result<buffer> create(const context&, std::size_t, Value) =
        CLX_DETAIL_DELETE("clx: the third parameter is flags, not a value; use filled()");
    template <detail::pointer_to_host Pointer, class... Rest>
    static result<buffer> create(const context&, const Pointer&,
                                 const Rest&...) = CLX_DETAIL_DELETE(CLX_DETAIL_HOST_POINTER);
    template <detail::pointer_to_host Pointer, class... Rest>
    static result<buffer> create(const context&, std::size_t, const Pointer&, const Rest&...) =
        CLX_DETAIL_DELETE("clx: the third parameter is flags; to copy host memory, call create(context, "
                          "std::span(pointer, element_count))");
    CLX_DETAIL_END_DELETED
    // For a deleted function, Clang would list every overload.
    template <class Range>
        requires detail::has_other_elements<Range, T>
    static result<buffer> create(const context& /*target_context*/, const Range& /*values*/,
                                 cl_mem_flags /*flags*/ = 0) {
        static_assert(sizeof(Range) == 0, CLX_DETAIL_OTHER_ELEMENTS);
        return {};
    }
    /// \endcond

    /// Creates a buffer of `count` elements in `target_context`, with `flags` and the name-value pairs in `properties`
    /// (clCreateBufferWithProperties, OpenCL 3.0).
    static result<buffer> create(const context& target_context, std::size_t count, cl_mem_flags flags,
                                 list_view<cl_ulong> properties,
                                 source_location location = source_location::current()) {
        const detail::buffer_request request{count, sizeof(T), flags};
        detail::array<cl_ulong> property_list;
        constexpr cl_ulong intel_flags = 0x10001; // CL_MEM_FLAGS_INTEL
        cl_mem_flags extra_flags = 0;
        for (std::size_t i = 0; i + 1 < properties.size(); i += 2)
            if (properties[i] == intel_flags) extra_flags = properties[i + 1];
        CLX_DETAIL_TRY(request.validate(target_context, location, extra_flags));
        CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::memory_properties, location));
        if (!detail::make_terminated_list(properties, property_list)) return detail::make_out_of_memory_error(location);
        buffer new_buffer;
        CLX_DETAIL_CREATE(new_buffer.raw_, location, clCreateBufferWithProperties, target_context.get(),
                          property_list.data(), flags, request.get_byte_count(), nullptr);
        CLX_DETAIL_TRY(detail::init_memory_metadata(target_context.get(), flags, nullptr, count * sizeof(T),
                                                    new_buffer.metadata_, location));
        new_buffer.metadata_.view.allocation->set_root(new_buffer.raw_.get());
        new_buffer.metadata_.count = count;
        return new_buffer;
    }

    /// Creates a buffer in `target_context`, with `flags`, that uses `memory` as its storage (`CL_MEM_USE_HOST_PTR`).
    /// `memory` must outlive the buffer and its slices, the last of which waits for their commands on every queue.
    /// Until then, access `memory` only through map().
    static result<buffer> create_borrowed(const context& target_context, borrowed_span<T> memory,
                                          cl_mem_flags flags = CL_MEM_READ_WRITE,
                                          source_location location = source_location::current()) {
        return create_from_request(target_context,
                                   {memory.size(), sizeof(T), flags, CL_MEM_USE_HOST_PTR, memory.data()}, location);
    }

    /// Creates a buffer of `count` elements, with `flags`, in the context of `target`, and enqueues a fill with `value`
    /// on `target`. It does not block.
    [[nodiscard]] static result<buffer> filled(submission target, std::size_t count,
                                               const detail::checked_value<T>& value,
                                               cl_mem_flags flags = CL_MEM_READ_WRITE) {
        CLX_TRY_ASSIGN(const context target_context, target.queue().context(target.where()));
        result<buffer> new_buffer = create(target_context, count, flags, target.where());
        if (new_buffer) CLX_TRY(new_buffer->fill(target.forward(), value));
        return new_buffer;
    }

    /// Returns another owning handle to the same buffer.
    [[nodiscard]] result<buffer> share(source_location location = source_location::current()) const {
        result<buffer> shared_buffer = buffer::handle::share(location);
        if (shared_buffer) CLX_DETAIL_TRY(shared_buffer->parent_.retain(parent_.get(), location));
        return shared_buffer;
    }

    /// Returns another owning handle to the same bytes, with element type `U`. The size in bytes must be a multiple of
    /// `sizeof(U)`.
    template <element U>
    [[nodiscard]] result<buffer<U>> as(source_location location = source_location::current()) const {
        if (!*this) return this->make_empty_error(location);
        const std::size_t bytes = this->size() * sizeof(T);
        if (bytes % sizeof(U) != 0)
            return detail::fail(CL_INVALID_BUFFER_SIZE, location,
                                "the buffer's %zu bytes are not a whole number of %zu-byte elements", bytes, sizeof(U));
        buffer<U> converted;
        CLX_DETAIL_TRY(converted.raw_.retain(this->raw_.get(), location));
        CLX_DETAIL_TRY(converted.parent_.retain(parent_.get(), location));
        converted.metadata_ = {this->metadata_, bytes / sizeof(U)};
        return converted;
    }

    /// Returns a sub-buffer of `count` elements from `offset`, which keeps this buffer alive (clCreateSubBuffer). The
    /// offset in bytes must be a multiple of `CL_DEVICE_MEM_BASE_ADDR_ALIGN` bits. If `flags` is 0, the flags are
    /// inherited.
    [[nodiscard]] result<buffer> slice(std::size_t offset, std::size_t count = rest, cl_mem_flags flags = 0,
                                       source_location location = source_location::current()) const {
        if (!*this) return this->make_empty_error(location);
        CLX_DETAIL_TRY(detail::check_span("a slice", "buffer", this->size(), offset, count, location));
        CLX_DETAIL_TRY(detail::check_flags(flags, 0, location));
        buffer sub_buffer;
        CLX_DETAIL_TRY(detail::create_slice(get_linear_memory(), offset, count, flags, sub_buffer.raw_,
                                            sub_buffer.parent_, location));
        if (count == 0) {
            // It is a separate memory object, so it must not share an allocation whose root it does not keep alive.
            if (this->metadata_.view.is_read_only) flags |= CL_MEM_READ_ONLY;
            CLX_DETAIL_TRY(detail::init_memory_metadata(this->metadata_.context, flags, nullptr, 0,
                                                        sub_buffer.metadata_, location));
            return sub_buffer;
        }
        detail::init_view_metadata(this->metadata_, offset * sizeof(T), count * sizeof(T), flags, sub_buffer.metadata_);
        sub_buffer.metadata_.count = count;
        return sub_buffer;
    }

    /// Returns exactly `slice_count` slices that cover the buffer in order. Their sizes are as equal as the alignment
    /// of all the context's devices allows, so the last slices of a small buffer have 0 elements.
    [[nodiscard]] result<std::vector<buffer>> split(std::size_t slice_count,
                                                    source_location location = source_location::current()) const {
        if (!*this) return this->make_empty_error(location);
        if (slice_count == 0)
            return detail::fail(CL_INVALID_VALUE, location, "slice_count is 0, but split() requires at least 1");
        detail::slice_alignments alignments;
        std::vector<buffer> slices;
        CLX_DETAIL_TRY(detail::query_slice_alignments(this->metadata_.context, alignments, location));
        CLX_DETAIL_TRY(detail::allocate_elements(slices, slice_count, location));
        const std::size_t granularity = detail::get_slice_granularity(alignments.maximum, sizeof(T));
        const std::size_t unit_count = (this->size() + granularity - 1) / granularity;
        for (std::size_t i = 0, offset = 0; i < slice_count; ++i) {
            const std::size_t slice_size =
                ((unit_count / slice_count) + (i < unit_count % slice_count ? 1 : 0)) * granularity;
            CLX_TRY_ASSIGN(slices[i],
                           slice(offset, slice_size < this->size() - offset ? slice_size : rest, 0, location));
            offset += slices[i].size();
        }
        return slices;
    }

    /// Reads a `box` of elements into `out` on `target`, and blocks (clEnqueueReadBufferRect). `layout` locates the box
    /// in this buffer, and `out_layout` in `out`.
    result<void> read_rect(submission target, std::span<T> out, const extent& box, const rect_layout& layout,
                           const rect_layout& out_layout = {}) const {
        detail::operation op{CL_COMMAND_READ_BUFFER_RECT, &calls::read_rect, {}, {nullptr, out.data()}};
        CLX_DETAIL_TRY(prepare_rect_side(target, box, layout, op.from));
        CLX_DETAIL_TRY(detail::check_rect("span", out.size(), sizeof(T), box, out_layout, op.to.box, target.where()));
        return detail::submit(target, op, detail::blocking_read);
    }

    /// Writes a `box` of elements from `values` on `target`, and blocks (clEnqueueWriteBufferRect). `layout` locates
    /// the box in this buffer, and `values_layout` in `values`.
    result<void> write_rect(submission target, std::span<const T> values, const extent& box, const rect_layout& layout,
                            const rect_layout& values_layout = {}) const {
        detail::operation op{CL_COMMAND_WRITE_BUFFER_RECT, &calls::write_rect, {nullptr, values.data()}};
        CLX_DETAIL_TRY(prepare_rect_side(target, box, layout, op.to));
        CLX_DETAIL_TRY(
            detail::check_rect("span", values.size(), sizeof(T), box, values_layout, op.from.box, target.where()));
        return detail::submit(target, op, detail::blocking);
    }

    /// Reads into `out` on `target`, and blocks. `out` is a `std::mdspan` with any strides, indexed `[z, y, x]`, and
    /// its extents are the box. `layout` locates the box in this buffer.
    template <detail::strided_view<3> View>
        requires std::is_same_v<typename View::element_type, T>
    result<void> read_rect(submission target, const View& out, const rect_layout& layout = {}) const {
        return transfer_rect(target, detail::get_strided_memory(out), true, layout);
    }

    /// Writes `values`, a `std::mdspan` as for read_rect(), on `target`, and blocks. `layout` locates the box in this
    /// buffer.
    template <detail::strided_view<3> View>
        requires std::is_same_v<typename View::value_type, T>
    result<void> write_rect(submission target, const View& values, const rect_layout& layout = {}) const {
        return transfer_rect(target, detail::get_strided_memory(values), false, layout);
    }

    /// Enqueues on `target` a copy of a `box` of elements to `destination` (clEnqueueCopyBufferRect). `layout` locates
    /// the box in this buffer, and `destination_layout` in `destination`.
    result<void> copy_rect_to(submission target, const buffer& destination, const extent& box,
                              const rect_layout& layout, const rect_layout& destination_layout = {}) const {
        detail::operation op{CL_COMMAND_COPY_BUFFER_RECT, &calls::copy_rect};
        CLX_DETAIL_TRY(prepare_rect_side(target, box, layout, op.from));
        CLX_DETAIL_TRY(destination.prepare_rect_side(target, box, destination_layout, op.to, "destination"));
        return detail::submit(target, op);
    }

private:
    friend class transfers<buffer, T>;
    template <element>
    friend class buffer;

    using calls = detail::buffer_calls;

    [[nodiscard]] CLX_DETAIL_HOT detail::linear_memory get_linear_memory() const noexcept {
        return {"buffer", this->metadata_.context, this->metadata_.count, sizeof(T), this->raw_.get(),
                nullptr,  &this->metadata_.view};
    }

    CLX_DETAIL_COLD static result<buffer> create_from_request(const context& target_context,
                                                              const detail::buffer_request& request,
                                                              source_location location) noexcept {
        buffer new_buffer;
        CLX_DETAIL_TRY(detail::create_buffer(target_context, request, new_buffer.raw_, new_buffer.metadata_, location));
        new_buffer.metadata_.count = request.count;
        return new_buffer;
    }

    /// Validates `box` and `layout` for a command on `target`, and fills in `side`, an operation's `from` or `to`.
    detail::status prepare_rect_side(const submission& target, const extent& box, const rect_layout& layout,
                                     detail::memory_box& side, const char* object_name = "buffer") const noexcept {
        CLX_DETAIL_TRY(detail::check_use(target, this->metadata_.context, "buffer"));
        side.object = this->raw_.get();
        side.view = &this->metadata_.view;
        return detail::check_rect(object_name, this->size(), sizeof(T), box, layout, side.box, target.where());
    }

    /// Reads the box at `layout` into `host` if `is_read`, and otherwise writes it from there.
    detail::status transfer_rect(const submission& target, const detail::strided_memory& host, bool is_read,
                                 const rect_layout& layout) const noexcept {
        detail::memory_box device_box;
        CLX_DETAIL_TRY(prepare_rect_side(target, host.get_box(), layout, device_box));
        const auto accepts_padding = [](const detail::pitched_memory&) { return true; };
        return detail::transfer_strided(
            host, is_read, target.where(), accepts_padding, [&](const detail::pitched_memory& rows) {
                const detail::memory_box host_box{nullptr, rows.data, rows.get_byte_rect(sizeof(T))};
                if (is_read)
                    return detail::submit(target,
                                          {CL_COMMAND_READ_BUFFER_RECT, &calls::read_rect, device_box, host_box},
                                          detail::blocking_read);
                return detail::submit(target, {CL_COMMAND_WRITE_BUFFER_RECT, &calls::write_rect, host_box, device_box},
                                      detail::blocking);
            });
    }

    /// The parent buffer of a slice.
    detail::owned<cl_mem> parent_;
};

CLX_DETAIL_END
