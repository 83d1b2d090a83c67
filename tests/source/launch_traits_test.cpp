#include "fuzz/source_analysis.hpp"
#include "support.hpp"

#include <array>
#include <random>
#include <string>

namespace launch_traits_test {

/// Returns "s" if the program is splittable, and "1" if it is one-dimensional.
std::string format_program_traits(const std::string& code, std::string_view options = "") {
    const clx::detail::launch_traits traits = fuzz_source_analysis::get_traits(code, options);
    return std::string(traits.is_splittable ? "s" : "") + (traits.is_one_dimensional ? "1" : "");
}

/// As format_program_traits, for kernel `k` alone, and with "r" if it is repeatable.
std::string format_kernel_traits(const std::string& code, std::string_view options = "") {
    const clx::detail::launch_traits traits = fuzz_source_analysis::get_traits(code, options, "k");
    return std::string(traits.is_splittable ? "s" : "") + (traits.is_one_dimensional ? "1" : "") +
           (traits.is_repeatable ? "r" : "");
}

/// Each of `fragments` precedes a kernel `k` that calls `f`.
void expect_kernel_traits(const std::string& expected, std::initializer_list<const char*> fragments) {
    for (const std::string code : fragments) {
        INFO(code);
        CHECK(format_kernel_traits(code + "\nkernel void k(global float* a) { a[get_global_id(0)] = f(a); }") ==
              expected);
    }
}

std::string make_kernel(const std::string& code) {
    return "__kernel void f(__global float* __restrict a) {\n    a[get_global_id(0)] = 1;\n" + code + "\n}\n";
}

void expect_program_traits(const std::string& expected, std::initializer_list<const char*> fragments) {
    for (const std::string code : fragments) {
        INFO(code);
        CHECK(format_program_traits(make_kernel(code)) == expected);
    }
}

TEST_CASE("source_analysis: ordinary code has all traits") {
    expect_program_traits(
        "s1", {"", "float local_sum, barrier_height, group, _x;", "// get_local_id(1) barrier", "/* local\n## */",
               "// spliced \\\n get_local_id(1)", "char c = '\"'; constant char* s = \"barrier \\\" local\";",
               "__constant __private __read_only image2d_t x __attribute__((aligned(16)));",
               "get_global_id /**/ (\n0u );", "#ifndef __MY_HEADER_H__\n#define __MY_HEADER_H__\n#endif",
               "#if __OPENCL_VERSION__ >= 200\n#endif", "#line 3 \"local/barrier.cl\"", "#define STR(x) #x"});
}

TEST_CASE("source_analysis: work-group functions clear is_splittable") {
    expect_program_traits("1", {"get_global_size(0);", "get_local_size(0);", "get_enqueued_local_size(0);",
                                "get_num_groups(0);", "get_group_id(0);", "get_local_id(0);", "get_global_offset(0);",
                                "barrier(0);", "local int x;", "__local int x;",
                                "__attribute__((reqd_work_group_size(64, 1, 1)))", "get_lo\\\ncal_id(0);",
                                "get_lo\\ \r\ncal_id(0);", "constant char* s = \"/*\"; barrier(0); // */",
                                "#if 0\nit's\n#endif\nlocal", "// comment\rbarrier(0);"});
}

TEST_CASE("source_analysis: other dimensions, atomics and printf clear is_one_dimensional") {
    expect_program_traits("s", {"get_global_id(1);", "get_global_id(d);", "get_global_id(0 + 1);", "get_global_id(01);",
                                "#define ID get_global_id", "atomic_inc(p);", "atom_add(p, 1);", "printf(\"\");",
                                "get_work_dim();"});
    expect_program_traits("", {"get_global_size(1);", "get_local_id(2);"});
    CHECK(format_program_traits("kernel void f(global int* a) { *a = 1; }") == "s");
    CHECK(format_program_traits("get_global_id") == "s");
}

TEST_CASE("source_analysis: unsupported constructs clear the traits") {
    expect_program_traits("", {"#include \"a.h\"",
                               "%:include <a.h>",
                               "?\?=include \"a.h\"",
                               "# /**/ include_next <a.h>",
                               "#import \"a\"",
                               "#if __has_include(\"a\")\n#endif",
                               "#define CAT(a, b) a##b",
                               "#define CAT(a, b) a %:%: b",
                               "#define CAT(a, b) a ?\?=?\?= b",
                               "#define CAT(a, b) a #\\\n# b",
                               "asm(\"\");",
                               "__asm__(\"\");",
                               "__builtin_amdgcn_workitem_id_x();",
                               "_Z12get_local_idj(0);",
                               "_local_id_x;",
                               "get_global_linear_id();",
                               "get_local_linear_id();",
                               "work_group_reduce_add(1);",
                               "get_sub_group_id();",
                               "intel_sub_group_shuffle();",
                               "async_work_group_copy();",
                               "enqueue_kernel();",
                               "__attribute__((weakref(\"x\")))",
                               "#define get_global_id(d) 0",
                               "get_lo?\?/\ncal_id(0);",
                               "/* never closed",
                               "R\"(\")\"; barrier(0);",
                               "1'0; barrier(0); '",
                               "#warning /*\nbarrier(0);\n*/",
                               "#\xC2\xA0include \"a\"",
                               "#define __x 1\nint y = __x;"});
    CHECK(format_program_traits(make_kernel(std::string(1, '\0'))).empty());
}

TEST_CASE("source_analysis: build options") {
    const std::string code = make_kernel("");
    for (const char* const options : {"-cl-kernel-arg-info  -cl-std=CL3.0 -w -Werror", "-DN=4 -D M=2 -D__MINE__"})
        CHECK(format_program_traits(code, options) == "s1");
    CHECK(format_program_traits(code, "-DID=get_local_id(0)") == "1");
    CHECK(format_program_traits(code, "-D ID=get_global_id(1)") == "s");
    for (const std::string options : {"-include a.h", "-I.", "-I .", "-imacros a", "-Wp,-include,a", "@file", "-x spir",
                                      "-DX=bar\"\"rier", "-DC(a,b)=a##b", "-Dget_global_id(0)", "-D"}) {
        INFO(options);
        CHECK(format_program_traits(code, options).empty());
    }
}

TEST_CASE("source_analysis: unreachable code is ignored") {
    expect_kernel_traits(
        "s1r", {"kernel void sum(global float* a, local float* t) { barrier(0); a[get_group_id(1)] = f(a); }",
                "void g(local float* t);\nvoid g(local float* t) { atomic_inc(t); }",
                "#define SYNC barrier(0)\nvoid g(void) { SYNC; }",
                "#define CAT(a, b) a##b\nvoid g(void) { CAT(bar, rier)(0); }",
                "kernel __attribute__((reqd_work_group_size(8, 1, 1))) void g(void) {}",
                "#if defined(__NVPTX__)\nvoid g(void) { asm(\"\"); }\n#else\nvoid g(void) {}\n#endif",
                "#define KERNEL kernel\nKERNEL void g(local int* t) {\n#if A\nif (t) { barrier(0); }\n#endif\n}",
                "typedef struct { float a; } s; struct t { s b; }; enum e { x }; typedef global s* p;",
                "constant float t[2 * 2] = {1, 2 * 3}; const sampler_t s = 1;",
                "#define INLINE static inline\nINLINE float f(global float* a) { return 1; }",
                "void g(void) { static global int calls; volatile int x; printf(\"\"); }"});
    CHECK(format_kernel_traits("void g(void) { ID; } kernel void k(void) { get_global_id(0); }",
                               "-DID=get_local_id(1)") == "s1r");
}

TEST_CASE("source_analysis: a shared attribute does not connect kernels") {
    CHECK(
        format_kernel_traits("kernel __attribute__((reqd_work_group_size(4, 1, 1))) void g(void) { get_group_id(1); }"
                             "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(void) { get_global_id(0); }",
                             "") == "1r");
}

TEST_CASE("source_analysis: reachable code is included") {
    expect_kernel_traits("1r",
                         {"float f(global float* a) { barrier(0); }",
                          "void g(void); float f(global float* a) { g(); } void g(void) { barrier(0); }",
                          "#define f(a) G\n#define G g()\nvoid g(void) { barrier(0); }",
                          "#if A\nfloat f(global float* a) {}\n#else\nfloat f(global float* a) { barrier(0); }\n#endif",
                          "#define NAME f\nfloat (NAME)(global float* a) { barrier(0); }",
                          "float (f(global float* a)) { barrier(0); }",
                          "float\n#if A\nf\n#else\ng\n#endif\n(global float* a) { barrier(0); }",
                          "float f(global float* a)\n#if A\n{}\n#else\n{ barrier(0); }\n#endif",
                          "#define GROUPS __attribute__((reqd_work_group_size(8, 1, 1)))\nGROUPS",
                          "__attribute__((reqd_work_group_size(8, 1, 1)))\n#if A\nkernel void g(void) {}\n#endif",
                          "typedef local float* pointer;"});
    expect_kernel_traits("1",
                         {"#define DEFINE(name) float name(global float* a) { barrier(0); }\nDEFINE(f) void g(void) {}",
                          "#define NAME f\nfloat NAME(global float* a) { barrier(0); }",
                          "#define REST ; float f(global float* a)\nvoid g(void) REST { barrier(0); }"});
    expect_kernel_traits("sr", {"float f(global float* a) { return get_global_id(1); }", "#define f get_global_id"});
    expect_kernel_traits("r", {"float f(global float* a) { return work_group_reduce_add(get_sub_group_id()); }"});
    expect_kernel_traits("", {"#define f(a) a##a", "#include \"f.h\"", "float f(global float* a) { asm(\"\"); }"});
}

TEST_CASE("source_analysis: unmatched brackets prevent partitioning") {
    expect_kernel_traits("1", {"#define END }\n#define BEGIN {\nvoid g(void) { END float f(int a) BEGIN barrier(0); }",
                               "float f(int a) {\n#if A\n} void g(void) {\n#endif\nbarrier(0); }",
                               "float f(int a) { DROP(}) void g(void) DROP({) barrier(0); }",
                               "void g(void) { LAST({, }) float f(int a) FIRST({, }) barrier(0); }",
                               "void g(void) { %> float f(int a) <% barrier(0); }"});
    CHECK(format_kernel_traits("void g(void) { barrier(0); } kernel void k(void) {}", "-cl-std=CLC++").empty());
}

TEST_CASE("source_analysis: side effects clear is_repeatable") {
    expect_kernel_traits(
        "s1", {"global int calls;", "int calls = 0;", "struct s { int a; } state;", "constant int* at = 0;",
               "#define STATE int calls;\nSTATE", "#define STATE(name) int name\nSTATE(calls);",
               "float f(global float* a) { static global int calls; }", "#define f(a) KEPT\n#define KEPT static",
               "float f(volatile global float* a) {}", "#define f(a) clock_read_device()"});
    expect_kernel_traits("s",
                         {"#define f(a) atomic_inc(a)", "#define f(a) printf(\"\")", "#define f(a) write_pipe(a, a)"});
}

TEST_CASE("source_analysis: user names with a vendor prefix") {
    expect_kernel_traits("s1r", {"float f(image2d_t img_in, float arm_length) { return g(img_in, arm_length); }",
                                 "float f(global float* img_out) { float x, amd_share = 1; return img_out[0]; }",
                                 "float arm_length(void) { return 1; }\n#define f(a) arm_length()",
                                 "#define img_width 64\n#define f(a) img_width"});
    expect_kernel_traits("", {"#define f(a) arm_get_core_id()", "#define f img_swap", "#define f(a) CALL(img_swap, a)",
                              "void g(int img_swap) {}\n#define f(a) img_swap(a)",
                              "float img_swap(int);\n#define f img_swap",
                              "#ifndef cl_img_swap\n#define img_swap(a) a\n#endif\n#define f img_swap"});
    CHECK(format_program_traits(make_kernel("int img_in = 0;")) == "s1");
}

TEST_CASE("source_analysis: host-only branches are skipped") {
    const auto make_program = [](const std::string& prefix, const std::string& suffix) {
        return prefix + "\n#include <cstdint>\nnamespace n { volatile int a = 1'000; auto b = R\"(\")\";\n" + suffix +
               "\nkernel void k(global float* a) { a[get_global_id(0)] = 1; }";
    };
    for (const std::string condition :
         {"#ifdef __cplusplus", "#ifndef __OPENCL_VERSION__", "#ifndef __OPENCL_C_VERSION__", "#if __cplusplus",
          "# if defined __cplusplus // host", "#if (!defined(__OPENCL_VERSION__))", "#if !__OPENCL_VERSION__",
          "#ifdef __OPENCL_VERSION__\n#else", "#ifndef __cplusplus\n#elif A", "#if A\n#elif defined(__cplusplus)",
          "#if A\n#elif defined(__OPENCL_VERSION__)\n#else", "#ifdef __cplusplus\n#if A\n#else\n#endif",
          "#ifdef __cplusplus\n#define __OPENCL_VERSION__\n#endif\n#ifndef __OPENCL_VERSION__"}) {
        INFO(condition);
        CHECK(format_kernel_traits(make_program(condition, "#endif"), "-cl-std=CL3.0 -DN=1") == "s1r");
        CHECK(format_kernel_traits(make_program(condition, "#endif\n#define get_global_id(d) 0")).empty());
    }
    for (const std::string condition :
         {"#if 0", "#ifdef _WIN32", "#ifndef __cplusplus", "#ifdef __OPENCL_VERSION__", "#if !!__OPENCL_VERSION__",
          "#if defined(__cplusplus) || A", "#if __OPENCL_VERSION__ < 200", "#ifdef __cplusplus\n#else",
          "#ifdef __cplusplus\n#elif A", "#ifdef __cplusplus\n#elifdef __OPENCL_VERSION__\n#else",
          "#define __cplusplus 1\n#ifdef __cplusplus", "#undef __OPENCL_VERSION__\n#ifndef __OPENCL_VERSION__",
          "#if A\n#define __cplusplus 1\n#endif\n#if __cplusplus", "#ifndef defined __OPENCL_VERSION__"}) {
        INFO(condition);
        CHECK(format_kernel_traits(make_program(condition, "#endif")).empty());
    }
    for (const std::string options : {"-D__cplusplus", "-D __cplusplus=1", "-cl-std=CLC++", "-cl-std=clc++2021"}) {
        INFO(options);
        CHECK(format_kernel_traits(make_program("#ifdef __cplusplus", "#endif"), options).empty());
    }
    CHECK(format_kernel_traits(make_program("#ifndef __OPENCL_C_VERSION__", "#endif"), "-cl-std=CL1.1").empty());
    CHECK(format_kernel_traits(make_program("#ifndef __OPENCL_VERSION__", "#endif"), "-cl-std=CL1.1") == "s1r");
    CHECK(format_kernel_traits(make_program("#ifdef __cplusplus", "")).empty());

    CHECK(format_program_traits(make_program("#ifdef __cplusplus", "#endif")) == "s1");
    CHECK(format_program_traits(make_kernel("#ifdef __cplusplus\nusing real = float;\n#endif")) == "s1");
}

// scan_complexity.cpp bounds the time and stack that this takes.
TEST_CASE("source_analysis: effects propagate through 20,000 macros") {
    std::string code = "#define f(a) m0\n";
    for (int i = 0; i < 20000; ++i) code += "#define m" + std::to_string(i) + " m" + std::to_string(i + 1) + "\n";
    expect_kernel_traits("1r", {(code + "#define m20000 barrier(0)").c_str()});
}

TEST_CASE("source_analysis: random call graphs") {
    std::mt19937 random(2);
    for (int round = 0; round < 500; ++round) {
        std::string choices;
        for (auto count = random() % 40; count != 0; --count) choices += static_cast<char>(random());
        CHECK(fuzz_source_analysis::check_program(choices) == "");
    }
}

TEST_CASE("source_analysis: random token sequences") {
    const std::array fragments{"get_global_id",
                               "(",
                               "0",
                               ")",
                               " ",
                               "\n",
                               "\r",
                               "\\",
                               "?\?/",
                               "/*",
                               "*/",
                               "//",
                               "\"",
                               "'",
                               "#",
                               "%:",
                               "define ",
                               "ifdef ",
                               "x",
                               "\1",
                               "-D",
                               "__",
                               "{",
                               "}",
                               ";",
                               "h",
                               "\n#if ",
                               "\n#ifdef __cplusplus\n",
                               "\n#else\n",
                               "\n#endif\n"};
    std::mt19937 random(1);
    for (int round = 0; round < 1000; ++round) {
        std::string code;
        for (auto count = random() % 16; count != 0; --count) code += fragments.at(random() % fragments.size());
        INFO(code);
        CHECK(fuzz_source_analysis::check(code) == "");
    }
}

} // namespace launch_traits_test
