// The buffers between which a merge sort moves its elements. Small keys and values move in every pass. In place of
// large ones their indices move, and a last kernel applies that permutation.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/merge_cpu.hpp>
#include <clx/extras/detail/algorithms/merge_partition.hpp>
#include <clx/extras/detail/algorithms/merge_tile.hpp>
#include <clx/extras/detail/algorithms/radix_gather.hpp>
#include <clx/extras/detail/algorithms/sort_operands.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The bits of launch_arguments::pass, which select a kernel's input and output: the caller's buffers, or the scratch.
inline constexpr cl_uint reads_alternate = 1;
inline constexpr cl_uint writes_alternate = 2;

inline constexpr std::string_view sort_buffers_code = R"CL(
#define SELECT_INDICES(bit) (indices + ((pass & (bit)) != 0 ? size : 0))
#if HAS_LARGE_KEYS
#define MERGE_KEY uint
#define PRECEDES(x, y) LESS_AT(alternate_keys + (x), alternate_keys + (y))
#define SELECT_KEYS SELECT_INDICES
#else
#define MERGE_KEY KEY
#define PRECEDES LESS
#define KEY_ADDRESS_BITS ((size_t)keys | (size_t)alternate_keys)
#define SELECT_KEYS(bit) ((pass & (bit)) != 0 ? alternate_keys : keys)
#if defined(indices_type)
#define MERGE_VALUE uint
#define SELECT_VALUES SELECT_INDICES
#elif defined(values_type)
#define MERGE_VALUE values_type
#define SELECT_VALUES(bit) ((pass & (bit)) != 0 ? alternate_values : values)
#endif
#endif
#define LOAD_KEY(is_b, i) SELECT_KEYS(READS_ALTERNATE)[i]
#define OUTPUT_KEY(i) SELECT_KEYS(WRITES_ALTERNATE)[i]
#define STORE_KEY(i, x) (OUTPUT_KEY(i) = (x))
#define LOAD_VALUE(is_b, i) SELECT_VALUES(READS_ALTERNATE)[i]
#define STORE_VALUE(i, x) (SELECT_VALUES(WRITES_ALTERNATE)[i] = (x))
)CL";

inline constexpr std::string_view run_pair_code = R"CL(
// Returns the two runs of `run_length` elements from `first`, up to `end`.
INLINE clx_ranges clx_get_run_pair(ulong first, ulong run_length, ulong end) {
    const ulong middle = min(first + run_length, end);
    const clx_ranges runs = {first, middle, middle, min(middle + run_length, end)};
    return runs;
}
)CL";

/// The elements that are sorted by index are bound as their words. Only `alternate_keys`, the copy that is compared,
/// keeps its type, and `scratch` has its words: Oclgrind reports an access through a cast as outside the first member.
inline constexpr std::string_view large_elements_code = R"CL(
#define SAME_INDEX(i) (i)
#define SORTED_INDEX(i) indices[i]
#if HAS_LARGE_KEYS
DEFINE_GATHER(clx_copy_keys, keys_type, KEY_WORDS, SAME_INDEX)
DEFINE_GATHER(clx_gather_keys, keys_type, KEY_WORDS, SORTED_INDEX)
#endif
#ifdef values_type
DEFINE_GATHER(clx_copy_values, values_type, VALUE_WORDS, SAME_INDEX)
DEFINE_GATHER(clx_gather_values, values_type, VALUE_WORDS, SORTED_INDEX)
#endif

INLINE void clx_save_elements_body(PARAMETERS) {
    for (ulong i = SPAN_START + LOCAL_ID; i < SPAN_END; i += GROUP_SIZE) indices[i] = (uint)i;
#if HAS_LARGE_KEYS
    clx_copy_keys((global keys_type*)scratch, keys, size, ARGUMENTS);
#endif
#ifdef values_type
    clx_copy_values(alternate_values, values, size, ARGUMENTS);
#endif
}

INLINE void clx_gather_elements_body(PARAMETERS) {
#if HAS_LARGE_KEYS
    clx_gather_keys(keys, (global keys_type*)scratch, size, ARGUMENTS);
#endif
#ifdef values_type
    clx_gather_values(values, alternate_values, size, ARGUMENTS);
#endif
}
)CL";

/// Checks the operands of a sort, and binds them and their scratch to `spec`. `keys` may be computed, and `values` may
/// be absent. `spec` may already have inputs, which are checked too.
inline result<void> bind_merge_sort(call& current_call, algorithm_spec& spec, const operand& keys,
                                    const operand& values, const key_order& order) {
    CLX_TRY(bind_order(spec, keys.type, order, current_call.get_location()));
    // Computed keys are checked when they are stored. Only their size is checked here.
    const std::size_t keys_index = spec.bindings.size();
    spec.bind("keys", "buffer of keys",
              keys.is_stored() ? as_key(keys, order) : operand{.kind = operand::form::value, .count = keys.count},
              use::reordered);
    spec.value_type = make_opaque_type(values.type.size(), values.type.alignment);
    spec.bind("values", "buffer of values", values.reinterpret_as(spec.value_type), use::reordered);
    CLX_TRY(current_call.check(spec));
    CLX_TRY(check_key_count(spec.size, current_call.get_location()));

    operand& bound_keys = spec.bindings[keys_index].operand;
    if (!keys.is_stored()) {
        CLX_TRY_ASSIGN(const operand stored_keys, reserve_scratch_like(current_call, scratch::computed_keys, keys));
        bound_keys = as_key(stored_keys, order);
    }
    CLX_TRY_ASSIGN(const operand alternate_keys, reserve_scratch_like(current_call, scratch::keys, bound_keys));
    const bool sorts_indices = is_large_key(keys.type) || values.type.size() > max_merged_value_bytes;
    if (is_large_key(keys.type)) bound_keys = as_words(bound_keys);
    if (sorts_indices && values) spec.bindings.back().operand = as_words(spec["values"]);
    CLX_TRY_ASSIGN(const operand alternate_values, reserve_scratch_like(current_call, scratch::values, spec["values"]));
    spec.bind("alternate_keys", "scratch", alternate_keys, use::unsized_output);
    spec.bind("alternate_values", "scratch", alternate_values, use::unsized_output);
    if (!sorts_indices) return {};
    const operand index_pairs{.kind = operand::form::computed, .type = type_of<cl_uint>, .count = 2 * spec.size};
    CLX_TRY_ASSIGN(const operand indices, reserve_scratch_like(current_call, scratch::merge_indices, index_pairs));
    spec.bind("indices", "scratch", indices, use::unsized_output);
    return {};
}

/// Starts the program of a spec from bind_merge_sort: the operands, and clx_sort_tile, clx_merge_tile and what they
/// use.
inline void add_merge_sort_functions(const algorithm_spec& spec, program_writer& writer) {
    const bool has_large_keys = is_large_key(spec.key_type);
    const bool is_cpu = writer.get_path() == path::cpu;
    const std::size_t value_bytes = spec["indices"] ? sizeof(cl_uint) : spec["values"].type.size();
    configure_merge_tile(writer, has_large_keys ? merge_requirements{sizeof(cl_uint)}
                                                : merge_requirements{spec.key_type.size(), value_bytes});
    writer.add_operands();
    add_comparison(spec, writer);
    writer.define("HAS_LARGE_KEYS", std::size_t{has_large_keys});
    writer.define("READS_ALTERNATE", reads_alternate);
    writer.define("WRITES_ALTERNATE", writes_alternate);
    writer.define("NETWORK_SIZE", is_cpu ? std::to_string(cpu_sorting_network_size) : "MERGE_ITEMS");
    for (const std::string_view code : {sort_buffers_code, merge_path_code, run_pair_code, sorting_network_code})
        writer.append(code);
    if (!is_cpu) writer.append(tile_load_code);
    writer.append(is_cpu ? cpu_merge_code : tile_merge_code);
    writer.append(is_cpu ? cpu_merge_sort_code : tile_merge_sort_code);
    if (!spec["indices"]) return;
    writer.define("KEY_WORDS", count_words(spec.key_type));
    writer.define("VALUE_WORDS", count_words(spec.value_type));
    writer.append(gather_code);
    writer.append(large_elements_code);
    writer.add_kernel("clx_save_elements");
    writer.add_kernel("clx_gather_elements");
}

/// Launches `name`, which is clx_save_elements or clx_gather_elements, for a spec that has indices.
inline result<void> move_large_elements(const algorithm_spec& spec, const kernel_launcher& launcher,
                                        std::string_view name, bool is_last = false) {
    const bool has_large_keys = is_large_key(spec.key_type);
    const std::size_t word_count =
        (std::max)(has_large_keys ? count_words(spec.key_type) : 1, count_words(spec.value_type));
    const span_partition spans = launcher.get_program().split_into_spans(spec.size * word_count);
    return launcher.launch_in_series(is_last, name, spans.count,
                                     {has_large_keys ? spec["alternate_keys"].memory : any_buffer(), spans.length});
}

/// Enqueues the steps that precede the sort of a spec from bind_merge_sort, to which `keys` was passed.
inline result<void> begin_merge_sort(call& current_call, const algorithm_spec& spec, const kernel_launcher& launcher,
                                     const operand& keys) {
    if (!keys.is_stored())
        CLX_TRY(store_keys(current_call, keys, make_stored_operand(keys.type, spec["keys"].memory, 0, spec.size)));
    if (!spec["indices"] || spec.size == 0) return {};
    return move_large_elements(spec, launcher, "clx_save_elements");
}

} // namespace detail::algorithm
CLX_DETAIL_END
