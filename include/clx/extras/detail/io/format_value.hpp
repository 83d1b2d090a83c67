// String conversion of each type that <clx/extras/io.hpp> prints.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/memory/image_format.hpp>
#include <clx/device.hpp>
#include <clx/error.hpp>
#include <clx/ndrange.hpp>
#include <clx/platform.hpp>
#include <clx/result.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

/// Matches exact types, since an integer converts implicitly to an ndrange.
template <class T>
concept printable = std::same_as<T, error> || std::same_as<T, device> || std::same_as<T, platform> ||
                    std::same_as<T, version> || std::same_as<T, ndrange>;

template <class T>
concept streamable = requires(std::ostream& out, const T& value) { out << value; };

/// The type that is printed for a successful result<T>.
template <class T>
using printed_type = std::conditional_t<std::is_void_v<T>, std::string_view, std::remove_cv_t<T>>;

template <result_value T>
decltype(auto) get_printed_value(const result<T>& success) {
    if constexpr (std::is_void_v<T>)
        return std::string_view("success");
    else
        return *success;
}

template <std::output_iterator<char> Iterator>
Iterator write_string(std::string_view string, Iterator out) {
    for (const char character : string) *out++ = character;
    return out;
}

inline std::string format_value(const error& failure) {
    return failure.message();
}

inline std::string format_value(const device& value) {
    return value ? value.info<CL_DEVICE_NAME>().value_or("(unnamed device)") : "(empty device)";
}

inline std::string format_value(const platform& value) {
    return value ? value.info<CL_PLATFORM_NAME>().value_or("(unnamed platform)") : "(empty platform)";
}

inline std::string format_value(const version& value) {
    return std::to_string(value.major).append(".").append(std::to_string(value.minor));
}

inline std::string format_value(const ndrange& range) {
    std::string out;
    const auto append_sizes = [&](const char* label, const char* separator,
                                  std::size_t (ndrange::*size)(unsigned) const) {
        for (unsigned dimension = 0; dimension < range.dimensions(); ++dimension)
            out.append(dimension == 0 ? label : separator).append(std::to_string((range.*size)(dimension)));
    };
    append_sizes("", "x", &ndrange::global_size);
    if (range.local_size(0) != 0) append_sizes(", local ", "x", &ndrange::local_size);
    if ((range.global_offset(0) | range.global_offset(1) | range.global_offset(2)) != 0)
        append_sizes(", offset ", ",", &ndrange::global_offset);
    if (range.is_padded()) out.append(", padded");
    if (range_access::get_sizes(range).exact) out.append(", exact");
    return out;
}

inline std::string format_value(const cl_image_format& format) {
    string_builder name;
    print_image_format(name, format);
    return std::string(name.view());
}

} // namespace detail
CLX_DETAIL_END
