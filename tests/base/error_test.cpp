#include "support.hpp"

#include <clx/error.hpp>

#include <map>

namespace error_test {

static_assert(clx::error_name(CL_INVALID_VALUE) == "CL_INVALID_VALUE");

TEST_CASE("error: names of all registry codes") {
    std::ifstream table(CLX_TEST_DATA "/error_codes.tsv");
    std::map<cl_int, std::string> names;
    cl_int code = 0;
    for (std::string name; table >> code >> name;) names.emplace(code, name);
    CHECK(names.size() == 108);
    for (const auto& [value, name] : names) CHECK(std::string(clx::error_name(value)) == name);
}

TEST_CASE("error: is_out_of_memory excludes driver errors") {
    namespace detail = clx::detail;
    const detail::status clx_status = detail::make_out_of_memory_error({});
    const detail::status copy = detail::copy_status(clx_status);
    const detail::status driver_status =
        detail::make_failure(CL_OUT_OF_HOST_MEMORY, detail::get_explanation(clx_status), {});
    CHECK(detail::is_out_of_memory(copy));
    CHECK_FALSE(detail::is_out_of_memory(detail::status::ok));
    CHECK(detail::discard(detail::discard_unless_out_of_memory(driver_status)));
    CHECK_FALSE(detail::discard(detail::discard_unless_out_of_memory(clx_status)));
    detail::discard(copy);
}

TEST_CASE("error: unknown code in the message") {
    CHECK(clx::error(-4711, "odd").message().starts_with("unknown error (-4711) at "));
    CHECK(clx::error(4711, "odd").code() == 4711);
}

TEST_CASE("error: range and names of errc codes") {
    for (const cl_int code : {clx::errc::file_error, clx::errc::invalid_source, clx::errc::invalid_saved_program,
                              clx::errc::missing_function, clx::errc::layout_mismatch, clx::errc::check_failed}) {
        CHECK(code < -9999);
        CHECK(clx::error_name(code).starts_with("CLX_"));
    }
}

TEST_CASE("error: message format, copy and move") {
    const clx::error failure(CL_INVALID_VALUE, "100% wrong");
    const unsigned line = __LINE__ - 1;
    CHECK(failure.message() == "CL_INVALID_VALUE (-30) at error_test.cpp:" + std::to_string(line) + ": 100% wrong");
    CHECK(std::string(failure.explanation()) == "100% wrong");
    CHECK(failure.where().line() == line);

    clx::error copy(CL_INVALID_EVENT, "other");
    copy = failure;
    CHECK(copy.message() == failure.message());
    const clx::error moved = std::move(copy);
    CHECK(moved.message() == failure.message());
    CHECK(std::string(clx::exception(moved).what()) == failure.message());
}

} // namespace error_test
