// The entry point for an ICD loader. With FAKE_NULL_DRIVER, clSetKernelArg and clEnqueueNDRangeKernel return
// immediately, so that an instruction count measures their caller.
#include "opencl.hpp"

#include <string_view>

namespace {

constexpr int platform_ids_slot = 0;
constexpr int platform_info_slot = 1;

#ifdef FAKE_NULL_DRIVER
constexpr int set_argument_slot = 38;
constexpr int launch_slot = 59;

cl_int CL_API_CALL set_argument_stub(cl_kernel /*kernel*/, cl_uint /*index*/, size_t /*size*/, const void* /*value*/) {
    return CL_SUCCESS;
}

cl_int CL_API_CALL launch_stub(cl_command_queue /*queue*/, cl_kernel /*kernel*/, cl_uint /*dimensions*/,
                               const size_t* /*offset*/, const size_t* /*global*/, const size_t* /*local*/,
                               cl_uint /*count*/, const cl_event* /*wait_list*/, cl_event* /*event*/) {
    return CL_SUCCESS;
}

constexpr int wait_slot = 41;
constexpr int retain_event_slot = 43;
constexpr int release_event_slot = 44;
constexpr int set_svm_slot = 134;

template <class... Parameters>
cl_int CL_API_CALL return_success(Parameters... /*arguments*/) {
    return CL_SUCCESS;
}

/// Returns `queue` as the event: the loader reads only its dispatch table.
cl_int CL_API_CALL launch_with_event(cl_command_queue queue, cl_kernel /*kernel*/, cl_uint /*dimensions*/,
                                     const size_t* /*offset*/, const size_t* /*global*/, const size_t* /*local*/,
                                     cl_uint /*count*/, const cl_event* /*wait_list*/, cl_event* event) {
    if (event != nullptr) *event = reinterpret_cast<cl_event>(queue);
    return CL_SUCCESS;
}

/// A launch with SVM needs an event. After the first SVM argument, launches return one and the event calls are no-ops.
cl_int CL_API_CALL set_first_svm_argument(cl_kernel /*kernel*/, cl_uint /*index*/, const void* /*address*/) {
    using fake_driver::any_function;
    any_function* const table = fake_driver::get_dispatch_table();
    table[set_svm_slot] = reinterpret_cast<any_function>(return_success<cl_kernel, cl_uint, const void*>);
    table[launch_slot] = reinterpret_cast<any_function>(launch_with_event);
    table[wait_slot] = reinterpret_cast<any_function>(return_success<cl_uint, const cl_event*>);
    table[retain_event_slot] = table[release_event_slot] = reinterpret_cast<any_function>(return_success<cl_event>);
    return CL_SUCCESS;
}
#endif

} // namespace

void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
    fake_driver::any_function* const table = fake_driver::get_dispatch_table();
#ifdef FAKE_NULL_DRIVER
    table[set_argument_slot] = reinterpret_cast<fake_driver::any_function>(set_argument_stub);
    table[launch_slot] = reinterpret_cast<fake_driver::any_function>(launch_stub);
    table[set_svm_slot] = reinterpret_cast<fake_driver::any_function>(set_first_svm_argument);
#endif
    const std::string_view function_name = name;
    if (function_name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(table[platform_ids_slot]);
    if (function_name == "clGetPlatformInfo") return reinterpret_cast<void*>(table[platform_info_slot]);
    return nullptr;
}
