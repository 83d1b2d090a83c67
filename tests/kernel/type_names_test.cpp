// Parameters whose types are typedefs, enums and structs.
#include "device.hpp"

#include <clx/detail/program/saved_tables.hpp>
#include <clx/detail/program/type_guess.hpp>
#include <clx/detail/source/program_source.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>

namespace type_names_test {

inline constexpr cl_int invalid_value = CL_INVALID_ARG_VALUE;

inline constexpr const char* solver = R"(
#if __OPENCL_VERSION__ > 0
typedef float real;
#else
typedef double real;
#endif
typedef unsigned int index_t, u32;
typedef ulong wide;
typedef float4 real4;
typedef struct { float3 position, speed; float mass; } particle;
enum mode { none, one };
#define GLOBAL global
kernel void axpy(GLOBAL real* y, real a, index_t n) { if (get_global_id(0) < n) y[get_global_id(0)] += a; }
kernel void move(global u32* bits, u32 more, global real4* four, wide w, enum mode m) {
    bits[0] = more;
    bits[1] = w >> 32;
}
kernel void weigh(global particle* all, particle single, local particle* scratch) {}
kernel void turn(global float2* z, float2 by, global float* parts, global float4* four) { z[0] += by; }
)";

struct packed_particle {
    std::array<float, 5> values;
};
struct particle {
    alignas(16) cl_float3 position, speed;
    float mass;
};

/// Built once, for all the cases that one process runs.
const clx::program& get_program() {
    static const auto* const built = new clx::program(test::build_program(solver, "-Werror"));
    return *built;
}

clx::kernel create_kernel(const char* name) {
    return test::require_ok(clx::kernel::create(get_program(), name));
}

template <class T>
clx::buffer<T> create_buffer(std::size_t count = 12) {
    return test::create_buffer(std::vector<T>(count));
}

void check_axpy(const clx::program& parent_program) {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::require_ok(clx::kernel::create(parent_program, "axpy"));
    const auto y = test::create_buffer<float>({1, 2});
    CHECK(kernel.is_checked());
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(kernel.launch(queue, 2, y, 0, 2), invalid_value,
                           {"argument 1 'a'", "'real' (float)", "got int", "cl_float"});
        test::expect_error(kernel.launch(queue, 2, y, 0.0, 2), invalid_value, {"'a'", "but got double"});
        test::expect_error(kernel.launch(queue, 2, y, 1.0F, 2.0F), invalid_value,
                           {"'n'", "'index_t' (uint)", "got float"});
        test::require_ok(kernel.launch(queue, 2, y, 0.0F, std::uint64_t{2}));
        test::expect_error(kernel.launch(queue, 2, y, 0.0F, (std::uint64_t{1} << 32U) + 2), invalid_value,
                           {"'n'", "'index_t' (uint)", "4294967298"});
        test::expect_error(kernel.launch(queue, 2, create_buffer<int>(), 1.0F, 2), invalid_value,
                           {"but got buffer<int>", "as<U>()"});
        test::expect_error(kernel.launch(queue, 2, create_buffer<double>(), 1.0F, 2), invalid_value,
                           {"argument 0 'y' is 'global real*' (float) but got buffer<double>"});
        test::require_ok(kernel.launch(queue, 2, y, 1.0F, 2));
    }
    CHECK(test::require_ok(y.read(queue)) == std::vector<float>{3, 4});
}

TEST_CASE("type names: a typedef is checked as its type, also after saving") {
    check_axpy(get_program());
    const test::temporary_directory directory;
    test::require_ok(get_program().save(directory / "saved"));
    const clx::program loaded = test::require_ok(clx::program::load(test::get_context(), directory / "saved"));
    check_axpy(loaded);
    CHECK(test::require_ok(clx::kernel::create_all(loaded)).size() == 4);

    clx::kernel kernel = create_kernel("move");
    test::require_ok(kernel.set_arg(1, cl_short{1}));
    test::expect_error(kernel.set_arg(1, cl_long{-1}), invalid_value, {"-1", "for uint"});
    test::expect_error(kernel.set_arg(3, 1.0), invalid_value, {"'wide' (ulong)"});
    test::expect_error(kernel.set_arg(4, 1.0F), invalid_value, {"'enum mode'"});

    kernel = create_kernel("weigh");
    CHECK(kernel.is_checked());
    test::expect_error(kernel.set_arg(0, create_buffer<packed_particle>()), invalid_value,
                       {"'global particle*' (struct of 48 bytes)", "buffer<struct of 20 bytes>", "check_layout"});
    test::expect_error(kernel.set_arg(1, packed_particle{}), invalid_value, {"'single'", "48 bytes", "20 bytes"});
    test::expect_error(kernel.set_arg(2, clx::local<packed_particle>(2)), invalid_value, {"'scratch'"});

    test::expect_error(clx::typed_kernel<void(double*, float, cl_uint)>::create(get_program(), "axpy"), invalid_value,
                       {"'y'"});
    test::expect_error(clx::typed_kernel<void(float*, int, cl_uint)>::create(get_program(), "axpy"), invalid_value,
                       {"'a'"});
    auto wide_kernel =
        test::require_ok(clx::typed_kernel<void(float*, float, std::uint64_t)>::create(get_program(), "axpy"));
    test::expect_error(wide_kernel.launch(test::create_queue(), 1, create_buffer<float>(), 1, UINT64_MAX),
                       invalid_value, {"'n'"});
}

TEST_CASE("type names: a struct has the device's size, and its pointer accepts scalars") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = create_kernel("weigh");
    test::require_ok(kernel.set_arg(0, create_buffer<particle>()));
    test::require_ok(kernel.set_arg(0, create_buffer<std::byte>()));
    test::require_ok(kernel.set_arg(0, create_buffer<float>()));
    test::expect_error(kernel.set_arg(0, create_buffer<std::array<particle, 2>>()), invalid_value, {"96 bytes"});
    test::expect_error(kernel.set_arg(0, create_buffer<std::array<float, 6>>()), invalid_value, {"24 bytes"});
    test::expect_error(kernel.set_arg(0, create_buffer<std::array<float, 9>>(1)), invalid_value, {"36 bytes"});
    test::require_ok(kernel.set_arg(1, particle{}));
    test::expect_error(kernel.set_arg(1, std::array<float, 9>{}), invalid_value, {"pass a struct of 48 bytes"});

    using complex = std::complex<float>;
    kernel = create_kernel("turn");
    const auto z = test::create_buffer<complex>({{1, 2}});
    test::require_ok(kernel.launch(queue, 1, z, complex(3, 4), z, create_buffer<cl_float4>()));
    CHECK(test::require_ok(z.read(queue))[0] == complex(4, 6));
    test::expect_error(kernel.set_arg(0, create_buffer<std::complex<double>>()), invalid_value,
                       {"'global float2*'", "buffer<std::complex<double>>"});
    test::expect_error(kernel.set_arg(1, std::complex<double>()), invalid_value, {"'by'"});
}

TEST_CASE("type names: the probe is hidden from queries") {
    const std::string names = test::require_ok(get_program().info<CL_PROGRAM_KERNEL_NAMES>());
    CHECK(names.size() == std::string("axpy;move;weigh;turn").size());
    CHECK(test::require_ok(get_program().info<std::string>(CL_PROGRAM_KERNEL_NAMES)) == names);
    CHECK(test::require_ok(get_program().info<CL_PROGRAM_NUM_KERNELS>()) == 4);
    CHECK(test::require_ok(get_program().info<std::size_t>(CL_PROGRAM_NUM_KERNELS)) == 4);
    CHECK(test::require_ok(get_program().info<CL_PROGRAM_SOURCE>()) == solver);
    CHECK(test::require_ok(clx::kernel::create_all(get_program())).size() == 4);
    std::string output = test::require_ok(get_program().build_log()) +
                         test::require_ok(get_program().info<CL_PROGRAM_BUILD_LOG>(test::get_device()));
    output += clx::kernel::create(get_program(), "none").error().explanation();
    get_program().for_each_info([&](std::string_view /*name*/, const auto& query_result) {
        if constexpr (requires { query_result->c_str(); }) output += query_result.value_or("");
    });
    CHECK(output.find("clx_") == std::string::npos);

    const auto failed = clx::program::build(test::get_context(), "typedef int t;\nkernel void k(t a) { oops; }");
    test::expect_error(failed, CL_BUILD_PROGRAM_FAILURE, {"<string>:2", "oops"});
    CHECK(std::string(failed.error().explanation()).find("clx_") == std::string::npos);
}

TEST_CASE("type names: types from macros are resolved, and an opaque type affects only its parameter") {
    const clx::program built = test::build_program(R"(
        typedef TYPE real;
        typedef global real* vector;
        struct opaque;
        #define DEFINE(name, type) kernel void name(type a) {}
        DEFINE(generated, real) DEFINE(pointed, vector)
        kernel void hidden(global struct opaque* a, real b) {}
        #if 0
        kernel void absent(missing a) {}
        #endif
        #define float int
        #define real int)",
                                                   "-DTYPE=float");
    clx::kernel kernel = test::require_ok(clx::kernel::create(built, "generated"));
    test::expect_error(kernel.set_arg(0, 1), invalid_value, {"'real' (float)"});
    kernel = test::require_ok(clx::kernel::create(built, "pointed"));
    test::require_ok(kernel.set_arg(0, create_buffer<float>()));
    test::expect_error(kernel.set_arg(0, create_buffer<double>()), invalid_value, {"float"});
    kernel = test::require_ok(clx::kernel::create(built, "hidden"));
    CHECK_FALSE(kernel.is_checked());
    test::require_ok(kernel.set_arg(0, create_buffer<packed_particle>()));
    test::expect_error(kernel.set_arg(1, 1), invalid_value, {"'real' (float)"});
}

TEST_CASE("type names: typedefs are resolved per linked object") {
    const auto first = clx::program::compile(test::get_context(), "typedef float t; kernel void f(t a) {}");
    SKIP_IF_UNSUPPORTED(first);
    const auto second =
        test::require_ok(clx::program::compile(test::get_context(), "typedef long t; kernel void g(t a) {}"));
    const clx::program linked = test::require_ok(clx::program::link(test::get_context(), {*first, second}));
    std::vector<clx::kernel> kernels = test::require_ok(clx::kernel::create_all(linked));
    REQUIRE(kernels.size() == 2);
    SKIP_UNLESS(kernels[0].info<CL_KERNEL_ARG_NAME>(0).has_value(), "the driver keeps no signature through a link");
    test::expect_error(test::require_ok(clx::kernel::create(linked, "f")).set_arg(0, 1), invalid_value, {"(float)"});
    test::expect_error(test::require_ok(clx::kernel::create(linked, "g")).set_arg(0, 1.0), invalid_value, {"(long)"});
}

TEST_CASE("type names: an empty struct builds, and the next parameter is resolved") {
    clx::kernel kernel = test::create_kernel("typedef struct {} options; typedef float real;"
                                             "kernel void k(global options* o, global real* a) { a[0] = 1; }",
                                             "k");
    const auto a = create_buffer<float>(1);
    const clx::queue queue = test::create_queue();
    test::require_ok(kernel.launch(queue, 1, create_buffer<particle>(), a));
    CHECK(test::require_ok(a.read(queue))[0] == 1);
    test::expect_error(kernel.set_arg(1, create_buffer<double>()), invalid_value, {"(float)"});
}

TEST_CASE("type names: an attribute after a type does not hide it") {
    clx::kernel kernel =
        test::create_kernel("typedef float real; kernel void k(real __attribute__((unused)) a) {}", "k");
    test::expect_error(kernel.set_arg(0, 1), invalid_value, {"(float)"});
}

std::string get_candidate_types(const char* code) {
    clx::detail::source_analysis analysis;
    clx::detail::name_table types;
    REQUIRE(clx::detail::analyze_source(analysis, code, ""));
    REQUIRE(clx::detail::guess_types(analysis, types));
    std::string names;
    for (std::uint32_t i = 1; i <= types.size(); ++i) names.append(types[i]) += ';';
    return names;
}

TEST_CASE("type names: candidate types come from kernel signatures and exclude parameter names") {
    CHECK(get_candidate_types("enum e; kernel void k(SPACE real* x MORE, ulong span MORE, const index_t n) {}") ==
          "SPACE;real;index_t;");
    CHECK(get_candidate_types("struct s {}; void f(a x) {} kernel void k(global struct s* p, enum e m, b y "
                              "__attribute__((unused))) {}") == "struct s;enum e;b;");
    CHECK(get_candidate_types(
              "enum e;\n#define K kernel\nK void k(a x) {} KERNEL_API void l(b x) {} K void N(m)(c x) {}") == "a;b;c;");
    CHECK(get_candidate_types(
              "enum e;\n#if A\nvoid f(a x) {\n#else\nvoid f(b x) {\n#endif\n}\nkernel void k(c x) {}") == "c;");
    CHECK(get_candidate_types(
              "enum e; kernel void k(a __attribute__((unused)) x, b __attribute__((aligned(8)))* y) {}") == "a;b;");
    CHECK(get_candidate_types("enum e; kernel void k(global a (*x)[2], __typeof__(1) y) {}") == "a;");
    CHECK(get_candidate_types("struct s; typedef struct s t; typedef void v; typedef global t* p;"
                              "kernel void k(global struct s* a, global t* b, global v* c, p d) {}") == "p;");
    CHECK(get_candidate_types("#define real float\nkernel void k(real x) {}").empty());
}

TEST_CASE("type names: only kernels with possibly unresolved types are queried") {
    const auto get_queried_kernels = [](const std::string& code, const char* options = "") {
        clx::detail::source_analysis analysis;
        clx::detail::name_table kernels;
        clx::detail::name_table selected;
        clx::detail::type_table resolved;
        clx::detail::decode_types("\nreal\t4 4 float\nstruct s\t48 16 \npointer\t8 8 ", resolved);
        for (const char* const name : {"a", "b", "c"}) kernels.intern(name);
        REQUIRE(clx::detail::analyze_source(analysis, code, options));
        REQUIRE(clx::detail::select_kernels_to_query(analysis, kernels, resolved, selected));
        std::string names;
        for (std::uint32_t i = 1; i <= selected.size(); ++i) names += selected[i];
        return names;
    };
    const auto make_kernels = [](const std::string& parameters) {
        return "kernel void a(" + parameters + ") {}\nkernel void b(" + parameters + ") {}\nkernel void c(" +
               parameters + ") {}\n";
    };
    CHECK(get_queried_kernels(make_kernels("global real* x, struct s y, const size_t n")).empty());
    CHECK(get_queried_kernels(make_kernels("pointer p")) == "a");
    CHECK(get_queried_kernels(make_kernels("global struct opaque* p")) == "a");
    CHECK(get_queried_kernels("#define T real\n" + make_kernels("T x")) == "a");
    CHECK(get_queried_kernels("#define T real\n#if A\nkernel void a(int x) {}\n#else\n" + make_kernels("T x") +
                              "#endif\n") == "ab");
    CHECK(get_queried_kernels("#define T real\n" + make_kernels("T x") + "#undef T\n") == "abc");
    CHECK(get_queried_kernels("#define T(type) type\n" + make_kernels("T(real) x")) == "abc");
    CHECK(get_queried_kernels("#include <a.h>\n" + make_kernels("PARAMETERS")) == "abc");
    CHECK(get_queried_kernels(make_kernels("PARAMETERS"), "-include a.h") == "abc");
    CHECK(get_queried_kernels("#define K(n) kernel void n(real x) {}\nK(a) K(b) kernel void c(real x) {}") == "ab");
}

} // namespace type_names_test
