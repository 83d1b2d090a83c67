// Deleted functions that turn a common mistake into one compile error, which states the remedy. Unlike a static_assert,
// a deleted function is reported at the caller's line, and a requires-expression still detects the mistake.
#pragma once

#include <clx/config.hpp>

#include <concepts>

// `= CLX_DETAIL_DELETE("reason")` belongs between CLX_DETAIL_BEGIN_DELETED and CLX_DETAIL_END_DELETED. The reason is
// C++26, which GCC 15 and Clang 19 accept in earlier modes with a warning.
#if defined(__clang__) ? defined(__cpp_deleted_function) : defined(__GNUC__) && __GNUC__ >= 15
#define CLX_DETAIL_DELETE(reason) delete (reason)
#define CLX_DETAIL_BEGIN_DELETED _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wc++26-extensions\"")
#define CLX_DETAIL_END_DELETED _Pragma("GCC diagnostic pop")
#else
#define CLX_DETAIL_DELETE(reason) delete
#define CLX_DETAIL_BEGIN_DELETED
#define CLX_DETAIL_END_DELETED
#endif

#define CLX_DETAIL_MISSING_VALUE "clx: this is a clx::result, not its value; add .value(), or use CLX_TRY_ASSIGN"

// The special members of the owning class `name`. `duplicate` names its member function that replaces a copy. A
// compiler shows the reason of a deleted function only if the class itself declares it, not a base.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a type
#define CLX_DETAIL_MOVE_ONLY(name, duplicate)                                                                          \
    CLX_DETAIL_BEGIN_DELETED                                                                                           \
    name(const name&) = CLX_DETAIL_DELETE("clx: handles are move-only; use a reference, std::move or " #duplicate);    \
    name& operator=(const name&) = CLX_DETAIL_DELETE("clx: handles are move-only; use std::move or " #duplicate);      \
    template <std::same_as<name> Value>                                                                                \
    explicit name(const result<Value>&) = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);                                 \
    template <std::same_as<name> Value>                                                                                \
    name& operator=(const result<Value>&) = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);                               \
    CLX_DETAIL_END_DELETED                                                                                             \
    name(name&&) noexcept = default;                                                                                   \
    name& operator=(name&&) noexcept = default;
// NOLINTEND(bugprone-macro-parentheses)
