// The properties that the source analysis proves about how a kernel may be launched.
#pragma once

#include <clx/config.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// The traits of one kernel, or of all kernels in a program. Each is false unless it is proved.
struct launch_traits {
    /// Safe to split: it never reads sizes, group ids or local ids, and has no barrier or local memory.
    bool is_splittable = false;
    /// Work-items that differ only in dimension 1 or 2 do exactly the same work.
    bool is_one_dimensional = false;
    /// Running it again on the same buffer contents is harmless: it has no other side effects, and keeps no state.
    bool is_repeatable = false;
};

} // namespace detail
CLX_DETAIL_END
