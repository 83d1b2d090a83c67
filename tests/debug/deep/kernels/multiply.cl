// c = a * b and its trace, in tiles of 8 x 8, where a is n x 16 and b is 16 x n. Bytes keep the simulation quick.
#include "defects.h"

kernel void multiply(global const uchar* a, global const uchar* b, global uchar* c, global uint* trace,
                     local uchar* b_tile, int defect) {
    local uchar a_tile[8][8];
    const int x = get_local_id(0), y = get_local_id(1), n = get_global_size(0);
    const int column = get_global_id(0), row = get_global_id(1);
    uchar sums[2];
    sums[0] = 0;
    if (defect != unset_private) sums[1] = 0;
    if (defect == partial_barrier && row == n - 1) return;
    if (defect == unawaited_copy) async_work_group_copy(b_tile, b, 8, 0); // [copy]
    for (int start = 0; start < 16; start += 8) {
        if (defect != unset_local || x != 3)
            a_tile[y][x + (defect == past_local)] = a[row * 16 + start + x]; // [store a]
        if (defect == misplaced_barrier) barrier(CLK_LOCAL_MEM_FENCE);
        b_tile[y * 8 + x] = b[(start + y) * n + column + (defect == past_buffer)]; // [store b]
        if (defect != misplaced_barrier) barrier(CLK_LOCAL_MEM_FENCE); // [first barrier]
        for (int i = 0; i < 8; ++i)
            sums[i % (defect == past_private ? 3 : 2)] += a_tile[y][i] * b_tile[i * 8 + x]; // [add]
        if (defect != missing_barrier) barrier(CLK_LOCAL_MEM_FENCE);
    }
    const uchar sum = sums[0] + sums[1];
    c[row * n + (defect == shared_element ? column / 2 : column)] = sum; // [store c]
    if (row != column) return;
    if (defect == plain_addition)
        *trace += sum; // [plain]
    else
        atomic_add(trace, sum);
}
