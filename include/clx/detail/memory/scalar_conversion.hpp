// The rule for converting a scalar: an integer keeps its value, a floating-point type may round but not overflow, and a
// floating-point value never becomes an integer.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/deleted.hpp>
#include <clx/detail/base/result_traits.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/half.hpp>

#include <cstdint>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

#ifdef __BYTE_ORDER__
inline constexpr bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
#else
inline constexpr bool is_little_endian = true;
#endif

/// The value of an integer of any type.
struct integer_value {
    /// Sign-extended if `is_negative`.
    std::uint64_t bits;
    bool is_negative;

    /// Whether the integer type `target` can represent the value.
    [[nodiscard]] CLX_DETAIL_HOT constexpr bool fits_in(scalar_descriptor target) const noexcept {
        const bool is_signed = target.kind == 'i';
        const std::uint64_t maximum = ~std::uint64_t{0} >> ((is_signed ? 65U : 64U) - (8U * target.bytes));
        return is_negative ? is_signed && ~bits <= maximum : bits <= maximum;
    }
};

template <class T>
concept integer_or_enum = (std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) <= sizeof(std::uint64_t);

template <integer_or_enum T>
CLX_DETAIL_HOT constexpr integer_value get_integer_value(T value) noexcept {
    constexpr bool is_signed = make_host_type<T>().scalar.kind == 'i';
    // NOLINTNEXTLINE(bugprone-signed-char-misuse,cert-str34-c): a cl_char is a number
    const auto bits = static_cast<std::uint64_t>(value);
    return {bits, is_signed && (bits >> 63U) != 0};
}

template <class T>
concept builtin_scalar = (std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::uint64_t)) || std::is_same_v<T, half>;

/// An arithmetic type, or a class that converts to one, such as clx::half or std::atomic<int>.
template <class T>
concept numeric_value = requires(const T& value) { requires std::is_arithmetic_v<decltype(+value)>; };

template <class T>
concept floating_point_value = numeric_value<T> && std::is_floating_point_v<decltype(+std::declval<const T&>())>;

/// A function parameter that converts its argument to `T`, and records whether the value was in the range of `T`.
template <builtin_scalar T>
struct checked_scalar {
    CLX_DETAIL_HOT checked_scalar() noexcept = default;

    template <class Source>
        requires(std::is_integral_v<T>
                     ? (numeric_value<Source> || std::is_enum_v<Source>) && !floating_point_value<Source>
                     : numeric_value<Source>)
    CLX_DETAIL_HOT checked_scalar(const Source& source) noexcept {
        if constexpr (std::is_same_v<Source, T>)
            value = source;
        else if constexpr (std::is_enum_v<Source> && std::is_integral_v<T>)
            convert(source);
        else
            convert(+source);
    }

    CLX_DETAIL_BEGIN_DELETED
    template <floating_point_value Source>
        requires std::is_integral_v<T>
    checked_scalar(const Source&) =
        CLX_DETAIL_DELETE("clx: floating-point does not convert to an integer; write a cast");
    template <result_like Result>
    checked_scalar(const Result&) = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    CLX_DETAIL_END_DELETED

    T value{};
    bool is_in_range = true;

private:
    template <class Source>
    CLX_DETAIL_HOT void convert(Source source) noexcept {
        if constexpr (std::is_integral_v<T> && integer_or_enum<Source>) {
            is_in_range = get_integer_value(source).fits_in(make_host_type<T>().scalar);
        } else if constexpr (std::is_integral_v<T>) {
            is_in_range = static_cast<T>(source) == source && (static_cast<T>(source) > 0) == (source > 0);
        } else if constexpr (sizeof(T) < sizeof(Source)) {
            // The smallest magnitude that rounds to infinity. An infinite or NaN source keeps its value.
            constexpr long double limit = sizeof(T) == 2   ? 65520.0L
                                          : sizeof(T) == 4 ? 0x1.ffffffp127L
                                                           : 0x1.fffffffffffffp1023L;
            const auto wide_value = static_cast<long double>(source);
            const long double magnitude = wide_value < 0 ? -wide_value : wide_value;
            is_in_range = !(magnitude >= limit && magnitude / 2 < magnitude);
        }
        if (is_in_range) value = static_cast<T>(source);
    }
};

template <class T>
struct checked_type {
    using type = T;
};
template <builtin_scalar T>
struct checked_type<T> {
    using type = checked_scalar<T>;
};

/// The type of a function parameter that takes a value for a `T`: checked_scalar<T> for a scalar, and otherwise `T`.
template <class T>
using checked_value = typename checked_type<T>::type;

template <object T>
CLX_DETAIL_HOT inline const T& get_value(const T& value) noexcept {
    return value; // NOLINT(bugprone-return-const-ref-from-parameter): callers pass their own parameters
}
template <builtin_scalar T>
CLX_DETAIL_HOT inline const T& get_value(const checked_scalar<T>& scalar) noexcept {
    return scalar.value;
}

template <object T>
CLX_DETAIL_HOT inline bool is_in_range(const T& /*value*/) noexcept {
    return true;
}
template <builtin_scalar T>
CLX_DETAIL_HOT inline bool is_in_range(const checked_scalar<T>& scalar) noexcept {
    return scalar.is_in_range;
}

/// Appends the end of the message for a value that the type `target` cannot represent.
CLX_DETAIL_COLD inline void print_out_of_range(string_builder& message, const host_type& target) noexcept {
    message.append(" is out of range for ");
    print_element(message, target);
    message.append("; cast it if the conversion is intended");
}

CLX_DETAIL_COLD inline status make_value_range_error(const char* value_name, const host_type& element,
                                                     source_location location) noexcept {
    string_builder message;
    message.append(value_name);
    print_out_of_range(message, element);
    return make_failure(CL_INVALID_VALUE, message.view(), location);
}

} // namespace detail
CLX_DETAIL_END
