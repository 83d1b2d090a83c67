// first error: pass a clx::event or a cl_event: event\(\) for a cl::Event
#include <clx/clx.hpp>

#include "opencl_hpp.hpp"

clx::result<void> opencl_hpp_event(const clx::queue& queue, const cl::Event& event) {
#ifdef CLX_TEST_VALID
    return clx::marker(queue.after(event()));
#else
    return clx::marker(queue.after(event));
#endif
}
