// Utilities that the extras share.
#pragma once

#include <clx/config.hpp>
#include <clx/error.hpp>

#include <concepts>
#include <new>
#include <type_traits>

// CLX_SEPARATE_EXTRAS does for cache.hpp, trace.hpp and tune.hpp what CLX_SEPARATE_ALGORITHMS does for the algorithms.
// CLX_DETAIL_EXTRA_ENTRY marks the definition of a function that one of them declares.
#if defined(CLX_SEPARATE_COMPILATION) && defined(CLX_SEPARATE_EXTRAS)
#define CLX_DETAIL_INLINE_EXTRAS 0
#define CLX_DETAIL_EXTRA_ENTRY CLX_DETAIL_ENTRY
#else
#define CLX_DETAIL_INLINE_EXTRAS 1
#define CLX_DETAIL_EXTRA_ENTRY inline
#endif

CLX_DETAIL_BEGIN
namespace detail {

/// The first line of clx's own kernels. Their warnings are of no use to the caller, and some drivers print a warning
/// count. The option -w is unsuitable: NVIDIA applies it to every later build of the process.
inline constexpr const char* disable_warnings_pragma = "#pragma clang diagnostic ignored \"-Weverything\"\n";

/// Returns the result of `body()`, or an out-of-memory error if it throws std::bad_alloc.
template <std::invocable F>
std::invoke_result_t<F> catch_bad_alloc([[maybe_unused]] source_location location, F body) {
#if CLX_DETAIL_EXCEPTIONS
    try {
        return body();
    } catch (const std::bad_alloc&) {
        return make_out_of_memory_error(location);
    }
#else
    return body();
#endif
}

} // namespace detail
CLX_DETAIL_END
