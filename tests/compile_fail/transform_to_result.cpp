// error: clx: the function given to transform returns a result
#include <clx/clx.hpp>

bool transform_to_result(const clx::result<clx::queue>& queue) {
    const auto finish = [](const clx::queue& target) { return target.finish(); };
#ifdef CLX_TEST_VALID
    return queue.and_then(finish).has_value();
#else
    return queue.transform(finish).has_value();
#endif
}
