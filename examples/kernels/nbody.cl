#include "nbody.h"

kernel void advance(global const struct particle* before, global struct particle* after, ulong count, float dt,
                    float softening) {
    struct particle self = before[get_global_id(0)];
    float3 acceleration = 0;
    for (ulong other = 0; other < count; ++other) {
        const float3 delta = before[other].position - self.position;
        const float inverse = rsqrt(dot(delta, delta) + softening);
        acceleration += delta * (before[other].mass * inverse * inverse * inverse);
    }
    self.velocity += acceleration * dt;
    self.position += self.velocity * dt;
    after[get_global_id(0)] = self;
}
