// The algorithms' rows of clx_bench: at a large size, at small ones, and slightly below the large size.
#include "../harness.hpp"
#include "candidates.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

namespace bench {
namespace {

constexpr unsigned log2_small_size = 20;

/// Returns the large element count of `row_task`. All candidates of a sort_by_key of 2^28 together need 16 GiB.
std::size_t get_large_size(const environment& env, const task& row_task) {
    const bool has_capacity = env.queue.device().info<CL_DEVICE_GLOBAL_MEM_SIZE>().value() >= cl_ulong{20} << 30U;
    return std::size_t{1} << (env.full_size && has_capacity
                                  ? row_task.log2_large_size
                                  : std::max(row_task.log2_large_size - 4, log2_small_size + 1));
}

std::string format_power_of_two(std::size_t size) {
    return "2^" + std::to_string(std::countr_zero(size));
}

/// Times `candidates`, which are already verified, in fewer rounds if they are slow.
void report(benchmark::State& state, const environment& env, std::string size_label,
            const std::vector<algorithm_candidate>& candidates) {
    comparison row{std::move(size_label)};
    double round_seconds = 0;
    for (const algorithm_candidate& entry : candidates) {
        const auto time_job = [&env, entry] {
            // A switch between CUDA's context and OpenCL's is slow on a GPU, so an untimed run goes first.
            if (env.full_size) entry.restore(), entry.job();
            entry.restore();
            const auto start = std::chrono::steady_clock::now();
            entry.job();
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        };
        round_seconds += time_job();
        row.candidates.push_back({entry.name, time_job});
    }
    row.round_count = static_cast<int>(std::clamp((env.full_size ? 0.1 : 2) / round_seconds, 5.0, 101.0));
    run_comparison(state, row);
}

void compare_with_peers(benchmark::State& state, const environment& env, const task& row_task, std::size_t size) {
    algorithm_objects objects(env.queue);
    candidate_set set(row_task, objects, size, 0);
    set.add_clx("clx", objects.timed);
    if (objects.portable) set.add_clx("clx, portable", objects.portable);
    set.add_opencl_peers();
    report(state, env, format_power_of_two(size), set.get_candidates());
}

void compare_with_round_size(benchmark::State& state, const environment& env, const task& row_task) {
    const std::size_t size = get_large_size(env, row_task);
    algorithm_objects objects(env.queue);
    candidate_set odd(row_task, objects, size - 57, 0);
    candidate_set round(row_task, objects, size, 0);
    odd.add_clx("clx", objects.timed);
    round.add_clx("round size", objects.timed);
    report(state, env, format_power_of_two(size) + " - 57",
           {odd.get_candidates().back(), round.get_candidates().back()});
}

} // namespace

void add_algorithm_rows() {
    for (const task& row_task : get_tasks()) {
        if (row_task.log2_large_size == 0) continue;
        const std::string name = "algorithm_" + row_task.name;
        const auto add_size = [&](const char* suffix, std::size_t size) {
            add_row(name + suffix, [&row_task, size](benchmark::State& state, const environment& env) {
                compare_with_peers(state, env, row_task, size != 0 ? size : get_large_size(env, row_task));
            });
        };
        add_size("", 0);
        add_size("_small", std::size_t{1} << log2_small_size);
        add_size("_tiny", 4096);
        add_row(name + "_odd", [&row_task](benchmark::State& state, const environment& env) {
            compare_with_round_size(state, env, row_task);
        });
    }
}

} // namespace bench
