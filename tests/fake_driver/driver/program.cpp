#include "query_output.hpp"
#include "state.hpp"

#include <algorithm>
#include <functional>

namespace fake_driver {
namespace {

using build_callback = void(CL_CALLBACK*)(cl_program, void*);

constexpr std::string_view binary_header = "fake binary\n";
constexpr std::string_view binary_trailer = "\nend";
constexpr std::string_view il_header = "\x03\x02\x23\x07";
constexpr std::string_view built_in_source = "kernel void fake_copy(global float* from, global float* to) {}"
                                             "kernel void fake_scale(global float* data, float factor) {}";

// AMD keeps a program's devices in a set, whatever their order in the context or the call.
void set_devices(cl_program program, std::span<const cl_device_id> devices) {
    program->devices.assign(devices.begin(), devices.end());
    if (program->platform->amd) std::ranges::sort(program->devices, std::greater(), &_cl_device_id::index);
}

// On AMD each device has its own binary, which starts with this tag.
string get_device_tag(cl_device_id device) {
    return device->platform->amd ? string(device->index, '+') + ":" : string();
}

cl_program make_program(cl_context context, program_origin origin, std::string_view source) {
    auto* const program = create_object<_cl_program>(context);
    program->origin = origin;
    set_devices(program, context->devices);
    program->source = source;
    return program;
}

cl_int check_devices(cl_context context, cl_uint count, const cl_device_id* devices) {
    if ((count == 0) != (devices == nullptr)) return CL_INVALID_VALUE;
    for (cl_device_id device : std::span(devices, count))
        if (!has_device(context, device)) return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

bool requests_signatures(const char* options) {
    return options != nullptr && std::strstr(options, "-cl-kernel-arg-info") != nullptr;
}

bool compile_source(cl_program program, const char* options, cl_program_binary_type type, build_callback on_built,
                    void* data) {
    parse_result result = parse_kernels(program->source);
    if (program->origin == program_origin::source) program->has_signatures = requests_signatures(options);
    if (program->platform->nvidia && program->has_signatures && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE &&
        std::ranges::any_of(result.kernels, [](const signature& kernel) { return kernel.parameters.empty(); }))
        result.errors.append("ptxas: Parsing error near '}'\n");
    const bool is_valid = result.errors.empty();
    program->options = options != nullptr ? options : "";
    program->log = is_valid ? "built\n" : result.errors;
    program->status = is_valid ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    program->binary_type = is_valid ? type : CL_PROGRAM_BINARY_TYPE_NONE;
    program->kernels = std::move(result.kernels);
    if (on_built != nullptr) get_state().pending_callbacks.push_back(bind_callback(on_built, program, data));
    return is_valid;
}

string get_binary(cl_program program, cl_device_id device) {
    if (program->binary_type == CL_PROGRAM_BINARY_TYPE_NONE) return {};
    return string(binary_header).append(get_device_tag(device)).append(program->source).append(binary_trailer);
}

cl_int write_binaries(cl_program program, const query_output& output) {
    const std::size_t size = program->devices.size() * sizeof(unsigned char*);
    if (output.size_ret != nullptr) *output.size_ret = size;
    if (output.out == nullptr) return CL_SUCCESS;
    if (output.capacity < size) return CL_INVALID_VALUE;
    for (std::size_t i = 0; i < program->devices.size(); ++i)
        if (unsigned char* const out = static_cast<unsigned char**>(output.out)[i])
            std::ranges::copy(get_binary(program, program->devices[i]), out);
    return CL_SUCCESS;
}

vector<size_t> get_binary_sizes(cl_program program) {
    vector<size_t> sizes;
    for (cl_device_id device : program->devices) sizes.push_back(get_binary(program, device).size());
    return sizes;
}

cl_int write_kernel_info(cl_program program, cl_program_info query, const query_output& output) {
    if (program->binary_type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return CL_INVALID_PROGRAM_EXECUTABLE;
    if (query == CL_PROGRAM_NUM_KERNELS) return output.write_value<size_t>(program->kernels.size());
    string names;
    for (const signature& kernel : program->kernels) names.append(names.empty() ? "" : ";").append(kernel.name);
    return output.write_string(names);
}

} // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** parts, const size_t* lengths,
                                     cl_int* code) {
    if (count == 0 || parts == nullptr) return set_error(code, CL_INVALID_VALUE);
    string source;
    for (cl_uint i = 0; i < count; ++i) {
        if (parts[i] == nullptr) return set_error(code, CL_INVALID_VALUE);
        source.append(parts[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(parts[i]));
    }
    return make_program(context, program_origin::source, source.substr(0, source.find('\0')));
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* code) {
    if (count == 0 || lengths == nullptr || binaries == nullptr) return set_error(code, CL_INVALID_VALUE);
    if (const cl_int status = check_devices(context, count, devices)) return set_error(code, status);
    std::string_view binary;
    for (cl_uint i = 0; i < count; ++i) {
        if (binaries[i] == nullptr || lengths[i] == 0) return set_error(code, CL_INVALID_VALUE);
        binary = {reinterpret_cast<const char*>(binaries[i]), lengths[i]};
        const bool has_header = binary.starts_with(string(binary_header) + get_device_tag(devices[i]));
        const bool is_valid = has_header && binary.substr(binary_header.size()).ends_with(binary_trailer);
        if (has_header && !is_valid) record_fault("truncated program binary");
        if (statuses != nullptr) statuses[i] = is_valid ? CL_SUCCESS : CL_INVALID_BINARY;
        if (!is_valid) return set_error(code, CL_INVALID_BINARY);
    }
    binary.remove_prefix(binary_header.size() + get_device_tag(devices[count - 1]).size());
    binary.remove_suffix(binary_trailer.size());
    cl_program program = make_program(context, program_origin::binary, binary);
    set_devices(program, {devices, count});
    return program;
}

cl_program clCreateProgramWithIL(cl_context context, const void* il, size_t length, cl_int* code) {
    if (!check_optional_feature(context)) return set_error(code, CL_INVALID_OPERATION);
    const std::string_view bytes(static_cast<const char*>(il), il != nullptr ? length : 0);
    if (!bytes.starts_with(il_header)) return set_error(code, CL_INVALID_VALUE);
    return make_program(context, program_origin::il, bytes.substr(il_header.size()));
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                             const char* names, cl_int* code) {
    if (count == 0 || names == nullptr || context->platform->minimal) return set_error(code, CL_INVALID_VALUE);
    if (const cl_int status = check_devices(context, count, devices)) return set_error(code, status);
    const vector<std::string_view> requested_names = split(names, ';');
    vector<signature> kernels = parse_kernels(built_in_source).kernels;
    std::erase_if(kernels, [&](const signature& k) {
        return std::count(requested_names.begin(), requested_names.end(), k.name) == 0;
    });
    if (kernels.size() != requested_names.size()) return set_error(code, CL_INVALID_VALUE);
    cl_program program = make_program(context, program_origin::built_in, "");
    program->devices.assign(devices, devices + count);
    program->kernels = kernels;
    program->binary_type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return program;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size, const void* value) {
    constexpr cl_uint constant_count = 8;
    if (program->origin != program_origin::il) return CL_INVALID_PROGRAM;
    if (id >= constant_count) return CL_INVALID_SPEC_ID;
    return size == 0 || value == nullptr ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      build_callback on_built, void* data) {
    if (const cl_int status = check_devices(program->context, count, devices)) return status;
    if (program->child_count != 0 || program->origin == program_origin::built_in ||
        program->origin == program_origin::link)
        return CL_INVALID_OPERATION;
    return compile_source(program, options, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, on_built, data)
               ? CL_SUCCESS
               : CL_BUILD_PROGRAM_FAILURE;
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* headers, const char** /*header_names*/,
                        build_callback on_built, void* data) {
    if (const cl_int status = check_devices(program->context, count, devices)) return status;
    for (cl_program header : std::span(headers, header_count))
        if (!validate_handle(header, CL_INVALID_PROGRAM)) return CL_INVALID_PROGRAM;
    if (program->origin != program_origin::source && program->origin != program_origin::il) return CL_INVALID_OPERATION;
    return compile_source(program, options, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, on_built, data)
               ? CL_SUCCESS
               : CL_COMPILE_PROGRAM_FAILURE;
}

// Two kernels with the same name fail to link. The program is still returned, for its log.
cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint part_count, const cl_program* parts, build_callback on_built, void* data,
                         cl_int* code) {
    if (const cl_int status = check_devices(context, count, devices)) return set_error(code, status);
    if (part_count == 0 || parts == nullptr) return set_error(code, CL_INVALID_VALUE);
    string source;
    bool has_signatures = true;
    set<string> names;
    for (cl_program part : std::span(parts, part_count)) {
        if (!validate_handle(part, CL_INVALID_PROGRAM)) return set_error(code, CL_INVALID_PROGRAM);
        if (part->binary_type == CL_PROGRAM_BINARY_TYPE_NONE || part->binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
            return set_error(code, CL_INVALID_OPERATION);
        source.append(part->source).append("\n");
        has_signatures &= part->has_signatures;
        for (const signature& kernel : part->kernels)
            if (!names.insert(kernel.name).second)
                source.append("#error ").append(kernel.name).append(" is defined twice\n");
    }
    cl_program program = make_program(context, program_origin::link, source);
    program->has_signatures = has_signatures;
    const bool is_library = options != nullptr && std::strstr(options, "-create-library") != nullptr;
    if (!compile_source(program, options,
                        is_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE, on_built,
                        data))
        set_error(code, CL_LINK_PROGRAM_FAILURE);
    return program;
}

cl_int clRetainProgram(cl_program program) {
    return retain(program);
}

cl_int clReleaseProgram(cl_program program) {
    return release(program);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{program, size, out, size_ret};
    switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT: return output.write_value<cl_uint>(program->reference_count);
    case CL_PROGRAM_CONTEXT: return output.write_value<cl_context>(program->context);
    case CL_PROGRAM_NUM_DEVICES: return output.write_value<cl_uint>(static_cast<cl_uint>(program->devices.size()));
    case CL_PROGRAM_DEVICES: return output.write_array(program->devices);
    case CL_PROGRAM_SOURCE:
        return output.write_string(program->origin == program_origin::source ? program->source : "");
    case CL_PROGRAM_BINARY_SIZES: return output.write_array(get_binary_sizes(program));
    case CL_PROGRAM_BINARIES: return write_binaries(program, output);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES: return write_kernel_info(program, query, output);
    default: break;
    }
    switch (output.is_newer_than_1_2() ? query : 0) {
    case CL_PROGRAM_IL:
        return program->origin == program_origin::il ? output.write_array(string(il_header) + program->source)
                                                     : output.write_empty();
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return output.write_value<cl_bool>(CL_FALSE);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info query, size_t size,
                             void* out, size_t* size_ret) {
    const query_output output{program, size, out, size_ret};
    if (!has_device(program->context, device)) return CL_INVALID_DEVICE;
    switch (query) {
    case CL_PROGRAM_BUILD_STATUS: return output.write_value<cl_build_status>(program->status);
    case CL_PROGRAM_BUILD_OPTIONS: return output.write_string(program->options);
    case CL_PROGRAM_BUILD_LOG: return output.write_string(program->log);
    case CL_PROGRAM_BINARY_TYPE: return output.write_value<cl_program_binary_type>(program->binary_type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return output.is_newer_than_1_2() ? output.write_value<size_t>(0) : CL_INVALID_VALUE;
    default: return CL_INVALID_VALUE;
    }
}

} // namespace fake_driver
