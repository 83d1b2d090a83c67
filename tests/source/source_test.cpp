// Strings, encodings, defines and logs. Includes are in includes_test.cpp, and real builds in source_build_test.cpp.
#include "fuzz/log_lines.hpp"
#include "support.hpp"

#include <clx/detail/source/directives.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/source.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <random>
#include <string>

namespace source_test {

using namespace std::string_literals;
using clx::errc::invalid_source;

std::string get_source_code(const clx::source& code) {
    return test::require_ok(code.text());
}

template <class T>
std::string format_define_value(const T& value) {
    const std::string rendered = get_source_code(clx::source("").define("V", value));
    return rendered.substr(10, rendered.find('\n') - 10);
}

std::string map_source_log(const clx::source& code, std::string_view log) {
    clx::detail::program_source program;
    test::require_ok<void>(clx::detail::source_access::read(code, "", "", program, {}));
    clx::detail::string_builder out;
    clx::detail::map_log(log, program.lines, out);
    return std::string(out.view());
}

std::string encode_wide(std::u32string_view code, unsigned unit_size, bool is_big_endian) {
    std::string bytes;
    const auto add = [&](std::uint32_t value) {
        for (unsigned i = 0; i < unit_size; ++i)
            bytes += static_cast<char>(value >> (8 * (is_big_endian ? unit_size - 1 - i : i)));
    };
    for (const std::uint32_t c : code) {
        if (unit_size == 2 && c > 0xFFFF) add(0xD7C0 + (c >> 10U));
        add(unit_size == 2 && c > 0xFFFF ? 0xDC00 + (c & 0x3FFU) : c);
    }
    return bytes;
}

TEST_CASE("source: string conversions") {
    const char unterminated[] = {'a', 'b'};
    char buffer[] = "ab\0leftover";
    const char* const pointer = "ab";
    for (const clx::source& code : std::initializer_list<clx::source>{"ab", u8"ab", unterminated, buffer, pointer,
                                                                      "ab"s, std::string_view("abc", 2),
                                                                      "\xEF\xBB\xBF"
                                                                      "ab\0"s})
        CHECK(get_source_code(code) == "ab");
    CHECK(get_source_code(std::string_view()).empty());
    test::expect_error(clx::source("a\nb\0c").text(), invalid_source, {"<string>:2", "NUL"});
    CHECK_FALSE(clx::source("a\0c").is_self_contained());
}

TEST_CASE("source: encodings and line endings") {
    const test::temporary_directory directory;
    const auto load = [&](const std::string& bytes) {
        directory.write("part.h", bytes);
        return get_source_code(
            test::require_ok(clx::source::load(directory.write("main.cl", "#include \"part.h\"\nint c;\n"))));
    };
    const std::string comment = " // \xC3\xBC\xE2\x82\xAC\xF0\x9D\x84\x9E";
    const std::string expected = load("int a;\nint b;" + comment + "\n");
    for (const std::string start : {"int a;\r\n", "int a;\r", "\xEF\xBB\xBFint a;\n", "int a;\n\xEF\xBB\xBF"})
        for (const std::string& end : {"\r\n"s, "\r"s, ""s, "\n\x1A"s, "\n\0"s})
            CHECK(load(start + "int b;" + comment + end) == expected);
    const std::u32string wide = U"\uFEFFint a;\r\nint b; // \u00FC\u20AC\U0001D11E";
    for (const unsigned unit_size : {2U, 4U}) {
        for (const bool is_big_endian : {false, true}) {
            CHECK(load(encode_wide(wide, unit_size, is_big_endian)) == expected);
            CHECK(load(encode_wide(wide.substr(1), unit_size, is_big_endian)) == expected);
        }
    }
    CHECK(load("// gr\xFCn\nint a;\n").find("// gr\xFCn\nint a;\n") != std::string::npos);
}

TEST_CASE("source: load errors") {
    const test::temporary_directory directory;
    test::expect_error(clx::source::load(directory / "none.cl"), clx::errc::file_error, {"none.cl", "no such file"});
    test::expect_error(clx::source::load(directory / "no/ne.cl"), clx::errc::file_error, {"ne.cl", "no such file"});
    test::expect_error(clx::source::load(directory.path()), clx::errc::file_error, {"directory"});
    test::expect_error(clx::source::load(""), clx::errc::file_error, {"empty"});
    directory.write("binary.h", "int a;\nint\0 b;\n"s);
    test::expect_error(clx::source::load(directory.write("main.cl", "\n\n#include \"binary.h\"\n")), invalid_source,
                       {"binary.h:2", "NUL", "main.cl:3"});
    std::filesystem::resize_file(directory / "binary.h", (64U << 20U) + 1);
    test::expect_error(clx::source::load(directory / "binary.h"), invalid_source, {"binary.h", "64 MiB"});
}

TEST_CASE("source: define formats exact typed values") {
    enum class mode : unsigned { fast = 2 };
    CHECK(format_define_value(16) == "16");
    CHECK(format_define_value(-5) == "(-5)");
    CHECK(format_define_value(16U) == "16U");
    CHECK(format_define_value(std::int64_t{1}) == "1L");
    CHECK(format_define_value(~std::uint64_t{0}) == "18446744073709551615UL");
    CHECK(format_define_value(std::numeric_limits<int>::min()) == "(-2147483647 - 1)");
    CHECK(format_define_value(std::numeric_limits<std::int64_t>::min()) == "(-9223372036854775807L - 1)");
    CHECK(format_define_value(std::int16_t{-3}) == "((short)-3)");
    CHECK(format_define_value(std::uint8_t{200}) == "((uchar)200)");
    CHECK(format_define_value('A') == "((char)65)");
    CHECK(format_define_value(true) == "1");
    CHECK(format_define_value(mode::fast) == "2U");
    CHECK(format_define_value(1.5F) == "0x1.8p+0f");
    CHECK(format_define_value(-0.0) == "(-0x0.0p+0)");
    CHECK(format_define_value(-std::numeric_limits<float>::infinity()) == "(-INFINITY)");
    CHECK(format_define_value(std::numeric_limits<double>::quiet_NaN()) == "((double)NAN)");
    for (const double value : {0.1, 1e300, 1.0 + 0x1p-52, std::numeric_limits<double>::denorm_min()})
        CHECK(std::strtod(format_define_value(value).c_str(), nullptr) == value);
    CHECK(format_define_value("\"a b\" /* c */") == "\"a b\" /* c */");
    CHECK(format_define_value("float4"s) == "float4");
}

TEST_CASE("source: define chaining, replacement and copies") {
    clx::source first = "x";
    first.define("A", 1).define("AB").define("SQ(x)", "x * x");
    clx::source second = first;
    second.define("A", "").define("SQ", 2);
    CHECK(get_source_code(first) == "#define A 1\n#define AB 1\n#define SQ(x) x * x\n#line 1 \"<string>\"\nx");
    CHECK(get_source_code(second) == "#define A \n#define AB 1\n#define SQ 2\n#line 1 \"<string>\"\nx");
}

TEST_CASE("source: overriding #define becomes #error") {
    const auto is_rejected = [](const std::string& code) {
        const std::string rendered = get_source_code(clx::source(code).define("N", 3).define("SQ(x)", "x * x"));
        CHECK(std::ranges::count(rendered, '\n') == 3 + std::ranges::count(code, '\n'));
        return rendered.find("#error") != std::string::npos;
    };
    for (const std::string code :
         {"#define N 1", "#define N", "#define N 3 + 1\nx", "#define N(x) 3\n",
          "/* a\n*/ # /**/ define \\\n N /*\n*/ 4\nx\n", "%:define N 4 // b\n", "#define SQ(y) y\n",
          "#define N 4\n#undef N\n", "#\n#define\n#undef M\n#define N 4\n"}) {
        INFO(code);
        CHECK(is_rejected(code));
    }
    for (const std::string code : {"", "#define N 3", "#define N /**/ 3 // c\n", "#define SQ(x) x*x\n",
                                   "#define NN 1\n#define NN 2\n", "// #define N 1\n", "/*\n#define N 1\n*/",
                                   "#undef N\n#define N 1\n", "define N 1\n", "#define S(define) #define N\n"}) {
        INFO(code);
        CHECK_FALSE(is_rejected(code));
    }
}

TEST_CASE("source: invalid define reports its location") {
    for (const char* const name : {"", "1A", "A B", "A=1", "-DA", "F(x", "F(x) y", "A\n", "defined"})
        test::expect_error(clx::source("").define(name).text(), invalid_source, {name, "identifier"});
    test::expect_error(clx::source("").define("A", "1\n2").text(), invalid_source, {"'A'", "line break"});
    test::expect_error(clx::source("").define("A", "1 \\ ").text(), invalid_source, {"backslash"});
    test::expect_error(clx::source("").define("A", "1 /*").text(), invalid_source, {"comment"});
    clx::source code = "";
    const unsigned line = __LINE__ + 1;
    code.define("bad name", 1);
    code.define("GOOD", 1);
    CHECK(code.text().error().where().line() == line);
}

TEST_CASE("source: includes clear is_self_contained") {
    for (const char* const code :
         {"#include \"a\"", " %: include <a>", "#include NAME", "#include_next <a>", "#if __has_include(<a>)\n#endif",
          "#define C(a, b) a##b\n#if C(__has_, include)(<a>)"})
        CHECK_FALSE(clx::source(code).is_self_contained());
    CHECK_FALSE(clx::source("#if H\n#endif").define("H", "__has_include(<a>)").is_self_contained());
    CHECK(clx::source("// #include \"a\"\n#define C(a, b) a##b\nint include;").is_self_contained());
}

TEST_CASE("source: log mapping for each driver") {
    const clx::source code = clx::source("a\nb\n").define("N", 1);
    CHECK(map_source_log(code, "input.cl:4:7: error: m\n  x ? 1:3:7\n") == "<string>:2:7: error: m\n  x ? 1:3:7\n");
    CHECK(map_source_log(code, "<kernel>:3:7: warning: m\n<kernel>:1:11: note: n") ==
          "<string>:1:7: warning: m\n<defines>:1:11: note: n");
    CHECK(map_source_log(code, "program_source:4:7: error: m") == "<string>:2:7: error: m");
    CHECK(map_source_log(code, "<program source>:4:7: error: m") == "<string>:2:7: error: m");
    CHECK(map_source_log(code, "12:4:7: error: m") == "<string>:2:7: error: m");
    CHECK(map_source_log(code, "error: /a b/tempfile_Xy.cl:4:7 <Spelling=/a b/tempfile_Xy.cl:1:2>: m") ==
          "error: <string>:2:7 <Spelling=<defines>:1:2>: m");
    CHECK(map_source_log(code, "In file included from /c/tempfile_X.cl:4:\n") == "In file included from <string>:2:\n");
    for (const char* const other : {"<string>:4:7: error: m", "/usr/include/opencl-c.h:4:7: note: m", "input.cl:", "",
                                    "dir/input.cl:4:1: error: m", "<built-in>:4:1: note: m"})
        CHECK(map_source_log(code, other) == other);

    const test::temporary_directory directory;
    directory.write("tempfile_1.h", "\n\nbad\n");
    clx::source loaded =
        test::require_ok(clx::source::load(directory.write("main.cl", "#include \"tempfile_1.h\"\nworse\n")));
    const std::string rendered = get_source_code(loaded.define("N", 1));
    const auto map_position = [&](const char* pattern) {
        const auto line = 1 + clx::detail::count_lines(rendered.data(), rendered.data() + rendered.find(pattern));
        return map_source_log(loaded, "<kernel>:" + std::to_string(line) + ":1");
    };
    const std::string header = map_position("bad\n");
    CHECK(header.ends_with("tempfile_1.h:3:1"));
    CHECK(map_source_log(loaded, header) == header);
    CHECK(map_position("worse").ends_with("main.cl:2:1"));
}

TEST_CASE("source: random logs") {
    const std::array fragments{"error: ", "input.cl", "<kernel>", "/tempfile_a", ":",
                               "1",       "99999",    "\n",       " ",           "<Spelling="};
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string log;
        for (auto count = random() % 12; count != 0; --count) log += fragments.at(random() % fragments.size());
        INFO(log);
        CHECK(fuzz_log_lines::check(log) == "");
    }
}

} // namespace source_test
