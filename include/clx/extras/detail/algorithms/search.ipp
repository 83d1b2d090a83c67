// lower_bound and upper_bound: a binary search for each key.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/comparison.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view search_code = R"CL(
// Every search takes the same number of steps, so adjacent work-items do not diverge. A CPU interleaves SEARCH_COUNT
// searches, so that their cache misses overlap. It is 1 for a key that is compared by pointer.
INLINE void clx_search_body(PARAMETERS) {
    const ulong end = SPAN_END;
    for (ulong i = SPAN_START + LOCAL_ID; i < end; i += GROUP_SIZE * SEARCH_COUNT) {
#if COMPARES_BY_POINTER
#define PRECEDES_BOUND(s, index) (is_upper ? !LESS_AT(in + i, sorted + (index)) : LESS_AT(sorted + (index), in + i))
#else
        KEY keys[SEARCH_COUNT];
        UNROLL(s, SEARCH_COUNT) keys[s] = AS_KEY(in_load(i + s < end ? i + s : i));
#define PRECEDES_BOUND(s, index)                                                                                       \
    (is_upper ? !LESS(keys[s], AS_KEY(sorted_load(index))) : LESS(AS_KEY(sorted_load(index)), keys[s]))
#endif
        index_t lows[SEARCH_COUNT] = {0};
        for (index_t count = (index_t)sorted_size + 1; count > 1; count -= count / 2)
            UNROLL(s, SEARCH_COUNT) lows[s] += PRECEDES_BOUND(s, lows[s] + count / 2 - 1) ? count / 2 : 0;
        UNROLL(s, SEARCH_COUNT) if (i + s < end) out_store(i + s, lows[s]);
    }
}
)CL";

inline void write_search(const algorithm_spec& spec, program_writer& writer) {
    writer.configure_tile({.max_element_bytes = 16});
    writer.add_operands();
    add_comparison(spec, writer);
    const bool is_stored = spec["in"].is_stored() && spec["sorted"].is_stored();
    writer.define("COMPARES_BY_POINTER", std::size_t{is_stored && has_long_array(spec.key_type.host)});
    const bool interleaves = writer.get_path() == path::cpu && spec.key_type.size() <= max_interleaved_key_bytes;
    writer.define("SEARCH_COUNT", interleaves ? cpu_search_count : 1);
    writer.append(search_code);
    writer.add_kernel("clx_search");
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> find_bounds(call& current_call, bound_kind kind, const operand& sorted_keys,
                                                    const operand& search_keys, const operand& indices,
                                                    const key_order& order) {
    const cl_ulong sorted_size = sorted_keys.size();
    const cl_uint is_upper = kind == bound_kind::upper ? 1 : 0;
    algorithm_spec spec("search", write_search, &tuning::for_each);
    spec.max_index = sorted_keys.size();
    spec.bind("sorted", "sorted input", as_key(sorted_keys, order), use::unsized_input);
    spec.bind("in", "search keys", as_key(search_keys, order), use::in_place_input);
    spec.bind("out", "output", indices, use::in_place_output);
    spec.bind("sorted_size", make_value_operand(sorted_size));
    spec.bind("is_upper", make_value_operand(is_upper));
    CLX_TRY(bind_order(spec, sorted_keys.type, order, current_call.get_location()));
    CLX_TRY(current_call.check(spec));
    CLX_TRY(check_counter_range("indices", indices.type, sorted_size, current_call.get_location()));
    CLX_TRY_ASSIGN(const kernel_launcher launcher, kernel_launcher::prepare(current_call, spec));
    return launcher.run_single_kernel("clx_search");
}

} // namespace detail::algorithm
CLX_DETAIL_END
