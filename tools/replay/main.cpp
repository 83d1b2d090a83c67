// clx-replay: runs a launch that CLX_CHECK=deep has captured.
#include "replayer.hpp"
#include "simulator.hpp"

#include <err.h>
#include <getopt.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace clx::tools::replay {
namespace {

constexpr int usage_status = 2;
constexpr const char* usage = "clx-replay [OPTION...] DIRECTORY";
constexpr const char* description =
    R"(Runs the launch that is captured in DIRECTORY on the device that CLX_DEVICE selects, and prints
a hash of each buffer and image afterwards. CLX_CHECK=deep keeps a capture for each diagnostic.
'oclgrind -i clx-replay DIRECTORY' runs it in Oclgrind's debugger.

  -o, --output OUTPUT     write each buffer and image to OUTPUT/argument-INDEX.bin
      --sample N          under oclgrind, run only the work-groups of sample N; 0 is the boundaries
      --full-fences       under oclgrind, make every barrier fence local and global memory
      --check             instead, run each sample under oclgrind, and print a report
      --timeout SECONDS   with --check, the limit for all runs together (default 20)
      --ignore KIND       with --check, do not report diagnostics of KIND; may be repeated
  -h, --help              print this help
      --version           print the version

A report has one record a line, with tab-separated, percent-encoded fields:
  clx-report VERSION, error KIND MESSAGE, warning KIND MESSAGE, debugger COMMAND,
  simulated ITEM_COUNT TOTAL_ITEM_COUNT, skipped CHECK REASON HAS_POSITION, unsupported, end

The exit status is 1 if the capture is invalid, the launch fails or --check finds an error, and 2
if the command line is invalid.
)";

struct command_line {
    std::string directory;
    std::string output_directory;
    std::optional<std::size_t> sample_index;
    bool has_full_fences = false;
    bool is_check = false;
    check_settings check;
};

[[noreturn]] void exit_with_usage() {
    std::fprintf(stderr, "Usage: %s\nRun 'clx-replay --help' for the options.\n", usage);
    std::exit(usage_status);
}

unsigned parse_option_value(const char* name, std::string_view digits, unsigned minimum) {
    unsigned value = 0;
    std::string_view remaining = digits;
    if (!detail::consume_number(remaining, value) || !remaining.empty() || value < minimum)
        errx(usage_status, "%s is '%s', but must be an integer from %u to 999999999", name, digits.data(), minimum);
    return value;
}

command_line parse_command_line(int count, char** arguments) {
    enum option_code { sample_code = 256, fences_code, check_code, timeout_code, ignore_code, version_code };
    constexpr option options[] = {{"output", required_argument, nullptr, 'o'},
                                  {"sample", required_argument, nullptr, sample_code},
                                  {"full-fences", no_argument, nullptr, fences_code},
                                  {"check", no_argument, nullptr, check_code},
                                  {"timeout", required_argument, nullptr, timeout_code},
                                  {"ignore", required_argument, nullptr, ignore_code},
                                  {"help", no_argument, nullptr, 'h'},
                                  {"version", no_argument, nullptr, version_code},
                                  {}};
    command_line parsed;
    parsed.check.replay_program = arguments[0];
    for (int code = 0; (code = getopt_long(count, arguments, "ho:", options, nullptr)) != -1;) {
        switch (code) {
        case 'o': parsed.output_directory = optarg; break;
        case sample_code: parsed.sample_index = parse_option_value("--sample", optarg, 0); break;
        case fences_code: parsed.has_full_fences = true; break;
        case check_code: parsed.is_check = true; break;
        case timeout_code:
            parsed.check.timeout = std::chrono::seconds(parse_option_value("--timeout", optarg, 1));
            break;
        case ignore_code: parsed.check.ignored_kinds.emplace(optarg); break;
        case 'h': std::printf("Usage: %s\n\n%s", usage, description); std::exit(EXIT_SUCCESS);
        case version_code:
            std::printf("clx-replay %d.%d.%d\n", CLX_VERSION_MAJOR, CLX_VERSION_MINOR, CLX_VERSION_PATCH);
            std::exit(EXIT_SUCCESS);
        default: exit_with_usage();
        }
    }
    if (count - optind != 1) {
        warnx("expected one DIRECTORY, but got %d", count - optind);
        exit_with_usage();
    }
    if (parsed.is_check && (parsed.sample_index || parsed.has_full_fences || !parsed.output_directory.empty()))
        errx(usage_status, "--check cannot be combined with --output, --sample or --full-fences");
    parsed.directory = arguments[optind];
    return parsed;
}

int check_capture(const capture& launch, const check_settings& settings) {
    for (std::size_t i = 0; i < launch.memory.size(); ++i) load_memory(launch, i);
    clear_inherited_settings();
    simulator engine(launch, settings);
    std::fputs(engine.check().c_str(), stdout);
    return engine.has_error() ? EXIT_FAILURE : EXIT_SUCCESS;
}

void write_output(const std::filesystem::path& path, const std::string& bytes) {
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes << std::flush)) err(EXIT_FAILURE, "cannot write '%s'", path.c_str());
}

int replay_capture(const capture& launch, const command_line& options) {
    replay_settings settings{.has_full_fences = options.has_full_fences};
    if (options.sample_index) {
        const std::vector<sample> samples = make_samples(launch);
        if (*options.sample_index >= samples.size())
            errx(usage_status, "--sample is %zu, but the last sample of this launch is %zu", *options.sample_index,
                 samples.size() - 1);
        settings.groups = samples[*options.sample_index];
    }
    // The original device accepted the launch, so Oclgrind's default limits must not reject it.
    for (const char* const name :
         {"OCLGRIND_MAX_WGSIZE", "OCLGRIND_LOCAL_MEM_SIZE", "OCLGRIND_CONSTANT_MEM_SIZE", "OCLGRIND_GLOBAL_MEM_SIZE"})
        ::setenv(name, "1073741824", 0);
    // --check reads the output while the kernel runs.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);

    replayer player(launch, settings);
    player.run();
    if (options.sample_index && options.output_directory.empty()) return EXIT_SUCCESS;
    std::printf("kernel '%s' ran on %s\n", launch.kernel.c_str(),
                require_value(player.get_device().info<CL_DEVICE_NAME>()).c_str());
    for (const captured_argument& argument : launch.arguments) {
        if (argument.kind != captured_argument::category::memory) continue;
        const std::string bytes = player.read_argument(argument);
        std::printf("  %s: %zu bytes, hash %016" PRIx64 "\n", argument.format_name().c_str(), bytes.size(),
                    format::hash_bytes(bytes));
        if (!options.output_directory.empty())
            write_output(options.output_directory + "/argument-" + std::to_string(argument.index) + ".bin", bytes);
    }
    return EXIT_SUCCESS;
}

} // namespace
} // namespace clx::tools::replay

int main(int argc, char** argv) {
    namespace replay = clx::tools::replay;
    const replay::command_line options = replay::parse_command_line(argc, argv);
    const replay::capture launch = replay::load_capture(options.directory);
    return options.is_check ? replay::check_capture(launch, options.check) : replay::replay_capture(launch, options);
}
