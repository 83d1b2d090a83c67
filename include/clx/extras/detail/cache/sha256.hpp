// SHA-256 (FIPS 180-4). The cache names an entry by its key's digest, so two keys must never share one.
#pragma once

#include <clx/config.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

class sha256 {
public:
    void update(std::string_view bytes) noexcept {
        for (const char byte : bytes) {
            std::uint32_t& word = block_[static_cast<std::size_t>(length_ % 64) / 4];
            word = (word << 8U) | static_cast<unsigned char>(byte);
            if (++length_ % 64 == 0) compress();
        }
    }

    /// Returns the digest of all bytes passed to update(), as 64 hexadecimal digits.
    [[nodiscard]] std::string get_hex_digest() const {
        sha256 padded = *this;
        padded.update_byte(0x80);
        while (padded.length_ % 64 != 56) padded.update_byte(0);
        for (int shift = 56; shift >= 0; shift -= 8) padded.update_byte((length_ * 8) >> shift);
        constexpr std::string_view alphabet = "0123456789abcdef";
        std::string digits;
        for (const std::uint32_t word : padded.state_)
            for (int shift = 28; shift >= 0; shift -= 4) digits += alphabet[(word >> shift) & 15U];
        return digits;
    }

private:
    void update_byte(std::uint64_t value) noexcept {
        const auto byte = static_cast<char>(value & 255U);
        update({&byte, 1});
    }

    void compress() noexcept {
        static constexpr std::array<std::uint32_t, 64> round_constants = {
            0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
            0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
            0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
            0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
            0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
            0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
            0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
            0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
        for (std::size_t i = 16; i < 64; ++i) {
            const std::uint32_t older = block_[i - 15];
            const std::uint32_t newer = block_[i - 2];
            block_[i] = block_[i - 16] + (std::rotr(older, 7) ^ std::rotr(older, 18) ^ (older >> 3U)) + block_[i - 7] +
                        (std::rotr(newer, 17) ^ std::rotr(newer, 19) ^ (newer >> 10U));
        }
        std::array<std::uint32_t, 8> variables = state_;
        for (std::size_t i = 0; i < 64; ++i) {
            const auto [a, b, c, d, e, f, g, h] = variables;
            const std::uint32_t first = h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) +
                                        ((e & f) ^ (~e & g)) + round_constants[i] + block_[i];
            const std::uint32_t second =
                (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            variables = {first + second, a, b, c, d + first, e, f, g};
        }
        for (std::size_t i = 0; i < 8; ++i) state_[i] += variables[i];
    }

    std::array<std::uint32_t, 8> state_ = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                           0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    std::array<std::uint32_t, 64> block_ = {};
    std::uint64_t length_ = 0;
};

} // namespace detail
CLX_DETAIL_END
