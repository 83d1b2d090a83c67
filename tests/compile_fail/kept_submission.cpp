// first error: a submission cannot be kept; write
#include <clx/clx.hpp>

clx::result<void> kept_submission(const clx::queue& queue, const clx::event& done) {
#ifdef CLX_TEST_VALID
    return clx::marker(queue.after(done));
#else
    auto stored = queue.after(done);
    return clx::marker(std::move(stored));
#endif
}
