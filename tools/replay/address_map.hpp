// Finds the argument and the element at an address in Oclgrind. The high 16 bits of an address number the allocations
// of its address space from 1, and the low 48 bits are the offset.
#pragma once

#include "diagnostic.hpp"
#include "manifest.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clx::tools::replay {

struct split_address {
    std::size_t allocation;
    /// It is negative before the start of the allocation.
    std::int64_t offset;

    explicit split_address(std::uint64_t address) noexcept
        : allocation(static_cast<std::size_t>((address + (std::uint64_t{1} << 47U)) >> 48U)),
          offset(static_cast<std::int64_t>(address << 16U) >> 16U) {}

    /// Returns whether a 32-bit index can lead from the start of the allocation to this address.
    [[nodiscard]] bool is_near_allocation() const noexcept {
        constexpr std::int64_t max_distance = std::int64_t{1} << 44U;
        return offset > -max_distance && offset < max_distance;
    }
};

/// Returns the distance in bytes from `argument` to `offset` in its allocation, which is 0 inside it.
inline std::int64_t get_distance(const captured_argument& argument, std::int64_t offset) noexcept {
    const auto begin = static_cast<std::int64_t>(argument.offset);
    return std::max({begin - offset, offset - begin - static_cast<std::int64_t>(argument.size) + 1, std::int64_t{0}});
}

/// If `is_outside`, an access that starts inside `argument` extends past its end, and the result is the first element
/// there.
inline argument_element locate_element(const captured_argument& argument, std::int64_t offset, bool is_outside) {
    const auto size = static_cast<std::int64_t>(argument.element.size);
    offset = is_outside && get_distance(argument, offset) == 0 ? static_cast<std::int64_t>(argument.size)
                                                               : offset - static_cast<std::int64_t>(argument.offset);
    const std::size_t count = argument.size / argument.element.size;
    return {argument.format_name(), "element " + std::to_string((offset < 0 ? offset - size + 1 : offset) / size),
            std::to_string(count) + " " + (argument.element.name.empty() ? "element" : argument.element.name) +
                (count == 1 ? "" : "s")};
}

inline argument_element locate_pixel(std::string argument_name, const captured_image& image,
                                     const std::array<std::int64_t, 3>& pixel) {
    const unsigned dimension_count = detail::get_image_dimension_count(image.type);
    std::string coordinates;
    std::string extent;
    for (unsigned d = 0; d < dimension_count; ++d) {
        coordinates += (d == 0 ? "" : ", ") + std::to_string(pixel[d]);
        extent += (d == 0 ? "" : " x ") + std::to_string(image.extent[d]);
    }
    return {std::move(argument_name), "pixel " + (dimension_count == 1 ? coordinates : "(" + coordinates + ")"),
            extent + " pixels"};
}

/// Returns the element at the global `address`, in the nearest argument. The replayer allocates the capture's memory
/// objects first, and in order.
inline std::optional<argument_element> find_global_element(const manifest& launch, split_address address,
                                                           bool is_outside) {
    const captured_argument* nearest = nullptr;
    for (const captured_argument& argument : launch.arguments)
        if (argument.kind == captured_argument::category::memory && argument.memory_index + 1 == address.allocation &&
            (nearest == nullptr || get_distance(argument, address.offset) < get_distance(*nearest, address.offset)))
            nearest = &argument;
    if (nearest == nullptr || !address.is_near_allocation()) return std::nullopt;
    const std::optional<captured_image>& image = launch.memory[nearest->memory_index].image;
    if (!image) return locate_element(*nearest, address.offset, is_outside);
    const std::int64_t pixel = address.offset / static_cast<std::int64_t>(nearest->size / image->get_pixel_count());
    const auto width = static_cast<std::int64_t>(image->extent[0]);
    const auto height = static_cast<std::int64_t>(image->extent[1]);
    return locate_pixel(nearest->format_name(), *image,
                        {pixel % width, pixel / width % height, pixel / width / height});
}

/// Returns the element of a `local` argument at the invalid `address`. Oclgrind allocates those arguments in order, but
/// before or after the kernel's local variables. So if it `has_local_variables`, `array_name` identifies the argument.
inline std::optional<argument_element> find_local_element(const manifest& launch, split_address address,
                                                          bool has_local_variables, std::string_view array_name) {
    std::size_t allocation = 0;
    for (const captured_argument& argument : launch.arguments) {
        if (argument.kind != captured_argument::category::local || !address.is_near_allocation()) continue;
        ++allocation;
        if (has_local_variables ? argument.name == array_name : allocation == address.allocation)
            return locate_element(argument, address.offset, true);
    }
    return std::nullopt;
}

} // namespace clx::tools::replay
