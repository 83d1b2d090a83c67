// first error: this is a clx::result, not its value; add \.value\(\)
#include <clx/clx.hpp>

void result_assigned(clx::context& context) {
#ifdef CLX_TEST_VALID
    context = clx::context::create().value();
#else
    context = clx::context::create();
#endif
}
