// The state that the calls of one algorithms object share.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/extras/detail/algorithms/host_buffer.hpp>
#include <clx/extras/detail/algorithms/programs.hpp>

#include <array>
#include <cstddef>
#include <list>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

using bytes = buffer<std::byte>;

/// The scratch buffers. Each grows to the largest size that a call has requested.
enum class scratch : unsigned char {
    value,           ///< The result that a blocking call reads. Kernels only write it: see host_buffer.hpp.
    partials,        ///< Intermediate results between two kernels.
    tile_states,     ///< See look_back.hpp. It starts as zeros, and nothing else may use it.
    reduction,       ///< See reduction.hpp. The same holds for it.
    counters,        ///< Counts of finished work-groups, which are 0 between launches.
    segment_summary, ///< See segment_offsets.hpp.
    keys,
    values,
    computed_keys,
    tile_ranges,   ///< See merge_partition.hpp.
    merge_indices, ///< See merge_sort_operands.hpp.
    indices,       ///< Those of a selection.
    count          ///< The number of kinds.
};

struct scratch_request {
    scratch kind;
    std::size_t size;
};

/// The temporary memory of one call.
struct scratch_set {
    std::array<bytes, static_cast<std::size_t>(scratch::count)> buffers;
    /// See tuning::has_host_values.
    host_buffer_reader value_reader;
};

struct workspace {
    clx::context context;
    /// Guards the members below.
    recursive_mutex mutex;
    program_store programs;
    /// The sets that a call may use after `last_use`. A call removes one until it returns, so there are several only
    /// if a call has started while another thread was blocked in one.
    std::list<scratch_set> free_scratch;
    /// The last command of the latest non-blocking call that used scratch, until it is known to have ended.
    event last_use;
    /// The queue of `last_use`, if it is in order.
    cl_command_queue ordered_queue = nullptr;

    /// The driver keeps a buffer until its commands have ended, so nothing needs to wait.
    void release_scratch() noexcept {
        const scoped_lock lock(mutex);
        for (scratch_set& set : free_scratch) set = {};
    }
};

} // namespace detail::algorithm
CLX_DETAIL_END
