// What CLX_CHECK prints: warnings, the summary, and what CLX_CHECK_IGNORE drops.
#include "scoped_session.hpp"
#include "solver_fixture.hpp"

#include <clx/extras/cache.hpp>

#include <algorithm>
#include <set>

namespace checked::report {

void expect_output(const std::string& output, std::size_t line_count,
                   std::initializer_list<std::string_view> fragments) {
    INFO(output);
    CHECK(static_cast<std::size_t>(std::count(output.begin(), output.end(), '\n')) == line_count);
    for (const std::string_view fragment : fragments)
        CHECK_MESSAGE(output.find(fragment) != std::string::npos, std::string(fragment));
}

TEST_CASE("warning: partly uninitialized host read, once per call site") {
    test::scoped_session check;
    const solver_fixture fixture;
    const auto part = fixture.create_uninitialized();
    require_ok(fixture.create_kernel("assign").launch(fixture.queue, 136, part, 0, 1U, 1.0F));
    const std::string line = "CLX_CHECK warning at report_test.cpp:" + std::to_string(__LINE__ + 1);
    for (int i = 0; i < 3; ++i) CHECK(require_ok(part.read(fixture.queue))[135] == 1.0F);
    expect_output(check.read_output(), 1,
                  {line, "read includes uninitialized memory: 64 floats, starting at element 136 [partly-written]"});
    CHECK(require_ok(part.read_one(fixture.queue, 135)) == 1.0F);

    struct entry {
        cl_char tag;
        float value;
    };
    const auto entries = fixture.create_uninitialized<entry>();
    require_ok(fixture.create_kernel("tag").launch(fixture.queue, n, entries));
    CHECK(require_ok(entries.read(fixture.queue)).back().value == 2.0F);
    CHECK(check.finish_and_read_output() == "CLX_CHECK: 2 launches of 2 kernels; 0 errors, 1 warning\n");
}

TEST_CASE("warning: exact uninitialized range in a large buffer") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "it is too large for a simulator");
    test::scoped_session check;
    const solver_fixture fixture;
    const auto large = fixture.create_uninitialized(2'000'003);
    require_ok(fixture.create_kernel("assign").launch(fixture.queue, 600'000, large, 0, 1U, 1.0F));
    require_ok(large.fill(fixture.queue, 0.0F, 2'000'000));
    require_ok(fixture.create_kernel("assign").launch(fixture.queue, 1, large, 1'900'000, 1U, 1.0F));
    require_ok(large.read(fixture.queue));
    expect_output(check.read_output(), 1, {": 1399999 floats", "element 600000, not contiguous"});
}

TEST_CASE("warning: unused capacity after an atomic filter") {
    test::scoped_session check;
    const solver_fixture fixture;
    auto filter =
        test::create_kernel(R"(kernel void filter(global const float* x, global uint* count, global float* kept) {
        if (x[get_global_id(0)] == 7) kept[atomic_inc(count)] = 7; })",
                            "filter");
    const auto kept = fixture.create_uninitialized();
    require_ok(filter.launch(fixture.queue, n, fixture.x, test::create_buffer<cl_uint>({0}), kept));
    require_ok(fixture.create_kernel("axpby").launch(fixture.queue, n, factors{2, 1}, kept, fixture.y));
    CHECK(require_ok(fixture.y.read_one(fixture.queue, 0)) == 15.0F);
    expect_output(check.read_output(), 1, {"kernel 'axpby'", "argument 1 'x'", "[partly-written]"});
}

TEST_CASE("warning: 1D launch of a 2D kernel") {
    test::scoped_session check;
    const solver_fixture fixture;
    require_ok(fixture.create_kernel("rows").launch(fixture.queue, {24, 1}, fixture.y, 8U));
    require_ok(
        test::create_kernel("kernel void k(global float* y) { y[get_work_dim() > 1 ? get_global_id(1) : 0] = 1; }", "k")
            .launch(fixture.queue, 1, fixture.y));
    CHECK(check.read_output() == "");
    require_ok(fixture.create_kernel("rows").launch(fixture.queue, 24, fixture.y, 8U));
    expect_output(check.read_output(), 1,
                  {"kernel 'rows' queries an id in dimension 1 at <string>:26", "[flat-launch]"});
}

TEST_CASE("warning: compiler warnings with source positions, also when cached") {
    const test::temporary_directory directory;
    directory.write("sum.h", "\nint sum(int n) { int total; for (int i = 0; i < n; ++i) total += i; return total; }\n");
    const auto file =
        directory.write("main.cl", "#include \"sum.h\"\nkernel void k(global int* p, int n) {\n"
                                   "    int unused, few[4] = {0};\n    if (n > 0) *p = few[4] + sum(n); }\n");
    for (int run = 0; run < 2; ++run) {
        test::scoped_session check;
        auto cache = require_ok(clx::program_cache::open(directory / "cache"));
        auto k = require_ok(clx::kernel::create(
            require_ok(cache.build(test::get_context(), require_ok(clx::source::load(file)))), "k"));
        const clx::queue queue = test::create_queue();
        for (int i = 0; i < 2; ++i) require_ok(k.launch(queue, 1, test::create_buffer<int>({0}), 0));
        expect_output(check.read_output(), 2,
                      {"in function 'sum' of kernel 'k' at sum.h:2: variable 'total' is uninitialized",
                       "in kernel 'k' at main.cl:4: array index 4", "[compiler]"});
    }
}

TEST_CASE("warning: a compiler warning is reported for the kernel that contains it") {
    test::scoped_session check;
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program("kernel void before(global int* p) { *p = 1; }"
                                                     "kernel void faulty(global int* p) { int n; if (*p) *p = n; }\n"
                                                     "kernel void after(global int* p) { *p = 2; }");
    const auto launch = [&](const char* name) {
        require_ok(require_ok(clx::kernel::create(program, name)).launch(queue, 1, test::create_buffer<int>({0})));
    };
    launch("before");
    launch("after");
    CHECK(check.read_output() == "");
    launch("faulty");
    expect_output(check.read_output(), 1, {"in kernel 'faulty' at <string>:1: variable 'n'", "[compiler]"});
}

TEST_CASE("warning: pixels that a kernel leaves uninitialized") {
    test::scoped_session check;
    const auto image = clx::image2d::create(test::get_context(), {CL_RGBA, CL_UNORM_INT8}, {20, 12});
    SKIP_IF_UNSUPPORTED(image);
    const clx::queue queue = test::create_queue();
    auto paint = test::create_kernel(R"(kernel void paint(write_only image2d_t out, int left) {
        write_imagef(out, (int2)(left + get_global_id(0), get_global_id(1)), (float4)(0)); })",
                                     "paint");
    require_ok(paint.launch(queue, {16, 12}, *image, 0));
    require_ok(image->read<cl_uchar>(queue));
    expect_output(check.read_output(), 1, {"48 pixels, starting at pixel 16, not contiguous [partly-written]"});
    require_ok(paint.launch(queue, {4, 12}, *image, 16));
    CHECK(require_ok(image->read<cl_uchar>(queue)) == std::vector<cl_uchar>(20 * 12 * 4));
    CHECK(check.finish_and_read_output() == "CLX_CHECK: 2 launches of 1 kernel; 0 errors, 1 warning\n");
}

TEST_CASE("warning: a linear sampler with both integer and float coordinates") {
    test::scoped_session check;
    const auto image = clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {2, 2}, std::vector<float>(16));
    SKIP_IF_UNSUPPORTED(image);
    auto k = test::create_kernel(R"(constant sampler_t smooth = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;
        kernel void k(read_only image2d_t in, global float4* out, int is_exact) {
            *out = is_exact ? read_imagef(in, smooth, (int2)(0, 0)) : read_imagef(in, smooth, (float2)(1, 1)); })",
                                 "k");
    require_ok(k.launch(test::create_queue(), 1, *image, solver_fixture::create_uninitialized<cl_float4>(1), 0));
    expect_output(check.read_output(), 1, {"CLX_CHECK warning", "the sampler 'smooth'", "[sampler]"});
}

TEST_CASE("warning: a varying result of a kernel without atomics") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "a simulator is deterministic");
    test::scoped_session check;
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        kernel void racy(global uint* n, local uint* stale) { n[0] += ++stale[get_local_id(0)]; }
        kernel void ticket(global uint* n, global uint* out) { out[atomic_inc(n)] = get_global_id(0); })");
    constexpr std::size_t count = 1U << 14U;
    require_ok(require_ok(clx::kernel::create(program, "ticket"))
                   .launch(queue, count, test::create_buffer<cl_uint>({0}),
                           solver_fixture::create_uninitialized<cl_uint>(count)));
    CHECK(check.read_output() == "");
    auto racy = require_ok(clx::kernel::create(program, "racy"));
    std::set<cl_uint> results;
    std::string output;
    for (int i = 0; i < 20 && output.empty(); ++i) {
        const auto total = test::create_buffer<cl_uint>({0});
        require_ok(racy.launch(queue, clx::ndrange(count).local(16), total, clx::local<cl_uint>(16)));
        results.insert(require_ok(total.read_one(queue, 0)));
        output = check.read_output();
    }
    SKIP_UNLESS(!output.empty() || results.size() > 10, "the result rarely varies on this device");
    expect_output(output, 1,
                  {"kernel 'racy' has no atomics", "argument 0 'n'", "CLX_CHECK=deep", "[nondeterministic]"});
}

TEST_CASE("summary: side effects in inactive code do not prevent a check") {
    test::scoped_session check;
    const clx::queue queue = test::create_queue();
    constexpr const char* source = R"(#if VERBOSE
        #define LOG(value) if (value < 0) printf("%d", value)
        #else
        #define LOG(value)
        #endif
        #define DECLARE(T) typedef struct { T x; } boxed
        DECLARE(int);
        kernel void k(global int* p) { LOG(*p); *p += 1; })";
    require_ok(
        test::create_kernel(source, "k", "-DVERBOSE=0 -cl-std=CL1.2").launch(queue, 1, test::create_buffer<int>({0})));
    require_ok(
        test::create_kernel(source, "k", "-DVERBOSE=1 -cl-std=CL1.2").launch(queue, 1, test::create_buffer<int>({0})));
    expect_output(check.finish_and_read_output(), 2, {"kernel 'k', in 1 of 2 launches", "it calls printf"});
}

TEST_CASE("warning: conditional initialization of local and private variables") {
    test::scoped_session check;
    const clx::queue queue = test::create_queue();
    auto k = test::create_kernel(R"(kernel void k(local int* unused, global int* p, int use) {
        local int first, total;
        int own;
        if (get_local_id(0) == 0) total = 7;
        if (use) own = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        p[0] = total;
        p[1] = own; })",
                                 "k");
    require_ok(k.launch(queue, 1, clx::local<int>(1), test::create_buffer<int>({0, 0}), 1));
    expect_output(check.read_output(), 1, {"variable 'own'"});
}

TEST_CASE("warning: image function and format mismatch") {
    test::scoped_session check;
    const auto image =
        clx::image2d::create(test::get_context(), {CL_RGBA, CL_UNORM_INT8}, {2, 2}, std::vector<cl_uchar>(16));
    SKIP_IF_UNSUPPORTED(image);
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        constant sampler_t nearest = CLK_FILTER_NEAREST;
        kernel void sum(read_only image2d_t in, global uint4* out, int use) {
            *out = use ? read_imageui(in, nearest, (int2)(0, 0)) : (uint4)get_image_width(in);
        }
        kernel void either(read_only image2d_t in, global float4* out, int is_integer) {
            *out = is_integer ? convert_float4(read_imageui(in, nearest, (int2)(0, 0))) : read_imagef(in, nearest, (int2)(0, 0));
        })");
    require_ok(require_ok(clx::kernel::create(program, "either"))
                   .launch(queue, 1, *image, solver_fixture::create_uninitialized(4), 0));
    require_ok(require_ok(clx::kernel::create(program, "sum"))
                   .launch(queue, 1, *image, solver_fixture::create_uninitialized<cl_uint4>(1), 0));
    expect_output(check.read_output(), 1,
                  {"kernel 'sum' calls read_imageui", "'in'", "CL_UNORM_INT8", "read_imagef [image-format]"});
}

TEST_CASE("summary: one line per kernel with skipped checks") {
    test::scoped_session check;
    const solver_fixture fixture;
    const clx::program program = test::build_program(R"(
        kernel void report(global float* y) { if (y[0] < 0) printf("%f\n", y[0]); }
        kernel void quiet(global float* y) { y[0] += 1; })");
    auto report = require_ok(clx::kernel::create(program, "report"));
    auto quiet = require_ok(clx::kernel::create(program, "quiet"));
    auto copy = fixture.create_kernel("copy");
    for (int i = 0; i < 5; ++i) {
        static_cast<void>(copy.get());
        require_ok(report.launch(fixture.queue, 1, fixture.y));
        require_ok(quiet.launch(fixture.queue, 1, fixture.y));
        require_ok(copy.launch(fixture.queue, 1, fixture.y, fixture.x));
    }
    expect_check_error(copy.launch(fixture.queue, n + 1, fixture.y, fixture.x), {"1 element past the end"});
    CHECK(require_ok(fixture.x.read_one(fixture.queue, 0)) == 6.0F);
    expect_output(check.finish_and_read_output(), 3,
                  {"\nCLX_CHECK: 16 launches of 3 kernels; 1 error, 0 warnings\n",
                   "\n  kernel 'report': its reads were not checked, because it calls printf at <string>:2\n"});
}

TEST_CASE("ignore: global and per-kernel kinds") {
    test::scoped_session check("flat-launch, unwritten:axpby");
    const solver_fixture fixture;
    require_ok(fixture.create_kernel("rows").launch(fixture.queue, 24, fixture.y, 8U));
    require_ok(fixture.create_kernel("axpby").launch(fixture.queue, n, factors{1, 1}, fixture.x,
                                                     fixture.create_uninitialized()));
    CHECK(check.read_output() == "");
    expect_check_error(fixture.create_kernel("wide").launch(fixture.queue, 1, fixture.create_uninitialized()),
                       {"[unwritten]"});
    expect_check_error(fixture.create_kernel("axpby").launch(fixture.queue, n + 1, factors{1, 1}, fixture.x, fixture.y),
                       {"[write-outside]"});
}

TEST_CASE("ignore: unknown kind lists the valid kinds") {
    const test::scoped_session check("unwritten,overrun:k");
    test::expect_error(clx::queue::create(test::get_context()), CL_INVALID_VALUE,
                       {"CLX_CHECK_IGNORE", "'overrun'", "write-outside, read-outside", "partly-written"});
}

} // namespace checked::report
