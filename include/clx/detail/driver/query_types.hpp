// The kinds of queryable objects, and the types of query results.
#pragma once

#include <clx/config.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

// clang-format off
/// Selects the clGet*Info function of a query.
enum class query_kind : unsigned char {
    none, platform, device, context, queue, memory, image, pipe, sampler, program, build, kernel, argument,
    work_group, sub_group, event, profiling
};
// clang-format on

#ifdef CL_VERSION_3_0
using name_version = cl_name_version;
#else
struct name_version {
    cl_uint version;
    char name[64];
};
#endif

#ifdef CL_VERSION_3_1
using dot_product_acceleration = cl_device_integer_dot_product_acceleration_properties;
#else
struct dot_product_acceleration {
    cl_bool signed_accelerated;
    cl_bool unsigned_accelerated;
    cl_bool mixed_signedness_accelerated;
    cl_bool accumulating_saturating_signed_accelerated;
    cl_bool accumulating_saturating_unsigned_accelerated;
    cl_bool accumulating_saturating_mixed_signedness_accelerated;
};
#endif

// clang-format off
#define CLX_DETAIL_QUERY_TYPES(X) \
    X(int32, cl_int) X(uint32, cl_uint) X(uint64, cl_ulong) X(size, size_t) X(boolean, bool) X(string, std::string) \
    X(platform, cl_platform_id) X(device, cl_device_id) X(context, cl_context) X(queue, cl_command_queue) \
    X(memory, cl_mem) X(program, cl_program) X(pointer, void*) X(image_format, cl_image_format) \
    X(dot_product, dot_product_acceleration) X(sizes, std::vector<size_t>) X(uint32s, std::vector<cl_uint>) \
    X(uint64s, std::vector<cl_ulong>) X(intptrs, std::vector<intptr_t>) X(devices, std::vector<cl_device_id>) \
    X(name_versions, std::vector<name_version>) X(strings, std::vector<std::string>) X(bytes, std::vector<std::byte>) \
    X(binaries, std::vector<std::vector<std::byte>>) X(size3, std::array<size_t, 3>) \
    X(uuid, std::array<cl_uchar, 16>) X(luid, std::array<cl_uchar, 8>)
// clang-format on

#define CLX_DETAIL_X(id, ...) id,
/// The type of a core query's result.
enum class query_result_type : unsigned char { CLX_DETAIL_QUERY_TYPES(CLX_DETAIL_X) };
#undef CLX_DETAIL_X

template <query_result_type Type>
struct query_result;
#define CLX_DETAIL_X(id, ...)                                                                                          \
    template <>                                                                                                        \
    struct query_result<query_result_type::id> {                                                                       \
        using type = __VA_ARGS__;                                                                                      \
    };
CLX_DETAIL_QUERY_TYPES(CLX_DETAIL_X)
#undef CLX_DETAIL_X

/// The memory layout of a query result. A result can be read as any type with the same layout.
struct value_layout {
    enum class form : unsigned char { scalar, sequence, string, strings, binaries };
    enum class element : unsigned char { integer, floating, pointer, record };
    form form_kind;
    element element_kind;
    std::size_t element_size;
};

template <class T>
inline constexpr value_layout value_layout_v{value_layout::form::scalar,
                                             std::is_integral_v<T> || std::is_enum_v<T> ? value_layout::element::integer
                                             : std::is_floating_point_v<T> ? value_layout::element::floating
                                             : std::is_pointer_v<T>        ? value_layout::element::pointer
                                                                           : value_layout::element::record,
                                             std::is_same_v<T, bool> ? sizeof(cl_bool) : sizeof(T)};
template <class T>
inline constexpr value_layout value_layout_v<std::vector<T>>{
    value_layout::form::sequence, value_layout_v<T>.element_kind, value_layout_v<T>.element_size};
template <class T, std::size_t N>
inline constexpr value_layout value_layout_v<std::array<T, N>>{
    value_layout::form::sequence, value_layout_v<T>.element_kind, value_layout_v<T>.element_size};
template <>
inline constexpr value_layout value_layout_v<std::string>{value_layout::form::string, value_layout::element::integer,
                                                          1};
template <>
inline constexpr value_layout value_layout_v<std::vector<std::string>>{value_layout::form::strings,
                                                                       value_layout::element::pointer, sizeof(char*)};
template <>
inline constexpr value_layout value_layout_v<std::vector<std::vector<std::byte>>>{
    value_layout::form::binaries, value_layout::element::pointer, sizeof(char*)};

template <class T>
inline constexpr bool is_query_result = std::is_trivially_copyable_v<T> && !std::is_array_v<T>;
template <class T>
inline constexpr bool is_query_result<std::vector<T>> = std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool>;
template <>
inline constexpr bool is_query_result<std::string> = true;
template <>
inline constexpr bool is_query_result<std::vector<std::string>> = true;
template <>
inline constexpr bool is_query_result<std::vector<std::vector<std::byte>>> = true;

} // namespace detail
CLX_DETAIL_END
