#include "query_output.hpp"
#include "scheduler.hpp"

_cl_command_queue::~_cl_command_queue() {
    if (context->default_device_queue == this) context->default_device_queue = nullptr;
}

namespace fake_driver {
namespace {

constexpr cl_command_queue_properties host_flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

cl_command_queue make_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int* code) {
    if (!has_device(context, device)) return set_error(code, CL_INVALID_DEVICE);
    if (context->platform->minimal && (flags & ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}) != 0)
        return set_error(code, CL_INVALID_QUEUE_PROPERTIES);
    poll_detached();
    auto* const queue = create_object<_cl_command_queue>(context);
    queue->device = device;
    queue->flags = flags;
    return queue;
}

} // namespace

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* code) {
    return (flags & ~host_flags) == 0 ? make_queue(context, device, flags, code) : set_error(code, CL_INVALID_VALUE);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* code) {
    const vector<cl_queue_properties> pairs = copy_properties(properties);
    const auto flags = find_property<cl_queue_properties>(pairs, CL_QUEUE_PROPERTIES, 0);
    const bool on_device = (flags & CL_QUEUE_ON_DEVICE) != 0;
    const bool is_default = (flags & CL_QUEUE_ON_DEVICE_DEFAULT) != 0;
    if (on_device ? (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 : (flags & ~host_flags) != 0)
        return set_error(code, CL_INVALID_VALUE);
    if (is_default && context->default_device_queue != nullptr) {
        retain(context->default_device_queue);
        return context->default_device_queue;
    }
    cl_command_queue queue = make_queue(context, device, flags, code);
    if (queue == nullptr) return nullptr;
    queue->properties = pairs;
    if (is_default) context->default_device_queue = queue;
    return queue;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue queue) {
    if (!check_optional_feature(context)) return CL_INVALID_OPERATION;
    if (!has_device(context, device)) return CL_INVALID_DEVICE;
    if ((queue->flags & CL_QUEUE_ON_DEVICE) == 0 || queue->context != context) return CL_INVALID_COMMAND_QUEUE;
    context->default_device_queue = queue;
    return CL_SUCCESS;
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
    return retain(queue);
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
    flush(queue);
    return release(queue);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info query, size_t size, void* out,
                             size_t* size_ret) {
    const query_output output{queue, size, out, size_ret};
    switch (query) {
    case CL_QUEUE_CONTEXT: return output.write_value<cl_context>(queue->context);
    case CL_QUEUE_DEVICE: return output.write_value<cl_device_id>(queue->device);
    case CL_QUEUE_REFERENCE_COUNT: return output.write_value<cl_uint>(queue->reference_count);
    case CL_QUEUE_PROPERTIES: return output.write_value<cl_command_queue_properties>(queue->flags);
    default: break;
    }
    switch (output.is_newer_than_1_2() ? query : 0) {
    case CL_QUEUE_SIZE:
        if ((queue->flags & CL_QUEUE_ON_DEVICE) == 0) return CL_INVALID_COMMAND_QUEUE;
        return output.write_value<cl_uint>(
            static_cast<cl_uint>(find_property<cl_queue_properties>(queue->properties, CL_QUEUE_SIZE, 16384)));
    case CL_QUEUE_DEVICE_DEFAULT: return output.write_value<cl_command_queue>(queue->context->default_device_queue);
    case CL_QUEUE_PROPERTIES_ARRAY: return output.write_array(queue->properties);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clFlush(cl_command_queue queue) {
    flush(queue);
    poll_detached();
    return CL_SUCCESS;
}

// Returns CL_SUCCESS even if commands failed, as real drivers do.
cl_int clFinish(cl_command_queue queue) {
    vector<internal_ref<_cl_event>> commands;
    for (const internal_ref<_cl_event>& event : get_state().in_flight)
        if (event->queue == queue) commands.push_back(event);
    for (const internal_ref<_cl_event>& event : commands) wait_for(event);
    return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
    return enqueue({queue, CL_COMMAND_MARKER, count, wait_list, event});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* wait_list, cl_event* event) {
    return enqueue({queue, CL_COMMAND_BARRIER, count, wait_list, event});
}

} // namespace fake_driver
