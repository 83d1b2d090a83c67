// error: clx: a result<bool> is ambiguous as a condition
#include <clx/result.hpp>

bool bool_result_negation(const clx::result<bool>& flag) {
#ifdef CLX_TEST_VALID
    return !flag.has_value();
#else
    return !flag;
#endif
}
