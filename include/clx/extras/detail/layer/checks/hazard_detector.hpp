// Finds the open mappings and the unordered commands that use the same memory as one command.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/diagnostic_sink.hpp>
#include <clx/extras/detail/layer/state/history.hpp>

#include <concepts>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// A proved conflict is an error, and a possible one a warning.
enum class conflict : unsigned char { none, possible, proved };

/// Classifies an access by the current command against one by another command to the same root.
template <class Classifier>
concept conflict_classifier = std::is_invocable_r_v<conflict, Classifier&, const access_record&, const access_record&>;

class hazard_detector {
public:
    /// `arguments` are empty for a command that is not a launch.
    hazard_detector(command_record& current, const std::vector<launch_argument>& arguments, const history& earlier,
                    memory_states& memory, diagnostic_sink& diagnostics) noexcept
        : current_(&current), arguments_(&arguments), history_(&earlier), memory_(&memory), diagnostics_(&diagnostics) {
    }

    /// Adds the observed write `written`.
    void add_write(access_record written) { current_->accesses.push_back(std::move(written)); }

    /// Reports the conflicts in which this command's part is certain.
    void report_conflicts() {
        report_conflicts([](const access_record& /*access*/) { return false; });
    }

    /// `writes_all(access)` tries to prove that an argument which was mostly written was written in full.
    template <std::predicate<const access_record&> Predicate>
    void report_conflicts(Predicate writes_all) {
        report([&](const access_record& access, const access_record& other) {
            if (access.conflicts_with(other) || access.covers(other)) return conflict::proved;
            if (!access.nearly_covers(other)) return conflict::none;
            return writes_all(access) ? conflict::proved : conflict::possible;
        });
    }

    /// For a kernel without shadow execution: reports an argument that another command overwrites completely.
    void report_covered_arguments() {
        report([](const access_record& access, const access_record& other) {
            if (other.covers(access)) return conflict::proved;
            return other.nearly_covers(access) ? conflict::possible : conflict::none;
        });
    }

    /// It stops at the first error.
    template <conflict_classifier Classifier>
    void report(Classifier classify) {
        for (const access_record& access : current_->accesses) {
            const memory_state* const state = find_tracked_state(*memory_, access.root);
            if (state == nullptr) continue;
            for (const open_mapping_record& mapping : state->mappings) {
                if (diagnostics_->skips_remaining_checks()) return;
                const conflict certainty = classify(access, mapping.part);
                add(certainty,
                    diagnostic::use_of_mapped{describe_use(access, certainty), mapping.call_site, mapping.part.writes});
            }
            if (diagnostics_->ignores(diagnostic::data_race::kind)) continue;
            for (const history::record& earlier : history_->get_records())
                if (!current_->follows(*earlier)) report_against(*earlier, access, classify);
        }
    }

private:
    template <conflict_classifier Classifier>
    void report_against(command_record& earlier, const access_record& access, Classifier& classify) {
        for (const access_record& other : earlier.accesses) {
            if (other.root != access.root || diagnostics_->skips_remaining_checks()) continue;
            const conflict certainty = classify(access, other);
            if (certainty == conflict::none || earlier.blocking_events.has_pending_after_wait()) continue;
            add(certainty, diagnostic::data_race{describe_use(access, certainty), current_->call_site, earlier.name,
                                                 earlier.call_site, other.writes, earlier.queue == current_->queue});
        }
    }

    template <diagnostic_record Record>
    void add(conflict certainty, const Record& record) {
        if (certainty == conflict::none || diagnostics_->ignores(Record::kind) ||
            current_->blocking_events.has_pending_after_wait())
            return;
        if (certainty == conflict::proved)
            diagnostics_->error(record);
        else
            diagnostics_->warning(record);
    }

    [[nodiscard]] diagnostic::memory_use describe_use(const access_record& access, conflict certainty) const noexcept {
        diagnostic::memory_use use{nullptr, access.is_image, access.writes, certainty == conflict::proved};
        for (const launch_argument& argument : *arguments_)
            if (use.argument == nullptr && argument.region.root == access.root &&
                (access.certain.overlaps(argument.region.range) || access.argument.overlaps(argument.region.range)))
                use.argument = &argument;
        return use;
    }

    command_record* current_;
    const std::vector<launch_argument>* arguments_;
    const history* history_;
    memory_states* memory_;
    diagnostic_sink* diagnostics_;
};

} // namespace detail::layer
CLX_DETAIL_END
