// Atomic operations. They replace <atomic>, which is too slow to compile for clx.hpp.
#pragma once

#include <clx/config.hpp>

#include <cstdint>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

/// Marks a variable with one instance per process, whatever the modes of its files and the visibility of its libraries.
/// It is declared in `extern "C"`, which omits the inline namespace from its symbol.
#if defined(__GNUC__) && !defined(_WIN32)
#define CLX_DETAIL_PER_PROCESS __attribute__((visibility("default"))) inline
#else
#define CLX_DETAIL_PER_PROCESS inline
#endif

/// Appends the major and minor version to the name of such a variable, if it points to a layout that may change.
#define CLX_DETAIL_VERSIONED(prefix)                                                                                   \
    CLX_DETAIL_JOIN(CLX_DETAIL_JOIN(prefix, CLX_VERSION_MAJOR), CLX_DETAIL_JOIN(_, CLX_VERSION_MINOR))

CLX_DETAIL_BEGIN
namespace detail {

using atomic_word = std::intptr_t;

#if defined(_MSC_VER) && !defined(__clang__)
#ifdef _WIN64
inline atomic_word atomic_add(atomic_word& target, atomic_word addend) noexcept {
    return _InterlockedExchangeAdd64(&target, addend) + addend;
}
inline atomic_word atomic_exchange(atomic_word& target, atomic_word value) noexcept {
    return _InterlockedExchange64(&target, value);
}
inline bool atomic_replace_zero(atomic_word& target, atomic_word value) noexcept {
    return _InterlockedCompareExchange64(&target, value, 0) == 0;
}
#else
inline atomic_word atomic_add(atomic_word& target, atomic_word addend) noexcept {
    return _InterlockedExchangeAdd(reinterpret_cast<long*>(&target), addend) + addend;
}
inline atomic_word atomic_exchange(atomic_word& target, atomic_word value) noexcept {
    return _InterlockedExchange(reinterpret_cast<long*>(&target), value);
}
inline bool atomic_replace_zero(atomic_word& target, atomic_word value) noexcept {
    return _InterlockedCompareExchange(reinterpret_cast<long*>(&target), value, 0) == 0;
}
#endif
inline atomic_word atomic_load_relaxed(const atomic_word& target) noexcept {
    return static_cast<const volatile atomic_word&>(target);
}
inline void atomic_store(atomic_word& target, atomic_word value) noexcept {
    atomic_exchange(target, value);
}
inline atomic_word atomic_load(const atomic_word& target) noexcept {
    return atomic_add(const_cast<atomic_word&>(target), 0);
}
#else
CLX_DETAIL_HOT inline atomic_word atomic_add(atomic_word& target, atomic_word addend) noexcept {
    return __atomic_add_fetch(&target, addend, __ATOMIC_ACQ_REL);
}
CLX_DETAIL_HOT inline atomic_word atomic_exchange(atomic_word& target, atomic_word value) noexcept {
    return __atomic_exchange_n(&target, value, __ATOMIC_ACQ_REL);
}
CLX_DETAIL_HOT inline atomic_word atomic_load(const atomic_word& target) noexcept {
    return __atomic_load_n(&target, __ATOMIC_ACQUIRE);
}
CLX_DETAIL_HOT inline atomic_word atomic_load_relaxed(const atomic_word& target) noexcept {
    return __atomic_load_n(&target, __ATOMIC_RELAXED);
}
CLX_DETAIL_HOT inline void atomic_store(atomic_word& target, atomic_word value) noexcept {
    __atomic_store_n(&target, value, __ATOMIC_RELEASE);
}
/// Stores `value` and returns true if `target` is 0.
CLX_DETAIL_HOT inline bool atomic_replace_zero(atomic_word& target, atomic_word value) noexcept {
    atomic_word expected = 0;
    return __atomic_compare_exchange_n(&target, &expected, value, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}
#endif

/// An atomic integer that is wide enough for an address.
class counter {
public:
    CLX_DETAIL_HOT counter() noexcept = default;
    CLX_DETAIL_HOT explicit counter(atomic_word initial_value) noexcept : value_(initial_value) {}
    CLX_DETAIL_HOT counter(const counter& other) noexcept : value_(other.load()) {}
    CLX_DETAIL_HOT counter& operator=(const counter& other) noexcept {
        if (this != &other) value_ = other.load();
        return *this;
    }
    ~counter() = default;

    CLX_DETAIL_HOT atomic_word add(atomic_word addend) noexcept { return atomic_add(value_, addend); }
    CLX_DETAIL_HOT atomic_word exchange(atomic_word value) noexcept { return atomic_exchange(value_, value); }
    [[nodiscard]] CLX_DETAIL_HOT atomic_word load() const noexcept { return atomic_load(value_); }

private:
    atomic_word value_ = 0;
};

} // namespace detail
CLX_DETAIL_END
