// first error: cannot be shared; use clone
#include <clx/clx.hpp>

void shared_kernel(const clx::kernel& kernel) {
#ifdef CLX_TEST_VALID
    kernel.clone().value();
#else
    kernel.share();
#endif
}
