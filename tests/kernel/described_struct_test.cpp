#include "device.hpp"

#include <array>
#include <complex>
#include <cstddef>

namespace described_struct_test {

using clx::detail::get_struct_description;

enum class phase : cl_uchar { solid, liquid };

struct charge {
    cl_uchar sign;
    alignas(8) cl_long id;
};
CLX_STRUCT(charge, id, sign)

struct body {
    float mass;
    alignas(16) cl_float4 position;
    float weights[2][3];
    charge charges[2];
    phase state;
    std::array<cl_int, 2> cell;
};
CLX_STRUCT(body, state, cell, charges, weights, position, mass)

[[maybe_unused]] const int value = 0;

// Names that a macro might use for itself, the struct's own, and that of a variable in scope.
struct names {
    int type, value, reader, visit, clx, std, names, T;
};
CLX_STRUCT(names, T, names, std, clx, visit, reader, value, type);

struct large {
    std::byte bytes[70001];
    std::complex<float> last;
};
CLX_STRUCT(large, last, bytes)

struct __attribute__((packed)) packed {
    cl_char c;
    cl_int i[2];
    cl_double d;
};
CLX_STRUCT(packed, d, i, c)

struct qualified {
    volatile cl_int count;
    const float limit;
    volatile cl_uint bins[2];
};
CLX_STRUCT(qualified, count, limit, bins)

struct derived : charge {};
static_assert(clx::detail::described_struct<charge> && !clx::detail::described_struct<derived>);

template <class T>
std::string format_members() {
    std::string list;
    for (const auto& member : get_struct_description<T>().members) {
        clx::detail::string_builder element;
        clx::detail::print_element(element, member.element);
        list += std::string(element.view()) + " " + std::string(member.name);
        for (const std::size_t extent : member.extents) list += "[" + std::to_string(extent) + "]";
        list += " " + std::to_string(member.offset) + "+" + std::to_string(member.size) + "; ";
    }
    return list;
}

TEST_CASE("described struct: members are sorted by offset") {
    CHECK(get_struct_description<body>().name == "body");
    CHECK(get_struct_description<body>().size == sizeof(body));
    CHECK(format_members<body>() == "float mass 0+4; float4 position 16+16; float weights[2][3] 32+24; "
                                    "charge of 16 bytes charges[2] 56+32; uchar state 88+1; int cell[2] 92+8; ");
    CHECK(format_members<names>() == "int type 0+4; int value 4+4; int reader 8+4; int visit 12+4; int clx 16+4; "
                                     "int std 20+4; int names 24+4; int T 28+4; ");
    CHECK(format_members<large>() == "uchar bytes[70001] 0+70001; float2 last 70004+8; ");
    CHECK(format_members<qualified>() == "int count 0+4; float limit 4+4; uint bins[2] 8+8; ");
    CHECK(format_members<packed>() == "char c 0+1; int i[2] 1+8; double d 9+8; ");
}

inline constexpr const char* types = R"(
typedef struct { uchar sign; long id; } charge;
#define BODY(name, position, weights, charge, cell) \
    typedef struct { const float mass; position; weights; charge charges[2]; uchar state; cell; } name;
BODY(same, float3 position, float weights[2][3], charge, int cell[2])
BODY(other_kind, float4 position, float weights[2][3], struct { uchar sign; float2 id; }, int cell[2])
BODY(other_components, long2 position, float weights[2][3], charge, int cell[2])
BODY(other_bounds, float4 position, float weights[3][2], charge, int cell[2])
BODY(other_order, float4 position, float weights[2][3], struct { long id; uchar sign; }, int cell[2])
BODY(other_elements, float4 position, float weights[2][3], charge, float cell[2])
BODY(renamed, float4 position, float weights[2][3], struct { uchar sign; long key; }, int cell[2])
)";

TEST_CASE("described struct: check_layout compares every member") {
    const clx::queue queue = test::create_queue();
    const auto expect_mismatch = [&](const char* type, std::initializer_list<std::string_view> fragments) {
        test::expect_error(clx::check_layout<body>(queue, types, type), clx::errc::layout_mismatch, fragments);
    };
    const auto matching_result = clx::check_layout<body>(queue, types, "same");
    CHECK_MESSAGE(matching_result.has_value(), matching_result.error().message());
    expect_mismatch("other_kind",
                    {"member 'charges[0].id' of 'other_kind' is a scalar on the host but not on the device"});
    expect_mismatch("other_components",
                    {"member 'position[0]' of 'other_components' is 8 bytes on the device but 4 on the host"});
    expect_mismatch("other_bounds", {"'weights[0]'", "8 bytes", "but 12"});
    expect_mismatch("other_order", {"'charges[0].sign'", "offset 64", "but 56"});
    expect_mismatch("other_elements",
                    {"member 'cell[0]' of 'other_elements' is floating-point on the device but an integer"});
    expect_mismatch("renamed", {"the device's 'renamed' has no member 'charges[0].id'"});
}

// As in a header that is shared with C code.
extern "C" {
struct pair {
    float x, y;
};
CLX_STRUCT(pair, x, y)

struct sample {
    pair position;
    clx::half weights[4];
};
CLX_STRUCT(sample, position, weights)
}

TEST_CASE("described struct: half members, and struct versus vector") {
    const clx::queue queue = test::create_queue();
    const char* const samples = R"(
        typedef struct { struct { float x, y; } position; half weights[4]; } same;
        typedef struct { struct { float x, y; } position; short weights[4]; } integers;
        typedef struct { float2 position; half weights[4]; } with_vector;
        #define ulong uint)";
    const auto matching_result = clx::check_layout<sample>(queue, samples, "same", {}, "-Werror");
    CHECK_MESSAGE(matching_result.has_value(), matching_result.error().message());
    test::expect_error(clx::check_layout<sample>(queue, samples, "integers"), clx::errc::layout_mismatch,
                       {"member 'weights[0]' of 'integers' is an integer on the device"});
    test::expect_error(clx::check_layout<sample>(queue, samples, "with_vector"), clx::errc::layout_mismatch,
                       {"member 'position.x' of 'with_vector' is part of a vector on the device"});
}

struct plain {
    alignas(16) cl_float4 position, velocity;
    float mass;
};
struct particle : plain {};
CLX_STRUCT(particle, position, velocity, mass)

// The layout of 32-bit x86: 12 bytes, where a device has 16.
#pragma pack(push, 4)
struct narrow {
    cl_char c;
    cl_long l;
};
#pragma pack(pop)
CLX_STRUCT(narrow, c, l)

TEST_CASE("described struct: the size must equal the device's") {
    const clx::program program = test::build_program(R"(
        typedef struct { float4 position, velocity; float mass; } particle;
        typedef struct { float4 position, velocity; float mass; float4 more[3]; } extended;
        typedef struct { char c; long l; } wide;
        kernel void same(global particle* p, particle by) { p->mass += by.mass; }
        kernel void larger(global extended* p) {}
        kernel void shared(local extended* p) {}
        kernel void by_value(wide w) {}
        kernel void vectors(global float4* p) {})");
    const clx::queue queue = test::create_queue();
    const auto create_kernel = [&](const char* name) { return test::require_ok(clx::kernel::create(program, name)); };
    const particle mass_of_two{{{}, {}, 2}};
    const auto particles = test::create_buffer<particle>({mass_of_two});
    CHECK(create_kernel("same").launch(queue, 1, particles, mass_of_two).has_value());
    // 32-bit PoCL gives a kernel the wrong bytes of a struct by value that holds a float4, from plain C too.
    if (sizeof(void*) == 8 || !test::is_driver("Portable"))
        CHECK(test::require_ok(particles.read_one(queue, 0)).mass == 4);
    CHECK(create_kernel("vectors").set_arg(0, particles).has_value());

    test::expect_error(create_kernel("larger").launch(queue, 1, particles), CL_INVALID_ARG_VALUE,
                       {"'global extended*' (struct of 96 bytes) but got buffer<particle of 48 bytes>"});
    test::expect_error(create_kernel("shared").set_arg(0, clx::local<particle>(2)), CL_INVALID_ARG_VALUE, {"96", "48"});
    test::expect_error(create_kernel("by_value").set_arg(0, narrow{}), CL_INVALID_ARG_VALUE,
                       {"16 bytes", "narrow of 12 bytes"});
    test::expect_error(clx::typed_kernel<void(particle*)>::create(program, "larger"), CL_INVALID_ARG_VALUE,
                       {"96", "48"});
    test::expect_error(clx::typed_kernel<void(plain*)>::create(program, "larger"), CL_INVALID_ARG_VALUE, {"96", "48"});
}

} // namespace described_struct_test
