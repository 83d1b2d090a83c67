/// \file
/// The calls on sorted input. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/algorithms/ordering.hpp>
#include <clx/extras/detail/algorithms/invocation.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN

/// The calls of clx::algorithms whose input is sorted.
template <class Derived>
class merge_algorithms {
public:
    /// Writes to `indices[i]` the index of the first element of `sorted_keys` that is not ordered before
    /// `search_keys[i]`. `sorted_keys` must be sorted as by sort() with this `order`.
    template <detail::described_input SortedKeys, detail::input_like<SortedKeys> SearchKeys,
              detail::counter_output Indices>
    result<void> lower_bound(submission target, const SortedKeys& sorted_keys, const SearchKeys& search_keys,
                             const Indices& indices, const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::find_bounds,
                                     detail::algorithm::bound_kind::lower, detail::make_operand(sorted_keys),
                                     detail::make_operand(search_keys), detail::make_operand(indices),
                                     order.as_order());
    }
    /// Writes to `indices[i]` the index of the first element of `sorted_keys` that is ordered after `search_keys[i]`.
    /// `sorted_keys` must be sorted as by sort() with this `order`.
    template <detail::described_input SortedKeys, detail::input_like<SortedKeys> SearchKeys,
              detail::counter_output Indices>
    result<void> upper_bound(submission target, const SortedKeys& sorted_keys, const SearchKeys& search_keys,
                             const Indices& indices, const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::find_bounds,
                                     detail::algorithm::bound_kind::upper, detail::make_operand(sorted_keys),
                                     detail::make_operand(search_keys), detail::make_operand(indices),
                                     order.as_order());
    }

    /// Writes the elements of `a` and `b`, which are sorted in `order`, to the start of `out` in that order. Of equal
    /// keys, those of `a` come first.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out>
    result<void> merge(submission target, const A& a, const B& b, const Out& out, const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::merge, make_operands(a, b, out),
                                     detail::algorithm::merge_operands(), order.as_order());
    }
    /// Merges `a_keys` and `b_keys` into `keys_out` as merge() does, in `order`, and moves the element of `a_values` or
    /// `b_values` that belongs to each key to `values_out`. The values may have any element type.
    template <detail::described_input AKeys, detail::input_like<AKeys> BKeys, detail::any_input AValues,
              detail::input_like<AValues> BValues, detail::output_like<AKeys> KeysOut,
              detail::output_like<AValues> ValuesOut>
    result<void> merge_by_key(submission target, const AKeys& a_keys, const BKeys& b_keys, const AValues& a_values,
                              const BValues& b_values, const KeysOut& keys_out, const ValuesOut& values_out,
                              const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::merge, make_operands(a_keys, b_keys, keys_out),
                                     make_operands(a_values, b_values, values_out), order.as_order());
    }

    /// Writes the keys that are in `a` or in `b` to `out`, as std::set_union does, and returns their number. The inputs
    /// are sorted in `order`. It is an error if the keys do not all fit, and `out` then has those that do.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out>
    result<std::size_t> set_union(submission target, const A& a, const B& b, const Out& out,
                                  const ordering& order = ascending) {
        return detail::run_and_read_count(*this, target, detail::algorithm::combine_sets,
                                          detail::algorithm::set_kind::set_union, make_operands(a, b, out),
                                          order.as_order());
    }
    /// Writes the keys that are in `a` or in `b` to `out`, and their number to `count`. The inputs are sorted in
    /// `order`. `out` must be at least as large as `a` and `b` together.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out,
              detail::index_output Count>
    result<void> set_union(submission target, const A& a, const B& b, const Out& out, const Count& count,
                           const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::combine_sets,
                                     detail::algorithm::set_kind::set_union, make_operands(a, b, out), order.as_order(),
                                     detail::make_operand(count));
    }

    /// Writes the keys that are in both `a` and `b` to `out`, as std::set_intersection does, and returns their number.
    /// The inputs are sorted in `order`. It is an error if the keys do not all fit, and `out` then has those that do.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out>
    result<std::size_t> set_intersection(submission target, const A& a, const B& b, const Out& out,
                                         const ordering& order = ascending) {
        return detail::run_and_read_count(*this, target, detail::algorithm::combine_sets,
                                          detail::algorithm::set_kind::intersection, make_operands(a, b, out),
                                          order.as_order());
    }
    /// Writes the keys that are in both `a` and `b` to `out`, and their number to `count`. The inputs are sorted in
    /// `order`. `out` must be at least as large as the shorter input.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out,
              detail::index_output Count>
    result<void> set_intersection(submission target, const A& a, const B& b, const Out& out, const Count& count,
                                  const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::combine_sets,
                                     detail::algorithm::set_kind::intersection, make_operands(a, b, out),
                                     order.as_order(), detail::make_operand(count));
    }

    /// Writes the keys that are in `a` but not in `b` to `out`, as std::set_difference does, and returns their number.
    /// The inputs are sorted in `order`. It is an error if the keys do not all fit, and `out` then has those that do.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out>
    result<std::size_t> set_difference(submission target, const A& a, const B& b, const Out& out,
                                       const ordering& order = ascending) {
        return detail::run_and_read_count(*this, target, detail::algorithm::combine_sets,
                                          detail::algorithm::set_kind::difference, make_operands(a, b, out),
                                          order.as_order());
    }
    /// Writes the keys that are in `a` but not in `b` to `out`, and their number to `count`. The inputs are sorted in
    /// `order`. `out` must be at least as large as `a`.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out,
              detail::index_output Count>
    result<void> set_difference(submission target, const A& a, const B& b, const Out& out, const Count& count,
                                const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::combine_sets,
                                     detail::algorithm::set_kind::difference, make_operands(a, b, out),
                                     order.as_order(), detail::make_operand(count));
    }

    /// Writes the keys that are in `a` or in `b` but not in both to `out`, as std::set_symmetric_difference does, and
    /// returns their number. The inputs are sorted in `order`. It is an error if the keys do not all fit, and `out`
    /// then has those that do.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out>
    result<std::size_t> set_symmetric_difference(submission target, const A& a, const B& b, const Out& out,
                                                 const ordering& order = ascending) {
        return detail::run_and_read_count(*this, target, detail::algorithm::combine_sets,
                                          detail::algorithm::set_kind::symmetric_difference, make_operands(a, b, out),
                                          order.as_order());
    }
    /// Writes the keys that are in `a` or in `b` but not in both to `out`, and their number to `count`. The inputs are
    /// sorted in `order`. `out` must be at least as large as `a` and `b` together.
    template <detail::described_input A, detail::input_like<A> B, detail::output_like<A> Out,
              detail::index_output Count>
    result<void> set_symmetric_difference(submission target, const A& a, const B& b, const Out& out, const Count& count,
                                          const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::combine_sets,
                                     detail::algorithm::set_kind::symmetric_difference, make_operands(a, b, out),
                                     order.as_order(), detail::make_operand(count));
    }

private:
    friend Derived;
    merge_algorithms() = default;

    template <detail::any_input A, detail::any_input B, detail::any_output Out>
    static detail::algorithm::merge_operands make_operands(const A& a, const B& b, const Out& out) noexcept {
        return {detail::make_operand(a), detail::make_operand(b), detail::make_operand(out)};
    }
};

CLX_DETAIL_END
