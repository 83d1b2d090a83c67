// Unoptimised, every copy of this file calls the same inline functions of clx. If they had the same names too, the
// linker would keep one of each.
#include "unit.hpp"

#include <clx/context.hpp>

namespace {

void misuse_result(bool reads_error) {
    if (reads_error)
        static_cast<void>(clx::result<void>().error());
    else
        clx::result<void>(clx::error(CL_INVALID_VALUE, "injected error")).value();
}

bool has_platform() {
    return !clx::platforms().value().empty();
}

void ignore_destruction() {}

bool can_call_opencl_3() {
    return clx::context::create().value().on_destroy(&ignore_destruction).has_value();
}

} // namespace

#ifndef UNIT
#define UNIT default_settings
#endif
const unit UNIT{misuse_result, has_platform, can_call_opencl_3};
