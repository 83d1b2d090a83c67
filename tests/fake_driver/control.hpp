// The interface through which a test controls and inspects the fake driver. It is plain data, so the test and the
// driver may be built with different flags.
//
// CLX_FAKE_PLATFORMS lists the platforms, separated by commas ("cpu,gpu" when unset, "none" for no platform). Each is
// one type and any number of traits, joined by '+':
//
//   cpu, gpu, accelerator   one OpenCL 3.0 device of that type with every optional feature
//   empty                   no device
//   broken                  fails every query except those that a loader needs to accept the platform
//   +two_devices            two devices
//   +opencl_1_2             OpenCL 1.2; calling a newer function is a fault
//   +minimal                OpenCL 3.0 with no optional feature; a call that needs one is a fault
//   +zero_sizes             returns 0 for the size of every query result
//   +no_signatures          never provides kernel argument information
//   +embedded               the embedded profile, without 64-bit integers
//   +rusticl                that driver's platform name
//   +nvidia                 its name; fails to build an executable with argument information if a kernel has no
//                           parameters; returns an earlier command's timestamps for barriers and migrations; the
//                           unmap of a writable map that failed is a fault
//   +intel                  its name; reports a failed command as CL_COMPLETE; has a flag that removes the allocation
//                           limit; returns placeholder argument types for a binary
//   +amd                    its name; OpenCL 2.0 devices with cl_khr_subgroups; pads the rows of an image over a
//                           buffer; rejects an empty list of SVM pointers; lists a program's devices in reverse;
//                           ignores the failure of an event of the command's own queue
//   +clvk                   its name; overstates each kernel's local memory; requires the size of a local argument to
//                           be a multiple of the element size
//   +apple                  its name; returns CL_INVALID_VALUE for an absent device type; a fill is incorrect unless
//                           the call returns an event
//   +runs_failed            as AMD's newest runtime: marks a command as failed if it waits for a failed user event,
//                           and still runs it
//   +no_timer               a profiling timer resolution of 0
//   +usm                    cl_intel_unified_shared_memory; the second device has no shared allocations
//   +gl                     cl_khr_gl_sharing. The platform's handle serves as a GL context whose current device is the
//                           platform's last. A GL object's name is its size, in bytes or in pixels per side.
//
// On every platform it is a fault to wait for an event whose queue was released, as on AMD and clvk; and, inside a
// callback, to wait or to query the status of the callback's own event, as on clvk and Rusticl.
//
// Platform n is named "Fake Platform " and the n-th capital letter; its devices are "Fake GPU B0" and so on.
//
// No command runs until it is waited for, or polled after a flush. Kernel launches are recorded, not run. The list
// arguments of migrations and of clEnqueueSVMFree are read again when the command runs, as on NVIDIA. A build fails at
// a line that starts with #error. A binary is a header followed by the source, and IL is SPIR-V's magic number followed
// by the source; kernels created from either have no argument information. A launch of a kernel named fake_fault is
// enqueued, and ends with CL_OUT_OF_RESOURCES.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fake {

/// An extension function with a separate copy per platform. It has no parameters, and returns the platform's index.
inline constexpr const char* extension_function = "clPlatformIndexFAKE";

inline constexpr std::size_t max_group_size = 256;
inline constexpr std::size_t local_memory_size = std::size_t{32} << 10;
inline constexpr std::size_t max_allocation = std::size_t{256} << 20;
inline constexpr std::uint64_t command_duration_ns = 1000;
inline constexpr unsigned amd_pitch_alignment = 256;
inline constexpr unsigned gl_texture_2d = 0x0DE1;
inline constexpr unsigned gl_texture_3d = 0x806F;

struct argument {
    std::size_t size;
    /// The first bytes of the value; zeros for local memory.
    unsigned char bytes[16];
};

struct launch {
    char kernel[64];
    unsigned dimensions;
    /// Zeros where the caller passed null.
    std::size_t offset[3], global[3], local[3];
    unsigned wait_count;
    bool returns_event;
    unsigned argument_count;
    argument arguments[16];
};

struct control {
    /// Reconfigures the platforms from `platforms`, in the syntax of CLX_FAKE_PLATFORMS; the remaining ones become
    /// empty. A loader enumerates platforms once per process, so their count cannot change. Returns false if
    /// `platforms` has too many entries or an unknown token.
    bool (*set_platforms)(const char* platforms);
    /// Clears the recorded calls, launches and faults, the injected failures and the memory limit.
    void (*reset)();
    /// Runs every command that is not blocked by an incomplete user event.
    void (*run_pending_commands)();

    /// Returns the number of calls of `function` since reset(), or of all functions if it is null.
    std::size_t (*get_call_count)(const char* function);
    /// Returns the number of launches since reset().
    std::size_t (*get_launch_count)();
    /// Returns launch `index` since reset(). Only the first 16 are recorded.
    launch (*get_launch)(std::size_t index);

    /// Returns the number of references that the program holds to `handle`; 0 if the object was destroyed.
    unsigned (*get_reference_count)(const void* handle);
    /// Returns the number of references that the program holds to all objects, plus its SVM allocations.
    std::size_t (*get_total_reference_count)();
    /// Returns the number of live objects, including those that only the driver references.
    std::size_t (*get_object_count)();
    /// Returns the number of commands that have not run yet.
    std::size_t (*get_in_flight_count)();
    /// Returns one line for each fault since reset(): a use that would crash or hang a real driver. The string is valid
    /// until the next call.
    const char* (*get_faults)();

    /// Fails the `n`-th next call of `function`, or of any function if it is null, with `code`. `n` counts from 1. A
    /// failed release still releases its object.
    void (*fail_call)(const char* function, std::size_t n, std::int32_t code);
    /// Fails every call of `function` with `code`.
    void (*fail_always)(const char* function, std::int32_t code);
    /// Returns the name of the last function into which a failure was injected, or null.
    const char* (*get_failed_function)();
    /// Makes the next command enqueue successfully, but end with `status` and have no effect.
    void (*fail_next_command)(std::int32_t status);
    /// Fails the creation of a memory object if the total size would exceed `bytes`.
    void (*limit_memory)(std::size_t bytes);

    /// Reports that `size` bytes at `memory` are about to be freed. It is a fault if a command in flight uses them.
    void (*report_host_free)(const void* memory, std::size_t size);
    /// Calls the error callback of `context` with `message`.
    void (*notify_context)(const void* context, const char* message);
    /// Makes the next clEnqueueNDRangeKernel call `callback(data)` before it reads the kernel's arguments.
    void (*interrupt_next_launch)(void (*callback)(void*), void* data);
};

/// The name of the exported function that returns `const control*`. It has no parameters.
inline constexpr const char* control_symbol = "clx_fake_control";

} // namespace fake
