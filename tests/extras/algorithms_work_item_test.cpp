// Which expressions reach a work-item function through the code of add_source. The analysis needs no device.
#include "../support.hpp"

#include <clx/extras/detail/algorithms/work_item_calls.hpp>

#include <initializer_list>

namespace algorithms_work_item_test {

void check_expressions(const char* library_code, std::initializer_list<const char*> rejected_expressions,
                       std::initializer_list<const char*> accepted_expressions, const char* options = "") {
    using clx::detail::algorithm::work_item_analysis;
    INFO(std::string(library_code));
    for (const char* const expression : rejected_expressions) {
        INFO(std::string(expression));
        CHECK_FALSE(work_item_analysis::check(expression, library_code, options, {}).has_value());
    }
    for (const char* const expression : accepted_expressions) {
        INFO(std::string(expression));
        CHECK(work_item_analysis::check(expression, library_code, options, {}).has_value());
    }
}

TEST_CASE("work_item_analysis: follows functions and macros") {
    check_expressions("", {"get_global_id(0)", "(get_local_size)(0)", "sub_group_reduce_add(x)", "work_group_any(x)"},
                      {"x + get_group_id", "work_group_count /* get_global_id(0) */"});
    check_expressions("int inner(void);\nint outer(int x) { return x + inner(); }\n"
                      "int inner(void) { return get_local_id(0); }\nint twice(int x) { return 2 * x; }\n"
                      "int sub_group_of(int x) { return x / 8; }",
                      {"outer(x)", "twice(inner\n())"}, {"twice(x)", "x.inner + outer", "sub_group_of(x)"});
    check_expressions("#define GID get_global_id(0)\n#define ALIAS get_index\n#define APPLY(f) f()\n#define TWO 2\n"
                      "int get_index(void) { return GID; }\nint get_one(void) { return 1; }",
                      {"GID + 1", "ALIAS()", "APPLY(get_index)"}, {"TWO * x", "APPLY(get_one)"});
    check_expressions("int get_index(void) { return GID; }", {"get_index()", "GID"}, {"x"}, "-D GID=get_global_id(0)");
    check_expressions("int get_index(void) {\n#ifdef __cplusplus\nreturn get_global_id(0);\n#endif\nreturn 0; }", {},
                      {"get_index()"});
}

TEST_CASE("work_item_analysis: variables named after a kernel") {
    check_expressions("#define SQUARE(x) ((x) * (x))\n"
                      "float pressure(particle p) { float density = p.density; return SQUARE(density); }\n"
                      "kernel void density(global particle* p) { p[get_global_id(0)].density = 1; }\n"
                      "float viscosity(global particle* p, float density) { return min(p->density, density); }",
                      {"density(p);"},
                      {"pressure(x) + x.density", "viscosity(p, density)", "pressure((particle){1, 2})"});
}

TEST_CASE("work_item_analysis: macro-generated functions") {
    check_expressions("#define DEFINE(name) int name(void) { return sqrt(get_global_id(0)); }\n"
                      "DEFINE(get_index)\nint twice(int x) { return 2 * x; }\nint outer(void) { return get_index(); }",
                      {"get_index()", "outer()"}, {"twice(x)", "sqrt(x)"});
    check_expressions("#define DEFINE(T) T index_##T(void) { return get_global_id(0); }\nDEFINE(int) DEFINE(float)",
                      {"index_int()", "index_float()"}, {"as_float(x)", "(float)(x)"});
    check_expressions(
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n#define DEFINE(name, value) int name(void) { return value; }\n"
        "DEFINE(get_index, get_global_id(0))\n#ifdef __cplusplus\n}\n#endif",
        {"get_index()"}, {"sqrt(x)"});
    check_expressions("#define DEFINE(name) int name(void) { return 1; }\nDEFINE(get_one)\n"
                      "kernel void k(global int* a) { a[get_global_id(0)] = get_one(); }",
                      {"k(a);"}, {"get_one()"});
    check_expressions("#define DEFINE int get_index(void) { return get_global_id(0); }\nDEFINE", {"get_index()"},
                      {"x"});
    check_expressions("#define ID(kind) get_##kind##_id(0)\nint get_index(void) { return ID(global); }",
                      {"get_index()", "ID(local)"}, {"x"});
    check_expressions("#define JOIN(a, b) a##b\nkernel void k(global int* a) { a[get_global_id(0)] = 0; }", {},
                      {"JOIN(sq, rt)(x)"});
    check_expressions("#if A\nint first(int a) {\n#else\nint first(long a) {\n#endif\nreturn 0; }\n"
                      "int get_index(void) { return get_global_id(0); }",
                      {"get_index()"}, {"sqrt(x)"});
}

} // namespace algorithms_work_item_test
