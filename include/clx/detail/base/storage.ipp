// The definitions for <clx/detail/base/storage.hpp>, which includes this file at its end.
#pragma once

#include <cstring>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_ENTRY bool untyped_array::allocate_zeros(std::size_t count, std::size_t item_size,
                                                    destroy_function destroy) noexcept {
    untyped_array replacement;
    if (count > (~std::size_t{0} / 4) / item_size) return false;
    if (count != 0) {
        replacement.data_ = ::operator new(count * item_size, std::nothrow);
        if (replacement.data_ == nullptr) return false;
        std::memset(replacement.data_, 0, count * item_size);
    }
    replacement.size_ = count;
    replacement.destroy_ = destroy;
    exchange(replacement);
    return true;
}

CLX_DETAIL_ENTRY void untyped_array::exchange(untyped_array& other) noexcept {
    swap_values(data_, other.data_);
    swap_values(size_, other.size_);
    swap_values(destroy_, other.destroy_);
}

CLX_DETAIL_ENTRY untyped_shared& untyped_shared::operator=(const untyped_shared& other) noexcept {
    if (this == &other) return *this;
    if (other.block_ != nullptr) other.block_->owner_count.add(1);
    replace_block(other.block_);
    return *this;
}

CLX_DETAIL_ENTRY untyped_shared& untyped_shared::operator=(untyped_shared&& other) noexcept {
    header* const block = other.block_;
    other.block_ = nullptr;
    replace_block(block);
    return *this;
}

CLX_DETAIL_ENTRY untyped_shared::~untyped_shared() {
    reset();
}

CLX_DETAIL_ENTRY void* untyped_shared::allocate(std::size_t size, void (*destroy)(void*) noexcept) noexcept {
    void* const memory = ::operator new(sizeof(header) + size, std::nothrow);
    replace_block(memory != nullptr ? ::new (memory) header{counter(1), destroy} : nullptr);
    return memory != nullptr ? block_ + 1 : nullptr;
}

CLX_DETAIL_ENTRY void untyped_shared::replace_block(header* block) noexcept {
    header* const old_block = block_;
    block_ = block;
    if (old_block == nullptr || old_block->owner_count.add(-1) != 0) return;
    old_block->destroy(old_block + 1);
    ::operator delete(old_block);
}

CLX_DETAIL_COLD_ENTRY untyped_sequence::untyped_sequence(untyped_sequence&& other) noexcept {
    *this = static_cast<untyped_sequence&&>(other);
}

CLX_DETAIL_COLD_ENTRY untyped_sequence& untyped_sequence::operator=(untyped_sequence&& other) noexcept {
    swap_values(data_, other.data_);
    swap_values(size_, other.size_);
    swap_values(capacity_, other.capacity_);
    swap_values(failed_, other.failed_);
    return *this;
}

CLX_DETAIL_COLD_ENTRY bool untyped_sequence::append_items(const void* items, std::uint32_t count,
                                                          std::size_t item_size) noexcept {
    if (failed_ || count == 0) return !failed_;
    if (count > capacity_ - size_) {
        const std::uint64_t capacity = (2 * std::uint64_t{size_}) + count + 8;
        const bool fits = capacity <= UINT32_MAX && capacity <= SIZE_MAX / item_size;
        void* const memory =
            fits ? ::operator new(static_cast<std::size_t>(capacity) * item_size, std::nothrow) : nullptr;
        failed_ = memory == nullptr;
        if (failed_) return false;
        if (size_ != 0) std::memcpy(memory, data_, size_ * item_size);
        ::operator delete(data_);
        data_ = memory;
        capacity_ = static_cast<std::uint32_t>(capacity);
    }
    std::memcpy(static_cast<char*>(data_) + (size_ * item_size), items, count * item_size);
    size_ += count;
    return true;
}

} // namespace detail
CLX_DETAIL_END
