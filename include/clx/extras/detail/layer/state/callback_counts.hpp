// Counts the program's callbacks. Their commands reach the driver unchecked, at any time during another thread's check.
#pragma once

#include <clx/config.hpp>

#include <atomic>

CLX_DETAIL_BEGIN
namespace detail::layer::callback_counts {

/// Event callbacks that are registered and have not returned.
inline std::atomic<long> pending = 0;
/// Callbacks that are running. One may block the driver's thread until the program's current call returns.
inline std::atomic<long> running = 0;

} // namespace detail::layer::callback_counts
CLX_DETAIL_END
