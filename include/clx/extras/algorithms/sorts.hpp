/// \file
/// The calls that order their input. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/algorithms/ordering.hpp>
#include <clx/extras/detail/algorithms/invocation.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN

/// The calls of clx::algorithms that order their input.
template <class Derived>
class sort_algorithms {
public:
    /// Sorts up to 2^32 - 1 `keys` in place, in `order`. The sort is stable, 0.0 equals -0.0, and NaNs go last.
    template <detail::described_output Keys>
    result<void> sort(submission target, const Keys& keys, const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::sort, detail::make_operand(keys),
                                     detail::algorithm::operand(), order.as_order());
    }
    /// Sorts `keys` as sort() does, in `order`, and applies the same permutation to `values`, which may have any
    /// element type. Computed keys may read `values`.
    template <detail::described_input Keys, detail::any_output Values>
    result<void> sort_by_key(submission target, const Keys& keys, const Values& values,
                             const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::sort, detail::make_operand(keys),
                                     detail::make_operand(values), order.as_order());
    }

    /// Writes to `keys_out` the first `keys_out.size()` elements that sort() would give for `in` and `order`, and to
    /// the start of `indices_out` their indices in `in`. So by default they are the least elements.
    template <detail::described_input In, detail::output_like<In> KeysOut, detail::counter_output Indices>
    result<void> top_k(submission target, const In& in, const KeysOut& keys_out, const Indices& indices_out,
                       const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::top_k, detail::make_operand(in),
                                     order.as_order(), detail::make_operand(keys_out),
                                     detail::make_operand(indices_out));
    }

    /// Returns the element that sort() would put at index `n`, for `in` and `order`. It leaves `in` unchanged.
    template <detail::described_input In>
    result<detail::element_of<In>> nth_element(submission target, const In& in, std::size_t n,
                                               const ordering& order = ascending) {
        return detail::run_and_read<detail::element_of<In>>(*this, target, detail::algorithm::nth_element,
                                                            detail::make_operand(in), n, order.as_order());
    }
    /// Writes to `out[0]` the element that sort() would put at index `n`, for `in` and `order`.
    template <detail::described_input In, detail::output_like<In> Out>
    result<void> nth_element(submission target, const In& in, std::size_t n, const Out& out,
                             const ordering& order = ascending) {
        return detail::run_algorithm(*this, target, detail::algorithm::nth_element, detail::make_operand(in), n,
                                     order.as_order(), detail::make_operand(out));
    }

private:
    friend Derived;
    sort_algorithms() = default;
};

CLX_DETAIL_END
