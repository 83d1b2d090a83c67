// first error: cannot use a host pointer, array or span; put the data in a clx::buffer
#include <clx/clx.hpp>

clx::result<void> host_pointer(clx::kernel& kernel, const clx::queue& queue, const std::vector<float>& host) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 1, host[0]);
#else
    return kernel.launch(queue, 1, host.data());
#endif
}
