#include "device.hpp"

namespace layout_test {

inline constexpr const char* types = "typedef struct { float mass; float3 position; int id; } particle;\n"
                                     "typedef float real; typedef int2 cell;";
inline constexpr cl_int mismatch = clx::errc::layout_mismatch;

struct matching {
    cl_float mass;
    alignas(16) cl_float3 position;
    cl_int id;
};
struct packed {
    float mass;
    float position[3];
    int id;
};
struct swapped {
    int mass;
    alignas(16) cl_float3 position;
    float id;
};

TEST_CASE("layout: the error names the differing member") {
    const clx::queue queue = test::create_queue();
    CHECK(clx::check_layout<matching>(
              queue, types, "particle",
              {CLX_MEMBER(matching, mass), CLX_MEMBER(matching, position), CLX_MEMBER(matching, id)})
              .has_value());
    test::expect_error(
        clx::check_layout<packed>(queue, types, "particle", {CLX_MEMBER(packed, mass), CLX_MEMBER(packed, position)}),
        mismatch, {"member 'position' of 'particle' is at offset 16 on the device but 4 on the host"});
    test::expect_error(clx::check_layout<packed>(queue, types, "particle"), mismatch, {"'particle' is 48 bytes", "20"});
    test::expect_error(clx::check_layout<swapped>(queue, types, "particle", {CLX_MEMBER(swapped, mass)}), mismatch,
                       {"'mass'", "floating-point on the device"});
    test::expect_error(clx::check_layout<matching>(queue, types, "partcle"), CL_BUILD_PROGRAM_FAILURE,
                       {"check_layout", "partcle"});
}

TEST_CASE("layout: typedefs of scalars and vectors are resolved") {
    const clx::queue queue = test::create_queue();
    CHECK(clx::check_layout<float>(queue, types, "real").has_value());
    CHECK(clx::check_layout<cl_int2>(queue, types, "cell").has_value());
    test::expect_error(clx::check_layout<double>(queue, types, "real"), mismatch, {"'real'", "4 bytes", "but 8"});
    test::expect_error(clx::check_layout<int>(queue, types, "real"), mismatch, {"floating-point on the device"});
    test::expect_error(clx::check_layout<cl_float2>(queue, types, "cell"), mismatch, {"an integer on the device"});
}

} // namespace layout_test
