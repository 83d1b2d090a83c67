// The argument types for the parameters of a clx::typed_kernel's signature.
#pragma once

#include <clx/argument.hpp>
#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/detail/kernel/fast_path.hpp>
#include <clx/detail/memory/scalar_conversion.hpp>

#include <cstddef>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

/// SVM, or an extra's own kind of memory that is passed in the same way.
template <class Memory>
concept svm_like = argument_traits<Memory>::type.kind == argument_kind::svm;

template <class Memory>
concept typed_memory = svm_like<Memory> || std::is_base_of_v<buffer<typename Memory::value_type>, Memory>;

/// A host container or pointer, or a floating-point value. An integer may be `NULL`, which is valid.
template <class T>
concept host_data = holds_host_pointer<T> || std::is_floating_point_v<T> || requires(const T& range) { range.data(); };

// The constructors of `name`, the argument type for a pointer, that explain why an argument is not memory.
#define CLX_DETAIL_REJECT_NON_MEMORY(name)                                                                             \
    CLX_DETAIL_BEGIN_DELETED                                                                                           \
    template <result_like Result>                                                                                      \
    name(const Result&) = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);                                                 \
    template <opencl_hpp_object Object>                                                                                \
    name(const Object&) = CLX_DETAIL_DELETE(CLX_DETAIL_OPENCL_HPP_ARGUMENT);                                           \
    template <host_data Data>                                                                                          \
        requires(!raw_argument<Data> && !typed_memory<Data>)                                                           \
    name(const Data&) = CLX_DETAIL_DELETE("clx: the typed_kernel's parameter is a pointer to device memory; put the "  \
                                          "data in a clx::buffer, and pass that");                                     \
    CLX_DETAIL_END_DELETED

/// The argument type for a `T*` in a signature.
template <element T>
struct buffer_or_svm_of {
    CLX_DETAIL_HOT buffer_or_svm_of(const buffer<T>& memory) noexcept
        : value(argument_traits<buffer<T>>::get(memory)) {}
    buffer_or_svm_of(const svm<T>& memory) noexcept : value(argument_traits<svm<T>>::get(memory)) {}
    template <svm_like Memory>
        requires std::is_same_v<typename Memory::value_type, T>
    buffer_or_svm_of(const Memory& memory) noexcept : value(argument_traits<Memory>::get(memory)) {}
    buffer_or_svm_of(std::nullptr_t) noexcept : value(argument_traits<std::nullptr_t>::get(nullptr)) {}

    CLX_DETAIL_BEGIN_DELETED
    template <typed_memory Memory>
        requires(!std::is_same_v<typename Memory::value_type, T>)
    buffer_or_svm_of(const Memory&) =
        CLX_DETAIL_DELETE("clx: the memory's element type is not the one in the typed_kernel's signature; pass memory "
                          "of that type, or reinterpret it with as<T>()");
    CLX_DETAIL_END_DELETED
    CLX_DETAIL_REJECT_NON_MEMORY(buffer_or_svm_of)

    argument value;
};

template <element T>
struct argument_traits<buffer_or_svm_of<T>> {
    static constexpr argument_type type = argument_traits<buffer<T>>::type;
    CLX_DETAIL_HOT static argument get(const buffer_or_svm_of<T>& memory) noexcept { return memory.value; }
};

template <element T>
inline constexpr bool may_be_svm<buffer_or_svm_of<T>> = true;

/// The argument type for a `void*` in a signature: memory of any type, which then counts as bytes.
struct any_buffer_or_svm {
    template <element T>
    CLX_DETAIL_HOT any_buffer_or_svm(const buffer<T>& memory) noexcept
        : value(argument_traits<buffer<T>>::get(memory)) {
        value.count *= sizeof(T);
    }
    template <svm_like Memory>
    any_buffer_or_svm(const Memory& memory) noexcept : value(argument_traits<Memory>::get(memory)) {
        value.count *= argument_traits<Memory>::type.element.size;
    }
    any_buffer_or_svm(std::nullptr_t) noexcept : value(argument_traits<std::nullptr_t>::get(nullptr)) {}
    CLX_DETAIL_REJECT_NON_MEMORY(any_buffer_or_svm)

    argument value;
};

template <>
struct argument_traits<any_buffer_or_svm> {
    static constexpr argument_type type{argument_kind::pointer, make_host_type<std::byte>()};
    CLX_DETAIL_HOT static argument get(const any_buffer_or_svm& memory) noexcept { return memory.value; }
};

template <>
inline constexpr bool may_be_svm<any_buffer_or_svm> = true;

/// The argument type for a `clx::local<std::byte>` in a signature: local memory of any type, for a `local void*`.
struct any_local {
    template <element T>
    CLX_DETAIL_HOT any_local(const local<T>& memory) noexcept : value(argument_traits<local<T>>::get(memory)) {
        value.count *= sizeof(T);
    }
    argument value;
};

template <>
struct argument_traits<any_local> {
    static constexpr argument_type type{argument_kind::local, make_host_type<std::byte>()};
    CLX_DETAIL_HOT static argument get(const any_local& memory) noexcept { return memory.value; }
};

/// The type in which launch() takes the argument for a parameter `T`.
template <class T>
struct parameter_traits {
    using type = std::remove_cvref_t<T>;
};
template <class T>
struct parameter_traits<T*> {
    using type = buffer_or_svm_of<std::remove_cv_t<T>>;
};
template <class T>
    requires std::is_void_v<T>
struct parameter_traits<T*> {
    using type = any_buffer_or_svm;
};
template <>
struct parameter_traits<local<std::byte>> {
    using type = any_local;
};

/// The parameter of typed_kernel::launch for a `Parameter` of the signature.
template <class Parameter>
using launch_parameter = checked_value<typename parameter_traits<Parameter>::type>;

/// Whether a `Raw` handle may be the argument for a parameter of `kind`. Its own kind is checked at run time.
template <class Raw>
constexpr bool accepts_raw_handle(argument_kind kind) noexcept {
    if (std::is_same_v<Raw, cl_sampler>) return kind == argument_kind::sampler;
    return std::is_same_v<Raw, cl_mem> &&
           (kind == argument_kind::pointer || kind == argument_kind::image || kind == argument_kind::pipe);
}

/// Whether one of `Args` is passed on as it is, and not converted to the type for its parameter.
template <class... Args>
inline constexpr bool has_unconverted_argument = ((std::is_same_v<Args, already_set_t> || raw_argument<Args>) || ...);

/// The type to which an argument of type `Argument` converts for a `Parameter`.
template <class Parameter, class Argument>
using converted_argument =
    std::conditional_t<std::is_same_v<Argument, already_set_t> ||
                           accepts_raw_handle<Argument>(
                               argument_traits<typename parameter_traits<Parameter>::type>::type.kind),
                       Argument, launch_parameter<Parameter>>;

} // namespace detail
CLX_DETAIL_END
