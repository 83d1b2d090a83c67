// The generated header includes the core, so the compiler must merge those declarations with the module's.
#include <importer_kernels.hpp>
#include <vector>

import clx;

namespace {

struct particle {
    float height;
    float speed;
};
CLX_STRUCT(particle, height, speed)

} // namespace

/// Returns the total height of two particles after a step of `dt`.
clx::result<float> compute_with_generated_header(const clx::queue& queue, float dt) {
    CLX_TRY_ASSIGN(const auto context, queue.context());
    CLX_TRY_ASSIGN(const auto source, importer_kernels::load("move.cl"));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, source));
    CLX_TRY_ASSIGN(auto move, importer_kernels::move::move<particle>(program));
    CLX_TRY_ASSIGN(const auto particles, clx::buffer<particle>::create(context, std::vector<particle>{{1, 2}, {3, 4}}));
    CLX_TRY(move.launch(queue, particles.size(), particles, dt));

    // Only the module declares the algorithms.
    CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(context));
    return algorithms.sum(queue, clx::computed<float>(2, "all[i].height", clx::arg("all", particles)));
}
