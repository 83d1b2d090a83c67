// first error: a result<bool> is ambiguous as a condition; write \.value
#include <clx/clx.hpp>

int bool_result_condition(const clx::device& device) {
#ifdef CLX_TEST_VALID
    if (device.info<CL_DEVICE_IMAGE_SUPPORT>().value()) return 1;
#else
    if (device.info<CL_DEVICE_IMAGE_SUPPORT>()) return 1;
#endif
    return 0;
}
