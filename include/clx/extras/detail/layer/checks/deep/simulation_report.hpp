// Reads the output of `clx-replay --check`, whose --help describes the records.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/capture/format.hpp>
#include <clx/extras/detail/layer/checks/diagnostic_sink.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer::deep {

inline constexpr const char* not_simulated = "it was not simulated";

inline constexpr std::string_view simulated_kinds[] = {"write-outside", "read-outside", "misaligned",   "item-race",
                                                       "barrier",       "async-copy",   "uninitialized"};

/// A diagnostic whose message clx-replay has formatted.
template <std::size_t KindIndex>
struct formatted_diagnostic {
    static constexpr std::string_view kind = simulated_kinds[KindIndex];
    std::string_view message;

    friend std::string format_message(const formatted_diagnostic& record, const std::string& /*command*/) {
        return std::string(record.message);
    }
};

struct simulated_diagnostic {
    bool is_error = false;
    std::string kind;
    std::string message;

    template <std::size_t KindIndex = 0>
    void report_to(diagnostic_sink& diagnostics) const {
        if constexpr (KindIndex < std::size(simulated_kinds)) {
            const formatted_diagnostic<KindIndex> record{message};
            if (kind != record.kind)
                report_to<KindIndex + 1>(diagnostics);
            else if (is_error)
                diagnostics.error(record);
            else
                diagnostics.warning(record, "simulated");
        }
    }
};

struct simulation_report {
    /// An error is the last.
    std::vector<simulated_diagnostic> diagnostics{};
    std::vector<skipped_check> skipped_checks{};
    /// Both are 0 unless the simulation completed.
    std::uint64_t simulated_item_count = 0;
    std::uint64_t item_count = 0;
    /// Another simulation of this kernel would cost as much and fail in the same way.
    bool is_unsupported = false;
    std::string debugger_command{};
};

inline simulation_report make_failure_report(std::string reason, bool is_unsupported) {
    return {.skipped_checks = {{not_simulated, std::move(reason)}}, .is_unsupported = is_unsupported};
}

/// Any `output` but a complete report of this version gives a failure report.
inline simulation_report parse_report(std::string_view output) {
    const std::string_view first_line = consume_until(output, '\n');
    capture::record_reader header(first_line);
    if (header.get_keyword() != capture::report_keyword)
        return make_failure_report(
            "clx-replay failed (" + std::string(first_line.empty() ? "no output" : first_line) + ")", true);
    if (const auto version = header.read_number<unsigned>(); version != capture::report_version)
        return make_failure_report("clx-replay writes reports of version " + std::to_string(version) + ", not " +
                                       std::to_string(capture::report_version),
                                   true);
    simulation_report parsed;
    while (!output.empty()) {
        capture::record_reader record(consume_until(output, '\n'));
        const std::string_view keyword = record.get_keyword();
        if (keyword == "end") return parsed;
        if (keyword == "error" || keyword == "warning") {
            parsed.diagnostics.push_back({keyword == "error", record.read_string(), record.read_string()});
        } else if (keyword == "skipped") {
            parsed.skipped_checks.push_back({record.read_string(), record.read_string(), record.read_number() != 0});
        } else if (keyword == "simulated") {
            parsed.simulated_item_count = record.read_number<std::uint64_t>();
            parsed.item_count = record.read_number<std::uint64_t>();
        } else if (keyword == "unsupported") {
            parsed.is_unsupported = true;
        } else if (keyword == "debugger") {
            parsed.debugger_command = record.read_string();
        }
        if (!record.is_complete()) break;
    }
    return make_failure_report("the report of clx-replay is malformed", true);
}

} // namespace detail::layer::deep
CLX_DETAIL_END
