/// \file
/// The operands of clx::algorithms other than whole buffers. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/buffer_share.hpp>
#include <clx/extras/detail/algorithms/initial_value.hpp>
#include <clx/extras/detail/algorithms/operand.hpp>
#include <clx/extras/detail/support.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN

/// A range of a buffer, for an algorithm: `clx::part(keys, 1, count)`. Unlike a slice it may start at any element. It
/// holds a share of the buffer, and the call that takes it checks its bounds.
template <element T>
class part {
public:
    /// Refers to `count` elements of `parent` from `offset`, or by default to all that follow.
    part(const buffer<T>& parent, std::size_t offset, std::size_t count = rest) noexcept
        : share_(parent), offset_(offset), count_(count) {}

    /// Returns the number of elements.
    [[nodiscard]] std::size_t size() const noexcept { return as_operand().size(); }

    /// \cond
    [[nodiscard]] detail::algorithm::operand as_operand() const noexcept {
        return share_.make_operand(offset_, count_);
    }
    /// \endcond

private:
    detail::algorithm::buffer_share<T> share_;
    std::size_t offset_;
    std::size_t count_;
};

template <detail::algorithm::describable T>
class computed;

namespace detail {

using algorithm::describable;

/// Whether an expression reads an arg of the type `T` as `name[index]`.
template <class T>
inline constexpr bool is_indexed = false;
template <element T>
inline constexpr bool is_indexed<part<T>> = true;
template <describable T>
inline constexpr bool is_indexed<computed<T>> = true;

/// The type of a clx::arg's value, which is a clx::part for a buffer.
template <class T>
concept arg_value = is_indexed<T> || describable<T>;

/// The result of clx::arg.
template <arg_value T>
struct named_value {
    algorithm::argument_name name;
    T value;

    [[nodiscard]] algorithm::named_operand as_operand() const noexcept {
        if constexpr (is_indexed<T>)
            return {name.view(), value.as_operand()};
        else
            return {name.view(), algorithm::make_value_operand(value)};
    }
};

template <class T>
concept named_argument = std::is_same_v<std::remove_cvref_t<T>, named_value<decltype(std::remove_cvref_t<T>::value)>>;

/// An expression that borrows its source code and its `Count` args.
template <std::size_t Count>
class borrowed_expression : public algorithm::expression {
public:
    template <arg_value... Values>
    explicit borrowed_expression(std::string_view source_code, const named_value<Values>&... values) noexcept
        : expression{source_code, {}}, operands_{values.as_operand()...} {
        arguments = operands_;
    }
    borrowed_expression(const borrowed_expression&) = delete;
    borrowed_expression& operator=(const borrowed_expression&) = delete;
    ~borrowed_expression() = default;

private:
    std::array<algorithm::named_operand, Count> operands_;
};

/// An expression that owns copies of its source code and args.
template <arg_value... Values>
struct owned_expression {
    std::string code_copy;
    std::tuple<named_value<Values>...> values;
    borrowed_expression<sizeof...(Values)> view;

    template <named_argument... Arguments>
    explicit owned_expression(std::string_view code, Arguments&&... arguments)
        : code_copy(code), values(std::forward<Arguments>(arguments)...),
          view(std::apply(
              [this](const auto&... copies) { return borrowed_expression<sizeof...(Values)>(code_copy, copies...); },
              values)) {}
};

/// Returns a copy of `code` and `arguments`. It is null if the allocation fails, which the call reports.
template <named_argument... Arguments>
std::shared_ptr<const algorithm::expression> share_expression(std::string_view code,
                                                              Arguments&&... arguments) noexcept {
    std::shared_ptr<const algorithm::expression> shared;
    static_cast<void>(detail::catch_bad_alloc({}, [&]() -> result<void> {
        const auto copy = std::make_shared<owned_expression<decltype(std::remove_cvref_t<Arguments>::value)...>>(
            code, std::forward<Arguments>(arguments)...);
        shared = {copy, &copy->view};
        return {};
    }));
    return shared;
}

} // namespace detail

/// Binds `value`, a scalar, to `name` in an algorithm's expression. It is a kernel argument, so a new value causes no
/// build. `name` and `value` are copied.
template <detail::describable T>
    requires std::is_scalar_v<T>
[[nodiscard]] constexpr detail::named_value<T> arg(std::string_view name, T value) noexcept {
    return {detail::algorithm::argument_name(name), value};
}
/// Binds `value`, a vector or a described struct, to `name`. It is a separate overload because GCC prints a note about
/// its ABI for a wide vector that is passed by value.
template <detail::describable T>
    requires(!std::is_scalar_v<T>)
[[nodiscard]] constexpr detail::named_value<T> arg(std::string_view name, const T& value) noexcept {
    return {detail::algorithm::argument_name(name), value};
}
/// Binds `memory` to `name`, which the expression indexes from the part's first element. Only algorithms::for_each may
/// write to it.
template <element T>
[[nodiscard]] detail::named_value<part<T>> arg(std::string_view name, part<T> memory) noexcept {
    return {detail::algorithm::argument_name(name), std::move(memory)};
}
/// Binds the whole buffer `memory` to `name`. The arg holds a share of it.
template <element T>
[[nodiscard]] detail::named_value<part<T>> arg(std::string_view name, const buffer<T>& memory) noexcept {
    return {detail::algorithm::argument_name(name), part<T>(memory, 0)};
}

/// An algorithm's input whose elements are computed as they are read: `clx::computed<float>(n, "0.5f * i")`. An element
/// may be computed more than once.
template <detail::algorithm::describable T>
class computed {
public:
    /// Constructs `count` elements, each of which is `expression` for its index `i`. It copies `expression` and
    /// `arguments`, with their shares of buffers.
    template <detail::named_argument... Arguments>
    computed(std::size_t count, std::string_view expression, Arguments&&... arguments) noexcept
        : count_(count), expression_(detail::share_expression(expression, std::forward<Arguments>(arguments)...)) {}
    /// Shares the expression of `other`. There is no move constructor, so no object is ever empty.
    computed(const computed& other) noexcept = default;
    /// Replaces the size and the expression with those of `other`.
    computed& operator=(const computed& other) noexcept = default;
    ~computed() = default;

    /// Returns the number of elements.
    [[nodiscard]] std::size_t size() const noexcept { return count_; }

    /// \cond
    [[nodiscard]] detail::algorithm::operand as_operand() const noexcept {
        return {.kind = detail::algorithm::operand::form::computed,
                .type = detail::algorithm::type_of<T>,
                .count = count_,
                .element_expression = expression_.get()};
    }
    /// \endcond

private:
    std::size_t count_;
    std::shared_ptr<const detail::algorithm::expression> expression_;
};

/// Binds `input` to `name`. The expression reads its elements as `name[index]`, which computes them.
template <detail::describable T>
[[nodiscard]] detail::named_value<computed<T>> arg(std::string_view name, const computed<T>& input) noexcept {
    return {detail::algorithm::argument_name(name), input};
}

namespace detail {

template <element T>
std::type_identity<T> deduce_stored_element(const buffer<T>&);
template <element T>
std::type_identity<T> deduce_stored_element(const part<T>&);
/// A result of a buffer satisfies the concepts below, so that make_operand() can state the remedy.
template <element T>
std::type_identity<T> deduce_stored_element(const result<buffer<T>>&);
template <describable T>
std::type_identity<T> deduce_element(const computed<T>&);
template <class Stored>
auto deduce_element(const Stored& memory) -> decltype(detail::deduce_stored_element(memory));

/// The element type of a buffer, a part or a computed input.
template <class Operand>
using element_of = typename decltype(detail::deduce_element(std::declval<const Operand&>()))::type;

template <class In>
concept any_input = requires(const In& in) {
    detail::deduce_element(in); // clx: an input is a buffer, a part or a computed
};

template <class Out>
concept any_output = any_input<Out> && requires(const Out& out) {
    detail::deduce_stored_element(out); // clx: an output is a buffer or a part
};

template <class In>
concept described_input = any_input<In> && describable<element_of<In>>;

template <class In>
concept numeric_input =
    any_input<In> && algorithm::scalar_or_vector<element_of<In>>; // clx: for a struct, give an operation

template <class In>
concept scalar_input = any_input<In> && algorithm::scalar<element_of<In>>; // clx: this call takes no vectors or structs

template <class In>
concept integer_input = any_input<In> && std::is_integral_v<element_of<In>>;

template <class Out>
concept described_output = any_output<Out> && described_input<Out>;

template <class In, class Other>
concept input_like = any_input<In> && std::is_same_v<element_of<In>, element_of<Other>>;

template <class Out, class In>
concept output_like = any_output<Out> && input_like<Out, In>;

/// An output to whose element type the elements of `In` convert.
template <class Out, class In>
concept output_for = any_output<Out> && algorithm::converts_to<element_of<In>, element_of<Out>>;

/// An output of reduce: of the input's element type, or of 64-bit integers for narrower ones.
template <class Out, class In>
concept reduction_output =
    output_like<Out, In> || (any_output<Out> && algorithm::wider_integer<element_of<Out>, element_of<In>>);

/// The type of an initial value that converts to the element type of `Operand`.
template <class Initial, class Operand>
concept initial_value_for = algorithm::initial_value_for<Initial, element_of<Operand>>;

template <class Out>
concept counter_output = any_output<Out> && algorithm::counter<element_of<Out>>; // clx: use integers of 32 or 64 bits

template <class Out>
concept index_output =
    any_output<Out> && std::is_same_v<element_of<Out>, cl_ulong>; // clx: a count or an index needs a buffer<cl_ulong>

} // namespace detail

CLX_DETAIL_END
