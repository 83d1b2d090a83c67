#include "constant.h"

kernel void store_constant(global int* out) {
    *out = EXPECTED_VALUE;
}
