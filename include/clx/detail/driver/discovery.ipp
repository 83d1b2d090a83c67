// The definitions for <clx/detail/driver/discovery.hpp>, which includes this file at its end.
// Also defines <clx/detail/driver/device_metadata.hpp>.
#pragma once

#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/detail/driver/selector.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY status read_quirks(cl_device_id device, driver_quirks& out, source_location location) noexcept {
    cl_platform_id platform = nullptr;
    string_builder name;
    string_builder driver_version;
    CLX_DETAIL_TRY(query_value({query_kind::device, device}, CL_DEVICE_PLATFORM, platform, location));
    CLX_DETAIL_TRY(query_string({query_kind::platform, platform}, CL_PLATFORM_NAME, name, location));
    CLX_DETAIL_TRY(query_string({query_kind::device, device}, CL_DRIVER_VERSION, driver_version, location));
    out = get_driver_quirks(name.c_str(), driver_version.c_str());
    return {};
}

CLX_DETAIL_COLD_ENTRY status read_device_metadata(cl_device_id raw, shared<device_metadata>& out,
                                                  source_location location) noexcept {
    if (raw == nullptr) return make_null_handle_error(CL_INVALID_DEVICE, location, "device");
    if (!out.create()) return make_out_of_memory_error(location);
    const info_target device{query_kind::device, raw};
    string_builder version;
    out->id = raw;
    CLX_DETAIL_TRY(query_value(device, CL_DEVICE_PLATFORM, out->platform, location));
    CLX_DETAIL_TRY(query_value(device, CL_DEVICE_TYPE, out->type, location));
    CLX_DETAIL_TRY(query_value(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, out->max_allocation_size, location));
    CLX_DETAIL_TRY(query_value(device, CL_DEVICE_LOCAL_MEM_SIZE, out->local_memory_size, location));
    CLX_DETAIL_TRY(query_value(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, out->max_group_size, location));
    array<std::size_t> max_item_sizes;
    CLX_DETAIL_TRY(query_array(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, max_item_sizes, location));
    for (std::size_t d = 0; d < 3 && d < max_item_sizes.size(); ++d)
        if (max_item_sizes[d] != 0) out->max_item_sizes[d] = max_item_sizes[d];
    std::size_t timer_resolution = 0;
    CLX_DETAIL_TRY(query_value(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, timer_resolution, location));
    out->has_timer = timer_resolution != 0;
    CLX_DETAIL_TRY(query_string(device, CL_DEVICE_NAME, out->name, location));
    CLX_DETAIL_TRY(query_string(device, CL_DEVICE_EXTENSIONS, out->extensions, location));
    CLX_DETAIL_TRY(query_string(device, CL_DEVICE_VERSION, version, location));
    CLX_DETAIL_TRY(read_quirks(raw, out->quirks, location));
    std::string_view remaining = version.view(); // "OpenCL 3.0 <vendor-specific>"
    unsigned major = 0;
    unsigned minor = 0;
    consume_until(remaining, ' ');
    if (consume_number(remaining, major) && consume_prefix(remaining, ".") && consume_number(remaining, minor))
        out->version = (major * 10) + (minor % 10);
    if (out->version >= 12) return query_value(device, CL_DEVICE_PARENT_DEVICE, out->parent, location);
    return {};
}

CLX_DETAIL_COLD_ENTRY status retain_device(cl_device_id raw, shared<device_metadata>& out,
                                           source_location location) noexcept {
    CLX_DETAIL_TRY(read_device_metadata(raw, out, location));
    return out->reference.retain(out->parent != nullptr ? raw : nullptr, location);
}

CLX_DETAIL_COLD_ENTRY status require_feature(const device_metadata& device, const feature& required_feature,
                                             source_location location) noexcept {
    if (device.version < required_feature.min_version &&
        has_token(device.extensions.view(), required_feature.extension))
        return {};
    if (device.version < required_feature.min_version)
        return fail(CL_INVALID_OPERATION, location, "device '%s' lacks %s: it has OpenCL %u.%u, and that needs %u.%u",
                    device.name.c_str(), required_feature.name, device.version / 10, device.version % 10,
                    required_feature.min_version / 10, required_feature.min_version % 10);
    if (required_feature.query == 0) return {};
    array<unsigned char> query_result;
    CLX_DETAIL_TRY(query_array({query_kind::device, device.id}, required_feature.query, query_result, location));
    for (const unsigned char byte : query_result)
        if (byte != 0) return {};
    return fail(CL_INVALID_OPERATION, location, "device '%s' lacks %s (see %s)", device.name.c_str(),
                required_feature.name, find_query(required_feature.query).name);
}

/// Higher is better: a device that is available, then a discrete GPU, any GPU, an accelerator, a CPU.
CLX_DETAIL_COLD inline int get_device_score(const device_metadata& device) noexcept {
    cl_bool available = CL_TRUE;
    cl_bool unified = CL_FALSE;
    // Only the order depends on these, so a failed query keeps the defaults.
    get_info({query_kind::device, device.id}, CL_DEVICE_AVAILABLE, sizeof available, &available, nullptr);
    int score = available != CL_FALSE && device.version >= 12 ? 8 : 1;
    if ((device.type & CL_DEVICE_TYPE_GPU) != 0) {
        get_info({query_kind::device, device.id}, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, nullptr);
        score += unified != CL_FALSE ? 3 : 4;
    } else if ((device.type & CL_DEVICE_TYPE_ACCELERATOR) != 0) {
        score += 2;
    } else if ((device.type & CL_DEVICE_TYPE_CPU) != 0) {
        score += 1;
    }
    return score;
}

CLX_DETAIL_COLD inline status make_no_match_error(const array<platform_entry>& entries, std::size_t count,
                                                  std::string_view pattern, const char* message_prefix,
                                                  source_location location) noexcept {
    string_builder message;
    if (count == 0)
        message.print(
            "no OpenCL %s. Install your GPU vendor's driver, or PoCL to run on the CPU (Debian and Ubuntu: apt "
            "install pocl-opencl-icd)",
            entries.size() == 0 ? "driver is installed, or none could be loaded" : "platform has a device");
    else
        message.print("no device matches %s'%.*s'. Give gpu, cpu, accelerator, platform:device or part of a name. The "
                      "devices are:",
                      message_prefix, get_print_length(pattern), pattern.data());
    for (std::size_t p = 0; p < entries.size(); ++p) {
        if (entries[p].devices.size() == 0)
            message.print("\n  %zu:- %s (%s)", p, entries[p].is_broken ? "broken" : "no device",
                          entries[p].name.c_str());
        for (std::size_t d = 0; d < entries[p].devices.size(); ++d)
            message.print("\n  %zu:%zu %s (%s)", p, d, entries[p].devices[d]->name.c_str(), entries[p].name.c_str());
    }
    return make_failure(entries.size() == 0 ? platform_not_found : CL_DEVICE_NOT_FOUND, message.view(), location);
}

CLX_DETAIL_COLD_ENTRY status list_platforms(array<cl_platform_id>& out, source_location location) noexcept {
    const scoped_lock lock(clx_detail_discovery_lock);
    cl_uint count = 0;
    const cl_int code = api::clGetPlatformIDs(0, nullptr, &count);
    if (code == platform_not_found || code == errc::missing_function) return {};
    if (code != CL_SUCCESS) return make_api_error(code, location, "clGetPlatformIDs");
    if (!out.allocate(count)) return make_out_of_memory_error(location);
    if (count != 0) CLX_DETAIL_CALL(location, clGetPlatformIDs, count, out.data(), nullptr);
    return {};
}

CLX_DETAIL_COLD_ENTRY status find_extension_function(cl_platform_id platform, const char* name, void*& out,
                                                     source_location location) noexcept {
    if (platform == nullptr) return make_empty_handle_error(CL_INVALID_PLATFORM, location, "platform");
    out = api::clGetExtensionFunctionAddressForPlatform(platform, name);
    if (out != nullptr) return {};
    string_builder platform_name;
    CLX_DETAIL_TRY(query_string({query_kind::platform, platform}, CL_PLATFORM_NAME, platform_name, location));
    return fail(errc::missing_function, location, "platform '%s' has no function %s", platform_name.c_str(), name);
}

CLX_DETAIL_COLD_ENTRY status list_devices(cl_platform_id platform, cl_device_type type, device_list& out,
                                          source_location location) noexcept {
    const scoped_lock lock(clx_detail_discovery_lock);
    cl_uint count = 0;
    const cl_int code = api::clGetDeviceIDs(platform, type, 0, nullptr, &count);
    // Apple returns this code if it has no device of the type.
    if (code == CL_INVALID_VALUE && type != CL_DEVICE_TYPE_ALL) return {};
    // Clover is a platform without a device.
    if (code == CL_DEVICE_NOT_FOUND || (code == CL_SUCCESS && count == 0)) return {};
    if (code != CL_SUCCESS) return make_api_error(code, location, "clGetDeviceIDs");
    array<cl_device_id> ids;
    if (!ids.allocate(count)) return make_out_of_memory_error(location);
    CLX_DETAIL_CALL(location, clGetDeviceIDs, platform, type, count, ids.data(), nullptr);
    if (!out.allocate(ids.size())) return make_out_of_memory_error(location);
    for (std::size_t i = 0; i < ids.size(); ++i) CLX_DETAIL_TRY(retain_device(ids[i], out[i], location));
    return {};
}

CLX_DETAIL_COLD_ENTRY status enumerate_devices(cl_device_type type, array<platform_entry>& out, std::size_t& count,
                                               source_location location) noexcept {
    array<cl_platform_id> ids;
    CLX_DETAIL_TRY(list_platforms(ids, location));
    if (!out.allocate(ids.size())) return make_out_of_memory_error(location);
    status last_error{};
    bool any_succeeded = false;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        status platform_status = query_string({query_kind::platform, ids[i]}, CL_PLATFORM_NAME, out[i].name, location);
        if (platform_status == status::ok) platform_status = list_devices(ids[i], type, out[i].devices, location);
        out[i].is_broken = platform_status != status::ok;
        any_succeeded |= !out[i].is_broken;
        if (out[i].is_broken) {
            discard(last_error);
            last_error = platform_status;
            out[i].devices = {};
            // Skipping a GPU because a host allocation failed would silently select the wrong device.
            if (is_out_of_memory(last_error)) return last_error;
        }
        count += out[i].devices.size();
    }
    if (!any_succeeded) return last_error;
    discard(last_error);
    return {};
}

CLX_DETAIL_COLD_ENTRY status select_device(std::string_view pattern, const char* message_prefix,
                                           shared<device_metadata>& out, source_location location) noexcept {
    array<platform_entry> entries;
    std::size_t count = 0;
    CLX_DETAIL_TRY(enumerate_devices(CL_DEVICE_TYPE_ALL, entries, count, location));
    const selector criteria = parse_selector(pattern);
    // As part of a name, "0" and "1" would both select the first of two H100s.
    if (criteria.name.size() == 1 && criteria.name[0] >= '0' && criteria.name[0] <= '9')
        return make_no_match_error(entries, count, pattern, message_prefix, location);
    const shared<device_metadata>* best_device = nullptr;
    int best_score = 0;
    for (std::size_t p = 0; p < entries.size(); ++p) {
        for (std::size_t d = 0; d < entries[p].devices.size(); ++d) {
            const device_metadata& metadata = *entries[p].devices[d];
            const bool is_name_match = contains_ignoring_case(metadata.name.view(), criteria.name);
            if ((metadata.type & criteria.type) == 0 ||
                (criteria.by_index && (criteria.platform != p || criteria.device != d)) ||
                (!is_name_match && !contains_ignoring_case(entries[p].name.view(), criteria.name)))
                continue;
            const int score = get_device_score(metadata) + (is_name_match ? 16 : 0);
            if (score <= best_score) continue;
            best_device = &entries[p].devices[d];
            best_score = score;
        }
    }
    if (best_device == nullptr) return make_no_match_error(entries, count, pattern, message_prefix, location);
    out = *best_device;
    return {};
}

CLX_DETAIL_COLD_ENTRY status select_default_device(shared<device_metadata>& out, source_location location) noexcept {
    return select_device(get_environment_variable("CLX_DEVICE"), "CLX_DEVICE=", out, location);
}

} // namespace detail
CLX_DETAIL_END
