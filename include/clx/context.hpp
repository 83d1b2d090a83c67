/// \file
/// The devices that share memory objects and programs.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/callback.hpp>
#include <clx/detail/driver/context_metadata.hpp>
#include <clx/device.hpp>
#include <clx/handle.hpp>
#include <clx/selection.hpp>
#include <clx/views.hpp>

#include <concepts>
#include <span>
#include <string_view>

CLX_DETAIL_BEGIN

/// One or more devices of one platform, to which buffers, programs and queues belong.
class context : public handle<context, cl_context, detail::context_metadata>,
                public queryable<context, detail::query_kind::context> {
public:
    /// An empty context.
    CLX_DETAIL_HOT context() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(context, share())

    /// Creates a context on default_device().
    static result<context> create(source_location location = source_location::current());

    /// Creates a context on `target_device`.
    static result<context> create(const device& target_device, source_location location = source_location::current());

    /// Creates a context on `devices`, which must be of one platform (clCreateContext). `properties` are pairs of a
    /// name and a value; clx adds the platform and the terminating 0.
    static result<context> create(list_view<device> devices, list_view<cl_context_properties> properties = {},
                                  source_location location = source_location::current());

    /// As above, and the driver reports errors to `on_error(message)`, from any thread. The callable is destroyed with
    /// the context on OpenCL 3.0. Older drivers do not report when they stop using it, so there it is never destroyed.
    template <std::invocable<std::string_view> F>
    static result<context> create(list_view<device> devices, list_view<cl_context_properties> properties, F on_error,
                                  source_location location = source_location::current()) {
        F* const callback = detail::make_callback(std::move(on_error));
        if (callback == nullptr) return detail::make_out_of_memory_error(location);
        result<context> new_context = create_with_callback(devices, properties, &report_error<F>, callback, location);
        if (new_context && devices[0].version() >= version{3, 0} &&
            detail::api::is_available(detail::api::clSetContextDestructorCallback)) {
            const cl_int code =
                detail::api::clSetContextDestructorCallback(new_context->get(), &delete_callback<F>, callback);
            if (code != CL_SUCCESS)
                new_context = detail::make_api_error(code, location, "clSetContextDestructorCallback");
        }
        if (!new_context) delete callback;
        return new_context;
    }

    /// Creates a context on all devices of `type` of `target_platform` (clCreateContextFromType).
    static result<context> create(const platform& target_platform, cl_device_type type,
                                  source_location location = source_location::current());

    /// The context's devices, valid for as long as this object owns the context. An empty context has none.
    template <std::same_as<device> Device = device>
    [[nodiscard]] std::span<const Device> devices() const noexcept {
        if (!metadata_.state) return {};
        return {metadata_.state->devices.data(), metadata_.state->devices.size()};
    }

    /// Registers `function()` to be called, on any thread, when the driver destroys the context
    /// (clSetContextDestructorCallback, OpenCL 3.0).
    template <std::invocable F>
    result<void> on_destroy(F function, source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        CLX_DETAIL_TRY(detail::require_feature(detail::get_device_metadata(metadata_.state->devices[0]),
                                               detail::features::context_callbacks, location));
        return detail::attach_callback(std::move(function), "clSetContextDestructorCallback", location,
                                       [&](void* data) {
                                           return detail::api::clSetContextDestructorCallback(
                                               get(), &detail::run_and_delete_callback<F, cl_context>, data);
                                       });
    }

private:
    using error_callback = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);

    template <class F>
    static void CL_CALLBACK report_error(const char* message, const void* /*binary*/, std::size_t /*size*/,
                                         void* data) {
        detail::run_callback<F>(data, std::string_view(message != nullptr ? message : ""));
    }
    template <class F>
    static void CL_CALLBACK delete_callback(cl_context /*context*/, void* data) {
        delete static_cast<F*>(data);
    }
    CLX_DETAIL_HOT static cl_context_properties to_property(cl_platform_id platform_id) noexcept {
        return reinterpret_cast<cl_context_properties>(platform_id);
    }

    static result<context> create_with_callback(list_view<device> devices, list_view<cl_context_properties> properties,
                                                error_callback on_error, void* data, source_location location) noexcept;
};

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/driver/context.ipp>
#endif
