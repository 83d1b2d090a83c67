/// \file
/// The order of a sort, a search or a merge. <clx/extras/algorithms.hpp> includes this file.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/algorithms/operands.hpp>

#include <memory>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN

/// The direction of a sort. Vectors and described structs are ordered member by member, in the order of declaration.
enum sort_order : unsigned char {
    ascending, ///< The least key first.
    descending ///< The greatest key first.
};

/// An order of keys: a clx::sort_order, or the result of clx::compare.
class ordering {
public:
    /// Constructs the order of the keys' own values, in `direction`.
    ordering(sort_order direction = ascending) noexcept : is_descending_(direction == descending) {}
    /// Shares the comparator of `other`. There is no move constructor, so no object ever loses its comparator.
    ordering(const ordering& other) noexcept = default;
    /// Replaces the order with that of `other`.
    ordering& operator=(const ordering& other) noexcept = default;
    ~ordering() = default;

    /// \cond
    explicit ordering(std::shared_ptr<const detail::algorithm::expression> comparator) noexcept
        : has_comparator_(true), comparator_(std::move(comparator)) {}

    [[nodiscard]] detail::algorithm::key_order as_order() const noexcept {
        return {is_descending_, has_comparator_, comparator_.get()};
    }
    /// \endcond

private:
    bool is_descending_ = false;
    bool has_comparator_ = false;
    std::shared_ptr<const detail::algorithm::expression> comparator_;
};

/// Returns the order in which key `a` precedes key `b` if `expression` is true: `clx::compare("a.x < b.x")`. It must be
/// a strict weak order. It copies `expression` and `arguments`, the clx::args, with their shares of buffers.
template <detail::named_argument... Arguments>
[[nodiscard]] ordering compare(std::string_view expression, Arguments&&... arguments) noexcept {
    return ordering(detail::share_expression(expression, std::forward<Arguments>(arguments)...));
}

CLX_DETAIL_END
