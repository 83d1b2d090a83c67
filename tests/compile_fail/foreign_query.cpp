// error: belongs to another kind of object
#include <clx/clx.hpp>

bool foreign_query(const clx::device& device) {
#ifdef CLX_TEST_VALID
    return device.info<CL_DEVICE_NAME>().has_value();
#else
    return device.info<CL_PLATFORM_NAME>().has_value();
#endif
}
