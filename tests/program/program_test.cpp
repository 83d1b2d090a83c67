#include "device.hpp"

#include <clx/detail/program/source_build.hpp>

namespace program_test {

inline constexpr const char* scale = "kernel void scale(global int* a, int by) { a[get_global_id(0)] *= by; }";

inline std::vector<int> run_scale(const clx::program& program) {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({1, 2});
    test::require_ok(test::require_ok(clx::kernel::create(program, "scale")).launch(queue, 2, data, 3));
    return test::require_ok(data.read(queue));
}

TEST_CASE("program: build errors") {
    const std::string device = test::require_ok(test::get_device().info<CL_DEVICE_NAME>());
    test::expect_error(
        clx::program::build(test::get_context(), "kernel void k(global int* a) {\n a[0] = missing_name; }"),
        CL_BUILD_PROGRAM_FAILURE, {"missing_name", device, "<string>:2:"});
    test::expect_error(clx::program::build(test::get_context(), "kernels/add.cl"), clx::errc::invalid_source,
                       {"source::load"});
    const auto invalid_option = clx::program::build(test::get_context(), scale, "-no-such-option");
    REQUIRE_FALSE(invalid_option.has_value());
    test::expect_error(invalid_option, invalid_option.error().code(), {"'-no-such-option'"});
    test::expect_error(clx::program::build(test::get_context(), scale, std::string_view("-w\0x", 4)),
                       CL_INVALID_BUILD_OPTIONS, {"NUL"});
}

TEST_CASE("program: build log and options") {
    // A cached build has no log or a stale one. PoCL's key is the preprocessed source, so the code must be unique.
    const std::string function = "unique_" + std::to_string(std::random_device()());
    const clx::program program =
        test::build_program("#warning " + function + "_warning\nvoid " + function +
                                "(void) {}\n"
                                "kernel void scale(global int* a, int by) { a[get_global_id(0)] *= by + EXTRA; }",
                            "-D EXTRA=1");
    CHECK(run_scale(program) == std::vector{4, 8});
    SKIP_UNLESS(!test::is_driver("rusticl"), "Rusticl keeps no warnings");
    CHECK(test::require_ok(program.build_log()).find(function + "_warning") != std::string::npos);
}

TEST_CASE("program: build_from_source returns a failed program") {
    namespace detail = clx::detail;
    const cl_device_id device = test::get_device().get();
    detail::owned<cl_program> program;
    const auto build = [&](const char* options) {
        return detail::build_from_source(test::get_context().get(),
                                         {"#define FACTOR VALUE\n", "int f(void) { return FACTOR; }\n", scale}, options,
                                         detail::build_step::build, program, 1, &device);
    };
    REQUIRE(build("-DVALUE=2") == CL_SUCCESS);
    CHECK(run_scale(test::require_ok(clx::program::retain(program.get()))) == std::vector{3, 6});
    REQUIRE(build("-DVALUE=missing_name") == CL_BUILD_PROGRAM_FAILURE);
    CHECK(test::require_ok(test::require_ok(clx::program::retain(program.get())).build_log()).find("missing_name") !=
          std::string::npos);
}

TEST_CASE("program: parameterless kernel") {
    const clx::queue queue = test::create_queue();
    clx::kernel idle_kernel = test::create_kernel("kernel void idle() {}", "idle");
    CHECK(idle_kernel.parameters().empty());
    test::require_ok(idle_kernel.launch(queue, 1));
    test::require_ok(queue.finish());
}

TEST_CASE("program: signatures with a parameterless kernel") {
    const clx::program built = test::build_program("typedef float real;\n"
                                                   "#define IDLE(name) kernel void idle_##name(void) {}\n"
                                                   "IDLE(first)\n"
                                                   "kernel void store(global real* a, real value) { *a = value; }\n"
                                                   "kernel void last() {}");
    const test::temporary_directory directory;
    test::require_ok(built.save(directory / "saved"));
    const clx::program loaded = test::require_ok(clx::program::load(test::get_context(), directory / "saved"));
    const clx::queue queue = test::create_queue();
    for (const clx::program* program : {&built, &loaded}) {
        clx::kernel store = test::require_ok(clx::kernel::create(*program, "store"));
        const auto data = test::create_buffer<float>({1});
        test::require_ok(store.launch(queue, 1, data, 2.5F));
        CHECK(test::require_ok(data.read(queue)) == std::vector{2.5F});
        test::expect_error(store.launch(queue, 1, data, 3), CL_INVALID_ARG_VALUE, {"'real' (float)"});
        for (const char* const name : {"idle_first", "last"}) {
            clx::kernel idle_kernel = test::require_ok(clx::kernel::create(*program, name));
            CHECK(idle_kernel.parameters().empty());
            test::require_ok(idle_kernel.launch(queue, 1));
            test::require_ok(queue.finish());
        }
    }
}

TEST_CASE("program: call to a parameterless kernel") {
    CHECK(run_scale(test::build_program(
              "kernel void idle(void) {}\n"
              "kernel void scale(global int* a, int by) { idle(); a[get_global_id(0)] *= by; }")) == std::vector{3, 6});
}

TEST_CASE("program: parameterless kernel in an object") {
    const auto idle_object = clx::program::compile(test::get_context(), "kernel void idle() {}");
    SKIP_IF_UNSUPPORTED(idle_object);
    const auto scale_object = test::require_ok(clx::program::compile(test::get_context(), scale));
    const auto linked = clx::program::link(test::get_context(), {*idle_object, scale_object});
    SKIP_UNLESS(linked || linked.error().message().find("Conflicting SPIR-V versions") == std::string::npos,
                "this Rusticl cannot link its own objects");
    CHECK(run_scale(linked.value()) == std::vector{3, 6});
    const clx::queue queue = test::create_queue();
    test::require_ok(test::require_ok(clx::kernel::create(*linked, "idle")).launch(queue, 1));
    test::require_ok(queue.finish());
    const auto is_checked = [](const clx::program& program) {
        return test::require_ok(clx::kernel::create(program, "scale")).is_checked();
    };
    // Some drivers keep no signature through any link.
    CHECK(is_checked(*linked) == is_checked(test::require_ok(clx::program::link(test::get_context(), {scale_object}))));
}

TEST_CASE("program: kernel enumeration") {
    const clx::program program =
        test::build_program("kernel void first(global int* a) {} kernel void second(global int* a) {}");
    test::expect_error(clx::kernel::create(program, "frist"), CL_INVALID_KERNEL_NAME, {"'frist'", "first", "second"});
    test::expect_error(clx::kernel::create(program, "firs"), CL_INVALID_KERNEL_NAME);
    const auto kernels = test::require_ok(clx::kernel::create_all(program));
    REQUIRE(kernels.size() == 2);
    CHECK(test::require_ok(kernels[0].info<CL_KERNEL_FUNCTION_NAME>()) !=
          test::require_ok(kernels[1].info<CL_KERNEL_FUNCTION_NAME>()));
    CHECK(kernels[1].is_checked());
    const auto without_kernels = clx::kernel::create(test::build_program("void plain(void) {}"), "plain");
    REQUIRE_FALSE(without_kernels.has_value());
    test::expect_error(without_kernels, without_kernels.error().code(), {"'kernel'"});
}

TEST_CASE("program: parameter names of built-in functions") {
    const clx::program built =
        test::build_program("// not _cl_length\n"
                            "kernel void k(global int* p, int step, float length, int _cl_x, int x) {"
                            "    *p = step + length + _cl_x + x; }\n"
                            "kernel void other(int _cl_step) {}");
    const test::temporary_directory directory;
    test::require_ok(built.save(directory / "saved"));
    const clx::program loaded = test::require_ok(clx::program::load(test::get_context(), directory / "saved"));
    const clx::program retained = test::require_ok(clx::program::retain(built.get()));
    const clx::queue queue = test::create_queue();
    for (const clx::program* program : {&built, &loaded, &retained}) {
        clx::kernel kernel = test::require_ok(clx::kernel::create(*program, "k"));
        test::expect_error(kernel.set_arg("none", 1), CL_INVALID_ARG_INDEX, {"p, step, length, _cl_x, x"});
        test::expect_error(kernel.set_arg(2, 1), CL_INVALID_ARG_VALUE, {"argument 2", "'length'"});
        CHECK(std::string(kernel.parameters()[1].name) == "step");
        const auto sum = test::create_buffer<int>({0});
        test::require_ok(kernel.set_arg("p", sum));
        test::require_ok(kernel.set_arg("step", 1));
        test::expect_error(kernel.set_arg("_cl_length", 20.0F), CL_INVALID_ARG_INDEX);
        test::require_ok(kernel.set_arg("length", 20.0F));
        test::require_ok(kernel.set_arg("_cl_x", 300));
        test::require_ok(kernel.set_arg("x", 4000));
        test::require_ok(kernel.launch(queue, 1));
        CHECK(test::require_ok(sum.read(queue))[0] == 4321);

        clx::kernel other_kernel = test::require_ok(clx::kernel::create(*program, "other"));
        test::expect_error(other_kernel.set_arg("step", 1), CL_INVALID_ARG_INDEX, {"_cl_step"});
    }
}

TEST_CASE("program: kernel with an undefined function") {
    SKIP_UNLESS(test::is_driver("Oclgrind"), "only Oclgrind builds a call of a function that is not defined");
    const clx::program built = test::build_program(
        std::string("typedef int t; void missing(void); kernel void broken(t a) { missing(); }") + scale);
    test::expect_error(clx::kernel::create_all(built), CL_INVALID_KERNEL_NAME, {"'broken'", "cannot create"});
    test::expect_error(clx::kernel::create(built, "broken"), CL_INVALID_KERNEL_NAME, {"'broken'"});
    const test::temporary_directory directory;
    test::require_ok(built.save(directory / "saved"));
    CHECK(run_scale(test::require_ok(clx::program::load(test::get_context(), directory / "saved"))) ==
          std::vector{3, 6});
}

TEST_CASE("program: predefined macros match the driver") {
    CHECK(run_scale(test::build_program(
              std::string("#if defined(__cplusplus) || !__OPENCL_VERSION__ || !__OPENCL_C_VERSION__\n"
                          "#error the compiler takes a branch that is meant for the host\n"
                          "#endif\n") +
              scale)) == std::vector{3, 6});
}

TEST_CASE("program: separate compile and link") {
    const clx::context& context = test::get_context();
    const auto callee = clx::program::compile(context, "int times(int a, int b) { return a * b; }");
    SKIP_IF_UNSUPPORTED(callee);
    const auto caller = test::require_ok(clx::program::compile(
        context, "int times(int a, int b);"
                 "kernel void scale(global int* a, int by) { size_t i = get_global_id(0); a[i] = times(a[i], by); }"));
    const auto linked = clx::program::link(context, {caller, *callee});
    SKIP_UNLESS(linked || linked.error().message().find("Conflicting SPIR-V versions") == std::string::npos,
                "this Rusticl cannot link its own objects");
    CHECK(run_scale(linked.value()) == std::vector{3, 6});

    const auto broken = clx::program::compile(context, "int f(void) { return missing_name; }");
    REQUIRE_FALSE(broken.has_value());
    test::expect_error(broken, broken.error().code(), {"failed to compile", "missing_name"});
    test::expect_error(clx::program::link(context, {test::build_program(scale)}), CL_INVALID_OPERATION,
                       {"inputs[0]", "program::compile"});
    test::expect_error(clx::program::link(context, {clx::program()}), CL_INVALID_PROGRAM, {"empty"});
    test::expect_error(clx::program::link(context, std::vector<clx::program>()), CL_INVALID_VALUE, {"inputs is empty"});

    std::vector<clx::program> inputs;
    inputs.push_back(test::require_ok(clx::program::link(context, {*callee}, "-create-library")));
    inputs.push_back(test::require_ok(caller.share()));
    CHECK(run_scale(test::require_ok(clx::program::link(context, inputs))) == std::vector{3, 6});
}

TEST_CASE("program: from_binaries") {
    const auto binaries = test::require_ok(test::build_program(scale).info<CL_PROGRAM_BINARIES>());
    CHECK(run_scale(test::require_ok(clx::program::from_binaries(test::get_context(), binaries))) == std::vector{3, 6});
    test::expect_error(clx::program::from_binaries(test::get_context(), {binaries[0], binaries[0]}), CL_INVALID_VALUE,
                       {"binaries.size() is 2", "1 device"});
    test::expect_error(clx::program::from_binaries(test::get_context(), {std::vector<std::byte>()}), CL_INVALID_BINARY,
                       {"binaries[0]"});
}

struct sample {
    float weight;
    cl_int count;
};
CLX_STRUCT(sample, weight, count)

inline constexpr const char* typed_source = R"(
    typedef float real;
    typedef struct { int count; real weight; } sample;
    kernel void increment(global real* x) { x[get_global_id(0)] += STEP; }
    kernel void reset(global sample* x) { x->count = 0; })";

inline void expect_checks(const clx::program& program) {
    const clx::queue queue = test::create_queue();
    clx::kernel increment = test::require_ok(clx::kernel::create(program, "increment"));
    const auto values = test::create_buffer<float>({1});
    test::expect_error(increment.launch(queue, 1, test::create_buffer<int>({1})), CL_INVALID_ARG_VALUE, {"(float)"});
    test::require_ok(increment.launch(queue, 1, values));
    CHECK(test::require_ok(values.read_one(queue, 0)) == 3);
    test::expect_error(
        test::require_ok(clx::kernel::create(program, "reset")).set_arg(0, test::create_buffer<sample>({{}})),
        clx::errc::layout_mismatch, {"'weight'", "offset 4"});
    CHECK(test::require_ok(clx::kernel::create_all(program)).size() == 2);
}

TEST_CASE("program: from_binaries keeps type checks") {
    const auto binaries = test::require_ok(test::build_program(typed_source, "-DSTEP=2").info<CL_PROGRAM_BINARIES>());
    const clx::program program = test::require_ok(clx::program::from_binaries(test::get_context(), binaries));
    SKIP_UNLESS(!test::is_driver("Intel") && !test::is_driver("clvk"), "the driver keeps no signature in a binary");
    expect_checks(program);
}

TEST_CASE("program: retain keeps type checks") {
    expect_checks(test::require_ok(clx::program::retain(test::build_program(typed_source, "-DSTEP=2").get())));
}

#ifndef CLX_RUNTIME_LOADING
TEST_CASE("program: adopt recovers type checks") {
    const char* source = typed_source;
    const cl_program raw = clCreateProgramWithSource(test::get_context().get(), 1, &source, nullptr, nullptr);
    // An unbuilt program has nothing to check, and retaining it succeeds.
    test::require_ok(clx::program::retain(raw));
    REQUIRE(clBuildProgram(raw, 0, nullptr, "-DSTEP=2 -cl-mad-enable", nullptr, nullptr) == CL_SUCCESS);
    const clx::program program = test::require_ok(clx::program::adopt(raw));
    expect_checks(program);

    clx::kernel kernel = test::require_ok(clx::kernel::adopt(clCreateKernel(raw, "increment", nullptr)));
    test::expect_error(kernel.set_arg(0, test::create_buffer<int>({1})), CL_INVALID_ARG_VALUE, {"(float)"});
    test::expect_error(kernel.launch(test::create_queue(), {1, 2}, test::create_buffer<float>({1})),
                       CL_INVALID_WORK_DIMENSION);

    const test::temporary_directory directory;
    test::require_ok(program.save(directory / "saved"));
    expect_checks(test::require_ok(clx::program::load(test::get_context(), directory / "saved")));
}
#endif

TEST_CASE("program: modified include bypasses the driver cache") {
    const test::temporary_directory directory;
    const std::string source = "#include \"" + (directory / "value.h").generic_string() +
                               "\"\nkernel void scale(global int* a, int by) { a[get_global_id(0)] *= by * VALUE; }";
    for (const int value : {1, 2}) {
        directory.write("value.h", "#define VALUE " + std::to_string(value) + "\n");
        const clx::program program = test::build_program(source);
        CHECK(run_scale(program) == std::vector{3 * value, 6 * value});
        CHECK(test::require_ok(program.info<CL_PROGRAM_SOURCE>()) == source);
    }
}

TEST_CASE("program: from_il with specialization constants") {
    std::string file = test::read_file(CLX_TEST_DATA "/constant.spv");
    // The operand of OpMemoryModel must match the device: 1 is Physical32, and 2 is Physical64.
    constexpr std::size_t addressing_model_offset = 40;
    file[addressing_model_offset] = test::get_device().info<CL_DEVICE_ADDRESS_BITS>() == 32U ? 1 : 2;
    const auto il = std::as_bytes(std::span(file));
    const auto unspecialized = clx::program::from_il(test::get_context(), il);
    SKIP_IF_UNSUPPORTED(unspecialized);
    const auto read_constant = [](const clx::program& program) {
        const clx::queue queue = test::create_queue();
        const auto data = test::create_buffer<cl_uint>({0});
        test::require_ok(test::require_ok(clx::kernel::create(program, "store")).launch(queue, 1, data));
        return test::require_ok(data.read(queue))[0];
    };
    CHECK(read_constant(*unspecialized) == 7);
    CHECK(read_constant(test::require_ok(clx::program::from_il(test::get_context(), il, "", {{1, 42}}))) == 42);
    // The specification requires CL_INVALID_SPEC_ID.
    const cl_int unknown_id = test::is_driver("rusticl") ? CL_INVALID_VALUE : -71;
    test::expect_error(clx::program::from_il(test::get_context(), il, "", {{2, 42}}), unknown_id, {"id 2"});
    test::expect_error(clx::program::from_il(test::get_context(), il.subspan(4)), CL_INVALID_VALUE,
                       {"not a SPIR-V module"});
}

TEST_CASE("program: from_built_in") {
    const auto unknown = clx::program::from_built_in(test::get_context(), "no.such");
    SKIP_IF_UNSUPPORTED(unknown);
    const std::string names = test::require_ok(test::get_device().info<CL_DEVICE_BUILT_IN_KERNELS>());
    test::expect_error(unknown, CL_INVALID_VALUE, {"'no.such'", names});
    SKIP_UNLESS(names.starts_with("pocl.add.i8"), "the test knows only PoCL's built-in kernels");
    const clx::queue queue = test::create_queue();
    const auto a = test::create_buffer<cl_char>({1, 2});
    const auto sum = test::create_buffer<cl_char>({0, 0});
    const auto program = clx::program::from_built_in(test::get_context(), "pocl.add.i8");
    SKIP_UNLESS(program || program.error().code() != CL_BUILD_PROGRAM_FAILURE,
                "this PoCL is installed without the source of its built-in kernels");
    test::require_ok(test::require_ok(clx::kernel::create(program.value(), "pocl.add.i8")).launch(queue, 2, a, a, sum));
    CHECK(test::require_ok(sum.read(queue)) == std::vector<cl_char>{2, 4});
}

} // namespace program_test
