// first error: must be trivially copyable; put a container's data in a clx::buffer
#include <clx/clx.hpp>

clx::result<void> vector_argument(clx::kernel& kernel, const clx::queue& queue, const std::vector<float>& host) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 1, host[0]);
#else
    return kernel.launch(queue, 1, host);
#endif
}
