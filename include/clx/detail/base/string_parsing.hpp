// Parsing functions for strings, such as the results of driver queries.
#pragma once

#include <clx/config.hpp>

#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Removes the prefix of `input` up to and including `separator`, and returns it without the separator.
CLX_DETAIL_COLD inline std::string_view consume_until(std::string_view& input, char separator) noexcept {
    const char* const start = input.data();
    const std::size_t size = input.size();
    const auto* const match = size != 0 ? static_cast<const char*>(std::memchr(start, separator, size)) : nullptr;
    const std::size_t length = match != nullptr ? static_cast<std::size_t>(match - start) : size;
    input.remove_prefix(match != nullptr ? length + 1 : length);
    return {start, length};
}

/// Removes `prefix` from the start of `input`. Returns false if `input` does not start with it.
CLX_DETAIL_COLD inline bool consume_prefix(std::string_view& input, const char* prefix) noexcept {
    const std::size_t length = std::strlen(prefix);
    if (input.size() < length || std::memcmp(input.data(), prefix, length) != 0) return false;
    input.remove_prefix(length);
    return true;
}

/// Parses up to nine leading digits of `input` into `value`, and removes them. Returns false if there are none.
CLX_DETAIL_COLD inline bool consume_number(std::string_view& input, unsigned& value) noexcept {
    std::size_t length = 0;
    for (value = 0; length < input.size() && length < 9 && input[length] >= '0' && input[length] <= '9'; ++length)
        value = (value * 10) + static_cast<unsigned>(input[length] - '0');
    input.remove_prefix(length);
    return length != 0;
}

CLX_DETAIL_COLD inline bool are_equal(std::string_view a, std::string_view b) noexcept {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

CLX_DETAIL_COLD inline bool has_token(std::string_view list, std::string_view token, char separator = ' ') noexcept {
    while (!token.empty() && !list.empty())
        if (are_equal(consume_until(list, separator), token)) return true;
    return false;
}

CLX_DETAIL_COLD inline std::string_view trim(std::string_view input) noexcept {
    while (!input.empty() && static_cast<unsigned char>(input.front()) <= ' ') input.remove_prefix(1);
    while (!input.empty() && static_cast<unsigned char>(input.back()) <= ' ') input.remove_suffix(1);
    return input;
}

} // namespace detail
CLX_DETAIL_END
