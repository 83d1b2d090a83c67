// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/clx.hpp>

clx::result<void> result_for_queue(const clx::result<clx::queue>& queue, const clx::buffer<float>& data) {
#ifdef CLX_TEST_VALID
    return data.fill(queue.value(), 1.0F);
#else
    return data.fill(queue, 1.0F);
#endif
}
