// The state of a mapping, and the commands that begin and end it.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/detail/memory/svm_block.hpp>
#include <clx/queue.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

struct mapping_state;

/// Makes the clEnqueue call of a map or an unmap. A map's also fills in `pointer` and `enqueue_unmap`.
using mapping_function = status (*)(command& cmd, mapping_state& state);

/// A mapping of any element type. It retains the queue and the memory, so it may outlive their other owners.
struct mapping_state {
    CLX_DETAIL_HOT mapping_state() noexcept = default;
    mapping_state(const mapping_state&) = delete;
    mapping_state& operator=(const mapping_state&) = delete;
    /// Unmaps and waits, unless `pointer` is null.
    CLX_DETAIL_NOINLINE ~mapping_state() {
        if (pointer != nullptr) close();
        handle_access::get_reference(queue).detach();
    }

    /// The mapped range and its map flags.
    memory_box box;
    cl_map_flags flags = 0;
    std::size_t count = 0;
    std::size_t element_size = 0;

    cl_context context = nullptr;
    owned<cl_mem> memory;
    /// It has no reference of its own: its queue_state::reference keeps the queue alive.
    clx::queue queue;
    /// A copy of `*box.view`, for a buffer or an image.
    memory_view view;
    /// The allocation that `pointer` points into, for SVM and USM.
    shared<svm_block> svm;
    /// It follows the allocation that it points to, so that it is destroyed first.
    live_mapping registration;

    void* pointer = nullptr;
    /// An image's pitches in bytes, as the driver returned them.
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
    /// False if only the host ever uses the memory, so that nothing needs to wait for the unmap.
    bool is_shared = true;
    /// The map failed, so the host memory holds no data, and the unmap must not copy it back.
    bool has_failed = false;
    mapping_function enqueue_unmap = nullptr;

private:
    void close() noexcept;
};

/// The members of a clx::mapping. The state is on the heap, so that a move is cheap.
struct mapping_metadata {
    shared<mapping_state> state;
    /// Copies of the state's, for access to the elements without an indirection.
    void* pointer = nullptr;
    std::size_t count = 0;
};

/// Maps `state.box`, and blocks until the map has completed.
status map(const submission& target, mapping_function enqueue, mapping_state& state) noexcept;

/// Call after map(), once the state's `count` is set. From then on, commands that conflict with `mapping` are rejected.
void register_mapping(mapping_metadata& mapping) noexcept;

/// Processes the `pointer` and `code` from clEnqueueMapBuffer or clEnqueueMapImage.
status finish_map(command& cmd, void* pointer, cl_int code, const char* function, mapping_state& state) noexcept;

/// Leaves `mapping` empty, unless the command could not be enqueued.
status unmap(const submission& target, mapping_metadata& mapping) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/memory/mapping_state.ipp>
#endif
