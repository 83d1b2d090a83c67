// Normalizes the encoding and line endings of source files, so that every driver reads them identically.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/unicode.hpp>

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Appends `bytes` to `out` as UTF-8 if they are UTF-16 or UTF-32, and returns whether they were.
CLX_DETAIL_COLD inline bool append_if_wide(std::string_view bytes, string_builder& out) noexcept {
    for (std::size_t unit_size = 4; unit_size >= 2; unit_size /= 2) {
        if (bytes.size() < unit_size || bytes.size() % unit_size != 0) continue;
        for (const bool is_big_endian : {false, true}) {
            // Without a byte order mark, four leading ASCII characters identify the encoding.
            std::size_t ascii_count = 0;
            while (ascii_count < 4 &&
                   read_code_unit(bytes, ascii_count * unit_size, unit_size, is_big_endian) - 1 < 0x7F)
                ++ascii_count;
            if (ascii_count < 4 && read_code_unit(bytes, 0, unit_size, is_big_endian) != 0xFEFF) continue;
            append_as_utf8(bytes, unit_size, is_big_endian, out);
            return true;
        }
    }
    return false;
}

/// Appends `raw` to `out` with LF line endings, without byte order marks at the start of a line (concatenated files
/// have several), and without trailing NULs or DOS end-of-file markers. Returns the line of an interior NUL, or 0.
CLX_DETAIL_COLD inline unsigned append_normalized(std::string_view raw, string_builder& out) noexcept {
    const char* cursor = raw.data();
    const char* end = cursor + raw.size();
    while (end != cursor && (end[-1] == '\0' || end[-1] == '\x1A')) --end;
    char* const output_begin = out.extend(static_cast<std::size_t>(end - cursor));
    if (output_begin == nullptr) return 0;
    char* output = output_begin;
    unsigned line = 1;
    while (cursor != end && *cursor != '\0') {
        if ((output == output_begin || output[-1] == '\n') && end - cursor >= 3 &&
            std::memcmp(cursor, "\xEF\xBB\xBF", 3) == 0) {
            cursor += 3;
            continue;
        }
        char c = *cursor++;
        if (c == '\r') {
            c = '\n';
            if (cursor != end && *cursor == '\n') ++cursor;
        }
        if (c == '\n') ++line;
        *output++ = c;
    }
    out.truncate(static_cast<std::size_t>(output - out.c_str()));
    return cursor == end ? 0 : line;
}

} // namespace detail
CLX_DETAIL_END
