#include "query_output.hpp"
#include "transfer.hpp"

#include <algorithm>

namespace fake_driver {
namespace {

struct format_component {
    cl_uint name;
    std::size_t size;
};

constexpr format_component orders[] = {{CL_R, 1}, {CL_RG, 2}, {CL_RGBA, 4}};
constexpr format_component channel_types[] = {
    {CL_UNORM_INT8, 1}, {CL_UNSIGNED_INT8, 1}, {CL_SIGNED_INT32, 4}, {CL_UNSIGNED_INT32, 4}, {CL_FLOAT, 4}};

std::size_t get_component_size(std::span<const format_component> components, cl_uint name) {
    for (const format_component& component : components)
        if (component.name == name) return component.size;
    return 0;
}

size3 get_extent(const cl_image_desc& description) {
    switch (description.image_type) {
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {description.image_width, 1, 1};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {description.image_width, description.image_array_size, 1};
    case CL_MEM_OBJECT_IMAGE2D: return {description.image_width, description.image_height, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return {description.image_width, description.image_height, description.image_array_size};
    case CL_MEM_OBJECT_IMAGE3D: return {description.image_width, description.image_height, description.image_depth};
    default: return {};
    }
}

bool is_image(cl_mem memory) {
    return memory->extent[0] != 0;
}

size3 convert_to_bytes(cl_mem image, const size_t* pixels) {
    return pixels != nullptr ? size3{pixels[0] * image->element_size, pixels[1], pixels[2]} : size3{};
}

endpoint make_image_endpoint(cl_mem image, const size_t* origin, const size_t* pixels) {
    if (!is_image(image)) return {.code = CL_INVALID_MEM_OBJECT};
    if (origin == nullptr || pixels == nullptr) return {.code = CL_INVALID_VALUE};
    for (std::size_t d = 0; d < 3; ++d)
        if (origin[d] > image->extent[d] || pixels[d] > image->extent[d] - origin[d]) return {.code = CL_INVALID_VALUE};
    endpoint result =
        make_host_endpoint(image->data, convert_to_bytes(image, pixels), convert_to_bytes(image, origin).data(),
                           image->pixels.row_pitch, image->pixels.slice_pitch);
    result.memory = image;
    return result;
}

} // namespace

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* code) {
    if (context->platform->minimal) return set_error(code, CL_INVALID_OPERATION);
    if (format == nullptr) return set_error(code, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    if (description == nullptr) return set_error(code, CL_INVALID_IMAGE_DESCRIPTOR);
    const std::size_t pixel = get_component_size(orders, format->image_channel_order) *
                              get_component_size(channel_types, format->image_channel_data_type);
    if (pixel == 0) return set_error(code, CL_IMAGE_FORMAT_NOT_SUPPORTED);
    const size3 extent = get_extent(*description);
    for (const std::size_t length : extent)
        if (length == 0 || length > 8192) return set_error(code, CL_INVALID_IMAGE_SIZE);
    std::size_t row = std::max(description->image_row_pitch, extent[0] * pixel);
    if (context->platform->amd && description->buffer != nullptr && description->image_type == CL_MEM_OBJECT_IMAGE2D) {
        const std::size_t step = fake::amd_pitch_alignment * pixel;
        if (description->image_row_pitch % step != 0) return set_error(code, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
        row = (row + step - 1) / step * step;
    }
    const std::size_t slice = std::max(description->image_slice_pitch, row * extent[1]);
    cl_mem image = nullptr;
    if (cl_mem parent_memory = description->buffer) {
        if (!validate_handle(parent_memory, CL_INVALID_MEM_OBJECT) || parent_memory->size < slice)
            return set_error(code, CL_INVALID_IMAGE_DESCRIPTOR);
        image = create_object<_cl_mem>(parent_memory);
        image->parent_memory = parent_memory;
        image->flags = flags;
        image->size = slice;
        image->data = parent_memory->data;
    } else {
        image = make_memory(context, flags, slice * extent[2], host, code);
        if (image == nullptr) return nullptr;
    }
    image->type = description->image_type;
    image->format = *format;
    image->description = *description;
    image->element_size = pixel;
    image->extent = extent;
    image->pixels = {image->data, row, slice};
    return image;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* host,
                                   cl_int* code) {
    cl_mem image = fake_driver::clCreateImage(context, flags, format, description, host, code);
    if (image != nullptr) image->properties = copy_properties(properties);
    return image;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type /*type*/,
                                  cl_uint capacity, cl_image_format* out, cl_uint* count_ret) {
    if (out != nullptr && capacity == 0) return CL_INVALID_VALUE;
    cl_uint count = 0;
    for (const format_component& order : orders) {
        for (const format_component& type : channel_types) {
            if (context->platform->minimal) break;
            if (out != nullptr && count < capacity) out[count] = {order.name, type.name};
            ++count;
        }
    }
    if (count_ret != nullptr) *count_ret = count;
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{image, size, out, size_ret};
    if (!is_image(image)) return CL_INVALID_MEM_OBJECT;
    const bool is_array = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY || image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const bool is_3d = image->type == CL_MEM_OBJECT_IMAGE3D;
    const bool has_height = is_3d || image->type == CL_MEM_OBJECT_IMAGE2D || image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    switch (query) {
    case CL_IMAGE_FORMAT: return output.write_value<cl_image_format>(image->format);
    case CL_IMAGE_ELEMENT_SIZE: return output.write_value<size_t>(image->element_size);
    case CL_IMAGE_ROW_PITCH: return output.write_value<size_t>(image->pixels.row_pitch);
    case CL_IMAGE_SLICE_PITCH: return output.write_value<size_t>(is_array || is_3d ? image->pixels.slice_pitch : 0);
    case CL_IMAGE_WIDTH: return output.write_value<size_t>(image->extent[0]);
    case CL_IMAGE_HEIGHT: return output.write_value<size_t>(has_height ? image->extent[1] : 0);
    case CL_IMAGE_DEPTH: return output.write_value<size_t>(is_3d ? image->extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return output.write_value<size_t>(is_array ? image->description.image_array_size : 0);
    case CL_IMAGE_BUFFER: return output.write_value<cl_mem>(image->parent_memory);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return output.write_value<cl_uint>(0);
    default: return CL_INVALID_VALUE;
    }
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* pixels, size_t row, size_t slice, void* host, cl_uint count,
                          const cl_event* wait_list, cl_event* event) {
    const size3 region = convert_to_bytes(image, pixels);
    return enqueue_copy({queue, CL_COMMAND_READ_IMAGE, count, wait_list, event, blocking},
                        make_image_endpoint(image, origin, pixels),
                        make_host_endpoint(host, region, nullptr, row, slice), region);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* pixels, size_t row, size_t slice, const void* host, cl_uint count,
                           const cl_event* wait_list, cl_event* event) {
    const size3 region = convert_to_bytes(image, pixels);
    return enqueue_copy({queue, CL_COMMAND_WRITE_IMAGE, count, wait_list, event, blocking},
                        make_host_endpoint(host, region, nullptr, row, slice),
                        make_image_endpoint(image, origin, pixels), region);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* source_origin,
                          const size_t* destination_origin, const size_t* pixels, cl_uint count,
                          const cl_event* wait_list, cl_event* event) {
    if (std::memcmp(&source->format, &destination->format, sizeof(cl_image_format)) != 0)
        return CL_IMAGE_FORMAT_MISMATCH;
    return enqueue_copy({queue, CL_COMMAND_COPY_IMAGE, count, wait_list, event},
                        make_image_endpoint(source, source_origin, pixels),
                        make_image_endpoint(destination, destination_origin, pixels), convert_to_bytes(source, pixels));
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* pixels, size_t offset, cl_uint count, const cl_event* wait_list,
                                  cl_event* event) {
    const size3 region = convert_to_bytes(image, pixels);
    return enqueue_copy({queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, count, wait_list, event},
                        make_image_endpoint(image, origin, pixels), make_buffer_endpoint(buffer, region, offset),
                        region);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* pixels, cl_uint count, const cl_event* wait_list,
                                  cl_event* event) {
    const size3 region = convert_to_bytes(image, pixels);
    return enqueue_copy({queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, count, wait_list, event},
                        make_buffer_endpoint(buffer, region, offset), make_image_endpoint(image, origin, pixels),
                        region);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                          const size_t* pixels, cl_uint count, const cl_event* wait_list, cl_event* event) {
    if (color == nullptr) return CL_INVALID_VALUE;
    unsigned char pixel[16];
    float floats[4];
    cl_uint integers[4];
    std::memcpy(pixel, color, sizeof pixel);
    std::memcpy(floats, color, sizeof floats);
    std::memcpy(integers, color, sizeof integers);
    const cl_channel_type type = image->format.image_channel_data_type;
    for (std::size_t c = 0; c < 4; ++c) {
        if (type == CL_UNSIGNED_INT8) pixel[c] = static_cast<unsigned char>(std::min(integers[c], 255U));
        if (type == CL_UNORM_INT8) pixel[c] = static_cast<unsigned char>(std::clamp(floats[c], 0.F, 1.F) * 255.49F);
    }
    return enqueue_fill({queue, CL_COMMAND_FILL_IMAGE, count, wait_list, event},
                        make_image_endpoint(image, origin, pixels), convert_to_bytes(image, pixels), pixel,
                        image->element_size);
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* pixels, size_t* row_ret, size_t* slice_ret, cl_uint count,
                        const cl_event* wait_list, cl_event* event, cl_int* code) {
    if (row_ret == nullptr) return set_error(code, CL_INVALID_VALUE);
    *row_ret = image->pixels.row_pitch;
    if (slice_ret != nullptr) {
        fake_driver::clGetImageInfo(image, CL_IMAGE_SLICE_PITCH, sizeof *slice_ret, slice_ret, nullptr);
        if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) *slice_ret = *row_ret;
    }
    return enqueue_map({queue, CL_COMMAND_MAP_IMAGE, count, wait_list, event, blocking},
                       make_image_endpoint(image, origin, pixels), flags, code);
}

} // namespace fake_driver
