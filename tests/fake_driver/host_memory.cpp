#include "host_memory.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

namespace fake::host_memory {
namespace {

// The header stores the block's size, and preserves the alignment.
constexpr std::size_t header_size = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

std::atomic<std::size_t> allocation_count{0};
std::atomic<std::size_t> free_count{0};
std::atomic<std::size_t> attempt_count{0};
std::atomic<std::size_t> first_failing_attempt{0};
std::atomic<bool> is_failure_persistent{false};
std::atomic<void (*)(const void*, std::size_t)> free_observer{nullptr};

void* allocate(std::size_t size, bool may_fail) noexcept {
    if (may_fail && first_failing_attempt != 0) {
        const std::size_t attempt = ++attempt_count;
        if (attempt == first_failing_attempt || (attempt > first_failing_attempt && is_failure_persistent))
            return nullptr;
    }
    char* const block = size < ~std::size_t{0} / 2 ? static_cast<char*>(std::malloc(size + header_size)) : nullptr;
    if (block == nullptr) return nullptr;
    std::memcpy(block, &size, sizeof size);
    ++allocation_count;
    return block + header_size;
}

void* allocate_or_throw(std::size_t size) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    if (void* const memory = allocate(size, true)) return memory;
    throw std::bad_alloc();
#else
    if (void* const memory = allocate(size, false)) return memory;
    std::abort();
#endif
}

void deallocate(void* memory) noexcept {
    if (memory == nullptr) return;
    char* const block = static_cast<char*>(memory) - header_size;
    std::size_t size = 0;
    std::memcpy(&size, block, sizeof size);
    if (const auto observer = free_observer.load()) observer(memory, size);
    ++free_count;
    std::free(block);
}

} // namespace

std::size_t get_allocation_count() {
    return allocation_count;
}

std::size_t get_live_count() {
    return allocation_count - free_count;
}

void fail_allocation(std::size_t n, bool is_persistent) {
    attempt_count = 0;
    is_failure_persistent = is_persistent;
    first_failing_attempt = n;
}

bool has_failed() {
    return first_failing_attempt != 0 && attempt_count >= first_failing_attempt;
}

void set_free_observer(void (*observer)(const void*, std::size_t)) {
    free_observer = observer;
}

} // namespace fake::host_memory

void* operator new(std::size_t size) {
    return fake::host_memory::allocate_or_throw(size);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return fake::host_memory::allocate(size, true);
}
void operator delete(void* memory) noexcept {
    fake::host_memory::deallocate(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
    fake::host_memory::deallocate(memory);
}
void operator delete(void* memory, const std::nothrow_t& /*tag*/) noexcept {
    fake::host_memory::deallocate(memory);
}
void* operator new[](std::size_t size) {
    return fake::host_memory::allocate_or_throw(size);
}
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return fake::host_memory::allocate(size, true);
}
void operator delete[](void* memory) noexcept {
    fake::host_memory::deallocate(memory);
}
void operator delete[](void* memory, std::size_t /*size*/) noexcept {
    fake::host_memory::deallocate(memory);
}
void operator delete[](void* memory, const std::nothrow_t& /*tag*/) noexcept {
    fake::host_memory::deallocate(memory);
}
