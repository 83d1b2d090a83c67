// first error: element type is not the device memory's; use the same type
#include <clx/clx.hpp>

clx::result<void> read_other_elements(const clx::queue& queue, const clx::buffer<float>& data,
                                      std::vector<double>& host) {
#ifdef CLX_TEST_VALID
    return data.as<double>().value().read(queue, host);
#else
    return data.read(queue, host);
#endif
}
