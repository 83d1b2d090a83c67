// The generic prefix scan. Scans, selections and the calls by key customize it with the policy macros of fold.hpp,
// which specify what is combined, and with these two definitions, which specify what is written:
//
//   clx_write(first, is_full, x, flags, running, lookahead, PARAMETERS)
//       writes a packet. running[k] is the exclusive prefix of element k, and running[k + 1] its inclusive prefix
//   FINISH(total)
//       runs once, in one work-item, with SEED and all the elements combined
//
// If clx_write stores one output for each element, GET_OUTPUTS(flags, running, outputs) may compute those of a packet.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/fold.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>
#include <clx/extras/detail/algorithms/look_back.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// How far past its packet clx_write needs the scan's value. A shorter lookahead reads fewer elements twice.
enum class lookahead : unsigned char {
    none,
    input ///< On every path, `lookahead` is the total, which must be a count.
};

/// Writes at least one element on a CPU, and returns `carry` combined with them. An algorithm may replace it.
inline constexpr std::string_view block_writer_code = R"CL(
INLINE A clx_scan_block(ulong i, ulong end, A carry, A lookahead, PARAMETERS) {
#if IS_EXACT
    // Only one COMBINE of a pair waits for the previous pair. In a longer chain, x86 compilers replace a conditional
    // move with a branch.
    _Pragma("nounroll") for (; i < end - 1; i += 2) {
        V x[2];
        uint flags[2];
        A pair[2];
        UNROLL(k, 2) {
            READ(i + k, true, x + k);
            flags[k] = FLAGS(i + k, true, x + k);
            pair[k] = LIFT(x[k], IS_FLAGGED(flags[k], 0), i + k);
        }
        const A running[3] = {carry, COMBINE(carry, pair[0]), COMBINE(carry, COMBINE(pair[0], pair[1]))};
        UNROLL(k, 2) clx_write(i + k, true, x + k, flags[k], running + k, lookahead, ARGUMENTS);
        carry = running[2];
    }
    if (i == end) return carry;
#endif
    V x[1];
    READ(i, true, x);
    uint flags = FLAGS(i, true, x);
    A block = LIFT(x[0], IS_FLAGGED(flags, 0), i);
    A running[2] = {carry, COMBINE(carry, block)};
    clx_write(i, true, x, flags, running, lookahead, ARGUMENTS);
    while (!IS_EXACT && ++i < end) {
        READ(i, true, x);
        flags = FLAGS(i, true, x);
        running[0] = running[1];
        block = COMBINE(block, LIFT(x[0], IS_FLAGGED(flags, 0), i));
        running[1] = COMBINE(carry, block);
        clx_write(i, true, x, flags, running, lookahead, ARGUMENTS);
    }
    return running[1];
}
)CL";

inline constexpr std::string_view cpu_scan_code = R"CL(
// Pass 0 folds the spans, and pass 1 scans them. With SCANS_FIRST_SPAN there is one span more than there are
// processors: pass 0 scans the first and skips the last, and pass 1 skips the first.
INLINE void clx_scan_body(PARAMETERS) {
    global A* const partials = (global A*)scratch;
    const uint span_index = GROUP_ID + (SCANS_FIRST_SPAN ? pass : 0);
    const ulong first = span_index * span, last = min(first + span, size);
    if (pass == 0 && !(SCANS_FIRST_SPAN && span_index == 0)) {
        partials[span_index] = clx_fold_span(first, last, ARGUMENTS);
        return;
    }
    A carry = SEED;
    if (SCANS_FIRST_SPAN && span_index > 0) carry = partials[0];
    carry = clx_fold_partials(carry, SCANS_FIRST_SPAN, span_index, ARGUMENTS);
    const A lookahead = clx_fold_partials(carry, span_index, NEEDS_TOTAL ? entry_count : 0, ARGUMENTS);
    // Running totals restart in each block, or a float's would stop growing at 2^24 times an element.
    ulong i = first;
#ifdef SCAN_FULL_BLOCK
    for (; last - i >= BLOCK_SIZE; i += BLOCK_SIZE) carry = SCAN_FULL_BLOCK(i, carry);
#endif
    for (; i < last; i += BLOCK_SIZE)
        carry = clx_scan_block(i, min(i + BLOCK_SIZE, last), carry, lookahead, ARGUMENTS);
    if (SCANS_FIRST_SPAN && span_index == 0) partials[0] = carry;
    if (last == size) FINISH(carry);
}
)CL";

/// Passes a scanned tile to clx_write. An algorithm may replace these three definitions.
inline constexpr std::string_view tile_writer_code = R"CL(
#if defined(GET_OUTPUTS) && NVIDIA && WIDTH > 1
#define STAGES_OUTPUTS
#endif
typedef struct {
    clx_tile_storage tile;
#ifdef STAGES_OUTPUTS
    out_type staged[GROUP_SIZE * WIDTH] __attribute__((aligned(16)));
#endif
} clx_writer_storage;

#ifdef STAGES_OUTPUTS
// Stores one packet of each work-item from `first`. Stores are slow unless adjacent work-items make them to adjacent
// addresses, so each warp transposes its packets.
INLINE void clx_store_staged(ulong first, const out_type* outputs, local clx_writer_storage* storage, PARAMETERS) {
    const uint count = (uint)min(sub_sat(size, first), (ulong)(GROUP_SIZE * WIDTH));
    UNROLL(k, WIDTH) storage->staged[LOCAL_ID * WIDTH + k] = outputs[k];
    WARP_SYNC();
    UNROLL(k, WIDTH) {
        const uint offset = (LOCAL_ID - LANE) * WIDTH + k * 32 + LANE;
        if (offset < count) out_store(first + offset, storage->staged[offset]);
    }
    WARP_SYNC();
}
#endif

// The work that does not depend on the carry.
INLINE void clx_prepare_tile(ulong start, const clx_tile* tile, A total, local clx_writer_storage* storage,
                             PARAMETERS) {}

// `carry` is the tile's exclusive prefix, and `total` its aggregate.
INLINE void clx_write_tile(ulong start, const clx_tile* tile, A carry, A total, A lookahead,
                           local clx_writer_storage* storage, PARAMETERS) {
    UNROLL(r, PACKETS) {
        A running[WIDTH + 1];
        running[0] = carry;
        if (PACKET_INDEX(r) > 0) running[0] = COMBINE(carry, storage->tile.sums[PADDED(PACKET_INDEX(r) - 1)]);
        A packet_sum = LIFT_AT(tile, start, r, 0);
        UNROLL(k, WIDTH) {
            if (k > 0) packet_sum = COMBINE(packet_sum, LIFT_AT(tile, start, r, k));
            running[k + 1] = COMBINE(running[0], packet_sum);
        }
#ifdef STAGES_OUTPUTS
        out_type outputs[WIDTH];
        GET_OUTPUTS(tile->flags[r], running, outputs);
        if (IS_FULL_TILE(start) && sizeof outputs <= 16)
            out_store_packet(PACKET_START(start, r), true, outputs);
        else
            clx_store_staged(start + r * (GROUP_SIZE * WIDTH), outputs, storage, ARGUMENTS);
#else
        clx_write(PACKET_START(start, r), IS_FULL_TILE(start), tile->x[r], tile->flags[r],
                  running, lookahead, ARGUMENTS);
#endif
    }
}
)CL";

inline constexpr std::string_view two_pass_scan_code = R"CL(
INLINE void clx_fold_spans_body(local clx_fold_storage* storage, PARAMETERS) {
    A total;
    clx_fold_span(&total, storage, ARGUMENTS);
    if (LOCAL_ID == 0) ((global A*)scratch)[GROUP_ID] = total;
}

typedef clx_writer_storage clx_scan_storage;

INLINE void clx_scan_body(local clx_scan_storage* storage, PARAMETERS) {
    // The spans that were folded last come first, since they may still be in the cache.
    const uint span_index = (uint)get_num_groups(0) - 1 - GROUP_ID;
    const ulong first = span_index * span, last = min(first + span, size);
    A carry = clx_fold_partials(span_index, &storage->tile.group, ARGUMENTS);
    A lookahead = carry;
#if NEEDS_TOTAL
    SYNC();
    lookahead = clx_fold_partials(entry_count, &storage->tile.group, ARGUMENTS);
#endif
    for (ulong start = first; start < last; start += TILE_SIZE) {
        clx_tile tile;
        const A total = clx_scan_tile(start, &tile, &storage->tile, ARGUMENTS);
        clx_prepare_tile(start, &tile, total, storage, ARGUMENTS);
        clx_write_tile(start, &tile, carry, total, lookahead, storage, ARGUMENTS);
        carry = COMBINE(carry, total);
        SYNC();
    }
    if (LOCAL_ID == 0 && last == size) FINISH(carry);
}
)CL";

inline constexpr std::string_view one_pass_scan_code = R"CL(
typedef struct {
    clx_writer_storage writer;
    A broadcast, input_total;
} clx_scan_storage;

#if NEEDS_TOTAL
// Each leading group adds the count of one span to INPUT_TOTAL, and 1 to the bits above the count.
#define COUNT_BITS 40

// The first span is counted last, so that it is still in the cache when it is scanned.
INLINE void clx_count_span(local clx_group_storage* storage, PARAMETERS) {
    const ulong first = (LEADING_GROUP_COUNT - 1 - GROUP_ID) * span;
    A count = 0;
    for (ulong start = first; start < min(first + span, size); start += TILE_SIZE)
        count += clx_fold_items(start, ARGUMENTS);
    const ulong addend = (1UL << COUNT_BITS) + clx_group_fold(count, GROUP_SIZE, storage, ARGUMENTS);
    if (LOCAL_ID == 0) asm volatile("red.global.add.u64 [%0], %1;" : : "l"((ulong)INPUT_TOTAL), "l"(addend) : "memory");
}

// `word` is an earlier value of INPUT_TOTAL.
INLINE A clx_wait_for_total(ulong word, PARAMETERS) {
    while (word >> COUNT_BITS != LEADING_GROUP_COUNT) word = *INPUT_TOTAL;
    return (A)(word % (1UL << COUNT_BITS));
}
#endif

INLINE void clx_scan_body(local clx_scan_storage* storage, PARAMETERS) {
#if NEEDS_TOTAL
    if (GROUP_ID < LEADING_GROUP_COUNT) {
        clx_count_span(&storage->writer.tile.group, ARGUMENTS);
        return;
    }
#endif
    if (size == 0) {
        if (LOCAL_ID == 0) FINISH(SEED);
        return;
    }
    const uint tag = clx_read_epoch_tag(ARGUMENTS);
#if NEEDS_TOTAL
    const ulong total_word = LOCAL_ID == 31 ? *INPUT_TOTAL : 0;
#endif
    const ulong start = (ulong)TILE_ID * TILE_SIZE;
    clx_tile tile;
    const A total = clx_scan_tile(start, &tile, &storage->writer.tile, ARGUMENTS);
#if NEEDS_TOTAL
    // The read must be complete before this work-item publishes the tile's state.
    if (LOCAL_ID == 31) *(volatile local A*)&storage->input_total = clx_wait_for_total(total_word, ARGUMENTS);
#endif
    clx_publish_aggregate(tag, total, ARGUMENTS);
    clx_prepare_tile(start, &tile, total, &storage->writer, ARGUMENTS);
    const A carry = clx_look_back(tag, total, &storage->broadcast, ARGUMENTS);
    A lookahead = carry;
    if (NEEDS_TOTAL) lookahead = storage->input_total;
    clx_write_tile(start, &tile, carry, total, lookahead, &storage->writer, ARGUMENTS);
    if (LOCAL_ID == 0 && size - start <= TILE_SIZE) FINISH(COMBINE(carry, total));
}
)CL";

struct scan_policy {
    /// The size of an A.
    std::size_t accumulator_bytes;
    /// Defines clx_write and FINISH.
    std::string_view write;
    lookahead required_lookahead = lookahead::none;
    std::string_view tile_writer = tile_writer_code;
    std::string_view block_writer = block_writer_code;
};

/// Returns SCANS_FIRST_SPAN of cpu_scan_code, which holds if the policy leaves the number of spans open.
constexpr bool should_scan_first_span(const kernel_config& config, lookahead required_lookahead) noexcept {
    return config.kernels == path::cpu && config.policy.max_spans == 0 && required_lookahead == lookahead::none;
}

/// Appends the scan's kernels, after the policy macros of fold.hpp.
inline void add_scan(program_writer& writer, const scan_policy& policy) {
    add_folds(writer, policy.accumulator_bytes);
    writer.define("SCANS_FIRST_SPAN",
                  std::size_t{should_scan_first_span(writer.get_config(), policy.required_lookahead)});
    writer.define("NEEDS_TOTAL", std::size_t{policy.required_lookahead == lookahead::input});
    writer.append(policy.write);
    writer.add_kernel("clx_scan", "clx_scan_storage");
    writer.append(writer.get_path() == path::cpu ? policy.block_writer : policy.tile_writer);
    if (writer.get_path() == path::cpu) return writer.append(cpu_scan_code);
    if (writer.get_path() == path::nvidia && policy.accumulator_bytes <= max_look_back_bytes) {
        if (policy.required_lookahead == lookahead::input) writer.define("LEADING_GROUP_COUNT", "pass");
        add_look_back(writer);
        writer.append(one_pass_scan_code);
    } else {
        writer.append(two_pass_scan_code);
        writer.add_kernel("clx_fold_spans", "clx_fold_storage");
    }
}

/// Launches the scan's kernels, and closes the call. `required_lookahead` is that of their scan_policy.
inline result<void> run_scan(call& current_call, const kernel_launcher& launcher,
                             lookahead required_lookahead = lookahead::none) {
    const built_program& compiled = launcher.get_program();
    const bool is_cpu = compiled.config.kernels == path::cpu;
    if (!is_cpu && !compiled.has_kernel("clx_fold_spans")) {
        const span_partition tiles = split_into_spans(launcher.size(), compiled.tile_size, std::size_t{0});
        CLX_TRY_ASSIGN(const bytes* const states,
                       current_call.reserve(scratch::tile_states, get_states_bytes(tiles.count)));
        const span_partition spans = compiled.split_into_spans(launcher.size());
        const bool counts_first = required_lookahead == lookahead::input && launcher.size() != 0;
        const auto leading_group_count = static_cast<cl_uint>(counts_first ? spans.count : 0);
        return launcher.launch_last(
            "clx_scan", leading_group_count + tiles.count,
            {any_buffer(*states), spans.length, get_states_capacity(states->size()), leading_group_count});
    }
    const bool scans_first_span = should_scan_first_span(compiled.config, required_lookahead);
    const span_partition spans = scans_first_span ? split_into_spans(launcher.size(), compiled.tile_size,
                                                                     current_call.get_limits().compute_units + 1)
                                                  : compiled.split_into_spans(launcher.size());
    CLX_TRY_ASSIGN(launch_arguments arguments, launcher.reserve_partials(spans));
    if (scans_first_span && spans.count == 1) return launcher.launch_last("clx_scan", 1, arguments);
    const std::size_t fold_count = required_lookahead == lookahead::input ? spans.count : spans.count - 1;
    if (fold_count > 0) CLX_TRY(launcher.launch_step(is_cpu ? "clx_scan" : "clx_fold_spans", fold_count, arguments));
    arguments.pass = 1;
    return launcher.launch_last("clx_scan", scans_first_span ? spans.count - 1 : spans.count, arguments);
}

/// The capacity of an output whose required size is known only after the scan.
struct output_capacity {
    const char* label;
    cl_ulong size;
};

/// Checks and runs a scan whose result is the number of elements that it would write. `count_description` follows that
/// number in the message if they do not fit. The kernels must write nothing past `capacity`.
inline result<void> run_counted_scan(call& current_call, algorithm_spec& spec, const output_capacity& capacity,
                                     const char* count_description, lookahead required_lookahead = lookahead::none) {
    const auto* const count = static_cast<const cl_ulong*>(spec["result"].destination);
    CLX_TRY(current_call.check(spec));
    if (capacity.size < spec.size && required_lookahead == lookahead::input)
        return make_capacity_error(capacity.label, capacity.size, spec.size, " are in the input",
                                   current_call.get_location());
    if (capacity.size < spec.size && count == nullptr)
        return make_capacity_error(capacity.label, capacity.size, spec.size,
                                   " may be selected, and all must fit when the count is written to a buffer",
                                   current_call.get_location());
    CLX_TRY_ASSIGN(const kernel_launcher launcher, kernel_launcher::prepare(current_call, spec));
    CLX_TRY(run_scan(current_call, launcher, required_lookahead));
    if (count != nullptr && *count > capacity.size)
        return make_capacity_error(capacity.label, capacity.size, *count, count_description,
                                   current_call.get_location());
    return {};
}

} // namespace detail::algorithm
CLX_DETAIL_END
