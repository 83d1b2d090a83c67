// Tests that the fake driver detects the faults whose absence the other tests assert.
#include "context_fixture.hpp"

namespace driver_test {

namespace api = clx::detail::api;
using test::require_ok;

bool consume_fault(const fake::fixture& driver, std::string_view expected) {
    const bool is_reported = std::string_view(driver->get_faults()).find(expected) != std::string_view::npos;
    driver->reset();
    return is_reported;
}

TEST_CASE("fake_driver: double release and use after release") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const cl_mem buffer = require_ok(clx::buffer<float>::create(f.context, 64)).detach();
    const cl_buffer_region region{0, 8};
    cl_int code = CL_SUCCESS;
    const cl_mem sub_buffer = api::clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    CHECK(api::clReleaseMemObject(buffer) == CL_SUCCESS);
    CHECK(api::clReleaseMemObject(buffer) == CL_INVALID_MEM_OBJECT);
    CHECK(consume_fault(driver, "double release"));

    CHECK(api::clReleaseMemObject(sub_buffer) == CL_SUCCESS);
    CHECK(api::clRetainMemObject(buffer) == CL_INVALID_MEM_OBJECT);
    CHECK(consume_fault(driver, "use after release"));
}

TEST_CASE("fake_driver: host memory freed in flight") {
    const fake::fixture driver;
    const fake::context_fixture f;
    {
        const std::vector<float> temporary(f.count);
        require_ok(f.a.write_borrowed(f.queue, temporary));
    }
    CHECK(consume_fault(driver, "memory freed"));
}

TEST_CASE("fake_driver: unflushed dependency, and failure hidden from a blocking read") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    clx::event failed_event;
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    require_ok(clx::marker(other_queue.signal(failed_event)));
    const cl_event raw_event = failed_event.get();
    float value = 0;
    CHECK(api::clEnqueueReadBuffer(f.queue.get(), f.a.get(), CL_TRUE, 0, sizeof value, &value, 1, &raw_event,
                                   nullptr) == CL_SUCCESS);
    CHECK(value == 0);
    CHECK(consume_fault(driver, "unflushed queue"));
}

TEST_CASE("fake_driver: newer function on an OpenCL 1.2 platform") {
    SKIP_BELOW_TARGET(200);
    const fake::fixture driver("gpu+opencl_1_2");
    const fake::context_fixture f;
    CHECK(api::clSVMAlloc(f.context.get(), 0, 16, 0) == nullptr);
    CHECK(consume_fault(driver, "OpenCL 1.2"));
}

} // namespace driver_test
