/// \file
/// Devices, their features and their sub-devices.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/driver/device_metadata.hpp>
#include <clx/detail/driver/discovery.hpp>
#include <clx/handle.hpp>
#include <clx/info.hpp>
#include <clx/platform.hpp>
#include <clx/views.hpp>

#include <compare>
#include <cstdint>
#include <string_view> // declares std::hash, at a fraction of the cost of <functional>
#include <vector>

CLX_DETAIL_BEGIN

/// An OpenCL version: `device.version() >= clx::version{2, 0}`.
struct version {
    unsigned major = 0; ///< The 3 of 3.0.
    unsigned minor = 0; ///< The 0 of 3.0.
    /// Older versions come first.
    friend constexpr std::strong_ordering operator<=>(const version&, const version&) noexcept = default;
};

/// Two clocks, read at the same moment.
struct timestamps {
    cl_ulong device_ns = 0; ///< The clock of profiling queries.
    cl_ulong host_ns = 0;   ///< The clock of device::host_time_ns().
};

/// A CPU, GPU or accelerator, or a part of one. A copyable value; a sub-device lives as long as any copy.
class device : public queryable<device, detail::query_kind::device> {
public:
    /// An empty device.
    CLX_DETAIL_HOT device() noexcept = default;

    /// Takes ownership of the caller's reference to `raw`, which only a sub-device has.
    CLX_DETAIL_COLD static result<device> adopt(cl_device_id raw,
                                                source_location location = source_location::current()) {
        device new_device;
        CLX_DETAIL_TRY(detail::read_device_metadata(raw, new_device.metadata_, location));
        if (new_device.metadata_->parent != nullptr) new_device.metadata_->reference.reset(raw);
        return new_device;
    }

    /// Adds a reference to `raw`, so the caller keeps its own.
    CLX_DETAIL_COLD static result<device> retain(cl_device_id raw,
                                                 source_location location = source_location::current()) {
        device new_device;
        CLX_DETAIL_TRY(detail::retain_device(raw, new_device.metadata_, location));
        return new_device;
    }

    /// The raw handle.
    [[nodiscard]] CLX_DETAIL_HOT cl_device_id get() const noexcept { return metadata_ ? metadata_->id : nullptr; }
    /// True unless empty.
    CLX_DETAIL_HOT explicit operator bool() const noexcept { return static_cast<bool>(metadata_); }
    /// True if `a` and `b` are the same device.
    friend bool operator==(const device& a, const device& b) noexcept { return a.get() == b.get(); }
    /// Orders `a` and `b` arbitrarily but consistently within the process, for keys of a `std::map`. `std::hash` is
    /// specialised too.
    friend std::strong_ordering operator<=>(const device& a, const device& b) noexcept {
        return reinterpret_cast<std::uintptr_t>(a.get()) <=> reinterpret_cast<std::uintptr_t>(b.get());
    }

    // The properties below are cached when the device is enumerated. So these functions cannot fail, and return plain
    // values in place of results. An empty device has no platform, version 0.0 and no extension.

    /// The device's platform.
    [[nodiscard]] clx::platform platform() const noexcept {
        return clx::platform(metadata_ ? metadata_->platform : nullptr);
    }
    /// The OpenCL version that the device supports.
    [[nodiscard]] clx::version version() const noexcept {
        return metadata_ ? clx::version{metadata_->version / 10, metadata_->version % 10} : clx::version{};
    }

    /// Whether the device lists the extension `name`, as a whole token.
    [[nodiscard]] CLX_DETAIL_COLD bool has_extension(std::string_view name) const noexcept {
        return metadata_ && detail::has_token(metadata_->extensions.view(), name);
    }

    /// Whether kernels can compute with `double`.
    [[nodiscard]] bool supports_fp64() const noexcept { return has_extension("cl_khr_fp64"); }
    /// Whether kernels can compute with `half`.
    [[nodiscard]] bool supports_fp16() const noexcept { return has_extension("cl_khr_fp16"); }

    /// Splits the device into sub-devices (clCreateSubDevices). `properties` is `{CL_DEVICE_PARTITION_EQUALLY, units}`,
    /// `{CL_DEVICE_PARTITION_BY_COUNTS, units, units...}` or `{CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain}`.
    template <std::same_as<device> Device = device>
    [[nodiscard]] result<std::vector<Device>> partition(list_view<cl_device_partition_property> properties,
                                                        source_location location = source_location::current()) const {
        CLX_DETAIL_TRY(require_feature(detail::features::sub_devices, location));
        detail::array<cl_device_partition_property> property_list;
        if (!detail::make_terminated_list(properties, property_list)) return detail::make_out_of_memory_error(location);
        cl_uint count = 0;
        const cl_int code = detail::api::clCreateSubDevices(get(), property_list.data(), 0, nullptr, &count);
        if (code != CL_SUCCESS || count == 0) return make_partition_error(code, location);
        detail::array<cl_device_id> ids;
        std::vector<Device> sub_device_list;
        if (!ids.allocate(count) || !detail::try_allocate(sub_device_list, count))
            return detail::make_out_of_memory_error(location);
        CLX_DETAIL_CALL(location, clCreateSubDevices, get(), property_list.data(), count, ids.data(), nullptr);
        detail::status metadata_status{};
        for (cl_uint i = 0; i < count; ++i) {
            detail::owned<cl_device_id> reference(ids[i]);
            if (metadata_status == detail::status::ok)
                metadata_status = detail::read_device_metadata(ids[i], sub_device_list[i].metadata_, location);
            if (metadata_status == detail::status::ok) sub_device_list[i].metadata_->reference = std::move(reference);
        }
        CLX_DETAIL_TRY(metadata_status);
        return sub_device_list;
    }

    /// The host's clock, as the driver reads it (clGetHostTimer, OpenCL 2.1).
    [[nodiscard]] result<cl_ulong> host_time_ns(source_location location = source_location::current()) const {
        CLX_DETAIL_TRY(require_timers(location));
        cl_ulong time = 0;
        CLX_DETAIL_CALL(location, clGetHostTimer, get(), &time);
        return time;
    }
    /// The device's clock and the host's, to correlate them (clGetDeviceAndHostTimer, OpenCL 2.1).
    template <std::same_as<clx::timestamps> Timestamps = clx::timestamps>
    [[nodiscard]] result<Timestamps> timestamps(source_location location = source_location::current()) const {
        CLX_DETAIL_TRY(require_timers(location));
        Timestamps times;
        CLX_DETAIL_CALL(location, clGetDeviceAndHostTimer, get(), &times.device_ns, &times.host_ns);
        return times;
    }

private:
    friend class clx::platform;
    friend struct detail::handle_access;

    CLX_DETAIL_COLD detail::status require_feature(const detail::feature& required_feature,
                                                   source_location location) const noexcept {
        if (!*this) return detail::make_empty_handle_error(CL_INVALID_DEVICE, location, "device");
        return detail::require_feature(*metadata_, required_feature, location);
    }

    CLX_DETAIL_COLD detail::status require_timers(source_location location) const noexcept {
        CLX_DETAIL_TRY(require_feature(detail::features::timers, location));
        constexpr cl_uint host_timer_resolution = 0x0905;
        cl_ulong resolution = 0;
        CLX_DETAIL_TRY(detail::query_value({detail::query_kind::platform, metadata_->platform}, host_timer_resolution,
                                           resolution, location));
        if (resolution != 0) return {};
        return detail::fail(CL_INVALID_OPERATION, location,
                            "device '%s' lacks host timers (see CL_PLATFORM_HOST_TIMER_RESOLUTION)",
                            metadata_->name.c_str());
    }

    CLX_DETAIL_COLD detail::status make_partition_error(cl_int code, source_location location) const noexcept {
        cl_uint compute_unit_count = 0;
        detail::get_info({detail::query_kind::device, get()}, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof compute_unit_count,
                         &compute_unit_count, nullptr);
        return detail::fail(code != CL_SUCCESS ? code : CL_DEVICE_PARTITION_FAILED, location,
                            "device '%s' has %u compute units and cannot be partitioned with these properties (see "
                            "CL_DEVICE_PARTITION_PROPERTIES)",
                            metadata_->name.c_str(), compute_unit_count);
    }

    detail::shared<detail::device_metadata> metadata_;
};

template <std::same_as<device> Device>
result<std::vector<Device>> platform::devices(cl_device_type type, source_location location) const {
    if (!*this) return detail::make_empty_handle_error(CL_INVALID_PLATFORM, location, "platform");
    detail::device_list entries;
    CLX_DETAIL_TRY(detail::list_devices(raw_, type, entries, location));
    std::vector<Device> device_list;
    if (!detail::try_allocate(device_list, entries.size())) return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < entries.size(); ++i) device_list[i].metadata_ = entries[i];
    return device_list;
}

CLX_DETAIL_END

/// \cond
template <>
struct std::hash<clx::device> {
    std::size_t operator()(const clx::device& value) const noexcept {
        return reinterpret_cast<std::uintptr_t>(value.get());
    }
};
/// \endcond
