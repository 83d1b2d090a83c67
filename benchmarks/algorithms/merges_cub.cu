// CUB's merges and merge sorts, and Thrust's set operations.
#include "cub_peer.cuh"

#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cuda/std/functional>
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

namespace bench {
namespace {

using word = std::uint32_t;

struct record_order {
    __device__ bool operator()(const record& a, const record& b) const { return a.words[1] < b.words[1]; }
};

/// Keeps Thrust's temporary memory between calls, as clx does, so that no allocation is timed.
struct caching_allocator {
    using value_type = char;

    char* allocate(std::ptrdiff_t byte_count) {
        if (byte_count > capacity) memory = bench::allocate<char>(static_cast<std::size_t>(capacity = byte_count));
        return memory.get();
    }
    void deallocate(char* /*pointer*/, std::size_t /*byte_count*/) {}

    std::shared_ptr<char> memory;
    std::ptrdiff_t capacity = 0;
};

/// `operation(policy, a_first, a_last, b_first, b_last, out)` returns the end of the output.
template <class Operation>
void add_set_peer(std::string key, Operation operation) {
    const auto make_job = [operation](const operands& data) -> algorithm_job {
        return [operation, &data, allocator = caching_allocator()]() mutable {
            word* const out = data.begin<word>(2);
            return to_value(operation(thrust::cuda::par(allocator), data.begin<word>(0), data.end<word>(0),
                                      data.begin<word>(1), data.end<word>(1), out) -
                            out);
        };
    };
    get_algorithm_peers().push_back({"Thrust", std::move(key), &cuda_memory, make_job});
}

const registration peers([] {
    for_each_type<word, float, std::int64_t>([](auto element) {
        using T = decltype(element);
        add_cub_peer(append_type<T>("merge"), [](cub_call& call) {
            return cub::DeviceMerge::MergeKeys(call.scratch, call.bytes, call.begin<T>(0), call.arrays[0].count,
                                               call.begin<T>(1), call.arrays[1].count, call.begin<T>(2));
        });
        add_cub_peer(append_type<T>("comparator_sort"), [](cub_call& call) {
            return cub::DeviceMergeSort::StableSortKeys(call.scratch, call.bytes, call.begin<T>(1), call.count,
                                                        cuda::std::less<T>());
        });
    });
    add_cub_peer("merge_by_key", [](cub_call& call) {
        return cub::DeviceMerge::MergePairs(call.scratch, call.bytes, call.begin<word>(0), call.begin<word>(3),
                                            call.arrays[0].count, call.begin<word>(1), call.begin<word>(4),
                                            call.arrays[1].count, call.begin<word>(2), call.begin<word>(5));
    });
    add_cub_peer("comparator_sort_by_key", [](cub_call& call) {
        return cub::DeviceMergeSort::StableSortPairs(call.scratch, call.bytes, call.begin<word>(1), call.begin<word>(3),
                                                     call.count, cuda::std::less<word>());
    });
    add_cub_peer("comparator_sort_struct", [](cub_call& call) {
        return cub::DeviceMergeSort::StableSortKeys(call.scratch, call.bytes, call.begin<record>(1), call.count,
                                                    record_order());
    });
    add_set_peer("set_union", [](auto... rest) { return thrust::set_union(rest...); });
    add_set_peer("set_intersection", [](auto... rest) { return thrust::set_intersection(rest...); });
    add_set_peer("set_difference", [](auto... rest) { return thrust::set_difference(rest...); });
    add_set_peer("set_symmetric_difference", [](auto... rest) { return thrust::set_symmetric_difference(rest...); });
});

} // namespace
} // namespace bench
