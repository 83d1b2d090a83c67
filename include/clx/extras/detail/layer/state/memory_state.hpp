// The tracked state of each buffer and image, and the records of accesses to them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/extras/detail/layer/state/byte_set.hpp>

#include <algorithm>
#include <cstddef>
#include <list>
#include <map>
#include <string>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The storage of a buffer or an image. A slice is a range of its parent buffer, which is its root.
struct memory_region {
    cl_mem object = nullptr;
    cl_mem root = nullptr;
    /// An image counts pixels.
    byte_range range;
    cl_mem_flags flags = 0;
    /// 0 for a buffer.
    std::size_t image_width = 0;
    std::size_t image_height = 0;
    cl_channel_type channel_type = 0;
    /// The pointer of a CL_MEM_USE_HOST_PTR buffer, or null.
    const void* host_memory = nullptr;

    memory_region() = default;
    memory_region(cl_mem raw, internal_failure& failed) noexcept : object(raw) {
        const info_target memory{query_kind::memory, raw};
        root = failed.query<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
        flags = failed.query<cl_mem_flags>(memory, CL_MEM_FLAGS);
        const auto type = failed.query<cl_mem_object_type>(memory, CL_MEM_TYPE);
        if (type == CL_MEM_OBJECT_BUFFER) {
            range.begin = root != nullptr ? failed.query<std::size_t>(memory, CL_MEM_OFFSET) : 0;
            range.end = range.begin + failed.query<std::size_t>(memory, CL_MEM_SIZE);
            if ((flags & CL_MEM_USE_HOST_PTR) != 0) host_memory = failed.query<void*>(memory, CL_MEM_HOST_PTR);
        } else if (type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER) {
            const auto get_extent = [&](cl_uint query) {
                return (std::max)(failed.query<std::size_t>({query_kind::image, raw}, query), std::size_t{1});
            };
            const bool has_rows = type != CL_MEM_OBJECT_IMAGE1D_ARRAY;
            channel_type =
                failed.query<cl_image_format>({query_kind::image, raw}, CL_IMAGE_FORMAT).image_channel_data_type;
            image_width = get_extent(CL_IMAGE_WIDTH);
            image_height = get_extent(has_rows ? CL_IMAGE_HEIGHT : CL_IMAGE_ARRAY_SIZE);
            range.end = image_width * get_extent(CL_IMAGE_HEIGHT) * get_extent(CL_IMAGE_DEPTH) *
                        get_extent(CL_IMAGE_ARRAY_SIZE);
        }
        if (root == nullptr) root = raw;
    }

    [[nodiscard]] bool is_image() const noexcept { return image_width != 0; }

    /// A box in this object, as a part of the root.
    [[nodiscard]] byte_set part(byte_rect box) const {
        if (is_image()) {
            box.row_pitch = image_width;
            box.slice_pitch = image_width * image_height;
        }
        return {box, range.begin};
    }
};

/// One command's access to one root.
struct access_record {
    cl_mem root = nullptr;
    /// The bytes that it certainly reads, or with `writes` certainly writes.
    byte_set certain;
    bool writes = false;
    /// A kernel's argument, of which it uses some part.
    byte_range argument;
    /// An argument that the kernel was seen to write nearly all of. It may have written the rest with the old values.
    byte_range mostly_written;
    bool is_image = false;

    /// Whether the two use the same byte, and one writes it.
    [[nodiscard]] bool conflicts_with(const access_record& other) const noexcept {
        return (writes || other.writes) && certain.overlaps(other.certain);
    }
    /// Whether this writes all of the other's argument, so that any use of it is a collision.
    [[nodiscard]] bool covers(const access_record& other) const noexcept {
        return writes && other.argument.size() != 0 && certain.contains(other.argument);
    }
    [[nodiscard]] bool nearly_covers(const access_record& other) const noexcept {
        return other.argument.size() != 0 && mostly_written.contains(other.argument);
    }
};

struct open_mapping_record {
    access_record part;
    /// The call site of the map.
    std::string call_site;
};

/// A buffer or an image that is not part of another.
struct memory_state {
    /// Bytes that are certainly uninitialized.
    byte_set uninitialized;
    std::list<open_mapping_record> mappings{};
    /// Its contents may change without a command that the layer sees.
    bool is_untracked = false;
    /// A nondeterministic kernel has used it. That may write other elements than its shadow execution did, and often
    /// leaves unused capacity on purpose, so a use of `uninitialized` is only a warning.
    bool may_have_unused_capacity = false;
    /// As the latest kernel saw it. Its size is 0 before that. It has no `describe`, which may point into a plugin.
    host_type element{};
    /// Launches after which it had to be compared on the host; see repeated_run::max_host_comparisons.
    unsigned host_comparisons = 0;

    void mark_untracked() noexcept {
        uninitialized = {};
        mappings.clear();
        is_untracked = true;
    }
};

using memory_states = std::map<cl_mem, memory_state>;

/// The state of a root whose whole history is known, or null.
inline memory_state* find_tracked_state(memory_states& states, cl_mem root) noexcept {
    const auto match = states.find(root);
    return match != states.end() && !match->second.is_untracked ? &match->second : nullptr;
}

} // namespace detail::layer
CLX_DETAIL_END
