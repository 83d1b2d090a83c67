// The definitions for <clx/context.hpp>, which includes this file at its end.
// Also defines <clx/detail/driver/context_metadata.hpp>.
#pragma once

CLX_DETAIL_BEGIN

namespace detail {

CLX_DETAIL_COLD_ENTRY status context_metadata::read_from_handle(cl_context raw, context_metadata& out,
                                                                source_location location) noexcept {
    array<cl_device_id> ids;
    CLX_DETAIL_TRY(query_array({query_kind::context, raw}, CL_CONTEXT_DEVICES, ids, location));
    if (ids.size() == 0) return fail(CL_INVALID_CONTEXT, location, "the driver lists no device in the context");
    if (!out.state.create() || !out.state->devices.allocate(ids.size())) return make_out_of_memory_error(location);
    for (std::size_t i = 0; i < ids.size(); ++i)
        CLX_DETAIL_TRY(retain_device(ids[i], handle_access::get_metadata(out.state->devices[i]), location));
    return {};
}

CLX_DETAIL_COLD_ENTRY status make_empty_context_error(source_location location) noexcept {
    return make_empty_handle_error(CL_INVALID_CONTEXT, location, "context");
}

CLX_DETAIL_ENTRY const device_metadata& get_device_metadata(const device& target_device) noexcept {
    return *handle_access::get_metadata(target_device);
}

CLX_DETAIL_ENTRY const array<device>& get_context_devices(const context& target_context) noexcept {
    return handle_access::get_metadata(target_context).state->devices;
}

CLX_DETAIL_COLD_ENTRY status require_feature(const context& target_context, const feature& required_feature,
                                             source_location location) noexcept {
    if (!target_context) return make_empty_context_error(location);
    status feature_status{};
    for (const device& member : get_context_devices(target_context)) {
        discard(feature_status);
        feature_status = require_feature(get_device_metadata(member), required_feature, location);
        if (get_error_code(feature_status) != CL_INVALID_OPERATION) break;
    }
    return feature_status;
}

CLX_DETAIL_COLD_ENTRY status require_context_device(const context& target_context, const device& target_device,
                                                    source_location location) noexcept {
    if (!target_context) return make_empty_context_error(location);
    if (!target_device) return make_empty_handle_error(CL_INVALID_DEVICE, location, "device");
    for (const device& member : get_context_devices(target_context))
        if (member.get() == target_device.get() || member.get() == get_device_metadata(target_device).parent) return {};
    return fail(CL_INVALID_DEVICE, location, "device '%s' is not one of the context's devices",
                get_device_metadata(target_device).name.c_str());
}

} // namespace detail

CLX_DETAIL_COLD_ENTRY result<context> context::create(source_location location) {
    device selected_device;
    CLX_DETAIL_TRY(detail::select_default_device(detail::handle_access::get_metadata(selected_device), location));
    return create_with_callback({selected_device}, {}, nullptr, nullptr, location);
}

CLX_DETAIL_COLD_ENTRY result<context> context::create(const device& target_device, source_location location) {
    return create_with_callback({target_device}, {}, nullptr, nullptr, location);
}

CLX_DETAIL_COLD_ENTRY result<context>
context::create(list_view<device> devices, list_view<cl_context_properties> properties, source_location location) {
    return create_with_callback(devices, properties, nullptr, nullptr, location);
}

CLX_DETAIL_COLD_ENTRY result<context> context::create(const platform& target_platform, cl_device_type type,
                                                      source_location location) {
    if (!target_platform) return detail::make_empty_handle_error(CL_INVALID_PLATFORM, location, "platform");
    const cl_context_properties property_list[] = {CL_CONTEXT_PLATFORM, to_property(target_platform.get()), 0};
    context new_context;
    const detail::scoped_lock lock(detail::clx_detail_discovery_lock);
    CLX_DETAIL_CREATE(new_context.raw_, location, clCreateContextFromType, property_list, type, nullptr, nullptr);
    CLX_DETAIL_TRY(detail::context_metadata::read_from_handle(new_context.get(), new_context.metadata_, location));
    return new_context;
}

CLX_DETAIL_COLD_ENTRY result<context> context::create_with_callback(list_view<device> devices,
                                                                    list_view<cl_context_properties> properties,
                                                                    error_callback on_error, void* data,
                                                                    source_location location) noexcept {
    if (devices.size() == 0)
        return detail::fail(CL_INVALID_VALUE, location, "devices is empty, but a context needs at least one device");
    bool has_platform = false;
    for (std::size_t i = 0; i < properties.size(); i += 2) has_platform |= properties[i] == CL_CONTEXT_PLATFORM;
    context new_context;
    detail::array<cl_device_id> ids;
    detail::array<cl_context_properties> property_list;
    if (!new_context.metadata_.state.create() || !new_context.metadata_.state->devices.allocate(devices.size()) ||
        !ids.allocate(devices.size()) || !detail::make_terminated_list(properties, property_list, 2))
        return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < devices.size(); ++i) {
        if (!devices[i]) return detail::make_empty_handle_error(CL_INVALID_DEVICE, location, "device");
        const detail::device_metadata& metadata = detail::get_device_metadata(devices[i]);
        if (metadata.version < 12)
            return detail::fail(CL_INVALID_DEVICE, location, "device '%s' is older than OpenCL 1.2, which clx needs",
                                metadata.name.c_str());
        // A driver would dereference another vendor's handle as its own, and crash.
        if (metadata.platform != detail::get_device_metadata(devices[0]).platform)
            return detail::fail(CL_INVALID_DEVICE, location,
                                "devices '%s' and '%s' are of different platforms, so each needs its own context",
                                detail::get_device_metadata(devices[0]).name.c_str(), metadata.name.c_str());
        ids[i] = metadata.id;
        new_context.metadata_.state->devices[i] = devices[i];
    }
    property_list[0] = CL_CONTEXT_PLATFORM;
    property_list[1] = to_property(detail::get_device_metadata(devices[0]).platform);
    cl_int code = CL_SUCCESS;
    const cl_context raw = detail::api::clCreateContext(
        &property_list[has_platform ? 2 : 0], static_cast<cl_uint>(ids.size()), ids.data(), on_error, data, &code);
    // NVIDIA returns CL_INVALID_VALUE for an unknown property.
    if (code != CL_SUCCESS)
        return detail::fail(code, location, "clCreateContext failed%s",
                            detail::get_error_hint(code == CL_INVALID_VALUE ? CL_INVALID_PROPERTY : code));
    new_context.raw_.reset(raw);
    return new_context;
}

CLX_DETAIL_END
