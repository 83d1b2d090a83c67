// Which launches are simulated, and that the simulator sees each as the device does.
#include "deep.hpp"

#include <clx/extras/cache.hpp>
#include <clx/extras/command_buffer.hpp>

namespace deep::launches {

/// `ids` writes outside its buffer if all is as in the real launch, which shows what the simulator has seen.
constexpr const char* kernels = R"(
typedef struct { char tag; float2 pair; int index; } settings;
kernel void ids(global int* out, ulong x, ulong y) {
    if (get_global_id(0) == x && get_global_id(1) == y && get_work_dim() == 2 && get_global_size(0) == 4000 &&
        get_global_offset(1) == 7 && get_group_id(0) == (x - 100) / get_local_size(0) && get_global_id(2) == 0 &&
        get_num_groups(0) * get_local_size(0) == 4000)
        out[-1] = 0;
}
kernel void shift(global const int* in, global int* out, int by) { out[get_global_id(0)] = in ? in[get_global_id(0) + by] : 1; }
kernel void lookup(constant int* table, global int* out, settings s) { out[get_global_id(0)] = table[s.index * s.tag]; }
kernel void reverse(global int* x, local int* t) {
    t[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = t[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void rotate_structs(global settings* all) { const settings next = all[1 - get_global_id(0)]; all[get_global_id(0)] = next; }
)";

struct settings {
    cl_char tag;
    cl_float2 pair;
    cl_int index;
};

struct context_fixture {
    clx::queue queue = test::create_queue();
    clx::program program = test::build_program(kernels);
    clx::buffer<int> ints = test::create_buffer(test::iota<int>(1024));

    [[nodiscard]] clx::kernel create_kernel(const char* name) const {
        return require_ok(clx::kernel::create(program, name));
    }
};

TEST_CASE("deep: sampled work-groups keep their ids") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("; 4 errors, 0 warnings");
    const context_fixture fixture;
    auto ids = fixture.create_kernel("ids");
    const auto range = clx::ndrange(4000, 40).offset(100, 7);
    using id = cl_ulong;
    expect_check_error(ids.launch(fixture.queue, range.local(4, 2), fixture.ints, id{107}, id{10}),
                       {"work-item (107, 10) writes element -1"});
    expect_check_error(ids.launch(fixture.queue, range.local(4, 2), fixture.ints, id{4092}, id{43}),
                       {"work-item (4092, 43) writes"});
    expect_check_error(ids.launch(fixture.queue, range, fixture.ints, id{4099}, id{46}),
                       {"work-item (4099, 46) writes"});
    // clx splits this launch into several commands.
    const auto prime = test::create_buffer(std::vector<int>(100003));
    expect_check_error(fixture.create_kernel("shift").launch(fixture.queue, prime.size(), prime,
                                                             test::create_buffer(std::vector<int>(100003)), 1),
                       {"work-item 100002 reads element 100003 of argument 0 'in' (100003 ints) at <string>:9"});
}

TEST_CASE("deep: slices, aliases, null, constant, struct and bound arguments") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("; 7 errors, 0 warnings\n  10 simulated\n");
    const context_fixture fixture;
    auto shift = fixture.create_kernel("shift");
    const auto front = require_ok(fixture.ints.slice(0, 512));
    const auto middle = require_ok(fixture.ints.slice(256, 512));
    const auto back = require_ok(fixture.ints.slice(512, 256));
    require_ok(shift.launch(fixture.queue, 256, fixture.ints, fixture.ints, 0));
    require_ok(shift.launch(fixture.queue, 256, front, middle, 0));
    require_ok(shift.launch(fixture.queue, 256, nullptr, back, 0));
    expect_check_error(shift.launch(fixture.queue, 256, fixture.ints, fixture.ints, 1),
                       {"race in global memory, on element 1 of argument 0 'in'"});
    expect_check_error(shift.launch(fixture.queue, 256, front, middle, 1),
                       {"work-item 255 reads", "and work-item 0 writes"});
    expect_check_error(shift.launch(fixture.queue, 256, back, front, 1),
                       {"reads element 256 of argument 0 'in' (256 ints)"});
    expect_check_error(shift.launch(fixture.queue, 1, front, nullptr, 0),
                       {"dereferences a null pointer: work-item 0 writes"});

    auto lookup = fixture.create_kernel("lookup");
    const auto table =
        require_ok(clx::buffer<int>::create(test::get_context(), test::iota<int>(6), CL_MEM_HOST_NO_ACCESS));
    expect_check_error(lookup.launch(fixture.queue, 1, table, fixture.ints, settings{3, {}, 2}),
                       {"element 6 of argument 0 'table' (6 ints)"});
    require_ok(lookup.set_arg(0, table));
    require_ok(lookup.set_arg(1, fixture.ints));
    require_ok(lookup.set_arg(2, settings{-1, {}, 4}));
    expect_check_error(lookup.launch(fixture.queue, 1), {"reads element -4 of argument 0 'table'"});
    expect_check_error(
        fixture.create_kernel("rotate_structs").launch(fixture.queue, 2, test::create_buffer(std::vector<settings>(2))),
        {" reads at <string>:16 and work-item ", " writes at <string>:16"});
}

TEST_CASE("deep: simulation schedule per call site") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) {
        const child_run run;
        run.expect_output("; 10 errors, 0 warnings\n  20 simulated; 8 not simulated\n");
        run.expect_output("CLX_CHECK_FAILED");
        run.expect_output(
            "in 1 of 11 launches: it was not simulated, because its call site has reached the limit of 8 simulations");
        CHECK(run.list_kept_directories().size() == 1);
        return;
    }
    const context_fixture fixture;
    const auto reverse = [&](std::size_t group, std::size_t capacity,
                             clx::source_location location = clx::source_location::current()) {
        return fixture.create_kernel("reverse").launch(clx::submission(fixture.queue, location),
                                                       clx::ndrange(4).local(group), fixture.ints,
                                                       clx::local<int>(capacity));
    };
    // Two, one for the group and one for the argument.
    for (const int sizes : {44, 44, 44, 24, 24, 22, 44})
        require_ok(reverse(std::size_t(sizes / 10), std::size_t(sizes % 10)));
    // Eight.
    for (std::size_t capacity = 4; capacity < 14; ++capacity) require_ok(reverse(4, capacity));
    // After the limit, an error is repeated only for an identical launch.
    auto shift = fixture.create_kernel("shift");
    const auto out = test::create_buffer(std::vector<int>(1));
    for (int i = 0; i < 11; ++i) {
        const auto result = shift.launch(fixture.queue, 1, fixture.ints, out, i < 10 ? -1 : 0);
        if (i < 10)
            expect_check_error(result, {"element -1 of argument 0 'in'"});
        else
            require_ok(result);
    }
}

TEST_CASE("deep: a new group count is simulated") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("; 1 error, 0 warnings\n  3 simulated; 1 not simulated\n");
    const context_fixture fixture;
    auto count =
        test::create_kernel("kernel void k(global int* total) { if (get_local_id(0) == 0) *total += 1; }", "k");
    for (const std::size_t group_count : {1U, 1U, 1U, 2U}) {
        const auto result = count.launch(fixture.queue, clx::ndrange(4 * group_count).local(4), fixture.ints);
        if (group_count == 1)
            require_ok(result);
        else
            expect_check_error(result, {"element 0 of argument 0 'total'", "[item-race]"});
    }
}

TEST_CASE("deep: races between distant work-groups") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("; 3 errors, 0 warnings");
    const auto queue = test::create_queue();
    const auto cells = test::create_buffer(std::vector<int>(std::size_t{100} * 100));
    auto increment = test::create_kernel(R"(kernel void k(global int* cells, int x_stride, int y_stride) {
        cells[get_global_id(0) * x_stride + get_global_id(1) * y_stride] += 1;
    })",
                                         "k");
    const auto range = clx::ndrange(100, 100);
    expect_check_error(increment.launch(queue, range.local(4, 2), cells, 1, 53), {"argument 0 'cells'", "[item-race]"});
    expect_check_error(increment.launch(queue, range.local(2, 1), cells, 1, 37), {"argument 0 'cells'", "[item-race]"});
    expect_check_error(increment.launch(queue, range.local(2, 2), cells, 71, 1), {"argument 0 'cells'", "[item-race]"});
    require_ok(increment.launch(queue, range.local(2, 2), cells, 1, 100));
}

TEST_CASE("deep: -cl-single-precision-constant reaches the simulator") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("; 1 error, 0 warnings");
    const context_fixture fixture;
    auto kernel = test::create_kernel(R"(kernel void k(global int* x) {
        const float4 scaled = (float4)0.5f * SCALE * 1e1 * .5 * 0x1p1; // 1.0 "
        x[-(int)(scaled.s0 + sizeof(1.) + 0x1e)] = 0;
    })",
                                      "k", "-cl-single-precision-constant -DSCALE=2.0");
    expect_check_error(kernel.launch(fixture.queue, 1, fixture.ints), {"writes element -44 of argument 0 'x'"});
}

TEST_CASE("deep: OpenCL C 3.0") {
    SKIP_WITHOUT_OCLGRIND();
    SKIP_UNLESS(test::get_device().version().major >= 3, "the device is older than OpenCL 3.0");
    if (!is_child()) return child_run().expect_output("; 1 error, 0 warnings");
    const context_fixture fixture;
    auto kernel =
        test::create_kernel("kernel void k(global int* x) { x[get_global_linear_id()] = 0; }", "k", "-cl-std=CL3.0");
    expect_check_error(kernel.launch(fixture.queue, clx::ndrange(41, 25).local(1, 1), fixture.ints),
                       {"work-item (40, 24) writes element 1024 of argument 0 'x'"});
}

TEST_CASE("deep: summary counts simulated work-items") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("  2 simulated, but only 26 of their 48 work-items\n");
    const context_fixture fixture;
    for (const std::size_t items : {8U, 40U})
        require_ok(fixture.create_kernel("reverse").launch(fixture.queue, clx::ndrange(items).local(2), fixture.ints,
                                                           clx::local<int>(2)));
}

TEST_CASE("deep: defines, options, included files, the cache and a replay") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("; 2 errors, 0 warnings");
    const test::temporary_directory directory;
    const auto queue = test::create_queue();
    const auto ints = test::create_buffer(test::iota<int>(8));
    directory.write("parts/put.h", "\r\nvoid put(global int* x) {\r\n    x[FIRST + SECOND] = 1;\r\n}\r\n");
    const auto main = directory.write("main.cl", "#include \"parts/put.h\"\nkernel void k(global int* x) { put(x); }");
    const std::string expected =
        "element 12 of argument 0 'x' (8 ints) at " + (directory / "parts/put.h").string() + ":3";

    const auto cache = require_ok(clx::program_cache::open(directory / "cache"));
    const clx::source code = require_ok(clx::source::load(main)).define("FIRST", 5);
    require_ok(cache.build(test::get_context(), code, "-D SECOND=7 -cl-mad-enable"));
    auto kernel = require_ok(
        clx::kernel::create(require_ok(cache.build(test::get_context(), code, "-D SECOND=7 -cl-mad-enable")), "k"));
    CHECK(cache.stats().hits == 1);
    const auto recorded = require_ok(clx::command_buffer::record(
        queue, [&](const clx::submission& target) { return kernel.launch(target.forward(), 1, ints); }));
    expect_check_error(recorded.launch(queue), {expected});

    // The driver reads this file, from a directory that is named relative to this process's.
    std::filesystem::current_path(directory.path());
    auto left_to_driver = test::create_kernel("#include \"put.h\"\nkernel void k(global int* x) { put(x); }", "k",
                                              "-I parts -DFIRST=5 -DSECOND=7");
    expect_check_error(left_to_driver.launch(queue, 1, ints), {expected});
}

} // namespace deep::launches
