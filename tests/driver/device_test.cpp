#include "device.hpp"

#include <clx/detail/base/environment.hpp>

#include <algorithm>
#include <cctype>

namespace device_test {

TEST_CASE("device: device lists are consistent") {
    std::vector<clx::device> by_platform;
    for (const clx::platform& platform : test::require_ok(clx::platforms()))
        for (const clx::device& device : platform.devices().value_or({})) {
            CHECK((device.platform() == platform));
            by_platform.push_back(device);
        }
    CHECK((by_platform == test::require_ok(clx::devices())));
    CHECK(std::count(by_platform.begin(), by_platform.end(), test::get_device()) == 1);
    test::expect_error(clx::platform().devices(), CL_INVALID_PLATFORM, {"empty"});
}

TEST_CASE("device: default_device prefers a GPU") {
    SKIP_UNLESS(*clx::detail::get_environment_variable("CLX_DEVICE") == '\0', "CLX_DEVICE is set");
    SKIP_UNLESS(!test::require_ok(clx::devices(CL_DEVICE_TYPE_GPU)).empty(), "there is no GPU");
    CHECK((test::require_ok(test::require_ok(clx::default_device()).info<CL_DEVICE_TYPE>()) & CL_DEVICE_TYPE_GPU) != 0);
}

TEST_CASE("device: find_device by type, index and name") {
    const clx::device& device = test::get_device();
    std::string name = test::require_ok(device.info<CL_DEVICE_NAME>());
    for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    CHECK((test::require_ok(clx::find_device(name.substr(1))) == device));
    CHECK(
        (test::require_ok(clx::find_device(test::require_ok(device.platform().info<CL_PLATFORM_NAME>()))).platform() ==
         device.platform()));
    const cl_device_type type = test::require_ok(device.info<CL_DEVICE_TYPE>());
    const clx::device same_type =
        test::require_ok(clx::find_device((type & CL_DEVICE_TYPE_GPU) != 0 ? " GPU " : "Cpu"));
    CHECK((test::require_ok(same_type.info<CL_DEVICE_TYPE>()) & type) != 0);

    const auto platforms = test::require_ok(clx::platforms());
    const auto index = std::find(platforms.begin(), platforms.end(), device.platform()) - platforms.begin();
    CHECK((test::require_ok(clx::find_device(std::to_string(index) + ":0")) ==
           test::require_ok(device.platform().devices())[0]));

    const std::string device_name = test::require_ok(device.info<CL_DEVICE_NAME>());
    test::expect_error(clx::find_device("abacus"), CL_DEVICE_NOT_FOUND, {"'abacus'", device_name, ":0 "});
    for (const char digit : std::string_view("0123456789"))
        test::expect_error(clx::find_device(std::string(1, digit)), CL_DEVICE_NOT_FOUND,
                           {"platform:device", device_name});
    test::expect_error(clx::find_device("99:0"), CL_DEVICE_NOT_FOUND, {"'99:0'", device_name});
}

TEST_CASE("device: has_extension, version and adoption") {
    const clx::device& device = test::get_device();
    CHECK(device.has_extension("cl_khr_byte_addressable_store"));
    CHECK_FALSE(device.has_extension("cl_khr_byte"));
    CHECK_FALSE(device.has_extension("khr_byte_addressable_store"));
    CHECK_FALSE(device.has_extension(""));
    CHECK(device.supports_fp16() == device.has_extension("cl_khr_fp16"));
    CHECK(device.supports_fp64() == (device.info<CL_DEVICE_DOUBLE_FP_CONFIG>().value_or(0U) != 0));
    const clx::version version = device.version();
    CHECK((version >= clx::version{1, 2}));
    CHECK((clx::version{2, 2} < clx::version{3, 0}));
    CHECK(test::require_ok(device.info<CL_DEVICE_VERSION>())
              .starts_with("OpenCL " + std::to_string(version.major) + "." + std::to_string(version.minor)));
    CHECK_FALSE(clx::device().supports_fp64());
    CHECK((clx::device().version() == clx::version{}));
    CHECK((test::require_ok(clx::device::retain(device.get())) == device));
    CHECK((test::require_ok(clx::device::adopt(device.get())) == device));
    test::expect_error(clx::device::retain(nullptr), CL_INVALID_DEVICE, {"null"});
}

TEST_CASE("device: sub-device launch and lifetime") {
    auto sub_devices = test::get_device().partition({CL_DEVICE_PARTITION_EQUALLY, 1});
    SKIP_IF_UNSUPPORTED(sub_devices);
    SKIP_UNLESS(test::require_ok(test::get_device().info<CL_DEVICE_PARTITION_MAX_SUB_DEVICES>()) > 1,
                "the device has one compute unit");
    CHECK(test::require_ok(sub_devices).size() ==
          test::require_ok(test::get_device().info<CL_DEVICE_MAX_COMPUTE_UNITS>()));
    CHECK(test::require_ok(sub_devices->back().info<CL_DEVICE_PARENT_DEVICE>()) == test::get_device().get());
    const clx::context context = test::require_ok(clx::context::create(*sub_devices));
    sub_devices->clear();

    clx::kernel kernel = test::require_ok(clx::kernel::create(
        test::require_ok(clx::program::build(context, "kernel void k(global int* a) { a[get_global_id(0)] += 1; }")),
        "k"));
    const auto data = test::require_ok(clx::buffer<int>::create(context, std::vector<int>(8)));
    int expected = 0;
    for (const clx::device& sub_device : context.devices()) {
        const clx::queue queue = test::require_ok(clx::queue::create(context, sub_device));
        CHECK(test::require_ok(queue.device().info<CL_DEVICE_MAX_COMPUTE_UNITS>()) == 1);
        test::require_ok(kernel.launch(queue, 8, data));
        CHECK(test::require_ok(data.read(queue)) == std::vector<int>(8, ++expected));
    }
    const auto oversized = test::get_device().partition({CL_DEVICE_PARTITION_BY_COUNTS, 100000});
    REQUIRE_FALSE(oversized.has_value());
    test::expect_error(oversized, oversized.error().code(), {"compute units", "CL_DEVICE_PARTITION_PROPERTIES"});
}

TEST_CASE("device: timers are monotonic") {
    const auto before = test::get_device().host_time_ns();
    SKIP_IF_UNSUPPORTED(before);
    const clx::timestamps now = test::require_ok(test::get_device().timestamps());
    CHECK(now.device_ns != 0);
    CHECK(now.host_ns >= test::require_ok(before));
}

TEST_CASE("platform: extension_function and unload_compiler") {
    const clx::platform platform = test::get_device().platform();
    using list_function = cl_int(CL_API_CALL*)(cl_uint, cl_platform_id*, cl_uint*);
    test::expect_error(platform.extension_function<list_function>("clNoSuchFunctionXYZ"), clx::errc::missing_function,
                       {"clNoSuchFunctionXYZ", test::require_ok(platform.info<CL_PLATFORM_NAME>())});
    const auto unloaded = platform.unload_compiler();
    CHECK((unloaded.has_value() || unloaded.error().message().find("clUnloadPlatformCompiler") != std::string::npos));
    CHECK(test::build_program("kernel void k(global int* a) {}"));
    const auto list = platform.extension_function<list_function>("clIcdGetPlatformIDsKHR");
    SKIP_UNLESS(list, "the driver is not behind an ICD loader");
    cl_uint count = 0;
    CHECK((*list)(0, nullptr, &count) == CL_SUCCESS);
    CHECK(count >= 1);
}

} // namespace device_test
