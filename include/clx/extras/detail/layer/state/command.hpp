// A clEnqueue call, in the one form that the check and the trace work from.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch_annotation.hpp>
#include <clx/extras/detail/layer/state/objects.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The memory that a command reads, or that it writes. In an image the box counts pixels, and has no pitches.
struct memory_operand {
    bool is_used = false;
    bool is_image = false;
    cl_mem object = nullptr;
    byte_rect box{};
    /// Set by validate_command.
    std::shared_ptr<memory_entry> entry{};
};

struct launch_call {
    cl_kernel kernel = nullptr;
    cl_uint dimensions = 0;
    /// Several if the core has split the launch.
    std::span<const launch_part> parts;
    /// Null unless the call comes from the core.
    const launch_annotation* annotation = nullptr;
    /// Set by validate_command.
    std::shared_ptr<kernel_entry> entry{};
};

struct intercepted_command {
    /// A `CL_COMMAND_*` constant. Commands on images, rectangles, SVM and USM have those of a buffer.
    cl_command_type kind = 0;
    cl_command_queue queue = nullptr;
    cl_uint wait_count = 0;
    const cl_event* waits = nullptr;
    /// Where the caller receives the event, or null.
    cl_event* event_out = nullptr;
    bool is_blocking = false;
    /// A map and its unmap name the mapped region by the map's flags.
    memory_operand from{};
    memory_operand to{};
    cl_map_flags map_flags = 0;
    /// The size of a command on SVM or USM.
    std::size_t byte_count = 0;
    launch_call* launch = nullptr;
    /// The function's name, if the layer does not know which memory the command uses.
    const char* unknown_function = nullptr;
    /// False if an argument that the members above do not show is invalid, such as a null host pointer.
    bool has_valid_arguments = true;

    std::string call_site{};
    // Set by validate_command.
    std::shared_ptr<queue_entry> target{};
    std::vector<std::shared_ptr<event_entry>> wait_entries{};
};

} // namespace detail::layer
CLX_DETAIL_END
