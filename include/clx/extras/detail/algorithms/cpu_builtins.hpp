// Inline definitions of the built-in functions that are one or two instructions, for
// driver_quirks::links_builtins_late. Each has the signature of the driver's declaration, so that it defines the
// function that the user's code calls.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// With `extern` and gnu_inline, the compiler generates no code for a definition unless it is called.
inline constexpr std::string_view inline_builtins_code = R"CL(
#define BUILTIN extern inline __attribute__((overloadable, gnu_inline, always_inline))
#define DEFINE_MIN_AND_MAX(T)                                                                                          \
    BUILTIN T min(T x, T y) { return y < x ? y : x; }                                                                  \
    BUILTIN T max(T x, T y) { return x < y ? y : x; }

#define DEFINE_INTEGER_BUILTINS(T, UNSIGNED)                                                                           \
    DEFINE_MIN_AND_MAX(T)                                                                                              \
    BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }                                             \
    BUILTIN UNSIGNED abs(T x) { return x < 0 ? -(UNSIGNED)x : (UNSIGNED)x; }
#define DEFINE_BOTH_SIGNS(T) DEFINE_INTEGER_BUILTINS(T, u##T) DEFINE_INTEGER_BUILTINS(u##T, u##T)
DEFINE_BOTH_SIGNS(char)
DEFINE_BOTH_SIGNS(short)
DEFINE_BOTH_SIGNS(int)
DEFINE_BOTH_SIGNS(long)

#define DEFINE_FLOATING_BUILTINS(T, BITS)                                                                              \
    DEFINE_MIN_AND_MAX(T)                                                                                              \
    BUILTIN T fabs(T x) { return as_##T(as_##BITS(x) & (BITS)-1 >> 1); }                                               \
    BUILTIN T fmin(T x, T y) { return x != x ? y : min(x, y); }                                                        \
    BUILTIN T fmax(T x, T y) { return x != x ? y : max(x, y); }                                                        \
    BUILTIN T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }                                           \
    BUILTIN int isnan(T x) { return x != x; }                                                                          \
    BUILTIN int isinf(T x) { return fabs(x) == INFINITY; }                                                             \
    BUILTIN int isfinite(T x) { return fabs(x) < INFINITY; }
DEFINE_FLOATING_BUILTINS(float, uint)
#ifdef cl_khr_fp64
DEFINE_FLOATING_BUILTINS(double, ulong)
#endif
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
