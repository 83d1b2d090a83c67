// error: not a core query
#include <clx/clx.hpp>

bool vendor_query(const clx::device& device) {
#ifdef CLX_TEST_VALID
    return device.info<cl_uint>(0x4003).has_value();
#else
    return device.info<0x4003>().has_value();
#endif
}
