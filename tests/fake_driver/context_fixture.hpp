// A context with the objects that most tests on the fake driver need.
#pragma once

#include "fixture.hpp"
#include "support.hpp"

#include <clx/clx.hpp>

#include <span>
#include <string_view>
#include <vector>

/// Skips the test case if CL_TARGET_OPENCL_VERSION is below `version`.
#define SKIP_BELOW_TARGET(version)                                                                                     \
    SKIP_UNLESS(CL_TARGET_OPENCL_VERSION >= (version), "CL_TARGET_OPENCL_VERSION is below " #version)

namespace fake {

inline constexpr std::string_view kernels = R"(
kernel void add(global const float* a, global const float* b, global float* c, uint n) { c[get_global_id(0)] = n; }
kernel void scale(global float* data, float factor) { data[get_global_id(0)] *= factor; }
kernel void sample(read_only image2d_t image, sampler_t sampler) {}
kernel void produce(write_only pipe int out) {}
kernel void spawn(queue_t children) {}
)";

/// A separate source, because a kernel that uses local memory is never split.
inline constexpr std::string_view gather_kernel = "kernel void gather(global float* data, local float* part) {}";

inline constexpr cl_image_format float_format{CL_R, CL_FLOAT};

/// Returns a module that the fake driver accepts as SPIR-V.
inline std::span<const std::byte> get_il() {
    static constexpr char module[] = "\x03\x02\x23\x07kernel void from_il(global float* data) {}  ";
    return std::as_bytes(std::span(module, sizeof module - 1));
}

struct context_fixture {
    static constexpr std::size_t count = 64;

    std::vector<float> host = std::vector<float>(count, 1.5F);
    clx::device device = clx::default_device().value();
    clx::context context = clx::context::create(device).value();
    clx::queue queue = clx::queue::create(context, CL_QUEUE_PROFILING_ENABLE).value();
    clx::buffer<float> a = clx::buffer<float>::create(context, host).value();
    clx::buffer<float> b = clx::buffer<float>::create(context, count).value();
    clx::buffer<float> c = clx::buffer<float>::create(context, count).value();
    clx::program program = clx::program::build(context, kernels).value();
    clx::kernel add = clx::kernel::create(program, "add").value();
};

} // namespace fake
