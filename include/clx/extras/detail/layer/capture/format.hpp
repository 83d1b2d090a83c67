// The encoding that the layer and clx-replay share. A capture's manifest and a simulation's report are sequences of
// records: lines of tab-separated fields, of which the first is a keyword. The first record has the format's version.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>

#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <system_error>

CLX_DETAIL_BEGIN
namespace detail::layer::capture {

inline constexpr std::string_view manifest_keyword = "clx-capture";
inline constexpr unsigned manifest_version = 1;
inline constexpr std::string_view report_keyword = "clx-report";
inline constexpr unsigned report_version = 1;

inline constexpr const char* manifest_file_name = "launch.tsv";
inline constexpr const char* source_file_name = "program.cl";

inline std::string get_memory_file_name(std::size_t memory_index) {
    return "memory-" + std::to_string(memory_index) + ".bin";
}

/// FNV-1a over 64-bit words, with a rotation that carries the high bits down. Each step is a bijection, so a change in
/// one word always changes the result. It is fast enough for whole buffers in an unoptimized build.
inline std::uint64_t hash_bytes(std::string_view bytes) noexcept {
    std::uint64_t hash = 0xCBF29CE484222325U ^ bytes.size();
    const char* cursor = bytes.data();
    for (std::size_t remaining = bytes.size(); remaining != 0;) {
        std::uint64_t word = 0;
        const std::size_t size = remaining < sizeof word ? remaining : sizeof word;
        std::memcpy(&word, cursor, size);
        hash = (hash ^ word) * 0x100000001B3U;
        hash = (hash << 29U) | (hash >> 35U);
        cursor += size;
        remaining -= size;
    }
    return hash;
}

/// Appends a tab and `value`, in which `%` and each byte outside printable ASCII become `%` and two hexadecimal digits.
inline void append_field(std::string& out, std::string_view value) {
    constexpr const char* digits = "0123456789ABCDEF";
    out += '\t';
    for (const char c : value) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte >= ' ' && byte <= '~' && byte != '%')
            out += c;
        else
            out.append({'%', digits[byte >> 4U], digits[byte & 15U]});
    }
}

inline void append_field(std::string& out, std::uint64_t value) {
    append_field(out, std::to_string(value));
}

template <class T>
concept field = std::convertible_to<T, std::string_view> || std::unsigned_integral<T>;

template <field... Fields>
void append_record(std::string& out, std::string_view keyword, const Fields&... fields) {
    out.append(keyword);
    (append_field(out, fields), ...);
    out += '\n';
}

/// Reads the fields of one record in order. A missing or malformed field is read as empty or 0.
class record_reader {
public:
    explicit record_reader(std::string_view line) noexcept
        : keyword_(line.substr(0, line.find('\t'))), remaining_(line.substr(keyword_.size())) {}

    [[nodiscard]] std::string_view get_keyword() const noexcept { return keyword_; }
    /// Returns whether every field that was read is valid, and none remains.
    [[nodiscard]] bool is_complete() const noexcept { return is_valid_ && remaining_.empty(); }

    std::string read_string() {
        std::string value;
        for (std::string_view encoded = consume_field(); !encoded.empty();) {
            const bool is_escape = encoded[0] == '%';
            const std::string_view token = encoded.substr(0, is_escape ? 3 : 1);
            is_valid_ &= !is_escape || token.size() == 3;
            value += is_escape ? static_cast<char>(parse<unsigned char>(token.substr(1), 16)) : token[0];
            encoded.remove_prefix(token.size());
        }
        return value;
    }

    template <std::unsigned_integral Integer = std::size_t>
    Integer read_number() noexcept {
        return parse<Integer>(consume_field(), 10);
    }

private:
    std::string_view consume_field() noexcept {
        is_valid_ &= consume_prefix(remaining_, "\t");
        const std::string_view encoded = remaining_.substr(0, remaining_.find('\t'));
        remaining_.remove_prefix(encoded.size());
        return encoded;
    }

    template <std::unsigned_integral Integer>
    Integer parse(std::string_view digits, int base) noexcept {
        Integer value = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
        is_valid_ &= error == std::errc() && end == digits.data() + digits.size();
        return value;
    }

    std::string_view keyword_;
    std::string_view remaining_;
    bool is_valid_ = true;
};

} // namespace detail::layer::capture
CLX_DETAIL_END
