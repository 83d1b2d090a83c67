// A string builder that never throws. It compiles several times faster than equivalent code on std::string.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>

#include <cstdarg>
#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Once an allocation has failed, failed() stays true and further appends do nothing, so callers check once at the end.
class string_builder {
public:
    CLX_DETAIL_COLD string_builder() noexcept = default;
    string_builder(const string_builder&) = delete;
    CLX_DETAIL_HOT string_builder(string_builder&& other) noexcept { swap(other); }
    string_builder& operator=(const string_builder&) = delete;
    string_builder& operator=(string_builder&& other) noexcept {
        swap(other);
        return *this;
    }
    CLX_DETAIL_NOINLINE ~string_builder() { ::operator delete(data_); }

    [[nodiscard]] const char* c_str() const noexcept;
    [[nodiscard]] std::string_view view() const noexcept;
    [[nodiscard]] CLX_DETAIL_HOT std::size_t size() const noexcept { return size_; }
    [[nodiscard]] CLX_DETAIL_HOT bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] CLX_DETAIL_HOT bool failed() const noexcept { return failed_; }

    /// Appends `count` uninitialized characters and returns their address, or null if allocation fails.
    char* extend(std::size_t count) noexcept;

    /// `string` must not point into this builder.
    void append(std::string_view string) noexcept;
    void append(const char* string) noexcept;
    void append(char c) noexcept;

    void vprint(const char* format, std::va_list arguments) noexcept;

    /// Appends the output of printf for `format`.
    CLX_DETAIL_PRINTF(2) void print(const char* format, ...) noexcept;

    /// Keeps the first `size` characters.
    void truncate(std::size_t size) noexcept;

    /// Releases the buffer, which the caller frees with `operator delete`.
    [[nodiscard]] char* detach() noexcept;

private:
    void swap(string_builder& other) noexcept;

    bool grow(std::size_t count) noexcept;

    char* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    bool failed_ = false;
};

/// Returns the length of `string` as the precision for printf's `%.*s`, at most 4096.
int get_print_length(std::string_view string) noexcept;

/// Returns "s" unless `count` is 1.
const char* get_plural_suffix(std::size_t count) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/base/string_builder.ipp>
#endif
