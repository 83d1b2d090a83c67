// The description of a command, from which it is both enqueued and replayed.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/bounds.hpp>
#include <clx/detail/base/status.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

class command;
struct memory_view;
struct operation;
struct svm_block;
struct launch_operation;

/// The memory that a command reads, or that it writes: a box in a memory object, or else at an address. In an image
/// the box counts pixels, and has no pitches.
struct memory_box {
    cl_mem object = nullptr;
    const void* address = nullptr;
    byte_rect box{};
    /// The SVM or USM that `address` points into. It is null for the caller's own host memory.
    svm_block* block = nullptr;
    /// The position of `object` in its allocation. It points into the handle, so code that stores the box must copy it.
    const memory_view* view = nullptr;
};

/// Returns a box with one row of `bytes` bytes at offset `start`.
CLX_DETAIL_HOT inline memory_box make_linear_box(cl_mem object, const void* address, std::size_t start,
                                                 std::size_t bytes, const memory_view* view = nullptr) noexcept {
    return {object, address, {{bytes, 1, 1}, {start, 0, 0}, bytes, bytes}, nullptr, view};
}

/// Makes the clEnqueue calls of an operation. An operation names its own function, instead of submit() choosing one
/// by the kind, so that a program compiles and links only the calls that it makes.
using enqueue_function = status (*)(command& submitted, const operation& description);

struct operation {
    /// A `CL_COMMAND_*` constant. SVM commands use the constants of the buffer commands. It is 0 for another library's
    /// call.
    cl_command_type kind = 0;
    enqueue_function enqueue = nullptr;
    /// The memory that it reads and writes. For a map and its unmap, the map's flags select which one is the mapped
    /// range.
    memory_box from{};
    memory_box to{};
    /// A fill's element or colour.
    const void* pattern = nullptr;
    std::size_t pattern_size = 0;
    /// A launch has this in place of `from` and `to`.
    const launch_operation* launch = nullptr;
    /// Other arguments of `enqueue`. They are valid only during the call, so such an operation cannot be recorded.
    void* details = nullptr;
};

/// The operation that only waits and signals.
inline constexpr operation marker_operation{CL_COMMAND_MARKER};

} // namespace detail
CLX_DETAIL_END
