// The type-erased arguments of a call, so that no algorithm is a template.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/detail/program/argument_traits.hpp>
#include <clx/extras/detail/algorithms/types.hpp>

#include <cstddef>
#include <span>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

struct expression;

/// A borrowed buffer of any element type. It is dereferenced only during a call.
class any_buffer {
public:
    any_buffer() noexcept = default;
    template <element T>
    explicit any_buffer(const buffer<T>& memory) noexcept
        : memory_(&memory), describe_([](const void* object) noexcept {
              argument description = argument_traits<buffer<T>>::get(*static_cast<const buffer<T>*>(object));
              description.count *= sizeof(T);
              return description;
          }) {}

    /// Returns the buffer as a kernel argument, with its count in bytes.
    [[nodiscard]] argument as_bytes() const noexcept {
        return memory_ != nullptr ? describe_(memory_) : argument_traits<std::nullptr_t>::get(nullptr);
    }
    /// Returns null for an empty buffer object.
    [[nodiscard]] cl_mem get_handle() const noexcept {
        return memory_ != nullptr ? *static_cast<const cl_mem*>(as_bytes().value) : nullptr;
    }

private:
    const void* memory_ = nullptr;
    argument (*describe_)(const void*) noexcept = nullptr;
};

struct operand {
    enum class form : unsigned char {
        absent,
        stored,   ///< `count` elements of `memory`, from `offset` on.
        computed, ///< `count` elements, computed by `element_expression`.
        value,    ///< One value on the host, at `bytes`.
        returned  ///< The value of a blocking call, which is written to `destination`.
    };
    form kind = form::absent;
    /// The error with which the constructor of a clx::part failed to share its buffer.
    cl_int error_code = CL_SUCCESS;
    data_type type{};
    any_buffer memory{};
    cl_ulong offset = 0;
    /// It may be clx::rest.
    std::size_t count = 0;
    const expression* element_expression = nullptr;
    const void* bytes = nullptr;
    void* destination = nullptr;

    explicit operator bool() const noexcept { return kind != form::absent; }
    [[nodiscard]] bool is_stored() const noexcept { return kind == form::stored; }
    [[nodiscard]] std::size_t get_buffer_size() const noexcept { return memory.as_bytes().count / type.size(); }
    [[nodiscard]] std::size_t size() const noexcept {
        if (!is_stored() || count != rest) return count;
        return offset < get_buffer_size() ? get_buffer_size() - static_cast<std::size_t>(offset) : 0;
    }

    /// Returns this operand with the element type `other`, which has the same size.
    [[nodiscard]] operand reinterpret_as(const data_type& other) const noexcept {
        operand copy = *this;
        copy.type = other;
        return copy;
    }
};

inline operand make_stored_operand(const data_type& type, any_buffer memory, std::size_t offset,
                                   std::size_t count) noexcept {
    return {.kind = operand::form::stored, .type = type, .memory = memory, .offset = offset, .count = count};
}

/// Returns an operand that borrows `value`.
template <element T>
operand make_value_operand(const T& value) noexcept {
    return {.kind = operand::form::value, .type = type_of<T>, .bytes = &value};
}
template <element T>
void make_value_operand(const T&&) = delete;

template <element T>
operand make_returned_operand(T& value) noexcept {
    return {.kind = operand::form::returned, .type = type_of<T>, .destination = &value};
}

/// The number of significant characters that C guarantees for an identifier.
inline constexpr std::size_t max_name_length = 63;

/// A copy of a clx::arg's name that needs no allocation. A name over max_name_length keeps one more character, so that
/// check_names rejects it.
class argument_name {
public:
    constexpr explicit argument_name(std::string_view name) noexcept
        : length_(name.copy(characters_, sizeof characters_)) {}

    [[nodiscard]] constexpr std::string_view view() const noexcept { return {characters_, length_}; }

private:
    char characters_[max_name_length + 1]{};
    std::size_t length_;
};

/// A clx::arg.
struct named_operand {
    std::string_view name;
    operand value;
};

/// The user's source code, and the clx::args that it may reference.
struct expression {
    std::string_view code;
    std::span<const named_operand> arguments;
};

/// A clx::ordering.
struct key_order {
    bool is_descending = false;
    bool has_comparator = false;
    /// The expression in `a` and `b`. With `has_comparator`, it is null if its allocation failed.
    const expression* comparator = nullptr;
};

} // namespace detail::algorithm

namespace detail {
template <>
struct argument_traits<algorithm::any_buffer> {
    static constexpr argument_type type{argument_kind::pointer, make_host_type<std::byte>()};
    static argument get(const algorithm::any_buffer& memory) noexcept { return memory.as_bytes(); }
};
} // namespace detail

CLX_DETAIL_END
