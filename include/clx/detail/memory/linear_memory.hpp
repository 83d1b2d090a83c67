// The representation common to buffers, SVM and USM: a linear array of elements, and the operations on a range of it.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/bounds.hpp>
#include <clx/detail/memory/command.hpp>
#include <clx/detail/memory/svm_block.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// Checks that `count` elements at `offset` fit in `size` elements. If `count` is `rest`, sets it to the remainder.
status check_span(const char* action, const char* display_name, std::size_t size, std::size_t offset,
                  std::size_t& count, source_location location) noexcept;

/// Checks that a box of `size` with `layout` lies within `count` elements, and converts it to bytes in `out`. An empty
/// box always passes, and leaves `out` unchanged.
status check_rect(const char* display_name, std::size_t count, std::size_t element_size, const extent& size,
                  const rect_layout& layout, byte_rect& out, source_location location) noexcept;

/// A buffer, or a clx::svm or clx::usm, without its element type.
struct linear_memory {
    /// The object's name in error messages.
    const char* object_name;
    /// Null if the object is empty.
    cl_context context;
    std::size_t count;
    std::size_t element_size;
    /// A buffer's handle.
    cl_mem object = nullptr;
    /// Instead of `object`: the allocation, and the offset of the elements in it.
    const svm_range* svm = nullptr;
    /// With `object`: its range in its allocation.
    const memory_view* view = nullptr;

    /// Validates `length` elements from `offset` for a command on `target`, and resolves a `length` of `rest`. `action`
    /// names the command in an error message.
    status check_range(const submission& target, const char* action, std::size_t offset,
                       std::size_t& length) const noexcept;

    [[nodiscard]] memory_box get_box(std::size_t offset, std::size_t length) const noexcept;
};

/// Describes `range`, of a clx::svm or a clx::usm, as linear memory.
inline linear_memory make_linear_memory(const svm_range& range, const char* object_name,
                                        std::size_t element_size) noexcept {
    if (!range.block) return {object_name, nullptr, 0, element_size};
    return {object_name, range.block->context.get(), range.count, element_size, nullptr, &range};
}

/// Sets `out` to the bytes of `range`, as elements of `new_size` bytes.
inline status reinterpret_svm_range(const svm_range& range, const char* object_name, std::size_t old_size,
                                    std::size_t new_size, std::size_t new_alignment, svm_range& out,
                                    source_location location) noexcept {
    if (!range.block) return make_empty_handle_error(CL_INVALID_MEM_OBJECT, location, object_name);
    const std::size_t byte_count = range.count * old_size;
    if (byte_count % new_size != 0)
        return fail(CL_INVALID_BUFFER_SIZE, location, "the %s's %zu bytes are not a whole number of %zu-byte elements",
                    object_name, byte_count, new_size);
    if (reinterpret_cast<std::uintptr_t>(range.get_address(0)) % new_alignment != 0)
        return fail(CL_INVALID_VALUE, location, "the %s's address is not a multiple of the new type's alignment, %zu",
                    object_name, new_alignment);
    out = {range.block, range.start, byte_count / new_size};
    return {};
}

/// Reads `count` elements of `memory` from `offset` into `out`, with the enqueue function `read`.
status download(const submission& target, completion_mode mode, const linear_memory& memory, enqueue_function read,
                void* out, std::size_t offset, std::size_t count) noexcept;

/// Writes `count` elements of `values` to `memory` at `offset`, with the enqueue function `write`.
status upload(const submission& target, completion_mode mode, const linear_memory& memory, enqueue_function write,
              const void* values, std::size_t offset, std::size_t count) noexcept;

/// The enqueue functions of one kind of linear memory: buffer_calls, svm_calls or usm_calls. Its `fill` takes only the
/// pattern sizes that OpenCL allows.
template <class Calls>
concept linear_calls = requires(enqueue_function function) {
    function = &Calls::read;
    function = &Calls::write;
    function = &Calls::copy;
    function = &Calls::fill;
};

/// NVIDIA counts a fill's patterns in an int, from the buffer's start. Beyond that limit it faults, hangs or fills the
/// wrong bytes.
CLX_DETAIL_HOT inline bool is_within_fill_limit(std::size_t pattern_size, std::size_t end_offset) noexcept {
    return end_offset / pattern_size <= CL_INT_MAX;
}

/// Returns the offset in bytes of the linear box `side` in its buffer or block.
inline std::size_t get_byte_offset(const memory_box& side) noexcept {
    if (side.block == nullptr) return side.box.start[0];
    return static_cast<std::size_t>(static_cast<const char*>(side.address) - static_cast<char*>(side.block->pointer));
}

/// Returns `byte_count` bytes of the linear box `side`, from `start`.
inline memory_box get_subrange(memory_box side, std::size_t start, std::size_t byte_count) noexcept {
    if (side.block == nullptr)
        side.box.start[0] += start;
    else
        side.address = static_cast<const char*>(side.address) + start;
    side.box.size[0] = byte_count;
    return side;
}

/// Fills with an element of any size. OpenCL's pattern size must be a power of two up to 128 bytes. Any other element
/// is written once, in chunks of such sizes, and then doubled by copies, so no host memory has to outlive the call. The
/// same method handles a fill beyond the driver's limit.
template <linear_calls Calls>
status fill_elements(command& cmd, const operation& op) noexcept {
    constexpr std::size_t max_pattern_size = 128;
    const auto* const element = static_cast<const unsigned char*>(op.pattern);
    const std::size_t size = op.pattern_size;
    const std::size_t start = get_byte_offset(op.to);
    const std::size_t byte_count = op.to.box.size[0];
    operation sub_op = op;
    sub_op.pattern_size = max_pattern_size;
    while (size % sub_op.pattern_size != 0) sub_op.pattern_size /= 2;
    if (std::memcmp(element, element + sub_op.pattern_size, size - sub_op.pattern_size) == 0 &&
        is_within_fill_limit(sub_op.pattern_size, start + byte_count))
        return Calls::fill(cmd, sub_op);

    cmd.expect_parts();
    for (std::size_t filled_bytes = 0; filled_bytes < size; filled_bytes += sub_op.pattern_size) {
        sub_op.pattern = element + filled_bytes;
        sub_op.pattern_size = max_pattern_size;
        while (sub_op.pattern_size > size - filled_bytes || (start + filled_bytes) % sub_op.pattern_size != 0)
            sub_op.pattern_size /= 2;
        sub_op.to = get_subrange(op.to, filled_bytes, sub_op.pattern_size);
        CLX_DETAIL_TRY(Calls::fill(cmd, sub_op));
    }
    for (std::size_t filled_bytes = size; filled_bytes < byte_count;) {
        const std::size_t copy_size =
            filled_bytes < byte_count - filled_bytes ? filled_bytes : byte_count - filled_bytes;
        sub_op.from = get_subrange(op.to, 0, copy_size);
        sub_op.to = get_subrange(op.to, filled_bytes, copy_size);
        CLX_DETAIL_TRY(Calls::copy(cmd, sub_op));
        filled_bytes += copy_size;
    }
    return {};
}

/// Resizes `out` to `count` elements, for the result of a read.
template <object T>
CLX_DETAIL_HOT inline status allocate_elements(std::vector<T>& out, std::size_t count,
                                               source_location location) noexcept {
    if (try_allocate(out, count)) return {};
    return make_out_of_memory_error(location);
}

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/memory/linear_memory.ipp>
#endif
