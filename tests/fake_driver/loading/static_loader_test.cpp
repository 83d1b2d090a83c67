// The program's strong C symbols override those of <clx/extras/debug.hpp>, which then sees no call.
#include "support.hpp"

#include <clx/clx.hpp>

TEST_CASE("layer: a queue under CLX_CHECK fails if the header cannot intercept") {
    const auto context = test::require_ok(clx::context::create());
    test::expect_error(clx::queue::create(context), CL_INVALID_OPERATION, {"CLX_CHECK", "clx-check"});
}
