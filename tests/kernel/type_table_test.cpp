// Which argument types each kind of parameter accepts. It needs no device.
#include "support.hpp"

#include <clx/buffer.hpp>
#include <clx/detail/kernel/matching.hpp>
#include <clx/detail/program/saved_tables.hpp>
#include <clx/layout.hpp>

#include <array>
#include <complex>

namespace type_table_test {

namespace detail = clx::detail;
using clx::buffer;
using complex = std::complex<float>;

template <std::size_t Size>
struct record {
    std::array<char, Size> bytes;
};

detail::parameter make_parameter(const char* type) {
    detail::type_table types;
    detail::decode_types("\nreal\t4 4 float\nreal3\t16 16 float3\nreal4\t16 16 float4\nu32\t4 4 uint\nh\t2 2 half"
                         "\nstruct s\t48 16 ",
                         types);
    detail::parameter declared;
    detail::parse_type(type, declared);
    detail::resolve_type(types, "k", declared);
    return declared;
}

struct mixed {
    float weight;
    cl_int id;
};
CLX_STRUCT(mixed, weight, id)

/// Returns a letter for each of `T`: y if a parameter of `type` accepts it, and otherwise n.
template <class... T>
std::string match_all(const char* type) {
    const detail::parameter declared = make_parameter(type);
    return {(detail::matches_parameter(declared, detail::argument_traits<T>::type) ? 'y' : 'n')...};
}

TEST_CASE("type table: a value, as a built-in and as a typedef") {
    CHECK(match_all<complex, cl_float2, std::complex<double>, std::array<float, 2>>("float2") == "yynn");
    for (const char* const type : {"float", "real"})
        CHECK(match_all<float, int, double, record<4>, record<2>>(type) == "ynnnn");
    for (const char* const type : {"uint", "u32"})
        CHECK(match_all<cl_uint, int, cl_ulong, cl_short, std::byte, float, double, cl_short2>(type) == "yyyyynnn");
    for (const char* const type : {"float4", "real4", "float3", "real3"})
        CHECK(match_all<cl_float4, cl_double2, cl_int4, float, std::array<float, 4>>(type) == "ynnnn");
    for (const char* const type : {"half", "h"}) CHECK(match_all<cl_half, clx::half, float, int>(type) == "yynn");
}

TEST_CASE("type table: a pointer to scalars, as a built-in and as a typedef") {
    for (const char* const type : {"global float*", "global real*", "constant real4*"}) {
        CHECK(match_all<buffer<float>, buffer<std::byte>, buffer<std::array<cl_float2, 2>>, std::nullptr_t>(type) ==
              "yyyy");
        CHECK(match_all<buffer<double>, buffer<int>, buffer<cl_uchar>, buffer<std::array<double, 2>>,
                        buffer<std::complex<double>>>(type) == "nnnnn");
    }
    for (const char* const type : {"global uint*", "global u32*", "global atomic_uint*"})
        CHECK(match_all<buffer<int>, buffer<mixed>, buffer<float>, buffer<cl_ulong>>(type) == "yynn");
    CHECK(match_all<buffer<complex>, buffer<std::complex<double>>>("global float2*") == "yn");
    CHECK(match_all<buffer<record<8>>, buffer<record<4>>, buffer<complex>, buffer<mixed>>("global double*") == "ynnn");
    CHECK(match_all<clx::local<float>, clx::local<double>, buffer<float>>("local real*") == "ynn");
}

TEST_CASE("type table: a struct") {
    CHECK(match_all<record<48>, record<33>, record<64>, float>("struct s") == "ynnn");
    CHECK(match_all<buffer<record<48>>, buffer<float>, buffer<record<16>>, buffer<record<96>>>("global struct s*") ==
          "yynn");
    CHECK(match_all<buffer<record<20>>, buffer<double>>("global struct opaque*") == "yy");
}

} // namespace type_table_test
