// The kernels of the radix selection. Its candidates are the keys that may still have the requested rank: at first all.
// A step counts them by one digit, from the highest to the lowest, and keeps those in the bin that contains the rank.
//
// Each packet of 8 keys has a mask: in the low byte a bit for each candidate, and in the high byte one for each key
// that precedes all candidates. So a step reads only the packets that have a candidate, and the keys stay in the order
// of their indices, which decides among those that are equal.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view selection_state_code = R"CL(
#define BINS (1 << BIN_BITS)
#define CHUNK_STEPS (STEP_COUNT / CHUNKS)
#define STEP_CHUNK(step) (CHUNKS == 1 ? 0 : (step) / CHUNK_STEPS)
// A chunk's last digit overlaps the one before it, in bits that all candidates share.
#define STEP_SHIFT(step) sub_sat(8 * (uint)sizeof(T), ((step) % CHUNK_STEPS + 1) * BIN_BITS)
#define BIN(ordinal, shift) ((uint)((ordinal) >> (shift)) % BINS)

typedef struct {
    uint ones[2], zeros[2]; // the bits that are 1, and that are 0, in any candidate's ordinal
    uint counts[BINS];
} clx_histogram;

typedef struct {
    uint next_step;               // the steps before it are skipped
    uint filter_step, filter_bin; // the bin to keep, which the next step applies to the masks
    uint preceding_count;         // the number of keys before that bin
} clx_choice;

// The scratch starts with this, followed by the counts of each span's masks, and then the masks. A step reads the
// choice and the histogram of the one before it, writes its own, and clears the histogram of the next.
typedef struct {
    clx_choice choices[2];
    clx_histogram histograms[3];
} clx_selection_state;
#define CHOICE(step) STATE->choices[(step) % 2]
#define HISTOGRAM(step) (STATE->histograms + (step) % 3)
#define STATE ((global clx_selection_state*)scratch)
#define SPAN_COUNTS ((global ulong*)(STATE + 1))
#define MASKS ((global ushort*)(SPAN_COUNTS + entry_count))

// Counts of masks have the candidates in the low half, and the preceding keys in the high half.
#define COUNT_BITS(candidates, preceding) upsample((uint)popcount(preceding), (uint)popcount(candidates))
// The masks cover whole rows, in which each work-item has four.
#define ROW_SIZE (32 * GROUP_SIZE)
#define PADDED_SPAN_END ((SPAN_END + ROW_SIZE - 1) / ROW_SIZE * ROW_SIZE)

// On a CPU the group is one work-item, and its storage is private.
#if CPU
#define STORAGE_SPACE
#define STORAGE_PARAMETER(type)
#define DECLARE_STORAGE(type) type private_storage, *const storage = &private_storage;
#define GROUP_INCREMENT(pointer) (++*(pointer))
#define GROUP_OR(pointer, bits) (*(pointer) |= (bits))
#define GROUP_SYNC(flags)
#define GROUP_SCAN(value, total) ((total) = (value), 0)
typedef uint clx_group_storage;
#else
#define STORAGE_SPACE local
#define STORAGE_PARAMETER(type) local type* storage,
#define DECLARE_STORAGE(type)
#define GROUP_INCREMENT atomic_inc
#define GROUP_OR atomic_or
#define GROUP_SYNC barrier
#define GROUP_SCAN(value, total) clx_scan_with_total(value, &(total), &storage->group, ARGUMENTS)
// Returns the exclusive prefix of `value` in the group. No barrier is needed between two uses of one `storage`.
INLINE ulong clx_scan_with_total(ulong value, ulong* total, local clx_group_storage* storage, PARAMETERS) {
    const ulong prefix = clx_group_scan(value, storage, ARGUMENTS);
    if (LOCAL_ID == GROUP_SIZE - 1) storage->broadcast = prefix + value;
    SYNC();
    *total = storage->broadcast;
    return LOCAL_ID == 0 ? 0 : prefix;
}
#endif

INLINE void clx_clear_histogram(global clx_histogram* histogram) {
    for (uint i = LOCAL_ID; i < BINS; i += GROUP_SIZE) histogram->counts[i] = 0;
    for (uint i = LOCAL_ID; i < 2; i += GROUP_SIZE) histogram->ones[i] = histogram->zeros[i] = 0;
}

INLINE void clx_selection_clear_body(PARAMETERS) {
    clx_clear_histogram(HISTOGRAM(0));
    global clx_choice* const choice = &CHOICE(1);
    if (LOCAL_ID == 0) choice->next_step = choice->filter_step = choice->filter_bin = choice->preceding_count = 0;
}
)CL";

inline constexpr std::string_view selection_step_code = R"CL(
// Loads a chunk of each of the 8 keys from `first`. Past the end, the last key is repeated.
INLINE void clx_load_chunks(ulong first, uint chunk, T* chunks, PARAMETERS) {
    if (size - first < 8) {
        UNROLL(k, 8) chunks[k] = clx_load_chunk(keys, min(first + k, size - 1), chunk);
    } else if (!CPU && KEY_BYTES == sizeof(T) && (size_t)keys % sizeof(CHUNK_PACKET) == 0) {
        vstore8(((global const CHUNK_PACKET*)keys)[first / 8], 0, chunks);
    } else {
        UNROLL(k, 8) chunks[k] = clx_load_chunk(keys, first + k, chunk);
    }
}

// Returns `mask` with only the candidates whose digit of `step` is `bin`.
INLINE uint clx_filter_packet(uint mask, const T* ordinals, uint step, uint bin) {
    uint equal = 0, less = 0;
    UNROLL(k, 8) {
        const uint key_bin = BIN(ordinals[k], STEP_SHIFT(step));
        equal |= key_bin == bin ? 1U << k : 0;
        less |= key_bin < bin ? 1U << k : 0;
    }
    return (mask & (0xFF00 | equal)) | (mask & less) << 8;
}

typedef struct {
    clx_histogram histogram;
    clx_choice choice;
    clx_group_storage group;
} clx_count_storage;

// Sets `storage->choice` to the bin of the previous step that contains `last_rank`. The histogram of a skipped step is
// empty, so the choice stays. Every group does this, which takes less time than a launch. A barrier must follow.
INLINE void clx_choose_bin(STORAGE_SPACE clx_count_storage* storage, PARAMETERS) {
    enum { ITEM_BINS = BINS / GROUP_SIZE };
    global const clx_histogram* const histogram = HISTOGRAM(pass + 2);
    global const uint* const counts = histogram->counts + LOCAL_ID * ITEM_BINS;
    uint preceding_count = CHOICE(pass + 1).preceding_count;
    if (LOCAL_ID == 0) storage->choice = CHOICE(pass + 1);
    uint sum = 0;
    ulong differences = 0, total;
    if (pass != 0) {
        for (uint i = 0; i < ITEM_BINS; ++i) sum += counts[i];
        differences = upsample(histogram->ones[1] & histogram->zeros[1], histogram->ones[0] & histogram->zeros[0]);
    }
    preceding_count += (uint)GROUP_SCAN(sum, total);

    if (last_rank - preceding_count < sum) {
        uint bin = 0;
        while (last_rank - preceding_count >= counts[bin]) preceding_count += counts[bin++];
        uint next_step = pass;
        while (next_step % CHUNK_STEPS != 0 && BIN(differences, STEP_SHIFT(next_step)) == 0) ++next_step;
        const bool takes_whole_bin = first_rank <= preceding_count && last_rank == preceding_count + counts[bin] - 1;
        storage->choice.next_step = takes_whole_bin ? STEP_COUNT : next_step;
        storage->choice.filter_step = pass - 1;
        storage->choice.filter_bin = LOCAL_ID * ITEM_BINS + bin;
        storage->choice.preceding_count = preceding_count;
    }
}

// Applies the latest choice to the masks, and counts the candidates by the digit of step `pass`. After the last step,
// it counts the bits of each span's masks instead.
INLINE void clx_selection_count_body(STORAGE_PARAMETER(clx_count_storage) PARAMETERS) {
    DECLARE_STORAGE(clx_count_storage)
    for (uint i = LOCAL_ID; i < BINS; i += GROUP_SIZE) storage->histogram.counts[i] = 0;
    for (uint i = LOCAL_ID; i < 2; i += GROUP_SIZE) storage->histogram.ones[i] = storage->histogram.zeros[i] = 0;
    clx_choose_bin(storage, ARGUMENTS);
    GROUP_SYNC(CLK_LOCAL_MEM_FENCE);
    if (GROUP_ID == 0) clx_clear_histogram(HISTOGRAM(pass + 1));
    if (GROUP_ID == 0 && LOCAL_ID == 0) CHOICE(pass) = storage->choice;

    // A skipped step has an empty span. PoCL 3 miscompiles this kernel with a return before its barriers.
    const ulong end = pass == storage->choice.next_step ? PADDED_SPAN_END : 0;
    const uint filter_step = storage->choice.filter_step, filter_bin = storage->choice.filter_bin;
    const uint chunk = STEP_CHUNK(pass), shift = STEP_SHIFT(pass);
    // The first filter is that of step 0, and until then all keys are candidates.
    const bool has_masks = filter_step != 0;
    T ones = 0, zeros = 0;
    ulong mask_counts = 0;
    enum { BATCH_SIZE = CPU || KEY_BYTES != sizeof(T) ? 1 : sizeof(T) == 8 ? 2 : 4 }; // packets in flight together
    for (ulong start = SPAN_START; start < end; start += 8 * GROUP_SIZE * BATCH_SIZE) {
        uint masks[BATCH_SIZE];
        T chunks[BATCH_SIZE][8];
#define PACKET_FIRST(b) (start + 8 * PACKET_INDEX(b))
        UNROLL(b, BATCH_SIZE) {
            const uint valid_count = (uint)min(sub_sat(size, PACKET_FIRST(b)), 8UL);
            masks[b] = has_masks ? MASKS[PACKET_FIRST(b) / 8] : (1U << valid_count) - 1;
        }
        UNROLL(b, BATCH_SIZE) if (masks[b] % 256 != 0)
            clx_load_chunks(PACKET_FIRST(b), STEP_CHUNK(filter_step), chunks[b], ARGUMENTS);
        UNROLL(b, BATCH_SIZE) {
            uint mask = masks[b];
            T ordinals[8];
            if (mask % 256 != 0) {
                UNROLL(k, 8) ordinals[k] = clx_get_ordinal(chunks[b][k], STEP_CHUNK(filter_step), flip);
                if (pass != 0) mask = clx_filter_packet(mask, ordinals, filter_step, filter_bin);
            }
            if (pass != 0 && (!has_masks || mask != masks[b])) MASKS[PACKET_FIRST(b) / 8] = (ushort)mask;
            if (pass == STEP_COUNT) {
                mask_counts += COUNT_BITS(mask % 256, mask / 256);
            } else if (mask % 256 != 0) {
                if (chunk != STEP_CHUNK(filter_step)) {
                    clx_load_chunks(PACKET_FIRST(b), chunk, chunks[b], ARGUMENTS);
                    UNROLL(k, 8) ordinals[k] = clx_get_ordinal(chunks[b][k], chunk, flip);
                }
                UNROLL(k, 8) if (mask >> k & 1) {
                    GROUP_INCREMENT(&storage->histogram.counts[BIN(ordinals[k], shift)]);
                    ones |= ordinals[k];
                    zeros |= ~ordinals[k];
                }
            }
        }
    }

    UNROLL(i, (sizeof(T) + 3) / 4) if ((ones | zeros) != 0) {
        GROUP_OR(&storage->histogram.ones[i], (uint)((ulong)ones >> 32 * i));
        GROUP_OR(&storage->histogram.zeros[i], (uint)((ulong)zeros >> 32 * i));
    }
    ulong span_counts;
    GROUP_SCAN(mask_counts, span_counts); // also the barrier for the histogram
    if (LOCAL_ID == 0) SPAN_COUNTS[GROUP_ID] = span_counts;
    for (uint i = LOCAL_ID; i < BINS; i += GROUP_SIZE)
        if (storage->histogram.counts[i] != 0) atomic_add(&HISTOGRAM(pass)->counts[i], storage->histogram.counts[i]);
    for (uint i = LOCAL_ID; i < 2; i += GROUP_SIZE) {
        if (storage->histogram.ones[i] != 0) atomic_or(&HISTOGRAM(pass)->ones[i], storage->histogram.ones[i]);
        if (storage->histogram.zeros[i] != 0) atomic_or(&HISTOGRAM(pass)->zeros[i], storage->histogram.zeros[i]);
    }
}
)CL";

inline constexpr std::string_view selection_output_code = R"CL(
typedef struct {
    clx_group_storage group;
    uint selected[GROUP_SIZE], offsets[GROUP_SIZE]; // for 32 keys of a row, their bits and the first output index
} clx_output_storage;

// A key of one chunk is stored with its index, which saves a launch. clx_selection_gather copies wider ones.
INLINE void clx_store_selected(ulong output_index, ulong index, PARAMETERS) {
    enum { KEY_WORDS = KEY_BYTES / sizeof(KEY_WORD) };
    indices[output_index] = index;
    UNROLL(w, CHUNKS == 1 ? KEY_WORDS : 0)
        ((global KEY_WORD*)keys_out)[output_index * KEY_WORDS + w] = keys[index * KEY_WORDS + w];
}

// Writes the indices of the keys from `first_rank` to `last_rank`, in increasing order. They are some candidates, which
// are all equal or all selected, and if `first_rank` is 0 the preceding keys.
INLINE void clx_selection_write_body(STORAGE_PARAMETER(clx_output_storage) PARAMETERS) {
    DECLARE_STORAGE(clx_output_storage)
    const uint first_candidate = sub_sat(first_rank, CHOICE(STEP_COUNT).preceding_count);
    const uint end_candidate = last_rank - CHOICE(STEP_COUNT).preceding_count + 1;
#define COUNT_SELECTED(counts)                                                                                         \
    ((first_rank == 0 ? (uint)((counts) >> 32) : 0) + clamp((uint)(counts), first_candidate, end_candidate) -          \
     first_candidate)
    ulong sum = 0, row_prefix;
    for (uint i = LOCAL_ID; i < GROUP_ID; i += GROUP_SIZE) sum += SPAN_COUNTS[i];
    GROUP_SCAN(sum, row_prefix);
    const uint end_offset = COUNT_SELECTED(row_prefix + SPAN_COUNTS[GROUP_ID]);

    for (ulong start = SPAN_START; COUNT_SELECTED(row_prefix) != end_offset; start += ROW_SIZE) {
        uint candidates = 0, preceding = 0;
        UNROLL(p, 4) {
            const uint mask = MASKS[start / 8 + 4 * LOCAL_ID + p];
            candidates |= mask % 256 << 8 * p;
            preceding |= mask / 256 << 8 * p;
        }
        ulong row_counts;
        const ulong prefix = row_prefix + GROUP_SCAN(COUNT_BITS(candidates, preceding), row_counts);
        uint selected = first_rank == 0 ? preceding : 0;
        for (uint rank = (uint)prefix; candidates != 0 && rank < end_candidate; candidates &= candidates - 1, ++rank)
            if (rank >= first_candidate) selected |= candidates & -candidates;
        storage->selected[LOCAL_ID] = selected;
        storage->offsets[LOCAL_ID] = COUNT_SELECTED(prefix);
        GROUP_SYNC(CLK_LOCAL_MEM_FENCE);
        // Adjacent work-items take adjacent keys, so that their stores coalesce.
        if (COUNT_SELECTED(row_prefix) != COUNT_SELECTED(row_prefix + row_counts)) {
            for (uint i = LOCAL_ID; i < ROW_SIZE; i += GROUP_SIZE) {
                const uint bits = storage->selected[i / 32], bit = 1U << i % 32;
                if (bits & bit)
                    clx_store_selected(storage->offsets[i / 32] + popcount(bits & (bit - 1)), start + i, ARGUMENTS);
            }
        }
        row_prefix += row_counts;
    }
}

#if CPU
// All the steps, for a single span. Mesa 22 miscompiles a loop that jumps to `next_step`.
INLINE void clx_selection_small_body(PARAMETERS) {
    clx_selection_clear_body(ARGUMENTS);
    for (pass = 0; pass <= STEP_COUNT; ++pass) clx_selection_count_body(ARGUMENTS);
    clx_selection_write_body(ARGUMENTS);
}
#endif

#define SELECTED_INDEX(i) indices[i]
DEFINE_GATHER(clx_gather_keys, KEY_WORD, KEY_BYTES / sizeof(KEY_WORD), SELECTED_INDEX)

INLINE void clx_selection_gather_body(PARAMETERS) {
    clx_gather_keys((global KEY_WORD*)keys_out, keys, last_rank - first_rank + 1, ARGUMENTS);
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
