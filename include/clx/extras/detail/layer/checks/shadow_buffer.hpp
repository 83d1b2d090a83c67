// Shadow buffers: the copies of a kernel's buffers and images that it executes on under the check.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The copy of one buffer or image argument, or of several that overlap.
struct shadow_buffer {
    std::vector<const launch_argument*> arguments;
    memory_state* state = nullptr;
    /// The bytes in the root, also for an image.
    byte_range range;
    /// Empty for a buffer.
    std::optional<image_layout> image;
    /// The source of the copy.
    buffer_position original;
    scalar_descriptor scalar;
    /// The sizes of a lane, as bits, of the three-lane vectors that an element may have.
    unsigned three_lane_sizes = 0;
    /// The kernel cannot write it.
    bool is_const = false;
    /// Where the body has poison in place of its contents, counted from its start.
    byte_set poisoned;
    poison_kind poisoned_as = poison_kind::uninitialized;

    [[nodiscard]] const launch_argument& first() const noexcept { return *arguments.front(); }
    [[nodiscard]] std::size_t get_scalar_size() const noexcept { return scalar.is_known() ? scalar.bytes : 1; }
    [[nodiscard]] bool is_all_poison() const noexcept { return poisoned.contains({0, range.size()}); }
    [[nodiscard]] bool has_flag(cl_mem_flags flag) const noexcept {
        return std::all_of(arguments.begin(), arguments.end(),
                           [&](const launch_argument* argument) { return (argument->region.flags & flag) != 0; });
    }

    /// Converts `in_root`, which for an image counts pixels, to bytes of the body.
    [[nodiscard]] byte_set to_body_offsets(const byte_set& in_root) const {
        if (!image) return in_root.extract_shifted(range, 0);
        byte_set bytes;
        in_root.for_each(byte_set::everything, [&](byte_range pixels) {
            bytes.add({pixels.begin * image->pixel_size, pixels.end * image->pixel_size});
        });
        return bytes;
    }

    /// The inverse of to_body_offsets. It drops incomplete pixels.
    [[nodiscard]] byte_set to_root_offsets(const byte_set& in_body) const {
        if (!image) return in_body.extract_shifted({0, range.size()}, range.begin);
        byte_set pixels;
        in_body.for_each(byte_set::everything, [&](byte_range bytes) {
            pixels.add({(bytes.begin + image->pixel_size - 1) / image->pixel_size, bytes.end / image->pixel_size});
        });
        return pixels;
    }

    [[nodiscard]] byte_range get_root_range() const noexcept { return image ? first().region.range : range; }

    /// Whether a byte may be in the unused fourth lane of a vector such as float3. Compilers compute with that too.
    [[nodiscard]] bool may_be_fourth_lane(std::size_t offset) const noexcept {
        for (std::size_t lane = 1; lane <= three_lane_sizes; lane *= 2)
            if ((three_lane_sizes & lane) != 0 && offset / lane % 4 == 3) return true;
        return false;
    }

    /// Returns the argument at the end of `range` if `is_end`, and otherwise the one at its start.
    [[nodiscard]] const launch_argument& get_edge_argument(bool is_end) const noexcept {
        return **std::find_if(arguments.begin(), arguments.end(), [&](const launch_argument* argument) {
            return is_end ? argument->region.range.end == range.end : argument->region.range.begin == range.begin;
        });
    }
};

inline void describe_shadow(shadow_buffer& shadow, const checked_launch& launch) {
    const memory_region& region = shadow.first().region;
    const parameter& declared = *shadow.first().declared;
    const kernel_check_traits& traits = launch.record.traits;
    shadow.original = region.range.contains(shadow.range) ? buffer_position{region.object, 0}
                                                          : buffer_position{region.root, shadow.range.begin};
    shadow.scalar = declared.form != type_form::unknown ? declared.scalar : shadow.first().element.scalar;
    if (shadow.scalar.is_known() && shadow.range.size() % shadow.scalar.bytes != 0) shadow.scalar = {};
    if (declared.width == 3) shadow.three_lane_sizes = declared.scalar.bytes;
    // Without a signature, a cl_float4 may be a float3.
    if (declared.form == type_form::unknown && shadow.first().element.width == 4)
        shadow.three_lane_sizes = traits.three_lane_sizes & shadow.scalar.bytes;
    // A struct's members are unknown, but it is aligned for the largest.
    if (declared.form == type_form::record && declared.alignment >= 4)
        shadow.three_lane_sizes = traits.three_lane_sizes & ((declared.alignment / 2) - 1);
    // A cast can remove const, which code with atomics and volatile often does.
    shadow.is_const =
        traits.is_deterministic && std::ranges::all_of(shadow.arguments, [](const launch_argument* argument) {
            return argument->declared->is_read_only;
        });
}

/// Returns a shadow buffer for each buffer. Arguments that overlap share one, as they share their memory.
inline std::vector<shadow_buffer> make_shadow_buffers(const checked_launch& launch) {
    std::vector<shadow_buffer> shadows;
    for (const launch_argument& argument : launch.arguments) {
        if (!argument.is_buffer() || !launch.memory.contains(argument.region.root)) continue;
        shadow_buffer merged;
        merged.arguments = {&argument};
        merged.state = &launch.memory.at(argument.region.root);
        merged.range = argument.region.range;
        std::erase_if(shadows, [&](const shadow_buffer& other) {
            if (other.state != merged.state || !other.range.overlaps(argument.region.range)) return false;
            merged.arguments.insert(merged.arguments.end() - 1, other.arguments.begin(), other.arguments.end());
            merged.range = {(std::min)(merged.range.begin, other.range.begin),
                            (std::max)(merged.range.end, other.range.end)};
            return true;
        });
        shadows.push_back(std::move(merged));
    }
    for (shadow_buffer& shadow : shadows) describe_shadow(shadow, launch);
    return shadows;
}

/// Returns a shadow buffer for each image that the kernel writes, or that has uninitialized pixels. An image that
/// cannot be copied has none.
inline std::vector<shadow_buffer> make_shadow_images(const checked_launch& launch) {
    std::vector<shadow_buffer> shadows;
    for (const launch_argument& argument : launch.arguments) {
        const auto state = launch.memory.find(argument.region.root);
        if (!argument.region.is_image() || state == launch.memory.end()) continue;
        shadow_buffer shadow;
        for (const launch_argument& other : launch.arguments)
            if (other.region.object == argument.region.object) shadow.arguments.push_back(&other);
        shadow.state = &state->second;
        shadow.is_const = std::ranges::none_of(shadow.arguments, &launch_argument::writes_image);
        if (&shadow.first() != &argument || (shadow.is_const && shadow.state->uninitialized.empty())) continue;
        shadow.image = query_image_layout(argument.region);
        if (!shadow.image) continue;
        shadow.range = {0, argument.region.range.size() * shadow.image->pixel_size};
        shadow.original = {argument.region.object, 0};
        shadow.scalar = get_channel_traits(shadow.image->channel_type).storage_type;
        shadows.push_back(std::move(shadow));
    }
    return shadows;
}

} // namespace detail::layer
CLX_DETAIL_END
