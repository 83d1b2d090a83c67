// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/clx.hpp>

clx::result<clx::buffer<float>> result_for_context(const clx::result<clx::context>& context) {
#ifdef CLX_TEST_VALID
    return clx::buffer<float>::create(context.value(), 4);
#else
    return clx::buffer<float>::create(context, 4);
#endif
}
