// A kernel's limits on the size of a work-group.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/region.hpp>

#include <array>
#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// A limit that the driver does not report is `rest`.
struct launch_limits {
    std::size_t kernel_group_size = rest;
    std::size_t device_group_size = rest;
    std::array<std::size_t, 3> max_sizes{rest, rest, rest};
    /// reqd_work_group_size, or zeros.
    std::array<std::size_t, 3> required{};

    launch_limits(cl_kernel kernel, cl_device_id device) noexcept {
        const info_target on_device{query_kind::work_group, kernel, device};
        discard(query_value(on_device, CL_KERNEL_WORK_GROUP_SIZE, kernel_group_size, {}));
        discard(query_value(on_device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required, {}));
        discard(query_value({query_kind::device, device}, CL_DEVICE_MAX_WORK_GROUP_SIZE, device_group_size, {}));
        discard(query_value({query_kind::device, device}, CL_DEVICE_MAX_WORK_ITEM_SIZES, max_sizes, {}));
    }
};

} // namespace detail::layer
CLX_DETAIL_END
