// Times each task beside CUB, Thrust or the parallel standard library at several sizes, and prints the worst ratios
// first.
#include "candidates.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <exception>
#include <fnmatch.h>
#include <format>
#include <stdexcept>

namespace bench {
namespace {

constexpr const char* usage = R"(usage: clx_sweep [OPTION...] [PATTERN...]
  PATTERN           a task's name, with the shell's wildcards; all tasks by default
  --size N[+K]      N elements that start at element K of their buffers; may be repeated
  --large           the size of the task's row in the report, for the tasks that have one
  --portable        on NVIDIA, time the path for other GPUs
  --processor-time  measure the process's processor time, for a CPU driver on a busy machine
  --first-call      also time each row's first call, which builds its program unless an earlier row did, and a trivial
                    kernel in the C API; for cold builds, set CUDA_CACHE_DISABLE=1 or an empty POCL_CACHE_DIR
  --verify          only compare the results
)";

struct extent {
    /// 0 for the task's large size.
    std::size_t size;
    std::size_t offset;
};

struct options {
    std::vector<std::string> patterns;
    std::vector<extent> extents;
    bool is_portable = false, uses_processor_time = false, times_first_call = false, only_verifies = false;
};

struct measurement {
    /// The ratio over its target.
    double excess;
    std::string line;
};

options parse_options(std::span<char*> arguments) {
    options parsed;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string argument = arguments[i];
        if (argument == "--size" && i + 1 < arguments.size()) {
            const std::string value = arguments[++i];
            if (value.find_first_not_of("0123456789+") != std::string::npos) throw std::runtime_error(usage);
            const std::size_t plus = value.find('+');
            parsed.extents.push_back(
                {std::stoul(value), plus == std::string::npos ? 0 : std::stoul(value.substr(plus))});
        } else if (argument == "--large") {
            parsed.extents.push_back({0, 0});
        } else if (argument == "--portable") {
            parsed.is_portable = true;
        } else if (argument == "--processor-time") {
            parsed.uses_processor_time = true;
        } else if (argument == "--first-call") {
            parsed.times_first_call = true;
        } else if (argument == "--verify") {
            parsed.only_verifies = true;
        } else if (argument.starts_with('-')) {
            throw std::runtime_error(usage);
        } else {
            parsed.patterns.push_back(argument);
        }
    }
    if (parsed.patterns.empty()) parsed.patterns = {"*"};
    if (parsed.extents.empty())
        parsed.extents = {{10'007, 0}, {100'003, 1}, {1'000'003, 0}, {5'000'011, 1}, {60'000'011, 0}};
    return parsed;
}

double read_clock(const options& settings) {
    if (settings.uses_processor_time) return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Returns each candidate's median seconds. They alternate in blocks of runs, each after an untimed run, because a
/// switch between CUDA's context and OpenCL's is slow.
std::vector<double> time_candidates(const std::vector<algorithm_candidate>& candidates, const options& settings) {
    std::vector<std::vector<double>> samples(candidates.size());
    for (std::size_t block = 0; block < 3 * candidates.size(); ++block) {
        const algorithm_candidate& entry = candidates[block % candidates.size()];
        const double deadline = read_clock(settings) + 0.003;
        for (int run = 0; run < 2 || (run < 16 && read_clock(settings) < deadline); ++run) {
            entry.restore();
            const double start = read_clock(settings);
            entry.job();
            if (run > 0) samples[block % candidates.size()].push_back(read_clock(settings) - start);
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& seconds : samples) {
        std::ranges::sort(seconds);
        medians.push_back(seconds[seconds.size() / 2]);
    }
    return medians;
}

/// Returns the seconds of one run of `candidate`.
double time_once(const algorithm_candidate& candidate, const options& settings) {
    candidate.restore();
    const double start = read_clock(settings);
    candidate.job();
    return read_clock(settings) - start;
}

/// Returns the seconds in which the C API builds and runs a trivial kernel, which is the floor of a first call.
double time_trivial_kernel(const clx::queue& queue, const options& settings) {
    const auto check = [](cl_int code) {
        if (code != CL_SUCCESS) throw std::runtime_error("the trivial kernel failed with " + std::to_string(code));
    };
    const clx::context context = queue.context().value();
    const auto output = clx::buffer<cl_int>::create(context, 1).value();
    const cl_mem memory = output.get();
    const char* source = "kernel void store(global int* out) { out[get_global_id(0)] = 1; }";
    const std::size_t item_count = 1;
    cl_int code = CL_SUCCESS;
    const double start = read_clock(settings);
    const cl_program program = clCreateProgramWithSource(context.get(), 1, &source, nullptr, &code);
    check(code);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const cl_kernel kernel = clCreateKernel(program, "store", &code);
    check(code);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&memory)));
    check(clEnqueueNDRangeKernel(queue.get(), kernel, 1, nullptr, &item_count, nullptr, 0, nullptr, nullptr));
    check(clFinish(queue.get()));
    const double seconds = read_clock(settings) - start;
    check(clReleaseKernel(kernel));
    check(clReleaseProgram(program));
    return seconds;
}

/// Returns the most seconds that clx may take on `device`, where its peer takes `peer_seconds` for `size` elements.
double get_target_seconds(const clx::device& device, std::size_t size, double peer_seconds) {
    if ((device.info<CL_DEVICE_TYPE>().value() & CL_DEVICE_TYPE_CPU) != 0) return (1.3 * peer_seconds) + 50e-6;
    return (size >= 1'000'000 ? 1.1 : 1.25) * peer_seconds;
}

measurement measure(const task& selected, extent range, algorithm_objects& objects, const options& settings) {
    candidate_set set(selected, objects, range.size, range.offset);
    clx::algorithms& algorithms = settings.is_portable && objects.portable ? objects.portable : objects.timed;
    const double first_call_seconds =
        settings.times_first_call ? time_once(set.make_clx_candidate("clx", algorithms), settings) : 0;
    set.add_clx("clx", algorithms);
    if (settings.only_verifies) return {0, ""};
    const std::vector<double> seconds = time_candidates(set.get_candidates(), settings);
    const bool has_peer = seconds.size() > 1;
    const double excess =
        has_peer ? seconds.back() / get_target_seconds(objects.queue->device(), range.size, seconds.front()) : 0;
    std::string line =
        std::format("{:<24} {:>9}+{}  clx {:9.1f} us", selected.name, range.size, range.offset, 1e6 * seconds.back());
    if (has_peer)
        line += std::format("  {:<6} {:9.1f} us {:6.2f} {:6}", set.get_candidates().front().name, 1e6 * seconds.front(),
                            seconds.back() / seconds.front(), excess > 1 ? "MISSED" : "");
    if (settings.times_first_call) line += std::format("  first call {:.0f} ms", 1e3 * first_call_seconds);
    return {excess, line};
}

int run_sweep(const options& settings) {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    algorithm_objects objects(queue);
    std::vector<measurement> measurements;
    int failure_count = 0;
    for (const task& selected : get_tasks()) {
        const auto matches = [&](const std::string& pattern) {
            return ::fnmatch(pattern.c_str(), selected.name.c_str(), 0) == 0;
        };
        if (std::ranges::none_of(settings.patterns, matches)) continue;
        for (extent range : settings.extents) {
            if (range.size == 0 && selected.log2_large_size == 0) continue;
            if (range.size == 0) range.size = std::size_t{1} << selected.log2_large_size;
            try {
                measurements.push_back(measure(selected, range, objects, settings));
                if (!settings.only_verifies) std::fprintf(stderr, "%s\n", measurements.back().line.c_str());
            } catch (const std::exception& exception) {
                ++failure_count;
                std::printf("%s %zu+%zu FAILED: %s\n", selected.name.c_str(), range.size, range.offset,
                            exception.what());
            }
        }
    }
    if (measurements.empty() && failure_count == 0) throw std::runtime_error("no task matches the patterns");
    std::ranges::stable_sort(measurements, std::greater(), &measurement::excess);
    if (!settings.only_verifies)
        for (const measurement& row : measurements) std::printf("%s\n", row.line.c_str());
    if (settings.times_first_call)
        std::printf("first call of a trivial kernel in the C API: %.0f ms\n",
                    1e3 * time_trivial_kernel(queue, settings));
    std::printf("%s: %zu rows verified, %td over the target, %d failed\n",
                queue.device().info<CL_DEVICE_NAME>().value().c_str(), measurements.size(),
                std::ranges::count_if(measurements, [](const measurement& row) { return row.excess > 1; }),
                failure_count);
    return failure_count == 0 ? 0 : 1;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    try {
        return bench::run_sweep(bench::parse_options({argv + 1, argv + argc}));
    } catch (const std::exception& exception) {
        std::fprintf(stderr, "%s\n", exception.what());
        return 1;
    }
}
