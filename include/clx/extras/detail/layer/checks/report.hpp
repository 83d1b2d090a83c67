// The check's output: each diagnostic once per call site, unless it is ignored, and the summary.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/extras/detail/json.hpp>
#include <clx/extras/detail/layer/checks/diagnostic.hpp>
#include <clx/extras/detail/layer/settings.hpp>
#include <clx/extras/detail/layer/state/skipped_check.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The kinds that CLX_CHECK_IGNORE drops: "kind" everywhere, and "kind:name" in one kernel.
class ignored_kinds {
public:
    explicit ignored_kinds(std::string_view list) {
        while (!list.empty()) {
            std::string_view kernel = consume_until(list, ',');
            if (trim(kernel).empty()) continue;
            const std::string_view kind = trim(consume_until(kernel, ':'));
            if (is_diagnostic_kind(kind))
                entries_.push_back({std::string(kind), std::string(trim(kernel))});
            else if (error_message_.empty())
                set_unknown_kind_error(kind);
        }
    }

    /// Returns the parse error, or an empty string.
    [[nodiscard]] const std::string& get_error_message() const noexcept { return error_message_; }

    [[nodiscard]] bool has(std::string_view kind, std::string_view kernel) const noexcept {
        return std::any_of(entries_.begin(), entries_.end(), [&](const entry& rule) {
            return rule.kind == kind && (rule.kernel.empty() || rule.kernel == kernel);
        });
    }

private:
    struct entry {
        std::string kind;
        std::string kernel;
    };

    void set_unknown_kind_error(std::string_view unknown) {
        error_message_ =
            "CLX_CHECK_IGNORE names '" + std::string(unknown) + "', which is not a diagnostic kind; valid kinds are";
        for (const std::string_view kind : diagnostic_kinds) error_message_.append(" ").append(kind).append(",");
        error_message_.pop_back();
    }

    std::vector<entry> entries_;
    std::string error_message_;
};

/// Any thread may call it, also inside a callback.
class report {
public:
    explicit report(const settings& configuration)
        : ignored_(configuration.ignore), out_(configuration.out), keeps_going_(configuration.keeps_going),
          simulates_(configuration.check == "deep"), run_directory_(configuration.run_directory) {}

    [[nodiscard]] const ignored_kinds& get_ignored_kinds() const noexcept { return ignored_; }
    /// Whether a command with an error runs.
    [[nodiscard]] bool keeps_going() const noexcept { return keeps_going_; }

    /// Programs often discard a launch's result, so an error is also printed. A language binding has one call site for
    /// all kernels, so `command` is part of the deduplication key.
    void add_error(std::string_view kind, const std::string& call_site, const std::string& command,
                   const std::string& message) {
        const std::scoped_lock lock(mutex_);
        if (totals_.errors++ == 0) create_marker_file(run_directory_, "error");
        if (totals_.printed.emplace(call_site, kind, "error in " + command).second)
            print(std::string(get_error_name(errc::check_failed)) + " (" + std::to_string(errc::check_failed) +
                  ") at " + call_site + ": " + message);
    }

    /// Counts a call of `function`, whose effects the check does not know.
    void add_unknown_command(const std::string& function) {
        const std::scoped_lock lock(mutex_);
        ++totals_.unknown_commands[function];
    }

    /// Warnings with the same `kind`, `call_site` and `topic` count as one.
    void add_warning(std::string_view kind, const std::string& call_site, std::string_view topic,
                     const std::string& message) {
        const std::scoped_lock lock(mutex_);
        if (!totals_.printed.emplace(call_site, kind, topic).second) return;
        ++totals_.warnings;
        print("CLX_CHECK warning at " + call_site + ": " + message);
    }

    /// A launch without `skipped_checks` was fully checked. Any other command is added only if it has some.
    void add_command(const std::string& name, bool is_launch, const std::string& call_site,
                     const std::vector<skipped_check>& skipped_checks) {
        const std::scoped_lock lock(mutex_);
        command_totals& counts = totals_.commands[name];
        counts.launches += is_launch ? 1 : 0;
        counts.incomplete_count += skipped_checks.empty() ? 0U : 1U;
        for (const skipped_check& skipped : skipped_checks) {
            const auto is_same = [&](const skipped_check_entry& old) {
                return old.description == skipped.description && old.reason == skipped.reason;
            };
            if (counts.skipped_checks.size() < max_skipped_checks &&
                std::none_of(counts.skipped_checks.begin(), counts.skipped_checks.end(), is_same))
                counts.skipped_checks.push_back({skipped, call_site});
        }
    }

    /// Prints a `line` that is not a diagnostic.
    void add_line(std::string_view line) const noexcept { print(line); }

    /// Under CLX_CHECK=deep, Oclgrind has run some of a launch's work-items.
    void add_simulated(std::uint64_t items_run, std::uint64_t items) {
        const std::scoped_lock lock(mutex_);
        ++totals_.simulated;
        totals_.items_run += items_run;
        totals_.items += items;
    }

    /// Clears the totals, for a forked child.
    void reset() {
        const std::scoped_lock lock(mutex_);
        totals_ = {};
    }

    void print_summary() {
        const std::scoped_lock lock(mutex_);
        std::size_t launches = 0;
        std::size_t kernels = 0;
        for (const auto& [name, counts] : totals_.commands) {
            launches += counts.launches;
            kernels += counts.launches != 0 ? 1 : 0;
        }
        std::fprintf(out_, "CLX_CHECK: %zu launch%s of %zu kernel%s; %zu error%s, %zu warning%s%s\n", launches,
                     launches == 1 ? "" : "es", kernels, get_plural_suffix(kernels), totals_.errors,
                     get_plural_suffix(totals_.errors), totals_.warnings, get_plural_suffix(totals_.warnings),
                     simulates_ && launches != 0 && totals_.simulated == 0 ? ", but no launch was simulated" : "");
        if (totals_.simulated != 0) print(format_simulation_summary(launches));
        for (const auto& [function, count] : totals_.unknown_commands)
            print("  " + std::to_string(count) + " unknown command" + get_plural_suffix(count) + " (" + function +
                  "): earlier uninitialized ranges and ordering were discarded");
        std::size_t lines = 0;
        for (const auto& [name, counts] : totals_.commands)
            if (!counts.skipped_checks.empty() && ++lines <= max_line_count)
                print(format_command_summary(name, counts));
        if (lines > max_line_count)
            std::fprintf(out_, "  and %zu more that were not fully checked\n", lines - max_line_count);
    }

private:
    static constexpr std::size_t max_skipped_checks = 3;
    static constexpr std::size_t max_line_count = 50;

    struct skipped_check_entry : skipped_check {
        /// The call site of the first command that skipped it.
        std::string call_site;
    };
    struct command_totals {
        std::size_t launches = 0;
        std::size_t incomplete_count = 0;
        std::vector<skipped_check_entry> skipped_checks;
    };
    struct totals {
        std::size_t errors = 0;
        std::size_t warnings = 0;
        std::size_t simulated = 0;
        /// Of the simulated launches.
        std::uint64_t items_run = 0;
        std::uint64_t items = 0;
        /// By "kernel 'add'" or "read".
        std::map<std::string, command_totals> commands;
        std::map<std::string, std::size_t> unknown_commands;
        /// The call site, the kind and the topic.
        std::set<std::tuple<std::string, std::string, std::string>> printed;
    };

    [[nodiscard]] std::string format_simulation_summary(std::size_t launch_count) const {
        std::string line = "  " + std::to_string(totals_.simulated) + " simulated";
        if (totals_.items_run != totals_.items)
            line += ", but only " + std::to_string(totals_.items_run) + " of their " + std::to_string(totals_.items) +
                    " work-items";
        if (launch_count > totals_.simulated)
            line += "; " + std::to_string(launch_count - totals_.simulated) + " not simulated";
        return line;
    }

    static std::string format_command_summary(const std::string& name, const command_totals& counts) {
        std::string line = "  " + name;
        if (counts.incomplete_count < counts.launches)
            line += ", in " + std::to_string(counts.incomplete_count) + " of " + std::to_string(counts.launches) +
                    " launches";
        const char* separator = ": ";
        for (const skipped_check_entry& skipped : counts.skipped_checks)
            line += std::exchange(separator, "; ") + skipped.description + ", because " + skipped.reason +
                    (skipped.has_source_position || skipped.call_site.empty() ? "" : " (" + skipped.call_site + ")");
        return line;
    }

    /// `line` may contain user-defined names, so terminal control characters are escaped.
    void print(std::string_view line) const noexcept {
        string_builder escaped;
        append_escaped(line, "", escaped);
        if (escaped.failed())
            std::fprintf(out_, "%.*s\n", get_print_length(line), line.data());
        else
            std::fprintf(out_, "%s\n", escaped.c_str());
    }

    const ignored_kinds ignored_;
    std::FILE* const out_;
    const bool keeps_going_;
    const bool simulates_;
    const std::string run_directory_;
    std::mutex mutex_;
    totals totals_;
};

} // namespace detail::layer
CLX_DETAIL_END
