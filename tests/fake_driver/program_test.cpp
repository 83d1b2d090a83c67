// The driver calls that programs make.
#include "context_fixture.hpp"

namespace program_test {

using test::require_ok;

TEST_CASE("AMD: program devices and binaries are in context order") {
    const fake::fixture driver("gpu+amd+two_devices");
    const std::vector<clx::device> devices = require_ok(require_ok(clx::platforms())[0].devices());
    REQUIRE(devices.size() == 2);
    const clx::context context = require_ok(clx::context::create(devices));
    const clx::program built = require_ok(clx::program::build(context, "kernel void k(int n) {}"));
    CHECK(require_ok(built.info<CL_PROGRAM_DEVICES>()) == require_ok(context.info<CL_CONTEXT_DEVICES>()));
    const auto binaries = require_ok(built.info<CL_PROGRAM_BINARIES>());
    CHECK(require_ok(built.info<CL_PROGRAM_BINARY_SIZES>()) == std::vector{binaries[0].size(), binaries[1].size()});
    require_ok(clx::program::from_binaries(context, binaries));
    test::expect_error(clx::program::from_binaries(context, {binaries[1], binaries[0]}), CL_INVALID_BINARY);

    const test::temporary_directory directory;
    require_ok(built.save(directory / "saved"));
    require_ok(clx::program::load(context, directory / "saved"));
}

TEST_CASE("program: adopt rebuilds only without signatures") {
    const fake::fixture driver;
    const clx::context context = require_ok(clx::context::create());
    const char* source = "kernel void k(float x) {}";
    for (const bool has_signatures : {false, true}) {
        const cl_program raw =
            clx::detail::api::clCreateProgramWithSource(context.get(), 1U, &source, nullptr, nullptr);
        const char* const options = has_signatures ? "-cl-kernel-arg-info" : "";
        REQUIRE(clx::detail::api::clBuildProgram(raw, 0U, nullptr, options, nullptr, nullptr) == CL_SUCCESS);
        driver->reset();
        clx::kernel kernel = require_ok(clx::kernel::create(require_ok(clx::program::adopt(raw)), "k"));
        CHECK(driver->get_call_count("clBuildProgram") == (has_signatures ? 0 : 1));
        test::expect_error(kernel.set_arg(0, 1), CL_INVALID_ARG_VALUE, {"'x'", "float", "int"});
    }
}

} // namespace program_test
