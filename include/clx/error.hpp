/// \file
/// Errors, with their code, explanation and source location.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/access.hpp>
#include <clx/detail/base/atomic.hpp>
#include <clx/detail/base/deleted.hpp>
#include <clx/detail/base/result_traits.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/source_location.hpp>

#include <exception>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

// Categories compare by address, so this is outside the namespace whose name depends on the build settings.
namespace clx {

/// Returns the category of error::error_code(). Its name is "clx", and its message for a code is clx::error_name().
[[nodiscard]] CLX_DETAIL_PER_PROCESS const std::error_category& error_category() noexcept {
    struct category final : std::error_category {
        [[nodiscard]] const char* name() const noexcept override { return "clx"; }
        [[nodiscard]] std::string message(int code) const override { return detail::get_error_name(code); }
        [[nodiscard]] std::error_condition default_error_condition(int code) const noexcept override {
            if (code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
                return std::errc::not_enough_memory;
            return {code, *this};
        }
    };
    static const category instance;
    return instance;
}

} // namespace clx

CLX_DETAIL_BEGIN

/// The codes of failures that OpenCL has no code for.
namespace errc {
/// A file or directory could not be read or written.
inline constexpr cl_int file_error = -10000;
/// Kernel source cannot be passed to a driver: it contains a NUL, an invalid define, or infinitely recursive includes.
inline constexpr cl_int invalid_source = -10001;
/// A saved program is corrupt, has a newer format, or was built for another device or driver.
inline constexpr cl_int invalid_saved_program = -10002;
/// The OpenCL library, or the target version of this build, lacks a function.
inline constexpr cl_int missing_function = -10003;
/// A type is laid out differently on the host and on the device.
inline constexpr cl_int layout_mismatch = -10004;
/// `CLX_CHECK=1` detected an error.
inline constexpr cl_int check_failed = -10005;
} // namespace errc

/// Returns the name of `code`, such as "CL_INVALID_VALUE", or "unknown error". The string is null-terminated and has
/// static storage duration.
[[nodiscard]] constexpr std::string_view error_name(cl_int code) noexcept {
    return detail::get_error_name(code);
}

template <detail::result_value T>
class result;

/// A failure: its OpenCL code, an explanation and the caller's file and line. Constructing or copying one never throws;
/// if allocation fails, it keeps only the code.
class error {
public:
    /// Constructs an error from `code` and `explanation`, for a function of yours that returns a clx::result.
    error(cl_int code, std::string_view explanation, source_location location = source_location::current()) noexcept
        : status_(detail::make_failure(code, explanation, location)) {}
    /// \cond
    CLX_DETAIL_HOT explicit error(detail::status error_status) noexcept : status_(error_status) {}
    /// \endcond
    /// Copies `other`.
    CLX_DETAIL_HOT error(const error& other) noexcept : status_(detail::copy_status(other.status_)) {}
    /// Moves from `other`.
    CLX_DETAIL_HOT error(error&& other) noexcept : status_(other.status_) { other.status_ = detail::status::ok; }
    /// Assigns `other`.
    error& operator=(error other) noexcept {
        detail::swap_values(status_, other.status_);
        return *this;
    }
    CLX_DETAIL_HOT ~error() { detail::discard(status_); }

    /// A `CL_*` code, or one in clx::errc.
    [[nodiscard]] CLX_DETAIL_HOT cl_int code() const noexcept { return detail::get_error_code(status_); }
    /// The name of the code.
    [[nodiscard]] std::string_view name() const noexcept { return error_name(code()); }
    /// The whole message: name, code, file, line and explanation.
    [[nodiscard]] std::string message() const { return detail::get_message(status_); }
    /// The message without the name, code, file and line. It is valid for the lifetime of the error.
    [[nodiscard]] std::string_view explanation() const noexcept { return detail::get_explanation(status_); }
    /// The source location of the call that failed.
    [[nodiscard]] source_location where() const noexcept {
        const detail::failure_record* const record = detail::get_failure_record(status_);
        return record != nullptr ? record->location : source_location();
    }

    /// The code, in clx::error_category().
    [[nodiscard]] std::error_code error_code() const noexcept { return {code(), clx::error_category()}; }
    /// The same as error_code().
    explicit operator std::error_code() const noexcept { return error_code(); }
    /// Converts to a failed `std::expected<T, E>`, where `E` is constructible from a clx::error, as `std::error_code`
    /// is.
    template <detail::expected_accepting<error> Expected>
    operator Expected() const& {
        return typename Expected::unexpected_type(*this);
    }
    /// As above, and moves from this error.
    template <detail::expected_accepting<error> Expected>
    operator Expected() && {
        return typename Expected::unexpected_type(static_cast<error&&>(*this));
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    // Only for the temporary that CLX_TRY returns, since a deleted conversion can make a caller's overloads ambiguous.
    template <class Number>
        requires std::is_arithmetic_v<Number>
    operator Number() && = CLX_DETAIL_DELETE("clx: an error is not a number; use CLX_TRY in a function that returns "
                                             "a clx::result or std::expected, and .value() or .code() elsewhere");
    CLX_DETAIL_END_DELETED
    /// \endcond

    /// True if `a` and `b` have the same code.
    friend bool operator==(const error& a, const error& b) noexcept { return a.code() == b.code(); }

private:
    friend class exception;
    template <detail::result_value>
    friend class result;

    /// Throws the error, or without exceptions prints it and aborts.
    [[noreturn]] void raise() const;
    [[noreturn]] static void raise_missing_error(source_location location);

    detail::status status_;
};

/// Thrown by `result::value()` on an error, and by `result::error()` on a value.
class exception : public std::exception {
public:
    /// Wraps `failure`.
    CLX_DETAIL_HOT explicit exception(clx::error failure) noexcept : error_(static_cast<clx::error&&>(failure)) {}
    /// The error's whole message.
    [[nodiscard]] const char* what() const noexcept override { return detail::get_message(error_.status_); }
    /// The error.
    [[nodiscard]] const clx::error& error() const noexcept { return error_; }

private:
    clx::error error_;
};

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/base/error.ipp>
#endif
