// A clx::computed inside a clx::arg.
#include "algorithms_support.hpp"

namespace {

struct computed_arg_sample {
    cl_int weights[2];
};
CLX_STRUCT(computed_arg_sample, weights)

struct computed_arg_fixture {
    const clx::queue queue = test::create_queue();
    clx::algorithms algorithms = test::require_ok(clx::algorithms::create(test::get_context()));
    const clx::buffer<cl_int> values = test::create_buffer(std::vector<cl_int>{3, 0, 2, 1});
    const clx::buffer<cl_int> out = test::create_buffer(std::vector<cl_int>(4));
    const clx::computed<cl_int> scaled{4, "in[i] * gain", clx::arg("in", values), clx::arg("gain", 10)};
};

} // namespace

TEST_CASE_FIXTURE(computed_arg_fixture, "computed arg: nested subscripts, args and names") {
    // Each level has its own `gain` and `in`, and `weights` is also a member.
    const clx::computed<cl_int> shifted(4, "in[3 - i] + gain", clx::arg("gain", 1), clx::arg("in", scaled));
    test::require_ok(algorithms.transform(
        queue, values, out, "weights [in[x]] /* weights[ */ + length[length[i] / 10] * gain + s.weights[1]",
        clx::arg("weights", shifted), clx::arg("in", values), clx::arg("length", scaled), clx::arg("gain", 100),
        clx::arg("s", computed_arg_sample{{0, 50000}})));
    CHECK(test::require_ok(out.read(queue)) == std::vector<cl_int>{51021, 53031, 52001, 50011});

    const clx::computed<cl_int> products(4, "a[i] * b[i]", clx::arg("a", scaled), clx::arg("b", shifted));
    CHECK(test::require_ok(algorithms.sum(queue, products)) == (30 * 11) + (20 * 1) + (10 * 31));
}

TEST_CASE_FIXTURE(computed_arg_fixture, "computed arg: overlap with an output") {
    test::expect_error(algorithms.transform(queue, out, values, "s[3 - i]", clx::arg("s", scaled)), CL_MEM_COPY_OVERLAP,
                       {"clx::arg 'in'"});
    test::require_ok(algorithms.for_each(queue, 4, "v[i] = s[i];", clx::arg("v", values), clx::arg("s", scaled)));
    CHECK(test::require_ok(values.read(queue)) == std::vector<cl_int>{30, 0, 20, 10});
}

TEST_CASE_FIXTURE(computed_arg_fixture, "computed arg: errors") {
    test::expect_error(algorithms.for_each(queue, 4, "s[i] = 1;", clx::arg("s", scaled)), CL_BUILD_PROGRAM_FAILURE,
                       {"the computed clx::arg 's' can only be read, as s[index]"});
    test::expect_error(
        algorithms.transform(queue, values, out, "s[i]", clx::arg("s", clx::computed<cl_int>(4, "missing_name"))),
        CL_BUILD_PROGRAM_FAILURE, {"the expression 'missing_name'"});
    test::expect_error(
        algorithms.transform(queue, values, out, "s[i]", clx::arg("s", clx::computed<cl_int>(4, "get_global_id(0)"))),
        CL_INVALID_VALUE, {"get_global_id"});

    clx::computed<cl_int> doubled = scaled;
    for (int depth = 0; depth < 60; ++depth)
        doubled = clx::computed<cl_int>(4, "a[i] + b[i]", clx::arg("a", doubled), clx::arg("b", doubled));
    test::expect_error(algorithms.sum(queue, doubled), CL_INVALID_VALUE, {"at most 1024 operands"});
}
