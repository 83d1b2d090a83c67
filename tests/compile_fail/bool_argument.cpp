// first error: a kernel cannot take a bool; pass a cl_int
#include <clx/clx.hpp>

clx::result<void> bool_argument(clx::kernel& kernel) {
#ifdef CLX_TEST_VALID
    return kernel.set_arg(0, 1);
#else
    return kernel.set_arg(0, true);
#endif
}
