// Describes a C++ type in OpenCL C's terms.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/half.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

/// A built-in scalar: 'i' signed, 'u' unsigned or 'f' floating. 'b' is std::byte, and 0 anything else.
struct scalar_descriptor {
    char kind = 0;
    unsigned char bytes = 0;

    [[nodiscard]] CLX_DETAIL_HOT constexpr bool is_known() const noexcept { return kind != 0 && kind != 'b'; }
};

struct scalar_name {
    const char* name;
    scalar_descriptor scalar;
};

inline constexpr scalar_name scalar_names[] = {{"char", {'i', 1}},   {"uchar", {'u', 1}}, {"short", {'i', 2}},
                                               {"ushort", {'u', 2}}, {"int", {'i', 4}},   {"uint", {'u', 4}},
                                               {"long", {'i', 8}},   {"ulong", {'u', 8}}, {"half", {'f', 2}},
                                               {"float", {'f', 4}},  {"double", {'f', 8}}};

/// Whether `host` and `device` have the same representation, ignoring signedness. cl_half is a 16-bit unsigned integer.
constexpr bool has_same_representation(scalar_descriptor device, scalar_descriptor host) noexcept {
    if (device.bytes != host.bytes) return false;
    return (device.kind == 'f') == (host.kind == 'f') || (device.bytes == 2 && host.kind == 'u');
}

struct struct_description;

using describe_function = const struct_description& (*)() noexcept;

/// Acts as a describe_function, which it reads from a variable. See reflected_describer for the reason.
struct struct_describer {
    const describe_function* variable = nullptr;

    [[nodiscard]] CLX_DETAIL_HOT constexpr describe_function get() const noexcept {
        return variable != nullptr ? *variable : nullptr;
    }
    CLX_DETAIL_HOT constexpr operator describe_function() const noexcept { return get(); }
};

/// The description of a C++ type that the argument check uses.
struct host_type {
    /// The type of a scalar, or of one lane of a vector.
    scalar_descriptor scalar;
    /// The number of lanes.
    unsigned char width = 1;
    std::size_t size = 0;
    /// The scalar type in a std::complex or std::array. In all other respects these two count as structs.
    scalar_descriptor part{};
    bool is_complex = false;
    /// Null unless the type is a struct that CLX_STRUCT or reflection describes.
    struct_describer describe{};
};

/// One member of a described struct.
struct member_description {
    std::string_view name;
    std::size_t offset = 0;
    /// The size of the whole member, including all elements of an array.
    std::size_t size = 0;
    /// The member's type without its array bounds: a scalar, a vector, or a struct that has `describe`.
    host_type element;
    /// The array bounds, outermost first. Empty unless the member is an array.
    std::span<const std::size_t> extents;
};

/// What CLX_STRUCT or reflection records. There is one for each described type, and host_type::describe returns it.
struct struct_description {
    /// As passed to CLX_STRUCT, so it may be `outer::inner` or `pair<float>`.
    std::string_view name;
    std::size_t size = 0;
    std::size_t alignment = 0;
    /// In the order of their offsets.
    std::span<const member_description> members;
    /// True without CLX_STRUCT. The user has then not promised that the device's members have the same names.
    bool is_reflected = false;
};

/// Directs argument-dependent lookup to the namespace of `T`, and unlike a `T` does not convert to a base class.
template <class T>
struct type_tag {};

/// A struct that CLX_STRUCT describes.
template <class T>
concept macro_described_struct = requires { clx_detail_describe(type_tag<T>{}); };

template <macro_described_struct T>
const struct_description& get_struct_description() noexcept {
    return clx_detail_describe(type_tag<T>{});
}

template <macro_described_struct T>
inline constexpr describe_function macro_describer = get_struct_description<T>;

/// Null unless a file that is compiled with reflection uses `T`; it is then set before main(). A host_type only points
/// here, so it is the same in all files, and it does not matter which file's copy of a template the linker keeps.
template <class T>
inline describe_function reflected_describer = nullptr;

#ifdef __cpp_lib_reflection
template <class T>
consteval bool is_reflectable();

/// A struct without CLX_STRUCT that the macro would accept.
template <class T>
concept reflected_struct = !macro_described_struct<T> && is_reflectable<T>();

/// If `T` is a reflected_struct, instantiates the static initializer that sets its reflected_describer.
template <class T>
constexpr void register_reflection() noexcept;
#else
template <class T>
concept reflected_struct = false;
#endif

/// Use it only to reject code. It depends on a file's compiler options, so host_type::describe must decide behaviour.
template <class T>
concept described_struct = macro_described_struct<T> || reflected_struct<T>;

/// OpenCL's vector types, such as cl_float4, are unions around an array `s`.
template <class T>
concept vector_type = std::is_union_v<T> && requires {
    requires std::is_arithmetic_v<std::remove_extent_t<decltype(T::s)>> && std::rank_v<decltype(T::s)> == 1;
    requires sizeof(T::s) == sizeof(T) && std::extent_v<decltype(T::s)> <= 16;
};

/// std::complex, recognised without its header, which is slow to compile.
template <class T>
concept complex_type = requires(const T& value) {
    requires std::is_floating_point_v<typename T::value_type> && sizeof(T) == 2 * sizeof(typename T::value_type);
    value.real();
    value.imag();
};

/// std::array.
template <class T>
concept array_type = requires(T& value, const typename T::value_type& item) {
    requires sizeof(T) == std::tuple_size<T>::value * sizeof(item);
    value.fill(item);
};

template <class T>
    requires std::is_object_v<T>
constexpr host_type make_host_type() noexcept {
    constexpr std::size_t size = sizeof(T);
    if constexpr (std::is_same_v<T, std::byte>) {
        return {{'b', 1}, 1, size};
    } else if constexpr (std::is_same_v<T, half>) {
        return {{'f', 2}, 1, size};
    } else if constexpr (std::is_enum_v<T>) {
        return make_host_type<std::underlying_type_t<T>>();
    } else if constexpr (std::is_arithmetic_v<T> && size <= 8) {
        constexpr char integer = std::is_signed_v<T> ? 'i' : 'u';
        return {{std::is_floating_point_v<T> ? 'f' : integer, static_cast<unsigned char>(size)}, 1, size};
    } else if constexpr (vector_type<T>) {
        return {make_host_type<std::remove_extent_t<decltype(T::s)>>().scalar,
                static_cast<unsigned char>(std::extent_v<decltype(T::s)>), size};
    } else if constexpr (macro_described_struct<T>) {
        return {{}, 1, size, {}, false, {&macro_describer<T>}};
    } else if constexpr (complex_type<T> || array_type<T>) {
        constexpr host_type item = make_host_type<typename T::value_type>();
        return {{}, 1, size, item.scalar.kind != 0 ? item.scalar : item.part, complex_type<T>};
    } else {
#ifdef __cpp_lib_reflection
        register_reflection<T>();
#endif
        return {{}, 1, size, {}, false, {&reflected_describer<T>}};
    }
}

/// Splits a member's type into its element type and its array bounds. A std::array counts as an array.
template <class T, std::size_t... Extents>
struct member_shape {
    using element = T;
    static constexpr std::size_t rank = sizeof...(Extents);
    static constexpr std::size_t extents[] = {Extents..., 0};
    static constexpr std::size_t size = (sizeof(T) * ... * Extents);
};
template <class T, std::size_t N, std::size_t... Extents>
struct member_shape<T[N], Extents...> : member_shape<std::remove_cv_t<T>, Extents..., N> {};
template <array_type T, std::size_t... Extents>
struct member_shape<T, Extents...> : member_shape<typename T::value_type, Extents..., std::tuple_size<T>::value> {};

/// In a struct, a std::complex is a vector of two, and a std::byte is a uchar.
template <class T>
constexpr host_type get_member_element_type() noexcept {
    constexpr host_type type = make_host_type<std::conditional_t<std::is_same_v<T, std::byte>, unsigned char, T>>();
    if constexpr (type.is_complex) return {type.part, 2, type.size};
    return type;
}

/// A type from which CLX_STRUCT can derive a class.
template <class T>
concept derivable_class = std::is_class_v<T> && !std::is_final_v<T>;

template <class T>
concept plain_layout = std::is_trivially_copyable_v<T> && std::is_standard_layout_v<T>;

/// A type that a member of a described struct can have, apart from array bounds.
template <class T>
concept member_element =
    !std::is_same_v<T, bool> && (described_struct<T> || get_member_element_type<T>().scalar.is_known());

/// Describes the member `name` at `offset`, whose type has the member_shape `Shape`.
template <class Shape>
constexpr member_description describe_member(std::string_view name, std::size_t offset) noexcept {
    return {
        name, offset, Shape::size, get_member_element_type<typename Shape::element>(), {Shape::extents, Shape::rank}};
}

/// Appends the name of `type` to `out`, for a message: `float4`, `struct of 12 bytes`.
CLX_DETAIL_COLD inline void print_element(string_builder& out, const host_type& type) noexcept {
    if (type.is_complex) {
        out.print("std::complex<%s>", type.size == 8 ? "float" : type.size == 16 ? "double" : "long double");
        return;
    }
    if (type.describe != nullptr) {
        const std::string_view name = type.describe().name;
        out.print("%.*s of %zu byte%s", get_print_length(name), name.data(), type.size, get_plural_suffix(type.size));
        return;
    }
    if (type.scalar.kind == 'b') out.append("std::byte");
    if (type.scalar.kind == 0) out.print("struct of %zu byte%s", type.size, get_plural_suffix(type.size));
    for (const scalar_name& entry : scalar_names)
        if (entry.scalar.kind == type.scalar.kind && entry.scalar.bytes == type.scalar.bytes) out.append(entry.name);
    if (type.width > 1) out.print("%d", type.width);
}

} // namespace detail
CLX_DETAIL_END

#include <clx/detail/memory/struct_reflection.hpp>
