// Registers peers that use Boost.Compute, on the problem's own queue and buffers.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "peer.hpp"

#include <clx/config.hpp>

#include <boost/compute/command_queue.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

namespace bench {

namespace compute = boost::compute;

struct boost_call {
    const operands* data;
    compute::command_queue queue;
    std::vector<compute::buffer> buffers;

    template <class T = cl_uint>
    [[nodiscard]] compute::buffer_iterator<T> begin(std::size_t index) const {
        return compute::make_buffer_iterator<T>(buffers[index], data->offset);
    }
    template <class T = cl_uint>
    [[nodiscard]] compute::buffer_iterator<T> end(std::size_t index) const {
        return compute::make_buffer_iterator<T>(buffers[index], data->offset + data->arrays[index].count);
    }
};

/// Registers `function(boost_call&)`, which returns the result or void, as the peer `key` on devices of `device_types`.
template <class Function>
void add_boost_peer(std::string key, cl_device_type device_types, Function function) {
    const auto make_job = [function, device_types](const operands& data) -> algorithm_job {
        boost_call call{&data, compute::command_queue(static_cast<cl_command_queue>(data.queue)), {}};
        if ((call.queue.get_device().type() & device_types) == 0) return {};
        for (const operands::array& array : data.arrays) call.buffers.emplace_back(static_cast<cl_mem>(array.memory));
        return [function, call]() mutable { return invoke_for_value(function, call); };
    };
    get_algorithm_peers().push_back({"Boost.Compute", std::move(key), nullptr, make_job});
}

} // namespace bench
