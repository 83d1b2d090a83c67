// Fails every OpenCL call and host allocation under CLX_CHECK and CLX_TRACE in turn. An internal failure must be
// returned or appear in the summary, the kernel's arguments must be restored, and nothing may leak.
#include "../../debug/scoped_session.hpp"
#include "../context_fixture.hpp"
#include "../host_memory.hpp"

#include <algorithm>
#include <cstring>

namespace sweep::debug {

constexpr cl_int injected_code = -9876;

constexpr std::string_view kernels = R"(
kernel void repeated(global const float* a, global float* c) { c[0] = a[0]; }
kernel void once(global const float* a, global float* c) { printf("%f", c[0] = a[0]); }
kernel void spinning(global const float* a, volatile global float* c) { while (c[0] == a[0]) {} }
kernel void fake_fault(global const float* a, global float* c) { c[0] = a[0]; }
)";

/// Calls whose failure need not be reported. The command must then succeed.
struct tolerance {
    std::string_view function;
    std::string_view reason;
};
constexpr tolerance tolerated[] = {
    {"new", "a sort works without its temporary buffer, and a message without a file name"},
    {"clGetEventInfo", "a failed event query is retried, or the event counts as ended"},
    {"clFlush", "a poll is repeated"},
    {"clGetKernelArgInfo", "a pointer that is not known to be const is compared like any other"},
    {"clGetDeviceInfo", "a device before OpenCL 2.0 refuses the query about program-scope variables too"},
    {"clGetKernelInfo", "the program is queried only for its count of variables"},
    {"clGetKernelWorkGroupInfo", "a limit that cannot be queried is left to the driver"},
    {"clGetProgramBuildInfo", "without the driver's size of variables, the source analysis decides"},
    {"clFinish", "the wait at the end of a shadow execution has no pending commands"},
    {"clWaitForEvents", "a wait that fails once is repeated"}};
constexpr tolerance tolerated_by_trace[] = {{"new", "the trace ends, and reports that it has lost commands"},
                                            {"clGetEventInfo", "a command whose status query fails counts as ended"},
                                            {"clGetEventProfilingInfo", "the command is written without timestamps"},
                                            {"clGetKernelInfo", "the launch is written without a name"},
                                            {"clRetainEvent", "the command is written without timestamps"}};

struct sweep_result {
    const char* failed = nullptr;
    cl_int code = CL_SUCCESS;
    cl_int code_afterwards = CL_SUCCESS;
    bool is_in_summary = false;
    bool has_own_buffers = false;
};

struct sweep_plan {
    const char* kernel;
    bool fails_allocation;
    /// With a path it is a trace, and no check.
    std::string trace{};
};

/// Whether the kernel's first argument is still this buffer, and the driver has seen no fault.
bool launches_with(const fake::fixture& driver, const fake::context_fixture& fixture, const clx::kernel& kernel,
                   cl_mem buffer) {
    if (*driver->get_faults() != '\0') return false;
    driver->reset();
    const clx::detail::layer::layer_scope unchecked;
    const std::size_t size = 1;
    const auto* const value = static_cast<const void*>(&buffer);
    // The second argument's buffer is gone.
    clx::detail::api::clSetKernelArg(kernel.get(), 1U, sizeof buffer, value);
    clx::detail::api::clEnqueueNDRangeKernel(fixture.queue.get(), kernel.get(), 1U, nullptr, &size, nullptr, 0U,
                                             nullptr, nullptr);
    return driver->get_launch_count() == 1 &&
           std::memcmp(driver->get_launch(0).arguments[0].bytes, value, sizeof buffer) == 0;
}

// No assertion here, since doctest allocates.
sweep_result run_with_failure(const fake::fixture& driver, const sweep_plan& plan, std::size_t call_index) {
    test::scoped_session layer_session({}, plan.trace, plan.trace.empty() ? "1" : "");
    sweep_result observed;
    {
        fake::context_fixture fixture;
        auto kernel = clx::kernel::create(clx::program::build(fixture.context, kernels).value(), plan.kernel).value();
        const auto operation = [&]() -> clx::result<void> {
            CLX_TRY_ASSIGN(const auto out, clx::buffer<float>::create(fixture.context, fixture.count));
            CLX_TRY(out.fill(fixture.queue, 1.0F, 0, 8));
            CLX_TRY(kernel.launch(fixture.queue, fixture.count, fixture.a, out));
            return fixture.queue.finish();
        };
        if (plan.fails_allocation)
            fake::host_memory::fail_allocation(call_index, false);
        else
            driver->fail_call(nullptr, call_index, injected_code);
        const clx::result<void> first = operation();
        observed.failed = fake::host_memory::has_failed() ? "new" : driver->get_failed_function();
        fake::host_memory::fail_allocation(0);
        driver->fail_call(nullptr, 0, CL_SUCCESS);
        observed.code = first ? CL_SUCCESS : first.error().code();
        observed.has_own_buffers = !first || launches_with(driver, fixture, kernel, fixture.a.get());
        const clx::result<void> second = operation();
        observed.code_afterwards = second ? CL_SUCCESS : second.error().code();
        driver->run_pending_commands();
    }
    const std::string output = layer_session.finish_and_read_output();
    observed.is_in_summary =
        output.find(plan.fails_allocation ? "CL_OUT_OF_HOST_MEMORY" : "(-9876)") != std::string::npos;
    return observed;
}

bool is_tolerated(const sweep_plan& plan, std::string_view function) {
    const auto matches = [&](const tolerance& item) { return item.function == function; };
    if (function.starts_with("clRelease")) return true;
    if (!plan.trace.empty()) return std::any_of(std::begin(tolerated_by_trace), std::end(tolerated_by_trace), matches);
    return std::any_of(std::begin(tolerated), std::end(tolerated), matches);
}

void sweep_all(const sweep_plan& plan) {
    const fake::fixture driver;
    std::size_t call_index = 1;
    for (;; ++call_index) {
        const std::size_t before = fake::host_memory::get_live_count();
        const sweep_result observed = run_with_failure(driver, plan, call_index);
        driver->run_pending_commands();
        const std::size_t leaked = fake::host_memory::get_live_count() - before;
        const std::string description = std::string(plan.kernel) + ": step " + std::to_string(call_index) + ", " +
                                        (observed.failed ? observed.failed : "nothing");
        INFO(description);
        if (observed.failed == nullptr)
            CHECK(observed.code == CL_SUCCESS);
        else if (observed.code != CL_SUCCESS)
            CHECK(observed.code == (plan.fails_allocation ? CL_OUT_OF_HOST_MEMORY : injected_code));
        else
            CHECK((observed.is_in_summary || is_tolerated(plan, observed.failed)));
        CHECK(observed.code_afterwards == CL_SUCCESS);
        CHECK(observed.has_own_buffers);
        CHECK(leaked == 0);
        CHECK(driver->get_object_count() == 0);
        CHECK(std::string(driver->get_faults()) == "");
        driver->reset();
        if (observed.failed == nullptr) break;
    }
    MESSAGE(std::string(plan.kernel), ": ", call_index - 1, " failures");
    CHECK(call_index > 4);
}

TEST_CASE("fault injection: CLX_CHECK") {
    for (const char* const kernel : {"repeated", "once", "spinning"})
        for (const bool fails_allocation : {false, true}) sweep_all({kernel, fails_allocation});
}

TEST_CASE("fault injection: CLX_TRACE") {
    const test::temporary_directory directory;
    for (const bool fails_allocation : {false, true})
        sweep_all({"repeated", fails_allocation, (directory / "run.json").string()});
}

TEST_CASE("CLX_CHECK: a launch that the driver rejects initializes nothing") {
    for (const char* const name : {"repeated", "once", "spinning"}) {
        INFO(std::string(name));
        const fake::fixture driver;
        const test::scoped_session layer_session;
        const fake::context_fixture fixture;
        auto kernel = clx::kernel::create(clx::program::build(fixture.context, kernels).value(), name).value();
        driver->fail_always("clEnqueueNDRangeKernel", CL_OUT_OF_RESOURCES);
        test::expect_error(kernel.launch(fixture.queue, fixture.count, fixture.a, fixture.c), CL_OUT_OF_RESOURCES);
        test::expect_error(fixture.c.read(fixture.queue), clx::errc::check_failed, {"[unwritten]"});
        test::require_ok(fixture.a.read(fixture.queue));
    }
}

TEST_CASE("shadow execution: device fault is attributed to the kernel") {
    const fake::fixture driver;
    const test::scoped_session layer_session;
    const fake::context_fixture fixture;
    auto kernel = test::require_ok(
        clx::kernel::create(test::require_ok(clx::program::build(fixture.context, kernels)), "fake_fault"));
    const auto fragments = {std::string_view("kernel 'fake_fault' failed on the device with CL_OUT_OF_RESOURCES")};
    test::expect_error(kernel.launch(fixture.queue, fixture.count, fixture.a, fixture.c), clx::errc::check_failed,
                       fragments);
    constexpr std::string_view runs_once =
        R"(kernel void fake_fault(global const float* a, global float* c) { printf("%f", c[0] = a[0]); })";
    kernel = test::require_ok(
        clx::kernel::create(test::require_ok(clx::program::build(fixture.context, runs_once)), "fake_fault"));
    test::expect_error(kernel.launch(fixture.queue, fixture.count, fixture.a, fixture.c), clx::errc::check_failed,
                       fragments);
}

} // namespace sweep::debug
