// Binds the two inputs of a merge or a set operation, and defines the macros of merge_path.hpp for them.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/merge_partition.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view merge_inputs_code = R"CL(
#if HAS_LARGE_KEYS
// An index into the concatenation of the inputs.
#define MERGE_KEY index_t
#define LOAD_KEY(is_b, i) ((index_t)((i) + ((is_b) ? first_size : 0)))
#define RESOLVE_KEY(x) INPUT_KEY((x) >= first_size, (x) >= first_size ? (x) - first_size : (x))
#define STORE_KEY(i, x) out_store(i, RESOLVE_KEY(x))
#if HAS_STORED_KEYS
#define PRECEDES(x, y) LESS_AT(&RESOLVE_KEY(x), &RESOLVE_KEY(y))
#else
#define PRECEDES(x, y) LESS(RESOLVE_KEY(x), RESOLVE_KEY(y))
#endif
#else
#define MERGE_KEY KEY
#define LOAD_KEY INPUT_KEY
#define STORE_KEY out_store
#define PRECEDES LESS
#if HAS_STORED_KEYS
#define OUTPUT_KEY(i) out[i]
#define KEY_ADDRESS_BITS ((size_t)first_keys | (size_t)second_keys | (size_t)out)
#endif
#endif
#if HAS_STORED_KEYS
#define INPUT_KEY(is_b, i) ((is_b) ? second_keys : first_keys)[i]
#else
#define INPUT_KEY(is_b, i) ((KEY)((is_b) ? AS_KEY(second_keys_load(i)) : AS_KEY(first_keys_load(i))))
#endif
#define GET_INPUTS(tile) {0, first_size, 0, size - first_size}
#define REPORT_CROSSING()
)CL";

/// Binds `keys` and `order` to `spec`, and sets its size to that of both inputs. `first_size` must outlive it.
inline result<void> bind_merge_inputs(algorithm_spec& spec, const merge_operands& keys, const cl_ulong& first_size,
                                      const key_order& order, source_location location) {
    spec.bind("first_keys", "first input", as_key(keys.first, order), use::unsized_input);
    spec.bind("second_keys", "second input", as_key(keys.second, order), use::unsized_input);
    spec.bind("out", "output", as_key(keys.out, order), use::unsized_output);
    spec.bind("first_size", make_value_operand(first_size));
    // A sum that overflows becomes a size that the check rejects.
    spec.size = keys.first.size() + (std::min)(keys.second.size(), ~keys.first.size());
    return bind_order(spec, keys.out.type, order, location);
}

/// Starts the program of a spec from bind_merge_inputs, up to the kernel clx_partition.
inline void add_merge_inputs(const algorithm_spec& spec, program_writer& writer, std::size_t value_bytes,
                             bool pairs_equal_keys) {
    const bool has_large_keys = is_large_key(spec.key_type);
    const data_type& merge_key = has_large_keys ? writer.get_index_type() : spec.key_type;
    configure_merge_tile(writer, {merge_key.size(), value_bytes, pairs_equal_keys});
    writer.add_operands();
    add_comparison(spec, writer);
    writer.define("HAS_LARGE_KEYS", std::size_t{has_large_keys});
    writer.define("HAS_STORED_KEYS", std::size_t{spec["first_keys"].is_stored() && spec["second_keys"].is_stored()});
    writer.append(merge_inputs_code);
    writer.append(merge_path_code);
    add_partition(writer);
}

} // namespace detail::algorithm
CLX_DETAIL_END
