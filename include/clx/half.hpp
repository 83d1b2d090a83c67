/// \file
/// OpenCL C's 16-bit floating-point type, on the host.
#pragma once

#include <clx/config.hpp>

#include <cstdint>
#include <type_traits>

CLX_DETAIL_BEGIN

/// An IEEE 754 binary16 number, for storage: arithmetic and comparison go through `float`. Unlike `cl_half`, which is
/// an integer, it converts by value. `std::bit_cast` converts its bits to and from a `cl_half`.
class half {
public:
    /// Not initialised, like a `float`; `half{}` is zero.
    half() noexcept = default;

    /// Rounds `value` to the nearest half, with ties to even. Values from 65520 up become infinity.
    template <class Number>
        requires std::is_arithmetic_v<Number>
    constexpr half(Number value) noexcept : bits_(round_to_nearest(static_cast<double>(value))) {}

    /// The exact value.
    constexpr operator float() const noexcept {
        const std::uint32_t sign = (bits_ & 0x8000U) << 16U;
        const std::uint32_t magnitude = bits_ & 0x7FFFU;
        if (magnitude < 0x400) return static_cast<float>(magnitude) * (sign != 0 ? -0x1p-24F : 0x1p-24F);
        const std::uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
        return __builtin_bit_cast(float, sign | ((magnitude << 13U) + (rebias << 23U)));
    }

private:
    // Takes a double, which represents every float exactly, so that a double is not rounded twice.
    static constexpr std::uint16_t round_to_nearest(double value) noexcept {
        const auto bits = __builtin_bit_cast(std::uint64_t, value);
        const std::uint64_t sign = (bits >> 48U) & 0x8000U;
        const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52U) - 1);
        const int exponent = static_cast<int>((bits >> 52U) & 0x7FFU) - 1023;
        if (exponent == 1024 && fraction != 0) return static_cast<std::uint16_t>(sign | 0x7E00U | (fraction >> 42U));
        if (exponent > 15) return static_cast<std::uint16_t>(sign | 0x7C00U);
        if (exponent < -25) return static_cast<std::uint16_t>(sign);

        // The leading 1, and a carry out of the rounding, each add one to the exponent's field.
        const bool is_normal = exponent >= -14;
        const auto dropped_bit_count = static_cast<unsigned>(is_normal ? 42 : 28 - exponent);
        const std::uint64_t significand = fraction | (std::uint64_t{1} << 52U);
        const std::uint64_t bias =
            (std::uint64_t{1} << (dropped_bit_count - 1)) - 1 + ((significand >> dropped_bit_count) & 1U);
        const std::uint64_t field = is_normal ? static_cast<std::uint64_t>(exponent + 14) << 10U : 0;
        return static_cast<std::uint16_t>(sign | (field + ((significand + bias) >> dropped_bit_count)));
    }

    std::uint16_t bits_;
};

CLX_DETAIL_END
