// The struct that nbody.cpp and nbody.cl share. The host includes clx first.
#pragma once

#ifdef __OPENCL_VERSION__
typedef float3 vector3;
#else
using vector3 = cl_float3; // 16 bytes, as on the device: check_layout would reject a float[3]
#endif

struct particle {
    vector3 position;
    vector3 velocity;
    float mass;
    float
        padding[3]; // The device rounds the size up to a multiple of 16. MSVC, whose cl_float3 is unaligned, does not.
};

#ifndef __OPENCL_VERSION__
CLX_STRUCT(particle, position, velocity, mass, padding)
#endif
