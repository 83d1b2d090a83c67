// Runs the trials of a tuning.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/tune/local_sizes.hpp>
#include <clx/extras/detail/tune/undo_log.hpp>
#include <clx/extras/tune_types.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// One call of clx::tune: plan_trials() for each variant, then run_trials() for each, then finish_tuning().
class tuner {
public:
    tuner(const queue& target_queue, const tune_launcher& launch, const tune_options& options,
          source_location location) noexcept
        : queue_(&target_queue), launch_(&launch), options_(&options), location_(location), undo_log_(location) {}

    result<void> plan_trials(std::size_t variant, const ndrange& range) {
        CLX_TRY_ASSIGN(const cl_command_queue_properties properties, queue_->info<CL_QUEUE_PROPERTIES>(location_));
        if ((properties & CL_QUEUE_PROFILING_ENABLE) == 0)
            return error(CL_PROFILING_INFO_NOT_AVAILABLE, profiling_required_message, location_);
        CLX_TRY_ASSIGN(const std::size_t resolution,
                       queue_->device().info<CL_DEVICE_PROFILING_TIMER_RESOLUTION>(location_));
        has_timer_ = resolution != 0;
        if (options_->repeats == 0)
            return error(CL_INVALID_VALUE, "tune_options::repeats is 0, but must be at least 1", location_);
        if (!*launch_) return error(CL_INVALID_VALUE, "the launcher is an empty std::function", location_);
        std::vector<ndrange> ranges;
        if (range.local_size(0) == 0) {
            CLX_TRY_ASSIGN(ranges,
                           list_candidate_ranges(queue_->device(), range, options_->max_local_sizes, location_));
        }
        if (ranges.empty() || !range.is_padded()) trials_.push_back({variant, range, {}});
        for (const ndrange& candidate_range : ranges) trials_.push_back({variant, candidate_range, {}});
        return {};
    }

    /// Times the trials of `variant`, or stores the error of `candidate` in each of them.
    result<void> run_trials(std::size_t variant, const result<kernel*>& candidate) {
        while (completed_count_ < trials_.size() && trials_[completed_count_].variant == variant) {
            tune_trial& trial = trials_[completed_count_++];
            if (candidate)
                CLX_TRY(measure_trial(**candidate, trial));
            else
                trial.time_ns = candidate.error();
            if (options_->progress) options_->progress(trial, completed_count_, trials_.size());
        }
        return {};
    }

    result<tuning> finish_tuning() {
        if (trials_.empty()) return error(CL_INVALID_VALUE, "variants is empty", location_);
        CLX_TRY(reset());
        const auto is_faster = [](const tune_trial& a, const tune_trial& b) {
            return a.time_ns && (!b.time_ns || *a.time_ns < *b.time_ns);
        };
        tune_trial best = *std::min_element(trials_.begin(), trials_.end(), is_faster);
        if (best.time_ns) return tuning{std::move(trials_), std::move(best)};
        string_builder message;
        message.print("none of %zu trial%s ran; the first: ", trials_.size(), get_plural_suffix(trials_.size()));
        message.append(best.time_ns.error().explanation());
        return error(best.time_ns.error().code(), message.view(), location_);
    }

private:
    /// Also finishes the queue, since an out-of-order one could run a launch before the reset.
    result<void> reset() const {
        if (options_->reset) CLX_TRY(options_->reset());
        return queue_->finish(location_);
    }

    /// Sets `trial.time_ns`, to an error if the trial is skipped. An error that it returns ends the tuning.
    result<void> time_launch(kernel& candidate, tune_trial& trial) const {
        const queue& launch_queue = options_->restore_memory ? undo_log_.get_queue() : *queue_;
        event launch_event;
        const auto call_time = std::chrono::steady_clock::now();
        const result<void> launch_result =
            (*launch_)(launch_queue.signal(launch_event, location_), candidate, trial.range);
        if (launch_result && !launch_event)
            return error(CL_INVALID_EVENT,
                         "the launcher did not signal its submission's event, which times the launch; pass the "
                         "submission's forward() to the launch",
                         location_);
        trial.time_ns = launch_result.and_then([&]() -> result<cl_ulong> {
            if (has_timer_) return launch_event.duration_ns(location_);
            CLX_TRY(launch_event.wait(location_));
            const auto start_time = (std::max)(call_time, undo_log_.get_last_save_time());
            return static_cast<cl_ulong>(
                std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_time).count());
        });
        return {};
    }

    result<void> measure_trial(kernel& candidate, tune_trial& trial) {
        std::vector<cl_ulong> times;
        while (times.size() <= options_->repeats) {
            CLX_TRY(reset());
            if (options_->restore_memory && !undo_log_.get_queue()) CLX_TRY(undo_log_.open(*queue_));
            CLX_TRY(time_launch(candidate, trial));
            CLX_TRY(undo_log_.roll_back());
            if (!trial.time_ns) return {};
            times.push_back(*trial.time_ns);
        }
        std::sort(times.begin() + 1, times.end());
        trial.time_ns = times[1 + (options_->repeats / 2)];
        return {};
    }

    const queue* queue_;
    const tune_launcher* launch_;
    const tune_options* options_;
    source_location location_;
    undo_log undo_log_;
    std::vector<tune_trial> trials_;
    std::size_t completed_count_ = 0;
    /// Rusticl's timer has a resolution of 0 and returns invalid times, so the host's clock is used there.
    bool has_timer_ = true;
};

} // namespace detail
CLX_DETAIL_END
