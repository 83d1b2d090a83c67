// Boost.Compute's sorts.
#pragma once

#include "boost_peer.hpp"

#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>

namespace bench {

inline const registration boost_sorts([] {
    for_each_type<cl_uint, cl_float, cl_long>([]<class T>(T) {
        add_boost_peer(append_type<T>("sort"), CL_DEVICE_TYPE_ALL,
                       [](boost_call& call) { compute::sort(call.begin<T>(1), call.end<T>(1), call.queue); });
    });
    add_boost_peer("sort_struct", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        using compute::int2_;
        const auto is_less = compute::make_function_from_source<bool(int2_, int2_)>(
            "is_less", "bool is_less(int2 a, int2 b) { return a.x < b.x || (a.x == b.x && a.y < b.y); }");
        compute::sort(call.begin<int2_>(1), call.end<int2_>(1), is_less, call.queue);
    });
    add_boost_peer("sort_by_key", CL_DEVICE_TYPE_ALL, [](boost_call& call) {
        compute::stable_sort_by_key(call.begin(1), call.end(1), call.begin(3), call.queue);
    });
});

} // namespace bench
