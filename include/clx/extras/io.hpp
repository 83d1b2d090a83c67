/// \file
/// clx's values on streams, and in `std::format`.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/io/format_value.hpp>
#include <clx/half.hpp>
#include <clx/result.hpp>

#include <concepts>
#include <format>
#include <ostream>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN

/// Writes `value` to `out`: an error's message, a device's or platform's name, a version as `3.0`, or a range as
/// `640x480, local 16x16`. It is written as one string, so a field width applies to all of it.
template <detail::printable T>
std::ostream& operator<<(std::ostream& out, const T& value) {
    return out << detail::format_value(value);
}

/// Writes to `out` the value of `printed_result`, `success` for a `result<void>`, or the error's message.
template <class T>
    requires std::is_void_v<T> || detail::streamable<T>
std::ostream& operator<<(std::ostream& out, const result<T>& printed_result) {
    if (!printed_result.has_value()) return out << printed_result.error();
    return out << detail::get_printed_value(printed_result);
}

CLX_DETAIL_END

/// Writes `format` to `out` as `CL_RGBA/CL_UNORM_INT8`. It is in the global namespace, as the type is, and a template,
/// so that overload resolution prefers a program's own operator.
template <std::same_as<cl_image_format> Format>
std::ostream& operator<<(std::ostream& out, const Format& format) {
    return out << clx::detail::format_value(format);
}

/// Writes `vector`, such as a `cl_float4`, to `out` as `(1, 2, 3, 4)`. The stream's width and flags apply to each
/// component.
template <clx::detail::vector_type Vector>
std::ostream& operator<<(std::ostream& out, const Vector& vector) {
    const std::streamsize width = out.width(0);
    for (const auto& component : vector.s) {
        out << (&component == vector.s ? "(" : ", ");
        out.width(width);
        out << +component;
    }
    return out << ')';
}

/// \cond
template <class T>
    requires clx::detail::printable<T> || std::same_as<T, cl_image_format>
struct std::formatter<T, char> : std::formatter<std::string_view, char> {
    template <class Context>
    typename Context::iterator format(const T& value, Context& context) const {
        return std::formatter<std::string_view, char>::format(clx::detail::format_value(value), context);
    }
};

template <>
struct std::formatter<clx::half, char> : std::formatter<float, char> {
    template <class Context>
    typename Context::iterator format(float value, Context& context) const {
        return std::formatter<float, char>::format(value, context);
    }
};

template <clx::detail::vector_type Vector>
struct std::formatter<Vector, char> : std::formatter<std::remove_extent_t<decltype(Vector::s)>, char> {
    template <class Context>
    typename Context::iterator format(const Vector& vector, Context& context) const {
        for (const auto& component : vector.s) {
            context.advance_to(clx::detail::write_string(&component == vector.s ? "(" : ", ", context.out()));
            context.advance_to(
                std::formatter<std::remove_extent_t<decltype(Vector::s)>, char>::format(component, context));
        }
        return clx::detail::write_string(")", context.out());
    }
};

template <class T>
    requires std::semiregular<std::formatter<clx::detail::printed_type<T>, char>>
struct std::formatter<clx::result<T>, char> {
    constexpr auto parse(std::format_parse_context& context) { return value_formatter_.parse(context); }

    template <class Context>
    typename Context::iterator format(const clx::result<T>& value, Context& context) const {
        if (!value.has_value()) return clx::detail::write_string(value.error().message(), context.out());
        return value_formatter_.format(clx::detail::get_printed_value(value), context);
    }

private:
    std::formatter<clx::detail::printed_type<T>, char> value_formatter_;
};
/// \endcond
