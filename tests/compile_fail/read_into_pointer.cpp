// first error: a host pointer has no size; pass std::span
#include <clx/clx.hpp>

bool read_into_pointer(const clx::queue& queue, const clx::buffer<float>& data, float* host) {
#ifdef CLX_TEST_VALID
    return data.read(queue, std::span(host, 4)).has_value();
#else
    return data.read(queue, host, 4).has_value();
#endif
}
