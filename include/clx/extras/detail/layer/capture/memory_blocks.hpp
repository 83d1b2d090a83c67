// The memory that a launch's arguments refer to, and its contents.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer::capture {

/// One image, or the memory of buffer arguments that overlap.
struct memory_block {
    /// Of one of its arguments.
    const memory_region* region;
    /// In the root. An image counts pixels.
    byte_range range;
    /// The bytes in one unit of `range`.
    std::size_t unit_size = 1;

    [[nodiscard]] std::size_t get_byte_count() const noexcept { return range.size() * unit_size; }

    [[nodiscard]] bool overlaps(const memory_region& other) const noexcept {
        if (region->is_image() || other.is_image()) return region->object == other.object;
        return region->root == other.root && range.overlaps(other.range);
    }
};

inline std::vector<memory_block> make_memory_blocks(const std::vector<launch_argument>& arguments) {
    std::vector<memory_block> blocks;
    for (const launch_argument& argument : arguments) {
        const memory_region& region = argument.region;
        if (region.object == nullptr) continue;
        memory_block merged{&region, region.range};
        if (region.is_image())
            merged.unit_size = query_or_zero<std::size_t>({query_kind::image, region.object}, CL_IMAGE_ELEMENT_SIZE);
        std::erase_if(blocks, [&](const memory_block& other) {
            if (!other.overlaps(region)) return false;
            merged.range = {(std::min)(merged.range.begin, other.range.begin),
                            (std::max)(merged.range.end, other.range.end)};
            return true;
        });
        blocks.push_back(merged);
    }
    return blocks;
}

/// Returns the region of a transfer of the whole `image`.
inline std::array<std::size_t, 3> get_image_extent(const memory_region& image) noexcept {
    return {image.image_width, image.image_height, image.range.size() / (image.image_width * image.image_height)};
}

/// Returns the uninitialized ranges of `block`, in its units and from its start.
inline byte_set get_uninitialized_ranges(const memory_block& block, memory_states& states) {
    const memory_region& region = *block.region;
    const memory_state* const state = find_tracked_state(states, region.root);
    // The state of an image that shares another object's storage has that object's units.
    if (state == nullptr || (region.is_image() && region.root != region.object)) return {};
    return state->uninitialized.extract_shifted(block.range, 0);
}

/// Fills `bytes` with the contents of `block`. An object's flags may forbid host reads, so they pass through a staging
/// buffer.
inline void read_block(const memory_block& block, const checked_launch& launch, std::string& bytes,
                       internal_failure& failed) {
    constexpr std::size_t max_staging_size = std::size_t{16} << 20U;
    const memory_region& region = *block.region;
    const cl_command_queue queue = launch.shadow_state.queue();
    const std::size_t step = region.is_image() ? bytes.size() : (std::min)(bytes.size(), max_staging_size);
    cl_int code = CL_SUCCESS;
    const owned<cl_mem> staging(
        api::clCreateBuffer(launch.context, cl_mem_flags{CL_MEM_READ_WRITE}, step, nullptr, &code));
    failed.record_result(code, "clCreateBuffer");

    const bool is_single_object = region.range.contains(block.range);
    cl_mem source = is_single_object ? region.object : region.root;
    // PoCL crashes in clEnqueueCopyImageToBuffer on a 1-D image over a buffer.
    const auto type = failed.query<cl_mem_object_type>({query_kind::memory, source}, CL_MEM_TYPE);
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        source = failed.query<cl_mem>({query_kind::image, source}, CL_IMAGE_BUFFER);

    const auto copy_to_staging = [&](std::size_t offset, std::size_t size) {
        if (region.is_image() && type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
            const std::array<std::size_t, 3> origin{};
            const std::array<std::size_t, 3> extent = get_image_extent(region);
            return failed.record_result(api::clEnqueueCopyImageToBuffer(queue, source, staging.get(), origin.data(),
                                                                        extent.data(), std::size_t{0}, 0U, nullptr,
                                                                        nullptr),
                                        "clEnqueueCopyImageToBuffer");
        }
        return failed.record_result(api::clEnqueueCopyBuffer(queue, source, staging.get(),
                                                             offset + (is_single_object ? 0 : block.range.begin),
                                                             std::size_t{0}, size, 0U, nullptr, nullptr),
                                    "clEnqueueCopyBuffer");
    };
    for (std::size_t offset = 0; offset < bytes.size() && !failed.has_error(); offset += step) {
        const std::size_t size = (std::min)(step, bytes.size() - offset);
        if (copy_to_staging(offset, size))
            failed.record_result(api::clEnqueueReadBuffer(queue, staging.get(), cl_bool{CL_TRUE}, std::size_t{0}, size,
                                                          static_cast<void*>(&bytes[offset]), 0U, nullptr, nullptr),
                                 "clEnqueueReadBuffer");
    }
}

} // namespace detail::layer::capture
CLX_DETAIL_END
