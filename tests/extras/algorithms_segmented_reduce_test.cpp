// segmented_reduce against a loop on the host, and the errors of its offsets.
#include "algorithms_segments_support.hpp"

#include <functional>
#include <numeric>

namespace algorithms_test::segmented_reduce_test {

/// Returns the number of elements that a group combines at once, which on a GPU is an odd number for each work-item.
template <class T>
std::size_t get_tile_length(const algorithm_fixture& fixture) {
    const internal::tile_policy policy = fixture.table.segmented_reduce;
    const std::size_t items = std::max<std::size_t>(policy.item_bytes / std::max<std::size_t>(sizeof(T), 4), 1);
    return fixture.table.kernels == path::cpu ? items : policy.group_size * ((items - 1) | 1U);
}

template <class Out, class Offset, class In, class Operation>
std::vector<Out> reduce_on_host(const std::vector<Offset>& offsets, const std::vector<In>& values, const Out& initial,
                                Operation operation) {
    std::vector<Out> totals(offsets.size() - 1, initial);
    for (std::size_t segment = 0; segment < totals.size(); ++segment)
        for (Offset i = offsets[segment]; i < offsets[segment + 1]; ++i)
            totals[segment] = operation(totals[segment], static_cast<Out>(values[static_cast<std::size_t>(i)]));
    return totals;
}

/// Compares segmented_reduce, with `arguments` after its output, with `operation` on the host.
template <class Offset, class In, class Out, class Operation, class... Arguments>
void check_reduction(algorithm_fixture& fixture, const Out& initial, Operation operation,
                     const Arguments&... arguments) {
    const auto check = [&](std::size_t size, const std::vector<Offset>& offsets) {
        const std::vector<In> values = fixture.make_values<In>(size);
        const guarded_part<Out> out = fixture.make_guarded_part(fixture.make_values<Out>(offsets.size() - 1));
        require_ok(fixture.with_input(fixture.make_guarded_part(offsets), [&](const auto& device_offsets) {
            return fixture.with_input(fixture.make_guarded_part(values), [&](const auto& in) {
                return fixture.algorithms.segmented_reduce(fixture.queue, device_offsets, in, out.get_part(),
                                                           arguments...);
            });
        }));
        const std::vector<Out> expected = reduce_on_host(offsets, values, initial, operation);
        if constexpr (is_floating<Out>)
            CHECK((out.read(fixture.queue) == expected));
        else
            CHECK(has_same_bits(out.read(fixture.queue), expected));
    };
    for_each_segmentation<Offset>(fixture, get_tile_length<Out>(fixture), check);
}

TEST_CASE("segmented_reduce: sums each segment") {
    for_each_type<cl_int>(path_set::all, []<class T>(algorithm_fixture& fixture, T) {
        check_reduction<cl_int, T>(fixture, T{}, add<T>);
    });
}

TEST_CASE("segmented_reduce: sums in the output's type") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        fixture.uses_computed_input = !fixture.uses_computed_input;
        check_reduction<cl_ulong, cl_char>(fixture, cl_long{}, add<cl_long>);
        fixture.uses_computed_input = !fixture.uses_computed_input;
        if (!is_wide_test()) return;
        check_reduction<cl_uint, cl_float4>(fixture, cl_float4{}, add<cl_float4>);
        check_reduction<cl_long, cl_short>(fixture, cl_ulong{}, add<cl_ulong>);
    });
}

TEST_CASE("segmented_reduce: keeps the order of an operation, and uses the initial value once") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        const auto compose = [](const cl_uint2& a, const cl_uint2& b) {
            return cl_uint2{{a.s[0] + b.s[0], a.s[1] + (b.s[1] * (a.s[0] % 2 == 0 ? 1 : ~0U))}};
        };
        const cl_uint2 initial{{3, 5}};
        check_reduction<cl_int, cl_uint2>(fixture, initial, compose, initial,
                                          "(uint2)(a.x + b.x, a.x % modulus == 0 ? a.y + b.y : a.y - b.y)",
                                          clx::arg("modulus", 2U));
    });
}

TEST_CASE("segmented_reduce: combines structs") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const affine_maps initial = fixture.make_values<affine_maps>(1)[0];
        check_reduction<cl_int, affine_maps>(fixture, initial, compose_maps, initial, map_composition);
    });
}

TEST_CASE("segmented_reduce: sums a long segment of floats accurately, among many empty ones") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "the input is too large for a simulator");
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    constexpr std::size_t size = std::size_t{1} << 25U;
    constexpr std::size_t segment_count = 3000000;
    const clx::computed<cl_int> offsets(segment_count + 1, "i <= 1000000 ? 0 : 1 << 25");
    const auto sums = test::create_buffer(std::vector<float>(segment_count, 1));
    require_ok(fixture.algorithms.segmented_reduce(fixture.queue, offsets, clx::computed<float>(size, "0.1f"), sums));
    const std::vector<float> actual = require_ok(sums.read(fixture.queue));
    CHECK(std::abs((actual[1000000] / (0.1F * size)) - 1) < 1e-5F);
    CHECK(std::ranges::count(actual, 0.0F) == segment_count - 1);
}

TEST_CASE("segmented_reduce: reports the first invalid offset, and writes nothing") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        const auto in = test::create_buffer(test::iota<cl_int>(500));
        const std::vector<cl_int> contents(500, 7);
        const guarded_part<cl_int> out(contents, 1);
        const auto reduce = [&](const std::vector<cl_int>& offsets) {
            return fixture.algorithms.segmented_reduce(fixture.queue, guarded_part(offsets, 0).get_part(), in,
                                                       out.get_part());
        };
        test::expect_error(reduce({-1, 4}), CL_INVALID_VALUE, {"offsets[0] is -1", "negative"});
        test::expect_error(reduce({0, 9, 8, 2}), CL_INVALID_VALUE, {"offsets[2] is 8", "offsets[1] is 9"});
        test::expect_error(reduce({0, 501, 3}), CL_INVALID_VALUE, {"offsets[1] is 501", "500 elements in the input"});
        test::expect_error(reduce({501}), CL_INVALID_VALUE, {"offsets[0] is 501"});
        test::expect_error(reduce({}), CL_INVALID_VALUE, {"offsets has size 0"});
        test::expect_error(reduce(std::vector<cl_int>(502)), CL_INVALID_VALUE, {"capacity of 500", "501 segments"});
        std::vector<cl_int> offsets = test::iota<cl_int>(501);
        offsets[500] = 498;
        test::expect_error(reduce(offsets), CL_INVALID_VALUE, {"offsets[500] is 498", "offsets[499] is 499"});
        CHECK((out.read(fixture.queue) == contents));

        require_ok(reduce({2, 5}));
        const std::vector<cl_int> actual = out.read(fixture.queue);
        CHECK(actual[0] == 2 + 3 + 4);
        CHECK(std::ranges::count(actual, 7) == 499);
    });
}

TEST_CASE("segmented_reduce: checks its operands") {
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    clx::algorithms& algorithms = fixture.algorithms;
    const auto data = test::create_buffer(std::vector<cl_int>{0, 1, 2});
    const auto out = test::create_buffer(std::vector<cl_int>(2));
    const clx::part nothing(data, 0, 0);
    require_ok(algorithms.segmented_reduce(fixture.queue, nothing, nothing, out));
    test::expect_error(algorithms.segmented_reduce(fixture.queue, data, out, out), CL_MEM_COPY_OVERLAP, {"input"});
    test::expect_error(algorithms.segmented_reduce(fixture.queue, data, out, data), CL_MEM_COPY_OVERLAP, {"offsets"});
    test::expect_error(algorithms.segmented_reduce(fixture.queue, data, data, out, 1ULL << 40U, "a + b"),
                       CL_INVALID_VALUE, {"initial value"});
    // An offset is not truncated to the 32 bits in which the kernels count.
    const auto wide_offsets = test::create_buffer(std::vector<cl_ulong>{0, (cl_ulong{1} << 63U) + 1});
    test::expect_error(algorithms.segmented_reduce(fixture.queue, wide_offsets, data, out), CL_INVALID_VALUE,
                       {"offsets[1] is 9223372036854775809", "past the end"});
}

} // namespace algorithms_test::segmented_reduce_test
