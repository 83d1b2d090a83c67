// CUB's filters and Thrust's find_if, for primitives.cpp.
#include "cub_peer.cuh"

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/reverse.h>

namespace bench {
namespace {

template <class T>
struct is_below {
    T limit;
    __host__ __device__ bool operator()(T x) const { return x < limit; }
};

struct is_record_kept {
    __device__ bool operator()(const record& x) const { return x.words[0] < 50; }
};

const registration peers([] {
    for_each_scalar([](auto element) {
        using T = decltype(element);
        add_cub_peer<int>(append_type<T>("copy_if"), [](cub_call& call) {
            return cub::DeviceSelect::If(call.scratch, call.bytes, call.begin<T>(0), call.begin<T>(1), call.get_result<int>(), call.count,
                                         is_below<T>{static_cast<T>(call.parameter)});
        });
    });
    add_cub_peer<int>("copy_if_struct", [](cub_call& call) {
        return cub::DeviceSelect::If(call.scratch, call.bytes, call.begin<record>(0), call.begin<record>(1), call.get_result<int>(),
                                     call.count, is_record_kept{});
    });
    for_each_type<std::uint8_t, std::uint32_t, std::int64_t>([](auto element) {
        using T = decltype(element);
        add_thrust_peer(append_type<T>("find_if"), [](const operands& data) {
            return thrust::find_if(thrust::device, data.begin<T>(0), data.end<T>(0), is_below<T>{100}) - data.begin<T>(0);
        });
        // CUB writes the rejected elements in reverse, which saves it a pass.
        add_cub_peer<int>(append_type<T>("partition"), [](cub_call& call) {
            return cub::DevicePartition::If(call.scratch, call.bytes, call.begin<T>(0), call.begin<T>(1), call.get_result<int>(),
                                            call.count, is_below<T>{50});
        }).normalize_outputs = [](const operands& data, std::uint64_t kept_count) {
            thrust::reverse(thrust::device, data.begin<T>(1) + kept_count, data.end<T>(1));
        };
        add_cub_peer<int>(append_type<T>("unique"), [](cub_call& call) {
            return cub::DeviceSelect::Unique(call.scratch, call.bytes, call.begin<T>(0), call.begin<T>(1), call.get_result<int>(), call.count);
        });
    });
});

} // namespace
} // namespace bench
