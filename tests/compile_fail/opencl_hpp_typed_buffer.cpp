// first error: for a cl::Buffer named buffer, pass buffer\(\)
#include <clx/clx.hpp>

#include "opencl_hpp.hpp"

clx::result<void> opencl_hpp_typed_buffer(clx::typed_kernel<void(float*, cl_uint)>& kernel, const clx::queue& queue,
                                          const cl::Buffer& buffer) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, buffer(), 4);
#else
    return kernel.launch(queue, 4, buffer, 4);
#endif
}
