// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/clx.hpp>

clx::result<void> result_for_argument(clx::kernel& kernel, const clx::queue& queue,
                                      const clx::result<clx::buffer<float>>& data) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, data.value());
#else
    return kernel.launch(queue, 4, data);
#endif
}
