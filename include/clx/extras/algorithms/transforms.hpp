/// \file
/// transform and for_each. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/invocation.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN

/// The calls of clx::algorithms that process each index independently.
template <class Derived>
class transform_algorithms {
public:
    /// Sets each element of `out` to `expression`, in which `x` is the element of `in` and `values` are the clx::args.
    /// `out` may be `in`.
    template <detail::described_input In, detail::any_output Out, class... Values>
    result<void> transform(submission target, const In& in, const Out& out, std::string_view expression,
                           const detail::named_value<Values>&... values) {
        return detail::run_algorithm(*this, target, detail::algorithm::transform, detail::make_operand(in),
                                     detail::algorithm::operand(), detail::make_operand(out),
                                     detail::make_expression(expression, values...));
    }
    /// Sets each element of `out` to `expression`, in which `x` is the element of `a`, `y` is that of `b`, and `values`
    /// are the clx::args.
    template <detail::described_input A, detail::described_input B, detail::any_output Out, class... Values>
    result<void> transform(submission target, const A& a, const B& b, const Out& out, std::string_view expression,
                           const detail::named_value<Values>&... values) {
        return detail::run_algorithm(*this, target, detail::algorithm::transform, detail::make_operand(a),
                                     detail::make_operand(b), detail::make_operand(out),
                                     detail::make_expression(expression, values...));
    }

    /// Runs `statements` for each `i` below `count`, concurrently and in any order. They may write to the buffers in
    /// `values`.
    template <class... Values>
    result<void> for_each(submission target, std::size_t count, std::string_view statements,
                          const detail::named_value<Values>&... values) {
        return detail::run_algorithm(*this, target, detail::algorithm::for_each, count,
                                     detail::make_expression(statements, values...));
    }

private:
    friend Derived;
    transform_algorithms() = default;
};

CLX_DETAIL_END
