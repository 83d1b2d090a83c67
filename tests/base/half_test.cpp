#include "device.hpp"
#include "support.hpp"

#include <clx/half.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace half_test {

using clx::half;

constexpr cl_half get_bits(half value) {
    return std::bit_cast<cl_half>(value);
}

static_assert(sizeof(half) == 2 && std::is_trivial_v<half>);
static_assert(get_bits(1.5F) == 0x3E00 && get_bits(-2) == 0xC000 && get_bits(half{}) == 0 && get_bits(-0.0F) == 0x8000);
static_assert(half(1.5F) * half(2) == 3 && half(65519) == 65504 && get_bits(65520) == 0x7C00);
static_assert(get_bits(0x1p-25) == 0 && get_bits(0x1.000001p-25) == 1 && get_bits(1e300) == 0x7C00 &&
              get_bits(1e-300) == 0);
// Rounded to float first, this would be a tie and round down.
static_assert(get_bits(1 + 0x1p-11 + 0x1p-40) == 0x3C01);

const char* const kernel_source = R"(
    kernel void widen(global const half* in, global float* out) {
        out[get_global_id(0)] = vload_half(get_global_id(0), in);
    }
    kernel void narrow(global const float* in, global half* out) {
        vstore_half(in[get_global_id(0)], get_global_id(0), out);
    })";

bool is_same_value(float a, float b) {
    return std::isnan(a) ? std::isnan(b) : std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

TEST_CASE("half: conversions match the device") {
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(kernel_source);
    clx::kernel widen = test::require_ok(clx::kernel::create(program, "widen"));
    clx::kernel narrow = test::require_ok(clx::kernel::create(program, "narrow"));

    std::vector<half> all_halves(65536);
    for (std::size_t i = 0; i < all_halves.size(); ++i) all_halves[i] = std::bit_cast<half>(static_cast<cl_half>(i));
    const auto halves = test::create_buffer(all_halves);
    const auto widened = test::require_ok(clx::buffer<float>::create(test::get_context(), all_halves.size()));
    test::require_ok(widen.launch(queue, all_halves.size(), halves, widened));
    std::vector<float> floats = test::require_ok(widened.read(queue));
    int mismatch_count = 0;
    for (std::size_t i = 0; i < all_halves.size(); ++i)
        mismatch_count += is_same_value(floats[i], all_halves[i]) ? 0 : 1;
    CHECK(mismatch_count == 0);

    // The tie between each value and the next, and the floats on either side of it.
    for (std::size_t i = 0; i < 0x7C00; ++i) {
        const float tie =
            (all_halves[i] + (i == 0x7BFF ? 65536.0F : float{all_halves[i + 1]})) / 2 * (i % 3 == 0 ? -1.0F : 1.0F);
        floats.insert(floats.end(), {std::nextafter(tie, 0.0F), tie, std::nextafter(tie, 2 * tie)});
    }
    floats.insert(floats.end(), {(std::numeric_limits<float>::max)(), (std::numeric_limits<float>::min)()});
    const auto narrowed = test::require_ok(clx::buffer<half>::create(test::get_context(), floats.size()));
    const auto inputs = test::create_buffer(floats);
    test::require_ok(narrow.launch(queue, floats.size(), inputs, narrowed));
    const std::vector<half> stored = test::require_ok(narrowed.read(queue));
    for (std::size_t i = 0; i < floats.size(); ++i) mismatch_count += is_same_value(stored[i], half(floats[i])) ? 0 : 1;
    CHECK(mismatch_count == 0);

    test::require_ok(halves.fill(queue, 1.5F));
    CHECK(get_bits(test::require_ok(halves.read(queue)).back()) == 0x3E00);
    test::expect_error(widen.set_arg(1, halves), CL_INVALID_ARG_VALUE, {"buffer<half>", "float*"});
}

TEST_CASE("half: define preserves type and value") {
    clx::source source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                         "kernel void f(global half* out, half x) { *out = x * TENTH * sizeof(TENTH); }";
    source.define("TENTH", half(-0.1));
    CHECK(test::require_ok(source.text()).starts_with("#define TENTH ((half)(-0x1.998p-4f))\n"));
    SKIP_UNLESS(test::get_device().has_extension("cl_khr_fp16"), "the device cannot compute with half");
    const clx::queue queue = test::create_queue();
    const auto out = test::create_buffer(std::vector<half>(1));
    test::require_ok(test::create_kernel(source, "f").launch(queue, 1, out, half(4)));
    CHECK(get_bits(test::require_ok(out.read(queue))[0]) == get_bits(-0.8));
}

} // namespace half_test
