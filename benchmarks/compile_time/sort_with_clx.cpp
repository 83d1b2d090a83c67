// A sort, whose compile time is compared with that of with_opencl_hpp.cpp.
#include <clx/clx.hpp>
#include <clx/extras/algorithms.hpp>

#include <vector>

int main() {
    const std::vector<float> host_keys{3.0F, 1.0F, 2.0F};
    auto context = clx::context::create().value();
    auto queue = clx::queue::create(context).value();
    auto algorithms = clx::algorithms::create(context).value();
    auto keys = clx::buffer<float>::create(context, host_keys).value();
    algorithms.sort(queue, keys).value();
    const std::vector<float> sorted_keys = keys.read(queue).value();
    return sorted_keys.back() == 3.0F ? 0 : 1;
}
