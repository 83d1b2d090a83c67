#include "support.hpp"

#include <clx/result.hpp>

#include <expected>
#include <memory>
#include <system_error>

namespace expected_test {

template <class T>
using expected = std::expected<T, clx::error>;

inline clx::result<int> halve(int value) {
    if (value % 2 != 0) return clx::error(CL_INVALID_VALUE, "odd");
    return value / 2;
}

/// Returns whether `value` is a multiple of 8, and fails unless it is one of 4.
template <class Result>
Result is_multiple_of_eight(int value) {
    CLX_TRY(halve(value));
    CLX_TRY_ASSIGN(const int quarter, halve(value / 2));
    return quarter % 2 == 0;
}

static_assert(!std::is_convertible_v<std::expected<int, int>, clx::result<int>>);
static_assert(!std::is_convertible_v<std::unexpected<int>, clx::result<int>>);
static_assert(!std::is_convertible_v<expected<int>, clx::result<void>>);
static_assert(!std::is_convertible_v<expected<void>, clx::result<int>>);
static_assert(!std::is_convertible_v<expected<std::unique_ptr<int>>&, clx::result<std::unique_ptr<int>>>);
static_assert(!std::is_convertible_v<clx::result<std::unique_ptr<int>>&, expected<std::unique_ptr<int>>>);
static_assert(!std::is_convertible_v<clx::error, std::expected<int, int>>);
static_assert(!std::is_convertible_v<clx::error, std::error_code>);

TEST_CASE("expected: a result converts to one") {
    const clx::result<int> stored = halve(3);
    const expected<int> success = halve(4);
    const expected<int> failed = stored;
    const expected<void> no_value = clx::result<void>();
    const expected<bool> flag = clx::result<bool>(false);
    CHECK(*success == 2);
    CHECK(failed.error().message() == stored.error().message());
    CHECK(no_value.has_value());
    CHECK_FALSE(*flag);

    expected<std::unique_ptr<int>> pointer(clx::result<std::unique_ptr<int>>(std::make_unique<int>(5)));
    CHECK(**pointer == 5);
    pointer = clx::result<std::unique_ptr<int>>(stored.error());
    CHECK(pointer.error().code() == CL_INVALID_VALUE);
}

TEST_CASE("expected: converts to a result") {
    const expected<int> failed = halve(3);
    test::expect_error<int>(failed, CL_INVALID_VALUE, {"odd"});
    test::expect_error<bool>(expected<bool>(std::unexpect, failed.error()), CL_INVALID_VALUE, {"odd"});
    test::expect_error<void>(expected<void>(std::unexpect, failed.error()), CL_INVALID_VALUE, {"odd"});
    CHECK(failed.error().explanation() == "odd");
    CHECK(test::require_ok<long>(expected<int>(3)) == 3);
    CHECK_FALSE(test::require_ok<bool>(expected<bool>(false)));
    test::require_ok<void>(expected<void>());
    CHECK(*test::require_ok<std::unique_ptr<int>>(expected<std::unique_ptr<int>>(std::make_unique<int>(5))) == 5);
    CHECK(test::require_ok<expected<int>>(failed).error().code() == CL_INVALID_VALUE);
}

TEST_CASE("expected: std::unexpected converts to a result") {
    const std::unexpected failure(halve(1).error());
    test::expect_error<int>(failure, CL_INVALID_VALUE, {"odd"});
    test::expect_error<void>(std::unexpected(failure.error()), CL_INVALID_VALUE, {"odd"});
    CHECK(failure.error().explanation() == "odd");
}

TEST_CASE("expected: CLX_TRY returns one") {
    CHECK(is_multiple_of_eight<expected<bool>>(8).value());
    CHECK_FALSE(is_multiple_of_eight<expected<bool>>(4).value());
    CHECK(is_multiple_of_eight<expected<bool>>(1).error().message() == halve(1).error().message());
    CHECK(is_multiple_of_eight<expected<int>>(2).error().code() == CL_INVALID_VALUE);
    CHECK(is_multiple_of_eight<std::expected<bool, std::error_code>>(2).error() == halve(1).error().error_code());
}

TEST_CASE("expected: CLX_TRY unwraps one") {
    const auto add = [](const expected<void>& first, expected<int> second) -> clx::result<int> {
        CLX_TRY(first);
        CLX_TRY_ASSIGN(const int value, std::move(second));
        return value + 1;
    };
    CHECK(add({}, 1) == 2);
    test::expect_error(add({}, halve(1)), CL_INVALID_VALUE, {"odd"});
    test::expect_error(add(clx::error(CL_INVALID_EVENT, "first"), 1), CL_INVALID_EVENT, {"first"});
}

TEST_CASE("error_code: has clx's category") {
    const std::error_code code = halve(1).error().error_code();
    CHECK(static_cast<bool>(code));
    CHECK(code.value() == CL_INVALID_VALUE);
    CHECK(code.message() == "CL_INVALID_VALUE");
    CHECK(std::string(code.category().name()) == "clx");
    CHECK(code == std::error_code(CL_INVALID_VALUE, clx::error_category()));
    CHECK(code != std::error_code(CL_INVALID_VALUE, std::generic_category()));
    CHECK((code != std::errc::not_enough_memory));
    CHECK((clx::error(CL_OUT_OF_HOST_MEMORY, "").error_code() == std::errc::not_enough_memory));
    CHECK(clx::error(clx::errc::file_error, "").error_code().message() == "CLX_FILE_ERROR");
}

} // namespace expected_test
