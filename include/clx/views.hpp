/// \file
/// Non-owning parameter types that refer to the caller's memory.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/concepts.hpp>
#include <clx/detail/base/storage.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>

CLX_DETAIL_BEGIN

/// A parameter that takes a braced list, a vector, an array or a span. It is valid during the call only.
template <detail::object T>
class list_view {
public:
    /// An empty list.
    CLX_DETAIL_HOT list_view() noexcept = default;
    /// Refers to the braced list `items`.
    CLX_DETAIL_HOT list_view(std::initializer_list<T> items) noexcept : list_view(items.begin(), items.size(), 0) {}
    /// Refers to `items`, any contiguous range of `T`.
    template <detail::contiguous<T> Range>
    list_view(const Range& items) noexcept : data_(std::data(items)), size_(std::size(items)) {}

    /// The number of items.
    [[nodiscard]] CLX_DETAIL_HOT std::size_t size() const noexcept { return size_; }
    /// The first item.
    [[nodiscard]] const T* begin() const noexcept { return data_; }
    /// Past the last item.
    [[nodiscard]] const T* end() const noexcept { return data_ + size_; }
    /// The item at `index`.
    CLX_DETAIL_HOT const T& operator[](std::size_t index) const noexcept { return data_[index]; }

private:
    CLX_DETAIL_HOT list_view(const T* data, std::size_t size, int /*not a braced list*/) noexcept
        : data_(data), size_(size) {}

    const T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// A clx::list_view for move-only objects. A braced list refers to them, and does not move them.
template <detail::object T>
class object_list {
    struct reference {
        reference(const T& object) noexcept : address(&object) {}
        const T* address;
    };

public:
    /// Refers to the braced list `items`.
    object_list(std::initializer_list<reference> items) noexcept : references_(items) {}
    /// Refers to `items`, any contiguous range of `T`.
    template <detail::contiguous<T> Range>
    object_list(const Range& items) noexcept : objects_(items) {}

    /// The number of objects.
    [[nodiscard]] std::size_t size() const noexcept { return references_.size() + objects_.size(); }
    /// The object at `index`.
    const T& operator[](std::size_t index) const noexcept {
        return references_.size() != 0 ? *references_[index].address : objects_[index];
    }

private:
    list_view<reference> references_;
    list_view<T> objects_;
};

/// A parameter for memory that the device uses after the call has returned. It takes what `std::span<T>` takes, except
/// a temporary container, which would be destroyed by then.
template <detail::object T>
class borrowed_span : public std::span<T> {
public:
    /// Refers to `count` elements starting at `first`.
    borrowed_span(T* first, std::size_t count) noexcept : std::span<T>(first, count) {}
    /// Refers to `range`: a span, or a container that outlives the call.
    template <std::convertible_to<std::span<const T>> Range>
    borrowed_span(Range&& range) noexcept // NOLINT(bugprone-forwarding-reference-overload): a copy is the same view
        : std::span<T>(range) {
        static_assert(std::ranges::borrowed_range<Range>,
                      "clx: a temporary would be gone before the device uses it; keep it in a variable, or hand it "
                      "over with write_async");
    }
};

namespace detail {

/// Copies the property list `properties` to `out` after `prefix_size` zeros. It appends two zeros, so that a driver
/// stops reading even if the caller omitted a value. Returns false if allocation fails.
template <std::integral T>
[[nodiscard]] CLX_DETAIL_COLD bool make_terminated_list(list_view<T> properties, array<T>& out,
                                                        std::size_t prefix_size = 0) noexcept {
    if (!out.allocate(prefix_size + properties.size() + 2)) return false;
    for (std::size_t i = 0; i < properties.size(); ++i) out[prefix_size + i] = properties[i];
    return true;
}

} // namespace detail
CLX_DETAIL_END
