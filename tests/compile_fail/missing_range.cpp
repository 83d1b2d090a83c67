// first error: the call is launch\(queue, range, arguments\.\.\.\), where range is an integer
#include <clx/clx.hpp>

clx::result<void> missing_range(clx::kernel& kernel, const clx::queue& queue, const clx::buffer<float>& data) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, data.size(), data, 2.0F);
#else
    return kernel.launch(queue, data, 2.0F);
#endif
}
