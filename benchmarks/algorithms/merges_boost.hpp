// Boost.Compute's merge, set operations and sorts with a comparator.
#pragma once

#include "boost_peer.hpp"

#include <boost/compute/algorithm/merge.hpp>
#include <boost/compute/algorithm/set_difference.hpp>
#include <boost/compute/algorithm/set_intersection.hpp>
#include <boost/compute/algorithm/set_symmetric_difference.hpp>
#include <boost/compute/algorithm/set_union.hpp>
#include <boost/compute/algorithm/stable_sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/function.hpp>

namespace bench {

/// `operation(a_first, a_last, b_first, b_last, out, queue)` returns the end of the output.
template <class Operation>
void add_boost_set_peer(std::string key, Operation operation) {
    add_boost_peer(std::move(key), CL_DEVICE_TYPE_CPU, [operation](boost_call& call) {
        return operation(call.begin(0), call.end(0), call.begin(1), call.end(1), call.begin(2), call.queue) -
               call.begin(2);
    });
}

inline const registration boost_merges([] {
    add_boost_peer("merge_u32", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        compute::merge(call.begin(0), call.end(0), call.begin(1), call.end(1), call.begin(2), call.queue);
    });
    const auto is_less = compute::make_function_from_source<bool(cl_uint, cl_uint)>(
        "is_less", "bool is_less(uint a, uint b) { return a < b; }");
    add_boost_peer("comparator_sort_u32", CL_DEVICE_TYPE_CPU, [is_less](boost_call& call) {
        compute::stable_sort(call.begin(1), call.end(1), is_less, call.queue);
    });
    add_boost_peer("comparator_sort_by_key", CL_DEVICE_TYPE_CPU, [is_less](boost_call& call) {
        compute::stable_sort_by_key(call.begin(1), call.end(1), call.begin(3), is_less, call.queue);
    });
    add_boost_set_peer("set_union", [](auto&&... rest) { return compute::set_union(rest...); });
    add_boost_set_peer("set_intersection", [](auto&&... rest) { return compute::set_intersection(rest...); });
    add_boost_set_peer("set_difference", [](auto&&... rest) { return compute::set_difference(rest...); });
    add_boost_set_peer("set_symmetric_difference",
                       [](auto&&... rest) { return compute::set_symmetric_difference(rest...); });
});

} // namespace bench
