#pragma once

#include <solver_kernels.hpp>
#include <solver_sources.hpp>

#include <string>

class solver {
public:
    explicit solver(const clx::context& context);

    /// Stores `value` + 1 in `out`.
    void step(const clx::queue& queue, const clx::buffer<cl_int>& out, cl_int value) {
        store(queue, out, value);
        kernels_.advance.launch(queue, 1, out).value();
    }

private:
    void store(const clx::queue& queue, const clx::buffer<cl_int>& out, cl_int value);

    solver_kernels::fluid::kernels kernels_;
};

/// Returns the name of the kernel in the library's own app_kernels::load_::kernels.
std::string get_library_kernel_name(const clx::context& context);
