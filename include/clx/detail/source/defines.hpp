// Formats host values as OpenCL C, and stores the defines of a source.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/concepts.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/half.hpp>
#include <clx/source_location.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

template <class T>
concept define_value = utf8_string<T> || std::is_enum_v<T> || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                       (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, half>;

/// `bits` is the value, sign-extended. int and wider types remain usable in `#if`; narrower types need a cast.
void append_integer(unsigned long long bits, std::size_t size, bool is_signed, string_builder& out) noexcept;

/// Appends `value` in hexadecimal, which is exact. printf's %a is not used because it depends on the locale.
void append_floating(double value, bool is_float, string_builder& out) noexcept;

template <define_value T>
void append_value(const T& value, string_builder& out) noexcept {
    if constexpr (utf8_string<T>) {
        out.append(to_string_view(value));
    } else if constexpr (std::is_enum_v<T>) {
        append_value(static_cast<std::underlying_type_t<T>>(value), out);
    } else if constexpr (std::is_same_v<T, half>) {
        out.append("((half)");
        append_value(static_cast<float>(value), out);
        out.append(")");
    } else if constexpr (std::is_floating_point_v<T>) {
        append_floating(static_cast<double>(value), std::is_same_v<T, float>, out);
    } else if constexpr (std::is_same_v<T, bool>) {
        out.append(value ? "1" : "0");
    } else if constexpr (std::is_same_v<T, char>) { // OpenCL's char is signed on every host
        append_value(static_cast<signed char>(value), out);
    } else {
        append_integer(static_cast<unsigned long long>(value), sizeof(T), std::is_signed_v<T>, out);
    }
}

struct define_list {
    string_builder lines;         ///< One `#define` per line.
    std::uint32_t count = 0;      ///< The number of lines.
    string_builder error_message; ///< The error of the first invalid define.
    source_location location;     ///< The call that added the invalid define.
};

} // namespace detail
CLX_DETAIL_END
