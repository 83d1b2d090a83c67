// first error: pointer to device memory; put the data in a clx::buffer
#include <clx/clx.hpp>

clx::result<void> typed_kernel_vector(clx::typed_kernel<void(float*, cl_uint)>& kernel, const clx::queue& queue,
                                      const std::vector<float>& host) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, nullptr, host.size());
#else
    return kernel.launch(queue, 4, host, 4);
#endif
}
