// One use of each feature that a device or an OpenCL library may not support.
#pragma once

#include "context_fixture.hpp"

namespace fake {

struct optional_feature {
    /// The feature's name in the error message.
    const char* name;
    const char* function;
    int min_version;
    /// Whether it is optional in OpenCL 3.0.
    bool is_optional;
    clx::result<void> (*use)(context_fixture&);
};

template <class T>
clx::result<void> discard_value(clx::result<T> result) {
    CLX_TRY(std::move(result));
    return {};
}

inline constexpr cl_uint max_sub_groups_query = 0x11B9;
inline constexpr cl_ulong vendor_property = 0x4000;

#define FAKE_USE(...) [](context_fixture& f) { return discard_value(__VA_ARGS__); }
inline constexpr optional_feature optional_features[] = {
    {"sub-devices", "clCreateSubDevices", 120, true, FAKE_USE(f.device.partition({CL_DEVICE_PARTITION_EQUALLY, 4}))},
    {"images", "clCreateImage", 120, true, FAKE_USE(clx::image2d::create(f.context, float_format, {4, 4}))},
    {"images", "clCreateSampler", 120, true,
     FAKE_USE(clx::sampler::create(f.context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST))},
    {"built-in kernels", "clCreateProgramWithBuiltInKernels", 120, true,
     FAKE_USE(clx::program::from_built_in(f.context, "fake_copy"))},
    {"out-of-order", "clCreateCommandQueue", 120, true,
     FAKE_USE(clx::queue::create(f.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))},
    {"shared virtual memory", "clSVMAlloc", 200, true, FAKE_USE(clx::svm<float>::create(f.context, 4))},
    {"pipes", "clCreatePipe", 200, true, FAKE_USE(clx::pipe<int>::create(f.context, 4))},
    {"on-device queues", "clCreateCommandQueueWithProperties", 200, true,
     FAKE_USE(clx::device_queue::create(f.context, f.device))},
    {"property lists", "clCreateCommandQueueWithProperties", 200, false,
     FAKE_USE(clx::queue::create(f.context, f.device, 0, {vendor_property, 1}))},
    {"property lists", "clCreateSamplerWithProperties", 200, false,
     FAKE_USE(clx::sampler::create(f.context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, {vendor_property, 1}))},
    {"timers", "clGetHostTimer", 210, true, FAKE_USE(f.device.host_time_ns())},
    {"timers", "clGetDeviceAndHostTimer", 210, true, FAKE_USE(f.device.timestamps())},
    {"SPIR-V", "clCreateProgramWithIL", 210, true, FAKE_USE(clx::program::from_il(f.context, get_il()))},
    {"sub-groups", "clGetKernelSubGroupInfo", 210, true, FAKE_USE(f.add.info<max_sub_groups_query>(f.device))},
    {"property lists", "clCreateBufferWithProperties", 300, false,
     FAKE_USE(clx::buffer<int>::create(f.context, 4, 0, {vendor_property, 1}))},
    {"property lists", "clCreateImageWithProperties", 300, false,
     FAKE_USE(clx::image2d::create(f.context, float_format, {4, 4}, 0, {vendor_property, 1}))},
    {"destructor callbacks", "clSetContextDestructorCallback", 300, false, FAKE_USE(f.context.on_destroy([] {}))},
};
#undef FAKE_USE

/// Checks that using `feature` on `f` fails with `code`, and that the explanation contains `expected_name`.
inline void check_unsupported(const optional_feature& feature, context_fixture& f, cl_int code,
                              std::string_view expected_name) {
    const clx::result<void> result = feature.use(f);
    const std::string message = std::string(feature.function) + ": " + (result ? "" : result.error().message());
    INFO(message);
    CHECK((result ? CL_SUCCESS : result.error().code()) == code);
    CHECK((!result && result.error().explanation().find(expected_name) != std::string_view::npos));
}

} // namespace fake
