// A copy for data that is far larger than the processor's caches.
#pragma once

#include <clx/config.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#include <emmintrin.h>
#define CLX_DETAIL_STREAMING_STORES 1
#else
#define CLX_DETAIL_STREAMING_STORES 0
#endif

CLX_DETAIL_BEGIN
namespace detail {

/// As memcpy, but without reading `destination` into the cache first. memcpy does that only for one very large copy,
/// and cannot detect that this is a chunk of one.
inline void stream_copy(std::byte* destination, const std::byte* source, std::size_t size) noexcept {
    std::size_t copied_bytes = 0;
#if CLX_DETAIL_STREAMING_STORES
    constexpr std::size_t cache_line_size = 64;
    constexpr std::size_t page_size = 4096;
    // The processor prefetches within each page, so interleaving several pages keeps more reads in flight.
    constexpr std::size_t block_size = 4 * page_size;
    copied_bytes = std::min<std::size_t>(
        size, (cache_line_size - (reinterpret_cast<std::uintptr_t>(destination) % cache_line_size)) % cache_line_size);
    std::memcpy(destination, source, copied_bytes);
    for (; size - copied_bytes >= block_size; copied_bytes += block_size) {
        for (std::size_t line_offset = copied_bytes; line_offset < copied_bytes + page_size;
             line_offset += cache_line_size) {
            for (std::size_t start = line_offset; start < copied_bytes + block_size; start += page_size) {
                // NOLINTBEGIN(portability-simd-intrinsics): there is no portable streaming store
                auto* const out = reinterpret_cast<__m128i*>(destination + start);
                const auto* const in = reinterpret_cast<const __m128i*>(source + start);
                for (std::size_t i = 0; i < cache_line_size / sizeof(__m128i); ++i)
                    _mm_stream_si128(out + i, _mm_loadu_si128(in + i));
                // NOLINTEND(portability-simd-intrinsics)
            }
        }
    }
    _mm_sfence();
#endif
    std::memcpy(destination + copied_bytes, source + copied_bytes, size - copied_bytes);
}

} // namespace detail
CLX_DETAIL_END
