#include "harness.hpp"

#include <clx/detail/base/environment.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace bench {
namespace {

std::vector<std::pair<std::string, row_function>> rows;

double compute_median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

environment open_device(const char* executable) {
    environment env;
    env.executable = executable;
    // Khronos's loader truncates this variable to its first driver, in place, and a child process needs all of it.
    const std::string drivers = clx::detail::get_environment_variable("OCL_ICD_FILENAMES");
    env.context = clx::context::create().value();
    if (!drivers.empty()) ::setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1); // NOLINT(concurrency-mt-unsafe)
    env.queue = clx::queue::create(env.context).value();
    const clx::device& device = env.queue.device();
    env.full_size = (device.info<CL_DEVICE_TYPE>().value() & CL_DEVICE_TYPE_CPU) == 0 &&
                    device.info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>().value() >= cl_ulong{1} << 30U &&
                    device.info<CL_DEVICE_GLOBAL_MEM_SIZE>().value() >= cl_ulong{5} << 30U;
    env.peers.push_back(make_c_api_peer());
#if HAS_OPENCL_HPP
    env.peers.push_back(make_opencl_hpp_peer());
#endif
#if HAS_BOOST_COMPUTE
    env.peers.push_back(make_boost_compute_peer());
#endif
    return env;
}

void report_environment(const environment& env) {
    const clx::device& device = env.queue.device();
    const bool is_cpu = (device.info<CL_DEVICE_TYPE>().value() & CL_DEVICE_TYPE_CPU) != 0;
    benchmark::AddCustomContext("device", device.info<CL_DEVICE_NAME>().value());
    benchmark::AddCustomContext("platform", device.platform().info<CL_PLATFORM_NAME>().value());
    benchmark::AddCustomContext("driver", device.info<CL_DRIVER_VERSION>().value());
    benchmark::AddCustomContext("type", is_cpu ? "cpu" : "gpu");
    benchmark::AddCustomContext("sizes", env.full_size ? "full" : "reduced");
    benchmark::AddCustomContext("opencl.hpp", HAS_OPENCL_HPP ? "present" : "absent");
    benchmark::AddCustomContext("Boost.Compute", HAS_BOOST_COMPUTE ? "present" : "absent");
    benchmark::AddCustomContext("CLBlast", HAS_CLBLAST ? "present" : "absent");
}

int run(int argc, char** argv) {
    const environment env = open_device(argv[0]);
    if (argc >= 2 && std::string_view(argv[1]) == "--timed-build") {
        std::printf("%.9f\n", time_build(env, argc > 2 ? argv[2] : ""));
        return 0;
    }
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
    report_environment(env);
    add_launch_rows();
    add_call_rows(env);
    add_memory_rows();
    add_program_rows();
    add_replay_rows();
    add_algorithm_rows();
    bool failed = false;
    for (const auto& row : rows) {
        const auto guarded = [&](benchmark::State& state) {
            try {
                row.second(state, env);
            } catch (const std::exception& exception) {
                failed = true;
                state.SkipWithError(exception.what());
            }
        };
        benchmark::RegisterBenchmark(row.first.c_str(), guarded)->Iterations(1)->Unit(benchmark::kSecond);
    }
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return failed ? 1 : 0;
}

} // namespace

void add_row(const std::string& name, row_function row) {
    rows.emplace_back(name, std::move(row));
}

std::function<double()> make_timed_run(const clx::queue& queue, job workload) {
    return [&queue, workload = std::move(workload)] {
        const auto start = std::chrono::steady_clock::now();
        workload();
        queue.finish().value();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
}

void run_comparison(benchmark::State& state, const comparison& row) {
    for (const candidate& entry : row.candidates) {
        row.poison_output();
        entry.run();
        if (row.is_correct && !row.is_correct(entry))
            throw std::runtime_error(entry.name + " gave an incorrect result");
    }
    std::vector<std::vector<double>> seconds(row.candidates.size());
    std::vector<std::size_t> order(row.candidates.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::mt19937 random; // NOLINT(cert-msc32-c,cert-msc51-cpp): the same order in every run
    for ([[maybe_unused]] const auto iteration : state) {
        for (int round = 0; round < row.round_count; ++round) {
            std::shuffle(order.begin(), order.end(), random);
            for (const std::size_t i : order) seconds[i].push_back(row.candidates[i].run());
        }
    }
    for (std::size_t i = 0; i < seconds.size(); ++i)
        state.counters[row.candidates[i].name] = compute_median(seconds[i]) / row.candidates[i].units;
    state.SetLabel(row.size);
}

} // namespace bench

int main(int argc, char** argv) {
    try {
        return bench::run(argc, argv);
    } catch (const std::exception& exception) {
        std::fprintf(stderr, "%s\n", exception.what());
        return 1;
    }
}
