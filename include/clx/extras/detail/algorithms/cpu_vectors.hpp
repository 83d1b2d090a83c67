// Explicit vectors for the CPU path, where compilers do not vectorize a loop themselves: floating-point sums, extrema
// and prefix sums. For an operand `in` of scalars:
//
//   in_vector(i)           the 16 elements from index `i`, which may be assigned in an output
//   in_open_block(first)   a statement that a computed input needs first, for the BLOCK_SIZE elements from `first`
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/combination.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>

#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns the name of the vector of 16 lanes of the scalar `type`.
inline std::string get_wide_type_name(const data_type& type) {
    return get_numeric_type_name(type.host) + "16";
}

/// Appends the vector accessors of the operand `name`, unless it is absent.
inline void add_vector_access(const algorithm_spec& spec, program_writer& writer, std::string_view name) {
    const operand& scalars = spec[name];
    if (!scalars) return;
    writer.define(std::string(name) + "_wide_type", get_wide_type_name(scalars.type));
    // PoCL splits vload16 and vstore16 of narrow types into their lanes.
    writer.append_for_operand(name, "typedef $_wide_type clx_$_vector __attribute__((aligned(sizeof($_type))));\n");
    // A computed block is stored first, because that loop is vectorized and one that fills lanes is not. Intel's
    // runtime would unroll it instead.
    writer.append_for_operand(name, scalars.is_stored() ? R"CL(
#define $_open_block(first)
#define $_vector(i) (*(global clx_$_vector*)($ + (i)))
)CL"
                                                        : R"CL(
#define $_open_block(first)                                                                                            \
    const ulong $_block_start = first;                                                                                 \
    $_type $_block[BLOCK_SIZE];                                                                                        \
    _Pragma("nounroll") for (ulong k = 0; k < BLOCK_SIZE; ++k) $_block[k] = $_load((first) + k)
#define $_vector(i) (*(const clx_$_vector*)($_block + ((i) - $_block_start)))
)CL");
}

inline constexpr std::string_view vector_sum_code = R"CL(
#ifdef second_type
#define ADDEND(i) ((LANE_SUM)((WRAPPING)TO_S(in_load(i)) * (WRAPPING)TO_S(second_load(i))))
#define ADDENDS(i) (WIDEN(in_vector(i)) * WIDEN(second_vector(i)))
#else
#define ADDEND(i) ((LANE_SUM)TO_S(in_load(i)))
#define ADDENDS(i) WIDEN(in_vector(i))
#endif

// Adds BLOCK_SIZE elements: a run from each of SUM_STREAM_COUNT ranges, which start `stride` apart.
#define RUN_SIZE (BLOCK_SIZE / SUM_STREAM_COUNT)
INLINE S clx_add_runs(ulong first, ulong stride, PARAMETERS) {
    // -0.0 is the identity of floating-point addition.
    WIDE_TYPE sums[2] = {-(WIDE_TYPE)0, -(WIDE_TYPE)0};
#if IS_INPUT_STORED
    _Pragma("nounroll") for (ulong k = 0; k < RUN_SIZE; k += 16)
        UNROLL(s, SUM_STREAM_COUNT) sums[s % 2] += ADDENDS(first + k + s * stride);
#else
    // This is in_open_block, except that it adds the runs first, so that there is less to store.
    union { LANE_SUM lanes[RUN_SIZE]; WIDE_TYPE vectors[RUN_SIZE / 16]; } block;
    _Pragma("nounroll") for (ulong k = 0; k < RUN_SIZE; ++k) {
        LANE_SUM sum = ADDEND(first + k);
        UNROLL(s, SUM_STREAM_COUNT - 1) sum += ADDEND(first + k + (s + 1) * stride);
        block.lanes[k] = sum;
    }
    UNROLL(v, RUN_SIZE / 16) sums[v % 2] += block.vectors[v];
#endif
    WIDE_TYPE total = sums[0] + sums[1];
    total.lo += total.hi;
    total.s0123 += total.s4567;
    return (S)((total.s0 + total.s2) + (total.s1 + total.s3));
}

#define FOLD_BLOCKS(first, last) clx_add_blocks(first, last, ARGUMENTS)
INLINE S clx_add_blocks(ulong first, ulong last, PARAMETERS) {
    const ulong stride = (last - first) / SUM_STREAM_COUNT;
    S total = (S)-(S)0;
    for (ulong i = first; i < first + stride; i += RUN_SIZE)
        total = OPERATION(total, clx_add_runs(i, stride, ARGUMENTS));
    return total;
}
)CL";

/// Returns whether `writer` has the CPU path, and `spec` adds scalars.
inline bool has_vector_sum(const algorithm_spec& spec, const program_writer& writer) noexcept {
    return writer.get_path() == path::cpu && !spec.has_function("OPERATION") && spec["in"].type.is_scalar();
}

/// Defines FOLD_BLOCKS for a sum in the scalar `sum_type`, after define_combination.
inline void add_vector_sum(const algorithm_spec& spec, program_writer& writer, const data_type& sum_type) {
    const data_type in = spec["in"].type;
    const bool fits_int =
        !spec["second"] && in.size() <= 2 && !in.is_floating() && sum_type.size() == 8 && !sum_type.is_floating();
    const data_type addend_type = fits_int ? type_of<cl_int> : sum_type;
    const data_type lane_type = fits_int || sum_type.is_floating() ? addend_type : get_bits_type(sum_type);
    const std::string wide_type_name = get_wide_type_name(lane_type);
    add_vector_access(spec, writer, "in");
    add_vector_access(spec, writer, "second");
    writer.define("IS_INPUT_STORED",
                  std::size_t{spec["in"].is_stored() && (!spec["second"] || spec["second"].is_stored())});
    writer.define("SUM_STREAM_COUNT", cpu_stream_count);
    writer.define("LANE_SUM", lane_type);
    writer.define("WIDE_TYPE", wide_type_name);
    writer.define("WIDEN(x)", "as_" + wide_type_name + "(convert_" + get_wide_type_name(addend_type) + "(x))");
    writer.append(vector_sum_code);
}

/// The lanes are scanned in four steps, each of which adds the lanes at twice the distance.
inline constexpr std::string_view vector_scan_code = R"CL(
#define SCAN_FULL_BLOCK(first, carry) clx_scan_vectors(first, carry, ARGUMENTS)
INLINE S clx_scan_vectors(ulong first, S carry, PARAMETERS) {
    in_open_block(first);
    const SUMS zero = -(SUMS)0, carries = AS_SUMS((SIGNED_SUMS)carry);
    SUMS block = zero;
    _Pragma("nounroll") for (ulong k = 0; k < BLOCK_SIZE; k += 16) {
        SUMS x = AS_SUMS(TO_SIGNED_SUMS(in_vector(first + k)));
        x += SHIFT_ONE_LANE(x);
        x += (SUMS)(zero.s01, x.s01, x.s2345, x.s6789abcd);
        x += (SUMS)(zero.s0123, x.s0123, x.s456789ab);
        x += (SUMS)(zero.lo, x.lo);
        out_vector(first + k) = TO_OUTPUTS(carries + (block + (EXCLUSIVE ? SHIFT_ONE_LANE(x) : x)));
        block += x.sf;
    }
    return OPERATION(carry, (S)block.s0);
}
)CL";

/// Defines SCAN_FULL_BLOCK of scan_skeleton.hpp for a sum in the scalar `sum_type`, after add_vector_sum and EXCLUSIVE.
inline void add_vector_scan(const algorithm_spec& spec, program_writer& writer, const data_type& sum_type) {
    const std::string signed_sums = get_wide_type_name(sum_type);
    const std::string sums = sum_type.is_floating() ? signed_sums : get_wide_type_name(get_bits_type(sum_type));
    add_vector_access(spec, writer, "out");
    writer.define("SUMS", sums);
    writer.define("AS_SUMS", "as_" + sums);
    writer.define("SIGNED_SUMS", signed_sums);
    writer.define("TO_SIGNED_SUMS", "convert_" + signed_sums);
    writer.define("TO_OUTPUTS(x)", "convert_" + get_wide_type_name(spec["out"].type) + "(as_" + signed_sums + "(x))");
    writer.define("SHIFT_ONE_LANE(x)", "((SUMS)(zero.s0, x.s0, x.s12, x.s3456, x.s789abcde))");
    writer.append(vector_scan_code);
}

} // namespace detail::algorithm
CLX_DETAIL_END
