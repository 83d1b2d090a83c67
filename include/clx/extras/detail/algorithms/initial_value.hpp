// Converts the initial value of a reduction or a scan to the type in which its operation combines values.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/scalar_conversion.hpp>
#include <clx/extras/detail/algorithms/types.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/result.hpp>

#include <bit>
#include <cmath>
#include <string>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

template <class Initial, class T>
concept initial_value_for =
    std::is_convertible_v<const Initial&, T> &&
    !(floating_point_value<Initial> && std::is_integral_v<T>); // clx: the initial value for integers must be an integer

/// `Wide` is a 64-bit integer, and `T` a narrower one.
template <class Wide, class T>
concept wider_integer = std::is_integral_v<Wide> && std::is_integral_v<T> && sizeof(Wide) == 8 && sizeof(T) < 8;

/// The type in which reduce combines elements of type `T`. It is signed if they are, so that none changes its value.
template <class T, class Initial>
using reduction_type =
    std::conditional_t<!wider_integer<Initial, T>, T,
                       std::conditional_t<std::is_signed_v<T> && std::is_unsigned_v<Initial>, cl_long, Initial>>;

/// Returns whether `T` represents `value` exactly. Any floating-point type represents a NaN.
template <scalar T, class Number>
    requires std::is_arithmetic_v<Number>
bool is_representable(Number value) noexcept {
    if constexpr (std::is_integral_v<T>) {
        return get_integer_value(value).fits_in(make_host_type<T>().scalar);
    } else if constexpr (std::is_integral_v<Number>) {
        const auto bits = static_cast<cl_ulong>(value);
        const cl_ulong magnitude = value > 0 ? bits : 0 - bits;
        const bool fits_in_double = magnitude == 0 || (magnitude >> std::countr_zero(magnitude)) >> 53U == 0;
        return fits_in_double && is_representable<T>(static_cast<double>(value));
    } else {
        return std::isnan(value) || static_cast<long double>(static_cast<T>(value)) == static_cast<long double>(value);
    }
}

/// `value` is the formatted initial value, and `type` cannot represent it.
inline error make_initial_value_error(const std::string& value, const data_type& type, source_location location) {
    const std::string name = get_numeric_type_name(type.host);
    const bool can_widen = !type.is_floating() && type.size() < 8;
    return {CL_INVALID_VALUE,
            "the initial value" + value + " would change in '" + name +
                "', the type in which the operation combines "
                "values; cast it to " +
                (type == type_of<half> ? "clx::" : "cl_") + name +
                (can_widen ? ", or combine in 64 bits: use a cl_long initial value, and cl_long for any output" : ""),
            location};
}

/// Returns `initial` as a `T`, or an error if that would change its value.
template <element T, initial_value_for<T> Initial>
result<T> convert_initial_value(const Initial& initial, source_location location) {
    if constexpr (scalar<T> && numeric_value<Initial> && !std::is_same_v<Initial, T>) {
        const auto value = +initial; // a promoted integer, or a built-in floating-point type
        if (is_representable<T>(value)) return static_cast<T>(value);
        return catch_bad_alloc(location, [&]() -> result<T> {
            return make_initial_value_error(floating_point_value<Initial> ? "" : " " + std::to_string(value),
                                            type_of<T>, location);
        });
    } else {
        return static_cast<T>(initial);
    }
}

} // namespace detail::algorithm
CLX_DETAIL_END
