// The OpenCL C accessors of an operand of any form. `$` is replaced with the binding's name, so an input `in` has:
//
//   in_type                             the type of its elements
//   in_load(i)                          loads one element
//   in_load_packet(first, is_full, x)   loads WIDTH elements from `first`, which is a multiple of WIDTH
//   in_is_aligned                       whether a packet may be accessed as full
//   in_is_aligned_at(i)                 the same if `first` is `i` plus a multiple of WIDTH
//
// An output has out_store(i, x) and out_store_packet. A packet that is not `is_full` may extend past `size`. A load
// then repeats the last element, so that expressions get only valid ones, and a store skips the excess.
#pragma once

#include <clx/config.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// For packets that are accessed one element at a time.
inline constexpr std::string_view plain_access_code = R"CL(
#define $_is_aligned true
#define $_is_aligned_at(i) true
)CL";

/// For packets that are accessed in wide chunks of the type $_chunk. A part, or memory borrowed from the host, may not
/// be aligned for those.
inline constexpr std::string_view chunk_access_code = R"CL(
#define $_is_aligned $_is_aligned_at(0)
#define $_is_aligned_at(i) ((size_t)($ + (i)) % sizeof($_chunk) == 0)
#define $_chunks (WIDTH * sizeof($_type) / sizeof($_chunk))
#define $_lanes (sizeof($_chunk) / sizeof($_lane))
// Lanes, since whole chunks would become integers of 128 bits, which Oclgrind lacks.
typedef union { $_lane lanes[$_chunks][$_lanes]; $_type elements[WIDTH]; } clx_$_packet;
typedef union { $_chunk bits; $_lane lanes[$_lanes]; } clx_$_chunk;
)CL";

inline constexpr std::string_view load_code = R"CL(
#define $_load_packet(first, is_full, x) clx_$_load_packet(first, is_full, x, ARGUMENTS)
INLINE void clx_$_load_packet(ulong first, bool is_full, $_type* x, PARAMETERS) {
#ifdef $_chunk
    if (is_full) {
        clx_$_packet packet;
        UNROLL(c, $_chunks) {
            const clx_$_chunk chunk = {((global const $_chunk*)($ + first))[c]};
            UNROLL(l, $_lanes) packet.lanes[c][l] = chunk.lanes[l];
        }
        UNROLL(k, WIDTH) x[k] = packet.elements[k];
        return;
    }
#endif
    const uint count = VALID_COUNT(first, is_full);
    // The second condition uses far fewer registers, but another group may be writing the last element.
    if ($_may_be_output ? count < WIDTH : !is_full) {
        const $_type last = $_load(size - 1);
        UNROLL(k, WIDTH) x[k] = last;
    }
    UNROLL(k, WIDTH) if (k < count) x[k] = $_load(first + k);
}
)CL";

inline constexpr std::string_view store_code = R"CL(
#define $_store(i, x) ($[i] = (x))
#define $_store_packet(first, is_full, x) clx_$_store_packet(first, is_full, x, ARGUMENTS)
INLINE void clx_$_store_packet(ulong first, bool is_full, const $_type* x, PARAMETERS) {
#ifdef $_chunk
    if (is_full) {
        clx_$_packet packet;
        UNROLL(k, WIDTH) packet.elements[k] = x[k];
        UNROLL(c, $_chunks) {
            clx_$_chunk chunk;
            UNROLL(l, $_lanes) chunk.lanes[l] = packet.lanes[c][l];
            ((global $_chunk*)($ + first))[c] = chunk.bits;
        }
        return;
    }
#endif
    const uint count = VALID_COUNT(first, is_full);
    UNROLL(k, WIDTH) if (k < count) $_store(first + k, x[k]);
}
)CL";

} // namespace detail::algorithm
CLX_DETAIL_END
