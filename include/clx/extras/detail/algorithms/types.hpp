// The element types of the algorithms, as concepts and as the run-time descriptions from which kernels are generated.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/memory/struct_description.hpp>
#include <clx/half.hpp>
#include <clx/memory.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// An ordered type: the keys of sorts and bounds, and the elements of min and max.
template <class T>
concept scalar = element<T> && (std::is_arithmetic_v<T> || std::is_same_v<T, half>) && sizeof(T) <= 8;

/// A type that can be summed.
template <class T>
concept scalar_or_vector = scalar<T> || (element<T> && vector_type<T>);

/// A type whose value an expression can read.
template <class T>
concept describable =
    element<T> && (scalar_or_vector<T> || std::is_enum_v<T> || described_struct<T>); // clx: use CLX_STRUCT

/// The same type, or numeric types with the same number of lanes.
template <class From, class To>
concept converts_to = std::is_same_v<From, To> || (scalar_or_vector<From> && scalar_or_vector<To> &&
                                                   make_host_type<From>().width == make_host_type<To>().width);

template <class T>
concept counter = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// A scalar, a vector or a described struct. Any other type is opaque: kernels only move its bytes.
struct data_type {
    host_type host;
    std::size_t alignment = 1;

    [[nodiscard]] constexpr std::size_t size() const noexcept { return host.size; }
    [[nodiscard]] constexpr bool is_numeric() const noexcept { return host.scalar.is_known(); }
    [[nodiscard]] constexpr bool is_scalar() const noexcept { return is_numeric() && host.width == 1; }
    [[nodiscard]] constexpr bool is_floating() const noexcept { return host.scalar.kind == 'f'; }
    [[nodiscard]] constexpr bool is_signed() const noexcept { return host.scalar.kind == 'i'; }
    [[nodiscard]] constexpr bool is_opaque() const noexcept { return !is_numeric() && host.describe == nullptr; }

    friend constexpr bool operator==(const data_type& a, const data_type& b) noexcept {
        return a.host.scalar.kind == b.host.scalar.kind && a.host.width == b.host.width && a.size() == b.size() &&
               a.host.describe == b.host.describe && a.alignment == b.alignment;
    }
};

/// `kind` is 'i' for signed integers, 'u' for unsigned ones and 'f' for floating point.
constexpr data_type make_numeric_type(char kind, std::size_t bytes, std::size_t lane_count = 1) noexcept {
    return {{{kind, static_cast<unsigned char>(bytes)}, static_cast<unsigned char>(lane_count), bytes * lane_count},
            bytes * lane_count};
}

constexpr data_type make_opaque_type(std::size_t size, std::size_t alignment) noexcept {
    return {{{}, 1, size}, alignment};
}

/// Returns the unsigned type with the size and lanes of the numeric `type`.
constexpr data_type get_bits_type(const data_type& type) noexcept {
    return make_numeric_type('u', type.host.scalar.bytes, type.host.width);
}

template <element T>
constexpr data_type describe_type() noexcept {
    constexpr host_type host = get_member_element_type<T>();
    if constexpr (host.scalar.is_known() && !complex_type<T>)
        return make_numeric_type(host.scalar.kind, host.scalar.bytes, host.width);
    return {{{}, 1, sizeof(T), {}, false, host.describe}, alignof(T)};
}

template <element T>
inline constexpr data_type type_of = describe_type<T>();

/// Returns the OpenCL C name of the scalar or vector `type`.
inline std::string get_numeric_type_name(const host_type& type) {
    std::string name;
    for (const scalar_name& entry : scalar_names)
        if (entry.scalar.kind == type.scalar.kind && entry.scalar.bytes == type.scalar.bytes) name = entry.name;
    return type.width > 1 ? name + std::to_string(type.width) : name;
}

/// Returns the alignment of `type` in OpenCL C, where that of a numeric type is always its size.
inline std::size_t get_device_alignment(const host_type& type) noexcept {
    if (type.describe == nullptr) return type.scalar.is_known() ? type.size : 1;
    std::size_t alignment = type.describe().alignment;
    for (const member_description& member : type.describe().members)
        alignment = (std::max)(alignment, get_device_alignment(member.element));
    return alignment;
}

constexpr std::size_t divide_up(std::size_t size, std::size_t divisor) noexcept {
    return (size / divisor) + (size % divisor != 0 ? 1 : 0);
}

constexpr std::size_t round_up(std::size_t size, std::size_t divisor) noexcept {
    return divide_up(size, divisor) * divisor;
}

} // namespace detail::algorithm
CLX_DETAIL_END
