/// \file
/// Boxes in images and in buffers that hold matrices. All values count elements or pixels.
#pragma once

#include <clx/config.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN

/// As a count or an extent: everything from the offset to the end.
inline constexpr std::size_t rest = ~std::size_t{0};

/// The first corner of a box.
struct origin {
    std::size_t x = 0; ///< The column.
    std::size_t y = 0; ///< The row, or the layer of a 1-D image array.
    std::size_t z = 0; ///< The slice, or the layer of a 2-D image array.
};

/// The size of a box.
struct extent {
    std::size_t width = 0;  ///< The columns.
    std::size_t height = 1; ///< The rows, or the layers of a 1-D image array.
    std::size_t depth = 1;  ///< The slices, or the layers of a 2-D image array.
    /// True if all dimensions are equal.
    friend constexpr bool operator==(const extent&, const extent&) noexcept = default;
};

/// A box in an image. By default it is the whole image.
struct region {
    origin start{};                ///< The first pixel.
    extent size{rest, rest, rest}; ///< The number of pixels from `start`.
};

/// The position of a box in linear memory. A `start` that is nonzero on two axes requires the pitch between them.
struct rect_layout {
    origin start{};              ///< The first element.
    std::size_t row_pitch = 0;   ///< Elements from one row to the next, or 0 for the box's width.
    std::size_t slice_pitch = 0; ///< Elements from one slice to the next, or 0 for the box's height in rows.
};

CLX_DETAIL_END
