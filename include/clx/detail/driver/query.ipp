// The definitions for <clx/detail/driver/query.hpp>, which includes this file at its end.
// Also defines <clx/detail/driver/layer_interface.hpp>.
// Also defines <clx/detail/driver/api_error.hpp>.
#pragma once

#include <clx/detail/driver/event_callback.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY const char* get_error_hint(cl_int code) noexcept {
    switch (code) {
    case CL_DEVICE_NOT_FOUND: return ": the platform has no such device";
    case CL_DEVICE_NOT_AVAILABLE: return ": the device is offline, or another process has exclusive access to it";
    case CL_COMPILER_NOT_AVAILABLE: return ": the device has no compiler, so it accepts only binaries";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return ": the device is out of memory (drivers allocate at first use)";
    case CL_OUT_OF_RESOURCES:
        return ": the device ran out of memory or registers, or an earlier kernel accessed memory out of bounds";
    case CL_OUT_OF_HOST_MEMORY: return ": the driver is out of host memory";
    case CL_INVALID_KERNEL_ARGS:
        return ": the driver considers an argument unset. On NVIDIA, a buffer cannot replace SVM in a kernel's "
               "parameter; create another kernel";
    case CL_MEM_COPY_OVERLAP: return ": the source and the destination overlap";
    case CL_INVALID_COMMAND_QUEUE: return ": the queue is invalid, as after an out-of-bounds access by a kernel";
    case CL_INVALID_CONTEXT: return ": the objects and events involved do not all belong to one context";
    case CL_INVALID_DEVICE: return ": the device is not one of the context's devices";
    case CL_IMAGE_FORMAT_MISMATCH: return ": the two images have different formats";
    case CL_MISALIGNED_SUB_BUFFER_OFFSET: return ": a slice's offset is not aligned for this device";
    case invalid_spec_id: return ": the SPIR-V has no specialization constant with that id";
    case CL_INVALID_PROPERTY: return ": the driver does not support a property or its value";
    case CL_INVALID_BINARY: return ": the binary is corrupt, or was built for another device or driver";
    case CL_INVALID_PROGRAM_EXECUTABLE:
        return ": the program is not built and linked for this device, or has no function marked 'kernel'";
    case errc::missing_function:
        return ": the function is not in this machine's OpenCL library, or is newer than the OpenCL headers or "
               "CL_TARGET_OPENCL_VERSION of this build";
    default: return "";
    }
}

CLX_DETAIL_COLD_ENTRY status make_api_error(cl_int code, source_location location, const char* function) noexcept {
    return fail(code, location, "%s failed%s", function, get_error_hint(code));
}

CLX_DETAIL_COLD_ENTRY status make_empty_handle_error(cl_int code, source_location location,
                                                     const char* display_name) noexcept {
    return fail(code, location, "the %s is empty: it was moved from, detached or never created", display_name);
}

CLX_DETAIL_COLD_ENTRY status make_null_handle_error(cl_int code, source_location location,
                                                    const char* display_name) noexcept {
    return fail(code, location, "the raw handle for the %s is null", display_name);
}

struct query_kind_traits {
    const char* display_name;
    const char* function;
    cl_int invalid_code;
};

inline constexpr query_kind_traits query_kind_table[] = {
    {"object", "", CL_INVALID_VALUE},
    {"platform", "clGetPlatformInfo", CL_INVALID_PLATFORM},
    {"device", "clGetDeviceInfo", CL_INVALID_DEVICE},
    {"context", "clGetContextInfo", CL_INVALID_CONTEXT},
    {"queue", "clGetCommandQueueInfo", CL_INVALID_COMMAND_QUEUE},
    {"memory object", "clGetMemObjectInfo", CL_INVALID_MEM_OBJECT},
    {"image", "clGetImageInfo", CL_INVALID_MEM_OBJECT},
    {"pipe", "clGetPipeInfo", CL_INVALID_MEM_OBJECT},
    {"sampler", "clGetSamplerInfo", CL_INVALID_SAMPLER},
    {"program", "clGetProgramInfo", CL_INVALID_PROGRAM},
    {"program on a device", "clGetProgramBuildInfo", CL_INVALID_PROGRAM},
    {"kernel", "clGetKernelInfo", CL_INVALID_KERNEL},
    {"kernel's argument", "clGetKernelArgInfo", CL_INVALID_KERNEL},
    {"kernel on a device", "clGetKernelWorkGroupInfo", CL_INVALID_KERNEL},
    {"kernel's sub-groups", "clGetKernelSubGroupInfo", CL_INVALID_KERNEL},
    {"event", "clGetEventInfo", CL_INVALID_EVENT},
    {"event", "clGetEventProfilingInfo", CL_INVALID_EVENT},
};

CLX_DETAIL_ENTRY cl_int get_info(const info_target& target, cl_uint name, std::size_t size, void* out,
                                 std::size_t* actual_size) noexcept {
    void* const raw = target.object;
    switch (target.kind) {
    case query_kind::platform:
        return api::clGetPlatformInfo(static_cast<cl_platform_id>(raw), name, size, out, actual_size);
    case query_kind::device: return api::clGetDeviceInfo(static_cast<cl_device_id>(raw), name, size, out, actual_size);
    case query_kind::context: return api::clGetContextInfo(static_cast<cl_context>(raw), name, size, out, actual_size);
    case query_kind::queue:
        return api::clGetCommandQueueInfo(static_cast<cl_command_queue>(raw), name, size, out, actual_size);
    case query_kind::memory: return api::clGetMemObjectInfo(static_cast<cl_mem>(raw), name, size, out, actual_size);
    case query_kind::image: return api::clGetImageInfo(static_cast<cl_mem>(raw), name, size, out, actual_size);
    case query_kind::sampler: return api::clGetSamplerInfo(static_cast<cl_sampler>(raw), name, size, out, actual_size);
    case query_kind::program: return api::clGetProgramInfo(static_cast<cl_program>(raw), name, size, out, actual_size);
    case query_kind::build:
        return api::clGetProgramBuildInfo(static_cast<cl_program>(raw), target.device, name, size, out, actual_size);
    case query_kind::kernel: return api::clGetKernelInfo(static_cast<cl_kernel>(raw), name, size, out, actual_size);
    case query_kind::argument:
        return api::clGetKernelArgInfo(static_cast<cl_kernel>(raw), target.index, name, size, out, actual_size);
    case query_kind::work_group:
        return api::clGetKernelWorkGroupInfo(static_cast<cl_kernel>(raw), target.device, name, size, out, actual_size);
    case query_kind::event:
        if (const cl_int* const callback_status = event_callback::find_status(raw);
            callback_status != nullptr && name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
            size == sizeof *callback_status) {
            std::memcpy(out, callback_status, size);
            if (actual_size != nullptr) *actual_size = size;
            return CL_SUCCESS;
        }
        return api::clGetEventInfo(static_cast<cl_event>(raw), name, size, out, actual_size);
    case query_kind::profiling:
        return api::clGetEventProfilingInfo(static_cast<cl_event>(raw), name, size, out, actual_size);
    default: return target.get_info_function(target, name, size, out, actual_size);
    }
}

/// `expected_size` and `actual_size` are the sizes of the caller's type and of the result, if those differ.
CLX_DETAIL_COLD inline status make_query_error(const info_target& target, cl_uint name, cl_int code,
                                               source_location location, std::size_t expected_size = 0,
                                               std::size_t actual_size = 0) noexcept {
    const query_kind_traits& traits = query_kind_table[static_cast<int>(target.kind)];
    const query_row row = find_query(name);
    string_builder message;
    if (row.name != nullptr)
        message.print("query %s", row.name);
    else
        message.print("query 0x%X", name);
    if (expected_size != actual_size)
        message.print(" returns %zu bytes, which does not fit the %zu-byte type that it was read as", actual_size,
                      expected_size);
    else if (code == CL_PROFILING_INFO_NOT_AVAILABLE)
        message.print(": %s", profiling_required_message);
    else if (code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
        message.print(": the driver kept no signature, as for a binary or a build without -cl-kernel-arg-info");
    else if (code == CL_INVALID_VALUE && row.min_version > 12)
        message.print(": the driver does not support it for this %s; it needs OpenCL %d.%d", traits.display_name,
                      row.min_version / 10, row.min_version % 10);
    else if (code == CL_INVALID_VALUE)
        message.print(": the driver does not support it for this %s", traits.display_name);
    else
        message.print(": %s failed%s", traits.function, get_error_hint(code));
    return make_failure(code, message.view(), location);
}

CLX_DETAIL_ENTRY status query_bytes(const info_target& target, cl_uint name, void* out, std::size_t size,
                                    source_location location) noexcept {
    if (size == 0) return {};
    std::size_t actual_size = 0;
    const cl_int code = get_info(target, name, size, out, &actual_size);
    if (code == CL_SUCCESS && actual_size == sizeof(cl_uint) && size == sizeof(cl_ulong)) {
        // A driver bug: PoCL 3.1 returns only 4 bytes for one bit field, and NVIDIA for a null queue.
        cl_uint low_bits = 0;
        std::memcpy(&low_bits, out, sizeof low_bits);
        const cl_ulong widened = low_bits;
        std::memcpy(out, &widened, sizeof widened);
        const query_result_type type = find_query(name).type;
        if (type == query_result_type::uint64 || (type == query_result_type::queue && low_bits == 0)) return {};
    }
    if (code == CL_INVALID_VALUE && get_info(target, name, 0, nullptr, &actual_size) != CL_SUCCESS) actual_size = 0;
    if ((code == CL_SUCCESS || code == CL_INVALID_VALUE) && actual_size != 0 && actual_size != size)
        return make_query_error(target, name, CL_INVALID_VALUE, location, size, actual_size);
    if (code != CL_SUCCESS) return make_query_error(target, name, code, location);
    return {};
}

CLX_DETAIL_COLD_ENTRY status query_count(const info_target& target, cl_uint name, std::size_t item_size,
                                         std::size_t& count, source_location location) noexcept {
    std::size_t size = 0;
    const cl_int code = get_info(target, name, 0, nullptr, &size);
    if (code != CL_SUCCESS) return make_query_error(target, name, code, location);
    if (size % item_size != 0) return make_query_error(target, name, CL_INVALID_VALUE, location, item_size, size);
    count = size / item_size;
    return {};
}

CLX_DETAIL_COLD_ENTRY status query_string(const info_target& target, cl_uint name, string_builder& out,
                                          source_location location) noexcept {
    std::size_t size = 0;
    if (name == CL_PROGRAM_KERNEL_NAMES) { // NVIDIA crashes when there is none
        CLX_DETAIL_TRY(query_value(target, CL_PROGRAM_NUM_KERNELS, size, location));
        if (size == 0) return {};
    }
    CLX_DETAIL_TRY(query_count(target, name, 1, size, location));
    const std::size_t start = out.size();
    char* const destination = out.extend(size);
    if (destination == nullptr) return make_out_of_memory_error(location);
    std::memset(destination, 0, size);
    const cl_int code = size != 0 ? get_info(target, name, size, destination, nullptr) : CL_SUCCESS;
    out.truncate(start + std::strlen(destination));
    if (code != CL_SUCCESS) return make_query_error(target, name, code, location);
    return {};
}

CLX_DETAIL_COLD_ENTRY status query_short_string(const info_target& target, cl_uint name, string_builder& out,
                                                source_location location, std::size_t expected_length) noexcept {
    const std::size_t start = out.size();
    const std::size_t capacity = expected_length + 1;
    char* const destination = out.extend(capacity);
    if (destination == nullptr) return make_out_of_memory_error(location);
    std::memset(destination, 0, capacity);
    std::size_t size = 0;
    const cl_int code = get_info(target, name, capacity, destination, &size);
    const bool is_complete = code == CL_SUCCESS && size <= capacity;
    destination[is_complete ? size : 0] = '\0';
    out.truncate(start + std::strlen(destination));
    if (is_complete) return {};
    if (code != CL_SUCCESS && code != CL_INVALID_VALUE) return make_query_error(target, name, code, location);
    return query_string(target, name, out, location);
}

CLX_DETAIL_COLD_ENTRY status check_query(const info_target& target, cl_uint name, const value_layout& requested,
                                         source_location location) noexcept {
    struct named_layout {
        const char* name;
        value_layout layout;
    };
#define CLX_DETAIL_X(id, ...) {#__VA_ARGS__, value_layout_v<__VA_ARGS__>},
    static constexpr named_layout types[] = {CLX_DETAIL_QUERY_TYPES(CLX_DETAIL_X)};
#undef CLX_DETAIL_X
    const query_row row = find_query(name);
    if (row.name == nullptr) {
        if (requested.form_kind != value_layout::form::strings && requested.form_kind != value_layout::form::binaries)
            return {};
        return fail(CL_INVALID_VALUE, location, "query 0x%X is not known to return a list of lists", name);
    }
    if (row.object != target.kind)
        return fail(CL_INVALID_VALUE, location, "%s is a query of a %s, not of a %s", row.name,
                    query_kind_table[static_cast<int>(row.object)].display_name,
                    query_kind_table[static_cast<int>(target.kind)].display_name);
    const named_layout& actual_type = types[static_cast<int>(row.type)];
    if (actual_type.layout.form_kind == requested.form_kind &&
        actual_type.layout.element_kind == requested.element_kind &&
        actual_type.layout.element_size == requested.element_size)
        return {};
    constexpr const char* element_names[] = {"integer", "floating-point number", "pointer", "struct"};
    string_builder description;
    if (requested.form_kind == value_layout::form::string)
        description.append("a string");
    else
        description.print("%s %s of %zu byte%s",
                          requested.form_kind == value_layout::form::scalar ? "one" : "a list, each item one",
                          element_names[static_cast<int>(requested.element_kind)], requested.element_size,
                          get_plural_suffix(requested.element_size));
    return fail(CL_INVALID_VALUE, location, "%s has the type %s, but was read as %s; info<%s>() has the right type",
                row.name, actual_type.name, description.c_str(), row.name);
}

CLX_DETAIL_COLD_ENTRY status make_empty_target_error(query_kind kind, source_location location) noexcept {
    const query_kind_traits& traits = query_kind_table[static_cast<int>(kind)];
    return make_empty_handle_error(traits.invalid_code, location, traits.display_name);
}

CLX_DETAIL_COLD_ENTRY status connect_layer(cl_device_id device, source_location location) noexcept {
    cl_platform_id platform = nullptr;
    CLX_DETAIL_CALL(location, clGetDeviceInfo, device, cl_device_info{CL_DEVICE_PLATFORM}, sizeof(void*),
                    static_cast<void*>(&platform), nullptr);
    const auto function =
        reinterpret_cast<layer_function>(api::clGetExtensionFunctionAddressForPlatform(platform, layer_function_name));
    if (function == nullptr && clx_detail_interceptor_lookup != nullptr)
        return fail(CL_INVALID_OPERATION, location,
                    "CLX_CHECK or CLX_TRACE is set, but <clx/extras/debug.hpp> cannot intercept this program's OpenCL "
                    "calls, as with a static loader; run the program under clx-check or clx-trace");
    const layer_interface* const layer = function != nullptr ? function(layer_interface_version) : nullptr;
    atomic_store(CLX_DETAIL_CONNECTED_LAYER, reinterpret_cast<atomic_word>(layer));
    const char* const settings_error = layer != nullptr ? layer->get_settings_error() : "";
    return *settings_error != '\0' ? make_failure(CL_INVALID_VALUE, settings_error, location) : status::ok;
}

CLX_DETAIL_COLD_ENTRY status call_annotated(status (*function)(void* data), void* data, source_location location,
                                            const launch_annotation* launch, bool is_internal) {
    const layer_interface& layer = *get_layer();
    call_annotation annotation{location.file_name(), location.line(), launch, is_internal};
    // `function` may throw.
    const struct restorer {
        const layer_interface& layer;
        const call_annotation* previous;
        CLX_DETAIL_HOT ~restorer() { layer.exchange_annotation(previous); }
    } scope{layer, layer.exchange_annotation(&annotation)};
    annotation.is_internal |= scope.previous != nullptr && scope.previous->is_internal;
    const status call_status = function(data);
    if (call_status == status::ok || get_error_code(call_status) != errc::check_failed) return call_status;
    discard(call_status);
    return make_failure(errc::check_failed, layer.get_last_message(), location);
}

} // namespace detail
CLX_DETAIL_END
