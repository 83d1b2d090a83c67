// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/clx.hpp>

clx::result<void> result_for_typed_argument(clx::typed_kernel<void(float*, cl_uint)>& kernel, const clx::queue& queue,
                                            const clx::result<clx::buffer<float>>& data) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, data.value(), 4);
#else
    return kernel.launch(queue, 4, data, 4);
#endif
}
