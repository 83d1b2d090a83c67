// The definitions for <clx/detail/base/mutex.hpp>, which includes this file at its end.
#pragma once

#ifdef _WIN32
extern "C" __declspec(dllimport) void __stdcall Sleep(unsigned long milliseconds); // as in <windows.h>
#else
#include <ctime>
#include <sched.h>
#endif

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY void back_off(unsigned attempt_count) noexcept {
    constexpr unsigned yield_count = 16;
#ifdef _WIN32
    Sleep(attempt_count < yield_count ? 0 : 1);
#else
    const timespec interval{0, attempt_count < 100 ? 10'000 * static_cast<long>(attempt_count) : 1'000'000};
    if (attempt_count < yield_count)
        sched_yield();
    else
        nanosleep(&interval, nullptr);
#endif
}

CLX_DETAIL_COLD_ENTRY bool lock_contended_word(atomic_word& owner) noexcept {
    if (atomic_load(owner) == reinterpret_cast<atomic_word>(&clx_detail_thread_tag)) return false;
    for (unsigned attempt_count = 0; !try_lock_word(owner); ++attempt_count) back_off(attempt_count);
    return true;
}

} // namespace detail
CLX_DETAIL_END
