// Erases the types of a public call's arguments, and passes them to a function of entry_points.hpp.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/access.hpp>
#include <clx/extras/algorithms/operands.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

/// The operand borrows `input`, which outlives the call.
template <any_input In>
algorithm::operand make_operand(const In& input) noexcept {
    using value_type = element_of<In>;
    static_assert(!result_like<In>, CLX_DETAIL_MISSING_VALUE);
    if constexpr (result_like<In>)
        return {};
    else if constexpr (std::is_base_of_v<buffer<value_type>, In>)
        return algorithm::make_stored_operand(algorithm::type_of<value_type>, algorithm::any_buffer(input), 0, rest);
    else
        return input.as_operand();
}

template <any_output Out, initial_value_for<Out> Initial>
result<element_of<Out>> convert_initial(const Initial& initial, const submission& target) {
    return algorithm::convert_initial_value<element_of<Out>>(initial, target.where());
}

inline algorithm::combination make_combination(const algorithm::expression& operation) noexcept {
    return {&operation};
}
template <element T>
algorithm::combination make_combination(const algorithm::expression& operation, const T& initial) noexcept {
    return {&operation, algorithm::make_value_operand(initial)};
}

template <arg_value... Values>
borrowed_expression<sizeof...(Values)> make_expression(std::string_view code,
                                                       const named_value<Values>&... values) noexcept {
    return borrowed_expression<sizeof...(Values)>(code, values...);
}

/// Calls `entry_point` with `arguments`. `base` is a base class of a clx::algorithms.
template <template <class> class Base, class Derived, class... Parameters>
result<void> run_algorithm(Base<Derived>& base, const submission& target,
                           result<void> (&entry_point)(algorithm::call&, Parameters...),
                           std::type_identity_t<Parameters>... arguments) {
    const auto closure = [&](algorithm::call& current_call) { return entry_point(current_call, arguments...); };
    using closure_type = decltype(closure);
    const auto invoke = [](algorithm::call& current_call, const void* erased_closure) {
        return (*static_cast<closure_type*>(erased_closure))(current_call);
    };
    return algorithm::run_call(access<Derived>::find_workspace(static_cast<Derived&>(base)), target, invoke, &closure);
}

/// Calls `entry_point`, and waits for the value that it writes to its last operand.
template <element T, template <class> class Base, class Derived, class... Parameters, class... Arguments>
result<T> run_and_read(Base<Derived>& base, const submission& target,
                       result<void> (&entry_point)(algorithm::call&, Parameters...), const Arguments&... arguments) {
    auto value = std::bit_cast<T>(std::array<std::byte, sizeof(T)>()); // T need not have a default constructor
    CLX_TRY(detail::run_algorithm(base, target, entry_point, arguments..., algorithm::make_returned_operand(value)));
    return value;
}

template <template <class> class Base, class Derived, class... Parameters, class... Arguments>
result<std::size_t> run_and_read_count(Base<Derived>& base, const submission& target,
                                       result<void> (&entry_point)(algorithm::call&, Parameters...),
                                       const Arguments&... arguments) {
    CLX_TRY_ASSIGN(const cl_ulong count, detail::run_and_read<cl_ulong>(base, target, entry_point, arguments...));
    return static_cast<std::size_t>(count);
}

} // namespace detail
CLX_DETAIL_END
