#include "support.hpp"

#include <clx/detail/source/file.hpp>
#include <clx/file_path.hpp>

#include <filesystem>
#include <iterator>
#include <string>

#ifdef __linux__
#include <csignal>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace file_test {

using clx::source_location;
using clx::errc::file_error;

auto count_entries(const test::temporary_directory& directory) {
    return std::distance(std::filesystem::directory_iterator(directory.path()), {});
}

TEST_CASE("file_path: conversion to UTF-8") {
    const std::string name = "gr\xC3\xBCn \xF0\x9D\x84\x9E";
    const std::u8string units(name.begin(), name.end());
    for (const clx::file_path& path : {clx::file_path(name), clx::file_path(name.c_str()), clx::file_path(units),
                                       clx::file_path(units.c_str()), clx::file_path(std::filesystem::path(units))})
        CHECK(path.c_str() == name);
    clx::file_path path = std::string_view("abc", 2);
    const clx::file_path copy = path;
    path = static_cast<const char*>(nullptr);
    CHECK(std::string(copy.c_str()) == "ab");
    CHECK(std::string(path.c_str()).empty());
}

TEST_CASE("file: write replaces the contents") {
    const test::temporary_directory directory;
    const auto path = directory / "d\xC3\xA9j\xC3\xA0 vu.bin";
    for (const std::string& bytes : {std::string(32768, '\0'), std::string("a\r\n\x1A"), std::string()}) {
        test::require_ok(clx::detail::write_file(path, bytes, source_location::current()));
        clx::detail::string_builder contents;
        test::require_ok(clx::detail::read_file(path, bytes.size(), contents, source_location::current()));
        CHECK(std::string(contents.view()) == bytes);
        CHECK(count_entries(directory) == 1);
    }
}

TEST_CASE("file: errors name the path and the reason") {
    const test::temporary_directory directory;
    const auto location = source_location::current();
    clx::detail::string_builder contents;
    directory.write("sub/four", "1234");
    test::expect_error(clx::detail::read_file(directory / "none", 9, contents, location), file_error,
                       {"none", "no such file"});
    test::expect_error(clx::detail::read_file(directory / "sub", 9, contents, location), file_error,
                       {"sub", "directory"});
    test::expect_error(clx::detail::read_file(directory / "sub/four", 3, contents, location), file_error,
                       {"four", "3 bytes"});
    test::expect_error(clx::detail::read_file(std::string("a\0b", 3), 9, contents, location), file_error, {"NUL"});
    test::expect_error(clx::detail::write_file("", "x", location), file_error, {"empty"});
    test::expect_error(clx::detail::write_file(directory / "none/a", "x", location), file_error,
                       {"none", "no such file or directory"});
    test::expect_error(clx::detail::write_file(directory / "sub", "x", location), file_error, {"sub", "directory"});
    CHECK(count_entries(directory) == 1);
}

#ifndef _WIN32
TEST_CASE("file: write preserves the mode") {
    namespace fs = std::filesystem;
    const test::temporary_directory directory;
    const fs::path path = directory.write("existing", "old");
    test::require_ok(clx::detail::write_file(directory / "new", "x", source_location::current()));
    CHECK(fs::status(directory / "new").permissions() == fs::status(path).permissions());
    for (const unsigned mode : {0600U, 0640U, 0666U, 0755U, 0400U}) {
        fs::permissions(path, static_cast<fs::perms>(mode));
        test::require_ok(clx::detail::write_file(path, std::to_string(mode), source_location::current()));
        CHECK(static_cast<unsigned>(fs::status(path).permissions()) == mode);
        CHECK(test::read_file(path) == std::to_string(mode));
    }
    CHECK(count_entries(directory) == 2);
}

TEST_CASE("file: write follows symbolic links") {
    namespace fs = std::filesystem;
    const test::temporary_directory directory;
    fs::create_directory(directory / "sub");
    fs::create_symlink("../target", directory / "sub/relative");
    fs::create_symlink(directory / "sub/relative", directory / "absolute");
    test::require_ok(clx::detail::write_file(directory / "absolute", "created", source_location::current()));
    CHECK(test::read_file(directory / "target") == "created");

    fs::permissions(directory / "target", fs::perms::owner_all);
    test::require_ok(clx::detail::write_file(directory / "absolute", "replaced", source_location::current()));
    CHECK(test::read_file(directory / "target") == "replaced");
    CHECK(fs::status(directory / "target").permissions() == fs::perms::owner_all);
    CHECK(fs::is_symlink(directory / "absolute"));
    CHECK(fs::is_symlink(directory / "sub/relative"));
    CHECK(count_entries(directory) == 3);

    fs::create_symlink("cycle", directory / "cycle");
    test::expect_error(clx::detail::write_file(directory / "cycle", "x", source_location::current()), file_error,
                       {"cycle"});
    CHECK(fs::is_symlink(directory / "cycle"));
}
#endif

#ifdef __linux__
TEST_CASE("file: write to a FIFO") {
    const test::temporary_directory directory;
    const auto path = directory / "fifo";
    REQUIRE(mkfifo(path.c_str(), 0600) == 0);
    const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
    REQUIRE(reader >= 0);
    test::require_ok(clx::detail::write_file(path, "abc", source_location::current()));
    std::string received(3, ' ');
    CHECK(read(reader, received.data(), received.size()) == 3);
    close(reader);
    CHECK(received == "abc");
    CHECK(std::filesystem::is_fifo(path));
}

TEST_CASE("file: failed write preserves the old contents") {
    const test::temporary_directory directory;
    const auto path = directory.write("kept", "old");
    // The short write fails only when the file is closed.
    for (const std::size_t size : {std::size_t{100}, std::size_t{100000}}) {
        rlimit original_limit{};
        getrlimit(RLIMIT_FSIZE, &original_limit);
        const rlimit reduced_limit{10, original_limit.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &reduced_limit);
        const auto write_result = clx::detail::write_file(path, std::string(size, 'x'), source_location::current());
        setrlimit(RLIMIT_FSIZE, &original_limit);
        std::signal(SIGXFSZ, handler);
        test::expect_error(write_result, file_error, {"cannot write", "kept"});
        CHECK(test::read_file(path) == "old");
        CHECK(count_entries(directory) == 1);
    }
}
#endif

} // namespace file_test
