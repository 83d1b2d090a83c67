// How each kind of kernel argument is described and passed.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/concepts.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/memory/svm_block.hpp>
#include <clx/detail/program/signature.hpp>
#include <clx/memory.hpp>
#include <clx/region.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN

template <element T>
class buffer;
template <element T>
class svm;
template <element T>
class pipe;
template <cl_mem_object_type Type>
class image;
class sampler;
class device_queue;
struct already_set_t;
template <element T>
class local;

namespace detail {

struct argument;

/// The compile-time description of an argument.
struct argument_type {
    argument_kind kind = argument_kind::unknown;
    host_type element{};
    cl_mem_object_type image = 0;
    /// The name, for messages, of a class that is passed like one of the core's.
    const char* class_name = nullptr;
    /// Set for a raw handle. It replaces `type` by the object's actual type, and completes `value`, which may then
    /// point to `view`.
    status (*resolve)(argument_type& type, argument& value, memory_view& view,
                      source_location location) noexcept = nullptr;
};

/// An argument as clSetKernelArg takes it.
struct argument {
    const void* value = nullptr;
    /// The bytes at `value`, or of local memory. For SVM it is the offset in the block, in bytes.
    std::size_t size = 0;
    /// The context of an object. Null if the object is empty.
    cl_context context = nullptr;
    const shared<svm_block>* svm = nullptr;
    /// True for an argument that belongs to a context: memory, a sampler or a queue.
    bool is_object = false;
    /// The element count of a buffer, of SVM or of local memory.
    std::size_t count = 0;
    /// The view of a buffer, an image or a pipe.
    const memory_view* view = nullptr;

    /// False for an object that is empty or does not belong to `kernel_context`.
    [[nodiscard]] CLX_DETAIL_HOT bool is_valid_in(cl_context kernel_context) const noexcept {
        return !is_object || context == kernel_context;
    }
};

/// The arguments of one launch.
struct argument_list {
    const argument_type* types;
    const argument* values;
    std::size_t count;
    /// Set if the caller passed a clx::already_set or a raw handle: the types that the caller passed. `types` then has
    /// the actual type at each such index, and is valid only during the launch.
    const argument_type* passed_types = nullptr;
};

template <class T>
inline constexpr bool holds_host_pointer = std::is_pointer_v<T> || std::is_member_pointer_v<T> || std::is_array_v<T>;
template <class T, std::size_t N>
inline constexpr bool holds_host_pointer<std::span<T, N>> = true;
template <class Char, class Traits>
inline constexpr bool holds_host_pointer<std::basic_string_view<Char, Traits>> = true;

template <class T>
struct value_traits {};

template <element T>
    requires(!holds_host_pointer<T>)
struct value_traits<T> {
    static constexpr argument_type type{argument_kind::value, make_host_type<T>()};
    CLX_DETAIL_HOT static argument get(const T& value) noexcept { return {&value, sizeof(T)}; }
};

/// `type` describes an argument of type `T`, and `get` converts one to an `argument`. Both are missing if a kernel
/// cannot take a `T`.
template <class T>
struct argument_traits : value_traits<T> {};

template <>
struct argument_traits<std::nullptr_t> {
    static constexpr argument_type type{argument_kind::null};
    CLX_DETAIL_HOT static argument get(std::nullptr_t) noexcept { return {nullptr, sizeof(void*)}; }
};

template <>
struct argument_traits<already_set_t> {
    static constexpr argument_type type{argument_kind::already_set};
    CLX_DETAIL_HOT static argument get(const already_set_t& /*placeholder*/) noexcept { return {}; }
};

template <element T>
struct argument_traits<local<T>> {
    static constexpr argument_type type{argument_kind::local, make_host_type<T>()};
    CLX_DETAIL_HOT static argument get(const local<T>& memory) noexcept {
        // No driver accepts 0 bytes, and clvk only whole elements.
        return {nullptr,
                memory.size() == 0 ? sizeof(T) : memory.size() > rest / sizeof(T) ? rest : memory.size() * sizeof(T),
                nullptr,
                nullptr,
                false,
                memory.size()};
    }
};

struct object_traits {
    template <class Handle>
    CLX_DETAIL_HOT static argument get(const Handle& object) noexcept {
        return {static_cast<const void*>(handle_access::get_reference(object).get_address()), sizeof(void*),
                handle_access::get_metadata(object).context, nullptr, true};
    }
};

struct memory_traits {
    template <class Handle>
    CLX_DETAIL_HOT static argument get(const Handle& memory) noexcept {
        argument value = object_traits::get(memory);
        value.view = &handle_access::get_metadata(memory).view;
        return value;
    }
};

template <element T>
struct argument_traits<buffer<T>> {
    static constexpr argument_type type{argument_kind::pointer, make_host_type<T>()};
    CLX_DETAIL_HOT static argument get(const buffer<T>& memory) noexcept {
        argument value = memory_traits::get(memory);
        value.count = handle_access::get_metadata(memory).count;
        return value;
    }
};
template <element T>
struct argument_traits<pipe<T>> : memory_traits {
    static constexpr argument_type type{argument_kind::pipe, make_host_type<T>()};
};
template <cl_mem_object_type Type>
struct argument_traits<image<Type>> : memory_traits {
    static constexpr argument_type type{argument_kind::image, {}, Type};
};
template <>
struct argument_traits<sampler> : object_traits {
    static constexpr argument_type type{argument_kind::sampler};
};
template <>
struct argument_traits<device_queue> : object_traits {
    static constexpr argument_type type{argument_kind::queue};
};
template <element T>
struct argument_traits<svm<T>> {
    static constexpr argument_type type{argument_kind::svm, make_host_type<T>()};
    CLX_DETAIL_HOT static argument get(const svm<T>& memory) noexcept {
        const svm_range& part = handle_access::get_metadata(memory);
        return {nullptr, part.start, part.block ? part.block->context.get() : nullptr, &part.block, true, part.count};
    }
};

#define CLX_DETAIL_OPENCL_HPP_ARGUMENT                                                                                 \
    "clx: a kernel takes the raw handle of an opencl.hpp object; for a cl::Buffer named buffer, pass buffer()"

/// Fails a static_assert that states the reason, if a kernel cannot take a `T`.
template <class T>
void assert_kernel_argument() noexcept {
    if constexpr (!requires { argument_traits<T>::type; }) {
        constexpr bool is_valid = sizeof(T) == 0;
        if constexpr (result_like<T>)
            static_assert(is_valid, CLX_DETAIL_MISSING_VALUE);
        else if constexpr (opencl_hpp_object<T>)
            static_assert(is_valid, CLX_DETAIL_OPENCL_HPP_ARGUMENT);
        else if constexpr (holds_host_pointer<T>)
            static_assert(
                is_valid,
                "clx: a kernel cannot use a host pointer, array or span; put the data in a clx::buffer, and pass that");
        else if constexpr (std::is_same_v<T, bool>)
            static_assert(is_valid, "clx: a kernel cannot take a bool; pass a cl_int or cl_uchar");
        else
            static_assert(is_valid, "clx: a kernel argument must be trivially copyable; put a container's data in a "
                                    "clx::buffer, and pass that");
    }
}

} // namespace detail
CLX_DETAIL_END
