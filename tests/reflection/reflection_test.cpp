#include "device.hpp"

#include <clx/extras/algorithms.hpp>

#include <array>
#include <chrono>
#include <complex>
#include <optional>

namespace reflection_test {

using clx::detail::described_struct;
using test::require_ok;

inline constexpr cl_int mismatch = clx::errc::layout_mismatch;

enum class phase : cl_uchar { solid, liquid };

struct charge {
    cl_uchar sign;
    alignas(8) cl_long id;
};
CLX_STRUCT(charge, id, sign)

// As in a header that C code shares.
typedef struct {
    float x, y, z, w;
} vec4;

struct body {
    const float mass;
    alignas(16) cl_float4 position;
    float weights[2][3];
    charge charges[2];
    phase state;
    std::array<vec4, 2> corners;
    std::complex<float> amplitude;
    std::byte flags[3];
    clx::half radius;
    static inline bool is_enabled = true;
};

struct described_body : body {};
CLX_STRUCT(described_body, mass, position, weights, charges, state, corners, amplitude, flags, radius)

struct derived_body : body {};

struct __attribute__((packed)) packed {
    cl_char tag;
    cl_int value;
};

template <class T>
struct wrapper {
    T value;
};

struct final_struct final {
    int value;
};
struct with_bit_field {
    int value : 3;
};
struct with_anonymous_union {
    union {
        int integer;
        float real;
    };
};
struct with_private_base : private vec4 {};
struct with_two_levels : vec4 {
    int value;
};
struct empty {};
union plain_union {
    int integer;
};
__extension__ struct with_flexible_array {
    int count;
    float values[];
};

template <class... Types>
constexpr bool are_undescribed = ((!described_struct<Types> && clx::detail::make_host_type<Types>().size != 0) && ...);

static_assert(are_undescribed<wrapper<bool>, wrapper<bool[2]>, wrapper<float*>, wrapper<int vec4::*>, wrapper<int&>,
                              wrapper<long double>, wrapper<plain_union>, wrapper<empty>, wrapper<std::string>,
                              wrapper<wrapper<bool>>, wrapper<std::array<int, 0>>>);
static_assert(are_undescribed<final_struct, with_bit_field, with_anonymous_union, with_private_base, with_two_levels,
                              empty, plain_union, with_flexible_array>);
static_assert(are_undescribed<std::array<float, 3>, std::complex<float>, std::optional<int>, std::chrono::seconds,
                              clx::half, cl_float4, phase>);

template <class T>
const clx::detail::struct_description& get_description() {
    constexpr clx::detail::host_type type = clx::detail::make_host_type<T>();
    REQUIRE((type.describe != nullptr));
    return type.describe();
}

template <class T>
std::string format_members() {
    std::string list;
    for (const auto& member : get_description<T>().members) {
        clx::detail::string_builder element;
        clx::detail::print_element(element, member.element);
        list += std::string(element.view()) + " " + std::string(member.name);
        for (const std::size_t extent : member.extents) list += "[" + std::to_string(extent) + "]";
        list += " " + std::to_string(member.offset) + "+" + std::to_string(member.size) + "; ";
    }
    return list;
}

TEST_CASE("reflection: the description equals that of CLX_STRUCT") {
    CHECK(format_members<body>() == format_members<described_body>());
    CHECK(format_members<derived_body>() == format_members<described_body>());
    CHECK(format_members<packed>() == "char tag 0+1; int value 1+4; ");
    CHECK(get_description<body>().size == sizeof(body));
    CHECK(get_description<body>().alignment == 16);
    CHECK(get_description<body>().name == "body");
    CHECK(get_description<vec4>().name == "vec4");
    CHECK(get_description<wrapper<float>>().name.ends_with("wrapper<float>"));
    CHECK_FALSE(get_description<described_body>().is_reflected);

    struct local_struct {
        struct {
            short count;
        } inner;
    };
    CHECK(format_members<local_struct>() == "unnamed of 2 bytes inner 0+2; ");
}

struct particle {
    vec4 position;
    float mass;
    cl_int id;
    cl_int cell[2];
};

TEST_CASE("reflection: members are compared, and names that the device lacks are skipped") {
    const std::string code = R"(
        typedef struct { float x, y, z, w; } vec4;
        typedef struct { vec4 position; float mass; int id; int cell[2]; } same;
        typedef struct { float4 position; float m; int id; int cells[2]; } renamed;
        typedef struct { vec4 origin; int id; float mass; int cell[2]; } swapped;
        typedef struct { float4 position; float m; float id; int cell[2]; } retyped;
        typedef struct { float2 position, velocity; float mass; int id; int cell[2]; } resized;
        kernel void use_same(global same* all) {}
        kernel void use_renamed(global renamed* all) { all->m = all->position.y + all->cells[1]; }
        kernel void use_swapped(global swapped* all) {}
        kernel void use_retyped(global retyped* all) {}
        kernel void use_resized(global resized* all) {})";
    const clx::program program = test::build_program(code);
    const clx::queue queue = test::create_queue();
    const auto particles = test::create_buffer(std::vector<particle>{{{1, 2, 3, 4}, 0, 0, {10, 20}}});
    const auto launch = [&](const char* name) {
        return require_ok(clx::kernel::create(program, name)).launch(queue, 1, particles);
    };
    require_ok(launch("use_same"));
    require_ok(launch("use_renamed"));
    CHECK(require_ok(particles.read_one(queue, 0)).mass == 22);
    test::expect_error(launch("use_swapped"), mismatch, {"buffer<particle of 32 bytes>", "'mass' is at offset 20"});
    test::expect_error(launch("use_retyped"), mismatch, {"'id' is floating-point on the device"});
    test::expect_error(launch("use_resized"), mismatch, {"'position' has size 8"});
}

TEST_CASE("reflection: check_layout skips names that the device lacks") {
    struct pair {
        cl_int count;
        float count_limit;
    };
    const clx::queue queue = test::create_queue();
    const char* const code = "typedef struct { int n; float count_limit; } renamed;"
                             "typedef struct { int n; int count_limit; } retyped;";
    require_ok(clx::check_layout<pair>(queue, code, "renamed"));
    test::expect_error(clx::check_layout<pair>(queue, code, "retyped"), mismatch, {"'count_limit'", "an integer"});
}

TEST_CASE("reflection: algorithms read the members") {
    const clx::queue queue = test::create_queue();
    auto algorithms = require_ok(clx::algorithms::create(test::get_context()));
    const auto particles = test::create_buffer(std::vector<particle>{{{1, 2, 3, 4}, 5, 6, {7, 8}}, {}});
    const auto totals = test::create_buffer(std::vector<float>(2));
    require_ok(algorithms.transform(queue, particles, totals, "x.position.y * scale.value + x.cell[1]",
                                    clx::arg("scale", wrapper<float>{10})));
    CHECK(require_ok(totals.read(queue)) == std::vector<float>{28, 0});
}

TEST_CASE("reflection: keys are ordered by their members in declaration order") {
    struct key {
        cl_int major_part;
        float minor_part;
    };
    const clx::queue queue = test::create_queue();
    auto algorithms = require_ok(clx::algorithms::create(test::get_context()));
    const auto sorted_keys = test::create_buffer(std::vector<key>{{-1, 9}, {1, -2}, {1, 5}, {2, 1}});
    const auto search_keys = test::create_buffer(std::vector<key>{{1, 0}, {0, 99}, {2, 3}});
    const auto indices = test::create_buffer(std::vector<cl_uint>(3));
    require_ok(algorithms.lower_bound(queue, sorted_keys, search_keys, indices));
    CHECK(require_ok(indices.read(queue)) == std::vector<cl_uint>{2, 1, 4});
}

TEST_CASE("reflection: algorithms move a struct that OpenCL C cannot declare") {
    const clx::queue queue = test::create_queue();
    auto algorithms = require_ok(clx::algorithms::create(test::get_context()));
    const auto input = test::create_buffer(std::vector<packed>{{1, 10}, {2, 20}, {3, 30}});
    const auto output = test::create_buffer(std::vector<packed>(3));
    CHECK(require_ok(algorithms.copy_if(queue, input, output, "i == 1")) == 1);
    CHECK(+require_ok(output.read_one(queue, 0)).value == 20);
    test::expect_error(algorithms.count_if(queue, input, "x.value > 10"), mismatch,
                       {"cannot declare the struct 'packed'", "'value' needs an alignment of 4"});
}

} // namespace reflection_test
