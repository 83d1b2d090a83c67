// error: a host pointer has no size; pass std::span
#include <clx/clx.hpp>

bool image_from_pointer(const clx::context& context, const float* host) {
#ifdef CLX_TEST_VALID
    return clx::image2d::create(context, {CL_R, CL_FLOAT}, {2, 2}, std::span(host, 4)).has_value();
#else
    return clx::image2d::create(context, {CL_R, CL_FLOAT}, {2, 2}, host).has_value();
#endif
}
