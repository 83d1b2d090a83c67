// first error: handles are move-only; use a reference, std::move or share\(\)
#include <clx/clx.hpp>

clx::buffer<float> copied_handle(clx::buffer<float>& data) {
#ifdef CLX_TEST_VALID
    return std::move(data);
#else
    return data;
#endif
}
