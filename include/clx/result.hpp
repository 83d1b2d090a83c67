/// \file
/// A value or an error.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/deleted.hpp>
#include <clx/detail/base/result_traits.hpp>
#include <clx/detail/base/try_macros.hpp>
#include <clx/error.hpp>

#include <concepts>
#include <new>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN

/// The return type of every operation that can fail: a `T` or a clx::error, with the members of `std::expected`. Unlike
/// in `std::expected`, `*` and `->` check as `value()` does, and on a temporary they return the value itself, not a
/// reference.
template <detail::result_value T>
class [[nodiscard]] result {
    static constexpr bool is_void = std::is_same_v<T, void>;
    using stored = typename detail::result_storage<T>::type;
    static constexpr bool is_trivial = __is_trivially_copyable(stored);
    using reference = typename detail::result_storage<T>::reference;
    using const_reference = typename detail::result_storage<T>::const_reference;

public:
    /// The type of the value.
    using value_type = T;
    /// The type of the error.
    using error_type = clx::error;
    /// A result of another value type.
    template <detail::result_value U>
    using rebind = result<U>;

    /// Success, with a value-initialised `T`.
    CLX_DETAIL_HOT result() : value_(), ok_(true) {}
    /// Success, with `value` moved in.
    CLX_DETAIL_HOT result(stored&& value) noexcept : value_(static_cast<stored&&>(value)), ok_(true) {}
    /// Success, with a value copied or converted from `value`.
    template <detail::convertible_value<result, stored> U>
    result(U&& value) : value_(static_cast<U&&>(value)), ok_(true) {}
    /// Failure, with the error `failure`.
    result(clx::error&& failure) noexcept : error_(static_cast<clx::error&&>(failure)), ok_(false) {}
    /// Failure, with the error `failure`.
    result(const clx::error& failure) noexcept : error_(failure), ok_(false) {}
    /// Failure, with the error of `failure`: a `std::unexpected<clx::error>`.
    template <detail::unexpected_source Unexpected>
    result(Unexpected failure) noexcept : error_(static_cast<clx::error&&>(failure.error())), ok_(false) {}
    /// The value or the error of `source`: a `std::expected<U, clx::error>` whose `U` converts to `T`.
    template <detail::expected_source<T> Expected>
        requires(!detail::converts_to<Expected, stored>)
    result(Expected&& source) : ok_(source.has_value()) { // NOLINT(bugprone-forwarding-reference-overload)
        if (!ok_)
            ::new (static_cast<void*>(&error_)) clx::error(static_cast<Expected&&>(source).error());
        else if constexpr (is_void)
            ::new (static_cast<void*>(&value_)) stored();
        else
            ::new (static_cast<void*>(&value_)) stored(*static_cast<Expected&&>(source));
    }
    /// \cond
    /// Only a result<void> is constructed from status::ok.
    CLX_DETAIL_HOT result(detail::status operation_status) noexcept
        : ok_(is_void && operation_status == detail::status::ok) {
        if (!ok_)
            ::new (static_cast<void*>(&error_)) clx::error(operation_status);
        else if constexpr (is_void)
            ::new (static_cast<void*>(&value_)) stored();
    }
    /// \endcond

    /// Copies the value or the error of `other`.
    result(const result& other)
        requires detail::converts_to<const stored&, stored>
    {
        construct(other);
    }
    /// Moves the value or the error of `other`.
    result(result&& other) noexcept { construct(static_cast<result&&>(other)); }
    /// Assigns the value or the error of `other`.
    result& operator=(result other) noexcept {
        destroy();
        construct(static_cast<result&&>(other));
        return *this;
    }
    CLX_DETAIL_HOT ~result() {
        if constexpr (is_trivial)
            destroy();
        else
            destroy_out_of_line();
    }

    /// True on success.
    [[nodiscard]] bool has_value() const noexcept { return ok_; }
    /// True on success. It does not compile for a `result<bool>`, where it could be mistaken for the value.
    explicit operator bool() const noexcept {
        static_assert(!std::is_same_v<std::remove_cv_t<T>, bool>,
                      "clx: a result<bool> is ambiguous as a condition; write .value() or .value_or(false) to test the "
                      "bool, or .has_value() to test for success");
        return ok_;
    }

    /// The value. On an error it throws clx::exception, or without exceptions prints the message and aborts.
    reference value() & {
        check_value();
        if constexpr (!is_void) return value_;
    }
    /// \copydoc value()
    const_reference value() const& {
        check_value();
        if constexpr (!is_void) return value_;
    }
    /// The value, moved out, so that `for (auto x : f().value())` is safe.
    CLX_DETAIL_HOT T value() && {
        if constexpr (is_trivial) {
            check_value();
            if constexpr (!is_void) return static_cast<stored&&>(value_);
        } else {
            return take_value();
        }
    }
    /// The same as value().
    reference operator*() & { return value(); }
    /// The same as value().
    const_reference operator*() const& { return value(); }
    /// The same as value().
    T operator*() && { return static_cast<result&&>(*this).value(); }
    /// A member of the value, checked as by value().
    T* operator->() { return &value(); }
    /// A member of the value, checked as by value().
    const T* operator->() const { return &value(); }

    /// The error. On success it throws clx::exception, or without exceptions prints a message and aborts.
    [[nodiscard]] clx::error& error(source_location location = source_location::current()) & {
        if (ok_) clx::error::raise_missing_error(location);
        return error_;
    }
    /// The error, checked as above.
    [[nodiscard]] const clx::error& error(source_location location = source_location::current()) const& {
        if (ok_) clx::error::raise_missing_error(location);
        return error_;
    }
    /// The error, moved out, and checked as above.
    [[nodiscard]] clx::error error(source_location location = source_location::current()) && {
        return static_cast<clx::error&&>(error(location));
    }

    /// The value, or `fallback` on an error.
    template <std::convertible_to<stored> U = stored>
    [[nodiscard]] T value_or(U&& fallback) const& {
        return ok_ ? value_ : static_cast<T>(std::forward<U>(fallback));
    }
    /// The value, moved out, or `fallback` on an error.
    template <std::convertible_to<stored> U = stored>
    [[nodiscard]] T value_or(U&& fallback) && {
        return ok_ ? std::move(value_) : static_cast<T>(std::forward<U>(fallback));
    }
    /// The error, or `fallback` on success.
    [[nodiscard]] clx::error error_or(const clx::error& fallback) const noexcept { return ok_ ? fallback : error_; }

    /// Replaces the contents by a value constructed from `args`.
    template <class... Args>
        requires std::constructible_from<stored, Args...>
    reference emplace(Args&&... args) {
        *this = result(stored(std::forward<Args>(args)...));
        return value();
    }
    /// Swaps the contents with `other`.
    void swap(result& other) noexcept { std::swap(*this, other); }

private:
    template <class F, class Self>
    static decltype(auto) apply(F&& f, Self&& self) {
        if constexpr (is_void)
            return std::forward<F>(f)();
        else
            return std::forward<F>(f)(std::forward<Self>(self).value_);
    }
    // The return type is deduced here, so that only the selected overload instantiates a generic lambda's body.
    template <class F, class Self>
    static auto chain(F&& f, Self&& self) {
        using next_result = std::remove_cvref_t<decltype(apply(std::forward<F>(f), std::forward<Self>(self)))>;
        if (!self.ok_) return next_result(std::forward<Self>(self).error_);
        return next_result(apply(std::forward<F>(f), std::forward<Self>(self)));
    }
    template <class F, class Self>
    static auto map(F&& f, Self&& self) {
        using next_result = result<std::remove_cvref_t<decltype(apply(std::forward<F>(f), std::forward<Self>(self)))>>;
        static_assert(!detail::result_like<typename next_result::value_type>,
                      "clx: the function given to transform returns a result, whose error would be nested inside a "
                      "success; write and_then");
        if (!self.ok_) return next_result(std::forward<Self>(self).error_);
        if constexpr (std::is_void_v<typename next_result::value_type>) {
            apply(std::forward<F>(f), std::forward<Self>(self));
            return next_result();
        } else {
            return next_result(apply(std::forward<F>(f), std::forward<Self>(self)));
        }
    }

public:
    /// The result of `f(value)`, which is itself a result, or this error.
    template <std::destructible F>
    [[nodiscard]] auto and_then(F&& f) & {
        return chain(std::forward<F>(f), *this);
    }
    /// \copydoc and_then
    template <std::destructible F>
    [[nodiscard]] auto and_then(F&& f) const& {
        return chain(std::forward<F>(f), *this);
    }
    /// \copydoc and_then
    template <std::destructible F>
    [[nodiscard]] auto and_then(F&& f) && {
        return chain(std::forward<F>(f), std::move(*this));
    }
    /// A result that holds `f(value)`, or this error. If `f` itself returns a result, use and_then().
    template <std::destructible F>
    [[nodiscard]] auto transform(F&& f) & {
        return map(std::forward<F>(f), *this);
    }
    /// \copydoc transform
    template <std::destructible F>
    [[nodiscard]] auto transform(F&& f) const& {
        return map(std::forward<F>(f), *this);
    }
    /// \copydoc transform
    template <std::destructible F>
    [[nodiscard]] auto transform(F&& f) && {
        return map(std::forward<F>(f), std::move(*this));
    }
    /// This value, or the result of `f(error)`.
    template <std::invocable<const clx::error&> F>
    result or_else(F&& f) const& {
        return ok_ ? *this : result(std::forward<F>(f)(error_));
    }
    /// \copydoc or_else
    template <std::invocable<clx::error> F>
    result or_else(F&& f) && {
        return ok_ ? std::move(*this) : result(std::forward<F>(f)(std::move(error_)));
    }
    /// This value, or the clx::error that `f(error)` returns.
    template <std::invocable<const clx::error&> F>
    result transform_error(F&& f) const& {
        return ok_ ? *this : result(clx::error(std::forward<F>(f)(error_)));
    }
    /// \copydoc transform_error
    template <std::invocable<clx::error> F>
    result transform_error(F&& f) && {
        return ok_ ? std::move(*this) : result(clx::error(std::forward<F>(f)(std::move(error_))));
    }

    /// True if this and `other` hold equal values or equal errors.
    bool operator==(const result& other) const {
        return ok_ == other.ok_ && (ok_ ? value_ == other.value_ : error_ == other.error_);
    }
    /// True on success with a value equal to `other`.
    template <class U>
        requires(!std::is_same_v<U, result> && requires(const stored& a, const U& b) { a == b; })
    bool operator==(const U& other) const {
        return ok_ && value_ == other;
    }

    /// Converts to `std::expected<T, E>`, where `E` is constructible from a clx::error, as `std::error_code` is.
    template <detail::expected_of<T> Expected>
        requires detail::converts_to<const stored&, stored>
    operator Expected() const& {
        return result(*this);
    }
    /// As above, and moves the value or the error out.
    template <detail::expected_of<T> Expected>
    operator Expected() && {
        if (!ok_) return typename Expected::unexpected_type(std::move(error_));
        if constexpr (is_void)
            return {};
        else
            return std::move(value_);
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    // Only for a move-only value, and `volatile` excludes a temporary. Otherwise `condition ? value : result` would be
    // ambiguous.
    template <detail::move_only_value<stored> Value>
    operator Value&() const volatile& = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    // For a range-based for, and for the commands that are most often called on a value that was just created.
    const char* begin() const = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    const char* end() const = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    template <class... Args>
    result<void> launch(const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    template <class... Args>
    result<void> read(const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    template <class... Args>
    result<void> write(const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    template <class... Args>
    result<void> fill(const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    template <class... Args>
    result<void> finish(const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    CLX_DETAIL_END_DELETED
    /// \endcond

private:
    CLX_DETAIL_HOT void check_value() const {
        if (!ok_) error_.raise();
    }
    template <class Other>
    void construct(Other&& other) {
        if (other.ok_)
            ::new (static_cast<void*>(&value_)) stored(static_cast<Other&&>(other).value_);
        else
            ::new (static_cast<void*>(&error_)) clx::error(static_cast<Other&&>(other).error_);
        ok_ = other.ok_;
    }
    // Inlined, these two would be most of the code of a function that creates a few objects.
    CLX_DETAIL_NOINLINE void destroy_out_of_line() noexcept { destroy(); }
    CLX_DETAIL_NOINLINE stored take_value() {
        check_value();
        return static_cast<stored&&>(value_);
    }
    CLX_DETAIL_HOT void destroy() noexcept {
        using failure = clx::error;
        if (ok_)
            value_.~stored();
        else
            error_.~failure();
    }

    union {
        stored value_;     ///< Active on success.
        clx::error error_; ///< Active on failure.
    };
    bool ok_ = false;
};

CLX_DETAIL_END
