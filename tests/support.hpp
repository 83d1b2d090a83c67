// Shared test helpers. Test files may be compiled together, so each keeps its own helpers in its own namespace.
#pragma once

#include <clx/result.hpp>

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace test {

/// Records that the running test case cannot run on this device, for `reason`. Defined in main.cpp.
void record_skip(std::string_view reason);

/// Returns the value of `result`, or aborts the test case with its error message.
template <class T>
T require_ok(clx::result<T> result) {
    if (!result.has_value()) FAIL(result.error().message());
    return std::move(result).value();
}

/// Checks that `result` is an error with `code`, that its message contains each of `substrings`, and that its source
/// location is in the file of `location`.
template <class T>
void expect_error(const clx::result<T>& result, cl_int code, std::initializer_list<std::string_view> substrings = {},
                  clx::source_location location = clx::source_location::current()) {
    const std::string call_site = std::string(location.file_name()) + ":" + std::to_string(location.line());
    INFO(call_site);
    CHECK_FALSE(result.has_value());
    if (result.has_value()) return;
    const std::string message = result.error().message();
    INFO(message);
    CHECK(result.error().code() == code);
    CHECK(std::string(result.error().where().file_name()) == location.file_name());
    for (const std::string_view substring : substrings) {
        const std::string expected(substring);
        INFO(expected);
        CHECK(message.find(expected) != std::string::npos);
    }
}

/// A new directory that the destructor removes recursively.
class temporary_directory {
public:
    temporary_directory() {
        std::random_device random;
        do {
            path_ = std::filesystem::temp_directory_path() / ("clx-test-" + std::to_string(random()));
        } while (!std::filesystem::create_directory(path_));
    }
    temporary_directory(const temporary_directory&) = delete;
    temporary_directory& operator=(const temporary_directory&) = delete;
    ~temporary_directory() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const {
        return path_ / std::u8string(name.begin(), name.end());
    }
    std::filesystem::path write(std::string_view name, std::string_view bytes) const {
        std::filesystem::path file = *this / name;
        std::filesystem::create_directories(file.parent_path());
        std::ofstream(file, std::ios::binary).write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
        return file;
    }

private:
    std::filesystem::path path_;
};

inline std::string read_file(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), std::istreambuf_iterator<char>()};
}

} // namespace test

/// Ends the test case, and reports it as skipped for `reason`, unless `condition` is true.
#define SKIP_UNLESS(condition, reason)                                                                                 \
    do {                                                                                                               \
        if (!(condition)) return test::record_skip(reason);                                                            \
    } while (false)
