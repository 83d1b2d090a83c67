// The set operations. Every work-item runs the loop of std::set_union on its part of the balanced merge path, and keeps
// the keys that the operation selects. Their output indices come from a look-back on NVIDIA, and elsewhere from the
// counts of a first pass.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/look_back.hpp>
#include <clx/extras/detail/algorithms/merge_inputs.hpp>
#include <clx/extras/detail/algorithms/merge_tile.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view set_policy_code = R"CL(
#define A index_t
#define COMBINE(a, b) ((a) + (b))
#define SEED 0
// 1 if the operation keeps the key of a step that takes it from these inputs, or else 0. `kind` is a set_kind.
#define KEPT_COUNT(takes_a, takes_b) (kind >> ((takes_a) + 2 * (takes_b)) & 1)
// Unsorted input may select more keys than the operation can have.
#define FINISH(total) *result = min((ulong)(total), max_count)
)CL";

/// The first pass writes the selected keys to the scratch, and the second joins them. Each step waits for the previous
/// one's comparisons, so a work-item divides its span into streams and interleaves them.
inline constexpr std::string_view cpu_set_code = R"CL(
// The range of STAGED_KEYS that each stream has written. It starts at the stream's index in the merge.
#define STAGED_RANGES ((global ulong2*)scratch)
#define STAGED_KEYS ((global MERGE_KEY*)((global char*)scratch + (ulong)entry_count * SPAN_RECORD_BYTES))

typedef struct {
    clx_ranges rest;
    global MERGE_KEY* next;
} clx_stream;
// The number of steps before either range can end.
#define SAFE_STEP_COUNT(stream) min((stream).rest.a_end - (stream).rest.a, (stream).rest.b_end - (stream).rest.b)

INLINE void clx_step_stream(clx_stream* stream, PARAMETERS) {
    const MERGE_KEY a_key = LOAD_KEY(false, stream->rest.a), b_key = LOAD_KEY(true, stream->rest.b);
    const ulong takes_a = !PRECEDES(b_key, a_key), takes_b = !takes_a | !PRECEDES(a_key, b_key);
    // A branch would be mispredicted, so both keys are written, and later ones overwrite those that are not kept.
    stream->next[0] = a_key;
    stream->next[takes_a] = b_key;
    stream->next += KEPT_COUNT(takes_a, takes_b);
    stream->rest.a += takes_a;
    stream->rest.b += takes_b;
}

// Runs `stream` to its end, and returns the index after its staged keys.
INLINE ulong clx_finish_stream(clx_stream stream, PARAMETERS) {
    while (SAFE_STEP_COUNT(stream) > 0) clx_step_stream(&stream, ARGUMENTS);
    const bool is_b = stream.rest.b < stream.rest.b_end;
    const ulong first = is_b ? stream.rest.b : stream.rest.a;
    const ulong count = KEPT_COUNT(!is_b, is_b) * RANGES_SIZE(stream.rest);
    for (ulong k = 0; k < count; ++k) stream.next[k] = LOAD_KEY(is_b, first + k);
    return stream.next + count - STAGED_KEYS;
}

INLINE void clx_count_selected_body(PARAMETERS) {
    const clx_ranges inputs = GET_INPUTS(0);
    ulong2 splits[STREAM_COUNT + 1];
    _Pragma("unroll 1") for (uint s = 0; s <= STREAM_COUNT; ++s)
        splits[s] = clx_find_split(inputs, SPAN_START + (SPAN_END - SPAN_START) * s / STREAM_COUNT, ARGUMENTS);
    clx_stream streams[STREAM_COUNT];
    UNROLL(s, STREAM_COUNT) {
        const clx_ranges ranges = clx_make_ranges(splits[s], splits[s + 1]);
        // Mesa 25 loses an assignment of the whole struct.
        streams[s].rest.a = ranges.a, streams[s].rest.a_end = ranges.a_end;
        streams[s].rest.b = ranges.b, streams[s].rest.b_end = ranges.b_end;
        streams[s].next = STAGED_KEYS + splits[s].x + splits[s].y;
    }
    for (;;) {
        ulong step_count = ULONG_MAX;
        UNROLL(s, STREAM_COUNT) step_count = min(step_count, SAFE_STEP_COUNT(streams[s]));
        if (step_count == 0) break;
        for (; step_count > 0; --step_count) UNROLL(s, STREAM_COUNT) clx_step_stream(&streams[s], ARGUMENTS);
    }
    UNROLL(s, STREAM_COUNT) STAGED_RANGES[GROUP_ID * STREAM_COUNT + s] =
        (ulong2)(splits[s].x + splits[s].y, clx_finish_stream(streams[s], ARGUMENTS));
}

INLINE void clx_write_selected_body(PARAMETERS) {
    ulong offset = 0;
    for (uint s = 0; s < (GROUP_ID + 1) * STREAM_COUNT; ++s) {
        const ulong2 range = STAGED_RANGES[s];
        const ulong count = s < GROUP_ID * STREAM_COUNT ? 0 : min(range.y - range.x, sub_sat(capacity, offset));
        for (ulong k = 0; k < count; ++k) STORE_KEY(offset + k, STAGED_KEYS[range.x + k]);
        offset += range.y - range.x;
    }
    if (SPAN_END == size) FINISH(offset);
}
)CL";

inline constexpr std::string_view tile_set_code = R"CL(
typedef struct {
    clx_tile_key keys[TILE_CAPACITY + 1];
    clx_group_storage group;
    index_t carry;
} clx_set_storage;

// Loads the tile of `ranges`. Returns a bit for each of the work-item's `items` that the operation keeps.
INLINE uint clx_select_items(clx_ranges ranges, MERGE_KEY* items, local clx_tile_key* tile_keys, PARAMETERS) {
    clx_load_tile(ranges, tile_keys, ARGUMENTS);
    const uint a_end = (uint)(ranges.a_end - ranges.a), b_end = (uint)RANGES_SIZE(ranges);
    uint a = 0, b = a_end;
    ADVANCE_ON_PATH(a, a_end, b, b_end, min(FIRST_ITEM, b_end))
    BALANCE_PATH(uint, TILE_KEY, 0, a, a_end, b, b_end)
    // The last step may take a pair, whose second key the next work-item skips.
    const uint last_index_sum = a_end + min(FIRST_ITEM + MERGE_ITEMS, b_end);
    uint a_steps = 0, b_steps = 0;
    MERGE_KEY a_key = tile_keys[a], b_key = tile_keys[b];
    UNROLL(k, MERGE_ITEMS) {
        const bool is_active = a + b < last_index_sum, has_a = is_active & (a < a_end), has_b = is_active & (b < b_end);
        const bool takes_a = has_a && !(has_b && PRECEDES(b_key, a_key));
        const bool takes_b = has_b && !(has_a && PRECEDES(a_key, b_key));
        items[k] = takes_a ? a_key : b_key;
        if (takes_a) a_steps |= 1U << k, a_key = tile_keys[++a];
        if (takes_b) b_steps |= 1U << k, b_key = tile_keys[++b];
    }
    return (a_steps & ~b_steps) * KEPT_COUNT(1, 0) | (b_steps & ~a_steps) * KEPT_COUNT(0, 1) |
           (a_steps & b_steps) * KEPT_COUNT(1, 1);
}

// Moves the selected keys of `ranges` to the start of `storage->keys`, and returns their number.
INLINE uint clx_compact_tile(clx_ranges ranges, local clx_set_storage* storage, PARAMETERS) {
    MERGE_KEY items[MERGE_ITEMS];
    const uint flags = clx_select_items(ranges, items, storage->keys, ARGUMENTS);
    const uint prefix = (uint)clx_group_scan(popcount(flags), &storage->group, ARGUMENTS);
    uint offset = LOCAL_ID > 0 ? prefix : 0;
    UNROLL(k, MERGE_ITEMS) if ((flags >> k & 1) != 0) storage->keys[offset++] = items[k];
    if (LOCAL_ID == GROUP_SIZE - 1) storage->group.broadcast = offset;
    SYNC();
    return (uint)storage->group.broadcast;
}

INLINE void clx_write_tile(ulong offset, uint count, local const clx_set_storage* storage, PARAMETERS) {
    count = (uint)min(sub_sat(capacity, offset), (ulong)count);
    UNROLL(k, MERGE_ITEMS) if (k * GROUP_SIZE + LOCAL_ID < count)
        STORE_KEY(offset + LOCAL_ID + k * GROUP_SIZE, storage->keys[k * GROUP_SIZE + LOCAL_ID]);
}

#if NVIDIA
INLINE void clx_write_selected_body(local clx_set_storage* storage, PARAMETERS) {
    if (size == 0) {
        if (LOCAL_ID == 0) FINISH(0);
        return;
    }
    const uint tag = clx_read_epoch_tag(ARGUMENTS);
    const uint count = clx_compact_tile(TILE_RANGES[GROUP_ID], storage, ARGUMENTS);
    clx_publish_aggregate(tag, count, ARGUMENTS);
    const index_t offset = clx_look_back(tag, count, &storage->carry, ARGUMENTS);
    clx_write_tile(offset, count, storage, ARGUMENTS);
    if (LOCAL_ID == 0 && SPAN_END == size) FINISH((ulong)offset + count);
}
#else
#define PARTIALS ((global index_t*)scratch)

INLINE void clx_count_selected_body(local clx_set_storage* storage, PARAMETERS) {
    index_t count = 0;
    for (ulong start = SPAN_START; start < SPAN_END; start += MERGE_TILE) {
        MERGE_KEY items[MERGE_ITEMS];
        count += popcount(clx_select_items(TILE_RANGES[start / MERGE_TILE], items, storage->keys, ARGUMENTS));
        SYNC();
    }
    count = clx_group_fold(count, GROUP_SIZE, &storage->group, ARGUMENTS);
    if (LOCAL_ID == 0) PARTIALS[GROUP_ID] = count;
}

INLINE void clx_write_selected_body(local clx_set_storage* storage, PARAMETERS) {
    index_t earlier_count = 0;
    for (uint i = LOCAL_ID; i < GROUP_ID; i += GROUP_SIZE) earlier_count += PARTIALS[i];
    ulong offset = clx_group_fold(earlier_count, GROUP_SIZE, &storage->group, ARGUMENTS);
    for (ulong start = SPAN_START; start < SPAN_END; start += MERGE_TILE) {
        const uint count = clx_compact_tile(TILE_RANGES[start / MERGE_TILE], storage, ARGUMENTS);
        clx_write_tile(offset, count, storage, ARGUMENTS);
        offset += count;
        SYNC();
    }
    if (LOCAL_ID == 0 && SPAN_END == size) FINISH(offset);
}
#endif
)CL";

/// The scratch before the staged keys for each span on a CPU. It keeps a key of up to 64 bytes aligned.
inline constexpr std::size_t span_record_bytes =
    round_up(cpu_set_stream_count * sizeof(cl_ulong2), max_merged_key_bytes);

inline void write_set_operation(const algorithm_spec& spec, program_writer& writer) {
    add_merge_inputs(spec, writer, 0, true);
    writer.partial_bytes = writer.get_index_type().size();
    writer.define("STREAM_COUNT", cpu_set_stream_count);
    writer.define("SPAN_RECORD_BYTES", span_record_bytes);
    writer.append(set_policy_code);
    writer.add_kernel("clx_write_selected", "clx_set_storage");
    if (writer.get_path() != path::nvidia) writer.add_kernel("clx_count_selected", "clx_set_storage");
    if (writer.get_path() == path::cpu) return writer.append(cpu_set_code);
    writer.append(warp_code);
    writer.append(group_code);
    if (writer.get_path() == path::nvidia) add_look_back(writer);
    writer.append(tile_load_code);
    writer.append(tile_set_code);
}

/// Returns the greatest number of keys that the operation may select.
constexpr cl_ulong get_max_selected_count(set_kind kind, cl_ulong first_size, cl_ulong second_size) noexcept {
    if (kind == set_kind::intersection) return (std::min)(first_size, second_size);
    return kind == set_kind::difference ? first_size : first_size + second_size;
}

inline result<void> launch_set_operation(call& current_call, const kernel_launcher& launcher,
                                         const data_type& key_type) {
    const built_program& compiled = launcher.get_program();
    if (compiled.config.kernels == path::nvidia) {
        const span_partition tiles = split_into_spans(launcher.size(), compiled.tile_size, std::size_t{0});
        CLX_TRY_ASSIGN(const bytes* const states,
                       current_call.reserve(scratch::tile_states, get_states_bytes(tiles.count)));
        CLX_TRY(launch_partition(launcher, {}));
        return launcher.launch_last("clx_write_selected", tiles.count,
                                    {any_buffer(*states), tiles.length, get_states_capacity(states->size())});
    }
    const span_partition spans = compiled.split_into_spans(launcher.size());
    launch_arguments arguments;
    if (compiled.config.kernels == path::cpu) {
        const std::size_t key_bytes = is_large_key(key_type) ? sizeof(cl_ulong) : key_type.size();
        CLX_TRY_ASSIGN(
            const bytes* const staging,
            current_call.reserve(scratch::keys, (spans.max_count * span_record_bytes) + (launcher.size() * key_bytes)));
        arguments = {any_buffer(*staging), spans.length, static_cast<cl_uint>(spans.count)};
    } else {
        CLX_TRY_ASSIGN(arguments, launcher.reserve_partials(spans));
        CLX_TRY(launch_partition(launcher, {}));
    }
    CLX_TRY(launcher.launch_step("clx_count_selected", spans.count, arguments));
    return launcher.launch_last("clx_write_selected", spans.count, arguments);
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> combine_sets(call& current_call, set_kind kind, const merge_operands& keys,
                                                     const key_order& order, const operand& count) {
    const source_location location = current_call.get_location();
    const cl_ulong first_size = keys.first.size();
    const cl_ulong capacity = keys.out.size();
    const cl_ulong max_count = get_max_selected_count(kind, first_size, keys.second.size());
    const auto kind_bits = static_cast<cl_uint>(kind);
    algorithm_spec spec("set_operation", write_set_operation, &tuning::set_operation);
    CLX_TRY(bind_merge_inputs(spec, keys, first_size, order, location));
    spec.bind("kind", make_value_operand(kind_bits));
    spec.bind("capacity", make_value_operand(capacity));
    spec.bind("max_count", make_value_operand(max_count));
    spec.bind_result(count);
    CLX_TRY(current_call.check(spec));
    const auto* const returned_count = static_cast<const cl_ulong*>(count.destination);
    if (returned_count == nullptr && capacity < max_count)
        return make_capacity_error("output", capacity, max_count,
                                   " may be selected, and all must fit when the count is written to a buffer",
                                   location);
    CLX_TRY_ASSIGN(const kernel_launcher launcher, prepare_with_tile_ranges(current_call, spec));
    CLX_TRY(launch_set_operation(current_call, launcher, spec.key_type));
    if (returned_count != nullptr && *returned_count > capacity)
        return make_capacity_error("output", capacity, *returned_count, " are in the result", location);
    return {};
}

} // namespace detail::algorithm
CLX_DETAIL_END
