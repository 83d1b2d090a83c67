// The mean of each pixel and its left and right neighbours, in groups of 64 x 1. `total` is the sum of the first column.
#include "defects.h"
#include "stencil.h"

kernel void stencil(global const uchar* in, global uchar* out, global uint* total, local uchar* means, int defect) {
    local uchar row[66];
    const int item = get_local_id(0), x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    if (defect == partial_barrier && x == 0) return;
    row[item + 1] = pixel(in, x, y, width, defect); // [load]
    if (defect == misplaced_barrier) barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0 && defect != unset_local) row[0] = pixel(in, x - 1, y, width, defect);
    if (item == 1) row[defect == past_local ? 66 : 65] = pixel(in, x + 63, y, width, defect); // [halo]
    if (defect != missing_barrier && defect != misplaced_barrier)
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); // [barrier]
    uchar taps[3];
    for (int i = defect == unset_private; i < 3; ++i) taps[i + (defect == past_private)] = row[item + i]; // [taps]
    means[item] = (taps[0] + taps[1] + taps[2]) / 3; // [mean]
    if (defect == unawaited_copy)
        async_work_group_copy(out + y * width + x - item, means, 64, 0); // [copy]
    else
        out[y * width + (defect == shared_element ? x / 2 : x)] = means[item] + (defect == shared_element) * x; // [store]
    if (x != 0) return;
    if (defect == plain_addition)
        *total += means[item]; // [plain]
    else
        atomic_add(total, means[item]);
}
