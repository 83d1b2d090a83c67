/// \file
/// The inputs and results of clx::tune. Include <clx/extras/tune.hpp> for them.
#pragma once

#include <clx/config.hpp>
#include <clx/kernel.hpp>
#include <clx/ndrange.hpp>
#include <clx/source.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

CLX_DETAIL_BEGIN

/// One configuration for building and launching a kernel.
struct tune_variant {
    clx::source source; ///< The source code, with this variant's defines.
    ndrange range;      ///< Without a local size, several are tried.
};

/// One row of a tuning's table.
struct tune_trial {
    std::size_t variant;      ///< The index of its variant, which is 0 if a single kernel is tuned.
    ndrange range;            ///< The launched range. Without a local size, clx chose one.
    result<cl_ulong> time_ns; ///< The median time, or the error for which the trial was skipped.
};

/// The result of clx::tune.
struct tuning {
    std::vector<tune_trial> trials; ///< Every trial, in the order in which they ran.
    tune_trial best;                ///< The fastest of them.
};

/// The settings of clx::tune.
struct tune_options {
    /// The number of timed launches in a trial. One warm-up launch precedes them, during which the driver may compile.
    unsigned repeats = 5;
    /// The maximum number of local sizes for one range. Those with long rows and about 256 work-items are preferred.
    std::size_t max_local_sizes = 32;
    /// Passed to the build of every variant.
    std::string build_options = {};
    /// Restores state that `restore_memory` does not cover, such as a pipe, before every launch and once at the end.
    /// It is not timed, and its error ends the tuning.
    std::function<result<void>()> reset = {};
    /// Called after each `trial`, with the number of completed trials and the total.
    std::function<void(const tune_trial& trial, std::size_t completed_count, std::size_t total_count)> progress = {};
    /// After every launch, restores the buffers, images, SVM and USM that the launcher's commands may have written
    /// through its submission. This takes a copy of each. If false, they keep what the trials wrote.
    bool restore_memory = true;
};

/// Launches `candidate` once over `range`: `return candidate.launch(target.forward(), range, arguments...)`.
using tune_launcher = std::function<result<void>(const submission& target, kernel& candidate, const ndrange& range)>;

CLX_DETAIL_END
