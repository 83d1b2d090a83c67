/// \file
/// Sums, extrema, reduce and histogram. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/invocation.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

// Stops the function-like min and max macros of windows.h from expanding. Doxygen misparses the usual parentheses.
#define CLX_DETAIL_NOT_A_MACRO

CLX_DETAIL_BEGIN

/// The calls of clx::algorithms that combine all elements.
template <class Derived>
class reduction_algorithms {
public:
    /// Returns the sum of `in` in its element type. It is an error if the exact total of integers does not fit in that
    /// type. Vectors are added per lane.
    template <detail::numeric_input In>
    [[nodiscard]] result<detail::element_of<In>> sum(submission target, const In& in) {
        return detail::run_and_read<detail::element_of<In>>(*this, target, detail::algorithm::compute_checked_sum,
                                                            detail::make_operand(in), detail::algorithm::operand());
    }
    /// Returns the sum of `in` in the type `R`, in which integers wrap around.
    template <element R, detail::numeric_input In>
        requires detail::algorithm::converts_to<detail::element_of<In>, R>
    [[nodiscard]] result<R> sum(submission target, const In& in) {
        return detail::run_and_read<R>(*this, target, detail::algorithm::reduce, detail::make_operand(in),
                                       detail::algorithm::operand(), detail::algorithm::combination());
    }
    /// Writes the sum of `in` to `out`, in the element type of `out`, in which integers wrap around.
    template <detail::numeric_input In, detail::output_for<In> Out>
    result<void> sum(submission target, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::reduce, detail::make_operand(in),
                                     detail::algorithm::operand(), detail::algorithm::combination(),
                                     detail::make_operand(out));
    }
    /// Writes the sum of `in` to `out`, whose element type is `R`.
    template <element R, detail::numeric_input In, detail::output_for<In> Out>
        requires std::is_same_v<R, detail::element_of<Out>>
    result<void> sum(submission target, const In& in, const Out& out) {
        return sum(target.forward(), in, out);
    }

    /// Returns the dot product of `a` and `b` in their element type. It is an error if the exact total of integers does
    /// not fit in that type.
    template <detail::scalar_input A, detail::input_like<A> B>
    [[nodiscard]] result<detail::element_of<A>> dot(submission target, const A& a, const B& b) {
        return detail::run_and_read<detail::element_of<A>>(*this, target, detail::algorithm::compute_checked_sum,
                                                           detail::make_operand(a), detail::make_operand(b));
    }
    /// Returns the dot product of `a` and `b`, with each element first converted to `R`, in which integers wrap around.
    template <detail::algorithm::scalar R, detail::scalar_input A, detail::input_like<A> B>
    [[nodiscard]] result<R> dot(submission target, const A& a, const B& b) {
        return detail::run_and_read<R>(*this, target, detail::algorithm::reduce, detail::make_operand(a),
                                       detail::make_operand(b), detail::algorithm::combination());
    }
    /// Writes the dot product of `a` and `b` to `out`, in the element type of `out`, in which integers wrap around.
    template <detail::scalar_input A, detail::input_like<A> B, detail::output_for<A> Out>
    result<void> dot(submission target, const A& a, const B& b, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::reduce, detail::make_operand(a),
                                     detail::make_operand(b), detail::algorithm::combination(),
                                     detail::make_operand(out));
    }
    /// Writes the dot product of `a` and `b` to `out`, whose element type is `R`.
    template <detail::algorithm::scalar R, detail::scalar_input A, detail::input_like<A> B, detail::output_for<A> Out>
        requires std::is_same_v<R, detail::element_of<Out>>
    result<void> dot(submission target, const A& a, const B& b, const Out& out) {
        return dot(target.forward(), a, b, out);
    }

    /// Returns the first minimum of `in`. NaNs are skipped unless every element is a NaN. An empty `in` is an error.
    template <detail::scalar_input In>
    [[nodiscard]] result<detail::element_of<In>> min CLX_DETAIL_NOT_A_MACRO(submission target, const In& in) {
        return detail::run_and_read<detail::element_of<In>>(*this, target, detail::algorithm::find_extremum, "min",
                                                            detail::make_operand(in));
    }
    /// Writes the first minimum of `in` to `out`.
    template <detail::scalar_input In, detail::output_like<In> Out>
    result<void> min CLX_DETAIL_NOT_A_MACRO(submission target, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::find_extremum, "min", detail::make_operand(in),
                                     detail::make_operand(out));
    }
    /// Returns the first maximum of `in`. NaNs are skipped unless every element is a NaN. An empty `in` is an error.
    template <detail::scalar_input In>
    [[nodiscard]] result<detail::element_of<In>> max CLX_DETAIL_NOT_A_MACRO(submission target, const In& in) {
        return detail::run_and_read<detail::element_of<In>>(*this, target, detail::algorithm::find_extremum, "max",
                                                            detail::make_operand(in));
    }
    /// Writes the first maximum of `in` to `out`.
    template <detail::scalar_input In, detail::output_like<In> Out>
    result<void> max CLX_DETAIL_NOT_A_MACRO(submission target, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::find_extremum, "max", detail::make_operand(in),
                                     detail::make_operand(out));
    }

    /// Returns the index in `in` of the element that min() returns.
    template <detail::scalar_input In>
    [[nodiscard]] result<std::size_t> argmin(submission target, const In& in) {
        return detail::run_and_read_count(*this, target, detail::algorithm::find_extremum, "argmin",
                                          detail::make_operand(in));
    }
    /// Writes the index of the first minimum of `in` to `out`.
    template <detail::scalar_input In, detail::index_output Index>
    result<void> argmin(submission target, const In& in, const Index& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::find_extremum, "argmin",
                                     detail::make_operand(in), detail::make_operand(out));
    }
    /// Returns the index in `in` of the element that max() returns.
    template <detail::scalar_input In>
    [[nodiscard]] result<std::size_t> argmax(submission target, const In& in) {
        return detail::run_and_read_count(*this, target, detail::algorithm::find_extremum, "argmax",
                                          detail::make_operand(in));
    }
    /// Writes the index of the first maximum of `in` to `out`.
    template <detail::scalar_input In, detail::index_output Index>
    result<void> argmax(submission target, const In& in, const Index& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::find_extremum, "argmax",
                                     detail::make_operand(in), detail::make_operand(out));
    }

    /// Combines `initial` and the elements of `in`, in order, with `operation`: an associative expression in `a` and
    /// `b` that may use `values`. The operands and the result have the element type, except that integers have 64 bits
    /// if `initial` does. It is an error if that type cannot represent `initial` exactly.
    template <detail::described_input In, detail::initial_value_for<In> Initial = detail::element_of<In>,
              class... Values>
    [[nodiscard]] result<detail::algorithm::reduction_type<detail::element_of<In>, Initial>>
    reduce(submission target, const In& in, const Initial& initial, std::string_view operation,
           const detail::named_value<Values>&... values) {
        using value_type = detail::algorithm::reduction_type<detail::element_of<In>, Initial>;
        CLX_TRY_ASSIGN(const value_type initial_value,
                       detail::algorithm::convert_initial_value<value_type>(initial, target.where()));
        return detail::run_and_read<value_type>(
            *this, target, detail::algorithm::reduce, detail::make_operand(in), detail::algorithm::operand(),
            detail::make_combination(detail::make_expression(operation, values...), initial_value));
    }
    /// Combines `initial` and the elements of `in` with `operation`, which may use `values`, and writes the result to
    /// `out`. It computes in the element type of `out`, which for integers may have 64 bits.
    template <detail::described_input In, detail::reduction_output<In> Out,
              detail::initial_value_for<Out> Initial = detail::element_of<Out>, class... Values>
    result<void> reduce(submission target, const In& in, const Out& out, const Initial& initial,
                        std::string_view operation, const detail::named_value<Values>&... values) {
        CLX_TRY_ASSIGN(const auto initial_value, detail::convert_initial<Out>(initial, target));
        return detail::run_algorithm(
            *this, target, detail::algorithm::reduce, detail::make_operand(in), detail::algorithm::operand(),
            detail::make_combination(detail::make_expression(operation, values...), initial_value),
            detail::make_operand(out));
    }

    /// Sets `counts[b]` to the number of elements of `bins` that equal `b`. It skips those that are negative or past
    /// the end of `counts`.
    template <detail::integer_input Bins, detail::counter_output Counts>
    result<void> histogram(submission target, const Bins& bins, const Counts& counts) {
        return detail::run_algorithm(*this, target, detail::algorithm::histogram, detail::make_operand(bins),
                                     detail::make_operand(counts));
    }

private:
    friend Derived;
    reduction_algorithms() = default;
};

CLX_DETAIL_END
