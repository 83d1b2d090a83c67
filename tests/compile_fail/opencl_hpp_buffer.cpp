// first error: for a cl::Buffer named buffer, pass buffer\(\)
#include <clx/clx.hpp>

#include "opencl_hpp.hpp"

clx::result<void> opencl_hpp_buffer(clx::kernel& kernel, const clx::queue& queue, const cl::Buffer& buffer) {
#ifdef CLX_TEST_VALID
    return kernel.launch(queue, 4, buffer());
#else
    return kernel.launch(queue, 4, buffer);
#endif
}
