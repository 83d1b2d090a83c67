// Solves a sparse system by conjugate gradients: one implicit step of diffusion on a square grid. The loop never waits
// for the device, because the dot products stay there.
//
//     conjugate_gradient [SIDE]
//     CLX_CHECK=1 CLX_TRACE=run.json conjugate_gradient     checks every command, and writes a timeline
#include "support.hpp"

#include <clx/extras/algorithms.hpp>
#include <conjugate_gradient_kernels.hpp>

#include <cmath>
#include <utility>
#include <vector>

namespace {

// As in the kernels.
using real = cl_float;
using index_t = cl_uint;
struct parameters {
    index_t rows;
    real shift;
};

struct sparse_matrix {
    std::vector<index_t> starts{0};
    std::vector<index_t> columns;
    std::vector<real> values;
};

sparse_matrix make_laplacian(index_t side) {
    sparse_matrix matrix;
    const auto add = [&](index_t column, real value) {
        matrix.columns.push_back(column);
        matrix.values.push_back(value);
    };
    for (index_t row = 0; row < side * side; ++row) {
        if (row >= side) add(row - side, -1);
        if (row % side != 0) add(row - 1, -1);
        add(row, 4);
        if (row % side != side - 1) add(row + 1, -1);
        if (row + side < side * side) add(row + side, -1);
        matrix.starts.push_back(static_cast<index_t>(matrix.columns.size()));
    }
    return matrix;
}

clx::result<std::vector<real>> solve(const clx::context& context, const clx::queue& queue, const sparse_matrix& matrix,
                                     parameters system, const std::vector<real>& b) {
    // The shift bounds the condition number by 9, so each iteration at least halves the bound on the error.
    constexpr int iterations = 20;
    using reals = clx::buffer<real>;
    CLX_TRY_ASSIGN(const clx::source source, conjugate_gradient_kernels::load("kernels/conjugate_gradient.cl"));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, source));
    CLX_TRY_ASSIGN(auto multiply, clx::kernel::create(program, "multiply"));
    CLX_TRY_ASSIGN(auto advance, clx::kernel::create(program, "advance"));
    CLX_TRY_ASSIGN(auto update_direction, clx::kernel::create(program, "update_direction"));
    CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(context));

    CLX_TRY_ASSIGN(const auto starts, clx::buffer<index_t>::create(context, matrix.starts, CL_MEM_READ_ONLY));
    CLX_TRY_ASSIGN(const auto columns, clx::buffer<index_t>::create(context, matrix.columns, CL_MEM_READ_ONLY));
    CLX_TRY_ASSIGN(const auto values, reals::create(context, matrix.values, CL_MEM_READ_ONLY));
    CLX_TRY_ASSIGN(const auto x, reals::create(context, b.size()));
    CLX_TRY_ASSIGN(const auto r, reals::create(context, b));
    CLX_TRY_ASSIGN(const auto p, reals::create(context, b));
    CLX_TRY_ASSIGN(const auto ap, reals::create(context, b.size()));
    CLX_TRY_ASSIGN(const auto pap, reals::create(context, 1));
    CLX_TRY_ASSIGN(auto rr, reals::create(context, 1));
    CLX_TRY_ASSIGN(auto rr_next, reals::create(context, 1));

    CLX_TRY(x.fill(queue, 0));
    CLX_TRY(algorithms.dot(queue, r, r, rr));
    for (int i = 0; i < iterations; ++i) {
        CLX_TRY(multiply.launch(queue, b.size(), system, starts, columns, values, p, ap));
        CLX_TRY(algorithms.dot(queue, p, ap, pap));
        CLX_TRY(advance.launch(queue, b.size(), rr, pap, p, ap, x, r));
        CLX_TRY(algorithms.dot(queue, r, r, rr_next));
        CLX_TRY(update_direction.launch(queue, b.size(), rr_next, rr, r, p));
        std::swap(rr, rr_next);
    }
    return x.read(queue);
}

clx::result<int> run(int argc, char** argv) {
    constexpr std::size_t max_side = 16384;
    CLX_TRY_ASSIGN(const std::size_t side, example::parse_size_argument(argc, argv, 1, 200));
    if (side > max_side) return clx::error(CL_INVALID_VALUE, "SIDE must be at most 16384");
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));

    // The right-hand side is computed from a known solution.
    const sparse_matrix matrix = make_laplacian(static_cast<index_t>(side));
    const parameters system{static_cast<index_t>(side * side), 1};
    const auto expected = [](std::size_t i) { return static_cast<real>((i * 7919) % 101) / 100; };
    std::vector<real> b(system.rows);
    for (std::size_t row = 0; row < b.size(); ++row) {
        b[row] = system.shift * expected(row);
        for (index_t j = matrix.starts[row]; j < matrix.starts[row + 1]; ++j)
            b[row] += matrix.values[j] * expected(matrix.columns[j]);
    }

    CLX_TRY_ASSIGN(const std::vector<real> x, solve(context, queue, matrix, system, b));
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
        if (!(std::abs(x[i] - expected(i)) < 1e-4F)) ++mismatch_count;
    return example::report_mismatches(mismatch_count, x.size());
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
