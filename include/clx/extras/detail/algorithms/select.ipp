// copy_if, partition and unique: an element's output index is the number of flagged elements before it.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/combination.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/keys.hpp>
#include <clx/extras/detail/algorithms/scan_skeleton.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// For packets of one element. With NEEDS_TOTAL it is a partition, and the other elements follow the flagged ones.
inline constexpr std::string_view select_write_code = R"CL(
INLINE void clx_write(ulong first, bool is_full, const V* x, uint flags, const A* running, A lookahead,
                      PARAMETERS) {
#if NEEDS_TOTAL
    if (is_full || first < size)
        out_store_packet(flags != 0 ? running[0] : lookahead + (first - running[0]), out_is_aligned, x);
#else
    if (flags != 0 && running[0] < capacity) out_store_packet(running[0], out_is_aligned, x);
#endif
}
#define FINISH(total) *result = (total)
)CL";

/// The flags of a block come from a loop that is vectorized, and the writes end at the last flagged element.
inline constexpr std::string_view cpu_select_writer_code = R"CL(
INLINE A clx_scan_block(ulong first, ulong end, A carry, A lookahead, PARAMETERS) {
    uchar flags[BLOCK_SIZE];
    uint count = flags[0] = (uchar)clx_lift_at(first, ARGUMENTS);
    for (ulong i = first; i < end - 1; ++i) count += flags[i + 1 - first] = (uchar)clx_lift_at(i + 1, ARGUMENTS);
    const ulong limit = min((ulong)carry + count, capacity);
    // A branch would be mispredicted, so every element is written, and the next one overwrites it unless it is flagged.
    for (ulong k = 0, index = carry; index < limit; index += flags[k++]) {
        V x[1];
        READ(first + k, true, x);
        out_store(index, x[0]);
    }
    return carry + count;
}
)CL";

/// Small elements are first compacted in local memory, so that the group's writes coalesce.
inline constexpr std::string_view staged_writer_code = R"CL(
typedef union {
    clx_tile_storage tile;
    V staged[TILE_SIZE];
} clx_writer_storage;

INLINE void clx_prepare_tile(ulong start, const clx_tile* tile, A total, local clx_writer_storage* storage,
                             PARAMETERS) {
    uint offsets[PACKETS];
    UNROLL(r, PACKETS) offsets[r] = (uint)storage->tile.sums[PADDED(PACKET_INDEX(r))] - popcount(tile->flags[r]);
    SYNC();
    UNROLL(r, PACKETS) {
        uint rejected_offset = (uint)total + PACKET_INDEX(r) * WIDTH - offsets[r];
        UNROLL(k, WIDTH) {
            if (IS_FLAGGED(tile->flags[r], k))
                storage->staged[offsets[r]++] = tile->x[r][k];
            else if (NEEDS_TOTAL)
                storage->staged[rejected_offset++] = tile->x[r][k];
        }
    }
}

INLINE void clx_write_tile(ulong start, const clx_tile* tile, A carry, A total, A lookahead,
                           local clx_writer_storage* storage, PARAMETERS) {
    SYNC();
    const uint count =
        (uint)(NEEDS_TOTAL ? min(size - start, (ulong)TILE_SIZE) : min(sub_sat(capacity, (ulong)carry), (ulong)total));
    const ulong rejected_base = lookahead + (start - carry) - total;
    _Pragma("unroll 4") for (uint i = LOCAL_ID; i < count; i += GROUP_SIZE)
        out_store((NEEDS_TOTAL && i >= total ? rejected_base : (ulong)carry) + i, storage->staged[i]);
}
)CL";

inline lookahead get_lookahead(const algorithm_spec& spec) noexcept {
    return spec.name == "partition" ? lookahead::input : lookahead::none;
}

inline void write_select(const algorithm_spec& spec, program_writer& writer) {
    writer.configure_tile({spec["out"].type.size(), writer.get_index_type().size(), true});
    writer.add_operands();
    if (spec["keys"]) {
        add_heads(spec, writer);
        writer.define("V", "keys_type");
        writer.define("READ", "keys_load_packet");
        writer.define("FLAGS(first, is_full, x)", "clx_flag_heads(first, is_full, x, ARGUMENTS)");
    }
    define_flag_count(writer);
    add_scan(writer, {writer.get_index_type().size(), select_write_code, get_lookahead(spec),
                      writer.width > 1 ? staged_writer_code : tile_writer_code,
                      get_lookahead(spec) == lookahead::none ? cpu_select_writer_code : block_writer_code});
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> select_if(call& current_call, std::string_view name, const operand& in,
                                                  const operand& out, const expression& predicate,
                                                  const operand& count) {
    const output_capacity capacity{"output", out.size()};
    algorithm_spec spec(name, write_select, &tuning::select);
    spec.bind("in", "input", in, use::input);
    spec.bind("out", "output", out, use::unsized_output);
    spec.bind("capacity", make_value_operand(capacity.size));
    spec.bind_result(count);
    spec.add_function({"FLAG", user_function::form::predicate, {}, {{{"x", in.type}}}}, predicate);
    return run_counted_scan(current_call, spec, capacity, " satisfy the expression", get_lookahead(spec));
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> unique(call& current_call, const operand& in, const operand& out,
                                               const operand& count) {
    const output_capacity capacity{"output", out.size()};
    algorithm_spec spec("unique", write_select, &tuning::select);
    spec.key_type = in.type;
    spec.bind("keys", "input", as_key(in), use::input);
    spec.bind("out", "output", out.reinterpret_as(as_key(in).type), use::unsized_output);
    spec.bind("capacity", make_value_operand(capacity.size));
    spec.bind_result(count);
    return run_counted_scan(current_call, spec, capacity, " are unique", get_lookahead(spec));
}

} // namespace detail::algorithm
CLX_DETAIL_END
