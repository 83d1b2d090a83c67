// error: (convert|conversion).*context
#include <clx/clx.hpp>

clx::context raw_handle(cl_context raw) {
#ifdef CLX_TEST_VALID
    return clx::context::retain(raw).value();
#else
    return raw;
#endif
}
