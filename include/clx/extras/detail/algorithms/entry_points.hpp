// The functions that <clx/extras/algorithms.hpp> calls. algorithms.ipp defines them.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/extras/detail/algorithms/operand.hpp>
#include <clx/result.hpp>
#include <clx/source.hpp>
#include <clx/submission.hpp>

#include <cstddef>
#include <span>
#include <string_view>

// CLX_SEPARATE_COMPILATION alone leaves the definitions inline, because a CLX_IMPLEMENTATION file that includes only
// clx.hpp does not compile them. CLX_DETAIL_ALGORITHM_ENTRY marks the definition of a function that is declared here.
#if defined(CLX_SEPARATE_COMPILATION) && defined(CLX_SEPARATE_ALGORITHMS)
#define CLX_DETAIL_INLINE_ALGORITHMS 0
#define CLX_DETAIL_ALGORITHM_ENTRY CLX_DETAIL_ENTRY
#else
#define CLX_DETAIL_INLINE_ALGORITHMS 1
#define CLX_DETAIL_ALGORITHM_ENTRY inline
#endif

CLX_DETAIL_BEGIN

class program_cache;

namespace detail::algorithm {

class call;
struct workspace;

/// Returns a new workspace for `target_context`, which the caller owns. `cache` may be null.
result<workspace*> create_workspace(const context& target_context, const program_cache* cache,
                                    source_location location);
void destroy_workspace(workspace* state) noexcept;

// In the next three, a null `state` is that of an empty algorithms object.

void release_scratch(workspace* state) noexcept;
result<void> add_source(workspace* state, const source& code, std::span<const host_type> structs,
                        source_location location);
/// Locks `state`, begins a call on `target`, and returns `invoke(call, closure)`.
result<void> run_call(workspace* state, const submission& target, result<void> (*invoke)(call&, const void*),
                      const void* closure);

/// The operation that combines elements: the user's expression in `a` and `b`, or addition if `user_expression` is
/// null.
struct combination {
    const expression* user_expression = nullptr;
    /// The initial value, which only an expression has.
    operand initial{};
};

enum class scan_kind : unsigned char { inclusive, exclusive };
enum class bound_kind : unsigned char { lower, upper };
/// Bits 1, 2 and 3 select the keys that a set operation keeps: those only in the first input, only in the second, in
/// both.
enum class set_kind : cl_uint { difference = 2, symmetric_difference = 6, intersection = 8, set_union = 14 };

/// The two inputs of a merge and its output, for its keys or for its values.
struct merge_operands {
    operand first{}, second{}, out{};
};

// The algorithms. Each writes its value, if it has one, to its last operand.

/// `second` may be absent.
result<void> transform(call& current_call, const operand& in, const operand& second, const operand& out,
                       const expression& user_expression);
result<void> for_each(call& current_call, std::size_t count, const expression& user_expression);
/// Implements lower_bound and upper_bound.
result<void> find_bounds(call& current_call, bound_kind kind, const operand& sorted_keys, const operand& search_keys,
                         const operand& indices, const key_order& order);

/// `values` may be absent.
result<void> merge(call& current_call, const merge_operands& keys, const merge_operands& values,
                   const key_order& order);
result<void> combine_sets(call& current_call, set_kind kind, const merge_operands& keys, const key_order& order,
                          const operand& count);

/// If `second` is present, adds the products of its elements and those of `in`.
result<void> reduce(call& current_call, const operand& in, const operand& second, const combination& combiner,
                    const operand& target);
/// Adds the elements of `first`, or their products with those of `second` if that is present. `target` is a returned
/// operand of the element type.
result<void> compute_checked_sum(call& current_call, const operand& first, const operand& second,
                                 const operand& target);
/// `name` is count_if or find_if.
result<void> count_or_find(call& current_call, std::string_view name, const operand& in, const expression& predicate,
                           const operand& target);
/// `name` is min, max, argmin or argmax.
result<void> find_extremum(call& current_call, std::string_view name, const operand& in, const operand& target);

/// `keys` may be absent.
result<void> scan(call& current_call, scan_kind kind, const operand& keys, const operand& in, const operand& out,
                  const combination& combiner);
result<void> reduce_by_key(call& current_call, const operand& keys, const operand& values, const operand& keys_out,
                           const operand& values_out, const combination& combiner, const operand& count);

/// `values` may be absent.
result<void> segmented_sort(call& current_call, const operand& offsets, const operand& keys, const operand& values,
                            const key_order& order);
result<void> segmented_reduce(call& current_call, const operand& offsets, const operand& in, const operand& out,
                              const combination& combiner);

/// `name` is copy_if or partition.
result<void> select_if(call& current_call, std::string_view name, const operand& in, const operand& out,
                       const expression& predicate, const operand& count);
result<void> unique(call& current_call, const operand& in, const operand& out, const operand& count);

result<void> histogram(call& current_call, const operand& in, const operand& counts);
/// `values` may be absent.
result<void> sort(call& current_call, const operand& keys, const operand& values, const key_order& order);
result<void> top_k(call& current_call, const operand& in, const key_order& order, const operand& keys_out,
                   const operand& indices_out);
result<void> nth_element(call& current_call, const operand& in, std::size_t rank, const key_order& order,
                         const operand& target);

} // namespace detail::algorithm
CLX_DETAIL_END
