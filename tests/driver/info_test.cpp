#include "device.hpp"

#include <algorithm>
#include <array>

namespace info_test {

#define QUERY(name, value, ...) static_assert((name) == (value) && std::is_same_v<clx::info_type<name>, __VA_ARGS__>);
#include "data/queries.inc"
#undef QUERY

/// Returns the names of the queries that succeed on `object`. A failing query must be named in its error, which must
/// not be a size mismatch.
template <class Object>
std::vector<std::string> list_supported_queries(const Object& object) {
    std::vector<std::string> names;
    object.for_each_info([&](std::string_view name, const auto& query_result) {
        if (query_result.has_value()) return static_cast<void>(names.emplace_back(name));
        const std::string message = query_result.error().message();
        INFO(message);
        CHECK(message.find(name) != std::string::npos);
        CHECK(message.find("does not fit") == std::string::npos);
    });
    return names;
}

TEST_CASE("info: OpenCL 1.2 queries of every object") {
    const clx::queue queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    const clx::program program = test::build_program("kernel void k(global int* a) { a[0] = 1; }");
    const auto data = test::create_buffer<int>({1, 2, 3});
    clx::event done;
    test::require_ok(data.fill(queue.signal(done), 0));
    test::require_ok(done.wait());
    CHECK(list_supported_queries(test::get_device().platform()).size() >= 5);
    CHECK(list_supported_queries(test::get_device()).size() >= 70);
    CHECK(list_supported_queries(test::get_context()).size() == 4);
    CHECK(list_supported_queries(queue).size() >= 4);
    CHECK(list_supported_queries(data).size() >= 9);
    CHECK(list_supported_queries(program).size() >= 8);
    CHECK(list_supported_queries(test::require_ok(clx::kernel::create(program, "k"))).size() >= 5);
    CHECK(list_supported_queries(done).size() >= 9);
}

TEST_CASE("info: string and list results") {
    const clx::device& device = test::get_device();
    const std::string name = test::require_ok(device.info<CL_DEVICE_NAME>());
    CHECK_FALSE(name.empty());
    CHECK(name.find('\0') == std::string::npos);
    CHECK(test::require_ok(device.info<std::string>(CL_DEVICE_NAME)) == name);
    const auto sizes = test::require_ok(device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>());
    CHECK(sizes.size() == test::require_ok(device.info<CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS>()));
    CHECK(test::require_ok(device.info<std::array<size_t, 3>>(CL_DEVICE_MAX_WORK_ITEM_SIZES))[2] == sizes[2]);
    CHECK(test::require_ok(device.info<bool>(CL_DEVICE_AVAILABLE)));
    CHECK(test::require_ok(device.info<cl_bool>(CL_DEVICE_AVAILABLE)) == CL_TRUE);
    CHECK(test::require_ok(test::get_context().info<CL_CONTEXT_DEVICES>()) == std::vector{device.get()});
}

TEST_CASE("info: type mismatch is an error") {
    const clx::device& device = test::get_device();
    test::expect_error(device.info<cl_ulong>(CL_DEVICE_MAX_COMPUTE_UNITS), CL_INVALID_VALUE,
                       {"CL_DEVICE_MAX_COMPUTE_UNITS", "cl_uint", "8 bytes"});
    test::expect_error(device.info<float>(CL_DEVICE_MAX_COMPUTE_UNITS), CL_INVALID_VALUE, {"floating-point"});
    test::expect_error(device.info<std::string>(CL_DEVICE_MAX_COMPUTE_UNITS), CL_INVALID_VALUE, {"a string"});
    test::expect_error(device.info<cl_ulong>(CL_DEVICE_NAME), CL_INVALID_VALUE, {"std::string"});
    test::expect_error(device.info<std::vector<cl_ushort>>(CL_DEVICE_MAX_WORK_ITEM_SIZES), CL_INVALID_VALUE,
                       {"a list"});
    test::expect_error(device.info<std::array<size_t, 2>>(CL_DEVICE_MAX_WORK_ITEM_SIZES), CL_INVALID_VALUE,
                       {"does not fit"});
    test::expect_error(device.info<std::array<size_t, 4>>(CL_DEVICE_MAX_WORK_ITEM_SIZES), CL_INVALID_VALUE,
                       {"does not fit"});
    test::expect_error(device.info<std::string>(CL_PLATFORM_NAME), CL_INVALID_VALUE,
                       {"of a platform, not of a device"});
    test::expect_error(device.info<cl_uint>(0x7FFF), CL_INVALID_VALUE, {"0x7FFF", "does not support"});
    test::expect_error(device.info<std::vector<std::string>>(0x7FFF), CL_INVALID_VALUE, {"list of lists"});
    test::expect_error(clx::device().info<CL_DEVICE_NAME>(), CL_INVALID_DEVICE, {"device is empty"});
}

TEST_CASE("info: extension query size check") {
    constexpr cl_uint half_config = 0x1033; // CL_DEVICE_HALF_FP_CONFIG
    SKIP_UNLESS(test::get_device().info<cl_bitfield>(half_config),
                "the driver does not support CL_DEVICE_HALF_FP_CONFIG");
    test::expect_error(test::get_device().info<cl_uint>(half_config), CL_INVALID_VALUE, {"8 bytes", "4-byte"});
    test::expect_error(test::get_device().info<cl_ulong2>(half_config), CL_INVALID_VALUE, {"8 bytes", "16-byte"});
}

TEST_CASE("info: SPIR-V string lists of OpenCL 3.1") {
    constexpr cl_uint instruction_sets = 0x12B9; // CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS
    const auto names = test::get_device().info<instruction_sets>();
    SKIP_UNLESS(names, names.error().explanation());
    CHECK(std::count(names->begin(), names->end(), "OpenCL.std") == 1);
}

TEST_CASE("info: queries with a device or argument index") {
    const clx::device& device = test::get_device();
    const clx::program program = test::build_program(
        "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k(global int* data, uint n) {}", "-DX=1");
    const clx::kernel kernel = test::require_ok(clx::kernel::create(program, "k"));
    CHECK(test::require_ok(program.info<CL_PROGRAM_BUILD_STATUS>(device)) == CL_BUILD_SUCCESS);
    CHECK(test::require_ok(program.info<std::string>(CL_PROGRAM_BUILD_OPTIONS, device)).find("-DX=1") !=
          std::string::npos);
    CHECK(test::require_ok(kernel.info<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device)) == std::array<size_t, 3>{4, 2, 1});
    CHECK(test::require_ok(kernel.info<size_t>(CL_KERNEL_WORK_GROUP_SIZE, device)) >= 8);
    CHECK(test::require_ok(kernel.info<CL_KERNEL_ARG_NAME>(0)) == "data");
    CHECK(test::require_ok(kernel.info<std::string>(CL_KERNEL_ARG_TYPE_NAME, 1)) == "uint");
    CHECK(test::require_ok(kernel.info<CL_KERNEL_PROGRAM>()) == program.get());
    test::expect_error(kernel.info<CL_KERNEL_ARG_NAME>(2), CL_INVALID_ARG_INDEX, {"no argument 2"});
    test::expect_error(kernel.info<size_t>(CL_KERNEL_WORK_GROUP_SIZE), CL_INVALID_VALUE, {"kernel on a device"});
    test::expect_error(kernel.info<CL_KERNEL_WORK_GROUP_SIZE>(clx::device()), CL_INVALID_DEVICE, {"empty"});
    test::expect_error(program.info<CL_PROGRAM_BUILD_LOG>(clx::device()), CL_INVALID_DEVICE, {"empty"});
}

TEST_CASE("info: sub-group queries with input") {
    constexpr cl_uint size_for_range = 0x2033;  // CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE
    constexpr cl_uint count_for_range = 0x2034; // CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE
    constexpr cl_uint local_for_count = 0x11B8; // CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT
    const clx::kernel kernel = test::create_kernel("kernel void k(global int* a) { a[get_global_id(0)] = 1; }", "k");
    const auto size = kernel.info<size_for_range>(test::get_device(), {64});
    SKIP_IF_UNSUPPORTED(size);
    const size_t count = test::require_ok(kernel.info<size_t>(count_for_range, test::get_device(), {64}));
    CHECK(count == (64 + test::require_ok(size) - 1) / test::require_ok(size));
    const auto local = test::require_ok(kernel.info<local_for_count>(test::get_device(), {1}));
    CHECK(local.size() == 3);
    CHECK(local[0] >= 1);
}

} // namespace info_test
