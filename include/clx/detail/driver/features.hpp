// Optional device features, and how to detect them.
#pragma once

#include <clx/config.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// An optional feature. Using it on a device that lacks it hangs or crashes some drivers.
struct feature {
    const char* name;
    unsigned min_version;
    /// A query whose result is zero or empty where the feature is missing, or 0 for none.
    cl_uint query = 0;
    /// An extension that provides it on an older device.
    const char* extension = "";
};

// Features that are checked before the call. Through Oclgrind's ICD a call newer than 1.2 hangs, and Rusticl crashes in
// clCreateSubDevices. The queries are literals because headers that target 1.2 do not name them.
namespace features {
inline constexpr feature sub_devices{"sub-devices", 12, CL_DEVICE_PARTITION_MAX_SUB_DEVICES};
inline constexpr feature images{"images", 12, CL_DEVICE_IMAGE_SUPPORT};
inline constexpr feature built_in_kernels{"built-in kernels", 12, CL_DEVICE_BUILT_IN_KERNELS};
inline constexpr feature linker{"a linker", 12, CL_DEVICE_LINKER_AVAILABLE};
inline constexpr feature property_lists{"queues and samplers with property lists", 20};
inline constexpr feature svm{"shared virtual memory", 20, 0x1053};                   // CL_DEVICE_SVM_CAPABILITIES
inline constexpr feature pipes{"pipes", 20, 0x1055};                                 // CL_DEVICE_MAX_PIPE_ARGS
inline constexpr feature images_over_buffers{"2-D images over buffers", 20, 0x104A}; // CL_DEVICE_IMAGE_PITCH_ALIGNMENT
inline constexpr feature device_queues{"on-device queues", 20, 0x1051};              // CL_DEVICE_MAX_ON_DEVICE_QUEUES
inline constexpr feature default_queue{"a replaceable default queue", 21};
inline constexpr feature timers{"host timers", 21};
inline constexpr feature svm_migration{"migration of shared virtual memory", 21};
inline constexpr feature il{"SPIR-V programs", 21, 0x105B};                        // CL_DEVICE_IL_VERSION
inline constexpr feature sub_groups{"sub-groups", 21, 0x105C, "cl_khr_subgroups"}; // CL_DEVICE_MAX_NUM_SUB_GROUPS
inline constexpr feature specialization{"specialization constants", 22};
inline constexpr feature memory_properties{"buffers and images with property lists", 30};
inline constexpr feature context_callbacks{"destructor callbacks on contexts", 30};
inline constexpr feature suggested_size{"suggested local sizes", 31};
} // namespace features

} // namespace detail
CLX_DETAIL_END
