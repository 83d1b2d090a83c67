// Sources on a real driver: what compiles, and the file and line in diagnostics.
#include "device.hpp"
#include "fuzz/includes.hpp"
#include "support.hpp"

#include <clx/program.hpp>
#include <clx/source.hpp>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace source_build_test {

const std::string empty_kernel = "kernel void f(global int* a) { *a = 1; }\n";

TEST_CASE("source build: includes, defines and line numbers") {
    const test::temporary_directory directory;
    directory.write(
        "my h\xC3\xA9"
        "aders/check.h",
        "\xEF\xBB\xBF#pragma once\r\n// gr\xFCn\r\n#define CHECK(name, c) typedef char name[(c) ? 1 : -1];\r\n"
        "CHECK(header_line, __LINE__ == 4)\r\nstruct only_once { int x; };");
    const auto main =
        directory.write("main.cl", "#ifdef NEVER\n#include <check.h>\n#elif __LINE__ == 3\n"
                                   "#include <check.h>\n#endif\n#include \"check.h\"\n"
                                   "CHECK(main_line, __LINE__ == 7)\n"
                                   "CHECK(types, sizeof(SMALL) == 2 && sizeof(BIG) == 8 && sizeof(LEAST) == 4)\n"
                                   "CHECK(values, SMALL == -3 && 1-LEAST / 2 == 1073741825 && BIG > 0)\n"
                                   "CHECK(others, sizeof(TENTH) == 4 && sizeof(WORDS) == 4)\n" +
                                       empty_kernel);
    clx::source code = test::require_ok(clx::source::load(main, {directory / "my h\xC3\xA9"
                                                                             "aders"}));
    code.define("SMALL", std::int16_t{-3}).define("BIG", ~std::uint64_t{0}).define("TENTH", 0.1F);
    code.define("LEAST", std::numeric_limits<int>::min()).define("WORDS", "\"a b\"");
    test::require_ok(clx::program::build(test::get_context(), code));
}

TEST_CASE("source build: error positions in files") {
    const test::temporary_directory directory;
    directory.write("a b/gr\xC3\xBCn.h",
                    "#pragma once\n#define BAD unknown_in_macro\nint g(void) { return in_header; }\n");
    const std::string include = "#include \"a b/gr\xC3\xBCn.h\"\n";
    const auto main =
        directory.write("main.cl", "#if 0\n" + include + "#endif\nint e(void) { return after_branch; }\n" + include +
                                       "int h(void) { return BAD; }\n");
    test::expect_error(
        clx::program::build(test::get_context(), test::require_ok(clx::source::load(main)).define("N", 1)),
        CL_BUILD_PROGRAM_FAILURE, {"main.cl:4:22", "a b/gr\xC3\xBCn.h:3:22", "main.cl:6:22", "n.h:2:13"});
}

TEST_CASE("source build: error positions in a string") {
    clx::source code = "\n\nint g(void) { return V; }\n";
    test::expect_error(clx::program::build(test::get_context(), code), CL_BUILD_PROGRAM_FAILURE, {"<string>:3:22"});
    test::expect_error(clx::program::build(test::get_context(), code.define("N", 1).define("V", "unknown")),
                       CL_BUILD_PROGRAM_FAILURE, {"<string>:3:22", "<defines>:2:11"});
}

/// Returns the value that the kernel f of `code` writes.
int run_kernel(const clx::source& code, std::string_view options = {}) {
    const clx::queue queue = test::create_queue();
    const auto output = test::create_buffer(std::vector{0});
    test::require_ok(test::create_kernel(code, "f", options).launch(queue, 1, output));
    return test::require_ok(output.read(queue))[0];
}

const std::string value_kernel = "kernel void f(global int* a) { *a = VALUE; }\n";

TEST_CASE("source build: #define cannot override a host macro") {
    const auto build = [](const clx::source& code, std::string_view options = {}) {
        return clx::program::build(test::get_context(), code, options);
    };
    const std::string overriding = "\n#define VALUE 1\n" + value_kernel;
    test::expect_error(build(clx::source(overriding).define("VALUE", 3), "-w"), CL_BUILD_PROGRAM_FAILURE,
                       {"<string>:2", "VALUE from source::define", "#ifndef VALUE"});
    test::expect_error(build(overriding, "-D VALUE=3"), CL_BUILD_PROGRAM_FAILURE,
                       {"<string>:2", "VALUE from a -D option"});
    test::expect_error(build(clx::source(value_kernel).define("VALUE", 3), "-DVALUE"), CL_BUILD_PROGRAM_FAILURE,
                       {"<defines>:1", "VALUE from a -D option"});
    CHECK(run_kernel(overriding, "-DVALUE") == 1);

    const test::temporary_directory directory;
    directory.write("config.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n#ifdef FIXED\n#define VALUE 2\n#endif\n");
    clx::source code =
        test::require_ok(clx::source::load(directory.write("main.cl", "#include \"config.h\"\n" + value_kernel)));
    CHECK(run_kernel(code, "-DVALUE=4") == 4);
    CHECK(run_kernel(code.define("VALUE", 3)) == 3);
    test::expect_error(build(code, "-DFIXED"), CL_BUILD_PROGRAM_FAILURE, {"config.h:5", "#ifndef VALUE"});

    const std::string clamping = "#if VALUE > 2\n#undef VALUE\n#define VALUE 2\n#endif\n" + value_kernel;
    CHECK(run_kernel(clx::source(clamping).define("VALUE", 3)) == 2);
}

TEST_CASE("source build: externally defined guard") {
    const test::temporary_directory directory;
    directory.write("common.h", "#pragma once\n#ifdef IN_A\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n");
    directory.write("a.h", "#ifndef A_H\n#define A_H\n#define IN_A\n#include \"common.h\"\n#endif\n");
    const auto main = directory.write("main.cl", "#include \"a.h\"\n#include \"common.h\"\n" + value_kernel);
    clx::source code = test::require_ok(clx::source::load(main));
    CHECK(run_kernel(code) == 1);
    CHECK(run_kernel(code, "-DA_H") == 2);
    CHECK(run_kernel(code.define("A_H")) == 2);
}

TEST_CASE("source build: macro include search paths") {
    const test::temporary_directory directory;
    directory.write("my kernels/once.h", "#pragma once\nstruct only_once { int x; };\n");
    directory.write("my kernels/body.h", "#include \"once.h\"\n#include <far.h>\n");
    directory.write("plain/near.h", "#define NEAR 40\n");
    const auto main =
        directory.write("my kernels/main.cl", "#include \"once.h\"\n#define BODY \"body.h\"\n#include BODY\n"
                                              "#include <near.h>\n" +
                                                  value_kernel);
    const auto load = [&](const std::string& far_code) {
        directory.write("my h\xC3\xA9"
                        "aders/far.h",
                        far_code);
        return test::require_ok(clx::source::load(main, {directory / "absent",
                                                         directory / "my h\xC3\xA9"
                                                                     "aders",
                                                         directory / "plain"}));
    };
    CHECK(run_kernel(load("#define VALUE (NEAR + MORE)\n"), "-DMORE=2") == 42);
    // A driver's own cache must not hide the change.
    test::expect_error(clx::program::build(test::get_context(),
                                           load("\nint g(void) { return unknown; }\n#define VALUE 0\n"), "-DMORE=2"),
                       CL_BUILD_PROGRAM_FAILURE, {"aders/far.h:2:22"});
}

TEST_CASE("source build: __has_include search paths") {
    const test::temporary_directory directory;
    directory.write("cfg.h", "#define VALUE 7\n");
    const auto load = [&](const std::string& name) {
        return test::require_ok(
            clx::source::load(directory.write("main.cl", "#define CFG \"cfg.h\"\n#if __has_include(" + name +
                                                             ")\n#include \"cfg.h\"\n"
                                                             "#else\n#define VALUE 0\n#endif\n" +
                                                             value_kernel)));
    };
    const clx::source literal = load("\"cfg.h\"");
    CHECK(literal.is_self_contained());
    CHECK(run_kernel(literal) == 7);
    CHECK(run_kernel(load("CFG")) == 7);
}

TEST_CASE("source build: unresolved include in an embedded tree") {
    const auto build = [](const std::string& code) {
        return clx::program::build(test::get_context(),
                                   test::require_ok(fuzz_includes::load({"#define B \"b\"\n" + code})));
    };
    test::expect_error(build("#include B\n"), CL_BUILD_PROGRAM_FAILURE, {"a:2: note", "embedded"});
    test::expect_error(build("#if __has_include(B)\n#endif\n"), CL_BUILD_PROGRAM_FAILURE, {"a:2: note", "embedded"});
    test::require_ok(build("#ifdef NEVER\n#include B\n#if __has_include(B)\n#endif\n#endif\n" + empty_kernel));
}

} // namespace source_build_test
