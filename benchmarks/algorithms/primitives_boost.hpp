// Boost.Compute's transforms, reductions, scans and filters. On a GPU, most of them are compared only with CUB.
#pragma once

#include "boost_peer.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/inner_product.hpp>
#include <boost/compute/algorithm/min_element.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/algorithm/unique_copy.hpp>
#include <boost/compute/functional/convert.hpp>
#include <boost/compute/lambda.hpp>

#include <array>

namespace bench {

inline const registration boost_primitives([] {
    using compute::lambda::_1;
    add_boost_peer("transform_u32", CL_DEVICE_TYPE_ALL, [](boost_call& call) {
        compute::transform(call.begin(0), call.end(0), call.begin(1), _1 * 3U + 1U, call.queue);
    });
    add_boost_peer("sum_u32", CL_DEVICE_TYPE_ALL, [](boost_call& call) {
        cl_uint total = 0;
        compute::reduce(call.begin(0), call.end(0), &total, call.queue);
        return total;
    });
    add_boost_peer("scan_u32", CL_DEVICE_TYPE_ALL, [](boost_call& call) {
        compute::inclusive_scan(call.begin(0), call.end(0), call.begin(1), call.queue);
    });
    add_boost_peer("copy_if_u32", CL_DEVICE_TYPE_ALL, [](boost_call& call) {
        const auto limit = static_cast<cl_uint>(call.data->parameter);
        return compute::copy_if(call.begin(0), call.end(0), call.begin(1), _1 < limit, call.queue) - call.begin(1);
    });
    add_boost_peer("sum_bytes", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        cl_ulong total = 0;
        compute::transform_reduce(call.begin<cl_uchar>(0), call.end<cl_uchar>(0), &total, compute::convert<cl_ulong>(),
                                  compute::plus<cl_ulong>(), call.queue);
        return total;
    });
    add_boost_peer("argmin_f32", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        return compute::min_element(call.begin<float>(0), call.end<float>(0), call.queue) - call.begin<float>(0);
    });
    add_boost_peer("dot_u32", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        return compute::inner_product(call.begin(0), call.end(0), call.begin(1), cl_uint{0}, call.queue);
    });
    add_boost_peer("reduce_float4", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        using lanes = compute::float4_;
        lanes minimum;
        compute::reduce(call.begin<lanes>(0), call.end<lanes>(0), &minimum, compute::fmin<lanes>(), call.queue);
        return std::array{minimum[0], minimum[1], minimum[2], minimum[3]};
    });
    add_boost_peer("copy_if_struct", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        using words = compute::uint8_;
        return compute::copy_if(call.begin<words>(0), call.end<words>(0), call.begin<words>(1),
                                compute::lambda::get<0>(_1) < 50U, call.queue) -
               call.begin<words>(1);
    });
    add_boost_peer("partition_u32", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        // Equivalent to its partition_copy, which would need the count beforehand.
        const auto middle = compute::copy_if(call.begin(0), call.end(0), call.begin(1), _1 < 50U, call.queue);
        compute::copy_if(call.begin(0), call.end(0), middle, _1 >= 50U, call.queue);
        return middle - call.begin(1);
    });
    add_boost_peer("unique_u32", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        return compute::unique_copy(call.begin(0), call.end(0), call.begin(1), call.queue) - call.begin(1);
    });
    add_boost_peer("reduce_by_key_u32", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        const auto ends =
            compute::reduce_by_key(call.begin(0), call.end(0), call.begin(1), call.begin(2), call.begin(3), call.queue);
        return ends.first - call.begin(2);
    });
});

} // namespace bench
