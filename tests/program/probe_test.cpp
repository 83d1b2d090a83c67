// The type probe compiles whenever the program does, so that no compiler prints errors for a valid build.
#include "device.hpp"

#include <clx/detail/program/probe.hpp>

namespace probe_test {

/// Returns the types and members that the probe in the program itself measured. It is empty if that probe failed.
std::string list_measured_types(const char* source, std::string_view options = {}) {
    const clx::program program = test::build_program(source, options);
    clx::detail::type_table types;
    test::require_ok<void>(clx::detail::read_all_probes(program.get(), types, {}));
    std::string names;
    for (std::uint32_t i = 1; i <= types.size(); ++i) names.append(types.name(i)) += ';';
    return names;
}

TEST_CASE("probe: skips types in disabled branches") {
    const char* const source = R"(
        #ifndef VARIANT
        #define VARIANT 1
        #endif
        #if VARIANT == 2
        typedef float4 wide_t;
        kernel void scale(global wide_t* x) { x[0] *= 2; }
        #else
        typedef float real;
        kernel void scale(global real* x) { x[0] *= 2; }
        #endif
        #undef VARIANT)";
    CHECK(list_measured_types(source) == "real;");
    CHECK(list_measured_types(source, "-D VARIANT=2") == "wide_t;");
}

TEST_CASE("probe: skips incomplete types") {
    CHECK(list_measured_types(R"(
        struct opaque;
        typedef struct opaque handle;
        typedef void untyped;
        typedef int count_t;
        kernel void k(global struct opaque* a, global handle* b, global untyped* c, count_t d) {})") == "count_t;");
}

TEST_CASE("probe: pointer and macro members") {
    CHECK(list_measured_types(R"(
        #define NAME renamed
        #ifdef __CUDACC__
        #define min(a, b) fminf(a, b)
        #define length(a) norm(a)
        #endif
        typedef struct node { global struct node* next; float max, NAME; half h[2]; } node;
        kernel void k(global node* x) {})") == "node;node.next;node.max;node.;node.h;node.h[0];");
}

TEST_CASE("probe: skips flexible array members") {
    SKIP_UNLESS(!test::is_driver("rusticl"), "a flexible array member in a kernel's parameter aborts Rusticl");
    CHECK(list_measured_types("struct list { int count, items[]; }; kernel void k(global struct list* x) {}") ==
          "struct list;struct list.count;struct list.;");
}

} // namespace probe_test
