// Arrays on the first CUDA device, for the peers that use CUDA.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

inline void check_status(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

/// Returns the first CUDA device's name, or "" if there is none.
inline std::string get_cuda_device_name() {
    static const std::string name = [] {
        cudaDeviceProp properties{};
        return std::string(cudaGetDeviceProperties(&properties, 0) == cudaSuccess ? properties.name : "");
    }();
    return name;
}

template <class T>
std::shared_ptr<T> allocate(std::size_t count) {
    T* raw = nullptr;
    check_status(cudaMalloc(&raw, count * sizeof(T)));
    return {raw, cudaFree};
}

template <class T>
std::shared_ptr<T> upload(const std::vector<T>& host) {
    std::shared_ptr<T> memory = allocate<T>(host.size());
    check_status(cudaMemcpy(memory.get(), host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

template <class T>
std::vector<T> download(const std::shared_ptr<T>& device, std::size_t count) {
    std::vector<T> host(count);
    check_status(cudaMemcpy(host.data(), device.get(), count * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
}

} // namespace bench
