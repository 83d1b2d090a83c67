// Escapes arbitrary bytes for a JSON string or a terminal.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Removes the first code point from the non-empty `utf8` and returns it. An invalid sequence yields U+FFFD.
inline unsigned consume_code_point(std::string_view& utf8) noexcept {
    constexpr unsigned replacement = 0xFFFD;
    const unsigned lead = static_cast<unsigned char>(utf8.front());
    utf8.remove_prefix(1);
    if (lead < 0x80) return lead;
    const unsigned continuation_count = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    if (lead < 0xC2 || lead > 0xF4 || utf8.size() < continuation_count) return replacement;
    unsigned code = lead & (0x3FU >> continuation_count);
    for (const char byte : utf8.substr(0, continuation_count)) {
        if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) return replacement;
        code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    const unsigned min_code_point = continuation_count == 1 ? 0x80 : continuation_count == 2 ? 0x800 : 0x10000;
    if (code < min_code_point || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return replacement;
    utf8.remove_prefix(continuation_count);
    return code;
}

/// Appends `bytes` to `out` as valid UTF-8 without control characters, with a backslash before each character in
/// `special`.
inline void append_escaped(std::string_view bytes, std::string_view special, string_builder& out) noexcept {
    // The characters from the start of `pending` up to `bytes` need no escape, and are appended together.
    std::string_view pending = bytes;
    while (!bytes.empty()) {
        const std::string_view unconsumed = bytes;
        const unsigned code = consume_code_point(bytes);
        const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0xFFFD;
        if (!is_control && special.find(unconsumed.front()) == std::string_view::npos) continue;
        out.append(pending.substr(0, pending.size() - unconsumed.size()));
        if (is_control)
            out.print("\\u%04x", code);
        else
            out.append("\\");
        pending = is_control ? bytes : unconsumed;
    }
    out.append(pending);
}

inline void append_json_string(std::string_view bytes, string_builder& out) noexcept {
    out.append("\"");
    append_escaped(bytes, "\"\\", out);
    out.append("\"");
}

} // namespace detail
CLX_DETAIL_END
