/// \file
/// The calls that count, find or copy matching elements. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/invocation.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN

/// The calls of clx::algorithms that count, find or copy the elements that satisfy a condition.
template <class Derived>
class filter_algorithms {
public:
    /// Returns the number of elements `x` of `in` that satisfy `predicate`, which may use `values`.
    template <detail::described_input In, class... Values>
    [[nodiscard]] result<std::size_t> count_if(submission target, const In& in, std::string_view predicate,
                                               const detail::named_value<Values>&... values) {
        return detail::run_and_read_count(*this, target, detail::algorithm::count_or_find, "count_if",
                                          detail::make_operand(in), detail::make_expression(predicate, values...));
    }
    /// Writes to `count` the number of elements `x` of `in` that satisfy `predicate`, which may use `values`.
    template <detail::described_input In, detail::index_output Count, class... Values>
    result<void> count_if(submission target, const In& in, const Count& count, std::string_view predicate,
                          const detail::named_value<Values>&... values) {
        return detail::run_algorithm(*this, target, detail::algorithm::count_or_find, "count_if",
                                     detail::make_operand(in), detail::make_expression(predicate, values...),
                                     detail::make_operand(count));
    }

    /// Returns the index of the first element `x` of `in` that satisfies `predicate`, or the size of `in`. `predicate`
    /// may use `values`. The search stops soon after a match, so `predicate` may be evaluated for some later elements.
    template <detail::described_input In, class... Values>
    [[nodiscard]] result<std::size_t> find_if(submission target, const In& in, std::string_view predicate,
                                              const detail::named_value<Values>&... values) {
        return detail::run_and_read_count(*this, target, detail::algorithm::count_or_find, "find_if",
                                          detail::make_operand(in), detail::make_expression(predicate, values...));
    }
    /// Writes to `index` the index of the first element `x` of `in` that satisfies `predicate`, or the size of `in`.
    /// `predicate` may use `values`.
    template <detail::described_input In, detail::index_output Index, class... Values>
    result<void> find_if(submission target, const In& in, const Index& index, std::string_view predicate,
                         const detail::named_value<Values>&... values) {
        return detail::run_algorithm(*this, target, detail::algorithm::count_or_find, "find_if",
                                     detail::make_operand(in), detail::make_expression(predicate, values...),
                                     detail::make_operand(index));
    }

    /// Copies the elements `x` of `in` that satisfy `predicate` to the start of `out`, in order, and returns their
    /// number. `predicate` may use `values`. It is an error if they do not all fit, and `out` then has those that do.
    template <detail::any_input In, detail::output_like<In> Out, class... Values>
    result<std::size_t> copy_if(submission target, const In& in, const Out& out, std::string_view predicate,
                                const detail::named_value<Values>&... values) {
        return detail::run_and_read_count(*this, target, detail::algorithm::select_if, "copy_if",
                                          detail::make_operand(in), detail::make_operand(out),
                                          detail::make_expression(predicate, values...));
    }
    /// Copies the elements of `in` that satisfy `predicate`, which may use `values`, to `out`, and writes their number
    /// to `count`. An overflow could not be reported, so `out` must be at least as large as `in`.
    template <detail::any_input In, detail::output_like<In> Out, detail::index_output Count, class... Values>
    result<void> copy_if(submission target, const In& in, const Out& out, const Count& count,
                         std::string_view predicate, const detail::named_value<Values>&... values) {
        return detail::run_algorithm(*this, target, detail::algorithm::select_if, "copy_if", detail::make_operand(in),
                                     detail::make_operand(out), detail::make_expression(predicate, values...),
                                     detail::make_operand(count));
    }

    /// Copies to `out` the elements `x` of `in` that satisfy `predicate` and then the others, both in order, and
    /// returns the number of the former. `predicate` may use `values`. `out` must be at least as large as `in`.
    template <detail::any_input In, detail::output_like<In> Out, class... Values>
    result<std::size_t> partition(submission target, const In& in, const Out& out, std::string_view predicate,
                                  const detail::named_value<Values>&... values) {
        return detail::run_and_read_count(*this, target, detail::algorithm::select_if, "partition",
                                          detail::make_operand(in), detail::make_operand(out),
                                          detail::make_expression(predicate, values...));
    }
    /// Partitions `in` into `out` by `predicate`, which may use `values`, and writes the number of elements that
    /// satisfy it to `count`.
    template <detail::any_input In, detail::output_like<In> Out, detail::index_output Count, class... Values>
    result<void> partition(submission target, const In& in, const Out& out, const Count& count,
                           std::string_view predicate, const detail::named_value<Values>&... values) {
        return detail::run_algorithm(*this, target, detail::algorithm::select_if, "partition", detail::make_operand(in),
                                     detail::make_operand(out), detail::make_expression(predicate, values...),
                                     detail::make_operand(count));
    }

    /// Copies the first of each run of equal consecutive elements of `in` to `out`, and returns their number. It is an
    /// error if they do not all fit, as for copy_if().
    template <detail::described_input In, detail::output_like<In> Out>
    result<std::size_t> unique(submission target, const In& in, const Out& out) {
        return detail::run_and_read_count(*this, target, detail::algorithm::unique, detail::make_operand(in),
                                          detail::make_operand(out));
    }
    /// Copies the first of each run of equal consecutive elements of `in` to `out`, and writes their number to `count`.
    /// `out` must be at least as large as `in`.
    template <detail::described_input In, detail::output_like<In> Out, detail::index_output Count>
    result<void> unique(submission target, const In& in, const Out& out, const Count& count) {
        return detail::run_algorithm(*this, target, detail::algorithm::unique, detail::make_operand(in),
                                     detail::make_operand(out), detail::make_operand(count));
    }

private:
    friend Derived;
    filter_algorithms() = default;
};

CLX_DETAIL_END
