// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/clx.hpp>

void result_iterated(const clx::queue& queue, const clx::buffer<float>& data, float& sum) {
#ifdef CLX_TEST_VALID
    for (const float x : data.read(queue).value()) sum += x;
#else
    for (const float x : data.read(queue)) sum += x;
#endif
}
