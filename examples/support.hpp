// Helpers of the larger examples: parsing a size from the command line, and reporting results.
#pragma once

#include <clx/clx.hpp>

#include <charconv>
#include <cstdio>
#include <string>
#include <string_view>

namespace example {

/// The exit status of an example that this device cannot run.
inline constexpr int skipped_status = 77;

/// Returns the non-negative integer in `argv[index]`, or `fallback` if there are fewer arguments.
inline clx::result<std::size_t> parse_size_argument(int argc, char** argv, int index, std::size_t fallback) {
    if (index >= argc) return fallback;
    const std::string_view argument = argv[index];
    std::size_t value = 0;
    const auto [end, error_code] = std::from_chars(argument.data(), argument.data() + argument.size(), value);
    if (error_code == std::errc() && end == argument.data() + argument.size()) return value;
    return clx::error(CL_INVALID_VALUE,
                      std::string("'").append(argument).append("' is not a size: expected a non-negative integer"));
}

inline clx::result<void> print_device(const clx::device& device) {
    CLX_TRY_ASSIGN(const std::string name, device.info<CL_DEVICE_NAME>());
    std::printf("device: %s\n", name.c_str());
    return {};
}

/// Returns whether events on `device` have valid profiling times.
inline bool has_timer(const clx::device& device) {
    return device.info<CL_DEVICE_PROFILING_TIMER_RESOLUTION>().value_or(0U) != 0;
}

/// Prints how many of `count` elements are incorrect, and returns the exit status: 0 if `mismatch_count` is 0.
inline int report_mismatches(std::size_t mismatch_count, std::size_t count) {
    if (mismatch_count == 0)
        std::printf("all %zu elements are correct\n", count);
    else
        std::fprintf(stderr, "%zu of %zu elements are wrong\n", mismatch_count, count);
    return mismatch_count == 0 ? 0 : 1;
}

/// Returns the exit status for `result`, the return value of an example's `run`. Prints the error, if there is one.
inline int get_exit_status(const clx::result<int>& result) {
    if (result) return *result;
    std::fprintf(stderr, "%s\n", result.error().message().c_str());
    return 1;
}

} // namespace example
