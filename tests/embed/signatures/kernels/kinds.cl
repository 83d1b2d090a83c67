// Every kind of parameter that OpenCL C 1.2 has.
#include <types.h>

#if __OPENCL_VERSION__ < 120 || FLAG != 1
#error "a define is missing"
#endif

typedef REAL real;
typedef global const real* reals;
typedef void untyped_t;

kernel void scalars(char c, unsigned short s, int i, ulong l, real r, float3 v, uchar16 bytes, global half* halves) {}

kernel void spaces(reals in, constant int2* table, local real* shared, global volatile uint* restrict out) {}

kernel void untyped(global const void* in, global untyped_t* out, local void* shared) {
    vstore4(as_uchar4(*(global const int*)in), 0, (local uchar*)shared); // NVIDIA does not align a local void*
    *(global int*)out = TWICE(as_int(vload4(0, (local uchar*)shared)));
}

typedef float4 matrix[3][2];
kernel void arrays(global const uchar (*rows)[6], global matrix* items, local particle (*pairs)[2]) {}

#ifdef __IMAGE_SUPPORT__
kernel void images(read_only image2d_t in, write_only image2d_t out, sampler_t sampler, read_only image3d_t volume,
                   read_only image1d_buffer_t line, read_only image2d_array_t layers) {}
#endif

kernel void move(global particle* items, enum direction heading, particle step, global enum direction* directions) {
    items->position += heading == backwards ? -step.position : step.position;
    *directions = heading;
}

#define FILL(type) \
    kernel void fill_##type(global type* out, type value) { *out = value; }
FILL(int)
FILL(float2)

// The test's device builds this with ON_DEVICE, as it would with a vendor's macro.
#ifdef ON_DEVICE
typedef int varying;
#else
typedef float varying;
#endif
kernel void varies(global varying* out) {}
kernel void varies_in_count(
#ifdef ON_DEVICE
    int extra,
#endif
    int value) {}
