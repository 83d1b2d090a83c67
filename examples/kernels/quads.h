// Reads and writes four adjacent elements in a row of a row-major matrix, which may extend past its edge.
#pragma once

// The elements from (row, column) on, with 0 for those outside the matrix. `column` is a multiple of 4.
float4 load_quad(global const float* matrix, uint rows, uint columns, uint row, uint column) {
    if (row >= rows || column >= columns) return (float4)(0.0f);
    global const float* first = matrix + (size_t)row * columns + column;
    // One 16-byte load needs an address that is a multiple of 16, so rows of other lengths go element by element.
    if (columns % 4 == 0) return *(global const float4*)first;
    const uint remaining = columns - column;
    return (float4)(first[0], remaining > 1 ? first[1] : 0.0f, remaining > 2 ? first[2] : 0.0f,
                    remaining > 3 ? first[3] : 0.0f);
}

// Writes those of the four elements from (row, column) on that are inside the matrix. `column` is a multiple of 4.
void store_quad(global float* matrix, uint rows, uint columns, uint row, uint column, float4 quad) {
    if (row >= rows || column >= columns) return;
    global float* first = matrix + (size_t)row * columns + column;
    if (columns % 4 == 0) {
        *(global float4*)first = quad;
        return;
    }
    const uint remaining = columns - column;
    first[0] = quad.x;
    if (remaining > 1) first[1] = quad.y;
    if (remaining > 2) first[2] = quad.z;
    if (remaining > 3) first[3] = quad.w;
}
