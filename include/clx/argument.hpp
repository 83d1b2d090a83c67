/// \file
/// Kernel argument types.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/program/argument_traits.hpp>
#include <clx/detail/program/raw_arguments.hpp>
#include <clx/memory.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN

/// The argument for a `local T*`: memory that is allocated per work-group.
template <element T>
class local {
public:
    /// Local memory for `count` elements.
    constexpr explicit local(std::size_t count) noexcept : count_(count) {}
    /// The number of elements.
    [[nodiscard]] constexpr std::size_t size() const noexcept { return count_; }

private:
    std::size_t count_;
};

/// The type of clx::already_set.
struct already_set_t {};

/// A placeholder in a launch for an argument that kernel::set_arg has set. That argument stays set.
inline constexpr already_set_t already_set{};

/// One parameter of a kernel, as the driver reports it. Both are empty if the driver reports no signature.
struct parameter_info {
    std::string_view name; ///< As in the source.
    std::string_view type; ///< With its address space and without `const`: `global real*`, `uint`.
};

/// A valid kernel argument: a trivially copyable value other than a `bool` or a host pointer, a clx::buffer,
/// clx::svm, clx::local, clx::image, clx::sampler, clx::pipe or clx::device_queue, a raw `cl_mem` or `cl_sampler`,
/// `nullptr`, or clx::already_set.
template <class T>
concept kernel_argument = requires { detail::argument_traits<std::remove_cv_t<T>>::type; };

CLX_DETAIL_END
