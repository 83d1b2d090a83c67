// Unlike in main.cpp, `emit` is not a macro here.
#include "solver.hpp"

#include <app_kernels.hpp>

solver::solver(const clx::context& context) {
    const auto program = clx::program::build(context, solver_kernels::load("fluid.cl").value()).value();
    kernels_ = solver_kernels::fluid::kernels::create(program).value();
}

void solver::store(const clx::queue& queue, const clx::buffer<cl_int>& out, cl_int value) {
    kernels_.emit.launch(queue, 1, out, value).value();
}

std::string get_library_kernel_name(const clx::context& context) {
    const auto program = clx::program::build(context, app_kernels::load("load.cl").value()).value();
    return std::string(app_kernels::load_::kernels::create(program).value().from_library.name());
}
