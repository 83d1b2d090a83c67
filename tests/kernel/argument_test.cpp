#include "device.hpp"

#include <array>
#include <cstddef>

namespace argument_test {

inline constexpr cl_int invalid_value = CL_INVALID_ARG_VALUE;

struct pair {
    float a, b;
};
enum class mode : cl_int { first = 1 };

template <class T>
clx::buffer<T> create_buffer() {
    return test::create_buffer(std::vector<T>(16));
}

static_assert(clx::kernel_argument<cl_float4> && clx::kernel_argument<pair> && clx::kernel_argument<std::nullptr_t>);
static_assert(!clx::kernel_argument<float*> && !clx::kernel_argument<bool> && !clx::kernel_argument<std::string>);
static_assert(!clx::kernel_argument<std::span<float>> && clx::kernel_argument<cl_mem> &&
              !clx::kernel_argument<cl_event>);

TEST_CASE("argument: errors name the argument and leave the kernel usable") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel =
        test::create_kernel("kernel void axpy(global const float* x, global float* y, float a, int n) {"
                            "    int i = get_global_id(0); if (i < n) y[i] += a * x[i]; }",
                            "axpy");
    const auto x = test::create_buffer<float>({1, 2});
    const auto y = test::create_buffer<float>({0, 0});
    const auto ints = create_buffer<int>();
    const clx::context other_context = test::require_ok(clx::context::create(test::get_device()));
    const auto other_context_buffer = test::require_ok(clx::buffer<float>::create(other_context, 2));
    CHECK(kernel.is_checked());
    // The second iteration follows a valid launch, which enables the fast path.
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(kernel.launch(queue, 2, x, y, 2, 2), invalid_value,
                           {"kernel 'axpy', argument 2 'a' is 'float' but got int"});
        test::expect_error(kernel.launch(queue, 2, x, y, 2.0, 2), invalid_value, {"but got double", "cl_float"});
        test::expect_error(kernel.launch(queue, 2, x, ints, 2.0F, 2), invalid_value,
                           {"argument 1 'y'", "'global float*'", "buffer<int>"});
        test::expect_error(kernel.launch(queue, 2, x, y, 2.0F, 2.0), invalid_value,
                           {"'n'", "'int'", "got double", "8 bytes, not 4"});
        test::expect_error(kernel.launch(queue, 2, cl_long{1}, y, 2.0F, 2), invalid_value,
                           {"'x'", "got long", "clx::buffer"});
        test::expect_error(kernel.launch(queue, 2, x, y, x, 2), invalid_value, {"'a'", "'float'", "buffer<float>"});
        test::expect_error(kernel.launch(queue, 2, x, y, 2.0F), CL_INVALID_KERNEL_ARGS,
                           {"takes 4 arguments", "int n) but got 3"});
        test::expect_error(kernel.launch(queue, 2, x, y, 2.0F, 2, 2), CL_INVALID_KERNEL_ARGS, {"but got 5"});
        test::expect_error(kernel.launch(queue, 2), CL_INVALID_KERNEL_ARGS,
                           {"got none", "set_arg has not set argument 0", "does not see clSetKernelArg"});
        test::expect_error(kernel.launch(queue, 2, x, clx::buffer<float>(), 2.0F, 2), CL_INVALID_MEM_OBJECT,
                           {"'y'", "moved from"});
        test::expect_error(kernel.launch(queue, 2, other_context_buffer, y, 2.0F, 2), CL_INVALID_CONTEXT,
                           {"'x'", "another context"});
        test::expect_error(kernel.launch(clx::queue(), 2, x, y, 2.0F, 2), CL_INVALID_COMMAND_QUEUE, {"queue is empty"});
        test::expect_error(kernel.launch(test::require_ok(clx::queue::create(other_context)), 2, x, y, 2.0F, 2),
                           CL_INVALID_CONTEXT, {"kernel"});
        test::require_ok(kernel.launch(queue, 2, x, y, 2.0F, 2));
    }
    CHECK(test::require_ok(y.read(queue)) == std::vector<float>{4, 8});
    const auto launch_result = kernel.launch(queue.after(clx::event()), 2, x);
    CHECK(launch_result.error().where().line() == __LINE__ - 1);
}

TEST_CASE("argument: values match by type, and integers by range") {
    clx::kernel kernel = test::create_kernel(
        "kernel void k(unsigned int a, signed char b, float3 c, long d, uchar16 e, unsigned short f) {}", "k");
    CHECK(kernel.is_checked());
    CHECK(kernel.set_arg(0, 1).has_value());
    CHECK(kernel.set_arg(0, mode::first).has_value());
    CHECK(kernel.set_arg(1, 'x').has_value());
    CHECK(kernel.set_arg(2, cl_float4{}).has_value());
    CHECK(kernel.set_arg(3, 1ULL).has_value());
    CHECK(kernel.set_arg(4, cl_char16{}).has_value());
    CHECK(kernel.set_arg(5, cl_short{}).has_value());
    test::expect_error(kernel.set_arg(0, 1.0F), invalid_value, {"got float"});
    test::expect_error(kernel.set_arg(1, 128), invalid_value, {"128", "for char"});
    test::expect_error(kernel.set_arg(2, cl_int4{}), invalid_value, {"'float3'", "got int4", "cl_float4"});
    test::expect_error(kernel.set_arg(2, cl_float2{}), invalid_value, {"got float2"});
    test::expect_error(kernel.set_arg(3, pair{}), invalid_value, {"struct of 8 bytes"});
    test::expect_error(kernel.set_arg(3, nullptr), invalid_value, {"got nullptr"});
    test::expect_error(kernel.set_arg((SIZE_MAX / 2) + 1, 1), CL_INVALID_ARG_INDEX);
    test::expect_error(kernel.set_arg(6, 1), CL_INVALID_ARG_INDEX, {"takes 6 arguments", "no argument 6"});
}

TEST_CASE("argument: pointers match by their scalar type") {
    clx::kernel kernel =
        test::create_kernel("kernel void k(global float4* a, constant float* b, global float3* c, global half* d,"
                            "              local int* e) {}",
                            "k");
    CHECK(kernel.set_arg(0, create_buffer<float>()).has_value());
    CHECK(kernel.set_arg(0, create_buffer<std::byte>()).has_value());
    CHECK(kernel.set_arg(0, create_buffer<std::array<pair, 2>>()).has_value());
    CHECK(kernel.set_arg(0, nullptr).has_value());
    CHECK(kernel.set_arg(1, create_buffer<cl_float8>()).has_value());
    CHECK(kernel.set_arg(1, create_buffer<pair>()).has_value());
    CHECK(kernel.set_arg(2, create_buffer<cl_float4>()).has_value());
    CHECK(kernel.set_arg(3, create_buffer<cl_half>()).has_value());
    CHECK(kernel.set_arg(4, clx::local<cl_uint>(4)).has_value());
    test::expect_error(kernel.set_arg(0, create_buffer<pair>()), invalid_value, {"buffer<struct of 8 bytes>"});
    test::expect_error(kernel.set_arg(0, create_buffer<double>()), invalid_value, {"buffer<double>"});
    test::expect_error(kernel.set_arg(1, create_buffer<char>()), invalid_value, {"constant float*"});
    test::expect_error(kernel.set_arg(1, clx::local<float>(4)), invalid_value, {"got local<float>"});
    test::expect_error(kernel.set_arg(2, create_buffer<float>()), invalid_value, {"size of 4 components"});
    test::expect_error(kernel.set_arg(2, create_buffer<std::array<float, 3>>()), invalid_value,
                       {"size of 4 components"});
    test::expect_error(kernel.set_arg(3, create_buffer<float>()), invalid_value, {"half*"});
    test::expect_error(kernel.set_arg(4, clx::local<float>(4)), invalid_value, {"local int*"});
    test::expect_error(kernel.set_arg(4, create_buffer<int>()), invalid_value, {"clx::local"});
    test::expect_error(kernel.set_arg(4, nullptr), invalid_value);
}

TEST_CASE("argument: size_t and arrays resolve to their scalar types") {
    clx::kernel kernel =
        test::create_kernel("typedef float real;"
                            "kernel void k(global size_t* a, global ptrdiff_t* b, global float (*c)[3],"
                            "              global real (*d)[2][2]) {}",
                            "k");
    CHECK(kernel.is_checked());
    const bool has_64_bits = test::require_ok(test::get_device().info<CL_DEVICE_ADDRESS_BITS>()) == 64;
    CHECK(kernel.set_arg(0, create_buffer<cl_ulong>()).has_value() == has_64_bits);
    CHECK(kernel.set_arg(0, create_buffer<cl_uint>()).has_value() != has_64_bits);
    test::expect_error(kernel.set_arg(1, create_buffer<double>()), invalid_value,
                       {has_64_bits ? "(long)" : "(int)", "as<U>()"});
    test::require_ok(kernel.set_arg(2, create_buffer<std::array<float, 3>>()));
    test::expect_error(kernel.set_arg(2, create_buffer<std::array<double, 3>>()), invalid_value,
                       {"buffer<array of double, 24 bytes>"});
    test::require_ok(kernel.set_arg(3, create_buffer<float>()));
    test::expect_error(kernel.set_arg(3, create_buffer<int>()), invalid_value, {"(float)"});
}

TEST_CASE("argument: is_read_only follows const and constant, also after saving") {
    const clx::program built = test::build_program(R"(
        typedef global const float* input;
        kernel void k(global const int* a, global int* b, constant int* c, global int* const d, const int e, input f,
                      global const int (*g)[2]) {})");
    const test::temporary_directory directory;
    test::require_ok(built.save(directory / "saved"));
    const clx::program loaded = test::require_ok(clx::program::load(test::get_context(), directory / "saved"));
    for (const clx::program* program : {&built, &loaded}) {
        const clx::kernel kernel = test::require_ok(clx::kernel::create(*program, "k"));
        std::string read_only_names;
        for (const clx::detail::parameter& declared :
             clx::detail::handle_access::get_metadata(kernel).state->parameters)
            if (declared.is_read_only) read_only_names += declared.name;
        CHECK(read_only_names == "acfg");
        CHECK(std::string(kernel.parameters()[0].type) == "global int*");
    }
}

TEST_CASE("argument: read_only and writable images must not alias") {
    const auto create_image = [](float first) {
        const std::vector<cl_float4> pixels{{{first}}, {{2}}, {{3}}, {{4}}};
        return clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {4, 1}, pixels);
    };
    const auto input = create_image(1);
    SKIP_IF_UNSUPPORTED(input);
    const clx::image2d output = test::require_ok(create_image(0));
    const clx::queue queue = test::create_queue();
    clx::kernel shift = test::create_kernel(R"(
        kernel void shift(read_only image2d_t a, write_only image2d_t out, read_only image2d_t b) {
            const int2 position = (int2)(get_global_id(0), 0);
            write_imagef(out, position + (int2)(1, 0), read_imagef(a, position) + read_imagef(b, position));
        })",
                                            "shift");
    // The second iteration follows a launch with the same types, which enables the fast path.
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(shift.launch(queue, 3, output, output, *input), invalid_value,
                           {"argument 0 'a'", "argument 1 'out'"});
        test::expect_error(shift.launch(queue, 3, *input, output, output), invalid_value,
                           {"argument 2 'b'", "two images"});
        test::require_ok(shift.launch(queue, 3, *input, output, *input));
    }
    test::require_ok(shift.set_args(*input, *input, *input));
    test::expect_error(shift.launch(queue, 3), invalid_value, {"'a'", "'out'"});
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(shift.launch(queue, 3, clx::already_set, *input, clx::already_set), invalid_value,
                           {"'a'", "'out'"});
        test::require_ok(shift.launch(queue, 3, clx::already_set, output, clx::already_set));
    }
    CHECK(test::require_ok(output.read<cl_float4>(queue))[3].s[0] == 6);
}

TEST_CASE("argument: the argument kind is checked for typedefs and void*") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(R"(
        typedef int float_bits;
        typedef struct { float a, b; } point;
        struct interval { float a, b; };
        enum mode { none, one };
        kernel void k(float_bits a, point b, global struct interval* c, global void* d, enum mode e) {
            c->a = a + b.b + e;
        })",
                                             "k");
    CHECK_FALSE(kernel.is_checked());
    const auto out = create_buffer<pair>();
    test::require_ok(kernel.launch(queue, 1, 1, pair{0, 2}, out, create_buffer<char>(), mode::first));
    CHECK(test::require_ok(out.read(queue))[0].a == 4);
    test::expect_error(kernel.set_arg(1, out), invalid_value, {"'point'"});
    test::expect_error(kernel.set_arg(2, pair{}), invalid_value, {"struct interval*"});
    test::expect_error(kernel.set_arg(3, clx::local<int>(1)), invalid_value, {"void*"});
}

TEST_CASE("argument: set_arg keeps its buffer alive until a launch with arguments") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel =
        test::create_kernel("kernel void k(global const int* in, global int* out, int add, local int* scratch) {"
                            "    scratch[0] = in[0]; out[0] = scratch[0] + add; }",
                            "k");
    const auto out = test::create_buffer<int>({0});
    test::require_ok(kernel.set_arg(0, test::create_buffer<int>({40})));
    const auto second_input = test::create_buffer<int>({-1});
    test::require_ok(kernel.set_arg(1, out));
    test::require_ok(kernel.set_arg(3, clx::local<int>(1)));
    test::expect_error(kernel.launch(queue, 1), CL_INVALID_KERNEL_ARGS, {"argument 2"});
    test::require_ok(kernel.set_arg(2, 2));
    clx::kernel copy = test::require_ok(kernel.clone());
    test::require_ok(kernel.set_arg(2, 3));
    test::expect_error(kernel.launch(queue, 1, out), CL_INVALID_KERNEL_ARGS);
    test::require_ok(kernel.launch(queue, 1));
    test::require_ok(kernel.launch(queue, 1));
    CHECK(test::require_ok(out.read(queue))[0] == 43);
    test::require_ok(copy.launch(queue, 1));
    CHECK(test::require_ok(out.read(queue))[0] == 42);

    for (int iteration = 0; iteration < 2; ++iteration) {
        test::require_ok(kernel.launch(queue, 1, second_input, out, 0, clx::local<int>(1)));
        test::expect_error(kernel.launch(queue, 1), CL_INVALID_KERNEL_ARGS, {"argument 0"});
        test::require_ok(kernel.set_arg(0, second_input));
    }
    CHECK(test::require_ok(out.read(queue))[0] == -1);

    // A launch that the driver rejects has still replaced the bindings.
    test::require_ok(kernel.set_arg(1, out));
    test::require_ok(kernel.set_arg(2, 0));
    test::require_ok(kernel.set_arg(3, clx::local<int>(1)));
    test::require_ok(kernel.launch(queue, 1));
    test::expect_error(kernel.launch(queue, clx::ndrange(10).local(3), out, out, 0, clx::local<int>(1)),
                       CL_INVALID_WORK_GROUP_SIZE);
    test::expect_error(kernel.launch(queue, 1), CL_INVALID_KERNEL_ARGS);
}

TEST_CASE("argument: set_arg by name, set_args and already_set") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(
        "kernel void advance(global float* x, float dt, local int* scratch) { x[0] += dt; }", "advance");
    CHECK(std::string(kernel.name()) == "advance");
    REQUIRE(kernel.parameters().size() == 3);
    CHECK(std::string(kernel.parameters()[0].name) == "x");
    CHECK(std::string(kernel.parameters()[0].type) == "global float*");
    CHECK(clx::kernel().name().empty());
    CHECK(clx::kernel().parameters().empty());

    const auto x = test::create_buffer<float>({0});
    const clx::local<int> scratch(1);
    test::expect_error(kernel.launch(queue, 1, clx::already_set, 1.0F, scratch), CL_INVALID_KERNEL_ARGS,
                       {"'x'", "already_set"});
    test::require_ok(kernel.set_args(x, 1.0F, scratch));
    test::expect_error(kernel.set_args(create_buffer<float>(), 1, scratch), invalid_value, {"'dt'"});
    test::expect_error(kernel.set_args(x), CL_INVALID_KERNEL_ARGS, {"but got 1"});
    test::expect_error(clx::kernel().set_args(x), CL_INVALID_KERNEL);
    test::require_ok(kernel.launch(queue, 1));
    test::require_ok(kernel.set_arg("dt", 10.0F));
    test::expect_error(kernel.set_arg("td", 1.0F), CL_INVALID_ARG_INDEX, {"no parameter 'td'", "x, dt, scratch"});
    test::expect_error(kernel.set_arg("dt", 1), invalid_value, {"'dt'"});
    test::expect_error(kernel.launch(queue, 1, clx::already_set, 1, scratch), invalid_value, {"'dt'"});
    test::expect_error(kernel.launch(queue, 1, clx::already_set), CL_INVALID_KERNEL_ARGS, {"but got 1"});
    test::require_ok(kernel.launch(queue, 1));
    for (int iteration = 0; iteration < 2; ++iteration)
        test::require_ok(kernel.launch(queue, 1, clx::already_set, 100.0F, scratch));
    test::expect_error(kernel.launch(queue, 1), CL_INVALID_KERNEL_ARGS, {"argument 1"});
    CHECK(test::require_ok(x.read(queue))[0] == 211);

    auto typed = test::require_ok(clx::typed_kernel<void(float*, float, clx::local<int>)>::create(std::move(kernel)));
    CHECK(std::string(typed.name()) == "advance");
    CHECK(typed.parameters().size() == 3);
    test::require_ok(typed.set_arg("dt", 1000.0F));
    for (int iteration = 0; iteration < 2; ++iteration)
        test::require_ok(typed.launch(queue, 1, x, clx::already_set, scratch));
    test::require_ok(typed.launch(queue, 1, x, 0, scratch));
    test::expect_error(typed.launch(queue, 1, x, clx::already_set, scratch), CL_INVALID_KERNEL_ARGS, {"'dt'"});
    CHECK(test::require_ok(x.read(queue))[0] == 2211);
}

TEST_CASE("typed_kernel: signature check and scalar conversion") {
    const clx::queue queue = test::create_queue();
    const clx::program program =
        test::build_program("kernel void k(global const float* in, global float* out, float by,"
                            "              uint n, local float* unused) {"
                            "    out[0] = in ? in[0] * by + n : -1; }");
    using matching_kernel = clx::typed_kernel<void(const float*, float*, float, cl_uint, clx::local<float>)>;
    matching_kernel kernel = test::require_ok(test::require_ok(matching_kernel::create(program, "k")).clone());
    const auto in = test::create_buffer<float>({2});
    const auto out = test::create_buffer<float>({0});
    for (int iteration = 0; iteration < 2; ++iteration)
        test::require_ok(kernel.launch(queue, 1, in, out, 3, 4, clx::local<float>(1)));
    CHECK(test::require_ok(out.read(queue))[0] == 10);
    test::require_ok(kernel.launch(queue, 1, nullptr, out, 3, 4, clx::local<float>(0)));
    CHECK(test::require_ok(out.read(queue))[0] == -1);
    CHECK(kernel.untyped().is_checked());
    test::expect_error(kernel.launch(queue, 1, clx::buffer<float>(), out, 3, 4, clx::local<float>(1)),
                       CL_INVALID_MEM_OBJECT, {"'in'"});
    test::expect_error(matching_kernel().launch(queue, 1, in, out, 3, 4, clx::local<float>(1)), CL_INVALID_KERNEL,
                       {"empty"});

    test::expect_error(
        clx::typed_kernel<void(const int*, float*, float, cl_uint, clx::local<float>)>::create(program, "k"),
        invalid_value, {"'in'", "buffer<int>"});
    clx::kernel untyped = test::require_ok(clx::kernel::create(program, "k"));
    test::expect_error(clx::typed_kernel<void()>::create(std::move(untyped)), CL_INVALID_KERNEL_ARGS, {"but got 0"});
    CHECK(untyped); // NOLINT(bugprone-use-after-move): a rejected kernel stays with the caller
}

} // namespace argument_test
