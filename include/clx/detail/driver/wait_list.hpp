// The elements of a submission's wait list, and the argument types of after().
#pragma once

#include <clx/config.hpp>
#include <clx/source_location.hpp>

#include <cstdint>
#include <type_traits>

CLX_DETAIL_BEGIN

class event;

namespace detail {

/// Refers to a clx::event, or holds a raw `cl_event`. It is one word, in which the lowest bit marks a raw one.
class wait_entry {
public:
    /// Uninitialized.
    wait_entry() noexcept = default;
    CLX_DETAIL_HOT explicit wait_entry(const event& wait_event) noexcept : address_(&wait_event) {}
    /// `raw` is not null.
    CLX_DETAIL_HOT explicit wait_entry(cl_event raw) noexcept : address_(reinterpret_cast<const char*>(raw) + 1) {}

    [[nodiscard]] CLX_DETAIL_HOT bool is_raw() const noexcept {
        return reinterpret_cast<std::uintptr_t>(address_) % 2 != 0;
    }
    /// Requires !is_raw().
    [[nodiscard]] CLX_DETAIL_HOT const event& get_event() const noexcept {
        return *static_cast<const event*>(address_);
    }
    /// Requires is_raw().
    [[nodiscard]] CLX_DETAIL_HOT cl_event get_raw() const noexcept {
        return reinterpret_cast<cl_event>(const_cast<char*>(static_cast<const char*>(address_)) - 1);
    }

private:
    const void* address_;
};

/// `volatile` excludes a conversion to a temporary event, which the wait list would outlive.
template <class T>
concept event_argument = std::is_convertible_v<const T&, const volatile event&> || std::is_same_v<T, cl_event>;

/// An event with the source location where it was passed, since no default argument can follow a parameter pack.
/// `Event` is `const event&` or `cl_event`.
template <class Event>
struct located_event {
    CLX_DETAIL_HOT located_event(Event dependency_event,
                                 source_location call_location = source_location::current()) noexcept
        : value(dependency_event), location(call_location) {}
    Event value;
    source_location location;
};

} // namespace detail
CLX_DETAIL_END

#define CLX_DETAIL_INVALID_WAIT_LIST                                                                                   \
    "clx: after() takes events, or one range of them; pass a clx::event or a cl_event: event() for a cl::Event, and "  \
    ".value() of a result"
