// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/extras/algorithms.hpp>

clx::result<float> result_for_algorithm(clx::algorithms& algorithms, const clx::queue& queue,
                                        const clx::result<clx::buffer<float>>& values) {
#ifdef CLX_TEST_VALID
    return algorithms.sum(queue, values.value());
#else
    return algorithms.sum(queue, values);
#endif
}
