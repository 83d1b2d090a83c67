// Run-time loading of a library that exports only the functions of OpenCL 1.2, with an OpenCL 3.0 device.
#include "../optional_features.hpp"

namespace old_library_test {

TEST_CASE("loading: OpenCL 1.2 library reports missing functions") {
    const fake::fixture driver;
    fake::context_fixture f;
    CHECK(f.add.launch(f.queue, 64, f.a, f.b, f.c, 64U));
    CHECK(driver->get_launch_count() == 1);
    for (const fake::optional_feature& feature : fake::optional_features) {
        if (feature.min_version == 120)
            test::require_ok(feature.use(f));
        else
            fake::check_unsupported(feature, f, clx::errc::missing_function, feature.function);
    }
}

} // namespace old_library_test
