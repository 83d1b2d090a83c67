// A struct that a file with reflection uses is described in the whole program, even in a static initializer. The file
// with reflection has main(), and the one without has the rest.
#include <clx/clx.hpp>

#include <cstdio>

/// The device has the members in the other order, so only a comparison of members rejects it.
struct particle {
    cl_int id;
    float mass;
};

/// Returns the error code of a launch of `kernel` with a `Struct`.
template <class Struct>
cl_int get_launch_code(const clx::queue& queue, clx::kernel& kernel) {
    const clx::result<void> launched = kernel.launch(queue, 1, Struct{});
    return launched ? CL_SUCCESS : launched.error().code();
}

struct launch_codes {
    cl_int with_reflection, without_reflection, unreflected_struct;
};

cl_int launch_with_reflection(const clx::queue& queue, clx::kernel& kernel);
extern const launch_codes codes;

#ifdef __cpp_lib_reflection

cl_int launch_with_reflection(const clx::queue& queue, clx::kernel& kernel) {
    return get_launch_code<particle>(queue, kernel);
}

int main() {
    std::printf("codes: %d %d %d\n", codes.with_reflection, codes.without_reflection, codes.unreflected_struct);
    const bool is_expected = codes.with_reflection == clx::errc::layout_mismatch &&
                             codes.without_reflection == clx::errc::layout_mismatch &&
                             codes.unreflected_struct == CL_SUCCESS;
    return is_expected ? 0 : 1;
}

#else

struct unreflected_particle : particle {};

// NOLINTNEXTLINE(cert-err58-cpp,bugprone-throwing-static-initialization): an exception fails the test
const launch_codes codes = [] {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    const auto program =
        clx::program::build(context, "typedef struct { float mass; int id; } particle; kernel void use(particle p) {}");
    auto kernel = clx::kernel::create(program.value(), "use").value();
    const launch_codes actual{launch_with_reflection(queue, kernel), get_launch_code<particle>(queue, kernel),
                              get_launch_code<unreflected_particle>(queue, kernel)};
    queue.finish().value();
    return actual;
}();

#endif
