/// \file
/// The calls on each segment of an input. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/algorithms/ordering.hpp>
#include <clx/extras/detail/algorithms/invocation.hpp>

#include <string_view>

CLX_DETAIL_BEGIN

namespace detail {
template <class In>
concept offset_input = any_input<In> && algorithm::counter<element_of<In>>; // clx: use integers of 32 or 64 bits
} // namespace detail

/// The calls of clx::algorithms that process each segment of an input separately.
///
/// Segment `s` has the elements from index `offsets[s]` up to `offsets[s + 1]`, as a row of a CSR matrix does. It may
/// be empty, and the segments need not cover the input. An offset that is negative, less than the one before it or past
/// the input's end is an error, and nothing is then written. These calls block, so that they can report it.
template <class Derived>
class segment_algorithms {
public:
    /// Sets `out[s]` to the sum of segment `s` of `in`, in the element type of `out`, in which integers wrap around.
    /// The sum of an empty segment is 0. `out` needs at least `offsets.size() - 1` elements.
    template <detail::offset_input Offsets, detail::numeric_input In, detail::output_for<In> Out>
    result<void> segmented_reduce(submission target, const Offsets& offsets, const In& in, const Out& out) {
        return detail::run_algorithm(*this, target, detail::algorithm::segmented_reduce, detail::make_operand(offsets),
                                     detail::make_operand(in), detail::make_operand(out),
                                     detail::algorithm::combination());
    }
    /// Sets `out[s]` to `initial` and the elements of `in` in segment `s` of `offsets`, combined in order with
    /// `operation`: an associative expression in `a` and `b` that may use `values`. It computes in the element type of
    /// `out`, and it is an error if that cannot represent `initial` exactly.
    template <detail::offset_input Offsets, detail::described_input In, detail::output_for<In> Out,
              detail::initial_value_for<Out> Initial = detail::element_of<Out>, class... Values>
    result<void> segmented_reduce(submission target, const Offsets& offsets, const In& in, const Out& out,
                                  const Initial& initial, std::string_view operation,
                                  const detail::named_value<Values>&... values) {
        CLX_TRY_ASSIGN(const auto initial_value, detail::convert_initial<Out>(initial, target));
        return detail::run_algorithm(
            *this, target, detail::algorithm::segmented_reduce, detail::make_operand(offsets), detail::make_operand(in),
            detail::make_operand(out),
            detail::make_combination(detail::make_expression(operation, values...), initial_value));
    }

    /// Sorts each segment of `offsets` in `keys`, in place, as sort() does in `order`. The sort is stable.
    template <detail::offset_input Offsets, detail::described_output Keys>
    result<void> segmented_sort(submission target, const Offsets& offsets, const Keys& keys,
                                const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::segmented_sort, detail::make_operand(offsets),
                                     detail::make_operand(keys), detail::algorithm::operand(), order.as_order());
    }
    /// Sorts each segment of `offsets` in `keys` as segmented_sort() does, in `order`, and applies the same permutation
    /// to `values`, which may have any element type. Computed keys may read `values`.
    template <detail::offset_input Offsets, detail::described_input Keys, detail::any_output Values>
    result<void> segmented_sort_by_key(submission target, const Offsets& offsets, const Keys& keys,
                                       const Values& values, const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::segmented_sort, detail::make_operand(offsets),
                                     detail::make_operand(keys), detail::make_operand(values), order.as_order());
    }

private:
    friend Derived;
    segment_algorithms() = default;
};

CLX_DETAIL_END
