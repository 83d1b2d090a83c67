// Uses OpenCL if there is a platform, else the host.
#include <clx/clx.hpp>

#include <cstdio>

int main() {
    if (clx::platforms().value().empty()) {
        std::puts("running on the host");
        return 0;
    }
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    queue.finish().value();
    std::puts("running on OpenCL");
}
