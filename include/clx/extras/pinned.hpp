/// \file
/// Host memory that a GPU reads and writes at the full speed of its bus.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/mapping.hpp>
#include <clx/queue.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN

/// A move-only array of `T` in page-locked host memory, to pass to any transfer as a span. Its destructor waits for
/// the borrowed transfers that use it, on every queue.
template <element T>
class pinned {
public:
    /// The type of an element.
    using value_type = T;

    /// An empty array.
    pinned() noexcept = default;

    /// Allocates `count` uninitialized elements for the context of `target_queue` (a mapped `CL_MEM_ALLOC_HOST_PTR`
    /// buffer). Locking pages is slow, so reuse the array for many transfers.
    static result<pinned> create(const queue& target_queue, std::size_t count,
                                 source_location location = source_location::current()) {
        CLX_TRY_ASSIGN(const context queue_context, target_queue.context(location));
        CLX_TRY_ASSIGN(const buffer<T> memory,
                       buffer<T>::create(queue_context, count, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, location));
        pinned pinned_array;
        CLX_TRY_ASSIGN(pinned_array.elements_, memory.map({target_queue, location}));
        detail::handle_access::get_metadata(pinned_array.elements_).state->is_shared = false;
        return pinned_array;
    }

    /// True unless empty. An array of 0 elements is not empty.
    explicit operator bool() const noexcept { return static_cast<bool>(elements_); }
    /// The number of elements.
    [[nodiscard]] std::size_t size() const noexcept { return elements_.size(); }
    /// The first element.
    [[nodiscard]] T* data() noexcept { return elements_.data(); }
    /// The first element.
    [[nodiscard]] const T* data() const noexcept { return elements_.data(); }
    /// The first element.
    [[nodiscard]] T* begin() noexcept { return data(); }
    /// The first element.
    [[nodiscard]] const T* begin() const noexcept { return data(); }
    /// Past the last element.
    [[nodiscard]] T* end() noexcept { return data() + size(); }
    /// Past the last element.
    [[nodiscard]] const T* end() const noexcept { return data() + size(); }
    /// The element at `index`.
    T& operator[](std::size_t index) noexcept { return data()[index]; }
    /// The element at `index`.
    const T& operator[](std::size_t index) const noexcept { return data()[index]; }

private:
    mapping<T> elements_;
};

CLX_DETAIL_END
