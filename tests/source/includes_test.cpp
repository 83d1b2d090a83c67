#include "fuzz/includes.hpp"
#include "fuzz/source_analysis.hpp"
#include "support.hpp"

#include <clx/detail/source/includer.hpp>
#include <clx/source.hpp>

#include <array>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

namespace includes_test {

using clx::errc::invalid_source;

int count_occurrences(const std::string& code, std::string_view pattern) {
    int count = 0;
    for (std::size_t offset = code.find(pattern); offset != std::string::npos; offset = code.find(pattern, offset + 1))
        ++count;
    return count;
}

/// Returns the expanded code of the first of the files "a", "b" and so on.
std::string expand_includes(const fuzz_includes::file_set& files) {
    return test::require_ok(test::require_ok(fuzz_includes::load(files)).text());
}

std::string make_include(const std::string& name) {
    return "#include \"" + name + "\"\n";
}

TEST_CASE("includes: search order") {
    const test::temporary_directory directory;
    directory.write("k/own.h", "own_directory\n");
    directory.write("k/second.h/a directory of that name", "");
    directory.write("one \xC3\xA9/own.h", "first_directory\n");
    directory.write("two/own.h", "hidden\n");
    directory.write("two/second.h", make_include("sub/deep.h"));
    directory.write("two/sub/deep.h", make_include("../leaf.h"));
    const std::u8string absolute = directory.write("two/leaf.h", "the_leaf\n").generic_u8string();
    const auto main =
        directory.write("k/main.cl", make_include("own.h") + "#include <own.h>\n" + make_include("second.h") +
                                         make_include({absolute.begin(), absolute.end()}));
    const std::vector directories{directory / "one \xC3\xA9", directory / "two"};
    const clx::source loaded = test::require_ok(clx::source::load(main, directories));
    const std::string code = test::require_ok(loaded.text());
    CHECK(loaded.is_self_contained());
    CHECK(count_occurrences(code, "own_directory") == 1);
    CHECK(count_occurrences(code, "first_directory") == 1);
    CHECK(count_occurrences(code, "hidden") == 0);
    CHECK(count_occurrences(code, "the_leaf") == 2);

    const std::vector names{directories[0].u8string(), directories[1].u8string()};
    CHECK(clx::source::load(main, names)->text() == code);
    CHECK(clx::source::load(main, {directories[0], names[1].c_str()})->text() == code);
    CHECK(clx::source::load(main, directories[1])->is_self_contained());
    CHECK_FALSE(clx::source::load(main)->is_self_contained());
}

TEST_CASE("includes: directive recognition") {
    for (const std::string line :
         {"#include\"b\"", " /* \n */ # /* \n */ include \"b\" // c", "#inc\\\nlude \\ \n\"b\"", "%:include \"b\"",
          "?\?=include \"b\"", "#if 0\n#include \"b\"\n#endif", "char* s = \"/*\";\n#include \"b\"",
          "// it's /*\n#include \"b\""}) {
        INFO(line);
        CHECK(count_occurrences(expand_includes({line, "marker"}), "marker") == 1);
    }
    for (const std::string line : {"// #include \"b\"", "/*\n#include \"b\"\n*/", "// \\\n#include \"b\"",
                                   "x /*\n*/ #include \"b\"", "#define I \\\n#include \"b\"", "#include B",
                                   "#include_next \"b\"", "#include \"b", "#include \"missing\"", "#include <b>"}) {
        INFO(line);
        CHECK(expand_includes({line, "marker"}) == "#line 1 \"a\"\n" + line + "\n");
    }
}

TEST_CASE("includes: guarded files are repeated only where needed") {
    const std::string b = make_include("b");
    for (const std::string header :
         {"#pragma once\nmarker\n", "_Pragma(\"once\")\nmarker\n", "// c\n#ifndef B\n#define B\nmarker\n#endif // B",
          "#if !defined(B)\n#define B 1\nmarker\n#endif\n"}) {
        INFO(header);
        CHECK(count_occurrences(expand_includes({b + b + "#if X\n" + b + "#endif\n", header}), "marker") == 1);
        CHECK(count_occurrences(expand_includes({"#if X\n" + b + "#else\n" + b + "#endif\n" + b + b, header}),
                                "marker") == 3);
    }
    const std::string guarded = "#ifndef B\n#define B\nmarker\n#endif\n";
    CHECK(count_occurrences(expand_includes({b + "#undef B\n" + b, guarded}), "marker") == 2);
    CHECK(count_occurrences(expand_includes({b + "#pragma pop_macro(\"B\")\n" + b, guarded}), "marker") == 2);
    CHECK(count_occurrences(expand_includes({b + b, "#ifndef B\n#define B\n#else\nmarker\n#endif\n"}), "marker") == 2);
    CHECK(count_occurrences(expand_includes({b + b, "#ifndef B\n#define TYPO\nmarker\n#endif\n"}), "marker") == 2);
}

TEST_CASE("includes: #pragma once across paths preserves the launch traits") {
    const test::temporary_directory directory;
    directory.write("local/barrier.h", "#pragma once\nint marker;\n");
    directory.write("guarded.h", "#ifndef G\n#define G\n" + make_include("local/barrier.h") + "#endif\n");
    const auto main =
        directory.write("main.cl", make_include("guarded.h") + make_include("./local/../local/barrier.h") +
                                       "kernel void f(global int* a) { a[get_global_id(0)] = 1; }");
    const std::string code = test::require_ok(test::require_ok(clx::source::load(main)).text());
    CHECK(count_occurrences(code, "marker") == 1);
    CHECK(fuzz_source_analysis::get_traits(code, "").is_splittable);
    CHECK(fuzz_source_analysis::get_traits(code, "").is_one_dimensional);
}

TEST_CASE("includes: cycles") {
    CHECK(count_occurrences(
              expand_includes({"#pragma once\n" + make_include("b"), "#pragma once\nmarker\n" + make_include("a")}),
              "marker") == 1);
    CHECK(count_occurrences(expand_includes({"#ifndef A\n#define A\n" + make_include("a") + "#else\nmarker\n#endif\n"}),
                            "marker") == 2);
    const test::temporary_directory directory;
    test::expect_error(clx::source::load(directory.write("loop.h", make_include("loop.h") + make_include("loop.h"))),
                       invalid_source, {"loop.h:1", "200 levels", "guard"});
}

TEST_CASE("includes: shared headers expand linearly") {
    const test::temporary_directory directory;
    const auto write_header_chain = [&](bool guarded, const std::string& body) {
        for (int level = 0; level < 40; ++level) {
            const std::string guard = "H" + std::to_string(level);
            const std::string code =
                make_include(std::to_string(level + 1)) + make_include(std::to_string(level + 2)) + body;
            directory.write(std::to_string(level),
                            guarded ? "#ifndef " + guard + "\n#define " + guard + "\n" + code + "#endif\n" : code);
        }
        return directory.write("main.cl", "#if X\n" + make_include("0") + "#endif\n" + make_include("0"));
    };
    CHECK(count_occurrences(
              test::require_ok(test::require_ok(clx::source::load(write_header_chain(true, "marker\n"))).text()),
              "marker") == 80);
    test::expect_error(clx::source::load(write_header_chain(false, std::string(20000, ' ') + "\n")), invalid_source,
                       {"64 MiB"});
}

TEST_CASE("includes: malformed files are isolated") {
    const std::string main = make_include("b") + "after\n";
    CHECK(count_occurrences(expand_includes({main, "x\n/* open"}), "#line 2 \"b\"\n#error unterminated comment") == 1);
    CHECK(count_occurrences(expand_includes({main, "\n#if X\n"}), "#line 2 \"b\"\n#error unterminated conditional") ==
          1);
    CHECK(count_occurrences(expand_includes({main, "#endif\n"}), "#line 1 \"b\"\n#error") == 1);
    CHECK(count_occurrences(expand_includes({main, "// ends in \\"}), "\\\n\n#line 2 \"a\"\nafter") == 1);
}

TEST_CASE("includes: file names are escaped in #line") {
    clx::detail::string_builder name;
    clx::detail::append_file_name("\xC3\xBC \xFC \xE2\x82 \"\n?\?/", name);
    CHECK(std::string(name.view()) == "\xC3\xBC \\374 \\342\\202 \\042\\012\\077?/");
}

TEST_CASE("includes: random trees expand equivalently") {
    const std::array fragments{"#include \"b\"",
                               "#include \"c\"",
                               "#pragma once",
                               "#ifndef A",
                               "#define A",
                               "#elif ",
                               "#endif",
                               "\n",
                               "\n",
                               "\n",
                               "\r",
                               "\n@1",
                               "\n@2",
                               "\\",
                               "/*",
                               "*/",
                               "\1",
                               "\""};
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        std::string choices;
        std::string bytes;
        for (auto size = 10 + (random() % 30); size != 0; --size) {
            choices += static_cast<char>(random());
            bytes += fragments.at(random() % fragments.size());
        }
        CHECK(fuzz_includes::check_equivalence(choices) == "");
        CHECK(fuzz_includes::check_trusted_guards(choices) == "");
        CHECK(fuzz_includes::check_bytes(bytes) == "");
    }
}

TEST_CASE("includes: embedded tree with an external guard") {
    const fuzz_includes::file_set files{"#include \"b\"\n#include \"c\"\n",
                                        "#ifndef X\n#define X\n#include \"c\"\n#endif\n",
                                        "#ifndef C\n#define C\n#include \"d\"\n#endif\nafter\n", "inner\n", ""};
    const std::string code = test::require_ok(test::require_ok(fuzz_includes::load(files)).text());
    fuzz_includes::reference_preprocessor without_macros{&files, {}, {}, {}, 0};
    fuzz_includes::reference_preprocessor with_guard{&files, {"X"}, {}, {}, 0};
    REQUIRE(without_macros.run("?", code));
    REQUIRE(with_guard.run("?", code));
    CHECK(without_macros.output == "d:1 inner\nc:5 after\nc:5 after\n");
    CHECK(with_guard.output == "d:1 inner\nc:5 after\n");
}

TEST_CASE("includes: __has_include substitution") {
    CHECK(
        expand_includes(
            {"#if __has_include(\"b\") && !__has_include ( \"missing\" )\n#elif __has_\\\ninclude(\"c\")\n#endif\n"}) ==
        "#line 1 \"a\"\n#if 1  && !__has_include ( \"missing\" )\n#elif 1 \\\n\n#endif\n");
    for (const std::string line : {"#if defined(__has_include) || defined __has_include\n#endif\n",
                                   "#ifndef __has_include\n#define __has_include(x) 0\n#endif\n"})
        CHECK(expand_includes({line}) == "#line 1 \"a\"\n" + line);
}

/// Returns one of forty headers that each include the two preceding ones, in a `style` whose guard clx cannot prove
/// effective.
std::string make_opaque_header(int style, int level) {
    const std::string guard = "H" + std::to_string(level);
    std::string code = (style == 2 ? "#pragma above\n#ifndef " : "#ifndef ") + guard + "\n#define " + guard + "\n";
    for (int included_level = level - 1; included_level >= 0 && included_level >= level - 2; --included_level) {
        if (style != 2)
            code += style == 0 ? "#ifdef __OPENCL_VERSION__\n" : "#ifndef H" + std::to_string(included_level) + "\n";
        code += make_include(std::to_string(included_level)) + (style != 2 ? "#endif\n" : "");
    }
    return code + "#endif\n";
}

TEST_CASE("includes: exponential trees are delegated") {
    const test::temporary_directory directory;
    for (int style = 0; style < 3; ++style) {
        for (int level = 0; level < 40; ++level)
            directory.write(std::to_string(level), make_opaque_header(style, level));
        CHECK(test::require_ok(clx::source::load(directory / "10")).is_self_contained());
        const clx::source delegated = test::require_ok(clx::source::load(directory / "39"));
        CHECK_FALSE(delegated.is_self_contained());
        CHECK(count_occurrences(test::require_ok(delegated.text()), "\n") == 1);
        CHECK_FALSE(fuzz_source_analysis::get_traits(test::require_ok(delegated.text()), "").is_splittable);
    }
}

TEST_CASE("includes: only a trusted guard causes delegation") {
    const test::temporary_directory directory;
    directory.write("option.h", "#ifndef FAST\n#define FAST 1\n#endif\n");
    directory.write("common.h", "#ifndef COMMON_H\n#define COMMON_H\n#endif\n");
    directory.write("a.h",
                    "#ifndef A_H\n#define A_H\n" + make_include("common.h") + make_include("option.h") + "#endif\n");
    const auto main =
        directory.write("main.cl", make_include("a.h") + make_include("common.h") + make_include("option.h"));
    clx::source code = test::require_ok(clx::source::load(main));
    CHECK(code.define("FAST", 0).define("COMMON_H").define("A_H2").is_self_contained());
    CHECK_FALSE(clx::source(code).define("A_H").is_self_contained());
    CHECK(code.is_self_contained());
}

TEST_CASE("includes: errors when delegation is impossible") {
    const std::string recursive = "\n#ifndef STOP\n" + make_include("a") + "#endif\n";
    test::expect_error(fuzz_includes::load({recursive}), invalid_source, {"a:3", "200 levels", "embedded"});
    const test::temporary_directory directory;
    std::string utf16;
    for (const char c : recursive) utf16 += {c, '\0'};
    test::expect_error(clx::source::load(directory.write("a", utf16)), invalid_source, {"a:3", "encoding"});
    CHECK_FALSE(test::require_ok(clx::source::load(directory.write("a", recursive))).is_self_contained());
}

} // namespace includes_test
