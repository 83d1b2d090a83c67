// histogram: each group counts the first bins in its own memory and adds them to the output at its end. Later bins are
// added to the output directly.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>
#include <clx/extras/detail/command_series.hpp>

#include <algorithm>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view histogram_code = R"CL(
INLINE void clx_clear_body(PARAMETERS) {
    for (ulong b = SPAN_START + LOCAL_ID; b < min(SPAN_START + span, bin_count); b += GROUP_SIZE) out_store(b, 0);
}

// Not every device has atomics of 64 bits, so the low half of such a count carries into the high one.
INLINE void clx_add_to_bin(ulong bin, uint amount, PARAMETERS) {
#ifdef __ENDIAN_LITTLE__
    const uint low = 0;
#else
    const uint low = sizeof(out_type) / 8;
#endif
    volatile global uint* const halves = (volatile global uint*)(out + bin);
    if (atomic_add(halves + low, amount) > ~amount && sizeof(out_type) == 8) atomic_inc(halves + 1 - low);
}

typedef struct { uint counts[LOCAL_BIN_COUNT]; } clx_bin_storage;

#if CPU
#define GROUP_MEMORY
#define INCREMENT(count) (++(count))
#else
#define GROUP_MEMORY local
#define INCREMENT(count) atomic_inc(&(count))
#endif

// Consecutive equal non-local bins are added together, or all work-items could contend for one address.
typedef struct {
    ulong bin;
    uint length;
} clx_run;

INLINE void clx_count(in_type x, clx_run* run, GROUP_MEMORY clx_bin_storage* storage, PARAMETERS) {
    const ulong bin = (ulong)x; // a negative value converts to an out-of-range bin
    if (bin < LOCAL_BIN_COUNT) {
        // A counter past `bin_count` is never read. Testing for that would make a GPU's loop half as fast.
        INCREMENT(storage->counts[bin]);
    } else if (bin == run->bin) {
        ++run->length;
    } else if (bin < bin_count) {
        if (run->length != 0) clx_add_to_bin(run->bin, run->length, ARGUMENTS);
        run->bin = bin;
        run->length = 1;
    }
}

#if CPU
INLINE void clx_histogram_body(PARAMETERS) {
    clx_bin_storage storage[1];
#else
INLINE void clx_histogram_body(local clx_bin_storage* storage, PARAMETERS) {
#endif
    for (uint b = LOCAL_ID; b < LOCAL_BIN_COUNT; b += GROUP_SIZE) storage->counts[b] = 0;
    if (!CPU) SYNC();

    clx_run run = {0, 0};
#ifdef in_chunk
    // The first group counts the elements before the first aligned one.
    const uint skipped_count = (uint)min((ulong)(-(size_t)in % sizeof(in_chunk) / sizeof(in_type)), size);
    if (get_global_id(0) < skipped_count) clx_count(in_load(LOCAL_ID), &run, storage, ARGUMENTS);
    in += skipped_count;
    size -= skipped_count;
#endif
    for (ulong start = SPAN_START; start < SPAN_END; start += TILE_SIZE) {
        if (size - start >= TILE_SIZE && IS_ALIGNED_AT(0)) {
            in_type x[PACKETS][WIDTH];
            UNROLL(r, PACKETS) in_load_packet(PACKET_START(start, r), true, x[r]);
            UNROLL(r, PACKETS) UNROLL(k, WIDTH) clx_count(x[r][k], &run, storage, ARGUMENTS);
        } else {
            const uint count = (uint)min(size - start, (ulong)TILE_SIZE);
            for (uint first = LOCAL_ID; first < count; first += 8 * GROUP_SIZE) {
                in_type x[8];
                UNROLL(k, 8) x[k] = in_load(start + min(first + k * GROUP_SIZE, count - 1));
                UNROLL(k, 8) if (first + k * GROUP_SIZE < count) clx_count(x[k], &run, storage, ARGUMENTS);
            }
        }
    }
    if (run.length != 0) clx_add_to_bin(run.bin, run.length, ARGUMENTS);

    if (!CPU) SYNC();
    const uint local_bins = (uint)min(bin_count, (ulong)LOCAL_BIN_COUNT);
    for (uint b = LOCAL_ID; b < local_bins; b += GROUP_SIZE)
        if (storage->counts[b] != 0) clx_add_to_bin(b, storage->counts[b], ARGUMENTS);
}
)CL";

inline void write_histogram(const algorithm_spec& spec, program_writer& writer) {
    writer.configure_tile({spec["in"].type.size()});
    writer.add_operands();
    writer.define("LOCAL_BIN_COUNT", writer.get_path() == path::cpu
                                         ? cpu_local_bin_count
                                         : local_bins_per_item * writer.get_policy().group_size);
    writer.append(histogram_code);
    writer.add_kernel("clx_clear");
    writer.add_kernel("clx_histogram", "clx_bin_storage");
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> histogram(call& current_call, const operand& in, const operand& counts) {
    const cl_ulong bin_count = counts.size();
    algorithm_spec spec("histogram", write_histogram, &tuning::histogram);
    spec.bind("in", "input", in, use::input);
    spec.bind("out", "output", counts, {.reads = true, .writes = true});
    spec.bind("bin_count", make_value_operand(bin_count));
    CLX_TRY(current_call.check(spec));
    CLX_TRY(check_counter_range("counts", counts.type, spec.size, current_call.get_location()));
    CLX_TRY_ASSIGN(const kernel_launcher launcher, kernel_launcher::prepare(current_call, spec));
    if (bin_count == 0) return current_call.end();
    // It needs no scratch, so it need not wait for other calls.
    command_series series(current_call.get_submission());
    const span_partition bin_spans = launcher.get_program().split_into_spans(counts.size());
    const span_partition spans = launcher.get_program().split_into_spans(launcher.size());
    CLX_TRY(launcher.launch(series.next(), "clx_clear", bin_spans.count, {.span = bin_spans.length}));
    return launcher.launch(series.last(), "clx_histogram", spans.count, {.span = spans.length});
}

} // namespace detail::algorithm
CLX_DETAIL_END
