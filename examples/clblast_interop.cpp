// Passes clx's queue and buffers to another library: CLBlast multiplies two square matrices.
//
//     clblast_interop [SIDE]
#include "support.hpp"

#include <clx/clx.hpp>

#include <clblast_c.h>

#include <random>
#include <string>
#include <vector>

namespace {

/// Computes `c` = `a` * `b`. get() returns a raw handle that clx still owns, and adopt() takes ownership of the event
/// that CLBlast created.
clx::result<clx::event> multiply(const clx::queue& queue, std::size_t side, const clx::buffer<float>& a,
                                 const clx::buffer<float>& b, const clx::buffer<float>& c) {
    cl_command_queue raw_queue = queue.get();
    cl_event raw_event = nullptr;
    const CLBlastStatusCode status =
        CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side, side, 1.0F, a.get(), 0,
                     side, b.get(), 0, side, 0.0F, c.get(), 0, side, &raw_queue, &raw_event);
    if (status != CLBlastSuccess)
        return clx::error(CL_INVALID_OPERATION, "CLBlastSgemm failed with CLBlast's status " + std::to_string(status));
    return clx::event::adopt(raw_event);
}

/// Returns a `side` x `side` matrix of small integers, so that the product is exact in any summation order.
std::vector<float> make_random_matrix(std::size_t side, std::mt19937& random) {
    std::vector<float> values(side * side);
    for (float& value : values) value = static_cast<float>(random() % 9) - 4.0F;
    return values;
}

clx::result<int> run(int argc, char** argv) {
    if (argc > 2) return clx::error(CL_INVALID_VALUE, "usage: clblast_interop [SIDE]");
    CLX_TRY_ASSIGN(const std::size_t side, example::parse_size_argument(argc, argv, 1, 100));
    if (side == 0 || side > 16384) return clx::error(CL_INVALID_VALUE, "SIDE must be from 1 to 16384");
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));

    std::mt19937 random(std::random_device{}());
    const std::vector<float> host_a = make_random_matrix(side, random);
    const std::vector<float> host_b = make_random_matrix(side, random);
    CLX_TRY_ASSIGN(const auto a, clx::buffer<float>::create(context, host_a));
    CLX_TRY_ASSIGN(const auto b, clx::buffer<float>::create(context, host_b));
    CLX_TRY_ASSIGN(const auto c, clx::buffer<float>::create(context, side * side));
    CLX_TRY(c.fill(queue, 0.5F));

    CLX_TRY_ASSIGN(const clx::event multiplied, multiply(queue, side, a, b, c));
    CLX_TRY_ASSIGN(const std::vector<float> product, c.read(queue.after(multiplied)));
    CLBlastClearCache(); // otherwise CLBlast releases its programs at exit, when the driver may be gone

    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < side; ++i) {
        for (std::size_t j = 0; j < side; ++j) {
            float expected = 0;
            for (std::size_t k = 0; k < side; ++k) expected += host_a[(i * side) + k] * host_b[(k * side) + j];
            if (product[(i * side) + j] != expected) ++mismatch_count;
        }
    }
    return example::report_mismatches(mismatch_count, product.size());
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
