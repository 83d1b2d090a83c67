// Checks the types that SIGNATURES generates, and creates and runs the kernels.
#include <clx/clx.hpp>

#define emit // as Qt has it
#include <app_kernels.hpp>
#include <newer.hpp>
#include <plain.hpp>

#include "shared headers/types.h"
#include "solver/solver.hpp"

#include <array>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#if !defined(emit) || __has_include(<solver_private.hpp>)
#error "a generated header has undefined a macro, or a header without PUBLIC is visible"
#endif

namespace {

namespace kinds = app_kernels::kinds;
namespace collisions = app_kernels::collisions;
namespace names = app_kernels::_2_names;

template <class Signature, class Kernel>
constexpr bool has_signature(clx::result<Kernel> (* /*function*/)(const clx::program&, clx::source_location)) {
    return std::is_same_v<Kernel, clx::typed_kernel<Signature>>;
}

static_assert(has_signature<void(cl_char, cl_ushort, cl_int, cl_ulong, float, cl_float3, cl_uchar16, clx::half*)>(
    kinds::scalars));
static_assert(has_signature<void(const float*, const cl_int2*, clx::local<float>, cl_uint*)>(kinds::spaces));
static_assert(has_signature<void(const void*, void*, clx::local<std::byte>)>(kinds::untyped));
static_assert(has_signature<void(const std::array<cl_uchar, 6>*, std::array<std::array<cl_float4, 2>, 3>*,
                                 clx::local<std::array<particle, 2>>)>(&kinds::arrays<particle>));
static_assert(has_signature<void(clx::image2d, clx::image2d, clx::sampler, clx::image3d, clx::image1d_buffer,
                                 clx::image2d_array)>(kinds::images));
static_assert(has_signature<void(particle*, direction, particle, direction*)>(&kinds::move<particle, direction>));
static_assert(has_signature<void(cl_float2*, cl_float2)>(kinds::fill_float2));
static_assert(has_signature<void(clx::pipe<cl_int>, clx::device_queue, cl_int*)>(newer::newer::pipes));
static_assert(has_signature<void(float*)>(app_kernels::load_::saved_on_windows));

static_assert(has_signature<void(cl_int, particle*)>(&names::new__<particle>));
static_assert(has_signature<void(float)>(names::new_));
static_assert(has_signature<void(cl_int, cl_int)>(names::linux_));
static_assert(has_signature<void(cl_uint)>(names::cl_uint_));
static_assert(has_signature<void(short, long)>(&names::twin_type<short, long>));
static_assert(has_signature<void(particle*)>(&names::unnamed<particle>));

static_assert(std::is_same_v<kinds::fill_int_kernel, clx::typed_kernel<void(cl_int*, cl_int)>>);
static_assert(std::is_same_v<names::new_kernel<particle>, clx::typed_kernel<void(cl_int, particle*)>>);
static_assert(
    std::is_same_v<decltype(kinds::kernels<particle, direction>::move), kinds::move_kernel<particle, direction>>);
static_assert(std::is_empty_v<app_kernels::types::kernels>);

// A kernel keeps its name, and the struct, its function or an alias gets an underscore.
static_assert(has_signature<void(cl_int)>(collisions::kernels));
static_assert(has_signature<void(cl_uint)>(collisions::create));
static_assert(has_signature<void(direction, particle*)>(&collisions::x_kernel<direction, particle>));
static_assert(std::is_same_v<collisions::x_kernel_<particle>, clx::typed_kernel<void(particle*)>>);

template <class... Args>
concept can_launch_fill = requires(const clx::program& program, const clx::queue& queue, const Args&... args) {
    kinds::fill_int(program)->launch(queue, 1, args...);
};
static_assert(can_launch_fill<clx::buffer<cl_int>, int> && !can_launch_fill<clx::buffer<float>, int> &&
              !can_launch_fill<clx::buffer<cl_int>>);

struct doubled {
    particle halves[2];
};

int failure_count = 0;

void expect(bool condition, const std::string& description) {
    if (condition) return;
    std::printf("failed: %s\n", description.c_str());
    ++failure_count;
}

template <class T>
void expect_created(const clx::result<T>& result) {
    expect(result.has_value(), result ? "" : result.error().message());
}

template <class T>
void expect_error(const clx::result<T>& result, std::initializer_list<const char*> fragments) {
    const std::string message = result ? "no error" : result.error().message();
    expect(message.find("main.cpp") != std::string::npos, "main.cpp in: " + message);
    for (const char* const fragment : fragments)
        expect(message.find(fragment) != std::string::npos, fragment + (" in: " + message));
}

void test_struct_of_kernels(const clx::context& context, const clx::queue& queue) {
    const auto program = clx::program::build(context, app_kernels::load("kernels/collisions.cl").value()).value();
    // The file uses particle first, although x_kernel does not.
    using all_kernels = collisions::kernels_<particle, direction>;
    all_kernels kernels;
    expect(!kernels.x && !kernels.kernels, "default construction leaves the kernels empty");
    kernels = all_kernels::create_(program).value();
    expect(kernels.create.name() == "create" && kernels.kernels.name() == "kernels" && kernels.x.name() == "x" &&
               kernels.created.name() == "created" && kernels.program.name() == "program",
           "each member has its own kernel");
    const auto particles = clx::buffer<particle>::create(context, 1).value();
    kernels.x_kernel.launch(queue, 1, backwards, particles).value();
    expect(particles.read_one(queue, 0).value().position.s[0] == 1, "a member launches its kernel");

    expect_error(collisions::kernels_<doubled, direction>::create_(program), {"kernel 'x'", "32 bytes"});
    expect_error(app_kernels::load_::kernels::create(program), {"saved_on_windows"});
    expect_created(app_kernels::types::kernels::create(program));
}

void test_library(const clx::context& context, const clx::queue& queue) {
    const auto out = clx::buffer<cl_int>::create(context, 1).value();
    solver(context).step(queue, out, 41);
    expect(out.read_one(queue, 0).value() == 42, "the library and the program agree on the struct's layout");
    expect(solver_sources::load("fluid.cl").has_value(), "PUBLIC works without SIGNATURES");
    expect(get_library_kernel_name(context) == "from_library", "two targets use one NAME");
}

} // namespace

int main() {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    const clx::source code = app_kernels::load("kernels/kinds.cl").value();
    const auto program = clx::program::build(context, code, "-DON_DEVICE").value();

    expect_created(kinds::scalars(program));
    expect_created(kinds::spaces(program));
    expect_created(kinds::arrays<particle>(program));
    if (context.devices()[0].info<CL_DEVICE_IMAGE_SUPPORT>().value()) expect_created(kinds::images(program));

    const auto in = clx::buffer<cl_int>::create(context, 1).value();
    const auto out = clx::buffer<cl_uint>::create(context, 1).value();
    kinds::fill_int(program).value().launch(queue, 1, in, 21).value();
    kinds::untyped(program).value().launch(queue, 1, in, out, clx::local<cl_int>(1)).value();
    expect(out.read_one(queue, 0).value() == 42, "void* accepts any buffer");

    const auto particles = clx::buffer<particle>::create(context, std::vector<particle>{{{{5}}}}).value();
    const auto directions = clx::buffer<direction>::create(context, 1).value();
    kinds::move<particle, direction>(program)
        .value()
        .launch(queue, 1, particles, backwards, {{{2}}}, directions)
        .value();
    expect(particles.read_one(queue, 0).value().position.s[0] == 3 &&
               directions.read_one(queue, 0).value() == backwards,
           "struct and enum arguments");

    enum class wide : cl_long {};
    expect_error(kinds::move<doubled, direction>(program), {"16 bytes", "32 bytes"});
    expect_error(kinds::move<particle, wide>(program), {"argument 3 "});
    expect_error(kinds::varies(program), {"global varying*", "(int)", "buffer<float>"});
    expect_error(kinds::varies_in_count(program), {"varies_in_count", "2 arguments"});

    expect(code.text().value().find("#define TEXT \"a;b\\\\ */ ?\\?/ \xC3\xA9\"\n") != std::string::npos,
           "a define keeps its special characters");
    expect(plain::load("kernels/load.cl").value().text().value().find("#define REAL double\n") != std::string::npos,
           "DEFINES work without SIGNATURES");
    test_struct_of_kernels(context, queue);
    test_library(context, queue);
    return failure_count;
}
