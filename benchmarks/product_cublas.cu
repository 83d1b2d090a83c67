#include "cuda_memory.cuh"
#include "product_peer.hpp"

#include <cublas_v2.h>

namespace bench {

static void check_status(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

std::string get_cublas_device_name() {
    return get_cuda_device_name();
}

cublas_candidate make_cublas_candidate(int side, const std::vector<float>& a, const std::vector<float>& b) {
    cublasHandle_t raw = nullptr;
    check_status(cublasCreate(&raw));
    const std::shared_ptr<cublasContext> handle(raw, cublasDestroy);
    const std::shared_ptr<float> c = allocate<float>(a.size());
    const auto job = [handle, side, left = upload(a), right = upload(b), c] {
        const float alpha = 1;
        const float beta = 0;
        // cuBLAS is column-major, so the operands are swapped.
        check_status(cublasSgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &alpha, right.get(), side,
                          left.get(), side, &beta, c.get(), side));
        check_status(cudaDeviceSynchronize());
    };
    return {job, [c, count = a.size()] { return download(c, count); }};
}

} // namespace bench
