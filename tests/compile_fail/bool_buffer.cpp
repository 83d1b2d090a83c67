// error: not bool
#include <clx/clx.hpp>

std::size_t bool_buffer() {
#ifdef CLX_TEST_VALID
    return clx::buffer<cl_uchar>().size();
#else
    return clx::buffer<bool>().size();
#endif
}
