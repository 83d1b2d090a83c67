// clGetDeviceInfo.
#include "query_output.hpp"
#include "state.hpp"

namespace fake_driver {
namespace {

struct constant_query {
    cl_device_info query;
    std::size_t size;
    cl_ulong default_value;
    cl_ulong minimal_value = default_value;
};

constexpr std::size_t size_bytes = sizeof(std::size_t);
constexpr cl_ulong basic_fp = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
constexpr cl_ulong all_queue_flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

constexpr constant_query constant_queries_1_2[] = {
    {CL_DEVICE_VENDOR_ID, 4, 0xFA4E},
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 4, 3},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, size_bytes, fake::max_group_size},
    {CL_DEVICE_MAX_CLOCK_FREQUENCY, 4, 1000},
    {CL_DEVICE_ADDRESS_BITS, 4, size_bytes * 8},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, 4, 128, 0},
    {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 4, 64, 0},
    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8, fake::max_allocation},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, size_bytes, 8192, 0},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_bytes, 8192, 0},
    {CL_DEVICE_IMAGE3D_MAX_WIDTH, size_bytes, 2048, 0},
    {CL_DEVICE_IMAGE3D_MAX_HEIGHT, size_bytes, 2048, 0},
    {CL_DEVICE_IMAGE3D_MAX_DEPTH, size_bytes, 2048, 0},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_bytes, 65536, 0},
    {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, size_bytes, 2048, 0},
    {CL_DEVICE_IMAGE_SUPPORT, 4, CL_TRUE, CL_FALSE},
    {CL_DEVICE_MAX_PARAMETER_SIZE, size_bytes, 1024},
    {CL_DEVICE_MAX_SAMPLERS, 4, 16, 0},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, 4, alignment * 8},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, 4, alignment},
    {CL_DEVICE_SINGLE_FP_CONFIG, 8, basic_fp},
    {CL_DEVICE_DOUBLE_FP_CONFIG, 8, basic_fp, 0},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, 4, CL_READ_WRITE_CACHE},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 4, 64},
    {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 8, 1 << 20},
    {CL_DEVICE_GLOBAL_MEM_SIZE, 8, 4 * fake::max_allocation},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 8, 65536},
    {CL_DEVICE_MAX_CONSTANT_ARGS, 4, 8},
    {CL_DEVICE_LOCAL_MEM_TYPE, 4, CL_LOCAL},
    {CL_DEVICE_LOCAL_MEM_SIZE, 8, fake::local_memory_size},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, 4, CL_FALSE},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_bytes, 1},
    {CL_DEVICE_ENDIAN_LITTLE, 4, CL_TRUE},
    {CL_DEVICE_AVAILABLE, 4, CL_TRUE},
    {CL_DEVICE_COMPILER_AVAILABLE, 4, CL_TRUE},
    {CL_DEVICE_LINKER_AVAILABLE, 4, CL_TRUE},
    {CL_DEVICE_EXECUTION_CAPABILITIES, 8, CL_EXEC_KERNEL},
    {CL_DEVICE_QUEUE_PROPERTIES, 8, all_queue_flags, CL_QUEUE_PROFILING_ENABLE},
    {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 4, 8, 0},
    {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 8, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, 4, CL_TRUE},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, size_bytes, 1 << 20},
};

constexpr constant_query newer_constant_queries[] = {
    {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 4, 1, 0},
    {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, 4, 1, 0},
    {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 4, 64, 0},
    {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, size_bytes, 65536, 0},
    {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, size_bytes, 65536, 0},
    {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, 8, all_queue_flags, 0},
    {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, 4, 16384, 0},
    {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 4, 262144, 0},
    {CL_DEVICE_MAX_ON_DEVICE_QUEUES, 4, 4, 0},
    {CL_DEVICE_MAX_ON_DEVICE_EVENTS, 4, 1024, 0},
    {CL_DEVICE_SVM_CAPABILITIES, 8, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER, 0},
    {CL_DEVICE_MAX_PIPE_ARGS, 4, 16, 0},
    {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 4, 1, 0},
    {CL_DEVICE_PIPE_MAX_PACKET_SIZE, 4, 1024, 0},
    {CL_DEVICE_PIPE_SUPPORT, 4, CL_TRUE, CL_FALSE},
    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 4, 0},
    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 4, 0},
    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 4, 0},
    {CL_DEVICE_MAX_NUM_SUB_GROUPS, 4, fake::max_group_size / 32, 0},
    {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, 4, CL_FALSE},
    {CL_DEVICE_NUMERIC_VERSION, 4, 3 << 22},
    {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, 8, CL_DEVICE_ATOMIC_ORDER_RELAXED},
    {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, 8, CL_DEVICE_ATOMIC_ORDER_RELAXED},
    {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, 4, CL_FALSE},
    {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_bytes, 32},
    {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, 4, CL_FALSE},
    {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, 4, CL_TRUE, CL_FALSE},
    {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, 8, CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT, 0},
};

cl_int write_constant(std::span<const constant_query> table, cl_device_info query, const query_output& output) {
    for (const constant_query& row : table) {
        if (row.query != query) continue;
        const cl_ulong value = output.target->platform->minimal ? row.minimal_value : row.default_value;
        return row.size == 4 ? output.write_value<cl_uint>(static_cast<cl_uint>(value))
                             : output.write_value<cl_ulong>(value);
    }
    return CL_INVALID_VALUE;
}

string get_device_name(cl_device_id device) {
    const cl_device_type type = device->platform->type;
    string name = type == CL_DEVICE_TYPE_CPU ? "Fake CPU " : type == CL_DEVICE_TYPE_GPU ? "Fake GPU " : "Fake Card ";
    return name + static_cast<char>('A' + device->platform->index) + static_cast<char>('0' + device->index);
}

bool is_vector_width(cl_device_info query) {
    return (query >= CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR && query <= CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE) ||
           (query >= CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR && query <= CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF) ||
           query == CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF;
}

cl_int get_newer_device_info(cl_device_info query, const query_output& output) {
    const bool minimal = output.target->platform->minimal;
    const auto write_if_supported = [&](const cl_name_version& entry) {
        return minimal ? output.write_empty() : output.write_value<cl_name_version>(entry);
    };
    switch (query) {
    case CL_DEVICE_IL_VERSION: return output.write_string(minimal ? "" : "SPIR-V_1.0");
    case CL_DEVICE_ILS_WITH_VERSION: return write_if_supported({1U << 22, "SPIR-V"});
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return write_if_supported({1U << 22, "cl_khr_fp64"});
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return write_if_supported({1U << 22, "fake_copy"});
    case CL_DEVICE_OPENCL_C_FEATURES: return write_if_supported({3U << 22, "__opencl_c_fp64"});
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return output.write_value<cl_name_version>({3U << 22, "OpenCL C"});
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return output.write_string("v0000-01-01-00");
    default: return write_constant(newer_constant_queries, query, output);
    }
}

} // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{device, size, out, size_ret};
    const _cl_platform_id& platform = *device->platform;
    constexpr cl_device_partition_property partitions[] = {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                                           CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN};
    if (is_vector_width(query)) return output.write_value<cl_uint>(1);
    if (platform.amd && query == CL_DEVICE_IMAGE_PITCH_ALIGNMENT)
        return output.write_value<cl_uint>(fake::amd_pitch_alignment);
    if (platform.no_timer && query == CL_DEVICE_PROFILING_TIMER_RESOLUTION) return output.write_value<std::size_t>(0);
    switch (query) {
    case CL_DEVICE_TYPE: return output.write_value<cl_device_type>(platform.type);
    case CL_DEVICE_NAME: return output.write_string(get_device_name(device));
    case CL_DEVICE_VENDOR: return output.write_string("clx");
    case CL_DRIVER_VERSION: return output.write_string("1.0");
    case CL_DEVICE_PROFILE: return output.write_string(platform.embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_VERSION:
        return output.write_string(platform.opencl_1_2 ? "OpenCL 1.2 " : platform.amd ? "OpenCL 2.0 " : "OpenCL 3.0 ");
    case CL_DEVICE_OPENCL_C_VERSION: return output.write_string("OpenCL C 1.2 ");
    case 0x4190: // CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, and those of device and shared memory
    case 0x4191:
    case 0x4192:
        return platform.usm ? output.write_value<cl_bitfield>(query == 0x4192 && device->index == 1 ? 0 : 1)
                            : CL_INVALID_VALUE;
    case CL_DEVICE_EXTENSIONS:
        if (platform.gl || platform.usm)
            return output.write_string(string(platform.gl ? "cl_khr_gl_sharing " : "") +
                                       (platform.usm ? "cl_intel_unified_shared_memory" : ""));
        if (platform.amd) return output.write_string("cl_khr_subgroups");
        return output.write_string(
            platform.minimal ? "" : " cl_khr_fp64  cl_khr_fp16_lookalike cl_khr_suggested_local_work_size ");
    case CL_DEVICE_BUILT_IN_KERNELS: return output.write_string(platform.minimal ? "" : "fake_copy;fake_scale");
    case CL_DEVICE_PLATFORM: return output.write_value<cl_platform_id>(device->platform);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return output.write_value<cl_uint>(device->compute_units);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return output.write_array(size3{fake::max_group_size, fake::max_group_size, 64});
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return output.write_value<cl_bool>(platform.type == CL_DEVICE_TYPE_CPU ? 1 : 0);
    case CL_DEVICE_PARENT_DEVICE: return output.write_value<void*>(device->is_permanent ? nullptr : device->parent);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return platform.minimal ? output.write_value<cl_device_partition_property>(0) : output.write_array(partitions);
    case CL_DEVICE_PARTITION_TYPE: return output.write_array(device->partition);
    case CL_DEVICE_REFERENCE_COUNT: return output.write_value<cl_uint>(device->reference_count);
    default: break;
    }
    const cl_int code = write_constant(constant_queries_1_2, query, output);
    return code == CL_INVALID_VALUE && output.is_newer_than_1_2() ? get_newer_device_info(query, output) : code;
}

} // namespace fake_driver
