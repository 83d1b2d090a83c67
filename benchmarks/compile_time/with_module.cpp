// The same program as with_clx.cpp.
#include <vector>

import clx;

int main() {
    const char* source = "kernel void add(global const float* a, global const float* b, global float* c) {"
                         "    size_t i = get_global_id(0); c[i] = a[i] + b[i]; }";
    const std::vector<float> host(1024, 1.0F);
    auto context = clx::context::create().value();
    auto queue = clx::queue::create(context).value();
    auto program = clx::program::build(context, source).value();
    auto add = clx::kernel::create(program, "add").value();
    auto a = clx::buffer<float>::create(context, host).value();
    auto b = clx::buffer<float>::create(context, host).value();
    auto c = clx::buffer<float>::create(context, host.size()).value();
    add.launch(queue, host.size(), a, b, c).value();
    const std::vector<float> sum = c.read(queue).value();
    return sum.back() == 2.0F ? 0 : 1;
}
