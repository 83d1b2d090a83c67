// Each error that CLX_CHECK detects, with its message.
#include "solver_fixture.hpp"

#include <clx/extras/command_buffer.hpp>

#include <atomic>

namespace checked::errors {

TEST_CASE("check: out-of-bounds write") {
    const solver_fixture fixture;
    auto axpby = fixture.create_kernel("axpby");
    auto assign = fixture.create_kernel("assign");
    const auto longer = test::create_buffer(std::vector<float>(256, 1));
    expect_check_error(axpby.launch(fixture.queue, 256, factors{1, 1}, longer, fixture.y),
                       {"kernel 'axpby' wrote 56 elements past the end of argument 2 'y' (200 floats)"});
    expect_check_error(fixture.spmv(fixture.queue, n + 3),
                       {"kernel 'spmv' wrote 3 elements past the end of argument 4 'y'"});
    expect_check_error(assign.launch(fixture.queue, 4, fixture.y, -2, 1U, 0.0F),
                       {"2 elements before the start of argument 0 'y'"});
    expect_check_error(assign.launch(fixture.queue, 1, fixture.y, 200 + 16383, 1U, 0.0F),
                       {"at least 16384 elements past", "redzone"});
    expect_check_error(assign.launch(fixture.queue, 1, require_ok(fixture.x.slice(0, 64)), 64, 1U, 0.0F),
                       {"1 element past", "(64 floats)"});
    // None of these has taken effect.
    CHECK(require_ok(fixture.y.read(fixture.queue)) == std::vector<float>(n, 1));
    CHECK(require_ok(fixture.x.read(fixture.queue)) == test::iota<float>(n, 1));
}

TEST_CASE("check: out-of-bounds write of any value, with bound arguments") {
    const solver_fixture fixture;
    auto poke = fixture.create_kernel("poke");
    const auto bytes = test::create_buffer(std::vector<cl_uchar>(13));
    for (const int value : {0, 91, 255}) {
        expect_check_error(poke.launch(fixture.queue, 1, bytes, 13, static_cast<cl_uchar>(value)),
                           {"1 element past the end", "13 uchars"});
        expect_check_error(poke.launch(fixture.queue, 1, bytes, -70, static_cast<cl_uchar>(value)),
                           {"70 elements before"});
    }
    require_ok(poke.set_arg(0, bytes));
    require_ok(poke.set_arg(1, 14));
    require_ok(poke.set_arg(2, cl_uchar{7}));
    expect_check_error(poke.launch(fixture.queue, 1), {"2 elements past"});
    require_ok(poke.set_arg(1, 12));
    require_ok(poke.launch(fixture.queue, 1));
    CHECK(require_ok(bytes.read(fixture.queue)).back() == 7);
}

TEST_CASE("check: out-of-bounds write to each of many buffers") {
    const clx::queue queue = test::create_queue();
    auto poke = test::create_kernel(R"(
        kernel void poke(global int* a, global int* b, global int* c, global int* d, global int* e, global int* f,
                         int which, int index) {
            (which == 0 ? a : which == 1 ? b : which == 2 ? c : which == 3 ? d : which == 4 ? e : f)[index] = 1;
        })",
                                    "poke");
    std::vector<clx::buffer<int>> buffers(6);
    for (std::size_t i = 0; i < buffers.size(); ++i) buffers[i] = test::create_buffer(std::vector<int>(3 + (50 * i)));
    const auto launch = [&](int which, int index) {
        return poke.launch(queue, 1, buffers[0], buffers[1], buffers[2], buffers[3], buffers[4], buffers[5], which,
                           index);
    };
    for (int which = 1; which < 6; ++which)
        expect_check_error(launch(which, 4 + (50 * which)),
                           {"2 elements past the end of argument " + std::to_string(which)});
    require_ok(launch(5, 252));
}

TEST_CASE("check: a large buffer of an odd size is copied completely") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "the simulator is too slow, and copies with a command");
    const clx::queue queue = test::create_queue();
    // A kernel that calls printf runs once, and its shadow buffer is copied back.
    auto poke = test::create_kernel("kernel void poke(global uchar* bytes) { printf(\"\"); ++bytes[0]; }", "poke");
    std::vector<cl_uchar> expected((std::size_t{4} << 20U) + 77);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<cl_uchar>(1 + (i % 251));
    const auto bytes = test::create_buffer(expected);
    require_ok(poke.launch(queue, 1, bytes));
    ++expected[0];
    CHECK((require_ok(bytes.read(queue)) == expected));
}

TEST_CASE("check: out-of-bounds write far beyond the redzone") {
    SKIP_UNLESS(require_ok(test::get_device().info<CL_DEVICE_TYPE>()) == CL_DEVICE_TYPE_CPU,
                "only a CPU device gets padding, and another may fault");
    SKIP_UNLESS(sizeof(void*) == 8, "a 32-bit process gets no padding");
    const solver_fixture fixture;
    constexpr std::size_t count = 2'000'000;
    expect_check_error(
        fixture.create_kernel("assign").launch(fixture.queue, count, fixture.y, 0, 1U, 0.0F),
        {"kernel 'assign' wrote at least 16384 elements past the end of argument 0 'y'", "[write-outside]"});
}

TEST_CASE("check: out-of-bounds access to a local argument") {
    const clx::queue queue = test::create_queue();
    auto shift = test::create_kernel(R"(
        kernel void shift(local uchar* flags, global float* x, local float* const restrict tile, int to, int from) {
            local float scale;
            const int i = get_local_id(0);
            if (i == 0) scale = 2;
            flags[i] = i != 0;
            tile[i + to] = x[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (!flags[i]) return;
            x[get_global_id(0)] = scale * tile[i + from];
        })",
                                     "shift");
    const auto x = test::create_buffer(std::vector<float>(32, 1));
    const auto launch = [&](std::size_t flag_count, int to, int from) {
        return shift.launch(queue, clx::ndrange(32).local(16), clx::local<cl_uchar>(flag_count), x,
                            clx::local<float>(16), to, from);
    };
    expect_check_error(
        launch(16, 40, 40),
        {"kernel 'shift' wrote 40 elements past the end of local argument 2 'tile' (16 floats) [write-outside]"});
    expect_check_error(launch(16, -1, -1), {"1 element before the start of local argument 2 'tile'"});
    expect_check_error(launch(13, 0, 0), {"3 elements past the end of local argument 0 'flags'"});
    expect_check_error(launch(16, 0, 1), {"out-of-bounds read of local argument 2 'tile'", "[read-outside]"});
    require_ok(launch(16, 0, -1));
    CHECK(require_ok(x.read_one(queue, 16)) == 1.0F);
    CHECK(require_ok(x.read_one(queue, 17)) == 2.0F);
}

TEST_CASE("check: local redzones tolerate a return before a barrier") {
    SKIP_UNLESS(test::is_driver("NVIDIA"), "the kernel is undefined, and only NVIDIA is known to run it as intended");
    const clx::queue queue = test::create_queue();
    auto guarded = test::create_kernel(R"(
        kernel void guarded(global int* x, local int* tile, int count, int shift) {
            if (get_global_id(0) >= count) return;
            tile[get_local_id(0) + shift] = x[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[get_global_id(0)] = tile[shift] + 1;
        })",
                                       "guarded");
    const auto x = test::create_buffer(std::vector<int>(1000, 1));
    const auto range = clx::ndrange(1024).local(128);
    expect_check_error(guarded.launch(queue, range, x, clx::local<int>(128), 1000, 1), {"'tile'", "[write-outside]"});
    require_ok(guarded.launch(queue, range, x, clx::local<int>(128), 1000, 0));
    CHECK(require_ok(x.read_one(queue, 999)) == 2);
}

TEST_CASE("check: uninitialized input that is only compared") {
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        #define ALIVE 200
        kernel void one(global const int* in, global int* out, int key) { *out = *in == 1; }
        kernel void macro(global uchar* in, global int* out, int key) { *out = *in == ALIVE; }
        kernel void literal(global const float* in, global int* out, int key) { *out = *in == 12.0f; }
        kernel void argument(global const int* in, global int* out, int key) { *out = *in == key; }
        kernel void disabled(global const int* in, global int* out, int key) { *out = key < 0 ? *in : 5; })");
    const auto out = test::create_buffer<int>({0});
    const auto launch = [&]<class T>(const char* name, T /*element*/) {
        return require_ok(clx::kernel::create(program, name))
            .launch(queue, 1, solver_fixture::create_uninitialized<T>(1), out, 77);
    };
    for (const auto& result :
         {launch("one", 0), launch("macro", cl_uchar{}), launch("literal", 0.0F), launch("argument", 0)})
        expect_check_error(result, {"uninitialized memory in argument 0 'in'", "[unwritten]"});
    require_ok(launch("disabled", 0));
}

TEST_CASE("check: invalid reads in a kernel that writes an image") {
    const auto create_image = [] { return clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {4, 4}); };
    const auto first = create_image();
    SKIP_IF_UNSUPPORTED(first);
    const auto second = require_ok(create_image());
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        kernel void paint(global const float* gray, write_only image2d_t out) {
            const int2 p = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, p, (float4)(gray[4 * p.y + p.x]));
        }
        kernel void brighten(read_only image2d_t in, write_only image2d_t out) {
            const int2 p = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, p, 2 * read_imagef(in, p));
        })");
    auto paint = require_ok(clx::kernel::create(program, "paint"));
    auto brighten = require_ok(clx::kernel::create(program, "brighten"));
    const auto gray = test::create_buffer(std::vector<float>(14, 3));
    expect_check_error(paint.launch(queue, {4, 4}, gray, require_ok(create_image())),
                       {"read 2 elements past the end of argument 0 'gray'", "[read-outside]"});
    require_ok(paint.launch(queue, {4, 3}, gray, *first));
    require_ok(brighten.launch(queue, {4, 3}, *first, second));
    expect_check_error(brighten.launch(queue, {4, 4}, *first, second),
                       {"an uninitialized range of argument 0 'in' (16 pixels) [unwritten]"});
    CHECK(require_ok(second.read<float>(queue)).front() == 6.0F);
}

TEST_CASE("check: normalized or linear sampler with integer coordinates") {
    const auto image = clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {2, 2}, std::vector<float>(16));
    SKIP_IF_UNSUPPORTED(image);
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        float4 fetch(read_only image2d_t in, int2 p) { return read_imagef(in, smooth, p + 1); }
        kernel void declared(read_only image2d_t in, global float4* out) { *out = fetch(in, 0); }
        kernel void valid(read_only image2d_t in, global float4* out) {
            const int2 p = (int2)(0, 1);
            *out = read_imagef(in, smooth, convert_float2(p)) + read_imagef(in, smooth, p.x * (float2)(1, 1));
        #if 0
            *out = read_imagef(in, smooth, p);
        #endif
        })");
    const auto out = solver_fixture::create_uninitialized<cl_float4>(1);
    // Rusticl's compiler aborts on a program with both a sampler constant and a sampler parameter.
    auto passed =
        test::create_kernel(R"(kernel void passed(read_only image2d_t in, sampler_t lookup, global float4* out) {
        *out = read_imagef(in, lookup, (int2)(0, 1)); })",
                            "passed");
    const auto launch_with = [&](bool is_normalized) {
        return passed.launch(queue, 1, *image,
                             require_ok(clx::sampler::create(test::get_context(), is_normalized,
                                                             CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST)),
                             out);
    };
    expect_check_error(launch_with(true), {"kernel 'passed' calls read_imagef with integer coordinates and the sampler "
                                           "argument 1 'lookup', which has normalized coordinates;",
                                           "[sampler]"});
    require_ok(launch_with(false));
    expect_check_error(require_ok(clx::kernel::create(program, "declared")).launch(queue, 1, *image, out),
                       {"the sampler 'smooth', which has linear filtering;", "[sampler]"});
    require_ok(require_ok(clx::kernel::create(program, "valid")).launch(queue, 1, *image, out));
}

TEST_CASE("check: a linear sampler that is passed to a function") {
    SKIP_UNLESS(!test::is_driver("rusticl"), "Rusticl's compiler aborts on a function with a sampler parameter");
    const auto image = clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {2, 2}, std::vector<float>(16));
    SKIP_IF_UNSUPPORTED(image);
    auto k = test::create_kernel(R"(
        float4 fetch(read_only image2d_t in, sampler_t s) { int2 a = 0, b = 1; return read_imagef(in, s, b); }
        kernel void k(read_only image2d_t in, global float4* out) {
            const sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
            *out = fetch(in, smooth);
        })",
                                 "k");
    expect_check_error(k.launch(test::create_queue(), 1, *image, solver_fixture::create_uninitialized<cl_float4>(1)),
                       {"the sampler 'smooth', which has linear filtering;", "[sampler]"});
}

TEST_CASE("check: data race with one of many unordered launches") {
    const solver_fixture fixture;
    const clx::queue other = test::create_queue();
    auto assign = fixture.create_kernel("assign");
    for (int row = 0; row < 20; ++row)
        require_ok(assign.launch(row % 2 == 0 ? fixture.queue : other, 8, fixture.y, 8 * row, 1U, 2.0F));
    const std::string line = "diagnostics_test.cpp:" + std::to_string(__LINE__ + 1);
    require_ok(fixture.y.fill(fixture.queue, 3.0F, 190, 2));
    auto peek =
        test::create_kernel("kernel void peek(global const float* y, global float* out) { *out = y[191]; }", "peek");
    expect_check_error(peek.launch(other, 1, fixture.y, fixture.x),
                       {"kernel 'peek'", "and fill (" + line, "[unordered]"});
}

TEST_CASE("check: out-of-bounds atomic write") {
    const solver_fixture fixture;
    const auto counts = test::create_buffer(std::vector<cl_uint>(4));
    expect_check_error(
        fixture.create_kernel("count").launch(fixture.queue, 3, test::create_buffer<cl_uint>({0, 5, 1}), counts),
        {"2 elements past the end of argument 1 'counts'"});
    CHECK(require_ok(counts.read(fixture.queue)) == std::vector<cl_uint>(4));
}

TEST_CASE("check: out-of-bounds write after raw handle access") {
    const solver_fixture fixture;
    const auto counts = test::create_buffer(std::vector<cl_uint>(4));
    static_cast<void>(counts.get());
    expect_check_error(
        fixture.create_kernel("count").launch(fixture.queue, 1, test::create_buffer<cl_uint>({5}), counts),
        {"2 elements past"});
    auto once = test::create_kernel(R"(kernel void k(global uint* a, int i) { if (a[i]++ == 999) printf("!"); })", "k");
    expect_check_error(once.launch(fixture.queue, 1, counts, 4), {"1 element past"});
    require_ok(once.launch(fixture.queue, 1, counts, 3));
    CHECK(require_ok(counts.read(fixture.queue)) == std::vector<cl_uint>{0, 0, 0, 1});
}

TEST_CASE("check: invalid reads in kernels with atomics, volatile or ##") {
    const solver_fixture fixture;
    const clx::program program = test::build_program(R"(
        #define COPY(type) kernel void copy_##type(global type* p, global type* r) { *r = p[get_global_id(0) + 1] + one[(int)*p & 1]; }
        constant int one[] = {1, 1};
        kernel void below(global const float* x, global uint* n) { if (x[get_global_id(0)] < 1000) atomic_inc(n); }
        kernel void histogram(global const uint* in, uint n, global uint* counts) {
            for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(counts + in[i]);
        }
        kernel void twice(volatile global float* y) { y[get_global_id(0)] *= 2; }
        COPY(float))");
    const auto create_kernel = [&](const char* name) { return require_ok(clx::kernel::create(program, name)); };
    expect_check_error(
        create_kernel("below").launch(fixture.queue, n + 24, fixture.x, test::create_buffer<cl_uint>({0})),
        {"read 24 elements past the end of argument 0 'x'", "[read-outside]"});
    expect_check_error(create_kernel("histogram")
                           .launch(fixture.queue, 2, test::create_buffer<cl_uint>({0, 3, 3}), 3U,
                                   fixture.create_uninitialized<cl_uint>(4)),
                       {"argument 2 'counts' (4 uints) [unwritten]"});
    expect_check_error(create_kernel("twice").launch(fixture.queue, n, fixture.create_uninitialized()),
                       {"[unwritten]"});
    expect_check_error(create_kernel("copy_float").launch(fixture.queue, 1, test::create_buffer<float>({1}), fixture.y),
                       {"read 1 element past"});
}

TEST_CASE("check: two uninitialized buffers do not cancel out") {
    const solver_fixture fixture;
    const clx::program program = test::build_program(R"(
        kernel void span(global const uint* start, global const uint* end, global uint* n) { *n = *end - *start; }
        kernel void before(global const uint* start, global const uint* end, global uint* n) { *n = *end < *start; })");
    for (const char* const name : {"span", "before"})
        expect_check_error(require_ok(clx::kernel::create(program, name))
                               .launch(fixture.queue, 1, fixture.create_uninitialized<cl_uint>(),
                                       fixture.create_uninitialized<cl_uint>(), test::create_buffer<cl_uint>({0})),
                           {"memory in argument", "[unwritten]"});
}

TEST_CASE("check: out-of-bounds read") {
    solver_fixture fixture;
    fixture.host_columns[17] = 204;
    expect_check_error(fixture.spmv(fixture.queue),
                       {"kernel 'spmv'", "out-of-bounds read 5 elements past the end of argument 3 'x' (200 floats)"});
    fixture.host_columns[17] = ~0U;
    expect_check_error(fixture.spmv(fixture.queue), {"read 1 element before the start of argument 3 'x'"});
    expect_check_error(
        fixture.create_kernel("copy").launch(fixture.queue, n, require_ok(fixture.x.slice(0, n - 1)), fixture.y),
        {"read 1 element past the end of argument 0 'x'"});
}

TEST_CASE("check: uninitialized read") {
    const solver_fixture fixture;
    auto axpby = fixture.create_kernel("axpby");
    expect_check_error(axpby.launch(fixture.queue, n, factors{1, 0}, fixture.x, fixture.create_uninitialized()),
                       {"depends on uninitialized memory in argument 2 'y' (200 floats) [unwritten]"});
    const auto half = fixture.create_uninitialized();
    require_ok(fixture.create_kernel("assign").launch(fixture.queue, n / 2, half, 0, 2U, 1.0F));
    expect_check_error(axpby.launch(fixture.queue, n, factors{2, 1}, half, fixture.y),
                       {"an uninitialized range of argument 1 'x'", "[unwritten]"});
    // Copies propagate the uninitialized state.
    const auto second = fixture.create_uninitialized();
    const auto third = fixture.create_uninitialized();
    require_ok(fixture.create_uninitialized().copy_to(fixture.queue, second));
    require_ok(fixture.create_kernel("copy").launch(fixture.queue, n, second, third));
    expect_check_error(third.read(fixture.queue), {"read of an uninitialized buffer [unwritten]"});
    expect_check_error(third.map(fixture.queue, CL_MAP_READ), {": map ", "[unwritten]"});
    expect_check_error(axpby.launch(fixture.queue, n, factors{2, 1}, third, fixture.y),
                       {"memory in argument 1 'x'", "[unwritten]"});
}

TEST_CASE("check: access flag violations") {
    const solver_fixture fixture;
    auto axpby = fixture.create_kernel("axpby");
    const auto read_only =
        require_ok(clx::buffer<float>::create(test::get_context(), std::vector<float>(n), CL_MEM_READ_ONLY));
    const auto write_only =
        require_ok(clx::buffer<float>::create(test::get_context(), std::vector<float>(n), CL_MEM_WRITE_ONLY));
    expect_check_error(axpby.launch(fixture.queue, n, factors{1, 1}, fixture.x, read_only),
                       {"wrote argument 2 'y'", "CL_MEM_READ_ONLY"});
    expect_check_error(axpby.launch(fixture.queue, n, factors{1, 1}, fixture.x, write_only),
                       {"argument 2 'y'", "CL_MEM_WRITE_ONLY"});
    expect_check_error(fixture.create_kernel("copy").launch(fixture.queue, n, write_only, fixture.y),
                       {"argument 0 'x'", "CL_MEM_WRITE_ONLY"});
}

TEST_CASE("check: data race between queues") {
    const solver_fixture fixture;
    const clx::queue other = test::create_queue();
    auto axpby = fixture.create_kernel("axpby");
    const std::string line = "diagnostics_test.cpp:" + std::to_string(__LINE__ + 1);
    require_ok(axpby.launch(fixture.queue, n, factors{1, 1}, fixture.x, fixture.y));
    // The diagnostic does not depend on whether the kernel has already completed.
    expect_check_error(fixture.y.read(other), {"data race: read (diagnostics_test.cpp:",
                                               ") and write by kernel 'axpby' (" + line +
                                                   ") are on different queues with no event dependency [unordered]"});
    expect_check_error(fixture.x.fill(other, 0.0F), {": fill (", line, "[unordered]"});
    expect_check_error(fixture.create_kernel("copy").launch(other, n, fixture.y, fixture.create_uninitialized()),
                       {"access to argument 0 'x' by kernel 'copy'", line, "[unordered]"});
    expect_check_error(fixture.create_kernel("assign").launch(other, 1, fixture.y, 7, 1U, 0.0F),
                       {"kernel 'assign'", line});
    expect_check_error(fixture.create_kernel("assign").launch(other, n, fixture.x, 0, 1U, -1.0F),
                       {"write to argument 0 'y' by kernel 'assign'", line});
    // The first element is written with the value that it has.
    expect_check_error(fixture.create_kernel("assign").launch(other, n, fixture.x, 0, 1U, 1.0F),
                       {"write to argument 0 'y' by kernel 'assign'", line});
    require_ok(fixture.queue.finish());

    require_ok(fixture.x.fill(other, 5.0F, 64, 3));
    expect_check_error(axpby.launch(fixture.queue, n, factors{1, 1}, fixture.x, fixture.y),
                       {"access to argument 1 'x'", "and fill (", "[unordered]"});
}

TEST_CASE("check: data race on an out-of-order queue") {
    SKIP_UNLESS(test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                "the device has no out-of-order queue");
    const solver_fixture fixture;
    const clx::queue queue = test::create_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    clx::event marked;
    require_ok(fixture.x.fill(queue, 1.0F));
    require_ok(clx::marker(queue.signal(marked)));
    expect_check_error(fixture.spmv(queue), {"fill (", "[unordered]", "out-of-order"});
    require_ok(fixture.spmv(queue.after(marked)));
    expect_check_error(fixture.y.read(queue), {"kernel 'spmv'", "[unordered]"});
    require_ok(clx::barrier(queue));
    CHECK(require_ok(fixture.y.read(queue)).back() == 1.0F);
}

TEST_CASE("check: access to memory mapped through another wrapper") {
    const solver_fixture fixture;
    const auto x = require_ok(clx::buffer<float>::retain(fixture.x.get()));
    const auto y = require_ok(clx::buffer<float>::retain(fixture.y.get()));
    auto axpby = fixture.create_kernel("axpby");
    {
        const auto view = require_ok(x.map(fixture.queue, CL_MAP_WRITE, 10, 5));
        expect_check_error(axpby.launch(fixture.queue, n, factors{1, 1}, fixture.x, fixture.y),
                           {"argument 1 'x', which is mapped for writing at"});
        expect_check_error(fixture.x.copy_to(fixture.queue, fixture.y), {": copy ", "[mapped]"});
    }
    const auto view = require_ok(y.map(fixture.queue, CL_MAP_READ));
    expect_check_error(axpby.launch(fixture.queue, n, factors{1, 1}, fixture.x, fixture.y),
                       {"writes argument 2 'y', which is mapped for reading"});
    expect_check_error(fixture.y.fill(fixture.queue, 0.0F), {": fill ", "[mapped]"});
}

TEST_CASE("check: concurrent set_arg on one kernel") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    const solver_fixture fixture;
    auto assign = fixture.create_kernel("assign");
    std::atomic<bool> is_detected = false;
    const auto operation = [&] {
        for (int i = 0; i < 10'000'000 && !is_detected; ++i) {
            const clx::result<void> result = assign.set_arg(1, i);
            if (result) continue;
            expect_check_error(result, {"kernel 'assign'", "[shared-kernel]"});
            is_detected = true;
        }
    };
    std::thread other(operation);
    operation();
    other.join();
    CHECK(is_detected);
}

TEST_CASE("check: profiling query without a device timer") {
    const clx::queue queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::event done;
    require_ok(solver_fixture::create_uninitialized().fill(queue.signal(done), 1.0F));
    if (require_ok(test::get_device().info<CL_DEVICE_PROFILING_TIMER_RESOLUTION>()) != 0) {
        CHECK(done.duration_ns().has_value());
        return;
    }
    expect_check_error(done.info<CL_PROFILING_COMMAND_END>(), {"CL_DEVICE_PROFILING_TIMER_RESOLUTION"});
}

TEST_CASE("check: command buffer replay reports the recording call site") {
    const solver_fixture fixture;
    auto assign = fixture.create_kernel("assign");
    const std::uint_least32_t line = __LINE__ + 2;
    const auto steps = require_ok(clx::command_buffer::record(fixture.queue, [&](clx::submission target) {
        return assign.launch(target.queue(), n + 1, fixture.y, 0, 1U, 0.0F);
    }));
    expect_check_error(steps.launch(fixture.queue),
                       {"1 element past the end", "diagnostics_test.cpp:" + std::to_string(line)});
}

} // namespace checked::errors
