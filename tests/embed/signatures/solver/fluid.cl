kernel void emit(global int* out, int value) { *out = value; }
kernel void advance(global int* values) { *values += 1; }
