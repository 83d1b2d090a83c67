// The diagnostics. Each is a record with a kind, which messages.hpp formats. The reporting code chooses the severity;
// see diagnostic_sink.hpp.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/state/launch_arguments.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Every kind. A message ends in its kind, and CLX_CHECK_IGNORE names them.
inline constexpr std::string_view diagnostic_kinds[] = {
    "write-outside", "read-outside", "unwritten",  "partly-written", "read-only",     "write-only", "unordered",
    "mapped",        "device-fault", "misaligned", "image-format",   "flat-launch",   "compiler",   "shared-kernel",
    "no-timer",      "item-race",    "barrier",    "async-copy",     "uninitialized", "sampler",    "nondeterministic"};

constexpr bool is_diagnostic_kind(std::string_view name) noexcept {
    for (const std::string_view kind : diagnostic_kinds)
        if (kind == name) return true;
    return false;
}

namespace diagnostic {

/// The distance of an out-of-bounds access from its buffer.
struct overrun {
    const launch_argument* argument;
    std::size_t bytes;
    /// Otherwise it is before the start.
    bool is_past_end;
    /// The access reaches the end of the redzone.
    bool is_at_limit;
};

struct write_outside : overrun {
    static constexpr std::string_view kind = "write-outside";
};

struct read_outside : overrun {
    static constexpr std::string_view kind = "read-outside";
};

struct read_outside_local {
    static constexpr std::string_view kind = "read-outside";
    const launch_argument* argument;
};

/// A kernel without atomics wrote different values to `argument` in executions with identical inputs.
struct nondeterministic_result {
    static constexpr std::string_view kind = "nondeterministic";
    const launch_argument* argument;
};

/// The result depends on the poison as a whole, but on no single redzone or range.
struct poison_dependence {
    static constexpr std::string_view kind = "read-outside";
};

struct uninitialized_input {
    static constexpr std::string_view kind = "unwritten";
    const launch_argument* argument;
    bool is_whole;
};

/// The possibly harmless case, as when the rest of a buffer is unused capacity.
struct partly_initialized_input : uninitialized_input {
    static constexpr std::string_view kind = "partly-written";
};

/// The kernel terminates on the original contents, but not with poison in the uninitialized ranges of `arguments`.
struct execution_timeout {
    static constexpr std::string_view kind = "unwritten";
    std::vector<const launch_argument*> arguments;
};

/// The host reads a fully uninitialized buffer or image.
struct uninitialized_read {
    static constexpr std::string_view kind = "unwritten";
    bool is_image;
};

struct partly_initialized_read {
    static constexpr std::string_view kind = "partly-written";
    /// Its size is 0 where only bytes or pixels can be counted.
    host_type element;
    bool is_image;
    std::size_t first;
    std::size_t count;
    bool may_be_more;
    /// The elements are not contiguous.
    bool is_scattered = false;
};

struct write_to_read_only {
    static constexpr std::string_view kind = "read-only";
    const launch_argument* argument;
};

struct read_of_write_only {
    static constexpr std::string_view kind = "write-only";
    const launch_argument* argument;
};

/// One side of a conflict between two commands.
struct memory_use {
    /// Null for a command that is not a launch.
    const launch_argument* argument;
    bool is_image;
    bool writes;
    /// Otherwise the two may use different parts.
    bool is_certain;
};

struct data_race {
    static constexpr std::string_view kind = "unordered";
    memory_use use;
    std::string_view call_site;
    std::string_view other_command;
    std::string_view other_call_site;
    bool other_writes;
    bool is_on_one_queue;
};

struct use_of_mapped {
    static constexpr std::string_view kind = "mapped";
    memory_use use;
    std::string_view map_call_site;
    bool is_mapped_for_writing;
};

/// The kernel failed on the device, or left the queue unusable.
struct device_fault {
    static constexpr std::string_view kind = "device-fault";
    cl_int code;
};

struct wrong_image_function {
    static constexpr std::string_view kind = "image-format";
    const launch_argument* argument;
    /// "read_image" or "write_image", and what follows that in the kernel: "f", "i" or "ui".
    std::string_view function;
    std::string_view suffix;
    cl_channel_type format;
};

/// A read at integer coordinates uses a normalized or linear sampler.
struct wrong_sampler {
    static constexpr std::string_view kind = "sampler";
    /// "argument 1 'lookup'", or "'lookup'" for one that the source code declares.
    std::string sampler;
    std::string_view function;
    sampler_properties properties;
};

struct missing_dimension {
    static constexpr std::string_view kind = "flat-launch";
    /// In the kernel's source code.
    std::string_view position;
};

struct compiler_warning {
    static constexpr std::string_view kind = "compiler";
    /// In the kernel's source code.
    std::string_view position;
    std::string_view message;
    /// The function that contains `position`, or empty if that is unknown.
    std::string_view function;
    bool is_in_kernel;
};

struct concurrent_kernel_use {
    static constexpr std::string_view kind = "shared-kernel";
};

struct missing_timer {
    static constexpr std::string_view kind = "no-timer";
    std::string device;
};

} // namespace diagnostic
} // namespace detail::layer
CLX_DETAIL_END
