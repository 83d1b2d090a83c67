// The library's mutex. It replaces <mutex>, which is too slow to compile for clx.hpp.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/atomic.hpp>

CLX_DETAIL_BEGIN
namespace detail {

extern "C" {
/// Its address identifies the calling thread.
CLX_DETAIL_PER_PROCESS thread_local char clx_detail_thread_tag = 0;
}

/// Yields the processor while `attempt_count` is small, and then sleeps, for up to a millisecond.
void back_off(unsigned attempt_count) noexcept;

/// Locks `owner`, which is 0 or the id of the thread that holds it. Returns false if it is not 0.
CLX_DETAIL_HOT inline bool try_lock_word(atomic_word& owner) noexcept {
    return atomic_replace_zero(owner, reinterpret_cast<atomic_word>(&clx_detail_thread_tag));
}

/// Returns true once it has locked `owner`, or false at once if the calling thread holds it.
bool lock_contended_word(atomic_word& owner) noexcept;

/// A mutex that its owner may lock again, as a callback does that runs inside a driver's call. Waiters sleep and retry,
/// so that unlocking is a plain store. A copy is unlocked.
class recursive_mutex {
public:
    CLX_DETAIL_HOT recursive_mutex() noexcept = default;
    CLX_DETAIL_HOT recursive_mutex(const recursive_mutex& /*other*/) noexcept {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies nothing
    CLX_DETAIL_HOT recursive_mutex& operator=(const recursive_mutex& /*other*/) noexcept { return *this; }
    ~recursive_mutex() = default;

    /// Returns false if any thread holds the mutex, the calling thread included.
    [[nodiscard]] CLX_DETAIL_HOT bool try_lock() noexcept { return try_lock_word(owner_); }
    CLX_DETAIL_HOT void unlock() noexcept { atomic_store(owner_, 0); }

private:
    friend class scoped_lock;
    atomic_word owner_ = 0;
};

/// Unlocks a mutex that try_lock() has locked, at the end of the scope.
class adopted_lock {
public:
    CLX_DETAIL_HOT explicit adopted_lock(recursive_mutex& mutex) noexcept : mutex_(&mutex) {}
    adopted_lock(const adopted_lock&) = delete;
    adopted_lock& operator=(const adopted_lock&) = delete;
    CLX_DETAIL_HOT ~adopted_lock() { mutex_->unlock(); }

private:
    recursive_mutex* mutex_;
};

/// Holds a mutex until the end of the scope.
class scoped_lock {
public:
    CLX_DETAIL_HOT explicit scoped_lock(recursive_mutex& mutex) noexcept : scoped_lock(mutex.owner_) {}
    /// If `may_wait` is false, it does not lock a mutex that another thread holds.
    CLX_DETAIL_HOT scoped_lock(recursive_mutex& mutex, bool may_wait) noexcept
        : owner_(try_lock_word(mutex.owner_) || (may_wait && lock_contended_word(mutex.owner_)) ? &mutex.owner_
                                                                                                : nullptr) {}
    /// For a per-process mutex, whose type must not depend on the mode or the version.
    CLX_DETAIL_HOT explicit scoped_lock(atomic_word& owner) noexcept
        : owner_(CLX_DETAIL_LIKELY(try_lock_word(owner)) || lock_contended_word(owner) ? &owner : nullptr) {}
    scoped_lock(const scoped_lock&) = delete;
    scoped_lock& operator=(const scoped_lock&) = delete;
    CLX_DETAIL_HOT ~scoped_lock() {
        if (owner_ != nullptr) atomic_store(*owner_, 0);
    }

    /// True if this scope did not lock the mutex: an outer scope of the calling thread holds it, or it may not wait.
    [[nodiscard]] CLX_DETAIL_HOT bool is_nested() const noexcept { return owner_ == nullptr; }

private:
    atomic_word* owner_;
};

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/base/mutex.ipp>
#endif
