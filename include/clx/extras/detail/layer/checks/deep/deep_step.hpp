// The step that CLX_CHECK=deep adds: it captures some launches before they are enqueued, and has clx-replay simulate
// them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/extras/detail/layer/capture/writer.hpp>
#include <clx/extras/detail/layer/checks/deep/replay_process.hpp>
#include <clx/extras/detail/layer/checks/deep/schedule.hpp>
#include <clx/extras/detail/layer/checks/deep/simulation_report.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer::deep {

struct simulator_settings {
    /// The absolute path of clx-replay.
    std::string replay_program;
    /// For one launch.
    std::chrono::seconds timeout{20};
};

class deep_step {
public:
    deep_step(simulator_settings settings, report& out) : settings_(std::move(settings)), report_(&out) {}

    void operator()(checked_launch& launch) {
        const program_source* const program = capture::get_source(*launch.kernel.program);
        if (std::string skip_reason = get_skip_reason(launch, program); !skip_reason.empty())
            return launch.diagnostics.skip({not_simulated, std::move(skip_reason)});
        const launch_part range = capture::merge_parts(launch.call, launch_limits(launch.call.kernel, launch.device));

        site& state = sites_[get_site(launch, *program)];
        if (state.schedule.is_due(get_shape(launch, range)))
            check_launch(launch, *program, range, state);
        else if (state.rejection && state.rejected_call == make_call_key(launch, range))
            state.rejection->report_to(launch.diagnostics);
        else if (state.rejection && state.schedule.has_reached_limit())
            launch.diagnostics.skip({not_simulated, "its call site has reached the limit of " +
                                                        std::to_string(site_schedule::max_launch_count) +
                                                        " simulations"});
    }

private:
    /// The limit on a launch's buffers and images together.
    static constexpr std::uint64_t max_capture_mib = 256;

    struct site {
        site_schedule schedule;
        /// The error of the latest simulation. After the limit it is reported for later launches with the same sizes
        /// and values, which might crash the driver.
        std::optional<simulated_diagnostic> rejection;
        std::string rejected_call;
    };

    static std::string get_skip_reason(const checked_launch& launch, const program_source* program) {
        if (program == nullptr)
            return launch.kernel.program->objects.size() > 1 ? "it was linked from several sources"
                                                             : "its source is not available";
        for (const launch_argument& argument : launch.arguments)
            if (argument.declared->type.empty()) return "the driver reports no kernel signature";
        return {};
    }

    static launch_site get_site(const checked_launch& launch, const program_source& program) {
        const std::hash<std::string_view> hash;
        return {hash(program.code.view()) + (3 * hash(program.options.view())), std::string(launch.kernel.name),
                launch.diagnostics.get_call_site()};
    }

    static launch_shape get_shape(const checked_launch& launch, const launch_part& range) {
        launch_shape shape;
        for (unsigned d = 0; d < launch.call.dimensions; ++d) {
            shape.local_sizes.push_back(range.local[d]);
            shape.group_counts.push_back(((range.global[d] - 1) / (range.local[d] != 0 ? range.local[d] : 1)) + 1);
        }
        for (const launch_argument& argument : launch.arguments)
            if (argument.kind == argument_kind::local) shape.local_sizes.push_back(argument.value->size);
        return shape;
    }

    /// Equal for launches that differ at most in the contents of their memory objects.
    static std::string make_call_key(const checked_launch& launch, const launch_part& range) {
        std::string call;
        const auto add = [&](std::size_t size) { call += std::to_string(size) + " "; };
        for (unsigned d = 0; d < launch.call.dimensions; ++d)
            for (const std::size_t size : {range.offset[d], range.global[d], range.local[d]}) add(size);
        for (const launch_argument& argument : launch.arguments) {
            add(argument.region.object != nullptr ? argument.region.range.size() : argument.value->size);
            add(argument.region.image_width);
            if (argument.kind == argument_kind::value || argument.kind == argument_kind::sampler)
                call.append(argument.value->bytes);
        }
        return call;
    }

    void check_launch(checked_launch& launch, const program_source& program, const launch_part& range, site& state) {
        diagnostic_sink& diagnostics = launch.diagnostics;
        const std::vector<capture::memory_block> blocks = capture::make_memory_blocks(launch.arguments);
        std::uint64_t byte_count = 0;
        for (const capture::memory_block& block : blocks) byte_count += block.get_byte_count();
        if (byte_count > max_capture_mib << 20U)
            return diagnostics.skip({not_simulated, "its buffers exceed " + std::to_string(max_capture_mib) + " MiB"});

        capture::temporary_directory directory;
        const internal_failure failed = capture::writer::write(launch, program, blocks, directory);
        simulation_report result =
            failed.has_error() ? make_failure_report(failed.format_reason(), false) : simulate(directory, diagnostics);
        if (result.item_count != 0) report_->add_simulated(result.simulated_item_count, result.item_count);
        for (skipped_check& skipped : result.skipped_checks) diagnostics.skip(std::move(skipped));
        bool is_new = false;
        for (const simulated_diagnostic& simulated : result.diagnostics) {
            simulated.report_to(diagnostics);
            is_new |= kept_.emplace(diagnostics.get_call_site(), simulated.kind, diagnostics.get_command_name()).second;
        }
        if (is_new) {
            directory.keep();
            diagnostics.add_note("  to step through it: " + result.debugger_command);
        }

        const bool is_rejected = !result.diagnostics.empty() && result.diagnostics.back().is_error;
        state.rejection = is_rejected ? std::optional(result.diagnostics.back()) : std::nullopt;
        state.rejected_call = make_call_key(launch, range);
        state.schedule.add(get_shape(launch, range), is_rejected);
        if (result.is_unsupported) state.schedule.disable();
    }

    simulation_report simulate(const capture::temporary_directory& directory, const diagnostic_sink& diagnostics) {
        using namespace std::chrono_literals;
        const auto describe = [](int error_number) {
            return " (" + std::generic_category().message(error_number) + ")";
        };
        if (directory.get_error_number() != 0)
            return make_failure_report("its temporary files cannot be written" + describe(directory.get_error_number()),
                                       false);
        const std::string seconds = std::to_string(settings_.timeout.count());
        std::vector<std::string> arguments{settings_.replay_program, "--check", "--timeout=" + seconds};
        for (const std::string_view kind : simulated_kinds)
            if (diagnostics.ignores(kind)) arguments.push_back("--ignore=" + std::string(kind));
        arguments.push_back(directory.get_path());

        const std::string report_path = directory.get_path() + "/report.tsv";
        replay_process process(std::move(arguments), report_path);
        if (process.get_error_number() != 0)
            return make_failure_report("clx-replay cannot be started" + describe(process.get_error_number()), true);
        if (!process.wait_for(1s))
            report_->add_line("CLX_CHECK: simulating " + diagnostics.get_command_name() + " at " +
                              diagnostics.get_call_site() + ", for at most " + seconds + " s");
        // clx-replay enforces the timeout itself.
        if (!process.wait_for(settings_.timeout + 30s)) return make_failure_report("clx-replay did not exit", true);
        string_builder output;
        if (const int error_number = append_file(report_path.c_str(), std::size_t{1} << 20U, output))
            return make_failure_report("the report of clx-replay cannot be read" + describe(error_number), true);
        return parse_report(output.view());
    }

    simulator_settings settings_;
    report* report_;
    std::map<launch_site, site> sites_;
    /// A capture is kept for the diagnostics that are printed: one for each call site, kind and kernel.
    std::set<std::tuple<std::string, std::string, std::string>> kept_;
};

} // namespace detail::layer::deep
CLX_DETAIL_END
