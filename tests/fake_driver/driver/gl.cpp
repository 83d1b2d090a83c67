// cl_khr_gl_sharing, with the simulated OpenGL that control.hpp describes.
#include "query_output.hpp"
#include "scheduler.hpp"

namespace fake_driver {
namespace {

constexpr cl_context_properties gl_context_property = 0x2008;

cl_int check_gl_name(cl_context context, cl_uint name) {
    if (!context->platform->gl) record_fault("cl_khr_gl_sharing is not supported");
    if (find_property<cl_context_properties>(context->properties, gl_context_property, 0) == 0)
        return CL_INVALID_CONTEXT;
    return name != 0 ? CL_SUCCESS : CL_INVALID_GL_OBJECT;
}

cl_mem mark_owned_by_gl(cl_mem memory) {
    if (memory != nullptr) memory->is_from_gl = memory->is_owned_by_gl = true;
    return memory;
}

cl_int transfer_gl_ownership(const command& request, cl_uint count, const cl_mem* objects, bool to_gl) {
    if (count == 0 || objects == nullptr) return CL_INVALID_VALUE;
    for (cl_mem memory : std::span(objects, count)) {
        if (!validate_handle(memory, CL_INVALID_MEM_OBJECT)) return CL_INVALID_MEM_OBJECT;
        if (!memory->is_from_gl) return CL_INVALID_GL_OBJECT;
        if (memory->is_owned_by_gl == to_gl) record_fault("a GL object was acquired or released twice");
    }
    command_payload payload;
    add_deferred_read(payload, static_cast<const void*>(objects), count * sizeof(void*));
    const cl_int code = enqueue(request, std::move(payload));
    for (cl_mem memory : std::span(objects, count))
        if (code == CL_SUCCESS) memory->is_owned_by_gl = to_gl;
    return code;
}

} // namespace

cl_int clGetGLContextInfoKHR(const cl_context_properties* properties, cl_uint query, size_t size, void* out,
                             size_t* size_ret) {
    constexpr cl_uint current_device = 0x2006;
    constexpr cl_int invalid_gl_sharegroup = -1000;
    const auto list = copy_properties(properties);
    const auto gl_context = find_property<cl_context_properties>(list, gl_context_property, 0);
    for (cl_platform_id platform : get_state().platforms) {
        const auto address = reinterpret_cast<cl_context_properties>(platform);
        if (find_property<cl_context_properties>(list, CL_CONTEXT_PLATFORM, 0) != address) continue;
        if (!platform->gl) record_fault("cl_khr_gl_sharing is not supported");
        if (query != current_device) return CL_INVALID_VALUE;
        if (gl_context != address) return invalid_gl_sharegroup;
        return query_output{platform, size, out, size_ret}.write_value<cl_device_id>(
            platform->devices[platform->two_devices ? 1 : 0]);
    }
    return CL_INVALID_PLATFORM;
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_uint name, cl_int* code) {
    if (const cl_int status = check_gl_name(context, name)) return set_error(code, status);
    return mark_owned_by_gl(make_memory(context, flags, name, nullptr, code));
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_uint target, cl_int level, cl_uint name,
                             cl_int* code) {
    if (const cl_int status = check_gl_name(context, name)) return set_error(code, status);
    if (target != fake::gl_texture_2d && target != fake::gl_texture_3d) return set_error(code, CL_INVALID_VALUE);
    if (level < 0 || level > 8) return set_error(code, CL_INVALID_MIP_LEVEL);
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    cl_image_desc description{};
    description.image_type = target == fake::gl_texture_2d ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    description.image_width = description.image_height = name >> level;
    if (target == fake::gl_texture_3d) description.image_depth = name >> level;
    return mark_owned_by_gl(fake_driver::clCreateImage(context, flags, &format, &description, nullptr, code));
}

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_uint name, cl_int* code) {
    return clCreateFromGLTexture(context, flags, fake::gl_texture_2d, 0, name, code);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects, cl_uint count,
                                 const cl_event* wait_list, cl_event* event) {
    return transfer_gl_ownership({queue, CL_COMMAND_ACQUIRE_GL_OBJECTS, count, wait_list, event}, object_count, objects,
                                 false);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects, cl_uint count,
                                 const cl_event* wait_list, cl_event* event) {
    return transfer_gl_ownership({queue, CL_COMMAND_RELEASE_GL_OBJECTS, count, wait_list, event}, object_count, objects,
                                 true);
}

} // namespace fake_driver
