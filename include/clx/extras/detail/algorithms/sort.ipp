// sort and sort_by_key: a radix sort, or with a comparator a merge sort.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/merge_sort.ipp>
#include <clx/extras/detail/algorithms/radix_sort.hpp>
#include <clx/extras/detail/algorithms/sort_operands.hpp>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

CLX_DETAIL_ALGORITHM_ENTRY result<void> sort(call& current_call, const operand& keys, const operand& values,
                                             const key_order& order) {
    if (order.has_comparator) return merge_sort(current_call, keys, values, order);
    algorithm_spec operands("sort", nullptr, nullptr);
    // Computed keys are checked when they are stored. Only their size is checked here.
    operands.bind("keys", "buffer of keys",
                  keys.is_stored() ? keys : operand{.kind = operand::form::value, .count = keys.count}, use::reordered);
    operands.bind("values", "buffer of values", values, use::reordered);
    CLX_TRY(current_call.check(operands));
    CLX_TRY(check_key_count(operands.size, current_call.get_location()));

    sort_buffers buffers{operands["keys"], operands["values"]};
    if (!keys.is_stored()) {
        CLX_TRY_ASSIGN(buffers.keys, reserve_scratch_like(current_call, scratch::computed_keys, keys));
    }
    radix_sort sorter(current_call);
    CLX_TRY(sorter.prepare(buffers, order.is_descending, keys.is_stored()));
    if (!keys.is_stored()) CLX_TRY(store_keys(current_call, keys, buffers.keys));
    return operands.size == 0 ? current_call.end() : sorter.launch();
}

} // namespace detail::algorithm
CLX_DETAIL_END
