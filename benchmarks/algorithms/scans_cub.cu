// CUB's scans, for primitives.cpp.
#include "cub_peer.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace bench {
namespace {

using word = std::uint32_t;
using scan = cub::DeviceScan;

const registration peers([] {
    for_each_scalar([](auto element) {
        using T = decltype(element);
        add_cub_peer(append_type<T>("scan"), [](cub_call& call) {
            return scan::InclusiveSum(call.scratch, call.bytes, call.begin<T>(0), call.begin<T>(1), call.count);
        });
    });
    add_cub_peer("scan_widening", [](cub_call& call) {
        return scan::InclusiveScanInit(call.scratch, call.bytes, call.begin<std::uint8_t>(0), call.begin<word>(1),
                                       cuda::std::plus<>{}, word{0}, call.count);
    });
    add_cub_peer("scan_exclusive_max", [](cub_call& call) {
        return scan::ExclusiveScan(call.scratch, call.bytes, call.begin<word>(0), call.begin<word>(1), cuda::maximum<>{}, word{0},
                                   call.count);
    });
    for_each_type<word, double>([](auto element) {
        using T = decltype(element);
        add_cub_peer<int>(append_type<T>("reduce_by_key"), [](cub_call& call) {
            return cub::DeviceReduce::ReduceByKey(call.scratch, call.bytes, call.begin<word>(0), call.begin<word>(2), call.begin<T>(1),
                                                  call.begin<T>(3), call.get_result<int>(), cuda::std::plus<>{}, call.count);
        });
        add_cub_peer(append_type<T>("scan_by_key"), [](cub_call& call) {
            return scan::InclusiveSumByKey(call.scratch, call.bytes, call.begin<word>(0), call.begin<T>(1), call.begin<T>(2), call.count);
        });
    });
});

} // namespace
} // namespace bench
