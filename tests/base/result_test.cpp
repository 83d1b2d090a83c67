#include "support.hpp"

#include <clx/result.hpp>

#include <memory>
#include <vector>

namespace result_test {

inline clx::result<int> halve(int value) {
    if (value % 2 != 0) return clx::error(CL_INVALID_VALUE, "odd");
    return value / 2;
}

inline clx::result<std::string> halve_twice(int value) {
    CLX_TRY(halve(value));
    CLX_TRY_ASSIGN(int halved, halve(value));
    CLX_TRY_ASSIGN(halved, halve(halved));
    return std::to_string(halved);
}

static_assert(std::is_same_v<decltype(halve(1).value()), int>);
static_assert(std::is_same_v<decltype(*halve(1)), int>);
static_assert(!std::is_copy_constructible_v<clx::result<std::unique_ptr<int>>>);
static_assert(std::is_nothrow_move_constructible_v<clx::result<std::unique_ptr<int>>>);

TEST_CASE("result: CLX_TRY propagates errors and values") {
    CHECK(halve_twice(8).value() == "2");
    test::expect_error(halve_twice(7), CL_INVALID_VALUE, {"odd"});
    test::expect_error(halve_twice(6), CL_INVALID_VALUE, {"odd"});

    const clx::result<int> stored = halve(1);
    const auto propagate = [&]() -> clx::result<void> {
        CLX_TRY(stored);
        return {};
    };
    CHECK(propagate().error().message() == stored.error().message());
}

TEST_CASE("result: CLX_TRY treats a false value as success") {
    const auto negate = [](const clx::result<bool>& input) -> clx::result<bool> {
        CLX_TRY(input);
        CLX_TRY_ASSIGN(const bool value, input);
        return !value;
    };
    CHECK(test::require_ok(negate(false)));
    CHECK_FALSE(test::require_ok(negate(true)));
    test::expect_error(negate(clx::error(CL_INVALID_VALUE, "no value")), CL_INVALID_VALUE, {"no value"});
}

TEST_CASE("result: value() of a temporary does not dangle") {
    int sum = 0;
    for (const int x : clx::result<std::vector<int>>(std::vector<int>(100, 2)).value()) sum += x;
    CHECK(sum == 200);
}

TEST_CASE("result: has the members of std::expected") {
    const clx::error other(CL_INVALID_EVENT, "other");
    CHECK(halve(3).value_or(7) == 7);
    CHECK(halve(4).value_or(7) == 2);
    CHECK(halve(4).error_or(other).code() == CL_INVALID_EVENT);
    CHECK(halve(3).error_or(other).code() == CL_INVALID_VALUE);
    CHECK(halve(8).and_then(halve).value() == 2);
    CHECK_FALSE(halve(6).and_then(halve).has_value());
    CHECK(halve(8).transform([](auto x) { return std::to_string(x); }).value() == "4");
    CHECK(halve(8).transform([](int) {}).and_then([] { return halve(2); }).value() == 1);
    CHECK(halve(3).transform([](int) {}).error().code() == CL_INVALID_VALUE);
    CHECK(halve(3).or_else([](const clx::error&) { return halve(10); }).value() == 5);
    CHECK(halve(3).transform_error([&](const clx::error&) { return clx::error(other); }).error().code() ==
          other.code());
    CHECK((halve(4) == 2));
    CHECK((halve(4) == halve(4)));
    CHECK((halve(4) != halve(3)));

    clx::result<std::string> a = halve_twice(8);
    clx::result<std::string> b = halve_twice(1);
    a.swap(b);
    CHECK(b->size() == 1);
    CHECK_FALSE(a.has_value());
    CHECK(a.emplace(std::size_t{3}, 'x') == "xxx");
    b = a;
    CHECK(*b == "xxx");
    b = other;
    CHECK(b.error().code() == CL_INVALID_EVENT);
}

TEST_CASE("result: a conditional expression may mix a value and a result") {
    const auto create = [] { return clx::result<std::unique_ptr<int>>(std::make_unique<int>(1)); };
    for (const bool is_cached : {false, true}) {
        const int cached = 7;
        auto pointer = std::make_unique<int>(2);
        CHECK((is_cached ? cached : halve(4)) == (is_cached ? 7 : 2));
        CHECK(*(is_cached ? std::move(pointer) : create()).value() == (is_cached ? 2 : 1));
    }
}

TEST_CASE("result: destroys its contents once") {
    const auto token = std::make_shared<int>();
    {
        clx::result<std::shared_ptr<int>> holder = token;
        const clx::result<std::shared_ptr<int>> copy = holder;
        CHECK(token.use_count() == 3);
        holder = clx::error(CL_INVALID_VALUE, "");
        CHECK(copy->use_count() == 2);
    }
    CHECK(token.use_count() == 1);
}

#if CLX_DETAIL_EXCEPTIONS
TEST_CASE("result: value() throws the error") {
    bool thrown = false;
    try {
        static_cast<void>(halve(1).value());
    } catch (const clx::exception& caught) {
        thrown = true;
        CHECK(caught.error().code() == CL_INVALID_VALUE);
        CHECK(std::string(caught.what()) == halve(1).error().message());
    }
    CHECK(thrown);
    CHECK_THROWS_AS(static_cast<void>(*halve(1)), clx::exception);
}
#endif

TEST_CASE("result: error() on a value throws") {
#if CLX_DETAIL_EXCEPTIONS
    clx::result<int> value = 1;
    CHECK_THROWS_WITH_AS(static_cast<void>(value.error()), doctest::Contains("holds a value"), clx::exception);
    CHECK_THROWS_WITH_AS(static_cast<void>(std::as_const(value).error()), doctest::Contains("result_test.cpp"),
                         clx::exception);
    CHECK_THROWS_AS(static_cast<void>(clx::result<void>().error()), clx::exception);
    CHECK(value == 1);
#else
    test::record_skip("without exceptions it aborts, which the test of mixed settings covers");
#endif
}

} // namespace result_test
