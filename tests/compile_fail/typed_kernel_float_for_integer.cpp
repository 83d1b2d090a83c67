// first error: floating-point does not convert to an integer; write a cast
#include <clx/clx.hpp>

clx::result<void> typed_kernel_float_for_integer(clx::typed_kernel<void(cl_int)>& kernel, const clx::queue& queue) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 1, 2L);
#else
    return kernel.launch(queue, 1, 0.5F);
#endif
}
