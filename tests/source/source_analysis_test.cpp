// The queries of a source analysis, other than the launch traits.
#include "fuzz/source_analysis.hpp"
#include "support.hpp"

#include <clx/extras/detail/local_variables.hpp>

#include <string>
#include <vector>

namespace source_analysis_test {

namespace detail = clx::detail;

/// Returns the explanation of why kernel `k` has `effect`.
std::string explain_effect(unsigned effect, const char* code, const char* options = "") {
    const fuzz_source_analysis::analyzed_program program(code, options);
    const detail::kernel_analysis kernel(program, "k");
    const detail::reachable_construct* const construct = kernel.find_first_with_effects(effect);
    return construct != nullptr ? kernel.explain(*construct) : "";
}

TEST_CASE("source_analysis: explanations of effects") {
    using namespace detail::effect;
    CHECK(explain_effect(unrepeatable, "void f(void) { printf(\"\"); }\n/*\n*/ void g(void) {\nprintf(\"\"); }\n"
                                       "kernel void k(void) { g(); }") == "it calls printf at <string>:4");
    CHECK(explain_effect(unrepeatable, "void f(void) { printf(\"\"); } kernel void k(void) {}").empty());
    CHECK(explain_effect(unknown, "\n#define J(a, b) a##b\nkernel void k(void) { barrier(0); J(a, b); }") ==
          "of `##` at <string>:2");
    CHECK(explain_effect(unknown, "kernel void k(void) {}\n#include <a>\n") ==
          "of an #include that is left to the driver at <string>:2");
    CHECK(explain_effect(unknown, "kernel void k(void) {}", "-w -I.") == "of '-I.' in the build options");
    CHECK(explain_effect(unknown, "kernel void k(void) { arm_get_core_id(); }") ==
          "of the unknown identifier `arm_get_core_id` at <string>:1");
    CHECK(explain_effect(observes_work_groups, "kernel void k(void) { SYNC; }", "-DSYNC=barrier(0)") ==
          "it calls barrier in the build options");
    CHECK(explain_effect(unrepeatable, "kernel void k(\nvolatile global int* a) {}") ==
          "it uses volatile at <string>:2");
    CHECK(explain_effect(unrepeatable, "kernel void k(void) {}\nglobal int calls = none;") ==
          "of the program-scope variable 'calls' at <string>:2");
    CHECK(explain_effect(unrepeatable, "#define STATE int calls;\nSTATE\nkernel void k(void) {}") ==
          "the macro STATE may declare a program-scope variable at <string>:1");
    CHECK(explain_effect(unrepeatable, "#define STEP a = 1;\nkernel void k(int a) { STEP }").empty());
    CHECK(explain_effect(unrepeatable, "kernel void k(void) { static\n#if A\nconst\n#endif\nglobal int calls; }") ==
          "of a static variable at <string>:2");
    CHECK(explain_effect(uses_other_dimensions, "kernel void k(void) { get_global_id(0); get_global_id(2); }") ==
          "it calls get_global_id(2) at <string>:1");
    CHECK(explain_effect(uses_other_dimensions, "kernel void k(void) { get_global_id(1 - 1); }") ==
          "it calls get_global_id for a dimension that is not an integer literal at <string>:1");
    CHECK_FALSE(detail::kernel_analysis(detail::program_state(), "k").has_source());
}

TEST_CASE("source_analysis: parameter references") {
    const auto get_referenced_parameters = [](const char* code) {
        const fuzz_source_analysis::analyzed_program program(code, "");
        const detail::kernel_analysis kernel(program, "k");
        return std::string(kernel.may_reference("a") ? "a" : "") + (kernel.may_reference("b") ? "b" : "");
    };
    CHECK(get_referenced_parameters("void f(int b) { b; } kernel void k(int a, int b) { f(a); }") == "a");
    CHECK(get_referenced_parameters("#define A a\n#define B b\nkernel void k(int a, int b) { B; }") == "b");
    CHECK(get_referenced_parameters("#define J(x, y) x##y\nkernel void k(int a, int b) { J(c, d); }") == "ab");
    CHECK(get_referenced_parameters("#define MAKE(n) kernel void n(int a, int b) {}\nMAKE(k)") == "ab");
    CHECK(get_referenced_parameters("#define BODY { a; b; }\nkernel void k(int a, int b) BODY") == "ab");
    CHECK(get_referenced_parameters(
              "#define WITH(x) x\nkernel void k(int a, int b); WITH(kernel void k(int a, int b) { a; })") == "ab");
}

TEST_CASE("source_analysis: callees of a parameter") {
    const auto get_callees = [](const std::string& body) {
        const fuzz_source_analysis::analyzed_program program(
            "#define READ read_imagei\nkernel void k(image2d_t in) {\n" + body + "\n}", "");
        std::string callees;
        for (const std::string_view name : detail::kernel_analysis(program, "k").get_callees_taking("in"))
            callees.append(name) += ' ';
        return callees;
    };
    CHECK(get_callees("read_imagef(in, get_image_width(in));") == "get_image_width read_imagef ");
    CHECK(get_callees("read_imagef(in, 0); f(1, in);").empty());
    CHECK(get_callees("READ(in, 0);").empty());
    CHECK(get_callees("#if A\nread_imagef(in, 0);\n#endif").empty());
}

TEST_CASE("source_analysis: kernels without parameters") {
    const auto has_parameterless_kernel = [](const char* code) {
        const fuzz_source_analysis::analyzed_program program(code, "");
        const auto& functions = program.source->analysis.functions;
        for (std::uint32_t i = 0; i < functions.size(); ++i)
            if (functions[i].is_kernel && !functions[i].has_parameters) return true;
        return false;
    };
    CHECK(has_parameterless_kernel("#define ENTRY __kernel void\nENTRY k() {}"));
    CHECK(has_parameterless_kernel("KERNEL_API void k(void) {}"));
    CHECK_FALSE(has_parameterless_kernel("kernel void k(global int* a) { *a = KERNEL_SIZE * get_work_dim(); }"));
    CHECK_FALSE(has_parameterless_kernel("#define N KERNEL_SIZE * get_work_dim()\nkernel void k(global void* a) {}"));
    CHECK_FALSE(has_parameterless_kernel("#define MAKE(n) kernel void n(int a) {}\nMAKE(k) void helper(void) {}"));
    CHECK_FALSE(has_parameterless_kernel("#ifdef __cplusplus\nkernel void k() {}\n#endif\n"));
}

TEST_CASE("source_analysis: local variables") {
    const auto is_local = [](const std::string& declarations, const std::string& body) {
        const fuzz_source_analysis::analyzed_program program(declarations + "\nkernel void k(void) {" + body + "}", "");
        return detail::is_local_variable(program.source->analysis, "x");
    };
    for (const std::string body : {"local int x;", "local int a; __local T b[2 * N], x[4];", "local int *a = b, x;",
                                   "global int* local x;", "local int x __attribute__((aligned(8)));"}) {
        INFO(body);
        CHECK(is_local("", body));
    }
    for (const std::string body : {"", "local int* x;", "local int a, *x;", "local int a[x];", "local int a; int x;",
                                   "local x a;", "int *local a, x;", "local int* a = x;"}) {
        INFO(body);
        CHECK_FALSE(is_local("", body));
    }
    CHECK_FALSE(is_local("void f(local int x[4], local int* a) { int x; }", ""));
    CHECK(is_local("#define SHARED __local", "SHARED int x;"));
    CHECK(is_local("#define DECLARE local int x;", "DECLARE"));
}

} // namespace source_analysis_test
