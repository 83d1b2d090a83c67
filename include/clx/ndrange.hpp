/// \file
/// The work-items of a launch.
#pragma once

#include <clx/config.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN

/// Any integer type but `bool`.
template <class T>
concept size_value = std::integral<T> && !std::same_as<T, bool>;

namespace detail {

/// One to three sizes.
struct size_tuple {
    std::size_t values[3];
    unsigned char count;
    bool is_invalid;
};

template <size_value T>
CLX_DETAIL_HOT constexpr bool is_size(T value) noexcept {
    if constexpr (std::is_signed_v<T>)
        if (value < 0) return false;
    if constexpr (sizeof(T) > sizeof(std::size_t)) return value <= static_cast<T>(~std::size_t{0});
    return true;
}

/// The dimensions beyond `values` are set to `Unused`.
template <std::size_t Unused, size_value... T>
CLX_DETAIL_HOT constexpr size_tuple make_sizes(T... values) noexcept {
    size_tuple tuple{{static_cast<std::size_t>(values)...}, sizeof...(T), !(is_size(values) && ...)};
    if constexpr (sizeof...(T) < 1) tuple.values[0] = Unused;
    if constexpr (sizeof...(T) < 2) tuple.values[1] = Unused;
    if constexpr (sizeof...(T) < 3) tuple.values[2] = Unused;
    return tuple;
}

/// A std::array of one to three integers.
template <class T>
concept size_array = size_value<typename T::value_type> && requires { std::tuple_size<T>::value; } &&
                     std::tuple_size<T>::value >= 1 && std::tuple_size<T>::value <= 3;

/// A std::extents of rank 1 to 3, recognised without its header. A std::mdspan also has an extents_type.
template <class T>
concept size_extents = size_value<typename T::index_type> && requires(const T& sizes) {
    sizes.extent(0);
    requires T::rank() >= 1 && T::rank() <= 3;
} && !requires { typename T::extents_type; };

template <class T>
concept size_list = size_array<T> || size_extents<T>;

template <std::size_t Unused, size_list List>
CLX_DETAIL_HOT constexpr size_tuple make_sizes(const List& sizes) noexcept {
    if constexpr (size_array<List>)
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            return make_sizes<Unused>(sizes[Index]...);
        }(std::make_index_sequence<std::tuple_size<List>::value>());
    else
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            return make_sizes<Unused>(sizes.extent(Index)...);
        }(std::make_index_sequence<List::rank()>());
}

/// One to three integers, or one size_list.
template <class... T>
concept size_arguments = sizeof...(T) >= 1 && ((sizeof...(T) <= 3 && (size_value<T> && ...)) ||
                                               (sizeof...(T) == 1 && (size_list<T> && ...)));

struct range_sizes {
    size_tuple global;
    size_tuple local = make_sizes<1>();
    size_tuple offset = make_sizes<0>();
    bool padded = false;
    bool exact = false;
};

struct range_access;

} // namespace detail

/// A global size in one to three dimensions, with an optional local size and offset: `n`, `{width, height}` or
/// `clx::ndrange(n).local(256).padded()`. A negative size is an error of the launch. In place of the integers, each
/// function also takes a `std::array` or a `std::extents`, whose first value is for dimension 0.
class ndrange {
public:
    /// A range with `global` work-items in each dimension.
    template <class... T>
        requires detail::size_arguments<T...>
    CLX_DETAIL_HOT constexpr ndrange(T... global) noexcept : sizes_{detail::make_sizes<1>(global...)} {}

    /// Returns a copy with work-groups of `group_size`. The launch is then exactly one OpenCL command.
    template <class... T>
        requires detail::size_arguments<T...>
    [[nodiscard]] CLX_DETAIL_HOT constexpr ndrange local(T... group_size) const noexcept {
        ndrange copy = *this;
        copy.sizes_.local = detail::make_sizes<1>(group_size...);
        return copy;
    }

    /// Returns a copy whose global ids start at `first_id`.
    template <class... T>
        requires detail::size_arguments<T...>
    [[nodiscard]] CLX_DETAIL_HOT constexpr ndrange offset(T... first_id) const noexcept {
        ndrange copy = *this;
        copy.sizes_.offset = detail::make_sizes<0>(first_id...);
        return copy;
    }

    /// Returns a copy that is rounded up to whole work-groups. The kernel must skip the ids beyond the unpadded size.
    [[nodiscard]] CLX_DETAIL_HOT constexpr ndrange padded() const noexcept {
        ndrange copy = *this;
        copy.sizes_.padded = true;
        return copy;
    }

    /// Returns a copy that is never split into several OpenCL commands. Without a local size the driver then chooses
    /// the work-groups, which is slow for sizes with few divisors.
    [[nodiscard]] CLX_DETAIL_HOT constexpr ndrange exact() const noexcept {
        ndrange copy = *this;
        copy.sizes_.exact = true;
        return copy;
    }

    /// The number of dimensions.
    [[nodiscard]] constexpr unsigned dimensions() const noexcept { return sizes_.global.count; }
    /// The work-items in `dimension`, before padding. It is 1 in a dimension that the range lacks.
    [[nodiscard]] constexpr std::size_t global_size(unsigned dimension) const noexcept {
        return dimension < 3 ? sizes_.global.values[dimension] : 1;
    }
    /// The work-group size in `dimension`, or 0 if the range has no local size.
    [[nodiscard]] constexpr std::size_t local_size(unsigned dimension) const noexcept {
        if (sizes_.local.count == 0) return 0;
        return dimension < 3 ? sizes_.local.values[dimension] : 1;
    }
    /// The first global id in `dimension`.
    [[nodiscard]] constexpr std::size_t global_offset(unsigned dimension) const noexcept {
        return dimension < 3 ? sizes_.offset.values[dimension] : 0;
    }
    /// Whether the global size is rounded up to whole work-groups.
    [[nodiscard]] constexpr bool is_padded() const noexcept { return sizes_.padded; }

private:
    friend struct detail::range_access;
    detail::range_sizes sizes_;
};

/// \cond
struct detail::range_access {
    CLX_DETAIL_HOT static const range_sizes& get_sizes(const ndrange& range) noexcept { return range.sizes_; }
    CLX_DETAIL_HOT static range_sizes& get_sizes(ndrange& range) noexcept { return range.sizes_; }
};
/// \endcond

CLX_DETAIL_END
