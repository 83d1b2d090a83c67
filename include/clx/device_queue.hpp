/// \file
/// Queues that kernels enqueue to.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/handle.hpp>
#include <clx/queue.hpp>

CLX_DETAIL_BEGIN

/// A queue on the device (OpenCL 2.0), which a kernel takes as a `queue_t`. The host cannot enqueue to it.
class device_queue : public handle<device_queue, cl_command_queue, detail::device_queue_metadata>,
                     public queryable<device_queue, detail::query_kind::queue> {
public:
    /// An empty queue.
    device_queue() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(device_queue, share())

    /// Creates a queue of `bytes` bytes, or of the preferred size for 0, on `target_device` in `target_context`
    /// (clCreateCommandQueueWithProperties). If `properties` has `CL_QUEUE_ON_DEVICE_DEFAULT`, `get_default_queue()`
    /// returns it in a kernel.
    template <std::same_as<device_queue> Queue = device_queue>
    static result<Queue> create(const context& target_context, const device& target_device,
                                cl_command_queue_properties properties = 0, cl_uint bytes = 0,
                                source_location location = source_location::current()) {
        CLX_DETAIL_TRY(detail::require_context_device(target_context, target_device, location));
        CLX_DETAIL_TRY(detail::require_feature(detail::get_device_metadata(target_device),
                                               detail::features::device_queues, location));
        constexpr cl_ulong queue_size = 0x1094; // CL_QUEUE_SIZE
        properties |= detail::queue_on_device | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        const cl_ulong property_list[] = {CL_QUEUE_PROPERTIES, properties, bytes != 0 ? queue_size : 0, bytes, 0};
        Queue new_queue;
        CLX_DETAIL_CREATE(new_queue.raw_, location, clCreateCommandQueueWithProperties, target_context.get(),
                          target_device.get(), property_list);
        CLX_DETAIL_TRY(new_queue.metadata_.open(target_context, target_device, properties, location));
        return new_queue;
    }

    /// Makes this the queue that `get_default_queue()` returns (clSetDefaultDeviceCommandQueue, OpenCL 2.1).
    result<void> make_default(source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        CLX_DETAIL_TRY(detail::require_feature(*metadata_.state->device, detail::features::default_queue, location));
        const cl_int code = detail::api::clSetDefaultDeviceCommandQueue(metadata_.context, metadata_.device_id, get());
        if (code == CL_SUCCESS) return {};
        if (code != CL_INVALID_OPERATION)
            return detail::make_api_error(code, location, "clSetDefaultDeviceCommandQueue");
        return detail::fail(code, location, "device '%s' lacks %s", metadata_.state->device->name.c_str(),
                            detail::features::default_queue.name);
    }
};

CLX_DETAIL_END
