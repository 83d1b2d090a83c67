// error: the third parameter is flags
#include <clx/clx.hpp>

void value_for_flags(const clx::context& context) {
#ifdef CLX_TEST_VALID
    clx::buffer<float>::create(context, 4, CL_MEM_READ_ONLY).value();
#else
    clx::buffer<float>::create(context, 4, 0.0F).value();
#endif
}
