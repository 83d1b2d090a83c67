// first error: the kernel cannot be const; remove const
#include <clx/clx.hpp>

clx::result<void> const_kernel(const clx::kernel& kernel, const clx::queue& queue) {
#ifdef CLX_TEST_VALID
    return kernel.clone().value().launch(queue, 1);
#else
    return kernel.launch(queue, 1);
#endif
}
