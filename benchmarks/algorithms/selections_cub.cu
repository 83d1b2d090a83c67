// CUB has no selection, so the peers of top_k and nth_element sort the keys.
#include "cub_peer.cuh"
#include "selections_indices.hpp"

#include <cub/device/device_radix_sort.cuh>

namespace bench {
namespace {

/// Sorts array 0 into array 1, and copies `count` of its keys from `first` to `destination`.
template <class T>
cudaError_t sort_and_copy(cub_call& call, T* destination, std::size_t first, std::size_t count) {
    const cudaError_t status = cub::DeviceRadixSort::SortKeys(call.scratch, call.bytes, call.begin<T>(0), call.begin<T>(1), call.count);
    if (status != cudaSuccess || call.scratch == nullptr) return status;
    return cudaMemcpyAsync(destination, call.begin<T>(1) + first, count * sizeof(T), cudaMemcpyDeviceToDevice);
}

const registration peers([] {
    for_each_type<std::uint32_t, float>([](auto element) {
        using T = decltype(element);
        const auto select_first_keys = [](cub_call& call) { return sort_and_copy(call, call.begin<T>(2), 0, call.arrays[2].count); };
        add_cub_peer(append_type<T>("top_k"), select_first_keys).normalize_outputs = [](const operands& data, std::uint64_t) {
            std::vector<T> keys(data.size);
            cuda_memory.copy(keys.data(), data.begin<T>(0), keys.size() * sizeof(T));
            const std::vector<std::uint32_t> indices = find_least_indices(keys.data(), keys.size(), data.arrays[3].count);
            cuda_memory.copy(data.begin<std::uint32_t>(3), indices.data(), indices.size() * sizeof(std::uint32_t));
        };
        add_cub_peer<T>(append_type<T>("nth_element"),
                        [](cub_call& call) { return sort_and_copy(call, call.get_result<T>(), call.size / 2, 1); });
    });
});

} // namespace
} // namespace bench
