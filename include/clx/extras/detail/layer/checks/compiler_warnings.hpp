// Reports the OpenCL compiler's warnings for a kernel's source code.
//
// The source code is compiled a second time, with warnings enabled. The program that runs is therefore the user's own,
// with its own log, and an option such as -Werror does not make it fail.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/program/source_build.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>
#include <clx/extras/detail/layer/state/function_index.hpp>
#include <clx/extras/detail/local_variables.hpp>
#include <clx/extras/detail/support.hpp>

#include <chrono>
#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class compiler_warnings {
public:
    /// Reports each warning once, at the first launch of a kernel that reaches the function which contains it.
    void operator()(checked_launch& launch) {
        if (launch.record.launches != 0 || launch.diagnostics.ignores(diagnostic::compiler_warning::kind)) return;
        const program_state& program = *launch.kernel.program;
        if (!program.source || launch.record.traits.is_internal) return;
        const std::string options = remove_werror(program.source->options.view());
        const auto [entry, is_new] =
            unreported_.try_emplace(std::hash<std::string>()(options + std::string(program.source->code.view())));
        if (is_new) entry->second = collect_warnings(launch, *program.source, options);
        if (entry->second.empty()) return;

        const kernel_analysis reachable(program, launch.kernel.name);
        std::erase_if(entry->second, [&](const parsed_warning& warning) {
            if (!warning.function.empty() && !reachable.reaches(warning.function)) return false;
            launch.diagnostics.warning(diagnostic::compiler_warning{warning.position, warning.message, warning.function,
                                                                    warning.function == launch.kernel.name},
                                       warning.position + warning.message);
            return true;
        });
    }

private:
    struct parsed_warning {
        /// "main.cl:4".
        std::string position;
        std::string message;
        /// Empty if it is unknown.
        std::string function;
    };

    /// Warnings that nearly always indicate a defect. All others are disabled, including a driver's defaults.
    static constexpr std::string_view enabled_warnings[] = {
        "uninitialized",        "array-bounds",          "division-by-zero",   "return-type",
        "unsequenced",          "null-dereference",      "infinite-recursion", "empty-body",
        "return-stack-address", "sizeof-array-argument", "unused-comparison",  "for-loop-analysis"};

    static std::string remove_werror(std::string_view original) {
        std::string filtered;
        for (option_reader reader(original); reader.next() != option_kind::end;)
            if (!reader.get_spelling().starts_with("-Werror")) filtered.append(reader.get_spelling()).append(" ");
        return filtered;
    }

    static line_map offset_line_map(const line_map& original) {
        line_map lines;
        lines.runs.append(original.runs);
        lines.names.append(original.names.view());
        lines.aliases.append(original.aliases.view());
        lines.preamble = original.preamble + 1 + static_cast<std::uint32_t>(std::size(enabled_warnings));
        return lines;
    }

    /// Compiles `code` with `options`, and returns the build log.
    static std::string compile(const checked_launch& launch, std::string_view code, const std::string& options,
                               internal_failure& failed) {
        std::string source_code = disable_warnings_pragma;
        for (const std::string_view name : enabled_warnings)
            source_code.append("#pragma clang diagnostic warning \"-W").append(name).append("\"\n");
        // NVIDIA's cache stores no log, so the source code must be unique. PoCL's stores one, and ignores comments.
        source_code.append(code).append("\n\n// ");
        source_code.append(std::to_string(std::chrono::system_clock::now().time_since_epoch().count())).append("\n");
        driver_quirks quirks;
        if (!failed.record_result(read_quirks(launch.device, quirks, {}), "query")) return {};
        if (quirks.logs_only_failures) source_code.append(";\n#error the end\n");
        owned<cl_program> program;
        const cl_int build_code = build_from_source(launch.context, {source_code.c_str()}, options.c_str(),
                                                    build_step::compile, program, 1, &launch.device);
        const bool is_expected_failure = quirks.logs_only_failures && build_code == CL_COMPILE_PROGRAM_FAILURE;
        if (!is_expected_failure && !failed.record_result(build_code, "clCompileProgram")) return {};
        string_builder log;
        failed.record_result(
            query_string({query_kind::build, program.get(), launch.device}, CL_PROGRAM_BUILD_LOG, log, {}),
            "clGetProgramBuildInfo");
        return std::string(log.view());
    }

    /// Clang treats a `local` variable as private, so it warns where one work-item initializes it for the work-group.
    static bool is_about_local_variable(const source_analysis& analysis, std::string_view message) {
        if (!consume_prefix(message, "variable '")) return false;
        const std::string_view name = consume_until(message, '\'');
        return message.starts_with(" is used uninitialized whenever") && is_local_variable(analysis, name);
    }

    static std::vector<parsed_warning> collect_warnings(checked_launch& launch, const program_source& source,
                                                        const std::string& options) {
        internal_failure failed;
        string_builder log;
        map_log(compile(launch, source.code.view(), options, failed), offset_line_map(source.lines), log);
        if (log.failed()) failed.record_result(CL_OUT_OF_HOST_MEMORY, "allocation");
        if (failed.has_error())
            launch.diagnostics.skip({"compiler warnings were not collected", failed.format_reason()});
        const function_index functions(source);
        std::vector<parsed_warning> warnings;
        for (std::string_view remaining = log.view(); !remaining.empty();) {
            std::optional<parsed_warning> warning = parse_warning(consume_until(remaining, '\n'), functions);
            if (warning && !is_about_local_variable(source.analysis, warning->message))
                warnings.push_back(std::move(*warning));
        }
        return warnings;
    }

    /// PoCL writes "warning: FILE:3:7: message", and the others "FILE:3:7: warning: message".
    static std::optional<parsed_warning> parse_warning(std::string_view line, const function_index& functions) {
        constexpr const char* label = "warning: ";
        const bool is_label_first = consume_prefix(line, label);
        const std::size_t end = is_label_first ? line.find(": ") : line.find(": warning: ");
        if (end == std::string_view::npos) return std::nullopt;
        // Inside a macro PoCL adds " <Spelling=FILE:1:9>".
        std::string_view position = get_file_name(line.substr(0, (std::min)(end, line.find(" <Spelling="))));
        const std::optional<unsigned> column = consume_last_number(position);
        if (!column) return std::nullopt;
        std::string_view file_name = position;
        const std::optional<unsigned> line_number = consume_last_number(file_name);
        return parsed_warning{
            std::string(position), std::string(trim(line.substr(end + 2 + (is_label_first ? 0 : std::strlen(label))))),
            std::string(line_number ? functions.find_function(file_name, *line_number, *column) : "")};
    }

    /// Removes a suffix such as ":12" from `position`, and returns its number.
    static std::optional<unsigned> consume_last_number(std::string_view& position) {
        const std::size_t colon = position.rfind(':');
        std::string_view digits = colon != std::string_view::npos ? position.substr(colon + 1) : std::string_view();
        unsigned number = 0;
        if (!consume_number(digits, number)) return std::nullopt;
        position = position.substr(0, colon);
        return number;
    }

    /// By the hash of the source code and options of each program that has been compiled.
    std::map<std::size_t, std::vector<parsed_warning>> unreported_;
};

} // namespace detail::layer
CLX_DETAIL_END
