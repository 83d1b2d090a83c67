// Runs a kernel that the package's clx_embed_kernels embedded, and compares the package's version with the headers'.
#include <clx/clx.hpp>
#include <embedded_kernels.hpp>

#include <string>

int main() {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    const auto program = clx::program::build(context, embedded_kernels::load("kernels/store.cl").value()).value();
#ifdef SIGNATURES
    auto kernel = embedded_kernels::store::store_constant(program).value();
#else
    auto kernel = clx::kernel::create(program, "store_constant").value();
#endif
    auto out = clx::buffer<cl_int>::create(context, 1).value();
    kernel.launch(queue, 1, out).value();

    const std::string version = std::to_string(CLX_VERSION_MAJOR) + '.' + std::to_string(CLX_VERSION_MINOR) + '.' +
                                std::to_string(CLX_VERSION_PATCH);
    return out.read(queue).value()[0] == 42 && version == PACKAGE_VERSION ? 0 : 1;
}
