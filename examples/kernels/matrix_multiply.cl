// c = a * b for row-major matrices of any shape: a is m x k, b is k x n and c is m x n.
//
// A work-group computes a tile of c, stepping along k through slices of a and b that it holds in local memory. A
// work-item keeps its share of the tile in registers, so that each value it reads serves several products.
//
// The host defines these, all multiples of 4:
//   TILE_M, TILE_N   rows and columns of c per work-group
//   ITEM_M, ITEM_N   rows and columns of c per work-item; they divide the tile's
//   TILE_K           the depth of a slice
#include "quads.h"

#define GROUP_X (TILE_N / ITEM_N)
#define GROUP_Y (TILE_M / ITEM_M)
#define GROUP_SIZE (GROUP_X * GROUP_Y)

// The number of quads (4-element vectors) in a slice, and the passes that a work-group needs to copy them.
#define A_QUADS (TILE_M * TILE_K / 4)
#define B_QUADS (TILE_K * TILE_N / 4)
#define A_PASSES ((A_QUADS + GROUP_SIZE - 1) / GROUP_SIZE)
#define B_PASSES ((B_QUADS + GROUP_SIZE - 1) / GROUP_SIZE)

// Arrays stay in registers only where every index is a constant.
#define UNROLLED _Pragma("unroll") for

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void
matrix_multiply(uint m, uint n, uint k, global const float* restrict a, global const float* restrict b,
                global float* restrict c) {
    // The slices are double-buffered, so a step needs one barrier. The slice of a is transposed, to be read as quads
    // too, and padded by one quad to avoid bank conflicts.
    local float4 a_slice[2][TILE_K][TILE_M / 4 + 1];
    local float4 b_slice[2][TILE_K][TILE_N / 4];

    const uint x = get_local_id(0);
    const uint y = get_local_id(1);
    const uint item = y * GROUP_X + x;
    const uint top = get_group_id(1) * TILE_M;
    const uint left = get_group_id(0) * TILE_N;

    float4 sum[ITEM_M][ITEM_N / 4];
    UNROLLED (int i = 0; i < ITEM_M; ++i)
        UNROLLED (int j = 0; j < ITEM_N / 4; ++j) sum[i][j] = 0.0f;

    // Each step fetches a slice and multiplies the previous one, which hides the latency of global memory.
    const uint slices = (k + TILE_K - 1) / TILE_K;
    for (uint step = 0; step <= slices; ++step) {
        const uint filling = step % 2;
        const uint ready = 1 - filling;

        float4 a_next[A_PASSES];
        float4 b_next[B_PASSES];
        UNROLLED (int pass = 0; pass < A_PASSES; ++pass) {
            const uint quad = pass * GROUP_SIZE + item;
            a_next[pass] = load_quad(a, m, k, top + quad / (TILE_K / 4), step * TILE_K + quad % (TILE_K / 4) * 4);
        }
        UNROLLED (int pass = 0; pass < B_PASSES; ++pass) {
            const uint quad = pass * GROUP_SIZE + item;
            b_next[pass] = load_quad(b, k, n, step * TILE_K + quad / (TILE_N / 4), left + quad % (TILE_N / 4) * 4);
        }

        // A work-item's quads are strided by the group size, so adjacent work-items read adjacent addresses.
        if (step > 0) {
            UNROLLED (int depth = 0; depth < TILE_K; ++depth) {
                UNROLLED (int i = 0; i < ITEM_M / 4; ++i) {
                    const float4 from_a = a_slice[ready][depth][i * GROUP_Y + y];
                    UNROLLED (int j = 0; j < ITEM_N / 4; ++j) {
                        const float4 from_b = b_slice[ready][depth][j * GROUP_X + x];
                        sum[4 * i + 0][j] += from_a.x * from_b;
                        sum[4 * i + 1][j] += from_a.y * from_b;
                        sum[4 * i + 2][j] += from_a.z * from_b;
                        sum[4 * i + 3][j] += from_a.w * from_b;
                    }
                }
            }
        }

        UNROLLED (int pass = 0; pass < A_PASSES; ++pass) {
            const uint quad = pass * GROUP_SIZE + item;
            if (A_QUADS % GROUP_SIZE == 0 || quad < A_QUADS) {
                const uint row = quad / (TILE_K / 4);
                const uint depth = quad % (TILE_K / 4) * 4;
                ((local float*)a_slice[filling][depth + 0])[row] = a_next[pass].x;
                ((local float*)a_slice[filling][depth + 1])[row] = a_next[pass].y;
                ((local float*)a_slice[filling][depth + 2])[row] = a_next[pass].z;
                ((local float*)a_slice[filling][depth + 3])[row] = a_next[pass].w;
            }
        }
        UNROLLED (int pass = 0; pass < B_PASSES; ++pass) {
            const uint quad = pass * GROUP_SIZE + item;
            if (B_QUADS % GROUP_SIZE == 0 || quad < B_QUADS)
                b_slice[filling][quad / (TILE_N / 4)][quad % (TILE_N / 4)] = b_next[pass];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    UNROLLED (int i = 0; i < ITEM_M; ++i) {
        const uint row = top + (i / 4 * GROUP_Y + y) * 4 + i % 4;
        UNROLLED (int j = 0; j < ITEM_N / 4; ++j) store_quad(c, m, n, row, left + (j * GROUP_X + x) * 4, sum[i][j]);
    }
}
