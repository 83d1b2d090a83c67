// Traits for the value types of clx::result and for its constructors.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/base/storage.hpp>

#include <type_traits>

CLX_DETAIL_BEGIN

class error;

namespace detail {

template <class T>
concept result_value = std::is_same_v<T, void> || object<T>;

template <class T>
concept result_like = requires { typename T::template rebind<void>::error_type; };

/// The placeholder value of a result<void>.
struct void_value {
    friend bool operator==(void_value, void_value) noexcept { return true; }
};

template <class T>
struct result_storage {
    using type = T;
    using reference = T&;
    using const_reference = const T&;
};
template <>
struct result_storage<void> {
    using type = void_value;
    using reference = void;
    using const_reference = void;
};

template <class From, class To>
concept converts_to = requires(From&& from, void (&accept)(To)) { accept(static_cast<From&&>(from)); };

/// True for the types that construct a result as its error or status, not as its value.
template <class U>
inline constexpr bool is_error_type = std::is_same_v<U, status> || std::is_same_v<U, error>;

template <class U, class Result, class Stored>
concept convertible_value = !is_error_type<std::remove_cvref_t<U>> && !std::is_same_v<U, Stored> &&
                            !std::is_same_v<std::remove_cvref_t<U>, Result> && converts_to<U, Stored>;

template <class Value, class Stored>
concept move_only_value = std::is_same_v<const Value, const Stored> && !converts_to<const Stored&, Stored>;

// std::expected and std::unexpected are recognised by their members. So no header of clx includes <expected>, and its
// classes have the same definition in C++20 and C++23.

template <class T>
concept expected_like = requires { typename T::unexpected_type; };

/// A `std::expected` whose error type is constructible from an `Error`.
template <class Expected, class Error>
concept expected_accepting = expected_like<Expected> && std::is_constructible_v<typename Expected::error_type, Error>;

/// A `std::expected<T, E>`, where `E` is constructible from a clx::error.
template <class Expected, class T>
concept expected_of = expected_accepting<Expected, error> && std::is_same_v<typename Expected::value_type, T>;

/// A `std::expected<U, clx::error>`, or a reference to one, whose value converts to `T`.
template <class Expected, class T>
concept expected_source = expected_like<std::remove_cvref_t<Expected>> && requires(Expected&& source) {
    requires std::is_same_v<std::remove_cvref_t<decltype(source.error())>, error>;
    requires(std::is_void_v<T> ? std::is_void_v<decltype(*source)>
                               : converts_to<decltype(*static_cast<Expected &&>(source)), T>);
};

/// A `std::unexpected<clx::error>`.
template <class Unexpected>
concept unexpected_source = requires(Unexpected& source) {
    requires std::is_same_v<decltype(source.error()), error&>;
    requires !requires { source.has_value(); };
};

} // namespace detail
CLX_DETAIL_END
