// Sets up clx and its peers on one problem, and verifies each against an independent implementation.
#pragma once

#include "problem.hpp"

namespace bench {

struct algorithm_candidate {
    std::string name;
    /// Restores the arrays that the job changes in place, and blocks.
    std::function<void()> restore;
    /// Blocks until the work has ended.
    algorithm_job job;
};

/// The clx::algorithms objects of one queue, which keep their programs from one problem to the next.
struct algorithm_objects {
    explicit algorithm_objects(const clx::queue& target);

    const clx::queue* queue;
    clx::algorithms generator, timed;
    /// Has the portable path. It is empty unless `timed` has the NVIDIA path.
    clx::algorithms portable;
};

/// The candidates of one problem. The first of CUB, Thrust and the standard library that applies is the reference, and
/// a function that adds a candidate throws if its value or outputs differ from the reference's.
class candidate_set {
public:
    /// Sets up `selected_task` with `size` elements from `offset`, and adds the reference unless it is never timed.
    candidate_set(const task& selected_task, algorithm_objects& objects, std::size_t size, std::size_t offset);
    candidate_set(const candidate_set&) = delete;
    candidate_set& operator=(const candidate_set&) = delete;
    ~candidate_set() = default;

    /// Returns the task's call on `algorithms` as the candidate `name`, without running or adding it.
    [[nodiscard]] algorithm_candidate make_clx_candidate(const std::string& name, clx::algorithms& algorithms) const;
    /// Adds the task's call on `algorithms` as the candidate `name`.
    void add_clx(const std::string& name, clx::algorithms& algorithms);
    /// Adds the peers that use the problem's own buffers.
    void add_opencl_peers();

    [[nodiscard]] const std::vector<algorithm_candidate>& get_candidates() const { return candidates_; }

private:
    void set_up_reference(const algorithm_peer& peer);
    [[nodiscard]] algorithm_candidate make_opencl_candidate(const std::string& name, const algorithm_job& job) const;
    void add_verified(const algorithm_candidate& candidate);
    [[nodiscard]] operands make_operands() const;

    const task* task_;
    problem problem_;
    clx_job clx_job_;
    operands opencl_operands_, reference_operands_;
    const memory_space* reference_memory_ = nullptr;
    std::vector<std::shared_ptr<void>> reference_arrays_;
    std::uint64_t expected_value_ = 0;
    std::vector<algorithm_candidate> candidates_;
};

} // namespace bench
