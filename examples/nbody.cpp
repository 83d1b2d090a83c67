// Moves particles under each other's gravity. They are structs from a header that the kernel includes too, and the
// kernel's C++ signature is generated during the build. Two buffers alternate as input and output, and every step is
// checked.
//   nbody [particles] [steps]
#include "support.hpp"

#include "kernels/nbody.h"

#include <nbody_kernels.hpp>

#include <array>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

namespace {

constexpr float dt = 0.05F;
constexpr float softening = 0.01F; // keeps the acceleration finite at a distance of 0

std::vector<particle> make_random_particles(std::size_t count) {
    std::minstd_rand random(std::random_device{}());
    std::uniform_real_distribution<float> distribution(-1, 1);
    std::vector<particle> particles(count);
    for (particle& body : particles) {
        body.position = {{distribution(random), distribution(random), distribution(random)}};
        body.velocity = {{distribution(random), distribution(random), distribution(random)}};
        body.mass = (2 + distribution(random)) / static_cast<float>(count);
    }
    return particles;
}

/// Returns `self` after one step among the particles `before`, as the kernel computes it.
particle advance_on_host(particle self, const std::vector<particle>& before) {
    std::array<float, 3> acceleration{};
    for (const particle& other : before) {
        const float x = other.position.s[0] - self.position.s[0];
        const float y = other.position.s[1] - self.position.s[1];
        const float z = other.position.s[2] - self.position.s[2];
        const float square = x * x + y * y + z * z + softening;
        const float strength = other.mass / (square * std::sqrt(square));
        acceleration = {acceleration[0] + x * strength, acceleration[1] + y * strength, acceleration[2] + z * strength};
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        self.velocity.s[axis] += acceleration[axis] * dt;
        self.position.s[axis] += self.velocity.s[axis] * dt;
    }
    return self;
}

bool is_close(const cl_float3& actual, const cl_float3& expected) {
    const auto is_axis_close = [&](std::size_t axis) {
        return std::abs(actual.s[axis] - expected.s[axis]) <= 1e-4F * (1 + std::abs(expected.s[axis]));
    };
    return is_axis_close(0) && is_axis_close(1) && is_axis_close(2);
}

bool is_close(const particle& actual, const particle& expected) {
    return is_close(actual.position, expected.position) && is_close(actual.velocity, expected.velocity) &&
           actual.mass == expected.mass;
}

clx::result<int> run(int argc, char** argv) {
    CLX_TRY_ASSIGN(const std::size_t count, example::parse_size_argument(argc, argv, 1, 1000));
    CLX_TRY_ASSIGN(const std::size_t steps, example::parse_size_argument(argc, argv, 2, 5));
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));
    CLX_TRY_ASSIGN(const auto source, nbody_kernels::load("kernels/nbody.cl"));
    CLX_TRY(clx::check_layout<particle>(queue, source, "struct particle"));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, source));
#ifdef NBODY_HAS_SIGNATURES
    CLX_TRY_ASSIGN(auto advance, nbody_kernels::nbody::advance<particle>(program));
#else // There was no clang to generate that function.
    using advance_kernel = clx::typed_kernel<void(const particle*, particle*, cl_ulong, float, float)>;
    CLX_TRY_ASSIGN(auto advance, advance_kernel::create(program, "advance"));
#endif

    CLX_TRY_ASSIGN(auto current, clx::buffer<particle>::create(context, count));
    CLX_TRY_ASSIGN(auto next, clx::buffer<particle>::create(context, count));
    std::vector<particle> before = make_random_particles(count);
    CLX_TRY(current.write(queue, before));

    std::size_t mismatch_count = 0;
    for (std::size_t step = 0; step < steps; ++step) {
        CLX_TRY(advance.launch(queue, count, current, next, count, dt, softening));
        std::swap(current, next); // the handles, not the memory

        // Orbits magnify rounding errors, so the host starts each step from the device's last one.
        CLX_TRY_ASSIGN(std::vector<particle> actual, current.read(queue));
        for (std::size_t i = 0; i < count; ++i)
            if (!is_close(actual[i], advance_on_host(before[i], before))) ++mismatch_count;
        before = std::move(actual);
    }
    std::printf("%zu particles took %zu steps\n", count, steps);
    return example::report_mismatches(mismatch_count, count * steps);
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
