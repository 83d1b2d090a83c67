// The kernels that poison, copy, inspect and merge shadow buffers.
#pragma once

#include <clx/config.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail::layer {

inline constexpr const char* shadow_kernel_source = R"(
#ifdef WIDE
#define LANES 16
typedef uint16 words;
#define LOAD(p) vload16(0, (global const uint*)(p))
#define STORE(v, p) vstore16(v, 0, p)
// A CPU's group is one work-item. With barriers, the compiler of 32-bit PoCL aborts.
#define SYNC()
#else
#define LANES 4
typedef uint4 words;
#define LOAD(p) (*(global const uint4*)(p))
#define STORE(v, p) vstore4(v, 0, p)
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define STEP (4 * LANES)

// A launch handles up to four slots, with a pointer parameter, or a component of a vector, for each.
#define OF_SLOT(name) (slot == 0 ? name##0 : slot == 1 ? name##1 : slot == 2 ? name##2 : name##3)

// A slot's groups start at its component of `first_groups`. Its groups 0 and 1 compare the redzones with their poison,
// and each further one a chunk of the body with `original`. A group reports the first byte that differs, the end of the
// last, how many words do, and a hash of its bytes.
kernel void inspect(global const uchar* copy0, global const uchar* copy1, global const uchar* copy2,
                    global const uchar* copy3, global const uchar* original0, global const uchar* original1,
                    global const uchar* original2, global const uchar* original3, ulong4 original_starts, ulong4 sizes,
                    ulong4 chunks, ulong4 poisons, uint4 compare_flags, uint4 first_groups, ulong redzone,
                    global uint4* reports, uint first_report) {
    local uint total[4];
    // Not get_group_id, with which PoCL 7 can run part of a group of one twice.
    const uint item = get_local_id(0), items = get_local_size(0), launch_group = (uint)get_global_id(0) / items;
    const uint slot = (launch_group >= first_groups.s1) + (launch_group >= first_groups.s2) +
                      (launch_group >= first_groups.s3);
    global const uchar* const copy = OF_SLOT(copy);
    global const uchar* const original = OF_SLOT(original);
    const ulong original_start = OF_SLOT(original_starts.s), size = OF_SLOT(sizes.s), chunk = OF_SLOT(chunks.s);
    const ulong poison = OF_SLOT(poisons.s);
    const uint compares = OF_SLOT(compare_flags.s), group = launch_group - OF_SLOT(first_groups.s);
    const bool in_body = group >= 2;
    const ulong begin = group == 0 ? 0 : group == 1 ? redzone + size : redzone + (group - 2) * chunk;
    const uint length = in_body ? min(chunk, redzone + size - begin) : redzone;
    global const uchar* current = copy + begin;
    global const uchar* previous = in_body && compares ? original + original_start + (begin - redzone) : current;
    const uint head = min(length, (uint)(-begin % STEP)), tail = length - (length - head) % STEP;
#define EXPECTED(i) (in_body ? previous[i] : (uchar)(poison >> 8 * ((begin + (i)) % 8)))

    if (item == 0) {
        total[0] = ~0u;
        total[1] = total[2] = total[3] = 0;
    }
    SYNC();

    words pattern = (words)((uint)poison), firsts = (words)(~0u), ends = 0, counts = 0, hashes = 0;
    pattern.odd = (uint)(poison >> 32);
    for (uint offset = head + item * STEP; offset < tail; offset += items * STEP) {
        const words actual = LOAD(current + offset), expected = in_body ? LOAD(previous + offset) : pattern;
        const words differs = select((words)0, (words)(~0u), actual != expected);
        firsts = min(firsts, ~differs | offset);
        ends = max(ends, differs & (offset + 4));
        counts -= differs;
        hashes = (hashes ^ actual) * 0x9E3779B1u;
        hashes ^= hashes >> 15;
    }
    uint lanes[4][LANES], first = ~0u, end = 0, count = 0, hash = item;
    STORE(firsts, lanes[0]);
    STORE(ends, lanes[1]);
    STORE(counts, lanes[2]);
    STORE(hashes, lanes[3]);
    for (uint lane = 0; lane < LANES; ++lane) {
        if (lanes[2][lane] != 0) {
            first = min(first, lanes[0][lane] + 4 * lane);
            end = max(end, lanes[1][lane] + 4 * lane);
        }
        count += lanes[2][lane];
        hash = rotate((hash ^ lanes[3][lane]) * 0x85EBCA6Bu, 13u);
    }
    for (uint edge = item; edge < head + length - tail; edge += items) {
        const uint offset = edge < head ? edge : edge - head + tail;
        hash = rotate((hash ^ current[offset]) * 0x85EBCA6Bu, 13u);
        if (current[offset] == EXPECTED(offset)) continue;
        first = min(first, offset);
        end = max(end, offset + 1);
        // A word counts once, at its first byte that differs.
        uint start = offset - offset % 4;
        while (current[start] == EXPECTED(start)) ++start;
        count += start == offset;
    }
    if (end != 0) {
        atomic_min(&total[0], first);
        atomic_max(&total[1], end);
        atomic_add(&total[2], count);
    }
    atomic_add(&total[3], hash);
    SYNC();

    if (item != 0) return;
    first = total[0];
    end = total[1];
    while (first < end && current[first] == EXPECTED(first)) ++first;
    while (first < end && current[end - 1] == EXPECTED(end - 1)) --end;
    reports[first_report + launch_group] = (uint4)(first, end, total[2], total[3]);
}

// A work-item fills 8 bytes of each redzone. A slot is padded to a multiple of 8 bytes, which the last store may reach.
kernel void fill_redzones(global ulong* copy0, global ulong* copy1, global ulong* copy2, global ulong* copy3,
                          ulong4 sizes, ulong4 poisons, uint redzone) {
    const uint slot = (uint)get_global_id(0) / (redzone / 8), i = (uint)get_global_id(0) % (redzone / 8);
    global ulong* const copy = OF_SLOT(copy);
    const ulong end = redzone + OF_SLOT(sizes.s), poison = OF_SLOT(poisons.s);
    copy[i] = copy[(end + 7) / 8 + i] = poison;
    if (i < -end % 8) ((global uchar*)copy)[end + i] = (uchar)(poison >> 8 * ((end + i) % 8));
}

#ifdef WIDE
// A work-item copies a chunk of `original` into the body.
kernel void copy_in(global uchar* copy, ulong redzone, global const uchar* original, ulong start, ulong size,
                    ulong chunk) {
    ulong offset = get_global_id(0) * chunk;
    const ulong end = min(offset + chunk, size);
    for (; offset + STEP <= end; offset += STEP)
        STORE(LOAD(original + start + offset), (global uint*)(copy + redzone + offset));
    for (; offset < end; ++offset) copy[redzone + offset] = original[start + offset];
}
#endif

// Stores only the bytes that a kernel has changed, because other commands may be writing the rest.
kernel void merge(global const uchar* copy, ulong redzone, global const uchar* before, global uchar* out, ulong start) {
    const size_t i = get_global_id(0);
    if (copy[redzone + i] != before[i]) out[start + i] = copy[redzone + i];
}

#if __OPENCL_C_VERSION__ != 200 && !defined(__opencl_c_program_scope_global_variables)
kernel void without_variables(int unused) {}
#endif
)";

/// The number of slots that one launch of `inspect` or `fill_redzones` handles. On a GPU, a launch for a slot's
/// redzones alone would take mostly the fixed time of a command.
inline constexpr std::size_t slots_per_launch = 4;

/// The result of `inspect` for one redzone or chunk. Nothing differs if `end` is 0.
struct chunk_report {
    cl_uint first;
    cl_uint end;
    cl_uint word_count;
    cl_uint hash;
};

} // namespace detail::layer
CLX_DETAIL_END
