// out[i + 1] is the sum of `in` from the start of i's work-group of 64 up to i. `total` is the sum of all.
#include "defects.h"

kernel void scan(global const uchar* in, global uchar* out, global uint* total, local uchar* sums, int defect) {
    local uchar loaded[64];
    const int item = get_local_id(0), i = get_global_id(0);
    event_t copy = async_work_group_copy(loaded, in + i - item, defect == unset_local ? 63 : 64, 0); // [copy]
    if (defect != unawaited_copy) wait_group_events(1, &copy);
    sums[item] = loaded[item + (defect == past_local)]; // [load]
    if (defect == partial_barrier && item == 0) return;
    uchar before[6];
    for (int turn = 0; turn < (defect == past_private ? 7 : 6); ++turn) {
        if (defect != missing_barrier) barrier(CLK_LOCAL_MEM_FENCE); // [first barrier]
        if (defect == misplaced_barrier) barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= 1 << turn)
            before[turn] = sums[item - (1 << turn)]; // [read]
        else if (defect != unset_private)
            before[turn] = 0; // [clear]
        if (defect != misplaced_barrier) barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] += before[turn]; // [add]
    }
    out[(defect == shared_element ? i / 2 : i) + (defect == past_buffer ? 2 : 1)] = sums[item]; // [store]
    if (item != 63) return;
    if (defect == plain_addition)
        *total += sums[item]; // [plain]
    else
        atomic_add(total, sums[item]);
}
