// What the layer records about the program's queues, memory objects, programs, kernels and events.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/state/handle_table.hpp>
#include <clx/extras/detail/layer/state/kernel_classifier.hpp>
#include <clx/extras/detail/layer/state/memory_state.hpp>
#include <clx/extras/detail/layer/state/program_analysis.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct command_record;

struct queue_entry {
    cl_context context = nullptr;
    cl_device_id device = nullptr;
    /// The trace has added CL_QUEUE_PROFILING_ENABLE, which queries must not show.
    bool hides_profiling = false;
    /// If so, the program's own value of CL_QUEUE_PROPERTIES_ARRAY.
    std::vector<cl_ulong> property_list;
};

/// The region and the flags of a map, which its unmap does not repeat.
struct mapped_region {
    byte_rect box{};
    cl_map_flags flags = 0;
};

struct memory_entry {
    cl_context context = nullptr;
    memory_region region;
    /// The object whose storage it shares. The entry counts as a reference to that one.
    cl_mem parent = nullptr;
    std::mutex mutex;
    /// By host pointer. `mutex` guards it.
    std::multimap<void*, mapped_region> mappings;
};

struct event_entry {
    cl_context context = nullptr;
    /// The checker's mutex guards it.
    std::weak_ptr<command_record> command;
};

/// What clSetKernelArg or one of its variants last got for a parameter.
struct argument_value {
    enum class source : unsigned char { unset, bytes, size_only, svm_pointer };
    source origin = source::unset;
    std::size_t size = 0;
    std::string bytes;
};

/// The check's state for a kernel's launches. The checker's mutex guards it.
struct kernel_record {
    /// The number of earlier checked launches, including rejected ones.
    std::size_t launches = 0;
    /// Read at its first launch.
    kernel_check_traits traits{};
    /// The number of consecutive recent launches whose executions differed without proving a defect.
    unsigned inconclusive_count = 0;
    /// The number of launches whose uninitialized inputs were tested with probe values.
    unsigned probed_launch_count = 0;
    /// For launches without an annotation.
    std::shared_ptr<const kernel_signature> analysis;
};

struct kernel_entry {
    cl_context context = nullptr;
    std::string name;
    std::shared_ptr<program_entry> program;
    /// The entry counts as a reference to it, unless this is null.
    cl_program program_handle = nullptr;
    kernel_record record;

    /// Held while an argument is set and during a launch.
    std::recursive_mutex mutex;
    /// The members below are written under both mutexes, and read under either. A callback may wait only for this one.
    std::mutex values_mutex;
    std::vector<argument_value> arguments;
    /// clSetKernelExecInfo has given it access to memory that is not among its arguments.
    bool has_indirect_memory = false;
};

/// Without the check only `queues` is filled.
struct object_tables {
    handle_table<cl_command_queue, queue_entry> queues;
    handle_table<cl_mem, memory_entry> memory;
    handle_table<cl_program, program_entry> programs;
    handle_table<cl_kernel, kernel_entry> kernels;
    handle_table<cl_event, event_entry> events;
};

} // namespace detail::layer
CLX_DETAIL_END
