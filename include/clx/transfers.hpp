/// \file
/// The commands that buffers and shared memory have in common.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/linear_memory.hpp>
#include <clx/detail/memory/scalar_conversion.hpp>
#include <clx/mapping.hpp>
#include <clx/memory.hpp>
#include <clx/pending.hpp>
#include <clx/region.hpp>
#include <clx/views.hpp>

#include <span>
#include <vector>

#define CLX_DETAIL_OTHER_ELEMENTS                                                                                      \
    "clx: the host range's element type is not the device memory's; use the same type for both, or reinterpret the "   \
    "memory with as<U>()"
#define CLX_DETAIL_HOST_POINTER "clx: a host pointer has no size; pass std::span(pointer, element_count) or a container"

CLX_DETAIL_BEGIN

/// The commands of clx::buffer and clx::svm. Offsets and counts are in elements, and a count of 0 is valid.
template <class Derived, element T>
class transfers {
public:
    /// The type of an element.
    using value_type = T;

    /// The number of elements, which is 0 if the object is empty.
    [[nodiscard]] std::size_t size() const noexcept { return get_memory().count; }

    /// Reads all elements on `target`, and blocks.
    [[nodiscard]] result<std::vector<T>> read(submission target) const {
        std::vector<T> values;
        CLX_DETAIL_TRY(detail::allocate_elements(values, size(), target.where()));
        CLX_DETAIL_TRY(download(target, detail::blocking_read, values.data(), 0, values.size()));
        return values;
    }
    /// Reads `out.size()` elements from `offset` into `out` on `target`, and blocks.
    result<void> read(submission target, std::span<T> out, std::size_t offset = 0) const {
        return download(target, detail::blocking_read, out.data(), offset, out.size());
    }
    /// Reads the element at `index` on `target`, and blocks.
    [[nodiscard]] result<T> read_one(submission target, std::size_t index) const {
        // Bytes, since an element need not have a default constructor.
        struct {
            unsigned char bytes[sizeof(T)];
        } value{};
        CLX_DETAIL_TRY(download(target, detail::blocking_read, &value, index, 1));
        return __builtin_bit_cast(T, value);
    }
    /// Writes `values` at `offset` on `target`, and blocks.
    result<void> write(submission target, std::span<const T> values, std::size_t offset = 0) const {
        return upload(target, detail::blocking, values.data(), offset, values.size());
    }
    /// Writes `value` to the element at `index` on `target`, and blocks. `value` converts as for fill().
    result<void> write_one(submission target, std::size_t index, const detail::checked_value<T>& value) const {
        if (!detail::is_in_range(value))
            return detail::make_value_range_error("the value", detail::make_host_type<T>(), target.where());
        return upload(target, detail::blocking, &detail::get_value(value), index, 1);
    }

    /// Enqueues on `target` a read of `count` elements from `offset` into a vector that the clx::pending owns.
    [[nodiscard]] result<pending<std::vector<T>>> read_async(submission target, std::size_t offset = 0,
                                                             std::size_t count = rest) const {
        std::vector<T> values;
        if (count == rest) count = offset < size() ? size() - offset : 0;
        // A larger count fails the bounds check below.
        if (count <= size()) CLX_DETAIL_TRY(detail::allocate_elements(values, count, target.where()));
        event transfer_event;
        CLX_DETAIL_TRY(download(target, {.pending = &transfer_event}, values.data(), offset, count));
        return pending<std::vector<T>>(std::move(values), std::move(transfer_event));
    }
    /// Enqueues on `target` a write of `values` at `offset`. The clx::pending then owns the vector. On an error
    /// `values` is not moved from.
    [[nodiscard]] result<pending<std::vector<T>>> write_async(submission target, std::vector<T>&& values,
                                                              std::size_t offset = 0) const {
        event transfer_event;
        CLX_DETAIL_TRY(upload(target, {.pending = &transfer_event}, values.data(), offset, values.size()));
        return pending<std::vector<T>>(std::move(values), std::move(transfer_event));
    }

    /// Enqueues on `target` a read from `offset` into `out`, which the caller must keep alive and not access until the
    /// command has ended.
    result<void> read_borrowed(submission target, borrowed_span<T> out, std::size_t offset = 0) const {
        return download(target, {}, out.data(), offset, out.size());
    }
    /// Enqueues on `target` a write of `values` at `offset`. The caller must keep `values` alive and unmodified until
    /// the command has ended.
    result<void> write_borrowed(submission target, borrowed_span<const T> values, std::size_t offset = 0) const {
        return upload(target, {}, values.data(), offset, values.size());
    }

    /// Enqueues on `target` a fill of `count` elements from `offset` with `value`, which may have any size. A numeric
    /// `value` converts to a scalar `T` if it is in range, but a floating-point value for an integer `T` does not
    /// compile.
    result<void> fill(submission target, const detail::checked_value<T>& value, std::size_t offset = 0,
                      std::size_t count = rest) const {
        const detail::linear_memory memory = get_memory();
        if (!detail::is_in_range(value))
            return detail::make_value_range_error("the fill value", detail::make_host_type<T>(), target.where());
        CLX_DETAIL_TRY(memory.check_range(target, "a fill", offset, count));
        return detail::submit(target, {.kind = CL_COMMAND_FILL_BUFFER,
                                       .enqueue = &detail::fill_elements<typename Derived::calls>,
                                       .to = memory.get_box(offset, count),
                                       .pattern = &detail::get_value(value),
                                       .pattern_size = sizeof(T)});
    }

    /// Enqueues on `target` a copy of `count` elements from `offset` to `destination_offset` in `destination`.
    result<void> copy_to(submission target, const Derived& destination, std::size_t offset = 0,
                         std::size_t count = rest, std::size_t destination_offset = 0) const {
        const detail::linear_memory from = get_memory();
        const detail::linear_memory to = static_cast<const transfers&>(destination).get_memory();
        CLX_DETAIL_TRY(from.check_range(target, "a copy", offset, count));
        CLX_DETAIL_TRY(detail::check_use(target, to.context, to.object_name));
        CLX_DETAIL_TRY(
            detail::check_span("a copy", "destination", to.count, destination_offset, count, target.where()));
        return detail::submit(target, {CL_COMMAND_COPY_BUFFER, &Derived::calls::copy, from.get_box(offset, count),
                                       to.get_box(destination_offset, count)});
    }

    /// Maps `count` elements from `offset` on `target` with `flags` for the lifetime of the mapping, and blocks.
    [[nodiscard]] result<mapping<T>> map(submission target, cl_map_flags flags = CL_MAP_READ | CL_MAP_WRITE,
                                         std::size_t offset = 0, std::size_t count = rest) const {
        const detail::linear_memory memory = get_memory();
        CLX_DETAIL_TRY(memory.check_range(target, "a map", offset, count));
        mapping<T> new_mapping;
        detail::mapping_metadata& metadata = detail::handle_access::get_metadata(new_mapping);
        if (!metadata.state.create()) return detail::make_out_of_memory_error(target.where());
        detail::mapping_state& state = *metadata.state;
        state.box = memory.get_box(offset, count);
        state.flags = flags;
        state.count = count;
        state.element_size = sizeof(T);
        if (memory.svm != nullptr) state.svm = memory.svm->block;
        CLX_DETAIL_TRY(detail::map(target, &Derived::calls::map, state));
        detail::register_mapping(metadata);
        return new_mapping;
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    template <class Range>
        requires detail::has_other_elements<Range, T>
    result<void> read(submission, const Range&, std::size_t = 0) const = CLX_DETAIL_DELETE(CLX_DETAIL_OTHER_ELEMENTS);
    template <class Range>
        requires detail::has_other_elements<Range, T>
    result<void> write(submission, const Range&, std::size_t = 0) const = CLX_DETAIL_DELETE(CLX_DETAIL_OTHER_ELEMENTS);
    template <detail::pointer_to_host Pointer, class... Rest>
    result<void> read(submission, const Pointer&, const Rest&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_HOST_POINTER);
    template <detail::pointer_to_host Pointer, class... Rest>
    result<void> write(submission, const Pointer&, const Rest&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_HOST_POINTER);
    CLX_DETAIL_END_DELETED
    /// \endcond

private:
    friend Derived;
    transfers() noexcept = default;

    [[nodiscard]] CLX_DETAIL_HOT detail::linear_memory get_memory() const noexcept {
        return static_cast<const Derived*>(this)->get_linear_memory();
    }

    CLX_DETAIL_HOT detail::status download(const submission& target, detail::completion_mode mode, void* out,
                                           std::size_t offset, std::size_t count) const noexcept {
        return detail::download(target, mode, get_memory(), &Derived::calls::read, out, offset, count);
    }
    CLX_DETAIL_HOT detail::status upload(const submission& target, detail::completion_mode mode, const void* values,
                                         std::size_t offset, std::size_t count) const noexcept {
        return detail::upload(target, mode, get_memory(), &Derived::calls::write, values, offset, count);
    }
};

CLX_DETAIL_END
