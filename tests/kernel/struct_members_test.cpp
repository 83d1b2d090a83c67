// A launch compares the members of a described struct with the device's.
#include "device.hpp"

#include <clx/extras/cache.hpp>

#include <array>

namespace struct_members_test {

using test::require_ok;

inline constexpr cl_int mismatch = clx::errc::layout_mismatch;

struct charge {
    cl_int sign;
    float amount;
};
CLX_STRUCT(charge, sign, amount)

struct body {
    alignas(16) cl_float4 position;
    charge charges[2];
    float weights[2][3];
    cl_uchar step;
};
CLX_STRUCT(body, position, charges, weights, step)

/// Returns the explanation of the error for a buffer of `T` as argument 0 of `kernel_name`, or "" without an error.
template <class T>
std::string get_difference(const clx::program& program, const std::string& kernel_name) {
    clx::kernel kernel = require_ok(clx::kernel::create(program, kernel_name));
    CHECK(kernel.is_checked());
    const clx::result<void> set_result = kernel.set_arg(0, test::create_buffer(std::vector<T>(1)));
    if (set_result) return "";
    CHECK(set_result.error().code() == mismatch);
    const std::string explanation(set_result.error().explanation());
    return explanation.substr(explanation.rfind(": ") + 2);
}

struct test_case {
    const char* declarations;
    const char* difference;
};

/// Builds one program with all `cases`, in each of which `@` is replaced by the name of the kernel's struct.
template <class T>
void expect_differences(std::string source, std::initializer_list<test_case> cases, std::string_view options = {}) {
    std::size_t index = 0;
    for (const test_case& current : cases) {
        const std::string name = "type_" + std::to_string(index++);
        for (const char character : std::string(current.declarations) + "\nkernel void use_@(global @* x) {}\n")
            source += character == '@' ? name : std::string(1, character);
    }
    const clx::program program = test::build_program(source, options);
    index = 0;
    for (const test_case& current : cases) {
        INFO(std::string(current.declarations));
        CHECK(get_difference<T>(program, "use_type_" + std::to_string(index++)) == current.difference);
    }
}

TEST_CASE("struct members: offsets, sizes, shapes and scalar types are compared") {
    expect_differences<body>(
        "typedef struct { int sign; float amount; } charge; typedef float row[3];\n",
        {{"typedef struct { float3 position; charge charges[2]; float weights[2][3]; uchar step; } @;", ""},
         {"typedef struct { float4 position; charge charges[2]; row weights[2]; char step, padding[7]; } @;", ""},
         {"typedef struct { float position[4]; charge charges[2]; row weights[2]; uchar step; int unused; } @;", ""},
         {"typedef struct { float4 position; row weights[2]; charge charges[2]; uchar step; } @;",
          "member 'charges' is at offset 40 on the device but 16 on the host"},
         {"typedef struct { long2 position; charge charges[2]; row weights[2]; uchar step; } @;",
          "member 'position[0]' has size 8 on the device but 4 on the host"},
         {"typedef struct { int4 position; charge charges[2]; row weights[2]; uchar step; } @;",
          "member 'position[0]' is an integer on the device but floating-point on the host"},
         {"typedef struct { float4 position; charge charges[2]; float weights[3][2]; uchar step; } @;",
          "member 'weights[0]' has size 8 on the device but 12 on the host"},
         {"typedef struct { float4 position; charge charges[2]; float weights[6]; uchar step; } @;",
          "member 'weights[0]' is an array or vector on the host but not on the device"},
         {"typedef struct { float4 position; float2 charges[2]; row weights[2]; uchar step; } @;",
          "member 'charges[0]' is a struct on the host but not on the device"},
         {"typedef struct { float4 position; struct { float amount; int sign; } charges[2]; row weights[2]; uchar "
          "step; } @;",
          "member 'charges[0].sign' is at offset 20 on the device but 16 on the host"},
         {"typedef struct { float4 position; charge charges[2]; row weights[2]; uchar state; } @;",
          "member 'step' is missing on the device"},
         {"typedef struct { float4 position; charge charges[2]; row weights[2]; uchar step; int extra; } @;"
          "int get_extra(global @* x) { return x->extra; }",
          "member 'extra' is missing on the host"}});
}

inline constexpr const char* integer_amount =
    "member 'amount' is an integer on the device but floating-point on the host";
inline constexpr const char* swapped = "member 'sign' is at offset 4 on the device but 0 on the host";

TEST_CASE("struct members: every declaration form is parsed") {
    expect_differences<charge>(
        "#define ALIGNED(n) __attribute__((aligned(n)))\n#define REAL float\n#define SIGN_MEMBER int sign;\n",
        {{"typedef struct @ @; struct @ { float amount; unsigned int sign; };", swapped},
         {"struct tag_@ { const float amount; volatile int sign; }; typedef struct tag_@ base_@, *pointer_@; typedef "
          "base_@ @;",
          swapped},
         {"typedef struct __attribute__((packed)) { float amount; int sign; } ALIGNED(4) @;", swapped},
         {"typedef struct ALIGNED(8) { REAL amount ALIGNED(8); int sign; } @;", swapped},
         {"typedef struct { struct { float amount; }; union { int sign; uint bits; }; } @;", swapped},
         {"typedef struct { union { uint bits; int sign; }; float amount; } @; uint get_@(@ x) { return x.bits; }", ""},
         {"typedef struct { enum { negative_@ = -1 } sign; float amount; } @;", ""},
         {"void f_@(void) { typedef struct { int other; } @; }\ntypedef struct { int sign; float amount; } @;", ""},
         {"typedef struct { SIGN_MEMBER float amount; } @;", ""},
         {"typedef struct { SIGN_MEMBER int amount; } @;", integer_amount},
         {"#define DECLARE(name) typedef struct { int sign; float amount; } name;\nDECLARE(@)", ""},
         {"DECLARE(other_@) typedef struct { float amount; int sign; } @;", swapped}});
}

TEST_CASE("struct members: only active preprocessor branches are compared") {
    expect_differences<charge>(
        "#ifndef VARIANT\n#define VARIANT 1\n#endif\n#define LATER 1\n",
        {{"#ifndef GUARD_@\n#define GUARD_@\ntypedef struct { float amount; int sign; } @;\n#endif", swapped},
         {"#if VARIANT == 1\ntypedef struct { int a, b; } @;\n#elif VARIANT == 2\n"
          "typedef struct { float amount; int sign; } @;\n#else\ntypedef long @;\n#endif",
          swapped},
         {"typedef struct {\n#if VARIANT == 1\nint other;\n#else\nint sign;\n#endif\nfloat amount; } @;", ""},
         {"typedef struct { int sign;\n#if VARIANT == 1\nfloat\n#else\nint\n#endif\namount; } @;", integer_amount},
         {"#if LATER\ntypedef struct { float amount; int sign; } @;\n#endif\n#undef LATER\n#define LATER 0", swapped},
         {"typedef struct { int sign; float amount;\n#ifdef __cplusplus\nint get() const;\n#endif\n} @;", ""}},
        "-DVARIANT=2 -Werror");
}

TEST_CASE("struct members: members spanning several probe kernels") {
    std::string source = "typedef struct { union { int sign";
    for (int i = 0; i < 300; ++i) source += ", alias_" + std::to_string(i);
    expect_differences<charge>(source + "; }; int amount; } large;\n", {{"typedef large @;", integer_amount}});
}

inline constexpr const char* charges = R"(
    typedef struct { int sign; float amount; } same;
    struct swapped { float amount; int sign; };
    typedef constant struct swapped* pointer;
    kernel void add(global same* all, same value) { all->amount += value.amount; }
    kernel void by_buffer(global struct swapped* all) {}
    kernel void by_value(struct swapped value) {}
    kernel void by_pointer(pointer all) {}
    kernel void as_scalars(global float* scalars, global void* bytes, local struct swapped* shared) {})";

struct undescribed {
    cl_int sign;
    float amount;
};

void expect_comparison(const clx::program& program) {
    const clx::queue queue = test::create_queue();
    const auto create_kernel = [&](const char* name) { return require_ok(clx::kernel::create(program, name)); };
    const auto charge_buffer = test::create_buffer<charge>({{1, 2}});
    require_ok(create_kernel("add").launch(queue, 1, charge_buffer, charge{1, 3}));
    CHECK(require_ok(charge_buffer.read_one(queue, 0)).amount == 5);
    clx::kernel by_buffer = create_kernel("by_buffer");
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(by_buffer.launch(queue, 1, charge_buffer), mismatch,
                           {"'by_buffer'", "argument 0 'all'", "'global struct swapped*'", "buffer<charge", swapped});
        require_ok(by_buffer.launch(queue, 1, test::create_buffer<undescribed>({{}})));
    }
    test::expect_error(create_kernel("by_value").launch(queue, 1, charge{}), mismatch, {swapped});
    test::expect_error(create_kernel("by_pointer").launch(queue, 1, charge_buffer), mismatch, {swapped});
    test::expect_error(clx::typed_kernel<void(charge*)>::create(program, "by_buffer"), mismatch, {swapped});
    require_ok(create_kernel("as_scalars").launch(queue, 1, charge_buffer, charge_buffer, clx::local<charge>(1)));
}

TEST_CASE("struct members: built, saved and cached programs") {
    const test::temporary_directory directory;
    const auto cache = require_ok(clx::program_cache::open(directory.path()));
    const clx::program built = require_ok(cache.build(test::get_context(), charges));
    expect_comparison(built);
    expect_comparison(require_ok(cache.build(test::get_context(), charges)));
    CHECK(cache.stats().hits == 1 - cache.stats().uncached / 2);
    require_ok(built.save(directory / "saved"));
    expect_comparison(require_ok(clx::program::load(test::get_context(), directory / "saved")));
}

TEST_CASE("struct members: linked objects each have their own struct") {
    const auto first = clx::program::compile(
        test::get_context(),
        "typedef struct { int sign; float amount; } charge; kernel void same(global charge* x) {}");
    SKIP_IF_UNSUPPORTED(first);
    const auto second = require_ok(clx::program::compile(
        test::get_context(),
        "typedef struct { float amount; int sign; } charge; kernel void other(global charge* x) {}"));
    const clx::program linked = require_ok(clx::program::link(test::get_context(), {*first, second}));
    SKIP_UNLESS(require_ok(clx::kernel::create(linked, "same")).is_checked(),
                "the driver gives no signatures after a link");
    CHECK(get_difference<charge>(linked, "same").empty());
    CHECK(get_difference<charge>(linked, "other") == swapped);
}

} // namespace struct_members_test
