// The cached properties of a context, and checks of its devices.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/driver/device_metadata.hpp>

CLX_DETAIL_BEGIN

class context;
class device;

namespace detail {

/// A kind of image that a context supports, and the largest width, height and depth of one.
struct image_support {
    cl_mem_object_type type;
    cl_mem_flags access;
    cl_image_format format;
    std::size_t max_size[3];
};

/// The state that the owners of a context share.
struct context_state {
    CLX_DETAIL_COLD context_state() noexcept = default;
    context_state(const context_state&) = delete;
    context_state& operator=(const context_state&) = delete;
    CLX_DETAIL_COLD ~context_state() = default;

    /// The devices passed at creation, since PoCL lists a sub-device's parent as the context's device.
    array<device> devices;
    /// The kinds of image that have been validated. `image_mutex` guards it.
    sequence<image_support> supported_images;
    recursive_mutex image_mutex;
};

struct context_metadata {
    static constexpr const char* display_name = "context";
    shared<context_state> state;

    static status read_from_handle(cl_context raw, context_metadata& out, source_location location) noexcept;
};

status make_empty_context_error(source_location location) noexcept;

/// Returns the metadata of `target_device`, which must not be empty.
const device_metadata& get_device_metadata(const device& target_device) noexcept;

/// Returns the devices of `target_context`, which must not be empty.
const array<device>& get_context_devices(const context& target_context) noexcept;

/// Succeeds if any device of `target_context` has `required_feature`.
status require_feature(const context& target_context, const feature& required_feature,
                       source_location location) noexcept;

/// Fails unless `target_device` belongs to `target_context`. Not every driver checks this, and a handle from another
/// platform would crash the driver.
status require_context_device(const context& target_context, const device& target_device,
                              source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END
