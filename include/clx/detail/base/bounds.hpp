// Saturating size arithmetic for bounds checks, and the layout of a box in bytes.
#pragma once

#include <clx/config.hpp>
#include <clx/region.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail {

// Sizes saturate at `rest`, which exceeds every allocation, so an overflow fails the comparison that follows it.
constexpr std::size_t saturating_add(std::size_t a, std::size_t b) noexcept {
    return a > rest - b ? rest : a + b;
}
constexpr std::size_t saturating_multiply(std::size_t a, std::size_t b) noexcept {
    return b != 0 && a > rest / b ? rest : a * b;
}
constexpr std::size_t get_volume(const extent& size) noexcept {
    return saturating_multiply(saturating_multiply(size.width, size.height), size.depth);
}

/// A box and its layout in bytes, as the clEnqueue*Rect functions take them.
struct byte_rect {
    std::size_t size[3];
    std::size_t start[3];
    std::size_t row_pitch;
    std::size_t slice_pitch;
};

} // namespace detail
CLX_DETAIL_END
