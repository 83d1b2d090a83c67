// CUB's segmented reduction and stable segmented sort.
#include "cub_peer.cuh"

#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace bench {
namespace {

using word = std::uint32_t;

int get_segment_count(const cub_call& call) {
    return static_cast<int>(call.arrays[0].count) - 1;
}

const registration peers([] {
    add_cub_peer("segmented_reduce", [](cub_call& call) {
        return cub::DeviceSegmentedReduce::Sum(call.scratch, call.bytes, call.begin<word>(1), call.begin<word>(2),
                                               get_segment_count(call), call.begin<int>(0), call.begin<int>(0) + 1);
    });
    add_cub_peer("segmented_sort", [](cub_call& call) {
        return cub::DeviceSegmentedSort::StableSortKeys(call.scratch, call.bytes, call.begin<word>(1),
                                                        call.begin<word>(2), call.count, get_segment_count(call),
                                                        call.begin<int>(0), call.begin<int>(0) + 1);
    });
});

} // namespace
} // namespace bench
