// first error: first argument is a clx::queue; pass one
#include <clx/clx.hpp>

clx::result<void> missing_queue(clx::kernel& kernel, const clx::queue& queue, const clx::buffer<float>& data) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, data);
#else
    return kernel.launch(queue.get(), 4, data);
#endif
}
