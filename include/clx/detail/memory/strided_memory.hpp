// Host memory with arbitrary strides, as a std::mdspan describes it, and its conversion to OpenCL's pitches.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/bounds.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/region.hpp>

#include <concepts>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

/// The return type is std::default_accessor<T>, named without its header.
template <template <class...> class Mdspan, class T, class Extents, class... Policies>
typename Mdspan<T, Extents>::accessor_type deduce_default_accessor(const Mdspan<T, Extents, Policies...>&);

/// An accessor that only indexes a pointer: `Default`, or one that declares a conversion to it, as
/// std::aligned_accessor does. A derived class converts too, but may replace access().
template <class Accessor, class Default>
concept plain_accessor = std::is_same_v<Accessor, Default> ||
                         (std::is_convertible_v<Accessor, Default> && !std::is_base_of_v<Default, Accessor>);

/// A strided std::mdspan over plain memory with 1 to `MaxRank` indices, recognised without its header.
template <class View, std::size_t MaxRank>
concept strided_view = requires(const View& view) {
    { view.data_handle() } -> std::convertible_to<typename View::element_type*>;
    requires plain_accessor<typename View::accessor_type, decltype(detail::deduce_default_accessor(view))>;
    requires View::is_always_strided() && View::rank() >= 1 && View::rank() <= MaxRank;
};

/// A box of elements in rows and slices. The pitches count elements.
struct pitched_memory {
    const void* data;
    extent box;
    std::size_t row_pitch;
    std::size_t slice_pitch;

    [[nodiscard]] bool is_packed() const noexcept {
        return row_pitch == box.width && slice_pitch == row_pitch * box.height;
    }
    [[nodiscard]] byte_rect get_byte_rect(std::size_t element_size) const noexcept {
        return {{box.width * element_size, box.height, box.depth},
                {},
                row_pitch * element_size,
                slice_pitch * element_size};
    }
};

struct strided_memory {
    /// The element whose indices are all 0.
    const void* data = nullptr;
    std::size_t element_size = 0;
    /// In elements, for the channel, the column, the row and the slice. A negative stride is stored modulo 2^N.
    std::size_t extents[4] = {1, 1, 1, 1};
    std::size_t strides[4] = {};

    /// The channels of a column count as separate columns.
    [[nodiscard]] extent get_box() const noexcept { return {extents[0] * extents[1], extents[2], extents[3]}; }

    /// Sets `out` to the same memory, and returns true, if OpenCL's pitches can express the strides.
    bool get_pitches(pitched_memory& out) const noexcept {
        const extent box = get_box();
        // The stride of an index whose extent is 1 is arbitrary.
        const std::size_t row_pitch = box.height > 1 ? strides[2] : box.depth > 1 ? strides[3] : box.width;
        out = {data, box, row_pitch, box.depth > 1 ? strides[3] : row_pitch * box.height};
        return (extents[0] == 1 || strides[0] == 1) && (extents[1] == 1 || strides[1] == extents[0]) &&
               row_pitch != 0 && row_pitch >= box.width && static_cast<std::ptrdiff_t>(out.slice_pitch) > 0 &&
               out.slice_pitch / row_pitch >= box.height && out.slice_pitch % row_pitch == 0;
    }

    /// Copies all elements to `packed`, or from it if `is_scatter`.
    void copy_packed(unsigned char* packed, bool is_scatter) const noexcept {
        const bool has_packed_channels = strides[0] == 1;
        const bool has_packed_rows = (has_packed_channels || extents[0] == 1) && strides[1] == extents[0];
        const std::size_t column_count = has_packed_rows ? 1 : extents[1];
        const std::size_t channel_count = has_packed_rows || has_packed_channels ? 1 : extents[0];
        const std::size_t run_bytes = get_box().width / (column_count * channel_count) * element_size;
        for (std::size_t z = 0; z < extents[3]; ++z)
            for (std::size_t y = 0; y < extents[2]; ++y)
                for (std::size_t x = 0; x < column_count; ++x)
                    for (std::size_t channel = 0; channel < channel_count; ++channel, packed += run_bytes) {
                        const std::size_t offset =
                            (z * strides[3]) + (y * strides[2]) + (x * strides[1]) + (channel * strides[0]);
                        unsigned char* const run = static_cast<unsigned char*>(const_cast<void*>(data)) +
                                                   static_cast<std::ptrdiff_t>(offset * element_size);
                        std::memcpy(is_scatter ? run : packed, is_scatter ? packed : run, run_bytes);
                    }
    }
};

/// The last index of `view` is the channel if `has_channel_index`, and otherwise the column.
template <strided_view<4> View>
strided_memory get_strided_memory(const View& view, bool has_channel_index = false) noexcept {
    // A user's layout need not start at the data handle.
    const auto* const first = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        const typename View::element_type* const data = view.data_handle();
        return view.empty() ? data : data + view.mapping()(typename View::index_type{Index * 0}...);
    }(std::make_index_sequence<View::rank()>());
    strided_memory memory{first, sizeof(*first)};
    std::size_t axis = has_channel_index ? 0 : 1;
    for (std::size_t index = View::rank(); index-- != 0; ++axis) {
        memory.extents[axis] = static_cast<std::size_t>(view.extent(index));
        memory.strides[axis] = static_cast<std::size_t>(view.stride(index));
    }
    return memory;
}

/// Calls the blocking `transfer` with `memory` as a pitched_memory. That is a packed copy if the memory has no pitches,
/// or if it has padding that `accepts_padding` rejects. If `is_read`, `transfer` writes to the memory.
template <callable<const pitched_memory&> Predicate, callable<const pitched_memory&> Transfer>
status transfer_strided(const strided_memory& memory, bool is_read, source_location location, Predicate accepts_padding,
                        Transfer transfer) noexcept {
    const extent box = memory.get_box();
    pitched_memory pitched{};
    if (memory.get_pitches(pitched) && (pitched.is_packed() || accepts_padding(pitched))) return transfer(pitched);
    pitched = {memory.data, box, box.width, box.width * box.height};
    if (get_volume(box) == 0) return transfer(pitched);
    array<unsigned char> packed;
    if (!packed.allocate(saturating_multiply(get_volume(box), memory.element_size)))
        return make_out_of_memory_error(location);
    if (!is_read) memory.copy_packed(packed.data(), false);
    pitched.data = packed.data();
    CLX_DETAIL_TRY(transfer(pitched));
    if (is_read) memory.copy_packed(packed.data(), true);
    return {};
}

} // namespace detail
CLX_DETAIL_END
