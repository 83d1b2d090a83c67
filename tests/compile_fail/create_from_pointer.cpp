// error: to copy host memory, call create[(]context, std::span
#include <clx/clx.hpp>

bool create_from_pointer(const clx::context& context, const float* host) {
#ifdef CLX_TEST_VALID
    return clx::buffer<float>::create(context, std::span(host, 4)).has_value();
#else
    return clx::buffer<float>::create(context, 4, host).has_value();
#endif
}
