// Concepts for the ranges, strings and paths that public functions accept.
#pragma once

#include <clx/config.hpp>

#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

template <class Range, class T>
concept contiguous = requires(const Range& range) {
    std::size(range);
    requires std::is_same_v<std::remove_cvref_t<decltype(*std::data(range))>, T>;
};

/// Whether `Range` is contiguous, with elements that are not `T`, and has no conversion to a span of `T` either.
template <class Range, class T>
concept has_other_elements = requires(const Range& range) {
    requires !std::is_same_v<std::remove_cvref_t<decltype(*std::data(range))>, T>;
} && !std::is_convertible_v<Range&, std::span<const T>> && !std::is_convertible_v<Range&, std::span<T>>;

template <class T>
concept pointer_to_host = std::is_pointer_v<T> && !std::is_same_v<T, cl_mem>;

/// `std::filesystem::path`, recognised without its header.
template <class T>
concept filesystem_path = requires(const T& path) {
    path.native().data();
    path.parent_path();
};

/// An object of opencl.hpp, such as a `cl::Buffer`, recognised without its header.
template <class T>
concept opencl_hpp_object = requires(const T& object) {
    typename T::cl_type;
    object();
};

template <class T>
concept utf8_string = !std::is_null_pointer_v<T> && (std::is_convertible_v<const T&, std::string_view> ||
                                                     std::is_convertible_v<const T&, std::u8string_view>);

template <class T>
concept path_like = utf8_string<T> || filesystem_path<T>;

/// Returns a view of `string`, which is empty for a null pointer.
template <utf8_string String>
std::string_view to_string_view(const String& string) noexcept {
    if constexpr (std::is_pointer_v<String>)
        if (string == nullptr) return {};
    if constexpr (std::is_convertible_v<const String&, std::string_view>) {
        return string;
    } else {
        const std::u8string_view units = string;
        return {reinterpret_cast<const char*>(units.data()), units.size()};
    }
}

template <class T, class Path>
concept path_range = !path_like<T> && requires(const T& range) { Path(*std::begin(range)); };

template <class Range>
using range_element = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

} // namespace detail
CLX_DETAIL_END
