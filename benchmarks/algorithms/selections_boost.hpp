// Boost.Compute's selection.
#pragma once

#include "boost_peer.hpp"

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/nth_element.hpp>

namespace bench {

inline const registration boost_selections([] {
    // It reorders its input, so it works on a copy.
    add_boost_peer("nth_element_u32", CL_DEVICE_TYPE_CPU, [](boost_call& call) {
        const auto median = call.begin(1) + static_cast<std::ptrdiff_t>(call.data->size / 2);
        compute::copy(call.begin(0), call.end(0), call.begin(1), call.queue);
        compute::nth_element(call.begin(1), median, call.end(1), call.queue);
        return median.read(call.queue);
    });
});

} // namespace bench
