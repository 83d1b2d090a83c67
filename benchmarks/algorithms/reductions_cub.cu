// CUB's transforms and reductions, for primitives.cpp.
#include "cub_peer.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/counting_iterator.h>

#include <cmath>

namespace bench {
namespace {

using word = std::uint32_t;
using reduce = cub::DeviceReduce;

struct scale_and_increment {
    template <class T>
    __device__ T operator()(T x) const { return static_cast<T>(3 * x + 1); }
};

struct add_twice {
    __device__ float operator()(float x, float y) const { return y + 2 * x; }
};

struct count_below_50 {
    template <class T>
    __host__ __device__ int operator()(T x) const { return x < 50; }
};

struct absolute_value {
    __host__ __device__ float operator()(float x) const { return fabsf(x); }
};

template <class T>
struct product {
    const T* a;
    const T* b;
    __host__ __device__ T operator()(int i) const { return a[i] * b[i]; }
};

struct min_lanes {
    __device__ float4 operator()(float4 a, float4 b) const {
        return {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z), fminf(a.w, b.w)};
    }
};

template <class T>
void add_scalar_peers() {
    add_cub_peer(append_type<T>("transform"), [](cub_call& call) {
        return cub::DeviceTransform::Transform(call.scratch, call.bytes, call.begin<T>(0), call.begin<T>(1), call.count, scale_and_increment{});
    });
    add_cub_peer<T>(append_type<T>("sum"), [](cub_call& call) {
        return reduce::Sum(call.scratch, call.bytes, call.begin<T>(0), call.get_result<T>(), call.count);
    });
    add_cub_peer<T>(append_type<T>("max"), [](cub_call& call) {
        return reduce::Max(call.scratch, call.bytes, call.begin<T>(0), call.get_result<T>(), call.count);
    });
    add_cub_peer<std::int64_t>(append_type<T>("argmin"), [](cub_call& call) {
        std::int64_t* const index = call.get_result<std::int64_t>();
        return reduce::ArgMin(call.scratch, call.bytes, call.begin<T>(0), reinterpret_cast<T*>(index + 1), index, call.count);
    });
    add_cub_peer<int>(append_type<T>("count_if"), [](cub_call& call) {
        return reduce::TransformReduce(call.scratch, call.bytes, call.begin<T>(0), call.get_result<int>(), call.count,
                                       cuda::std::plus<>{}, count_below_50{}, 0);
    });
}

const registration peers([] {
    for_each_scalar([](auto element) { add_scalar_peers<decltype(element)>(); });
    add_cub_peer("for_each", [](cub_call& call) {
        return cub::DeviceTransform::Transform(call.scratch, call.bytes, cuda::std::tuple(call.begin<float>(0), call.begin<float>(2)),
                                               call.begin<float>(2), call.count, add_twice{});
    });
    add_cub_peer<std::uint64_t>("sum_bytes", [](cub_call& call) {
        return reduce::Sum(call.scratch, call.bytes, call.begin<std::uint8_t>(0), call.get_result<std::uint64_t>(), call.count);
    });
    add_cub_peer<float>("sum_fabs", [](cub_call& call) {
        return reduce::TransformReduce(call.scratch, call.bytes, call.begin<float>(0), call.get_result<float>(), call.count,
                                       cuda::std::plus<>{}, absolute_value{}, 0.0F);
    });
    for_each_type<word, float>([](auto element) {
        using T = decltype(element);
        add_cub_peer<T>(append_type<T>("dot"), [](cub_call& call) {
            return reduce::TransformReduce(call.scratch, call.bytes, thrust::make_counting_iterator(0), call.get_result<T>(), call.count,
                                           cuda::std::plus<>{}, product<T>{call.begin<T>(0), call.begin<T>(1)}, T{0});
        });
    });
    add_cub_peer<word>("reduce_xor", [](cub_call& call) {
        return reduce::Reduce(call.scratch, call.bytes, call.begin<word>(0), call.get_result<word>(), call.count,
                              cuda::std::bit_xor<>{}, word{0});
    });
    add_cub_peer<float4>("reduce_float4", [](cub_call& call) {
        return reduce::Reduce(call.scratch, call.bytes, call.begin<float4>(0), call.get_result<float4>(), call.count, min_lanes{},
                              float4{INFINITY, INFINITY, INFINITY, INFINITY});
    });
    for_each_type<std::uint8_t, word>([](auto element) {
        using T = decltype(element);
        add_cub_peer(append_type<T>("histogram"), [](cub_call& call) {
            const auto bin_count = static_cast<word>(call.parameter);
            return cub::DeviceHistogram::HistogramEven(call.scratch, call.bytes, call.begin<T>(0), call.begin<word>(1),
                                                       static_cast<int>(bin_count) + 1, word{0}, bin_count, call.count);
        });
    });
});

} // namespace
} // namespace bench
