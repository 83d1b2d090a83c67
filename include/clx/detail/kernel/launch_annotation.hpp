// The description of a launch that the core passes to the layer. See driver/layer_interface.hpp.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch_plan.hpp>
#include <clx/detail/program/signature.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

struct program_state;

/// Everything that it points to is valid until the last part of the launch is enqueued.
struct launch_annotation {
    /// One for each argument of the kernel.
    const parameter* parameters;
    /// The source code with its line map and its analysis, and the build options.
    const program_state* program;
    /// See launch_traits::is_repeatable.
    bool is_repeatable;
    /// The calls of clEnqueueNDRangeKernel that make up the launch.
    const launch_part* parts;
    unsigned part_count;
    /// Returns the host's element type for the argument at `index`. `data` is the member below.
    const host_type& (*get_host_type)(const void* data, std::size_t index) noexcept;
    const void* data;
};

} // namespace detail
CLX_DETAIL_END
