#include "device.hpp"
#include "support.hpp"

#include <clx/extras/io.hpp>

#include <iomanip>
#include <map>
#include <sstream>
#include <string>
#include <unordered_map>

namespace io_test {

/// Checks that operator<< and std::format both print `value` as `expected`, and apply a field width to all of it.
template <class T>
void expect_output(const T& value, const std::string& expected) {
    const std::string padded = std::string(200 - expected.size(), ' ') + expected;
    std::ostringstream out;
    out << value << '|' << std::setw(200) << value;
    CHECK(out.str() == expected + "|" + padded);
    CHECK(std::format("{}|{:>200}", value, value) == out.str());
}

TEST_CASE("io: stream and std::format output") {
    const clx::error failure(CL_INVALID_VALUE, "100% {wrong}");
    expect_output(failure, failure.message());
    expect_output(test::get_device(), test::require_ok(test::get_device().info<CL_DEVICE_NAME>()));
    expect_output(test::get_device().platform(),
                  test::require_ok(test::get_device().platform().info<CL_PLATFORM_NAME>()));
    expect_output(clx::device(), "(empty device)");
    expect_output(clx::platform(), "(empty platform)");
    expect_output(clx::version{1, 2}, "1.2");
    expect_output(clx::half(1.5F), "1.5");
    expect_output(clx::ndrange(7), "7");
    expect_output(clx::ndrange(7).exact(), "7, exact");
    expect_output(clx::ndrange(640, 480).local(16, 8).offset(0, 3).padded(), "640x480, local 16x8, offset 0,3, padded");
    expect_output(cl_image_format{CL_RGBA, CL_UNORM_INT8}, "CL_RGBA/CL_UNORM_INT8");
    expect_output(cl_image_format{CL_RGBx, CL_FLOAT}, "CL_RGBx/CL_FLOAT");
    expect_output(cl_image_format{0x10C3, 0x10E0}, "CL_ABGR/CL_UNORM_INT_101010_2");
    expect_output(cl_image_format{0x410E, 0}, "0x410E/0x0");
}

template <class T>
std::string format_by_stream(const T& value, int width = 0) {
    std::ostringstream out;
    out << std::setw(width) << value;
    return out.str();
}

TEST_CASE("io: a vector's format applies to each component") {
    const cl_float4 position{{1, 2.5F, -3, 0}};
    CHECK(std::format("{}", position) == "(1, 2.5, -3, 0)");
    CHECK(std::format("{:{}.1f}!", position, 4) == "( 1.0,  2.5, -3.0,  0.0)!");
    CHECK(std::format("{} {:#x}", cl_char2{{65, -1}}, cl_uchar2{{65, 255}}) == "(65, -1) (0x41, 0xff)");
    CHECK(std::format("{}", cl_ulong16{{CL_ULONG_MAX}}).starts_with("(18446744073709551615, 0, 0"));
    CHECK(format_by_stream(position) == "(1, 2.5, -3, 0)");
    CHECK(format_by_stream(cl_char2{{65, -1}}, 3) == "( 65,  -1)");
}

TEST_CASE("io: a result prints its value or its error") {
    expect_output(clx::result<int>(42), "42");
    expect_output(clx::result<void>(), "success");
    expect_output(clx::result<clx::version>(clx::version{3, 0}), "3.0");
    CHECK(std::format("{} {:.2f}", clx::result<bool>(false), clx::result<float>(0.5F)) == "false 0.50");
    CHECK(format_by_stream(clx::result<cl_int2>(cl_int2{{1, 2}})) == "(1, 2)");
    CHECK(std::format("{:2}", clx::result<cl_int2>(cl_int2{{1, 2}})) == "( 1,  2)");

    const clx::error failure(CL_INVALID_VALUE, "100% {wrong}");
    CHECK(std::format("{:.2f}", clx::result<float>(failure)) == failure.message());
    CHECK(std::format("{}", clx::result<void>(failure)) == failure.message());
    CHECK(format_by_stream(clx::result<float>(failure)) == failure.message());
    static_assert(!std::formattable<clx::result<clx::queue>, char> &&
                  !clx::detail::streamable<clx::result<clx::queue>>);
}

template <class Map>
void expect_usable_as_key(const typename Map::key_type& key, const typename Map::key_type& equal_key) {
    Map counts;
    ++counts[key];
    ++counts[{}];
    ++counts[equal_key];
    CHECK(counts.size() == 2);
    CHECK(counts.at(key) == 2);
}

TEST_CASE("io: devices and platforms as map keys") {
    const clx::device retained_device = test::require_ok(clx::device::retain(test::get_device().get()));
    expect_usable_as_key<std::map<clx::device, int>>(test::get_device(), retained_device);
    expect_usable_as_key<std::unordered_map<clx::device, int>>(test::get_device(), retained_device);
    expect_usable_as_key<std::map<clx::platform, int>>(test::get_device().platform(), retained_device.platform());
    expect_usable_as_key<std::unordered_map<clx::platform, int>>(test::get_device().platform(),
                                                                 retained_device.platform());
}

} // namespace io_test
