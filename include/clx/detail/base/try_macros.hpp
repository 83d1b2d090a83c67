/// \file
/// CLX_TRY and CLX_TRY_ASSIGN. This header declares nothing, and its macros expand to no name in `std`, so that it can
/// be included beside `import clx;`.
#pragma once

#include <clx/config.hpp>

#define CLX_DETAIL_PROPAGATE_ERROR(name, ...)                                                                          \
    auto&& name = (__VA_ARGS__);                                                                                       \
    if (!name.has_value()) return ::clx::error(static_cast<decltype(name)&&>(name).error())

/// Evaluates an expression that yields a clx::result or a `std::expected<T, clx::error>`, and returns its error, if
/// any, from the enclosing function. That function returns either of those, or a `std::expected<T, std::error_code>`.
#define CLX_TRY(...)                                                                                                   \
    do {                                                                                                               \
        CLX_DETAIL_PROPAGATE_ERROR(CLX_DETAIL_JOIN(clx_try_, __LINE__), __VA_ARGS__);                                  \
    } while (false)

/// As CLX_TRY, and on success assigns the value to `target`: a declaration such as `auto x`, or a variable. It is
/// several statements, so it needs braces under an `if`, and a line of its own.
#define CLX_TRY_ASSIGN(target, ...)                                                                                    \
    CLX_DETAIL_PROPAGATE_ERROR(CLX_DETAIL_JOIN(clx_result_, __LINE__), __VA_ARGS__);                                   \
    target = static_cast<decltype(CLX_DETAIL_JOIN(clx_result_, __LINE__))&&>(CLX_DETAIL_JOIN(clx_result_, __LINE__))   \
                 .value()
