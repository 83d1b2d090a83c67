/// \file
/// The installed drivers.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/driver/discovery.hpp>
#include <clx/info.hpp>

#include <compare>
#include <cstdint>
#include <string_view> // declares std::hash, at a fraction of the cost of <functional>
#include <type_traits>
#include <vector>

CLX_DETAIL_BEGIN

// Functions that return a container or a rarely used result, here and in later headers, have a template parameter that
// callers never pass, so that only programs that call them instantiate that type.

class device;

/// One vendor's driver. A copyable value.
class platform : public queryable<platform, detail::query_kind::platform> {
public:
    /// An empty platform.
    platform() noexcept = default;
    /// Wraps the handle `raw`. Platforms have no reference count.
    CLX_DETAIL_HOT explicit platform(cl_platform_id raw) noexcept : raw_(raw) {}

    /// The raw handle.
    [[nodiscard]] CLX_DETAIL_HOT cl_platform_id get() const noexcept { return raw_; }
    /// True unless empty.
    explicit operator bool() const noexcept { return raw_ != nullptr; }
    /// True if `a` and `b` are the same platform.
    friend bool operator==(const platform& a, const platform& b) noexcept { return a.raw_ == b.raw_; }
    /// Orders `a` and `b` arbitrarily but consistently within the process, for keys of a `std::map`. `std::hash` is
    /// specialised too.
    friend std::strong_ordering operator<=>(const platform& a, const platform& b) noexcept {
        return reinterpret_cast<std::uintptr_t>(a.get()) <=> reinterpret_cast<std::uintptr_t>(b.get());
    }

    /// Returns this platform's devices of `type`, which may be none (clGetDeviceIDs). Defined with clx::device.
    template <std::same_as<device> Device = device>
    [[nodiscard]] result<std::vector<Device>> devices(cl_device_type type = CL_DEVICE_TYPE_ALL,
                                                      source_location location = source_location::current()) const;

    /// Looks up the extension function `name` (clGetExtensionFunctionAddressForPlatform). `Function` is its pointer
    /// type. The pointer is valid only for this platform's objects, and clx does not cache it.
    template <class Function>
        requires std::is_function_v<std::remove_pointer_t<Function>>
    [[nodiscard]] result<std::remove_pointer_t<Function>*>
    extension_function(const char* name, source_location location = source_location::current()) const {
        void* address = nullptr;
        CLX_DETAIL_TRY(detail::find_extension_function(raw_, name, address, location));
        return reinterpret_cast<std::remove_pointer_t<Function>*>(address);
    }

    /// Lets the driver free its compiler until the next build (clUnloadPlatformCompiler).
    result<void> unload_compiler(source_location location = source_location::current()) const {
        if (!*this) return detail::make_empty_handle_error(CL_INVALID_PLATFORM, location, "platform");
        CLX_DETAIL_CALL(location, clUnloadPlatformCompiler, raw_);
        return {};
    }

private:
    cl_platform_id raw_ = nullptr;
};

/// Returns every platform, in the loader's order (clGetPlatformIDs). The list is empty where no driver is installed.
template <std::same_as<platform> Platform = platform>
[[nodiscard]] result<std::vector<Platform>> platforms(source_location location = source_location::current()) {
    detail::array<cl_platform_id> ids;
    CLX_DETAIL_TRY(detail::list_platforms(ids, location));
    std::vector<Platform> platform_list;
    if (!detail::try_allocate(platform_list, ids.size())) return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < ids.size(); ++i) platform_list[i] = platform(ids[i]);
    return platform_list;
}

CLX_DETAIL_END

/// \cond
template <>
struct std::hash<clx::platform> {
    std::size_t operator()(const clx::platform& value) const noexcept {
        return reinterpret_cast<std::uintptr_t>(value.get());
    }
};
/// \endcond
