// first error: element type is not the one in the typed_kernel's signature; pass memory of that type
#include <clx/clx.hpp>

clx::result<void> typed_kernel_argument(clx::typed_kernel<void(float*, cl_uint)>& kernel, const clx::queue& queue,
                                        const clx::buffer<int>& data) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, data.as<float>().value(), 4);
#else
    return kernel.launch(queue, 4, data, 4);
#endif
}
