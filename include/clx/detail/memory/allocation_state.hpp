// The state that all owners of one allocation share: its commands in flight, and its live mappings.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/interval_tree.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/driver/command_list.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN

namespace detail {

class command;

/// The alignment of the widest built-in type, `double16`. A driver's own allocations have it.
inline constexpr std::size_t max_builtin_alignment = 128;

/// A buffer with its slices and images, or a block of SVM or USM. Its handles own it, and so do the mappings, kernel
/// arguments and recorded commands that refer to it.
struct allocation_state {
    CLX_DETAIL_HOT allocation_state() noexcept = default;
    allocation_state(const allocation_state&) = delete;
    allocation_state& operator=(const allocation_state&) = delete;
    /// Waits for `users` if `is_tracked`, and reverts set_root().
    ~allocation_state();

    /// Whether a command on `queue` must be added to `users`.
    [[nodiscard]] CLX_DETAIL_HOT bool tracks(cl_command_queue queue) const noexcept {
        return is_tracked.load() != 0 && queue != pool_queue_handle;
    }

    /// Sets `unmapped_key`, and `fast_key` if there is no mapping.
    void set_fast_key(const void* key) noexcept;

    /// Makes find_allocation() return this allocation for `root`, the memory object that covers all of it, in place of
    /// an earlier root. `root` may be null.
    void set_root(cl_mem root) noexcept;

    /// The address of the root, in the process's trees. Its `owner` is null without a root.
    interval_node root_node;

    /// The context, or else the queue, on which a launch may take the fast path. It is 0 if every launch needs the
    /// full check, as while there is a mapping.
    atomic_word fast_key = 0;
    atomic_word unmapped_key = 0;
    counter mapping_count;
    /// The trees of the live mappings' `device_range`: those that only read, and the writable ones.
    interval_node* mappings[2] = {};

    /// Not 0 if the driver does not keep the memory valid for its commands: SVM, borrowed memory and a pool's lease.
    counter is_tracked;
    command_list users;
    /// The in-order queue of a pool, whose commands need no tracking.
    cl_command_queue pool_queue_handle = nullptr;
    /// If not null, it is called before each tracked command, and may reject it.
    status (*prepare_command)(allocation_state& self, const command& submitted) noexcept = nullptr;

    /// The caller's memory, with `CL_MEM_USE_HOST_PTR`. Otherwise null.
    const void* base_address = nullptr;
    /// The host and the devices may access the memory at the same time, so a mapping conflicts with nothing.
    bool is_coherent = false;
    /// It is scratch memory of clx's own, which other threads' calls may reuse, so nothing may save and restore it.
    bool is_scratch = false;
    /// The smallest `CL_DEVICE_MEM_BASE_ADDR_ALIGN` of the context in bytes, or 0 until the first slice queries it.
    counter slice_alignment;
};

/// Returns the allocation whose root is `root`. It is empty if clx did not create that memory object.
shared<allocation_state> find_allocation(cl_mem root) noexcept;

/// A byte region of an allocation: `size[2]` slices of `size[1]` rows of `size[0]` bytes.
struct byte_region {
    std::size_t start;
    std::size_t size[3];
    std::size_t row_pitch;
    std::size_t slice_pitch;
};

/// The target of memory_view::fast_key in an empty handle.
inline atomic_word no_fast_key = 0;

/// The range of an allocation that a buffer or an image covers.
struct memory_view {
    CLX_DETAIL_HOT memory_view() noexcept = default;
    CLX_DETAIL_HOT memory_view(const memory_view&) noexcept = default;
    CLX_DETAIL_HOT memory_view& operator=(const memory_view&) noexcept = default;
    CLX_DETAIL_HOT memory_view(memory_view&&) noexcept = default;
    CLX_DETAIL_HOT memory_view& operator=(memory_view&&) noexcept = default;
    CLX_DETAIL_HOT ~memory_view() = default;

    [[nodiscard]] CLX_DETAIL_HOT byte_region get_region() const noexcept { return {offset, {size, 1, 1}, 0, 0}; }
    /// `queue` is volatile so that it is not loaded when the first comparison succeeds.
    [[nodiscard]] CLX_DETAIL_HOT bool allows_fast_path(cl_context context,
                                                       const volatile cl_command_queue& queue) const noexcept {
        const atomic_word key = atomic_load_relaxed(*fast_key);
        return CLX_DETAIL_LIKELY(key == reinterpret_cast<atomic_word>(context)) ||
               key == reinterpret_cast<atomic_word>(queue);
    }

    /// Points to allocation_state::fast_key, so that the fast path needs no test for an empty handle.
    const atomic_word* fast_key = &no_fast_key;
    shared<allocation_state> allocation;
    /// The offset in the allocation, and the size. Both count bytes.
    std::size_t offset = 0;
    std::size_t size = 0;
    /// The layout of an image, in bytes. A buffer has 0 for each.
    std::size_t pixel_size = 0;
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
    /// `CL_MEM_READ_ONLY`: no kernel writes it.
    bool is_read_only = false;
};

/// A mapping that commands are checked against.
struct live_mapping {
    CLX_DETAIL_HOT live_mapping() noexcept = default;
    live_mapping(const live_mapping&) = delete;
    live_mapping& operator=(const live_mapping&) = delete;
    /// Reverts link().
    ~live_mapping();

    /// Inserts the mapping, whose host memory is `host_size` bytes at `host_address`, into the trees of the process and
    /// of `target_allocation`. That must outlive this object.
    void link(allocation_state& target_allocation, const void* host_address, std::size_t host_size) noexcept;

    allocation_state* allocation = nullptr;
    byte_region region{};
    bool is_writable = false;
    source_location location;
    /// From the first byte of `region` to its last.
    interval_node device_range;
    interval_node host_range;
    /// The transfers, on any queue, that have borrowed the mapped host memory.
    command_list borrowers;
};

/// Rejects an access to `region` that overlaps a live mapping, unless both only read. `accessor_name` is the start of
/// the error message.
status check_mappings(const allocation_state& allocation, const byte_region& region, bool is_write,
                      const char* accessor_name, source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END
