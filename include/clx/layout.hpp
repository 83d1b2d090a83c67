/// \file
/// Describes a host struct, and checks that the device lays it out in the same way.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/memory/struct_description.hpp>
#include <clx/detail/memory/struct_macros.hpp>
#include <clx/kernel.hpp>
#include <clx/queue.hpp>
#include <clx/source.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN
class member;

namespace detail {

/// A struct, so that clx::member and clx::program can declare it a friend.
struct layout_check {
    /// clx::check_layout, for the host type `checked_type`.
    static result<void> run(const queue& target_queue, const source& code, std::string_view type_name,
                            list_view<member> members, const host_type& checked_type, std::string_view options,
                            source_location location);
};

} // namespace detail

/// One member of a host struct, for check_layout. CLX_MEMBER creates it.
class member {
public:
    /// The member of type `T` at `offset` bytes, which the OpenCL C struct calls `name`.
    template <class T>
        requires std::is_trivially_copyable_v<T>
    static constexpr member of(std::string_view name, std::size_t offset) noexcept {
        member description;
        description.name_ = name;
        description.offset_ = offset;
        description.type_ = detail::make_host_type<std::remove_cv_t<T>>();
        return description;
    }

private:
    friend struct detail::layout_check;
    std::string_view name_;
    std::size_t offset_ = 0;
    detail::host_type type_;
};

/// Checks on the device of `target_queue` that `T` has the size of `type_name` in `code`, and that its members have the
/// same offsets, sizes and scalar kinds. It compares `members`, or if that is empty all that CLX_STRUCT describes. The
/// error names the first that differs. `T` may also be a scalar or vector. This builds a small kernel with the build
/// `options`, and runs it.
template <element T>
result<void> check_layout(const queue& target_queue, const source& code, std::string_view type_name,
                          list_view<member> members = {}, std::string_view options = {},
                          source_location location = source_location::current()) {
    return detail::layout_check::run(target_queue, code, type_name, members, detail::make_host_type<T>(), options,
                                     location);
}

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/kernel/layout.ipp>
#endif
