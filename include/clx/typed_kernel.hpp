/// \file
/// Kernels whose signature the C++ compiler checks.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/kernel/typed_parameters.hpp>
#include <clx/kernel.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN

/// A parameter in a clx::typed_kernel's signature: `T*` for a buffer, SVM or USM of `T`, or any
/// clx::kernel_argument. `void*` takes those of any type, and `clx::local<std::byte>` takes any clx::local.
template <class T>
concept kernel_parameter = kernel_argument<typename detail::parameter_traits<T>::type>;

/// A kernel with a C++ signature, such as `typed_kernel<void(const float*, float*, cl_uint)>`.
template <class Signature>
class typed_kernel;

/// The signature is compared with the kernel's own at creation. In a launch, a scalar converts to its parameter's type
/// if the value is in that type's range, but a floating-point value for an integer does not compile.
template <kernel_parameter... Parameters>
class typed_kernel<void(Parameters...)> {
    template <class... Args>
    static constexpr bool accepts =
        requires { requires(std::is_convertible_v<const Args&, detail::converted_argument<Parameters, Args>> && ...); };

public:
    /// An empty kernel.
    typed_kernel() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(typed_kernel, clone())

    /// Creates the kernel called `name` of `parent_program`, if it has this signature.
    static result<typed_kernel> create(const program& parent_program, std::string_view name,
                                       source_location location = source_location::current()) {
        CLX_TRY_ASSIGN(kernel untyped_kernel, kernel::create(parent_program, name, location));
        return create(std::move(untyped_kernel), location);
    }

    /// Takes ownership of `untyped`, if it has this signature. On an error the caller keeps it.
    static result<typed_kernel> create(kernel&& untyped, source_location location = source_location::current()) {
        if (!untyped) return detail::make_empty_handle_error(CL_INVALID_KERNEL, location, "kernel");
        const auto& types = detail::type_list<typename detail::parameter_traits<Parameters>::type...>;
        CLX_DETAIL_TRY(detail::handle_access::get_metadata(untyped).state->check_types(
            types, nullptr, sizeof...(Parameters), location));
        typed_kernel typed;
        typed.kernel_ = std::move(untyped);
        return typed;
    }

    /// Creates an independent kernel, for another thread.
    [[nodiscard]] result<typed_kernel> clone(source_location location = source_location::current()) const {
        CLX_TRY_ASSIGN(kernel copy, kernel_.clone(location));
        return create(std::move(copy), location);
    }

    /// Enqueues the kernel over `range` on `target`, with the arguments `args`.
    CLX_DETAIL_HOT result<void> launch(submission target, const ndrange& range,
                                       const detail::launch_parameter<Parameters>&... args) noexcept {
        return launch_converted(target, range, args...);
    }

    /// Enqueues the kernel over `range` on `target`. `args` has clx::already_set for each argument from set_arg(), and
    /// may have a raw `cl_mem` or `cl_sampler`, which is checked at run time.
    template <class... Args>
        requires(detail::has_unconverted_argument<Args...> && accepts<Args...>)
    CLX_DETAIL_HOT result<void> launch(submission target, const ndrange& range, const Args&... args) noexcept {
        return launch_converted(target, range,
                                static_cast<const detail::converted_argument<Parameters, Args>&>(args)...);
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    template <class... Args>
        requires(sizeof...(Args) != sizeof...(Parameters) ||
                 (detail::has_unconverted_argument<Args...> && !accepts<Args...>))
    result<void> launch(submission, const ndrange&, const Args&...) =
        CLX_DETAIL_DELETE("clx: the arguments do not match the typed_kernel's signature; after the queue and the "
                          "range, pass one argument of the right type for each parameter");
    result<void> launch(submission, const ndrange&, const detail::launch_parameter<Parameters>&...) const =
        CLX_DETAIL_DELETE(CLX_DETAIL_CONST_KERNEL);
    template <class Range, class... Args>
        requires(!std::is_convertible_v<const Range&, ndrange>)
    result<void> launch(submission, const Range&, const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_INVALID_RANGE);
    CLX_DETAIL_END_DELETED
    /// \endcond

    /// Sets the argument whose index or name is `key`, as kernel::set_arg does. `value` is checked at run time.
    template <class Key, detail::object T>
        requires std::is_integral_v<Key> || std::is_convertible_v<const Key&, std::string_view>
    result<void> set_arg(const Key& key, const T& value, source_location location = source_location::current()) {
        detail::assert_kernel_argument<T>();
        if constexpr (!kernel_argument<T>)
            return {};
        else if constexpr (std::is_integral_v<Key>)
            return kernel_.set_arg(static_cast<std::size_t>(key), value, location);
        else
            return kernel_.set_arg(std::string_view(key), value, location);
    }

    /// As kernel::name.
    [[nodiscard]] std::string_view name() const noexcept { return kernel_.name(); }
    /// As kernel::parameters.
    [[nodiscard]] std::span<const parameter_info> parameters() const noexcept { return kernel_.parameters(); }

    /// The underlying kernel, for its queries and its raw handle.
    [[nodiscard]] kernel& untyped() noexcept { return kernel_; }
    /// The underlying kernel, for its queries and its raw handle.
    [[nodiscard]] const kernel& untyped() const noexcept { return kernel_; }
    /// True unless empty.
    explicit operator bool() const noexcept { return static_cast<bool>(kernel_); }

private:
    template <detail::object... Args>
    CLX_DETAIL_HOT result<void> launch_converted(submission& target, const ndrange& range,
                                                 const Args&... args) noexcept {
        std::size_t index = 0;
        // An empty kernel has its own error.
        if (((detail::is_in_range(args) && ++index != 0) && ...) || !kernel_)
            return kernel_.launch(target.forward(), range, detail::get_value(args)...);
        const auto& types = detail::type_list<typename detail::parameter_traits<Parameters>::type...>;
        return detail::handle_access::get_metadata(kernel_).state->make_range_error(
            index, nullptr, types[index].element, target.where());
    }

    kernel kernel_;
};

CLX_DETAIL_END
