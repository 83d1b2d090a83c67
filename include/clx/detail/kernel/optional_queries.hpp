// A kernel's queries after OpenCL 1.2. They are inline so that only a program that uses them links their functions.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch.hpp>
#include <clx/queue.hpp>

CLX_DETAIL_BEGIN
namespace detail {

inline cl_int get_sub_group_info(const info_target& query, cl_uint name, std::size_t size, void* out,
                                 std::size_t* actual_size) noexcept {
    return api::clGetKernelSubGroupInfo(static_cast<cl_kernel>(query.object), query.device, name, query.input_size,
                                        query.input, size, out, actual_size);
}

/// The same query through cl_khr_subgroups, for a device before OpenCL 2.1, as AMD's are.
inline cl_int get_sub_group_info_khr(const info_target& query, cl_uint name, std::size_t size, void* out,
                                     std::size_t* actual_size) noexcept {
    using extension_function = cl_int(CL_API_CALL*)(cl_kernel, cl_device_id, cl_uint, std::size_t, const void*,
                                                    std::size_t, void*, std::size_t*);
    cl_platform_id platform = nullptr;
    const cl_int code = get_info({query_kind::device, query.device}, CL_DEVICE_PLATFORM, sizeof(void*),
                                 static_cast<void*>(&platform), nullptr);
    if (code != CL_SUCCESS) return code;
    void* const function = api::clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSubGroupInfoKHR");
    if (function == nullptr) return errc::missing_function;
    return reinterpret_cast<extension_function>(function)(static_cast<cl_kernel>(query.object), query.device, name,
                                                          query.input_size, query.input, size, out, actual_size);
}

/// Sets the local size of `range` to the one that the driver suggests for `kernel` on `target_queue`.
inline status suggest_local(cl_kernel kernel, const kernel_metadata& metadata, const queue& target_queue,
                            range_sizes& range, source_location location) noexcept {
    using extension_function = cl_int(CL_API_CALL*)(cl_command_queue, cl_kernel, cl_uint, const std::size_t*,
                                                    const std::size_t*, std::size_t*);
    if (handle_access::get_metadata(target_queue).context != metadata.context)
        return fail(CL_INVALID_CONTEXT, location, "the kernel belongs to another context than the queue");
    const bool has_extension = target_queue.device().has_extension("cl_khr_suggested_local_work_size");
    if (!has_extension)
        CLX_DETAIL_TRY(require_feature(*handle_access::get_metadata(target_queue).state->device,
                                       features::suggested_size, location));
    launch_part part{};
    std::size_t local_memory_size = 0;
    range.local = make_sizes<1>();
    CLX_DETAIL_TRY(check_arguments(metadata, {nullptr, nullptr, 0}, local_memory_size, location));
    CLX_DETAIL_TRY(resolve_range(*metadata.state, {}, {range.global, range.local, range.offset}, part, location));
    range.local.count = range.global.count;
    if (get_volume(part.global) == 0) return {};
    const cl_uint dimensions = range.global.count;
    if (!has_extension) {
        CLX_DETAIL_CALL(location, clGetKernelSuggestedLocalWorkSize, target_queue.get(), kernel, dimensions,
                        part.offset, part.global, range.local.values);
        return {};
    }
    const char* const name = "clGetKernelSuggestedLocalWorkSizeKHR";
    void* function = nullptr;
    CLX_DETAIL_TRY(find_extension_function(handle_access::get_metadata(target_queue).state->device->platform, name,
                                           function, location));
    const cl_int code = reinterpret_cast<extension_function>(function)(target_queue.get(), kernel, dimensions,
                                                                       part.offset, part.global, range.local.values);
    if (code != CL_SUCCESS) return make_api_error(code, location, name);
    return {};
}

} // namespace detail
CLX_DETAIL_END
