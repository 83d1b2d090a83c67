// first error: element type is not the device memory's; use the same type
#include <clx/clx.hpp>

bool create_other_elements(const clx::context& context, const std::vector<double>& host) {
#ifdef CLX_TEST_VALID
    return clx::buffer<double>::create(context, host).has_value();
#else
    return clx::buffer<float>::create(context, host).has_value();
#endif
}
