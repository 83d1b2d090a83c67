// CLX_CHECK is read when a program starts, and its summary comes at exit. So each case starts this program again.
#pragma once

#include "device.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

namespace deep {

using test::require_ok;

inline bool has_oclgrind() {
    return std::system("command -v oclgrind >/dev/null") == 0;
}

inline std::string quote_for_shell(const std::string& argument) {
    std::string out = "'";
    for (const char c : argument) out += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return out + "'";
}

/// Returns the assignment of a PATH that has `first_directory`, then that of clx-replay, and then the inherited ones.
inline std::string make_path_variable(const std::string& first_directory = CLX_REPLAY_DIRECTORY) {
    return "PATH=" + first_directory + ":" CLX_REPLAY_DIRECTORY ":" + clx::detail::get_environment_variable("PATH");
}

inline bool is_child() {
    return *clx::detail::get_environment_variable("CLX_TEST_INNER") != '\0';
}

/// Runs the present test case in a process of its own, under CLX_CHECK=deep and with a TMPDIR of its own.
class child_run {
public:
    /// `variables` are each "NAME=value".
    explicit child_run(const std::vector<std::string>& variables = {}) {
        std::filesystem::create_directory(temporary);
        const doctest::ContextOptions& options = *doctest::getContextOptions();
        std::string filter = options.currentTest->m_name;
        std::replace(filter.begin(), filter.end(), ',', '?');
        std::string line = "env CLX_TEST_INNER=1 CLX_CHECK=deep " + quote_for_shell("TMPDIR=" + temporary.string());
        line += " " + quote_for_shell(make_path_variable());
        for (const std::string& item : variables) line += " " + quote_for_shell(item);
        line += " " + quote_for_shell(options.binary_name.c_str()) + " " + quote_for_shell("--test-case=" + filter);
        const int status = std::system((line + " >" + quote_for_shell(directory / "output") + " 2>&1").c_str());
        output = test::read_file(directory / "output");
        INFO(output);
        CHECK(status == 0);
    }

    [[nodiscard]] std::size_t count_occurrences(const std::string& fragment) const {
        std::size_t match_count = 0;
        for (std::size_t offset = 0; (offset = output.find(fragment, offset)) != std::string::npos; ++offset)
            ++match_count;
        return match_count;
    }

    void expect_output(const std::string& fragment, std::size_t expected_count = 1) const {
        INFO(output);
        INFO(fragment);
        CHECK(count_occurrences(fragment) == expected_count);
    }

    /// Returns the temporary directories that the check has kept.
    [[nodiscard]] std::vector<std::filesystem::path> list_kept_directories() const {
        std::vector<std::filesystem::path> all;
        for (const auto& item : std::filesystem::directory_iterator(temporary))
            if (item.path().filename().string().starts_with("clx-deep-")) all.push_back(item.path());
        return all;
    }

    test::temporary_directory directory;
    /// This name contains shell metacharacters.
    std::filesystem::path temporary = directory / "it's $(a) `b` ;c";
    /// Its stdout and stderr.
    std::string output;
};

inline void expect_check_error(const clx::result<void>& result, std::initializer_list<std::string_view> fragment,
                               clx::source_location location = clx::source_location::current()) {
    test::expect_error(result, clx::errc::check_failed, fragment, location);
}

} // namespace deep

#define SKIP_WITHOUT_OCLGRIND() SKIP_UNLESS(deep::is_child() || deep::has_oclgrind(), "oclgrind is not installed")
