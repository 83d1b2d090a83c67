// error: capture such objects by reference
#include <clx/clx.hpp>

clx::result<void> callback_with_handle(const clx::event& done, clx::buffer<int>& data) {
#ifdef CLX_TEST_VALID
    return done.on_complete([&data](cl_int) { static_cast<void>(data.size()); });
#else
    return done.on_complete([owned = std::move(data)](cl_int) {});
#endif
}
