// sum and dot in the elements' own type. The device adds integers in enough 64-bit limbs that no total can overflow,
// and the host checks that the total fits in the element type.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/scalar_conversion.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/reduce.ipp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// A term is an element, or the exact product of two. A LIMB has a ulong for each lane of the element type, and an A is
/// LIMB_COUNT of them, from the least significant, in two's complement.
inline constexpr std::string_view exact_sum_code = R"CL(
#define SIGN_LIMB(limb) (IS_SIGNED ? (LIMB)0 - ((limb) >> 63) : (LIMB)0)
// Not sum < a, which LLVM may turn into a vector comparison whose lanes Oclgrind reads as 255.
#define CARRY(a, b, sum) ((((a) & (b)) | (((a) | (b)) & ~(sum))) >> 63)
#if LIMB_COUNT == 1
typedef LIMB clx_total;
#define MAKE_TOTAL(low, high) (low)
#define COMBINE(a, b) ((a) + (b))
#elif LIMB_COUNT == 2
#if LANE_COUNT < 16
typedef result_type clx_total;
#define MAKE_TOTAL(low, high) ((clx_total)(low, high))
#else
typedef struct { LIMB lo, hi; } clx_total;
#define MAKE_TOTAL(low, high) ((clx_total){low, high})
#endif
#define COMBINE(a, b) clx_add_totals(a, b)
INLINE clx_total clx_add_totals(clx_total a, clx_total b) {
    const LIMB low = a.lo + b.lo;
    return MAKE_TOTAL(low, a.hi + b.hi + CARRY(a.lo, b.lo, low));
}
#else
typedef ulong4 clx_total;
#define MAKE_TOTAL(low, high) ((clx_total)(low, high, SIGN_LIMB(high), 0))
#define COMBINE(a, b) clx_add_totals(a, b)
INLINE clx_total clx_add_totals(clx_total a, clx_total b) {
    const ulong low = a.s0 + b.s0, middle = a.s1 + b.s1 + CARRY(a.s0, b.s0, low);
    return (clx_total)(low, middle, a.s2 + b.s2 + CARRY(a.s1, b.s1, middle), 0);
}
#endif

#define A clx_total
#define SEED MAKE_TOTAL((LIMB)0, (LIMB)0)
#define IS_COMMUTATIVE 1
#define IS_EXACT 1
#define STORE_RESULT(total) (*(global A*)result = (total))
INLINE A clx_extend(LIMB limb) { return MAKE_TOTAL(limb, SIGN_LIMB(limb)); }

#if TERM_BITS > 64
#define LIFT(pair, is_flagged, i) clx_multiply((pair).s0, (pair).s1)
INLINE A clx_multiply(in_type x, in_type y) {
    const ulong high = mul_hi(x, y);
    return MAKE_TOTAL((ulong)x * (ulong)y, high);
}
#elif defined(second_type)
#define LIFT(pair, is_flagged, i) clx_extend(TO_LIMB((TERM)(pair).s0 * (TERM)(pair).s1))
#else
#define LIFT(x, is_flagged, i) clx_extend(TO_LIMB(x))
#endif
)CL";

/// Widening each term would halve the lanes of a vector instruction. So a chunk keeps two sums of the terms' own width:
/// a wrapping one, and one of their upper halves. Neither the sum of the upper halves nor that of the lower ones can
/// overflow in a chunk, and the wrapping sum gives the second. Reading several streams at once hides more memory
/// latency than the second sum costs.
inline constexpr std::string_view cpu_exact_sum_code = R"CL(
#define HALF_BITS (4 * (int)sizeof(TERM))
#define CHUNK_LENGTH 65536UL
#if defined(second_type) && TERM_BITS == 64
// The order of the terms is irrelevant, and separating the even factors from the odd ones needs no shuffle.
#define WIDEN(x) ((TERMS)(AS_TERMS8(as_ulong8(x) << 32) >> 32, AS_TERMS8(x) >> 32))
#else
#define WIDEN TO_TERMS
#endif
INLINE A clx_add_chunk(ulong first, ulong count, PARAMETERS) {
    const ulong stride = count / STREAM_COUNT;
    UNSIGNED_TERM wrapped = 0;
    TERM upper = 0;
#ifdef LOAD_TERMS
    UNSIGNED_TERMS wrapped_sums = 0;
    TERMS upper_sums = 0;
    for (ulong i = first; i < first + stride; i += 16) UNROLL(stream, STREAM_COUNT) {
        const TERMS terms = LOAD_TERMS(i + stream * stride);
        wrapped_sums += AS_UNSIGNED_TERMS(terms);
        upper_sums += terms >> HALF_BITS;
    }
    UNSIGNED_TERM wrapped_lanes[16];
    TERM upper_lanes[16];
    vstore16(wrapped_sums, 0, wrapped_lanes);
    vstore16(upper_sums, 0, upper_lanes);
    UNROLL(k, 16) wrapped += wrapped_lanes[k], upper += upper_lanes[k];
#else
    // Compilers vectorize this loop better than one that packs computed terms into vectors.
    for (ulong i = first; i < first + stride; ++i) UNROLL(stream, STREAM_COUNT) {
        const TERM term = LOAD_TERM(i + stream * stride);
        wrapped += term;
        upper += term >> HALF_BITS;
    }
#endif
    const UNSIGNED_TERM lower = wrapped - ((UNSIGNED_TERM)upper << HALF_BITS);
#if TERM_BITS <= 16
    return clx_extend((ulong)(TERM)wrapped);
#elif TERM_BITS == 32
    return clx_extend(((ulong)upper << HALF_BITS) + lower);
#else
    return MAKE_TOTAL(wrapped, (ulong)(upper >> HALF_BITS) + (wrapped < lower));
#endif
}

#define FOLD_BLOCKS(first, last) clx_add_blocks(first, last, ARGUMENTS)
INLINE A clx_add_blocks(ulong first, ulong last, PARAMETERS) {
    A total = SEED;
    for (; first < last; first += CHUNK_LENGTH)
        total = COMBINE(total, clx_add_chunk(first, min(last - first, CHUNK_LENGTH), ARGUMENTS));
    return total;
}
)CL";

/// The sizes that the kernels and the host share.
struct exact_sum_layout {
    static constexpr std::size_t max_word_count = 32;
    static constexpr auto max_count_bits = static_cast<std::size_t>(std::bit_width(max_element_count));

    exact_sum_layout(const data_type& element_type, bool has_products, const data_type& index_type) noexcept
        : lane_count(element_type.host.width),
          term_bits(std::size_t{8} * element_type.host.scalar.bytes * (has_products ? 2 : 1)),
          limb_count(divide_up(term_bits + (index_type.size() == 4 ? 32 : max_count_bits), 64)) {}

    /// Returns the type in which the device stores the total.
    [[nodiscard]] data_type get_total_type() const noexcept {
        const std::size_t word_count = lane_count * std::bit_ceil(limb_count);
        return word_count <= 16 ? make_numeric_type('u', 8, word_count) : make_opaque_type(8 * word_count, 16);
    }

    std::size_t lane_count;
    std::size_t term_bits;
    std::size_t limb_count;
};

inline void add_cpu_exact_sum(const algorithm_spec& spec, program_writer& writer, const data_type& term_type) {
    const operand& second = spec["second"];
    const bool is_stored = spec["in"].is_stored() && (!second || second.is_stored());
    writer.define("STREAM_COUNT", is_stored && !second ? cpu_stream_count : cpu_computed_stream_count);
    writer.define("UNSIGNED_TERM", get_bits_type(term_type));
    writer.define("LOAD_TERM(i)", second ? "((TERM)in_load(i) * (TERM)second_load(i))" : "in_load(i)");
    if (is_stored) {
        const std::string terms = get_numeric_type_name(term_type.host) + "16";
        const std::string unsigned_terms = get_numeric_type_name(get_bits_type(term_type).host) + "16";
        writer.define("TERMS", terms);
        writer.define("UNSIGNED_TERMS", unsigned_terms);
        writer.define("AS_UNSIGNED_TERMS", "as_" + unsigned_terms);
        writer.define("TERMS8", get_numeric_type_name(term_type.host) + "8");
        writer.define("AS_TERMS8", "as_" + get_numeric_type_name(term_type.host) + "8");
        writer.define("TO_TERMS", "convert_" + terms);
        add_vector_access(spec, writer, "in");
        add_vector_access(spec, writer, "second");
        writer.define("LOAD_TERMS(i)",
                      second ? "(WIDEN(in_vector(i)) * WIDEN(second_vector(i)))" : "WIDEN(in_vector(i))");
    }
    writer.append(cpu_exact_sum_code);
}

inline void write_exact_sum(const algorithm_spec& spec, program_writer& writer) {
    const data_type element_type = spec["in"].type;
    const bool has_products = static_cast<bool>(spec["second"]);
    const exact_sum_layout layout(element_type, has_products, writer.get_index_type());
    const data_type limb_type = make_numeric_type('u', 8, layout.lane_count);
    const data_type term_type = make_numeric_type(element_type.host.scalar.kind, layout.term_bits <= 32 ? 4 : 8);
    const std::size_t total_bytes = layout.get_total_type().size();
    const bool is_cpu = writer.get_path() == path::cpu;
    writer.configure_tile({is_cpu ? element_type.size() : get_addend_stride(spec["in"]), total_bytes});
    writer.add_operands();
    writer.define("IS_SIGNED", std::size_t{element_type.is_signed()});
    writer.define("LANE_COUNT", layout.lane_count);
    writer.define("LIMB_COUNT", layout.limb_count);
    writer.define("TERM_BITS", layout.term_bits);
    writer.define("LIMB", limb_type);
    writer.define("TERM", term_type);
    writer.define("TO_LIMB(x)", write_conversion("x", element_type, limb_type));
    if (has_products) {
        writer.define("V", get_numeric_type_name({element_type.host.scalar, 2}));
        writer.append(pairs_code);
    }
    writer.append(exact_sum_code);
    if (is_cpu && element_type.is_scalar() && layout.term_bits <= 64) add_cpu_exact_sum(spec, writer, term_type);
    add_reduction(writer, total_bytes);
}

/// One lane of a total.
class exact_total {
public:
    exact_total(std::span<const cl_ulong> words, const exact_sum_layout& layout, std::size_t lane,
                bool is_signed) noexcept
        : low_limb_(words[lane]),
          is_negative_(is_signed && words[((layout.limb_count - 1) * layout.lane_count) + lane] >> 63U != 0) {
        for (std::size_t limb = 1; limb < layout.limb_count; ++limb)
            has_high_bits_ |= words[(limb * layout.lane_count) + lane] != (is_negative_ ? ~cl_ulong{0} : 0);
    }

    [[nodiscard]] bool fits_in(scalar_descriptor type) const noexcept {
        return !has_high_bits_ && integer_value{low_limb_, is_negative_}.fits_in(type);
    }

    /// Returns a phrase for a message, such as "is -5".
    [[nodiscard]] std::string describe() const {
        if (fits_in({'u', 8})) return "is " + std::to_string(low_limb_);
        return fits_in({'i', 8}) ? "is " + std::to_string(static_cast<cl_long>(low_limb_)) : "has over 64 bits";
    }

    /// Writes the total as an integer of `destination.size()` bytes.
    void store(std::span<std::byte> destination) const noexcept {
        const std::span<const std::byte> limb_bytes = std::as_bytes(std::span(&low_limb_, 1));
        const std::size_t offset = is_little_endian ? 0 : 8 - destination.size();
        std::memcpy(destination.data(), limb_bytes.data() + offset, destination.size());
    }

private:
    cl_ulong low_limb_;
    bool is_negative_;
    /// The limbs above the lowest are not just its sign extension.
    bool has_high_bits_ = false;
};

/// Stores the total in `words` to `target`, or returns an error that names the call which can represent it.
inline result<void> narrow_total(std::span<const cl_ulong> words, const exact_sum_layout& layout, const operand& target,
                                 std::string_view call_name, source_location location) {
    const host_type& type = target.type.host;
    const auto get_lane = [&](std::size_t lane) { return exact_total(words, layout, lane, target.type.is_signed()); };
    const auto find_overflow = [&](scalar_descriptor lane_type) {
        std::size_t lane = 0;
        while (lane < layout.lane_count && get_lane(lane).fits_in(lane_type)) ++lane;
        return lane;
    };
    const std::size_t overflow_lane = find_overflow(type.scalar);
    if (overflow_lane == layout.lane_count) {
        for (std::size_t lane = 0; lane < layout.lane_count; ++lane)
            get_lane(lane).store(
                {static_cast<std::byte*>(target.destination) + (lane * type.scalar.bytes), type.scalar.bytes});
        return {};
    }
    scalar_descriptor wider_type{'f', 8};
    for (const scalar_descriptor candidate : {scalar_descriptor{'u', 8}, scalar_descriptor{'i', 8}})
        if (find_overflow(candidate) == layout.lane_count) wider_type = candidate;
    const auto format_call = [&](scalar_descriptor lane_type) {
        return std::string(call_name) + "<cl_" + get_numeric_type_name({lane_type, type.width}) + ">";
    };
    return error(CL_INVALID_VALUE,
                 "the exact total " + (type.width > 1 ? "of lane " + std::to_string(overflow_lane) + " " : "") +
                     get_lane(overflow_lane).describe() + ", which does not fit in '" +
                     get_numeric_type_name({type.scalar}) + "'; write " + format_call(wider_type) +
                     (wider_type.kind == 'f' ? " for a rounded total, or " : " to add in 64 bits, or ") +
                     format_call(type.scalar) + " to wrap around",
                 location);
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> compute_checked_sum(call& current_call, const operand& first,
                                                            const operand& second, const operand& target) {
    if (first.type.is_floating()) return reduce(current_call, first, second, {}, target);
    const exact_sum_layout layout(first.type, static_cast<bool>(second),
                                  current_call.get_tuning().get_index_type(first.size()));
    std::array<cl_ulong, exact_sum_layout::max_word_count> words{};
    algorithm_spec spec("exact_sum", write_exact_sum, &tuning::reduce);
    spec.bind("in", second ? "first input" : "input", first, use::input);
    spec.bind("second", "second input", second, use::input);
    spec.bind_result(make_returned_operand(words).reinterpret_as(layout.get_total_type()));
    CLX_TRY(current_call.check(spec));
    CLX_TRY(run_reduction(current_call, spec, true));
    return narrow_total(words, layout, target, second ? "dot" : "sum", current_call.get_location());
}

} // namespace detail::algorithm
CLX_DETAIL_END
