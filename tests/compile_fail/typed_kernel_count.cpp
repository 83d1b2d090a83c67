// first error: do not match the typed_kernel's signature; .* pass one argument
#include <clx/clx.hpp>

clx::result<void> typed_kernel_count(clx::typed_kernel<void(float*, cl_uint)>& kernel, const clx::queue& queue,
                                     const clx::buffer<float>& data) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, data, 4);
#else
    return kernel.launch(queue, 4, data);
#endif
}
