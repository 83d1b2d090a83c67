/// \file
/// The pixels of an image in host memory.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/concepts.hpp>
#include <clx/mapping.hpp>
#include <clx/memory.hpp>

#include <concepts>
#include <cstddef>
#include <span>

CLX_DETAIL_BEGIN

/// A contiguous range of pixels, of their channels or of their bytes, in rows without padding.
template <class Range>
concept pixel_range =
    element<detail::range_element<Range>> && std::convertible_to<Range, std::span<const detail::range_element<Range>>>;

/// A pixel_range that can be written to.
template <class Range>
concept mutable_pixel_range =
    pixel_range<Range> && std::convertible_to<Range&, std::span<detail::range_element<Range>>>;

/// A mapped region of an image. Its rows may be padded: element `x` of row `y` in slice `z` is at
/// `x + y * row_pitch() + z * slice_pitch()`.
template <element T>
class image_mapping : public mapping<T> {
public:
    /// Returns the distance in elements between rows, or between the layers of a 1-D array.
    [[nodiscard]] std::size_t row_pitch() const noexcept { return row_pitch_; }
    /// Returns the distance in elements between slices, or between the layers of a 2-D array.
    [[nodiscard]] std::size_t slice_pitch() const noexcept { return slice_pitch_; }

private:
    template <cl_mem_object_type>
    friend class image;
    std::size_t row_pitch_ = 0;
    std::size_t slice_pitch_ = 0;
};

CLX_DETAIL_END
