// Unified shared memory, under conditions that real drivers cannot produce.
#include "context_fixture.hpp"

#include <clx/extras/usm.hpp>

namespace usm_test {

using floats = clx::usm<float>;

TEST_CASE("usm: free waits for commands and launches") {
    const fake::fixture driver("gpu+usm");
    fake::context_fixture f;
    test::require_ok(test::require_ok(floats::create(f.context, f.count, clx::usm_kind::host)).fill(f.queue, 1));
    CHECK(driver->get_in_flight_count() == 0);
    test::require_ok(f.add.launch(
        f.queue, f.count, test::require_ok(floats::create(f.context, f.count, clx::usm_kind::device)), f.b, f.c, 1U));
    CHECK(driver->get_in_flight_count() == 0);
    CHECK(driver->get_call_count("clSetKernelArgMemPointerINTEL") == 1);
    CHECK(driver->get_call_count("clMemFreeINTEL") == 2);
}

TEST_CASE("usm: failed map writes nothing back") {
    const fake::fixture driver("gpu+usm");
    const fake::context_fixture f;
    const floats memory = test::require_ok(floats::create(f.context, f.count, clx::usm_kind::device));
    test::require_ok(memory.write(f.queue, f.host));
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    CHECK_FALSE(memory.map(f.queue).has_value());
    CHECK(test::require_ok(memory.read(f.queue)) == f.host);
}

TEST_CASE("usm: unsupported kind") {
    const fake::fixture driver("gpu+usm+two_devices");
    const std::vector<clx::device> devices = test::require_ok(clx::devices());
    const clx::context context = test::require_ok(clx::context::create(devices));
    CHECK(floats::create(context, 4, clx::usm_kind::shared).has_value());
    test::expect_error(floats::create(context, devices[1], 4, clx::usm_kind::shared), CL_INVALID_OPERATION,
                       {"A1", "'shared'"});
    test::expect_error(
        floats::create(test::require_ok(clx::context::create(devices[0])), devices[1], 4, clx::usm_kind::device),
        CL_INVALID_DEVICE);
}

} // namespace usm_test
