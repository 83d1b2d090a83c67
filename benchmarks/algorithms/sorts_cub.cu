// CUB's sorts, and Thrust's bounds.
#include "cub_peer.cuh"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

namespace bench {
namespace {

using word = std::uint32_t;

struct is_pair_less {
    __device__ bool operator()(int_pair a, int_pair b) const { return a.first < b.first || (a.first == b.first && a.second < b.second); }
};

/// The parameter is the number of bits in a key.
template <class Value>
cudaError_t sort_by_key(cub_call& call) {
    return cub::DeviceRadixSort::SortPairs(call.scratch, call.bytes, call.begin<word>(0), call.begin<word>(1), call.begin<Value>(2),
                                           call.begin<Value>(3), call.count, 0, static_cast<int>(call.parameter));
}

const registration peers([] {
    for_each_scalar([](auto element) {
        using T = decltype(element);
        add_cub_peer(append_type<T>("sort"), [](cub_call& call) {
            return cub::DeviceRadixSort::SortKeys(call.scratch, call.bytes, call.begin<T>(0), call.begin<T>(1), call.count);
        });
        add_thrust_peer(append_type<T>("lower_bound"), [](const operands& data) {
            thrust::lower_bound(thrust::device, data.begin<T>(0), data.end<T>(0), data.begin<T>(1), data.end<T>(1), data.begin<word>(2));
        });
    });
    add_cub_peer("sort_struct", [](cub_call& call) {
        return cub::DeviceMergeSort::StableSortKeys(call.scratch, call.bytes, call.begin<int_pair>(1), call.count, is_pair_less{});
    });
    add_cub_peer("sort_by_key", &sort_by_key<word>);
    add_cub_peer("sort_wide_values", &sort_by_key<record>);
});

} // namespace
} // namespace bench
