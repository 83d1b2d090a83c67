/// \file
/// Transforms, reductions, scans, filters, searches and sorts, on the device.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/extras/algorithms/filters.hpp>
#include <clx/extras/algorithms/merges.hpp>
#include <clx/extras/algorithms/operands.hpp>
#include <clx/extras/algorithms/reductions.hpp>
#include <clx/extras/algorithms/scans.hpp>
#include <clx/extras/algorithms/segments.hpp>
#include <clx/extras/algorithms/sorts.hpp>
#include <clx/extras/algorithms/transforms.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/layout.hpp>
#include <clx/queue.hpp>

#include <array>
#include <memory>

CLX_DETAIL_BEGIN

/// Runs algorithms on the device. It owns their kernels, which it builds on first use, and their scratch memory. It is
/// move-only, and threads may share it.
///
/// Each call enqueues its commands on `target`. An input is a clx::buffer, a clx::part or a clx::computed, and an
/// output is one of the first two. An expression is OpenCL C, and may use the clx::args that follow it. A per-element
/// expression may also use the index `i`. A call that returns a value blocks. Its overload with one more output writes
/// the value to the first element of that output and, like every other call but the segmented ones, does not block.
class algorithms : public transform_algorithms<algorithms>,
                   public reduction_algorithms<algorithms>,
                   public scan_algorithms<algorithms>,
                   public filter_algorithms<algorithms>,
                   public segment_algorithms<algorithms>,
                   public sort_algorithms<algorithms>,
                   public merge_algorithms<algorithms> {
public:
    /// Constructs an empty object, whose calls return errors.
    algorithms() noexcept = default;

    /// Creates the algorithms for the queues and buffers of `target_context`.
    static result<algorithms> create(const context& target_context,
                                     source_location location = source_location::current()) {
        return adopt(detail::algorithm::create_workspace(target_context, nullptr, location));
    }
    /// Creates the algorithms for `target_context`, with programs built through `cache`.
    static result<algorithms> create(const context& target_context, const program_cache& cache,
                                     source_location location = source_location::current()) {
        return adopt(detail::algorithm::create_workspace(target_context, &cache, location));
    }

    /// Returns whether the object is not empty.
    explicit operator bool() const noexcept { return workspace_ != nullptr; }

    /// Frees the scratch memory, once the commands that use it have ended. It does not wait for them, and later
    /// calls still run after them.
    void release_scratch() noexcept { detail::algorithm::release_scratch(workspace_.get()); }

    /// Makes the functions, types and macros of `code` available to later expressions. `code` may use the described
    /// `Structs`; if it declares one of them itself, the layouts are compared. `code` is built immediately, and an
    /// error leaves this object unchanged.
    template <detail::described_struct... Structs>
    result<void> add_source(const source& code, source_location location = source_location::current()) {
        const std::array<detail::host_type, sizeof...(Structs)> structs{detail::make_host_type<Structs>()...};
        return detail::algorithm::add_source(workspace_.get(), code, structs, location);
    }

private:
    friend struct detail::access<algorithms>;

    struct workspace_deleter {
        void operator()(detail::algorithm::workspace* state) const noexcept {
            detail::algorithm::destroy_workspace(state);
        }
    };

    /// Returns an object that owns `state`, or the error in it.
    static result<algorithms> adopt(result<detail::algorithm::workspace*> state) {
        CLX_TRY(state);
        algorithms object;
        object.workspace_.reset(*state);
        return object;
    }

    std::unique_ptr<detail::algorithm::workspace, workspace_deleter> workspace_;
};

namespace detail {
template <>
struct access<algorithms> {
    /// Returns null for an empty object.
    static algorithm::workspace* find_workspace(algorithms& object) noexcept { return object.workspace_.get(); }
    /// For tests and benchmarks, which choose the tuning before the first call. They include workspace.hpp.
    static algorithm::workspace& get_workspace(algorithms& object) noexcept { return *object.workspace_; }
};
} // namespace detail

CLX_DETAIL_END

#if CLX_DETAIL_INLINE_ALGORITHMS || defined(CLX_IMPLEMENTATION)
#include <clx/extras/detail/algorithms/algorithms.ipp>
#endif
