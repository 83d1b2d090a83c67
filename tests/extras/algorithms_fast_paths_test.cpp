// The cases in which a kernel takes a shortcut: an early exit, explicit vectors on a CPU, and `restrict`.
#include "algorithms_support.hpp"

#include <bit>
#include <numeric>

namespace algorithms_test {

TEST_CASE("find_if: stops at a match, and leaves no state") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        const auto find_from = [&](std::size_t size, cl_ulong first) {
            return require_ok(fixture.algorithms.find_if(fixture.queue, clx::computed<cl_uint>(size, "i % 7"),
                                                         "x == 0 && i >= first", clx::arg("first", first)));
        };
        const std::size_t size = fixture.make_sizes<cl_uint>(&internal::tuning::reduce).back();
        for (std::size_t step = 0; step <= 9; ++step) {
            const std::size_t first = size * step / 9;
            CHECK(find_from(size, first) == std::min((first + 6) / 7 * 7, size));
        }
        // Most groups of a long input find nothing left to do. A span of the small tunings must stay under llvmpipe's
        // limit of 65,535 loop iterations.
        CHECK(find_from(std::size_t{1} << (fixture.table.max_32_bit_size == 0 ? 16U : 28U), 1000) == 1001);
        CHECK(find_from(0, 0) == 0);
    });
}

TEST_CASE("sum and max: blocks of a computed input") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const std::vector<float> values = fixture.make_values<float>(5003);
        const auto buffer = test::create_buffer(values);
        const clx::computed<float> in(values.size(), "i == 2049 ? 9 : fabs(x[i])", clx::arg("x", buffer));
        float expected = 9 - std::abs(values[2049]);
        for (const float value : values) expected += std::abs(value);
        CHECK(require_ok(fixture.algorithms.sum(fixture.queue, in)) == expected);
        CHECK(require_ok(fixture.algorithms.argmax(fixture.queue, in)) == 2049);
    });
}

TEST_CASE("scan: narrow integers in place, at each alignment") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        for (const std::size_t offset : {0U, 1U, 2U, 7U}) {
            CAPTURE(offset);
            std::vector<cl_char> values = fixture.make_values<cl_char>(test::is_driver("Oclgrind") ? 1100 : 70'001);
            const guarded_part<cl_char> data(values, offset);
            require_ok(fixture.algorithms.exclusive_scan(fixture.queue, data.get_part(), data.get_part()));
            std::exclusive_scan(values.begin(), values.end(), values.begin(), cl_char{0}, add<cl_char>);
            CHECK(has_same_bits(data.read(fixture.queue), values));
        }
    });
}

TEST_CASE("inclusive_scan: keeps -0.0 across spans") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const std::vector<float> zeros(fixture.make_sizes<float>(&internal::tuning::scan).back(), -0.0F);
        const guarded_part in = fixture.make_guarded_part(zeros);
        const guarded_part out = fixture.make_guarded_part(std::vector<float>(zeros.size(), 1));
        require_ok(fixture.algorithms.inclusive_scan(fixture.queue, in.get_part(), out.get_part()));
        CHECK(has_same_bits(out.read(fixture.queue), zeros));
    });
}

TEST_CASE("transform: operators in a vector loop, and a private array outside one") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        for (const char* const expression : {"x + (uchar)(x % 4 * 3)", "((uchar[]){x, x + 3, x + 6, x + 9})[x % 4]"}) {
            CAPTURE(expression);
            for (const std::size_t size : fixture.make_sizes<cl_uchar>(&internal::tuning::transform)) {
                CAPTURE(size);
                std::vector<cl_uchar> values = fixture.make_values<cl_uchar>(size);
                const guarded_part data = fixture.make_guarded_part(values);
                require_ok(fixture.algorithms.transform(fixture.queue, data.get_part(), data.get_part(), expression));
                for (cl_uchar& value : values) value = static_cast<cl_uchar>(value + (value % 4 * 3));
                CHECK(has_same_bits(data.read(fixture.queue), values));
            }
        }
    });
}

// On Intel's CPU runtime, clx defines these functions.
TEST_CASE("transform: inline built-in functions at their limits") {
    using limits = std::numeric_limits<float>;
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    const std::vector<float> values = {-2.5F, -0.0F, 7, limits::infinity(), -limits::infinity(), limits::quiet_NaN()};
    const auto out = test::create_buffer(std::vector<cl_uint16>(values.size()));
    require_ok(fixture.algorithms.transform(
        fixture.queue, test::create_buffer(values), out,
        "(uint16)(as_uint(fmin(x, 1.0f)), as_uint(fmin(1.0f, x)), as_uint(fmax(x, 1.0f)), as_uint(fmax(1.0f, x)),"
        "         as_uint(clamp(x, 1.0f, 3.0f)), isnan(fabs(x)) ? 1 : as_uint(fabs(x)),"
        "         isnan(x), isinf(x), isfinite(x), abs(as_int(x)),"
        "         min(as_int(x), 1), max(as_uint(x), 1U << 31), clamp(as_int(x), -5, 5),"
        "         abs((char)(as_uint(x) >> 24)), 0, 0)"));
    const std::vector<cl_uint16> actual = require_ok(out.read(fixture.queue));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const float x = values[i];
        CAPTURE(x);
        const auto to_bits = [](auto value) { return std::bit_cast<cl_uint>(value); };
        const auto signed_bits = std::bit_cast<cl_int>(x);
        const std::vector<cl_uint> expected = {to_bits(std::fmin(x, 1.0F)),
                                               to_bits(std::fmin(1.0F, x)),
                                               to_bits(std::fmax(x, 1.0F)),
                                               to_bits(std::fmax(1.0F, x)),
                                               to_bits(std::fmin(std::fmax(x, 1.0F), 3.0F)),
                                               std::isnan(x) ? 1U : to_bits(std::fabs(x)), // any payload
                                               std::isnan(x) ? 1U : 0U,
                                               std::isinf(x) ? 1U : 0U,
                                               std::isfinite(x) ? 1U : 0U,
                                               static_cast<cl_uint>(std::abs(cl_long{signed_bits})),
                                               to_bits(std::min(signed_bits, 1)),
                                               std::max(to_bits(x), 1U << 31U),
                                               to_bits(std::clamp(signed_bits, -5, 5)),
                                               to_bits(std::abs(int{static_cast<cl_char>(to_bits(x) >> 24U)}))};
        for (std::size_t lane = 0; lane < expected.size(); ++lane) {
            CAPTURE(lane);
            CHECK(actual[i].s[lane] == expected[lane]);
        }
    }
}

TEST_CASE("add_source: a definition of a built-in function that clx also defines") {
    SKIP_UNLESS(get_device_path() == path::cpu, "clx defines built-in functions only for a CPU");
    algorithm_fixture fixture(internal::get_default_tuning(path::cpu));
    require_ok(fixture.algorithms.add_source("__attribute__((overloadable)) int clamp(int x, int low, int high) {"
                                             "    return x < low ? low : x > high ? high : x; }"));
    const auto values = test::create_buffer(std::vector<cl_int>{-4, 2, 3, 9});
    CHECK(require_ok(fixture.algorithms.count_if(fixture.queue, values, "clamp(x, 1, 3) == 3")) == 2);
}

TEST_CASE("transform: tiles that are aligned in the output's buffer") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        for (const std::size_t in_offset : {0U, 3U})
            for (const std::size_t out_offset : {3U, 255U, 2051U})
                for (const std::size_t size : {1U, 2U, 4099U}) {
                    INFO("offsets ", in_offset, " and ", out_offset, ", size ", size);
                    std::vector<cl_ushort> values = fixture.make_values<cl_ushort>(size);
                    const guarded_part in(values, in_offset);
                    const guarded_part out(values, out_offset);
                    require_ok(fixture.algorithms.transform(fixture.queue, in.get_part(), out.get_part(), "x + i"));
                    for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<cl_ushort>(values[i] + i);
                    CHECK(has_same_bits(out.read(fixture.queue), values));
                }
    });
}

TEST_CASE("argmin and count_if: tiles that are aligned in the input's buffer") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        for (const std::size_t offset : {3U, 255U, 8191U})
            for (const std::size_t size : {1U, 2U, 1025U, 8195U}) {
                INFO("offset ", offset, ", size ", size);
                const std::vector<cl_int> values = fixture.make_values<cl_int>(size);
                const guarded_part in(values, offset);
                CHECK(require_ok(fixture.algorithms.argmin(fixture.queue, in.get_part())) ==
                      static_cast<std::size_t>(std::ranges::min_element(values) - values.begin()));
                CHECK(require_ok(fixture.algorithms.count_if(fixture.queue, in.get_part(), "x == all[i]",
                                                             clx::arg("all", test::create_buffer(values)))) == size);
            }
    });
}

// With an operand of 0, which is not among the values, the operation reads 16 GiB past `weights`.
TEST_CASE("reduce_by_key: staged runs pass only the input's values to the operation") {
    algorithm_fixture fixture(get_device_path() == path::nvidia ? internal::get_default_tuning(path::nvidia)
                                                                : small_portable);
    const auto keys = test::create_buffer(std::vector<cl_uint>{7, 7, 7, 8, 8});
    const auto values = test::create_buffer(std::vector<cl_uint>{1, 2, 3, 3, 1});
    const auto weights = test::create_buffer(std::vector<cl_uint>{10, 30, 20});
    const auto keys_out = test::create_buffer(std::vector<cl_uint>(2));
    const auto values_out = test::create_buffer(std::vector<cl_uint>(2));
    CHECK(require_ok(fixture.algorithms.reduce_by_key(fixture.queue, keys, values, keys_out, values_out,
                                                      "weights[a - 1] < weights[b - 1] ? b : a",
                                                      clx::arg("weights", weights))) == 2);
    CHECK(require_ok(values_out.read(fixture.queue)) == std::vector<cl_uint>{2, 3});
}

TEST_CASE("for_each: overlapping args after disjoint ones") {
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    const auto first = test::create_buffer(std::vector<cl_int>(700, 5));
    const auto second = test::create_buffer(std::vector<cl_int>(700, 5));
    const auto run_and_read = [&](const clx::buffer<cl_int>& other) {
        require_ok(fixture.algorithms.for_each(fixture.queue, 700, "a[i] = 1; b[i] = 2; a[i] += 10;",
                                               clx::arg("a", first), clx::arg("b", other)));
        return require_ok(first.read(fixture.queue));
    };
    CHECK(run_and_read(second) == std::vector<cl_int>(700, 11));
    CHECK(run_and_read(first) == std::vector<cl_int>(700, 12));
}

} // namespace algorithms_test
