// Memory that is misaligned for a kernel's parameter is rejected.
#include "device.hpp"

#include <array>

namespace alignment_test {

using test::require_ok;

inline constexpr const char* increment = "kernel void k(global float8* x) { x[get_global_id(0)] += 1; }";

TEST_CASE("alignment: borrowed memory") {
    alignas(128) std::array<float, 24> host{};
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(increment, "k");
    const auto aligned = require_ok(clx::buffer<float>::create_borrowed(test::get_context(), {host.data(), 8}));
    const auto misaligned = require_ok(clx::buffer<float>::create_borrowed(test::get_context(), {host.data() + 12, 8}));
    const auto adopted = require_ok(clx::buffer<float>::retain(misaligned.get()));
    require_ok(kernel.launch(queue, 1, aligned));
    test::expect_error(kernel.launch(queue, 1, misaligned), CL_INVALID_ARG_VALUE,
                       {"'global float8*'", "alignment", "32 bytes", " 16"});
    test::expect_error(kernel.launch(queue, 1, adopted), CL_INVALID_ARG_VALUE, {"alignment"});
    CHECK(require_ok(aligned.read_one(queue, 7)) == 1);
}

TEST_CASE("alignment: slices of SVM, and as<U>()") {
    const auto memory = clx::svm<float>::create(test::get_context(), 24);
    SKIP_IF_UNSUPPORTED(memory);
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(increment, "k");
    require_ok(memory->fill(queue, 0.0F));
    require_ok(kernel.launch(queue, 1, require_ok(memory->slice(8, 8))));
    test::expect_error(kernel.launch(queue, 1, require_ok(memory->slice(1, 8))), CL_INVALID_ARG_VALUE,
                       {"aligned to 4"});

    const auto bits = require_ok(require_ok(memory->slice(8)).as<cl_uint>());
    CHECK(bits.size() == 16);
    CHECK(require_ok(bits.read_one(queue, 0)) == 0x3F800000);
    test::expect_error(require_ok(memory->slice(0, 3)).as<cl_long>(), CL_INVALID_BUFFER_SIZE, {"12 bytes"});
    test::expect_error(require_ok(require_ok(memory->as<cl_uchar>()).slice(1, 4)).as<float>(), CL_INVALID_VALUE,
                       {"alignment"});
    test::expect_error(clx::svm<float>().as<int>(), CL_INVALID_MEM_OBJECT);
}

} // namespace alignment_test
