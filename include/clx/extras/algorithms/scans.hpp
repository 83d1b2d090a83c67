/// \file
/// Scans, and reduce_by_key. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/invocation.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN

/// The calls of clx::algorithms that combine consecutive elements.
template <class Derived>
class scan_algorithms {
public:
    /// Sets `out[i]` to the sum of `in[0]` through `in[i]`, in the element type of `out`. `out` may be `in`.
    template <detail::numeric_input In, detail::output_for<In> Out>
    result<void> inclusive_scan(submission target, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::scan, detail::algorithm::scan_kind::inclusive,
                                     detail::algorithm::operand(), detail::make_operand(in), detail::make_operand(out),
                                     detail::algorithm::combination());
    }
    /// Writes to `out` the inclusive scan of `in`, starting from `initial`. `operation` is an associative expression in
    /// `a` and `b` that may use `values`. It is an error if the element type of `out` cannot represent `initial`
    /// exactly.
    template <detail::described_input In, detail::output_for<In> Out,
              detail::initial_value_for<Out> Initial = detail::element_of<Out>, class... Values>
    result<void> inclusive_scan(submission target, const In& in, const Out& out, const Initial& initial,
                                std::string_view operation, const detail::named_value<Values>&... values) {
        CLX_TRY_ASSIGN(const auto initial_value, detail::convert_initial<Out>(initial, target));
        return detail::run_algorithm(
            *this, target, detail::algorithm::scan, detail::algorithm::scan_kind::inclusive,
            detail::algorithm::operand(), detail::make_operand(in), detail::make_operand(out),
            detail::make_combination(detail::make_expression(operation, values...), initial_value));
    }
    /// Sets `out[i]` to the sum of `in[0]` through `in[i - 1]`, in the element type of `out`. `out` may be `in`.
    template <detail::numeric_input In, detail::output_for<In> Out>
    result<void> exclusive_scan(submission target, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::scan, detail::algorithm::scan_kind::exclusive,
                                     detail::algorithm::operand(), detail::make_operand(in), detail::make_operand(out),
                                     detail::algorithm::combination());
    }
    /// Writes to `out` the exclusive scan of `in`, starting from `initial`. `operation` is an associative expression in
    /// `a` and `b` that may use `values`. It is an error if the element type of `out` cannot represent `initial`
    /// exactly.
    template <detail::described_input In, detail::output_for<In> Out,
              detail::initial_value_for<Out> Initial = detail::element_of<Out>, class... Values>
    result<void> exclusive_scan(submission target, const In& in, const Out& out, const Initial& initial,
                                std::string_view operation, const detail::named_value<Values>&... values) {
        CLX_TRY_ASSIGN(const auto initial_value, detail::convert_initial<Out>(initial, target));
        return detail::run_algorithm(
            *this, target, detail::algorithm::scan, detail::algorithm::scan_kind::exclusive,
            detail::algorithm::operand(), detail::make_operand(in), detail::make_operand(out),
            detail::make_combination(detail::make_expression(operation, values...), initial_value));
    }

    /// Writes to `out` a separate inclusive_scan() of `in` for each run of equal consecutive `keys`.
    template <detail::described_input Keys, detail::numeric_input In, detail::output_for<In> Out>
    result<void> inclusive_scan_by_key(submission target, const Keys& keys, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::scan, detail::algorithm::scan_kind::inclusive,
                                     detail::make_operand(keys), detail::make_operand(in), detail::make_operand(out),
                                     detail::algorithm::combination());
    }
    /// Writes to `out` a separate inclusive_scan() of `in` for each run of equal consecutive `keys`, starting from
    /// `initial`. `operation` is an associative expression in `a` and `b` that may use `values`.
    template <detail::described_input Keys, detail::described_input In, detail::output_for<In> Out,
              detail::initial_value_for<Out> Initial = detail::element_of<Out>, class... Values>
    result<void> inclusive_scan_by_key(submission target, const Keys& keys, const In& in, const Out& out,
                                       const Initial& initial, std::string_view operation,
                                       const detail::named_value<Values>&... values) {
        CLX_TRY_ASSIGN(const auto initial_value, detail::convert_initial<Out>(initial, target));
        return detail::run_algorithm(
            *this, target, detail::algorithm::scan, detail::algorithm::scan_kind::inclusive, detail::make_operand(keys),
            detail::make_operand(in), detail::make_operand(out),
            detail::make_combination(detail::make_expression(operation, values...), initial_value));
    }
    /// Writes to `out` a separate exclusive_scan() of `in` for each run of equal consecutive `keys`.
    template <detail::described_input Keys, detail::numeric_input In, detail::output_for<In> Out>
    result<void> exclusive_scan_by_key(submission target, const Keys& keys, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::scan, detail::algorithm::scan_kind::exclusive,
                                     detail::make_operand(keys), detail::make_operand(in), detail::make_operand(out),
                                     detail::algorithm::combination());
    }
    /// Writes to `out` a separate exclusive_scan() of `in` for each run of equal consecutive `keys`, starting from
    /// `initial`. `operation` is an associative expression in `a` and `b` that may use `values`.
    template <detail::described_input Keys, detail::described_input In, detail::output_for<In> Out,
              detail::initial_value_for<Out> Initial = detail::element_of<Out>, class... Values>
    result<void> exclusive_scan_by_key(submission target, const Keys& keys, const In& in, const Out& out,
                                       const Initial& initial, std::string_view operation,
                                       const detail::named_value<Values>&... values) {
        CLX_TRY_ASSIGN(const auto initial_value, detail::convert_initial<Out>(initial, target));
        return detail::run_algorithm(
            *this, target, detail::algorithm::scan, detail::algorithm::scan_kind::exclusive, detail::make_operand(keys),
            detail::make_operand(in), detail::make_operand(out),
            detail::make_combination(detail::make_expression(operation, values...), initial_value));
    }

    /// For each run of equal consecutive `keys`, writes its first key to `keys_out` and the sum of its `values` to
    /// `values_out`, in that output's element type. Returns the number of runs. It is an error if they do not all fit,
    /// as for copy_if().
    template <detail::described_input Keys, detail::numeric_input In, detail::output_like<Keys> KeysOut,
              detail::output_for<In> Out>
    result<std::size_t> reduce_by_key(submission target, const Keys& keys, const In& values, const KeysOut& keys_out,
                                      const Out& values_out) {
        return detail::run_and_read_count(*this, target, detail::algorithm::reduce_by_key, detail::make_operand(keys),
                                          detail::make_operand(values), detail::make_operand(keys_out),
                                          detail::make_operand(values_out), detail::algorithm::combination());
    }
    /// For each run of `keys`, writes its first key to `keys_out` and its `values`, combined with `operation`, to
    /// `values_out`. `operation` is an associative expression in `a` and `b` that may use `arguments`. Returns the
    /// number of runs.
    template <detail::described_input Keys, detail::described_input In, detail::output_like<Keys> KeysOut,
              detail::output_for<In> Out, class... Values>
    result<std::size_t> reduce_by_key(submission target, const Keys& keys, const In& values, const KeysOut& keys_out,
                                      const Out& values_out, std::string_view operation,
                                      const detail::named_value<Values>&... arguments) {
        return detail::run_and_read_count(*this, target, detail::algorithm::reduce_by_key, detail::make_operand(keys),
                                          detail::make_operand(values), detail::make_operand(keys_out),
                                          detail::make_operand(values_out),
                                          detail::make_combination(detail::make_expression(operation, arguments...)));
    }
    /// For each run of `keys`, writes its first key to `keys_out` and the sum of its `values` to `values_out`, and
    /// writes the number of runs to `count`. Both outputs must be at least as large as `keys`.
    template <detail::described_input Keys, detail::numeric_input In, detail::output_like<Keys> KeysOut,
              detail::output_for<In> Out, detail::index_output Count>
    result<void> reduce_by_key(submission target, const Keys& keys, const In& values, const KeysOut& keys_out,
                               const Out& values_out, const Count& count) {
        return detail::run_algorithm(*this, target, detail::algorithm::reduce_by_key, detail::make_operand(keys),
                                     detail::make_operand(values), detail::make_operand(keys_out),
                                     detail::make_operand(values_out), detail::algorithm::combination(),
                                     detail::make_operand(count));
    }
    /// For each run of `keys`, writes its first key to `keys_out` and its `values`, combined with `operation`, to
    /// `values_out`, and writes the number of runs to `count`. `operation` may use `arguments`. Both outputs must be at
    /// least as large as `keys`.
    template <detail::described_input Keys, detail::described_input In, detail::output_like<Keys> KeysOut,
              detail::output_for<In> Out, detail::index_output Count, class... Values>
    result<void> reduce_by_key(submission target, const Keys& keys, const In& values, const KeysOut& keys_out,
                               const Out& values_out, const Count& count, std::string_view operation,
                               const detail::named_value<Values>&... arguments) {
        return detail::run_algorithm(
            *this, target, detail::algorithm::reduce_by_key, detail::make_operand(keys), detail::make_operand(values),
            detail::make_operand(keys_out), detail::make_operand(values_out),
            detail::make_combination(detail::make_expression(operation, arguments...)), detail::make_operand(count));
    }

private:
    friend Derived;
    scan_algorithms() = default;
};

CLX_DETAIL_END
