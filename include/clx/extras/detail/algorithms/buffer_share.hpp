// A copyable owner of a buffer, for operands that may outlive the caller's buffer object.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/operand.hpp>

#include <cstddef>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Holds the result of buffer::share(). Constructors cannot fail, so the call that takes the operand reports an error.
template <element T>
class buffer_share {
public:
    explicit buffer_share(const buffer<T>& original) noexcept {
        if (!original) return;
        result<buffer<T>> share = original.share();
        if (share)
            buffer_ = std::move(*share);
        else
            error_code_ = share.error().code();
    }
    buffer_share(const buffer_share& other) noexcept : buffer_share(other.buffer_) {
        if (other.error_code_ != CL_SUCCESS) error_code_ = other.error_code_;
    }
    buffer_share(buffer_share&&) noexcept = default;
    buffer_share& operator=(const buffer_share& other) noexcept {
        if (this != &other) *this = buffer_share(other);
        return *this;
    }
    buffer_share& operator=(buffer_share&&) noexcept = default;
    ~buffer_share() = default;

    /// Returns an operand of `count` elements from `offset`, which borrows this object.
    [[nodiscard]] operand make_operand(std::size_t offset, std::size_t count) const noexcept {
        operand range = make_stored_operand(type_of<T>, any_buffer(buffer_), offset, count);
        range.error_code = error_code_;
        return range;
    }

private:
    buffer<T> buffer_;
    cl_int error_code_ = CL_SUCCESS;
};

} // namespace detail::algorithm
CLX_DETAIL_END
