// Interleaves the runs of a row's candidates, so that a change in the machine's load affects all of them equally.
#pragma once

#include "peer.hpp"

#include <clx/clx.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// The state that all rows share.
struct environment {
    clx::context context;
    clx::queue queue;
    std::vector<peer> peers;
    /// False on a CPU, or a GPU with little memory, where the rows use smaller sizes.
    bool full_size = false;
    /// This program, for rows that need another process.
    std::string executable;
};

struct candidate {
    std::string name;
    /// Runs the workload once, and returns the elapsed seconds.
    std::function<double()> run;
    /// The divisor of the time: a number of launches, bytes or operations.
    double units = 1;
};

struct comparison {
    std::string size;
    int round_count = 0;
    std::vector<candidate> candidates = {};
    /// Poisons the output, before each candidate's verified run.
    job poison_output = [] {};
    /// Returns whether the candidate's output is correct.
    std::function<bool(const candidate&)> is_correct = {};
};

/// Verifies each candidate of `row`, then reports its median seconds per unit as a counter of `state` with its name.
void run_comparison(benchmark::State& state, const comparison& row);

/// Returns a candidate's `run` that times `workload` until `queue` has finished.
std::function<double()> make_timed_run(const clx::queue& queue, job workload);

using row_function = std::function<void(benchmark::State&, const environment&)>;
void add_row(const std::string& name, row_function row);

void add_algorithm_rows();
/// Adds only the rows whose features the device of `env` has.
void add_call_rows(const environment& env);
void add_launch_rows();
void add_memory_rows();
void add_program_rows();
void add_replay_rows();

/// The child process of the cache row: builds once, with the cache in `directory` unless that is empty, and verifies
/// the kernel. Returns the seconds until the kernel was created.
double time_build(const environment& env, const std::string& directory);

} // namespace bench
