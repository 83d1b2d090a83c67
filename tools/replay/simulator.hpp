// Checks one capture in Oclgrind, and formats the report. It runs the boundary sample for errors, the same for
// uninitialized memory, and then the other samples for errors, and stops at the first error. A failure of Oclgrind is a
// skipped check, and never a diagnostic.
#pragma once

#include "log_classifier.hpp"
#include "oclgrind_run.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clx::tools::replay {

struct check_settings {
    /// The path of this program.
    std::string replay_program;
    /// For all runs together.
    std::chrono::seconds timeout{20};
    std::set<std::string, std::less<>> ignored_kinds{};
};

inline std::string quote_for_shell(const std::string& argument) {
    if (std::ranges::all_of(argument,
                            [](char c) { return is_identifier_character(c) || std::string_view("/.-=").contains(c); }))
        return argument;
    std::string quoted = "'";
    for (const char c : argument) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + "'";
}

class simulator {
public:
    simulator(const capture& launch, const check_settings& settings)
        : launch_(launch), settings_(settings), samples_(make_samples(launch)), program_(launch) {}

    /// Returns the report.
    std::string check() {
        format::append_record(report_, format::report_keyword, format::report_version);
        if (program_.has_uncaptured_variables()) {
            format::append_record(report_, "skipped", not_simulated, "its program-scope variables cannot be read", 0U);
            format::append_record(report_, "unsupported");
        } else {
            run_samples();
        }
        for (const diagnostic& found : diagnostics_)
            format::append_record(report_, found.is_error ? "error" : "warning", found.kind, found.message);
        if (!diagnostics_.empty()) format::append_record(report_, "debugger", format_debugger_command());
        format::append_record(report_, "end");
        return report_;
    }

    [[nodiscard]] bool has_error() const noexcept { return !diagnostics_.empty() && diagnostics_.back().is_error; }

private:
    using status = run_result::status;

    static constexpr const char* not_simulated = "it was not simulated";
    /// The race detector takes 50 times the memory of the buffers.
    static constexpr std::uint64_t max_mib_for_races = 64;

    [[nodiscard]] bool ignores(std::string_view kind) const { return settings_.ignored_kinds.contains(kind); }

    void run_samples() {
        const clock::time_point start = clock::now();
        if (!check_boundaries()) return;
        const clock::duration boundary_time = clock::now() - start;
        if (!has_error()) check_uninitialized();

        std::size_t completed_count = 1;
        for (; completed_count < samples_.size() && !has_error() && detects_races_; ++completed_count) {
            const double size_ratio = static_cast<double>(count_sampled_items(samples_[completed_count])) /
                                      static_cast<double>(count_sampled_items(samples_[0]));
            // A run that would time out is not started.
            const run_result result = clock::now() + (boundary_time * size_ratio) > deadline_
                                          ? run_result{status::timed_out}
                                          : run({.detects_races = true, .sample_index = completed_count});
            if (result.kind == status::completed) continue;
            add_skipped("data races between distant work-groups were not checked", result);
            break;
        }
        const auto& [x, y, z] = samples_[0];
        format::append_record(report_, "simulated", count_distinct_items(std::span(samples_).first(completed_count)),
                              std::uint64_t{x.global} * y.global * z.global);
    }

    /// Returns whether the simulation completed.
    bool check_boundaries() {
        constexpr const char* no_races = "data races between work-items were not checked";
        std::uint64_t byte_count = 0;
        for (const captured_memory& memory : launch_.memory) byte_count += memory.file.size;
        std::string race_skip_reason;
        if (!ignores(item_race::kind) && byte_count > max_mib_for_races << 20U)
            race_skip_reason = "its buffers exceed " + std::to_string(max_mib_for_races) + " MiB";
        detects_races_ = !ignores(item_race::kind) && race_skip_reason.empty();

        run_result result = run({.detects_races = detects_races_});
        if (detects_races_ && (result.kind == status::too_many_messages || result.kind == status::failed)) {
            race_skip_reason = format_reason(result);
            detects_races_ = false;
            result = run({});
        }
        if (result.kind != status::completed)
            add_unsupported(result.kind == status::timed_out ? "its simulation is incomplete" : not_simulated, result);
        else if (!race_skip_reason.empty())
            format::append_record(report_, "skipped", no_races, race_skip_reason, 0U);
        return result.kind == status::completed;
    }

    /// It has a run of its own, because its false positives could fill the limit on messages and hide errors.
    void check_uninitialized() {
        constexpr const char* description = "uninitialized local and private memory was not checked";
        if (ignores(uninitialized_value::kind)) return;
        // Oclgrind marks the results of read_image* and get_image_* as uninitialized at random.
        if (launch_.has_images())
            return format::append_record(report_, "skipped", description, "Oclgrind cannot track it with images", 0U);
        const run_result result = run({.detects_uninitialized = true});
        if (result.kind == status::timed_out)
            add_unsupported(description, result);
        else if (result.kind != status::completed)
            add_skipped(description, result);
    }

    [[nodiscard]] oclgrind_run start_run(const run_options& options) const {
        return {make_oclgrind_arguments(settings_.replay_program, launch_.directory, options), deadline_};
    }

    run_result run(const run_options& options) {
        std::optional<diagnostic> error;
        run_result result = collect_diagnostics(options, error);
        if (!error) return result;
        if (error->missing_fence != nullptr && is_fixed_by_fences(*error, options))
            error->message += std::string("; the barrier between them lacks ") + error->missing_fence;
        add_diagnostic(std::move(*error), options);
        return {};
    }

    /// Adds the warnings of one run, and sets `error` to its error.
    run_result collect_diagnostics(const run_options& options, std::optional<diagnostic>& error) {
        oclgrind_run process = start_run(options);
        log_classifier classifier(launch_, program_, samples_[options.sample_index], process);
        while (const std::optional<logged_message> message = process.read_message()) {
            std::optional<diagnostic> found = classifier.classify(*message);
            if (!found || ignores(found->kind)) continue;
            if (!found->is_error) {
                const bool ends_run = found->kind == uninitialized_value::kind;
                // One warning of a kind is enough, since each work-item repeats it.
                if (std::ranges::find(diagnostics_, found->kind, &diagnostic::kind) == diagnostics_.end() && !error)
                    add_diagnostic(std::move(*found), options);
                if (ends_run) return {};
            } else if (found->is_argument_overrun && found->kind == out_of_bounds_read::kind) {
                // CLX_CHECK=1 reports an out-of-bounds write in preference to a read, as in `x[n] += 1`.
                if (!error) error = std::move(found);
                process.limit_remaining_time(std::chrono::seconds(2));
            } else if (!error || found->is_argument_overrun) {
                error = std::move(found);
                return {};
            }
        }
        return process.get_result();
    }

    /// Returns whether `race` disappears when every barrier has both fences.
    [[nodiscard]] bool is_fixed_by_fences(const diagnostic& race, run_options options) const {
        if (!program_.analysis.reaches("barrier") && !program_.analysis.reaches("work_group_barrier")) return false;
        options.has_full_fences = true;
        oclgrind_run process = start_run(options);
        log_classifier classifier(launch_, program_, samples_[options.sample_index], process);
        while (const std::optional<logged_message> message = process.read_message())
            if (const auto found = classifier.classify(*message); found && found->positions == race.positions)
                return false;
        return process.get_result().kind == status::completed;
    }

    void add_diagnostic(diagnostic found, const run_options& options) {
        debugger_options_.detects_races |= found.kind == item_race::kind;
        debugger_options_.detects_uninitialized |= found.kind == uninitialized_value::kind;
        debugger_options_.sample_index = options.sample_index;
        diagnostics_.push_back(std::move(found));
    }

    [[nodiscard]] std::string format_debugger_command() const {
        std::string command = "oclgrind -i";
        for (const std::string& argument :
             make_oclgrind_arguments(settings_.replay_program, launch_.directory, debugger_options_))
            command += " " + quote_for_shell(argument);
        return command;
    }

    [[nodiscard]] std::string format_reason(const run_result& result) const {
        switch (result.kind) {
        case status::timed_out:
            return "the timeout of " + std::to_string(settings_.timeout.count()) + " s (CLX_CHECK_SECONDS) expired";
        case status::too_many_messages:
            return "Oclgrind reported over " + std::to_string(max_message_count) + " inconclusive messages";
        case status::build_failed:
            return "Oclgrind cannot build it (" + std::string(get_suffix_after(result.reason, "error: ")) + ")";
        default: return "Oclgrind cannot run it (" + result.reason + ")";
        }
    }

    void add_skipped(const char* description, const run_result& result) {
        // A build log has "input.cl:3:7: error: ...", with the physical line.
        const auto line_number = parse_number<std::size_t>(get_suffix_after(result.reason, "input.cl:"));
        const bool has_position = result.kind == status::build_failed && line_number >= 2 &&
                                  std::cmp_less_equal(line_number - 2, std::ranges::count(launch_.source_code, '\n'));
        format::append_record(report_, "skipped", description,
                              format_reason(result) +
                                  (has_position ? " at " + program_.index.format_position(line_number - 1) : ""),
                              has_position ? 1U : 0U);
    }

    void add_unsupported(const char* description, const run_result& result) {
        add_skipped(description, result);
        format::append_record(report_, "unsupported");
    }

    const capture& launch_;
    const check_settings& settings_;
    const clock::time_point deadline_ = clock::now() + settings_.timeout;
    const std::vector<sample> samples_;
    const analyzed_program program_;
    bool detects_races_ = false;
    std::vector<diagnostic> diagnostics_;
    run_options debugger_options_;
    std::string report_;
};

} // namespace clx::tools::replay
