// The definitions for <clx/detail/base/string_builder.hpp>, which includes this file at its end.
#pragma once

#include <cstdio>
#include <cstring>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY const char* string_builder::c_str() const noexcept {
    return data_ != nullptr ? data_ : "";
}

CLX_DETAIL_COLD_ENTRY std::string_view string_builder::view() const noexcept {
    return {c_str(), size_};
}

CLX_DETAIL_ENTRY char* string_builder::extend(std::size_t count) noexcept {
    if (failed_ || (count >= capacity_ - size_ && !grow(count))) return nullptr;
    size_ += count;
    data_[size_] = '\0';
    return data_ + size_ - count;
}

CLX_DETAIL_ENTRY void string_builder::append(std::string_view string) noexcept {
    if (string.empty()) return;
    if (char* const out = extend(string.size())) std::memcpy(out, string.data(), string.size());
}

CLX_DETAIL_COLD_ENTRY void string_builder::append(const char* string) noexcept {
    append({string, std::strlen(string)});
}

CLX_DETAIL_ENTRY void string_builder::append(char c) noexcept {
    if (char* const out = extend(1)) *out = c;
}

CLX_DETAIL_COLD_ENTRY void string_builder::vprint(const char* format, std::va_list arguments) noexcept {
    std::va_list arguments_copy;
    va_copy(arguments_copy, arguments);
    char short_output[256];
    const int length = std::vsnprintf(short_output, sizeof short_output, format, arguments);
    const std::size_t size = length > 0 ? static_cast<std::size_t>(length) : 0;
    if (size < sizeof short_output)
        append({static_cast<const char*>(short_output), size});
    else if (char* const out = extend(size))
        std::vsnprintf(out, size + 1, format, arguments_copy);
    va_end(arguments_copy);
}

CLX_DETAIL_COLD_ENTRY void string_builder::print(const char* format, ...) noexcept {
    std::va_list arguments;
    va_start(arguments, format);
    vprint(format, arguments);
    va_end(arguments);
}

CLX_DETAIL_COLD_ENTRY void string_builder::truncate(std::size_t size) noexcept {
    if (size >= size_) return;
    size_ = size;
    data_[size] = '\0';
}

CLX_DETAIL_COLD_ENTRY char* string_builder::detach() noexcept {
    char* const data = data_;
    data_ = nullptr;
    size_ = capacity_ = 0;
    return data;
}

CLX_DETAIL_ENTRY void string_builder::swap(string_builder& other) noexcept {
    swap_values(data_, other.data_);
    swap_values(size_, other.size_);
    swap_values(capacity_, other.capacity_);
    swap_values(failed_, other.failed_);
}

CLX_DETAIL_ENTRY bool string_builder::grow(std::size_t count) noexcept {
    constexpr std::size_t limit = ~std::size_t{0} / 8;
    const std::size_t capacity = (2 * size_) + count + 64;
    void* const memory = count < limit && size_ < limit ? ::operator new(capacity, std::nothrow) : nullptr;
    failed_ = memory == nullptr;
    if (failed_) return false;
    std::memcpy(memory, c_str(), size_);
    ::operator delete(data_);
    data_ = static_cast<char*>(memory);
    capacity_ = capacity;
    return true;
}

CLX_DETAIL_COLD_ENTRY int get_print_length(std::string_view string) noexcept {
    return static_cast<int>(string.size() < 4096 ? string.size() : 4096);
}

CLX_DETAIL_COLD_ENTRY const char* get_plural_suffix(std::size_t count) noexcept {
    return count == 1 ? "" : "s";
}

} // namespace detail
CLX_DETAIL_END
