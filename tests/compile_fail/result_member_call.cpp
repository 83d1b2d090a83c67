// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/clx.hpp>

clx::result<void> result_member_call(const clx::program& program, const clx::queue& queue) {
    auto kernel = clx::kernel::create(program, "idle");
#ifdef CLX_TEST_VALID
    return kernel.value().launch(queue, 4);
#else
    return kernel.launch(queue, 4);
#endif
}
