// The few workarounds that depend on the driver. Every other workaround is harmless on all drivers, so it is
// unconditional, and has a comment at its use.
#pragma once

#include <clx/config.hpp>

#include <cstdlib>
#include <cstring>

CLX_DETAIL_BEGIN
namespace detail {

struct driver_quirks {
    /// Rusticl's clFinish does not wait for commands that were flushed before, even by another thread, so there clx
    /// also waits for a marker. Elsewhere it must not: on NVIDIA that makes a launch and its finish a quarter slower.
    bool finish_returns_early = false;
    /// Rusticl 22 can report a command as complete while an earlier one of an in-order queue, which has completed
    /// too, still has its previous status.
    bool reports_completion_late = false;
    /// NVIDIA transfers pageable memory faster in a call with the blocking flag, and Intel's CPU runtime saves the cost
    /// of an event. Elsewhere clx waits for the command's own event: PoCL's blocking call also waits for commands that
    /// another thread enqueues later, and Rusticl's can return without the data.
    bool prefers_blocking_flag = false;
    /// On a busy queue, Intel's CPU runtime returns from a write with the blocking flag once it has copied the data, so
    /// a command on another queue could miss the write.
    bool defers_blocking_writes = false;
    /// NVIDIA skips a command behind a failed event safely even if the command has no event, which costs it several
    /// microseconds. Elsewhere clx holds one until the command ends: PoCL 3.1 aborts without it.
    bool skips_without_event = false;
    /// NVIDIA cannot build a kernel without parameters while it keeps signatures; see program/no_parameters.hpp.
    bool fails_without_parameters = false;
    /// NVIDIA does not time a command that runs nothing on the device, such as a barrier. It reuses events, so such a
    /// command reports the timestamps of an earlier one.
    bool reports_stale_timestamps = false;
    /// Intel's runtime reports a failed command as complete, and returns the failure only from a wait. Elsewhere clx
    /// must not wait just to poll: on clvk that deadlocks inside a callback.
    bool hides_failure = false;
    /// AMD's newest runtime and Intel's for GPUs mark the commands behind a failed user event as failed, and still run
    /// them. So there a wait that fails also finishes the queue, before any memory is freed. Elsewhere it must not: a
    /// later command may be behind a user event that the caller has yet to complete.
    bool runs_failed_commands = false;
    /// Apple's clEnqueueFillBuffer writes incorrect data unless it returns an event. Elsewhere that event only costs
    /// time.
    bool fill_needs_event = false;
    /// clvk reports the sum of a whole program's local variables as each kernel's own, so the figure is not used.
    bool overstates_local_memory = false;
    /// clvk's versions carry no build number, and a file holds its compiler options, so two binaries cannot be
    /// distinguished.
    bool lacks_build_identity = false;
    /// PoCL reports a parameter `step`, which is also a built-in function's name, as `_cl_step`.
    bool renames_parameters = false;
    /// PoCL withholds signatures unless the last step had -cl-kernel-arg-info, even a link or the build of a binary.
    /// Intel's runtime rejects that option in a link.
    bool needs_signature_option = false;
    /// PoCL adds barriers to loops that are uniform in a work-group. From version 7, it can run the code around such a
    /// loop twice if the local size in dimension 0 is 1.
    bool repeats_code_in_narrow_groups = false;
    /// Oclgrind builds a kernel that calls an undefined function. clCreateKernel rejects it, but
    /// clCreateKernelsInProgram returns a handle that crashes at its first use.
    bool returns_unusable_kernels = false;
    /// Rusticl 25.0 multiplies the offset of a copy from an image to a buffer by the size of a pixel.
    bool scales_copy_offset = false;
    /// Rusticl 22 keeps the compiler's warnings only if the compile fails.
    bool logs_only_failures = false;
    /// Rusticl 25.0's compiler can produce incorrect values for a struct that is copied out of a union, whose other
    /// member was written.
    bool miscompiles_structs_in_unions = false;
    /// Intel's CPU runtime links the built-in functions after it vectorizes loops, so any call keeps a loop scalar.
    bool links_builtins_late = false;
};

/// `name` is the platform's, and `driver_version` the device's.
CLX_DETAIL_COLD inline driver_quirks get_driver_quirks(const char* name, const char* driver_version) noexcept {
    driver_quirks quirks;
    const bool is_rusticl = std::strcmp(name, "rusticl") == 0;
    quirks.finish_returns_early = quirks.scales_copy_offset = quirks.logs_only_failures = is_rusticl;
    quirks.reports_completion_late = quirks.miscompiles_structs_in_unions = is_rusticl;
    const bool is_nvidia = std::strcmp(name, "NVIDIA CUDA") == 0;
    const bool is_intel_cpu = std::strcmp(name, "Intel(R) OpenCL") == 0;
    quirks.prefers_blocking_flag = is_nvidia || is_intel_cpu;
    quirks.defers_blocking_writes = quirks.links_builtins_late = is_intel_cpu;
    quirks.fails_without_parameters = quirks.reports_stale_timestamps = quirks.skips_without_event = is_nvidia;
    quirks.hides_failure = std::strncmp(name, "Intel(R)", 8) == 0;
    quirks.runs_failed_commands = std::strcmp(name, "AMD Accelerated Parallel Processing") == 0 ||
                                  std::strncmp(name, "Intel(R) OpenCL Graphics", 24) == 0;
    quirks.fill_needs_event = std::strcmp(name, "Apple") == 0;
    quirks.overstates_local_memory = quirks.lacks_build_identity = std::strcmp(name, "clvk") == 0;
    const bool is_pocl = std::strcmp(name, "Portable Computing Language") == 0;
    quirks.renames_parameters = quirks.needs_signature_option = is_pocl;
    quirks.repeats_code_in_narrow_groups = is_pocl && std::strtol(driver_version, nullptr, 10) >= 7;
    quirks.returns_unusable_kernels = std::strcmp(name, "Oclgrind") == 0;
    return quirks;
}

} // namespace detail
CLX_DETAIL_END
