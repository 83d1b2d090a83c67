// The matrix product of the examples, and the time to build its kernel in a new process.
#include "clx_bench_kernels.hpp"
#include "harness.hpp"
#include "matrix_tiling.hpp"
#include "product_peer.hpp"

#include <clx/extras/cache.hpp>
#include <clx/extras/tune.hpp>

#if HAS_CLBLAST
#include <clblast_c.h>
#endif

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

clx::source load_product_source() {
    return clx_bench_kernels::load("../examples/kernels/matrix_multiply.cl").value();
}

/// Square matrices of multiples of 1/32, whose products sum exactly in any order.
class product {
public:
    product(const environment& env, cl_uint side)
        : side_(side), host_a_(make_random_matrix()), host_b_(make_random_matrix()),
          a_(clx::buffer<float>::create(env.context, host_a_).value()),
          b_(clx::buffer<float>::create(env.context, host_b_).value()),
          c_(clx::buffer<float>::create(env.context, host_a_.size()).value()) {}

    clx::result<void> launch(const clx::submission& target, clx::kernel& kernel, const clx::ndrange& range) const {
        return kernel.launch(target.forward(), range, side_, side_, side_, a_, b_, c_);
    }

#if HAS_CLBLAST
    void call_clblast(cl_command_queue queue) const {
        check_status(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side_, side_, side_,
                                  1.0F, a_.get(), 0, side_, b_.get(), 0, side_, 0.0F, c_.get(), 0, side_, &queue,
                                  nullptr));
    }
#endif

#if HAS_CUBLAS
    [[nodiscard]] cublas_candidate cublas() const {
        return make_cublas_candidate(static_cast<int>(side_), host_a_, host_b_);
    }
#endif

    [[nodiscard]] std::vector<float> output(const clx::queue& queue) const { return c_.read(queue).value(); }
    void poison_output(const clx::queue& queue) const { c_.fill(queue, 0.1F).value(); }

    /// Compares `c` x with a (b x) for random integer weights x. That is exact too, so it detects any single incorrect
    /// element.
    bool is_correct(const std::vector<float>& c) {
        std::vector<double> weights(side_);
        for (double& weight : weights) weight = static_cast<double>(1 + (random_() % 1000));
        return apply(c, weights) == apply(host_a_, apply(host_b_, weights));
    }

private:
    std::vector<float> make_random_matrix() {
        std::vector<float> values(std::size_t{side_} * side_);
        for (float& value : values) value = (static_cast<float>(random_() % 65) - 32.0F) / 32.0F;
        return values;
    }

    [[nodiscard]] std::vector<double> apply(const std::vector<float>& matrix, const std::vector<double>& x) const {
        std::vector<double> y(side_);
        for (std::size_t i = 0; i < side_; ++i)
            for (std::size_t j = 0; j < side_; ++j) y[i] += static_cast<double>(matrix[(i * side_) + j]) * x[j];
        return y;
    }

    std::mt19937 random_{std::random_device{}()};
    cl_uint side_;
    std::vector<float> host_a_, host_b_;
    clx::buffer<float> a_, b_, c_;
};

void measure_matrix_product(benchmark::State& state, const environment& env) {
    const cl_uint side = env.full_size ? 4096 : 512;
    product matrices(env, side);
    std::vector<clx::tune_variant> variants;
    variants.reserve(example::tilings.size());
    for (const example::tiling& tiles : example::tilings)
        variants.push_back({tiles.apply(load_product_source()), tiles.get_range(side, side)});
    const auto timed_queue = clx::queue::create(env.context, CL_QUEUE_PROFILING_ENABLE).value();
    const auto launch = [&](const clx::submission& target, clx::kernel& kernel, const clx::ndrange& range) {
        return matrices.launch(target, kernel, range);
    };
    const clx::tune_trial best = clx::tune(timed_queue, variants, "matrix_multiply", launch).value().best;
    const auto program = clx::program::build(env.context, variants[best.variant].source).value();
    auto kernel = clx::kernel::create(program, "matrix_multiply").value();

    const double operations = 2.0 * side * side * side;
    comparison row{std::to_string(side) + "³", 21};
    row.candidates.push_back(
        {"clx", make_timed_run(env.queue, [&] { launch(env.queue, kernel, best.range).value(); }), operations});
#if HAS_CLBLAST
    row.candidates.push_back(
        {"CLBlast", make_timed_run(env.queue, [&] { matrices.call_clblast(env.queue.get()); }), operations});
#endif
    cublas_candidate cublas; // NOLINT(misc-const-correctness): set where it is installed
#if HAS_CUBLAS
    if (get_cublas_device_name() == env.queue.device().info<CL_DEVICE_NAME>().value()) {
        cublas = matrices.cublas();
        row.candidates.push_back({"cuBLAS", make_timed_run(env.queue, cublas.job), operations});
    }
#endif
    row.poison_output = [&] { matrices.poison_output(env.queue); };
    row.is_correct = [&](const candidate& entry) {
        return matrices.is_correct(entry.name == "cuBLAS" ? cublas.output() : matrices.output(env.queue));
    };
    run_comparison(state, row);
#if HAS_CLBLAST
    CLBlastClearCache();
#endif
}

std::string quote_for_shell(const std::string& argument) {
    std::string quoted = "'";
    for (const char character : argument)
        quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    return quoted + "'";
}

double build_in_new_process(const environment& env, const std::string& directory) {
    const std::string command = quote_for_shell(env.executable) + " --timed-build " + quote_for_shell(directory);
    std::FILE* const output = ::popen(command.c_str(), "r"); // NOLINT(cert-env33-c): it starts this program
    if (output == nullptr) throw std::runtime_error("cannot start " + command);
    char line[64] = "";
    const bool has_output = std::fgets(line, sizeof line, output) != nullptr;
    if (::pclose(output) != 0 || !has_output) throw std::runtime_error(command + " failed");
    return std::stod(line);
}

/// The verified run fills the caches, including the driver's, so every timed run is a second process.
void measure_second_build(benchmark::State& state, const environment& env) {
    std::string directory = (std::filesystem::temp_directory_path() / "clx-bench-XXXXXX").string();
    if (::mkdtemp(directory.data()) == nullptr) throw std::runtime_error("cannot create " + directory);
    comparison row{"the matrix kernel", env.full_size ? 3 : 11};
    row.candidates = {{"C API", [&] { return build_in_new_process(env, ""); }},
                      {"clx", [&] { return build_in_new_process(env, directory); }}};
    run_comparison(state, row);
    std::filesystem::remove_all(directory);
}

} // namespace

double time_build(const environment& env, const std::string& directory) {
    constexpr example::tiling tiles = {32, 32, 8, 4, 4};
    constexpr cl_uint side = 50;
    const clx::source source = tiles.apply(load_product_source());
    const std::string kernel_source = source.text().value();

    const auto start = std::chrono::steady_clock::now();
    clx::program program;
    if (directory.empty()) {
        const char* characters = kernel_source.c_str();
        cl_int status = CL_SUCCESS;
        cl_program raw = clCreateProgramWithSource(env.context.get(), 1, &characters, nullptr, &status);
        check_status(status);
        check_status(clBuildProgram(raw, 0, nullptr, "", nullptr, nullptr));
        program = clx::program::adopt(raw).value();
    } else {
        program = clx::program_cache::open(directory).value().build(env.context, source).value();
    }
    auto kernel = clx::kernel::create(program, "matrix_multiply").value();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

    product matrices(env, side);
    matrices.launch(env.queue, kernel, tiles.get_range(side, side)).value();
    if (!matrices.is_correct(matrices.output(env.queue)))
        throw std::runtime_error("the built kernel gave an incorrect result");
    return seconds.count();
}

void add_program_rows() {
    add_row("cache", measure_second_build);
    add_row("matrix_multiply", measure_matrix_product);
}

} // namespace bench
