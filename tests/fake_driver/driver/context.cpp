#include "query_output.hpp"
#include "state.hpp"

#include <algorithm>

_cl_context::~_cl_context() {
    auto& pending_callbacks = fake_driver::get_state().pending_callbacks;
    pending_callbacks.insert(pending_callbacks.end(), destructor_callbacks.rbegin(), destructor_callbacks.rend());
    for (cl_device_id device : devices) {
        --device->child_count;
        fake_driver::destroy_if_unused(device);
    }
}

namespace fake_driver {

using error_callback = decltype(_cl_context::on_error);

bool has_device(cl_context context, cl_device_id device) {
    return std::count(context->devices.begin(), context->devices.end(), device) != 0;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           error_callback on_error, void* data, cl_int* code) {
    if (count == 0 || devices == nullptr) return set_error(code, CL_INVALID_VALUE);
    for (cl_device_id device : std::span(devices, count))
        if (!validate_handle(device, CL_INVALID_DEVICE) || device->platform != devices[0]->platform)
            return set_error(code, CL_INVALID_DEVICE);
    auto* const context = create_object<_cl_context>(devices[0]->platform);
    context->context = context;
    context->devices.assign(devices, devices + count);
    for (cl_device_id device : context->devices) ++device->child_count;
    context->properties = copy_properties(properties);
    context->on_error = on_error;
    context->on_error_data = data;
    return context;
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   error_callback on_error, void* data, cl_int* code) {
    const auto requested_platform =
        find_property<cl_context_properties>(copy_properties(properties), CL_CONTEXT_PLATFORM, 0);
    for (cl_platform_id platform : get_state().platforms) {
        if (requested_platform != 0 && requested_platform != reinterpret_cast<cl_context_properties>(platform))
            continue;
        cl_device_id devices[2];
        cl_uint count = 0;
        const cl_int status = fake_driver::clGetDeviceIDs(platform, type, 2, devices, &count);
        if (status != CL_SUCCESS) return set_error(code, status);
        return fake_driver::clCreateContext(properties, count, devices, on_error, data, code);
    }
    return set_error(code, CL_INVALID_PLATFORM);
}

cl_int clRetainContext(cl_context context) {
    return retain(context);
}

cl_int clReleaseContext(cl_context context) {
    return release(context);
}

cl_int clGetContextInfo(cl_context context, cl_context_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{context, size, out, size_ret};
    switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT: return output.write_value<cl_uint>(context->reference_count);
    case CL_CONTEXT_DEVICES: return output.write_array(context->devices);
    case CL_CONTEXT_PROPERTIES: return output.write_array(context->properties);
    case CL_CONTEXT_NUM_DEVICES: return output.write_value<cl_uint>(static_cast<cl_uint>(context->devices.size()));
    default: return CL_INVALID_VALUE;
    }
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK* function)(cl_context, void*), void* data) {
    if (function == nullptr) return CL_INVALID_VALUE;
    context->destructor_callbacks.push_back(bind_callback(function, context, data));
    return CL_SUCCESS;
}

} // namespace fake_driver
