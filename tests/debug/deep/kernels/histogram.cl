// Counts the low and the high six bits of each byte in 64 bins, in groups of 64.
#include "defects.h"

kernel void histogram(global const uchar* bytes, global uint* counts, local uint* high, int defect) {
    local uint low[64];
    const int item = get_local_id(0);
    const uchar byte = bytes[get_global_id(0) + (defect == past_buffer)]; // [load]
    uint own[2];
    if (defect == partial_barrier && byte == 0) return;
    if (defect == misplaced_barrier) barrier(CLK_LOCAL_MEM_FENCE);
    if (defect != unset_local) low[item] = 0;
    high[item] = 0; // [clear]
    if (defect == other_barrier && item >= 32)
        barrier(CLK_LOCAL_MEM_FENCE); // [other barrier]
    else if (defect != misplaced_barrier)
        barrier(CLK_LOCAL_MEM_FENCE); // [first barrier]
    atomic_inc(&low[byte % (defect == past_local ? 128 : 64)]); // [count low]
    if (defect == plain_addition)
        high[byte / 4] += 1; // [plain]
    else
        atomic_inc(&high[byte / 4]); // [count high]
    if (defect != missing_barrier) barrier(CLK_LOCAL_MEM_FENCE);
    own[0] = low[item];
    if (defect != unset_private) own[defect == past_private ? 2 : 1] = high[item]; // [take high]
    if (defect == unawaited_copy) async_work_group_copy(counts, low, 64, 0); // [copy]
    if (defect == shared_element)
        counts[item] = own[0] + own[1] + get_group_id(0); // [store]
    else if (own[0] + own[1] != 0) // [test]
        atomic_add(&counts[item], own[0] + own[1]);
}
