// Containers that report a failed allocation by return value, so that it is the same error with and without exceptions.
// They also replace <memory>, which is too slow to compile for clx.hpp.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/atomic.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Equivalent to std::is_object_v. Code that every program compiles uses language features instead of standard traits,
/// because each trait, and std::swap's constraints, instantiates a dozen classes.
template <class T>
concept object = requires(T (*array)[1]) { array; };

/// std::invocable, for a function or a lambda.
template <class F, class... Arguments>
concept callable = requires(F& f, Arguments... arguments) { f(arguments...); };

template <object T>
CLX_DETAIL_HOT inline void swap_values(T& a, T& b) noexcept {
    const T old_value = a;
    a = b;
    b = old_value;
}

// The containers keep their logic in a type-erased base, which minimises the code compiled for each element type.
// Their special members are explicit for the same reason: each implicit one would be a separate function.

class untyped_array {
public:
    CLX_DETAIL_HOT untyped_array() noexcept = default;
    CLX_DETAIL_HOT untyped_array(untyped_array&& other) noexcept { exchange(other); }
    CLX_DETAIL_HOT untyped_array& operator=(untyped_array&& other) noexcept {
        exchange(other);
        return *this;
    }
    CLX_DETAIL_NOINLINE ~untyped_array() {
        if (destroy_ != nullptr) destroy_(data_, size_);
        ::operator delete(data_);
    }

    [[nodiscard]] CLX_DETAIL_HOT std::size_t size() const noexcept { return size_; }

protected:
    using destroy_function = void (*)(void*, std::size_t) noexcept;

    bool allocate_zeros(std::size_t count, std::size_t item_size, destroy_function destroy) noexcept;

    void* data_ = nullptr;
    std::size_t size_ = 0;

private:
    void exchange(untyped_array& other) noexcept;

    destroy_function destroy_ = nullptr;
};

/// A heap array that is sized once.
template <object T>
class array : public untyped_array {
public:
    CLX_DETAIL_HOT array() noexcept = default;
    CLX_DETAIL_HOT array(array&&) noexcept = default;
    CLX_DETAIL_HOT array& operator=(array&&) noexcept = default;
    CLX_DETAIL_HOT ~array() = default;

    /// Replaces the elements by `count` value-initialised ones. Returns false if allocation fails.
    [[nodiscard]] CLX_DETAIL_HOT bool allocate(std::size_t count) noexcept {
        if constexpr (__is_trivial(T))
            return allocate_zeros(count, sizeof(T), nullptr);
        else
            return construct(count);
    }

    [[nodiscard]] CLX_DETAIL_HOT T* data() const noexcept { return static_cast<T*>(data_); }
    [[nodiscard]] CLX_DETAIL_HOT T* begin() const noexcept { return static_cast<T*>(data_); }
    [[nodiscard]] CLX_DETAIL_HOT T* end() const noexcept { return static_cast<T*>(data_) + size_; }
    CLX_DETAIL_HOT T& operator[](std::size_t index) const noexcept { return static_cast<T*>(data_)[index]; }

private:
    CLX_DETAIL_NOINLINE bool construct(std::size_t count) noexcept {
        destroy_function destroy = nullptr;
        if constexpr (!__is_trivially_copyable(T)) destroy = &destroy_all;
        if (!allocate_zeros(count, sizeof(T), destroy)) return false;
        for (std::size_t i = 0; i < count; ++i) ::new (static_cast<void*>(static_cast<T*>(data_) + i)) T;
        return true;
    }
    CLX_DETAIL_COLD static void destroy_all(void* items, std::size_t count) noexcept {
        while (count != 0) static_cast<T*>(items)[--count].~T();
    }
};

template <object Container>
Container make_container(std::size_t count) {
    if constexpr (requires { Container(count); })
        return Container(count);
    else
        return Container(count, '\0');
}

/// Replaces the elements of the standard `container` by `count` value-initialised ones. Returns false if allocation
/// fails.
template <class Container>
    requires requires(Container& container) { container.resize(0); }
[[nodiscard]] CLX_DETAIL_NOINLINE bool try_allocate(Container& container, std::size_t count) noexcept {
    if (count > container.max_size()) return false;
#if CLX_DETAIL_EXCEPTIONS
    try {
        make_container<Container>(count).swap(container);
    } catch (const std::bad_alloc&) {
        return false;
    }
#else
    // A failed allocation in the container would abort, so probe for the memory first.
    void* const probe = ::operator new(count * sizeof(typename Container::value_type), std::nothrow);
    if (probe == nullptr) return false;
    ::operator delete(probe);
    make_container<Container>(count).swap(container);
#endif
    return true;
}

/// Assigns `characters` to the standard `string`. Returns false if allocation fails.
template <class String>
    requires requires(String& string) { string.c_str(); }
[[nodiscard]] bool try_copy(String& string, std::string_view characters) noexcept {
    if (!try_allocate(string, characters.size())) return false;
    characters.copy(string.data(), characters.size());
    return true;
}

class untyped_shared {
public:
    CLX_DETAIL_HOT untyped_shared() noexcept = default;
    CLX_DETAIL_HOT untyped_shared(const untyped_shared& other) noexcept { *this = other; }
    CLX_DETAIL_HOT untyped_shared(untyped_shared&& other) noexcept : block_(other.block_) { other.block_ = nullptr; }
    untyped_shared& operator=(const untyped_shared& other) noexcept;
    untyped_shared& operator=(untyped_shared&& other) noexcept;
    ~untyped_shared();

    CLX_DETAIL_HOT explicit operator bool() const noexcept { return block_ != nullptr; }
    [[nodiscard]] bool unique() const noexcept { return get_owner_count() == 1; }
    [[nodiscard]] atomic_word get_owner_count() const noexcept { return block_->owner_count.load(); }
    [[nodiscard]] CLX_DETAIL_HOT bool is_same(const untyped_shared& other) const noexcept {
        return block_ == other.block_;
    }
    CLX_DETAIL_HOT void reset() noexcept {
        if (block_ != nullptr) replace_block(nullptr);
    }
    /// Becomes an owner of `value`, which shared::create constructed, or returns false if its last owner is destroying
    /// it. That destructor must not end during the call, and no other thread may call this for `value` meanwhile.
    CLX_DETAIL_HOT bool try_share(void* value) noexcept {
        header* const block = static_cast<header*>(value) - 1;
        const bool is_alive = block->owner_count.add(1) != 1;
        if (is_alive)
            replace_block(block);
        else
            block->owner_count.add(-1);
        return is_alive;
    }
    /// `other` must own the same type, or one that derives from it.
    CLX_DETAIL_HOT void swap(untyped_shared& other) noexcept { swap_values(block_, other.block_); }

protected:
    /// The value follows this header in memory.
    struct alignas(std::max_align_t) header {
        counter owner_count;
        void (*destroy)(void*) noexcept;
    };

    /// Returns `size` bytes of storage for the value, or null if allocation fails.
    void* allocate(std::size_t size, void (*destroy)(void*) noexcept) noexcept;

    header* block_ = nullptr;

private:
    void replace_block(header* block) noexcept;
};

/// Shared ownership of one T.
template <object T>
class shared : public untyped_shared {
public:
    CLX_DETAIL_HOT shared() noexcept = default;
    CLX_DETAIL_HOT shared(const shared&) noexcept = default;
    CLX_DETAIL_HOT shared(shared&&) noexcept = default;
    CLX_DETAIL_HOT shared& operator=(const shared&) noexcept = default;
    CLX_DETAIL_HOT shared& operator=(shared&&) noexcept = default;
    CLX_DETAIL_HOT ~shared() = default;

    /// Constructs a new T and owns it. If allocation fails, becomes empty and returns false.
    CLX_DETAIL_COLD bool create() noexcept {
        void* const memory = allocate(sizeof(T), &destroy);
        return memory != nullptr && ::new (memory) T != nullptr;
    }

    CLX_DETAIL_HOT T* operator->() const noexcept { return static_cast<T*>(static_cast<void*>(block_ + 1)); }
    CLX_DETAIL_HOT T& operator*() const noexcept { return *static_cast<T*>(static_cast<void*>(block_ + 1)); }

private:
    CLX_DETAIL_COLD static void destroy(void* value) noexcept { static_cast<T*>(value)->~T(); }
};

template <class T>
concept trivially_copyable = __is_trivially_copyable(T);

class untyped_sequence {
public:
    CLX_DETAIL_COLD untyped_sequence() noexcept = default;
    untyped_sequence(untyped_sequence&& other) noexcept;
    untyped_sequence& operator=(untyped_sequence&& other) noexcept;
    CLX_DETAIL_COLD ~untyped_sequence() { ::operator delete(data_); }

    [[nodiscard]] CLX_DETAIL_HOT std::uint32_t size() const noexcept { return size_; }
    [[nodiscard]] CLX_DETAIL_HOT bool failed() const noexcept { return failed_; }
    CLX_DETAIL_HOT void pop() noexcept { --size_; }

protected:
    /// `items` must not point into this sequence. Returns false if allocation fails.
    bool append_items(const void* items, std::uint32_t count, std::size_t item_size) noexcept;

    void* data_ = nullptr;
    std::uint32_t size_ = 0;

private:
    std::uint32_t capacity_ = 0;
    bool failed_ = false;
};

/// A growable array. Like string_builder, it records a failed allocation in failed(). An insertion invalidates
/// references to elements.
template <trivially_copyable T>
class sequence : public untyped_sequence {
public:
    CLX_DETAIL_HOT sequence() noexcept = default;
    CLX_DETAIL_HOT sequence(sequence&&) noexcept = default;
    CLX_DETAIL_HOT sequence& operator=(sequence&&) noexcept = default;
    CLX_DETAIL_HOT ~sequence() = default;

    /// Returns false if allocation fails.
    CLX_DETAIL_HOT bool push(T item) noexcept { return append_items(&item, 1, sizeof(T)); }
    CLX_DETAIL_HOT void append(const sequence& other) noexcept { append_items(other.data_, other.size_, sizeof(T)); }

    [[nodiscard]] CLX_DETAIL_HOT T& back() const noexcept { return static_cast<T*>(data_)[size_ - 1]; }
    CLX_DETAIL_HOT T& operator[](std::uint32_t index) const noexcept { return static_cast<T*>(data_)[index]; }
};

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/base/storage.ipp>
#endif
