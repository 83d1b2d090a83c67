// Bounds checks for the image functions. Oclgrind has none: it writes a pixel past the end of a row to the next row.
//
// A failed check prints the coordinates, and then accesses CLX_IMAGE_FAULT_ADDRESS plus the type of the access. Oclgrind
// reports that with the work-item and, since these functions are inlined and `nodebug`, with the position of the call.

// clang-format off

#define CLX_WRAPPER static __attribute__((overloadable, always_inline, nodebug))

// As image_access in oclgrind_program.hpp.
#define CLX_READ 0
#define CLX_WRITE 1
#define CLX_SAMPLED_READ 2

CLX_WRAPPER bool clx_check_pixel(int access, int x, int y, int z, int width, int height, int depth) {
    if (x >= 0 && x < width && y >= 0 && y < height && z >= 0 && z < depth) return true;
    printf("clx-replay: image access %d at (%d,%d,%d) is outside (%d,%d,%d)\n", access, x, y, z, width, height, depth);
    volatile __global char* const fault = (volatile __global char*)(CLX_IMAGE_FAULT_ADDRESS + access);
    if (access == CLX_WRITE) *fault = 0; else (void)*fault;
    return false;
}

// Oclgrind copies the operand of any function whose name starts with `as_`, and gives equal samplers one address.
__attribute__((overloadable)) size_t as_clx_address(sampler_t sampler);

CLX_WRAPPER bool clx_has_no_addressing(sampler_t sampler) {
    const sampler_t none = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    return as_clx_address(sampler) == as_clx_address(none);
}

// Each expands to the coordinates and the extent. LAYER is 0 for a read, which clamps the index of the layer.
#define CLX_BOUNDS_image1d_t(P, LAYER) P, 0, 0, get_image_width(image), 1, 1
#define CLX_BOUNDS_image1d_buffer_t CLX_BOUNDS_image1d_t
#define CLX_BOUNDS_image1d_array_t(P, LAYER) P.x, LAYER * P.y, 0, get_image_width(image), get_image_array_size(image), 1
#define CLX_BOUNDS_image2d_t(P, LAYER) P.x, P.y, 0, get_image_width(image), get_image_height(image), 1
#define CLX_BOUNDS_image2d_array_t(P, LAYER) \
    P.x, P.y, LAYER * P.z, get_image_width(image), get_image_height(image), get_image_array_size(image)
#define CLX_BOUNDS_image3d_t(P, LAYER) \
    P.x, P.y, P.z, get_image_width(image), get_image_height(image), get_image_depth(image)

// N is the width of the coordinate vector.
#define CLX_READER(SUFFIX, COLOR, ACCESS, IMAGE, N) \
    CLX_WRAPPER COLOR clx_read_image##SUFFIX(ACCESS IMAGE image, int##N p) { \
        clx_check_pixel(CLX_READ, CLX_BOUNDS_##IMAGE(p, 0)); \
        return read_image##SUFFIX(image, p); \
    }
#define CLX_WRITER(SUFFIX, COLOR, ACCESS, IMAGE, N) \
    CLX_WRAPPER void clx_write_image##SUFFIX(ACCESS IMAGE image, int##N p, COLOR color) { \
        if (clx_check_pixel(CLX_WRITE, CLX_BOUNDS_##IMAGE(p, 1))) write_image##SUFFIX(image, p, color); \
    }
#define CLX_SAMPLER(SUFFIX, COLOR, ACCESS, IMAGE, N) \
    CLX_WRAPPER COLOR clx_read_image##SUFFIX(ACCESS IMAGE image, sampler_t sampler, int##N p) { \
        if (clx_has_no_addressing(sampler)) clx_check_pixel(CLX_SAMPLED_READ, CLX_BOUNDS_##IMAGE(p, 0)); \
        return read_image##SUFFIX(image, sampler, p); \
    } \
    CLX_WRAPPER COLOR clx_read_image##SUFFIX(ACCESS IMAGE image, sampler_t sampler, float##N p) { \
        if (clx_has_no_addressing(sampler)) \
            clx_check_pixel(CLX_SAMPLED_READ, CLX_BOUNDS_##IMAGE(convert_int##N(floor(p)), 0)); \
        return read_image##SUFFIX(image, sampler, p); \
    }

#define CLX_FOR_COLORS(M, ACCESS, IMAGE, N) \
    M(f, float4, ACCESS, IMAGE, N) M(i, int4, ACCESS, IMAGE, N) M(ui, uint4, ACCESS, IMAGE, N)
#define CLX_FOR_IMAGES(M, ACCESS) \
    CLX_FOR_COLORS(M, ACCESS, image1d_t, ) CLX_FOR_COLORS(M, ACCESS, image1d_array_t, 2) \
    CLX_FOR_COLORS(M, ACCESS, image2d_t, 2) CLX_FOR_COLORS(M, ACCESS, image2d_array_t, 4) \
    CLX_FOR_COLORS(M, ACCESS, image3d_t, 4)
#define CLX_FOR_ALL_IMAGES(M, ACCESS) CLX_FOR_IMAGES(M, ACCESS) CLX_FOR_COLORS(M, ACCESS, image1d_buffer_t, )

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
CLX_FOR_IMAGES(CLX_SAMPLER, __read_only)
CLX_FOR_ALL_IMAGES(CLX_WRITER, __write_only)
#if __OPENCL_C_VERSION__ >= 120
CLX_FOR_ALL_IMAGES(CLX_READER, __read_only)
#endif
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images)
CLX_FOR_ALL_IMAGES(CLX_READER, __read_write)
CLX_FOR_ALL_IMAGES(CLX_WRITER, __read_write)
#endif

#define read_imagef clx_read_imagef
#define read_imagei clx_read_imagei
#define read_imageui clx_read_imageui
#define write_imagef clx_write_imagef
#define write_imagei clx_write_imagei
#define write_imageui clx_write_imageui
