// Poison patterns for redzones and uninitialized ranges. A result that depends on them is a defect.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/extras/detail/layer/state/byte_set.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The memory that poison replaces. Each kind's lowest bytes start at the enumerator's value, which distinguishes
/// copies of different kinds.
enum class poison_kind : unsigned char {
    uninitialized = 37,
    /// Contents that the kernel is not to depend on: those of a write-only buffer, or what another command writes.
    inaccessible = 58,
    redzone = 91
};

/// Integers stay small, because a kernel may index or loop with them.
enum class poison_value : unsigned char {
    /// A value that increases with the buffer's index.
    baseline,
    /// 0 for an integer. Otherwise a NaN, which shows even through a factor of 0.
    second,
    /// For an integer, a value that decreases with the buffer's index. Otherwise 0.
    third,
    /// One of get_probe_values(); see make_constant_poison.
    probe
};

/// Eight bytes that repeat.
struct poison {
    std::uint64_t bits = 0;

    [[nodiscard]] unsigned char get_byte(std::size_t offset) const noexcept {
        unsigned char bytes[sizeof bits];
        std::memcpy(bytes, &bits, sizeof bits);
        return bytes[offset % sizeof bits];
    }

    /// Returns whether the `size` bytes at `memory` contain only this pattern.
    [[nodiscard]] bool fills(const unsigned char* memory, std::size_t size) const noexcept {
        if (size <= sizeof bits) return std::memcmp(memory, &bits, size) == 0;
        return std::memcmp(memory, &bits, sizeof bits) == 0 &&
               std::memcmp(memory, memory + sizeof bits, size - sizeof bits) == 0;
    }

    void fill(unsigned char* memory, byte_range part) const noexcept {
        std::size_t offset = part.begin;
        for (; offset < part.end && (offset % sizeof bits != 0 || offset - part.begin < sizeof bits); ++offset)
            memory[offset] = get_byte(offset);
        // Doubling the filled range needs few calls, which matters in an unoptimized build.
        for (const std::size_t start = offset - sizeof bits; offset < part.end;) {
            const std::size_t size = (std::min)(offset - start, part.end - offset);
            std::memcpy(memory + offset, memory + start, size);
            offset += size;
        }
    }
};

/// The bits of one element. A struct may hold anything, so it gets a small integer, then a NaN, then 0.
inline std::uint64_t make_poison_element(poison_kind kind, poison_value value, scalar_descriptor scalar,
                                         std::size_t buffer) noexcept {
    constexpr std::size_t distinct = 20;
    const std::size_t step = buffer % distinct;
    const std::uint64_t low = static_cast<std::uint64_t>(kind) + step;
    const bool is_integer = scalar.is_known() && scalar.kind != 'f';
    const std::size_t size = scalar.is_known() ? scalar.bytes : 4;
    if (value == poison_value::third) return is_integer ? low + (distinct - 1) - (2 * step) : 0;
    if (value == poison_value::baseline && scalar.kind != 'f') return low;
    if (value == poison_value::baseline)
        return low | (size == 2 ? 0x5B00U : size == 4 ? 0x461C4B00U : 0x40C3896A5B4C3D00U);
    if (is_integer) return 0;
    // A redzone has a signalling NaN, which any arithmetic in place changes, however small the operand.
    const std::uint64_t quiet = kind == poison_kind::redzone ? 0 : 1;
    if (size == 2) return 0x7DC3U | (quiet << 9U);
    return size == 4 ? 0x7FA1B2C3U | (quiet << 22U) : 0x7FF5A1B2C3D4E5F6U | (quiet << 51U);
}

/// Repeats `bits`, which are those of one `scalar`.
inline poison repeat_element(std::uint64_t bits, scalar_descriptor scalar) noexcept {
    for (std::size_t size = scalar.is_known() ? scalar.bytes : 4; size < sizeof bits; size *= 2)
        bits |= bits << (8 * size);
    return {bits};
}

/// `buffer` is the buffer's index in the launch.
inline poison make_poison(poison_kind kind, poison_value value, scalar_descriptor scalar, std::size_t buffer) noexcept {
    return repeat_element(make_poison_element(kind, value, scalar, buffer), scalar);
}

/// Returns `value` converted to `scalar`. A struct or a `half` gets the bits of an integer.
inline poison make_constant_poison(int value, scalar_descriptor scalar) noexcept {
    const std::size_t size = scalar.is_known() ? scalar.bytes : 4;
    if (scalar.kind == 'f' && size == 8) return {std::bit_cast<std::uint64_t>(static_cast<double>(value))};
    if (scalar.kind == 'f' && size == 4)
        return repeat_element(std::bit_cast<std::uint32_t>(static_cast<float>(value)), scalar);
    // A negative value would become a huge index or loop bound.
    const int element = value < 0 && scalar.kind != 'i' && size > 1 ? -value : value;
    return repeat_element(static_cast<std::uint64_t>(element) & (~std::uint64_t{0} >> (64 - (8 * size))), scalar);
}

} // namespace detail::layer
CLX_DETAIL_END
