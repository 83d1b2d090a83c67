// The memory that clx::tune saves, and its behaviour if a copy cannot be allocated.
#include "context_fixture.hpp"

#include <clx/extras/tune.hpp>

namespace fake_tune_test {

using test::require_ok;

clx::result<clx::tuning> tune_add(fake::context_fixture& f, const clx::buffer<float>& output,
                                  bool restore_memory = true) {
    const auto launch = [&](const clx::submission& submission, clx::kernel& kernel, const clx::ndrange& range) {
        return kernel.launch(submission.forward(), range, f.a, f.b, output, 64U);
    };
    return clx::tune(f.queue, f.add, clx::ndrange(64).local(8), launch,
                     {.repeats = 3, .restore_memory = restore_memory});
}

TEST_CASE("tune: saves writable arguments once") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto read_only = require_ok(clx::buffer<float>::create(f.context, f.host, CL_MEM_READ_ONLY));
    driver->reset();
    require_ok(tune_add(f, read_only));
    CHECK(driver->get_call_count("clEnqueueCopyBuffer") == 0);
    require_ok(tune_add(f, f.c));
    CHECK(driver->get_call_count("clCreateBuffer") == 1);
    CHECK(driver->get_call_count("clEnqueueCopyBuffer") == 1 + 4);
}

TEST_CASE("tune: no launch if memory cannot be saved") {
    const fake::fixture driver;
    fake::context_fixture f;
    const auto output = require_ok(clx::buffer<float>::create(f.context, 200'000));
    driver->limit_memory(1 << 20);
    test::expect_error(tune_add(f, output), CL_MEM_OBJECT_ALLOCATION_FAILURE, {"restore_memory"});
    CHECK(driver->get_launch_count() == 0);
    require_ok(tune_add(f, output, false));
    CHECK(driver->get_launch_count() == 4);
}

} // namespace fake_tune_test
