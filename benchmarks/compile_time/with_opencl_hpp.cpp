// The same program as with_clx.cpp.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <vector>

int main() {
    const char* source = "kernel void add(global const float* a, global const float* b, global float* c) {"
                         "    size_t i = get_global_id(0); c[i] = a[i] + b[i]; }";
    std::vector<float> host(1024, 1.0F);
    const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    const cl::Program program(context, source, true);
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer> add(program, "add");
    const std::size_t bytes = host.size() * sizeof(float);
    const cl::Buffer a(context, CL_MEM_COPY_HOST_PTR, bytes, host.data());
    const cl::Buffer b(context, CL_MEM_COPY_HOST_PTR, bytes, host.data());
    const cl::Buffer c(context, CL_MEM_READ_WRITE, bytes);
    add(cl::EnqueueArgs(queue, cl::NDRange(host.size())), a, b, c);
    std::vector<float> sum(host.size());
    queue.enqueueReadBuffer(c, CL_TRUE, 0, bytes, sum.data());
    return sum.back() == 2.0F ? 0 : 1;
}
