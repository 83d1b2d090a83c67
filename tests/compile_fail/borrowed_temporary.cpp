// error: a temporary would be gone
#include <clx/clx.hpp>

clx::result<void> borrowed_temporary(const clx::buffer<int>& data, const clx::queue& queue) {
#ifdef CLX_TEST_VALID
    return data.write(queue, std::vector<int>(4));
#else
    return data.write_borrowed(queue, std::vector<int>(4));
#endif
}
