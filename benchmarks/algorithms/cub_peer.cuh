// Registers peers that use CUB or Thrust.
#pragma once

#include "../cuda_memory.cuh"
#include "peer.hpp"

namespace bench {

inline const memory_space cuda_memory = {
    [](std::size_t byte_count) -> std::shared_ptr<void> { return allocate<char>(byte_count); },
    [](void* destination, const void* source, std::size_t byte_count) {
        check_status(cudaMemcpy(destination, source, byte_count, cudaMemcpyDefault));
        check_status(cudaDeviceSynchronize());
    },
    [](void* destination, int byte, std::size_t byte_count) {
        check_status(cudaMemset(destination, byte, byte_count));
        check_status(cudaDeviceSynchronize());
    },
    get_cuda_device_name};

/// The arguments of one call of CUB. If `scratch` is null, CUB only sets `bytes` to the size that it needs.
struct cub_call : operands {
    void* scratch;
    std::size_t bytes;
    /// `size`, in the type for which CUB is fastest.
    int count;
    /// 64 bytes of device memory, which start with the result if there is one.
    void* result_memory;

    template <class T>
    T* get_result() const {
        return static_cast<T*>(result_memory);
    }
};

/// Registers `start(cub_call&)`, which returns CUB's status, as the peer `key`. Unless `Result` is void, the job copies
/// the call's result to the host.
template <class Result = void, class Function>
algorithm_peer& add_cub_peer(std::string key, Function start) {
    const auto make_job = [start](const operands& data) -> algorithm_job {
        const auto result_memory = allocate<char>(64);
        cub_call call{data, nullptr, 0, static_cast<int>(data.size), result_memory.get()};
        check_status(start(call));
        const auto scratch = allocate<char>(call.bytes + 1);
        call.scratch = scratch.get();
        return [start, call, scratch, result_memory]() mutable -> std::uint64_t {
            check_status(start(call));
            if constexpr (std::is_void_v<Result>) {
                return check_status(cudaDeviceSynchronize()), 0;
            } else {
                Result result;
                check_status(cudaMemcpy(&result, call.result_memory, sizeof result, cudaMemcpyDeviceToHost));
                return to_value(result);
            }
        };
    };
    return get_algorithm_peers().emplace_back(algorithm_peer{"CUB", std::move(key), &cuda_memory, make_job});
}

/// Registers `function(operands)`, which blocks and returns the result or void, as Thrust's peer `key`.
template <class Function>
algorithm_peer& add_thrust_peer(std::string key, Function function) {
    return add_peer("Thrust", std::move(key), &cuda_memory, function);
}

} // namespace bench
