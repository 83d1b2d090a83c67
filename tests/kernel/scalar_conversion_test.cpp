// A scalar argument is passed with its value unchanged, or rejected.
#include "device.hpp"

#include <atomic>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace scalar_conversion_test {

using test::require_ok;

inline constexpr cl_int invalid_value = CL_INVALID_ARG_VALUE;

inline constexpr const char* source = R"(
    typedef ushort index_t;
    #define STORE(type) kernel void store_##type(global long* out, type value) { *out = (long)value; }
    STORE(char) STORE(uchar) STORE(short) STORE(index_t) STORE(int) STORE(uint) STORE(long) STORE(ulong)
    kernel void add(global long* out, uint a, long b) { *out = a + b; }
    kernel void scale(global float* out, uchar count, float factor) { *out = count * factor; })";

/// Launches `kernel`, whose parameter has the range of `Parameter`, with the `Argument` values around each limit.
template <class Parameter, class Argument>
void expect_values_preserved(clx::kernel& kernel, const clx::queue& queue, const clx::buffer<cl_long>& out) {
    using limits = std::numeric_limits<Parameter>;
    const auto minimum = static_cast<cl_ulong>(+limits::min());
    const auto maximum = static_cast<cl_ulong>(+limits::max());
    // The first value enables the fast path for the others.
    for (const cl_ulong bits : {cl_ulong{1}, ~cl_ulong{0}, minimum - 1, minimum, maximum, maximum + 1}) {
        const auto value = static_cast<Argument>(bits);
        INFO(kernel.name(), " with ", +value);
        const clx::result<void> launch_result = kernel.launch(queue, 1, out, value);
        CHECK(launch_result.has_value() == std::in_range<Parameter>(value));
        if (launch_result) CHECK(require_ok(out.read_one(queue, 0)) == static_cast<cl_long>(+value));
    }
}

template <class Parameter>
void expect_all_types_convert(const clx::program& program, const char* kernel_name) {
    const clx::queue queue = test::create_queue();
    const auto out = test::create_buffer<cl_long>({0});
    clx::kernel kernel = require_ok(clx::kernel::create(program, kernel_name));
    expect_values_preserved<Parameter, std::int8_t>(kernel, queue, out);
    expect_values_preserved<Parameter, std::uint16_t>(kernel, queue, out);
    expect_values_preserved<Parameter, std::int32_t>(kernel, queue, out);
    expect_values_preserved<Parameter, std::uint32_t>(kernel, queue, out);
    expect_values_preserved<Parameter, std::int64_t>(kernel, queue, out);
    expect_values_preserved<Parameter, std::uint64_t>(kernel, queue, out);
}

TEST_CASE("scalar conversion: an integer is preserved or rejected") {
    const clx::program program = test::build_program(source);
    expect_all_types_convert<std::int8_t>(program, "store_char");
    expect_all_types_convert<std::uint8_t>(program, "store_uchar");
    expect_all_types_convert<std::int16_t>(program, "store_short");
    expect_all_types_convert<std::uint16_t>(program, "store_index_t");
    expect_all_types_convert<std::int32_t>(program, "store_int");
    expect_all_types_convert<std::uint32_t>(program, "store_uint");
    expect_all_types_convert<std::int64_t>(program, "store_long");
    expect_all_types_convert<std::uint64_t>(program, "store_ulong");
}

enum class direction : std::int8_t { backward = -1, forward = 1 };

TEST_CASE("scalar conversion: set_arg, clone and already_set keep the value") {
    const clx::queue queue = test::create_queue();
    const auto out = test::create_buffer<cl_long>({0});
    clx::kernel add = test::create_kernel(source, "add");
    test::expect_error(add.set_args(out, direction::backward, 0), invalid_value,
                       {"argument 1 'a' is 'uint', but the value -1 is out of range for uint", "cast"});
    require_ok(add.set_args(out, std::size_t{7}, direction::backward));
    require_ok(require_ok(add.clone()).launch(queue, 1));
    CHECK(require_ok(out.read_one(queue, 0)) == 6);
    for (const cl_long value : {10, 20}) {
        require_ok(add.launch(queue, 1, out, value, clx::already_set));
        CHECK(require_ok(out.read_one(queue, 0)) == value - 1);
        test::expect_error(add.launch(queue, 1, out, -value, clx::already_set), invalid_value, {"'a'"});
    }
}

using scale_kernel = clx::typed_kernel<void(float*, cl_uchar, float)>;

template <class Count, class Factor>
concept is_launchable = requires(scale_kernel kernel, clx::queue queue, Count count, Factor factor) {
    kernel.launch(queue, 1, nullptr, count, factor);
};
static_assert(is_launchable<long, double> && is_launchable<direction, int> && is_launchable<bool, clx::half>);
static_assert(!is_launchable<float, float> && !is_launchable<clx::half, float> && !is_launchable<int, direction>);
static_assert(is_launchable<int, clx::already_set_t> && !is_launchable<double, clx::already_set_t>);

TEST_CASE("scalar conversion: typed_kernel rounds, but rejects a value out of range") {
    const clx::queue queue = test::create_queue();
    const auto out = test::create_buffer<float>({0});
    scale_kernel scale = require_ok(scale_kernel::create(test::build_program(source), "scale"));
    const auto get_product = [&](const auto& count, const auto& factor) {
        require_ok(scale.launch(queue, 1, out, count, factor));
        return require_ok(out.read_one(queue, 0));
    };
    CHECK(get_product(std::size_t{255}, 2) == 510);
    CHECK(get_product(direction::forward, 0.1) == 0.1F);
    CHECK(get_product(std::atomic<int>(3), clx::half(0.5)) == 1.5F);
    CHECK(std::isinf(get_product(1, std::numeric_limits<double>::infinity())));
    test::expect_error(scale.launch(queue, 1, out, 256, 1), invalid_value,
                       {"argument 1 'count'", "out of range for uchar"});
    test::expect_error(scale.launch(queue, 1, out, -1, 1), invalid_value, {"'count'"});
    test::expect_error(scale.launch(queue, 1, out, 1, -1e39), invalid_value,
                       {"argument 2 'factor'", "out of range for float"});
    require_ok(scale.set_arg("factor", 1.0F));
    test::expect_error(scale.launch(queue, 1, out, 300, clx::already_set), invalid_value, {"'count'"});
    test::expect_error(scale_kernel().launch(queue, 1, out, 300, 1), CL_INVALID_KERNEL);
}

TEST_CASE("scalar conversion: half overflows from 65520") {
    using checked_half = clx::detail::checked_scalar<clx::half>;
    CHECK(checked_half(65519.0F).value == 65504.0F);
    CHECK_FALSE(checked_half(65520).is_in_range);
    CHECK(checked_half(std::numeric_limits<float>::quiet_NaN()).is_in_range);
}

} // namespace scalar_conversion_test
