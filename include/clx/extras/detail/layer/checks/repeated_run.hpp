// Checks a repeatable kernel: it executes on shadow buffers with each poison value, and then on its own buffers as it
// would without the check.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/dependence.hpp>
#include <clx/extras/detail/layer/checks/hazard_detector.hpp>
#include <clx/extras/detail/layer/checks/probe_values.hpp>
#include <clx/extras/detail/layer/checks/unordered_writes.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class repeated_run {
public:
    /// Reports to `launch.diagnostics`, and adds the kernel's writes to `hazards`. Returns whether the buffers'
    /// uninitialized ranges were updated.
    static bool check(checked_launch& launch, std::vector<shadow_buffer> shadows, hazard_detector& hazards) {
        repeated_run run(launch, std::move(shadows), hazards);
        // A kernel that spins would never terminate if poison replaced the value that it waits for.
        if (launch.record.traits.may_spin)
            hazards.report_covered_arguments();
        else
            check_unordered_writes(run.execution_, hazards);
        const bool is_known = !launch.diagnostics.skips_remaining_checks() && run.run_with_each_poison();
        if (run.execution_.failed()) run.report_failure();
        if (const internal_failure failed = run.execution_.restore_arguments(); failed.has_error())
            launch.diagnostics.fail(failed);
        if (!is_known || run.execution_.failed() || launch.diagnostics.skips_remaining_checks()) return false;
        run.update_uninitialized();
        return true;
    }

private:
    /// A partly initialized buffer needs a slow host comparison per launch, so tracking stops after this many.
    static constexpr unsigned max_host_comparisons = 16;
    /// The limit on consecutive launches whose executions differ without proving a defect.
    static constexpr unsigned max_inconclusive_count = 8;
    /// Each probe value costs an execution, so only this many launches of a kernel get them.
    static constexpr unsigned max_probed_launch_count = 4;

    repeated_run(checked_launch& launch, std::vector<shadow_buffer> shadows, hazard_detector& hazards)
        : launch_(launch), hazards_(hazards),
          execution_(launch.shadow_state, launch.call, std::move(shadows), local_redzones(launch)),
          shadows_(execution_.get_shadows()), remaining_poison_(shadows_.size()),
          was_hung_(launch.shadow_state.is_hung()) {}

    void report_failure() {
        if (was_hung_) return launch_.diagnostics.skip(execution_.get_context().get_failure());
        if (execution_.get_context().is_hung()) return report_timeout();
        const cl_int fault = execution_.get_context().get_launch_fault();
        if (fault == CL_SUCCESS || !launch_.diagnostics.error(diagnostic::device_fault{fault}))
            launch_.diagnostics.skip(execution_.get_context().get_failure());
    }

    void report_timeout() {
        diagnostic::execution_timeout record;
        for (const shadow_buffer& shadow : shadows_)
            if (!shadow.poisoned.empty()) record.arguments.push_back(&shadow.first());
        launch_.diagnostics.error(record);
    }

    /// Poisons the uninitialized ranges, and all of a write-only buffer.
    void poison_bodies() {
        std::vector<std::pair<poison_kind, byte_set>> poison_ranges;
        for (const shadow_buffer& shadow : shadows_) {
            if (!shadow.image && shadow.state->host_comparisons < max_host_comparisons &&
                (shadow.first().region.flags & CL_MEM_WRITE_ONLY) != 0)
                poison_ranges.emplace_back(poison_kind::inaccessible, byte_set({0, shadow.range.size()}));
            else
                poison_ranges.emplace_back(poison_kind::uninitialized,
                                           shadow.to_body_offsets(shadow.state->uninitialized));
        }
        // With an uninitialized lock or hash table, the kernel may never terminate.
        if (launch_.record.traits.may_spin && std::any_of(poison_ranges.begin(), poison_ranges.end(),
                                                          [](const auto& ranges) { return !ranges.second.empty(); })) {
            if (launch_.diagnostics.ignores(diagnostic::execution_timeout::kind)) return;
            execution_.enable_timeout();
        }
        for (std::size_t i = 0; i < shadows_.size(); ++i)
            execution_.set_poison(i, poison_ranges[i].first, std::move(poison_ranges[i].second));
    }

    /// Returns whether `remaining_poison_` holds what stays uninitialized.
    bool run_with_each_poison() {
        poison_bodies();
        execution_.run({}, true);
        if (execution_.report_write_outside(launch_.diagnostics)) return false;
        std::vector<access_record> changes;
        changes.reserve(shadows_.size());
        for (std::size_t i = 0; i < shadows_.size(); ++i) changes.push_back(execution_.get_writes(i));

        const shadow_execution::hash_list baseline = execution_.get_hashes();
        std::vector<poison_value> differing;
        for (const poison_value value : {poison_value::second, poison_value::third}) {
            execution_.run({variation::area::everything, value});
            if (execution_.report_write_outside(launch_.diagnostics)) return false;
            if (execution_.get_hashes() != baseline) differing.push_back(value);
        }
        const bool is_sound = classify_differences(differing, baseline) && probe_uninitialized_inputs(baseline);
        if (!execution_.failed() && !launch_.diagnostics.skips_remaining_checks())
            record_writes(std::move(changes), baseline);
        return is_sound;
    }

    /// Returns whether the results differ only in poison that the kernel left or copied.
    bool classify_differences(const std::vector<poison_value>& differing, const shadow_execution::hash_list& baseline) {
        unsigned& inconclusive_count = launch_.record.inconclusive_count;
        const unsigned before = std::exchange(inconclusive_count, 0);
        for (const poison_value value : differing) {
            if (before >= max_inconclusive_count) {
                inconclusive_count = before;
                for (std::size_t i = 0; i < shadows_.size(); ++i) remaining_poison_[i] = shadows_[i].poisoned;
                launch_.diagnostics.skip({skipped_check::reads, nondeterministic_reason});
                return false;
            }
            const variation varied{variation::area::everything, value};
            comparison observed = compare_runs(execution_, varied);
            for (std::size_t i = 0; i < shadows_.size() && value == poison_value::second; ++i)
                remaining_poison_[i] = std::move(observed.bodies[i].remaining_poison);
            if (!observed.differs()) {
                // The first executions may have differed by chance, and these two agree by chance.
                for (std::size_t i = 0; i < shadows_.size() && !execution_.failed(); ++i)
                    if (observed.baseline[i] != baseline[i] && shadows_[i].three_lane_sizes == 0)
                        warn_of_nondeterminism(i);
                continue;
            }
            if (const std::optional<std::size_t> dependent_index =
                    find_dependent_buffer(execution_, varied, observed)) {
                report_dependence(value, *dependent_index);
            } else if (!execution_.failed()) {
                for (std::size_t i = 0; i < shadows_.size(); ++i)
                    if (observed.bodies[i].differs) warn_of_nondeterminism(i);
                launch_.diagnostics.skip({skipped_check::reads, nondeterministic_reason});
            }
            inconclusive_count = launch_.diagnostics.skips_remaining_checks() ? 0 : before + 1;
            return false;
        }
        return true;
    }

    void warn_of_nondeterminism(std::size_t index) {
        if (!launch_.record.traits.may_vary)
            launch_.diagnostics.warning(diagnostic::nondeterministic_result{&shadows_[index].first()});
    }

    /// A valid program rarely passes a buffer that is wholly uninitialized, and that the kernel references but does not
    /// write. Such a buffer is therefore tested with more values. Returns false if the result depends on one.
    bool probe_uninitialized_inputs(const shadow_execution::hash_list& baseline) {
        kernel_record& kernel = launch_.record;
        if (kernel.traits.may_spin || kernel.traits.is_internal ||
            kernel.probed_launch_count >= max_probed_launch_count)
            return true;
        std::vector<int> values;
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            const shadow_buffer& shadow = shadows_[i];
            if (shadow.poisoned_as != poison_kind::uninitialized || !shadow.is_all_poison() ||
                kernel.traits.unused_parameters.contains(shadow.first().index) ||
                (!shadow.is_const && !remaining_poison_[i].contains({0, shadow.range.size()})))
                continue;
            if (values.empty()) values = get_probe_values(launch_);
            if (std::ranges::none_of(values,
                                     [&](int value) { return depends_on_probe(execution_, i, value, baseline); }))
                continue;
            report_poisoned_input(shadow, poison_value::probe);
            return false;
        }
        if (!values.empty()) ++kernel.probed_launch_count;
        return true;
    }

    void report_dependence(poison_value value, std::size_t dependent_index) {
        diagnostic_sink& diagnostics = launch_.diagnostics;
        const std::optional<diagnostic::overrun> outside = find_read_outside(execution_, value, dependent_index);
        if (execution_.failed() || (outside && diagnostics.error(diagnostic::read_outside{*outside}))) return;
        const launch_argument* const local = find_local_read_outside(execution_, value, dependent_index);
        if (execution_.failed() || (local != nullptr && diagnostics.error(diagnostic::read_outside_local{local})))
            return;
        bool is_attributed = outside.has_value() || local != nullptr;
        for (std::size_t i = 0; i < shadows_.size() && !diagnostics.skips_remaining_checks(); ++i) {
            if (shadows_[i].poisoned.empty()) continue;
            const bool affects_result =
                compare_runs(execution_, {variation::area::body, value, i}).bodies[dependent_index].differs;
            if (execution_.failed()) return;
            if (affects_result) report_poisoned_input(shadows_[i], value);
            is_attributed |= affects_result;
        }
        if (!is_attributed) diagnostics.error(diagnostic::poison_dependence{});
    }

    /// Valid programs compute with a buffer's unused capacity and discard the result. A partial dependence is therefore
    /// an error only for a deterministic kernel whose result changes with the second poison value.
    void report_poisoned_input(const shadow_buffer& shadow, poison_value value) {
        diagnostic_sink& diagnostics = launch_.diagnostics;
        const bool is_conclusive = launch_.record.traits.is_deterministic && value == poison_value::second;
        const diagnostic::uninitialized_input input{&shadow.first(), shadow.is_all_poison()};
        if (shadow.poisoned_as == poison_kind::inaccessible && is_conclusive)
            diagnostics.error(diagnostic::read_of_write_only{&shadow.first()});
        else if (shadow.poisoned_as == poison_kind::inaccessible && !shadow.state->uninitialized.contains(shadow.range))
            diagnostics.warning(diagnostic::read_of_write_only{&shadow.first()});
        else if (!shadow.state->may_have_unused_capacity && (is_conclusive || input.is_whole))
            diagnostics.error(input);
        else
            diagnostics.warning(diagnostic::partly_initialized_input{input});
    }

    void record_writes(std::vector<access_record> changes, const shadow_execution::hash_list& baseline) {
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            // get_accesses has recorded the writes of an image.
            if (shadows_[i].is_const || shadows_[i].image) continue;
            shadows_[i].to_root_offsets(remaining_poison_[i]).for_each(byte_set::everything, [&](byte_range remaining) {
                changes[i].certain.remove(remaining);
                changes[i].mostly_written = {};
            });
            if (remaining_poison_[i].is_full()) changes[i].certain = {};
            if (shadows_[i].is_all_poison() && remaining_poison_[i].empty()) changes[i].certain.add(shadows_[i].range);
            if (report_write_to_read_only(shadows_[i], changes[i], launch_.diagnostics)) return;
            hazards_.add_write(std::move(changes[i]));
        }
        hazards_.report_conflicts([&](const access_record& access) { return overwrites(access, baseline); });
    }

    /// An unchanged element may have been rewritten with the same value. That is proved if poisoning it does not change
    /// the result.
    bool overwrites(const access_record& access, const shadow_execution::hash_list& baseline) {
        if (launch_.record.traits.may_spin) return false;
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            if (shadows_[i].first().region.root != access.root || !shadows_[i].range.contains(access.mostly_written))
                continue;
            const shadow_buffer before = shadows_[i];
            execution_.set_poison(i, poison_kind::inaccessible, byte_set({0, before.range.size()}));
            execution_.run({});
            execution_.set_poison(i, before.poisoned_as, before.poisoned);
            return !execution_.failed() && execution_.get_hashes()[i] == baseline[i];
        }
        return false;
    }

    void update_uninitialized() {
        const bool has_unused_capacity = !launch_.record.traits.is_deterministic ||
                                         std::any_of(shadows_.begin(), shadows_.end(), [](const shadow_buffer& shadow) {
                                             return shadow.state->may_have_unused_capacity && !shadow.poisoned.empty();
                                         });
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            const shadow_buffer& shadow = shadows_[i];
            memory_state& state = *shadow.state;
            const bool is_partial =
                !shadow.poisoned.empty() && (shadow.is_const ? !shadow.is_all_poison() : !remaining_poison_[i].empty());
            // The algorithms' scratch buffers are always partly initialized, which the user cannot change.
            if (is_partial && ++state.host_comparisons == max_host_comparisons && !launch_.record.traits.is_internal)
                launch_.diagnostics.skip(
                    {"tracking of the uninitialized ranges of " + shadow.first().name() + " was stopped",
                     "it was still partly initialized after 16 launches"});
            if (state.is_untracked || state.host_comparisons >= max_host_comparisons)
                state.uninitialized = {};
            else if (!shadow.is_const)
                keep_uninitialized(i, has_unused_capacity);
        }
    }

    void keep_uninitialized(std::size_t index, bool has_unused_capacity) {
        const shadow_buffer& shadow = shadows_[index];
        byte_set& uninitialized = shadow.state->uninitialized;
        const byte_set old = uninitialized;
        uninitialized.remove(shadow.get_root_range());
        shadow.to_root_offsets(remaining_poison_[index]).for_each(byte_set::everything, [&](byte_range remaining) {
            shadow.state->may_have_unused_capacity |= has_unused_capacity;
            if (shadow.poisoned_as == poison_kind::uninitialized)
                uninitialized.add(remaining);
            else
                old.for_each(remaining, [&](byte_range previous) { uninitialized.add(previous); });
        });
    }

    static constexpr const char* nondeterministic_reason = "its result is nondeterministic";

    checked_launch& launch_;
    hazard_detector& hazards_;
    shadow_execution execution_;
    const std::vector<shadow_buffer>& shadows_;
    /// For each shadow buffer, the bytes that still hold poison after a run.
    std::vector<byte_set> remaining_poison_;
    bool was_hung_;
};

} // namespace detail::layer
CLX_DETAIL_END
