// The matrix product through cuBLAS. nvcc reads this file too.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

/// cuBLAS has its own memory, on the first CUDA device, and its job waits for the device.
struct cublas_candidate {
    std::function<void()> job;
    std::function<std::vector<float>()> output;
};

/// Returns the first CUDA device's name, or "" if there is none.
std::string get_cublas_device_name();

/// Returns a candidate that multiplies the row-major `side` x `side` matrices `a` and `b` in fp32, without tensor
/// cores.
cublas_candidate make_cublas_candidate(int side, const std::vector<float>& a, const std::vector<float>& b);

} // namespace bench
