// Platforms, their configuration, and the lifetime of their devices.
#include "query_output.hpp"
#include "state.hpp"

#include <algorithm>

namespace fake_driver {
namespace {

constexpr cl_platform_info icd_suffix_query = 0x0920;
constexpr cl_int platform_not_found = -1001;

bool apply_token(std::string_view token, platform_traits& traits) {
    constexpr std::pair<std::string_view, cl_device_type> types[] = {{"cpu", CL_DEVICE_TYPE_CPU},
                                                                     {"gpu", CL_DEVICE_TYPE_GPU},
                                                                     {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
                                                                     {"empty", 0}};
    constexpr std::pair<std::string_view, bool platform_traits::*> trait_members[] = {
        {"broken", &platform_traits::broken},
        {"two_devices", &platform_traits::two_devices},
        {"opencl_1_2", &platform_traits::opencl_1_2},
        {"minimal", &platform_traits::minimal},
        {"zero_sizes", &platform_traits::zero_sizes},
        {"no_signatures", &platform_traits::no_signatures},
        {"embedded", &platform_traits::embedded},
        {"rusticl", &platform_traits::rusticl},
        {"nvidia", &platform_traits::nvidia},
        {"intel", &platform_traits::intel},
        {"amd", &platform_traits::amd},
        {"clvk", &platform_traits::clvk},
        {"apple", &platform_traits::apple},
        {"runs_failed", &platform_traits::runs_failed},
        {"no_timer", &platform_traits::no_timer},
        {"gl", &platform_traits::gl},
        {"usm", &platform_traits::usm}};
    for (const auto& [name, type] : types) {
        if (token != name) continue;
        traits.type = type;
        return true;
    }
    for (const auto& [name, trait] : trait_members)
        if (token == name) return traits.*trait = true;
    return false;
}

template <class T>
cl_int write_list(const T* items, cl_uint count, cl_uint capacity, T* out, cl_uint* count_ret) {
    if ((out == nullptr && count_ret == nullptr) || (out != nullptr && capacity == 0)) return CL_INVALID_VALUE;
    if (out != nullptr) std::copy_n(items, std::min(count, capacity), out);
    if (count_ret != nullptr) *count_ret = count;
    return CL_SUCCESS;
}

template <cl_uint Index>
cl_uint CL_API_CALL get_platform_index() {
    return Index;
}

} // namespace

bool configure_platforms(std::string_view specification) {
    const vector<std::string_view> entries = split(specification, ',');
    bool is_valid = entries.size() <= get_state().platforms.size();
    for (cl_platform_id platform : get_state().platforms) {
        platform_traits& traits = *platform;
        traits = {};
        if (platform->index >= entries.size()) continue;
        for (const std::string_view token : split(entries[platform->index], '+'))
            is_valid &= apply_token(token, traits);
    }
    return is_valid;
}

void create_platforms() {
    const char* const variable = std::getenv("CLX_FAKE_PLATFORMS");
    const std::string_view specification = variable != nullptr ? variable : "cpu,gpu";
    if (specification == "none") return;
    for (unsigned index = 0; index < std::min(split(specification, ',').size(), max_platforms); ++index) {
        auto* const platform = create_object<_cl_platform_id>(nullptr);
        platform->is_permanent = true;
        platform->platform = platform;
        platform->index = index;
        for (unsigned device_index = 0; device_index < platform->devices.size(); ++device_index) {
            platform->devices[device_index] = create_object<_cl_device_id>(platform);
            platform->devices[device_index]->is_permanent = true;
            platform->devices[device_index]->index = device_index;
        }
        get_state().platforms.push_back(platform);
    }
    if (!configure_platforms(specification))
        record_fault("CLX_FAKE_PLATFORMS has an unknown token or too many platforms");
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* out, cl_uint* count_ret) {
    const vector<cl_platform_id>& platforms = get_state().platforms;
    const cl_int code = write_list(platforms.data(), static_cast<cl_uint>(platforms.size()), capacity, out, count_ret);
    return platforms.empty() ? platform_not_found : code;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{platform, size, out, size_ret};
    // A loader drops a platform that does not return valid results for these two queries.
    if (query == CL_PLATFORM_EXTENSIONS || query == icd_suffix_query) {
        const string value = query == icd_suffix_query ? "FAKE" : "cl_khr_icd";
        const cl_int code = output.write_string(value);
        if (size_ret != nullptr) *size_ret = value.size() + 1;
        return code;
    }
    if (platform->broken) return CL_OUT_OF_RESOURCES;
    switch (query) {
    case CL_PLATFORM_PROFILE: return output.write_string("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return output.write_string(platform->opencl_1_2 ? "OpenCL 1.2 " : "OpenCL 3.0 ");
    case CL_PLATFORM_NAME:
        if (platform->rusticl) return output.write_string("rusticl");
        if (platform->nvidia) return output.write_string("NVIDIA CUDA");
        if (platform->intel) return output.write_string("Intel(R) OpenCL Graphics");
        if (platform->amd) return output.write_string("AMD Accelerated Parallel Processing");
        if (platform->clvk) return output.write_string("clvk");
        if (platform->apple) return output.write_string("Apple");
        return output.write_string(string("Fake Platform ") + static_cast<char>('A' + platform->index));
    case CL_PLATFORM_VENDOR: return output.write_string("clx");
    default: break;
    }
    switch (output.is_newer_than_1_2() ? query : 0) {
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return output.write_value<cl_ulong>(platform->minimal ? 0 : 1);
    case CL_PLATFORM_NUMERIC_VERSION: return output.write_value<cl_version>(3U << 22);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return output.write_value<cl_name_version>({1U << 22, "cl_khr_icd"});
    default: return CL_INVALID_VALUE;
    }
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
    constexpr std::array<cl_uint(CL_API_CALL*)(), max_platforms> copies{
        get_platform_index<0>, get_platform_index<1>, get_platform_index<2>, get_platform_index<3>,
        get_platform_index<4>, get_platform_index<5>, get_platform_index<6>, get_platform_index<7>};
    if (name == nullptr) return nullptr;
#define FAKE_LOOK_UP(function, slot, min_version, arity)                                                               \
    if (std::string_view(name) == #function) return reinterpret_cast<void*>(get_dispatch_table()[slot]);
    FAKE_EXTENSION_FUNCTIONS(FAKE_LOOK_UP)
#undef FAKE_LOOK_UP
    constexpr std::size_t sub_group_slot = 142;
    if (platform->amd && std::string_view(name) == "clGetKernelSubGroupInfoKHR")
        return reinterpret_cast<void*>(get_dispatch_table()[sub_group_slot]);
    if (std::string_view(name) != fake::extension_function) return nullptr;
    return reinterpret_cast<void*>(copies[platform->index]);
}

cl_int clUnloadPlatformCompiler(cl_platform_id /*platform*/) {
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* out,
                      cl_uint* count_ret) {
    if (platform->broken) return CL_OUT_OF_RESOURCES;
    if (type == 0) return CL_INVALID_DEVICE_TYPE;
    const bool is_default = type == CL_DEVICE_TYPE_DEFAULT;
    if (platform->type == 0 || (!is_default && (type & platform->type) == 0))
        return platform->apple ? CL_INVALID_VALUE : CL_DEVICE_NOT_FOUND;
    return write_list(platform->devices.data(), platform->two_devices && !is_default ? 2 : 1, capacity, out, count_ret);
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* properties, cl_uint capacity,
                          cl_device_id* out, cl_uint* count_ret) {
    if (!check_optional_feature(device) || properties == nullptr) return CL_INVALID_VALUE;
    vector<cl_uint> units;
    std::size_t length = 3;
    if (properties[0] == CL_DEVICE_PARTITION_EQUALLY && properties[1] > 0) {
        units.assign(device->compute_units / static_cast<cl_uint>(properties[1]), static_cast<cl_uint>(properties[1]));
    } else if (properties[0] == CL_DEVICE_PARTITION_BY_COUNTS) {
        for (; properties[length - 2] != 0; ++length) units.push_back(static_cast<cl_uint>(properties[length - 2]));
    } else if (properties[0] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) {
        units.assign(2, device->compute_units / 2);
    } else {
        return CL_INVALID_VALUE;
    }
    cl_ulong total = 0;
    for (const cl_uint unit_count : units) total += unit_count;
    if (total == 0) return CL_DEVICE_PARTITION_FAILED;
    if (total > device->compute_units) return CL_INVALID_DEVICE_PARTITION_COUNT;
    if (out != nullptr && capacity < units.size()) return CL_INVALID_VALUE;
    if (count_ret != nullptr) *count_ret = static_cast<cl_uint>(units.size());
    for (std::size_t i = 0; out != nullptr && i < units.size(); ++i) {
        out[i] = create_object<_cl_device_id>(device);
        out[i]->index = device->index;
        out[i]->compute_units = units[i];
        out[i]->partition.assign(properties, properties + length);
    }
    return CL_SUCCESS;
}

cl_int clRetainDevice(cl_device_id device) {
    return retain(device);
}

cl_int clReleaseDevice(cl_device_id device) {
    return release(device);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* host) {
    if (!check_optional_feature(device)) return CL_INVALID_OPERATION;
    if (host == nullptr) return CL_INVALID_VALUE;
    *host = ++get_state().clock;
    return CL_SUCCESS;
}

// The device's clock is one second ahead, so that a test detects swapped timestamps.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* device_time, cl_ulong* host) {
    const cl_int code = device_time != nullptr ? fake_driver::clGetHostTimer(device, host) : CL_INVALID_VALUE;
    if (code == CL_SUCCESS) *device_time = *host + 1'000'000'000;
    return code;
}

} // namespace fake_driver
