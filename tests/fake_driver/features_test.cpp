// Unsupported features, and features that no tested real driver has.
#include "optional_features.hpp"

namespace features_test {

using test::expect_error;
using test::require_ok;

void check_never_called(const fake::fixture& driver, const fake::optional_feature& feature, fake::context_fixture& f) {
    const std::size_t call_count = driver->get_call_count(feature.function);
    fake::check_unsupported(feature, f,
                            feature.name == std::string_view("out-of-order") ? CL_INVALID_QUEUE_PROPERTIES
                                                                             : CL_INVALID_OPERATION,
                            feature.name);
    CHECK(driver->get_call_count(feature.function) == call_count);
}

TEST_CASE("features: newer features are rejected on OpenCL 1.2") {
    const fake::fixture driver("gpu+opencl_1_2");
    fake::context_fixture f;
    for (const fake::optional_feature& feature : fake::optional_features)
        if (feature.min_version > 120) check_never_called(driver, feature, f);
}

TEST_CASE("features: unsupported optional features are rejected on OpenCL 3.0") {
    const fake::fixture driver("gpu+minimal");
    fake::context_fixture f;
    for (const fake::optional_feature& feature : fake::optional_features)
        if (feature.is_optional) check_never_called(driver, feature, f);
}

TEST_CASE("features: missing_function above the target version") {
    const fake::fixture driver;
    fake::context_fixture f;
    for (const fake::optional_feature& feature : fake::optional_features) {
        if (feature.min_version > CL_TARGET_OPENCL_VERSION) {
            fake::check_unsupported(feature, f, clx::errc::missing_function, feature.function);
        } else {
            driver->reset();
            require_ok(feature.use(f));
            CHECK(driver->get_call_count(feature.function) != 0);
        }
    }
}

TEST_CASE("features: OpenCL 1.2 subset on a 1.2 platform") {
    const fake::fixture driver("gpu+opencl_1_2");
    fake::context_fixture f;
    for (const fake::optional_feature& feature : fake::optional_features)
        if (feature.min_version == 120) require_ok(feature.use(f));
    clx::event event;
    require_ok(require_ok(f.add.clone()).launch(f.queue, 64, f.a, f.b, f.c, 64U));
    require_ok(f.add.launch(f.queue.signal(event), 0, f.a, f.b, f.c, 0U));
    require_ok(event.wait());
    CHECK(driver->get_launch_count() == 1);
    CHECK(require_ok(f.a.read(f.queue)) == f.host);
    constexpr cl_uint numeric_version_query = 0x105E;
    expect_error(f.device.info<numeric_version_query>(), CL_INVALID_VALUE, {"CL_DEVICE_NUMERIC_VERSION", "3.0"});
}

TEST_CASE("features: built-in kernel launches are not split") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto program = require_ok(clx::program::from_built_in(f.context, "fake_copy;fake_scale"));
    CHECK(require_ok(clx::kernel::create_all(program)).size() == 2);
    auto scale = require_ok(clx::kernel::create(program, "fake_scale"));
    CHECK(require_ok(scale.info<CL_KERNEL_GLOBAL_WORK_SIZE>(f.device))[0] == 65536);
    require_ok(scale.launch(f.queue, 65521, f.a, 2.0F));
    CHECK(driver->get_launch_count() == 1);
    CHECK(driver->get_launch(0).global[0] == 65521);
    expect_error(clx::program::from_built_in(f.context, "absent"), CL_INVALID_VALUE, {"absent", "fake_copy"});
}

TEST_CASE("features: device and host timers") {
    SKIP_BELOW_TARGET(210);
    const fake::fixture driver;
    const auto device = require_ok(clx::default_device());
    const clx::timestamps timestamps = require_ok(device.timestamps());
    CHECK(timestamps.device_ns - timestamps.host_ns == 1'000'000'000);
    CHECK(require_ok(device.host_time_ns()) == timestamps.host_ns + 1);
}

TEST_CASE("features: on-device queue as default and as argument") {
    SKIP_BELOW_TARGET(210);
    constexpr cl_uint size_query = 0x1094;
    constexpr cl_uint default_queue_query = 0x1095;
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto device_queue = require_ok(clx::device_queue::create(f.context, f.device, 0, 4096));
    CHECK(require_ok(device_queue.info<size_query>()) == 4096);
    require_ok(device_queue.make_default());
    CHECK(require_ok(f.queue.info<default_queue_query>()) == device_queue.get());
    auto spawn = require_ok(clx::kernel::create(f.program, "spawn"));
    CHECK(spawn.launch(f.queue, 1, device_queue));
    CHECK_FALSE(spawn.launch(f.queue, 1, f.a));
    CHECK_FALSE(clx::device_queue::retain(f.queue.get()));
}

TEST_CASE("features: context error and destructor callbacks") {
    SKIP_BELOW_TARGET(300);
    const fake::fixture driver;
    std::string messages;
    auto context = require_ok(clx::context::create({require_ok(clx::default_device())}, {},
                                                   [&](std::string_view message) { messages += message; }));
    require_ok(context.on_destroy([&] { messages += ", destroyed"; }));
    driver->notify_context(context.get(), "overheated");
    context = {};
    CHECK(messages == "overheated, destroyed");
}

TEST_CASE("features: build error has each device's log") {
    const fake::fixture driver("gpu+two_devices");
    const auto context = require_ok(clx::context::create(require_ok(clx::devices())));
    expect_error(clx::program::build(context, "\n#error injected\n"), CL_BUILD_PROGRAM_FAILURE,
                 {"Fake GPU A0", "Fake GPU A1", "injected"});
}

} // namespace features_test
