// first error: an error is not a number; use CLX_TRY in a function that returns a clx::result
#include <clx/clx.hpp>

int try_in_main(const clx::queue& queue) {
#ifdef CLX_TEST_VALID
    queue.finish().value();
#else
    CLX_TRY(queue.finish());
#endif
    return 0;
}
