// A process in which there is no driver, or no OpenCL library at all.
#include "support.hpp"

#include <clx/clx.hpp>

namespace no_driver_test {

TEST_CASE("loading: no driver") {
    constexpr cl_int platform_not_found = -1001;
    CHECK(test::require_ok(clx::platforms()).empty());
    CHECK(test::require_ok(clx::devices()).empty());
    test::expect_error(clx::default_device(), platform_not_found, {"no OpenCL driver", "pocl-opencl-icd"});
    test::expect_error(clx::find_device("gpu"), platform_not_found, {"pocl-opencl-icd"});
    test::expect_error(clx::context::create(), platform_not_found, {"pocl-opencl-icd"});
}

} // namespace no_driver_test
