// Kernels with the names that the generated code would use for itself.
#include <types.h>

kernel void kernels(int n) {}
kernel void create(uint n) {}
kernel void x(global particle* items) {}
kernel void x_kernel(enum direction heading, global particle* items) { items->position = heading; }
kernel void particle_type(short n) {}
kernel void created(long n) {}
kernel void program(int n) {}
kernel void location(int n) {}
kernel void clx(int n) {}
kernel void std(global uchar (*rows)[6]) {}
kernel void value(int n) {}
kernel void collisions(int n) {}
