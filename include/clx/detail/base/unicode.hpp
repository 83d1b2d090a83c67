// Conversion of UTF-16 and UTF-32 to UTF-8.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns the code unit of `unit_size` bytes at `offset`, or 0 past the end of `bytes`.
inline std::uint32_t read_code_unit(std::string_view bytes, std::size_t offset, std::size_t unit_size,
                                    bool big_endian) noexcept {
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < unit_size && offset + unit_size <= bytes.size(); ++i)
        value = (value << 8U) | static_cast<unsigned char>(bytes[offset + (big_endian ? i : unit_size - 1 - i)]);
    return value;
}

/// Converts `bytes` from UTF-16 (`unit_size` 2) or UTF-32 (`unit_size` 4) to UTF-8, and appends it to `out`.
CLX_DETAIL_COLD inline void append_as_utf8(std::string_view bytes, std::size_t unit_size, bool big_endian,
                                           string_builder& out) noexcept {
    for (std::size_t offset = 0; offset + unit_size <= bytes.size(); offset += unit_size) {
        std::uint32_t code_point = read_code_unit(bytes, offset, unit_size, big_endian);
        const std::uint32_t next_unit =
            code_point >> 10U == 0x36 ? read_code_unit(bytes, offset + unit_size, unit_size, big_endian) : 0;
        if (next_unit >> 10U == 0x37) {
            offset += unit_size;
            code_point = 0x10000 + ((code_point & 0x3FFU) << 10U) + (next_unit & 0x3FFU);
        }
        if (code_point > 0x10FFFF) code_point = 0xFFFD;
        const unsigned continuation_count =
            unsigned{code_point > 0x7F} + unsigned{code_point > 0x7FF} + unsigned{code_point > 0xFFFF};
        char* const encoded = out.extend(continuation_count + 1);
        if (encoded == nullptr) return;
        for (unsigned i = continuation_count; i != 0; --i, code_point >>= 6U)
            encoded[i] = static_cast<char>(0x80U | (code_point & 0x3FU));
        encoded[0] =
            static_cast<char>(continuation_count == 0 ? code_point : (0xFF80U >> continuation_count) | code_point);
    }
}

} // namespace detail
CLX_DETAIL_END
