// Internal access to the private members of public classes.
#pragma once

#include <clx/config.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Accesses the private members of the public class `T`. Each class specialises it.
template <class T>
struct access;

/// Accesses the private members of a handle, or of a class with the same members.
struct handle_access {
    /// Returns the cached properties of `handle`. For a clx::handle that is a struct with a `display_name` for
    /// messages, and a static `read_from_handle(raw, metadata, location)` that queries them.
    template <class Handle>
    CLX_DETAIL_HOT static auto& get_metadata(Handle& handle) noexcept {
        return handle.metadata_;
    }
    /// Returns the detail::owned that holds the raw handle.
    template <class Handle>
    CLX_DETAIL_HOT static auto& get_reference(Handle& handle) noexcept {
        return handle.raw_;
    }
};

} // namespace detail
CLX_DETAIL_END
