// Device selection and queries on unusual platforms.
#include "context_fixture.hpp"

namespace platforms_test {

using test::expect_error;
using test::require_ok;

std::string get_device_name(clx::result<clx::device> device) {
    return require_ok(require_ok(std::move(device)).info<CL_DEVICE_NAME>());
}

TEST_CASE("platforms: default device prefers a GPU") {
    const fake::fixture driver("cpu,accelerator,gpu");
    CHECK(require_ok(require_ok(clx::platforms())[0].info<CL_PLATFORM_NAME>()) == "Fake Platform A");
    CHECK(get_device_name(clx::default_device()) == "Fake GPU C0");
    CHECK(get_device_name(require_ok(clx::context::create()).devices()[0]) == "Fake GPU C0");
    REQUIRE(driver->set_platforms("cpu,accelerator"));
    CHECK(get_device_name(clx::default_device()) == "Fake Card B0");
    REQUIRE(driver->set_platforms("empty,cpu"));
    CHECK(get_device_name(clx::default_device()) == "Fake CPU B0");
}

TEST_CASE("platforms: empty and broken platforms are skipped") {
    const fake::fixture driver("broken,empty,cpu,gpu+two_devices");
    const auto platforms = require_ok(clx::platforms());
    REQUIRE(platforms.size() == 4);
    expect_error(platforms[0].devices(), CL_OUT_OF_RESOURCES, {"clGetDeviceIDs"});
    CHECK(require_ok(platforms[1].devices()).empty());
    CHECK(require_ok(platforms[2].devices(CL_DEVICE_TYPE_GPU)).empty());
    CHECK(require_ok(clx::devices()).size() == 3);
    CHECK(require_ok(clx::devices(CL_DEVICE_TYPE_GPU)).size() == 2);
    CHECK(require_ok(clx::devices(CL_DEVICE_TYPE_ACCELERATOR)).empty());
    CHECK(get_device_name(clx::default_device()) == "Fake GPU D0");
}

TEST_CASE("platforms: error lists platforms without devices") {
    const fake::fixture driver("empty,broken");
    CHECK(require_ok(clx::devices()).empty());
    expect_error(clx::context::create(), CL_DEVICE_NOT_FOUND,
                 {"pocl-opencl-icd", "no device (Fake Platform A)", "1:- broken"});
}

TEST_CASE("platforms: error if every platform is broken") {
    const fake::fixture driver("broken,broken,broken,broken");
    expect_error(clx::devices(), CL_OUT_OF_RESOURCES);
    expect_error(clx::default_device(), CL_OUT_OF_RESOURCES);
}

TEST_CASE("platforms: selection by type, indices or name") {
    const fake::fixture driver("cpu,broken,gpu+two_devices,accelerator");
    const std::pair<const char*, const char*> cases[] = {
        {"cpu", "Fake CPU A0"}, {"GPU", "Fake GPU C0"},    {"Accelerator", "Fake Card D0"}, {"2:1", "Fake GPU C1"},
        {"0:0", "Fake CPU A0"}, {"gpu c1", "Fake GPU C1"}, {"PLATFORM D", "Fake Card D0"},  {"fake", "Fake GPU C0"}};
    for (const auto& row : cases) {
        CHECK(get_device_name(clx::find_device(row.first)) == row.second);
        const fake::scoped_variable variable("CLX_DEVICE", row.first);
        CHECK(get_device_name(clx::default_device()) == row.second);
    }
}

TEST_CASE("platforms: unmatched selector lists the devices") {
    const fake::fixture driver("cpu,gpu");
    for (const char* selector : {"accelerator", "1:1", "9:0", "radeon"}) {
        expect_error(clx::find_device(selector), CL_DEVICE_NOT_FOUND, {selector, "0:0 Fake CPU A0", "1:0 Fake GPU B0"});
        const fake::scoped_variable variable("CLX_DEVICE", selector);
        expect_error(clx::context::create(), CL_DEVICE_NOT_FOUND, {"CLX_DEVICE", selector, "1:0 Fake GPU B0"});
    }
}

TEST_CASE("platforms: devices of different platforms are rejected") {
    const fake::fixture driver("cpu,gpu");
    const auto device_list = require_ok(clx::devices());
    expect_error(clx::context::create(device_list), CL_INVALID_DEVICE, {"Fake CPU A0", "Fake GPU B0"});
    CHECK(driver->get_call_count("clCreateContext") == 0);
    expect_error(clx::queue::create(require_ok(clx::context::create(device_list[0])), device_list[1]),
                 CL_INVALID_DEVICE, {"Fake GPU B0"});
    CHECK(driver->get_call_count("clCreateCommandQueue") == 0);
}

TEST_CASE("platforms: version and extension strings with extra spaces") {
    const fake::fixture driver("cpu+opencl_1_2,gpu");
    const auto device_list = require_ok(clx::devices());
    CHECK((device_list[0].version() == clx::version{1, 2}));
    CHECK((device_list[1].version() == clx::version{3, 0}));
    CHECK(device_list[1].supports_fp64());
    CHECK(device_list[1].has_extension("cl_khr_fp16_lookalike"));
    CHECK_FALSE(device_list[1].supports_fp16());
    CHECK_FALSE(device_list[1].has_extension(""));
}

TEST_CASE("platforms: zero-size query result is empty") {
    const fake::fixture driver("gpu+zero_sizes");
    const auto device = require_ok(clx::default_device());
    CHECK(require_ok(device.info<CL_DEVICE_NAME>()).empty());
    CHECK(require_ok(device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>()).empty());
    CHECK(require_ok(device.info<CL_DEVICE_MAX_COMPUTE_UNITS>()) == 8);
    CHECK_FALSE(clx::context::create(device.platform(), CL_DEVICE_TYPE_GPU));
}

TEST_CASE("platforms: zero-size query results after context creation") {
    const fake::fixture driver;
    fake::context_fixture f;
    REQUIRE(driver->set_platforms("gpu+zero_sizes"));
    CHECK(require_ok(f.program.info<CL_PROGRAM_BINARIES>()).empty());
    CHECK_FALSE(clx::kernel::create(f.program, "misspelt"));
    CHECK_FALSE(clx::program::build(f.context, "#error no"));
    const test::temporary_directory directory;
    CHECK_FALSE(f.program.save(directory / "program"));
    auto scale = require_ok(clx::kernel::create(f.program, "scale"));
    CHECK(scale.is_checked()); // a signature is read without a query for its size
    expect_error(scale.launch(f.queue, 64, f.a, 2.0F), CL_INVALID_PROGRAM_EXECUTABLE, {"Fake GPU A0"});
}

TEST_CASE("platforms: size_t array has the host's width") {
    const fake::fixture driver;
    const std::vector<std::size_t> expected{fake::max_group_size, fake::max_group_size, 64};
    CHECK(require_ok(require_ok(clx::default_device()).info<CL_DEVICE_MAX_WORK_ITEM_SIZES>()) == expected);
}

TEST_CASE("platforms: per-platform extension functions") {
    const fake::fixture driver("cpu,gpu");
    using function = cl_uint(CL_API_CALL*)();
    const auto platforms = require_ok(clx::platforms());
    for (const cl_uint index : {1U, 0U, 1U})
        CHECK(require_ok(platforms[index].extension_function<function>(fake::extension_function))() == index);
    expect_error(platforms[0].extension_function<function>("clAbsentFAKE"), clx::errc::missing_function,
                 {"clAbsentFAKE", "Fake Platform A"});
}

} // namespace platforms_test
