// The names that OpenCL C reserves.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/source/lexer.hpp>

#include <string>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns whether `name`, an identifier in C++, is a keyword, a built-in type or a constant's macro in OpenCL C.
inline bool is_reserved_word(const std::string& name) noexcept {
    if (matches_pattern(name.c_str(),
                        "global local constant generic kernel restrict read_only write_only read_write pipe "
                        "half vec_step sampler_t event_t uchar ushort uint ulong MAXFLOAT HALF_MAX HALF_MIN "
                        "HALF_EPSILON CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE "))
        return true;
    for (const char* const constant :
         {"E", "LOG2E", "LOG10E", "LN2", "LN10", "PI", "PI_2", "PI_4", "1_PI", "2_PI", "2_SQRTPI", "SQRT2", "SQRT1_2"})
        for (const char* const suffix : {"", "_F", "_H"})
            if (name == std::string("M_") + constant + suffix) return true;
    for (const scalar_name& entry : scalar_names)
        for (const char* const lanes : {"2", "3", "4", "8", "16"})
            if (name == std::string(entry.name) + lanes) return true;
    return false;
}

/// Returns whether OpenCL C declares a function or a typedef with this name, so that a program cannot declare it again
/// at file scope.
inline bool is_builtin_name(const std::string& name) noexcept {
    return matches_pattern(
        name.c_str(),
        "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erf "
        "erfc "
        "exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma lgamma_r log "
        "log2 "
        "log10 log1p logb mad maxmag minmag modf nan nextafter pow pown powr remainder remquo rint rootn round rsqrt "
        "sin "
        "sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc abs abs_diff add_sat sub_sat mad_sat hadd rhadd clamp clz "
        "ctz "
        "mad_hi mul_hi mad24 mul24 max min rotate upsample popcount bit_reverse bitfield_insert degrees radians mix "
        "step "
        "smoothstep sign cross dot distance length normalize fast_distance fast_length fast_normalize isequal "
        "isnotequal "
        "isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan isnormal isordered isunordered "
        "signbit any all bitselect select shuffle shuffle2 barrier mem_fence read_mem_fence write_mem_fence prefetch "
        "printf vload# vstore# wait_group_events to_global to_local to_private read_pipe write_pipe enqueue_kernel "
        "enqueue_marker retain_event release_event memory_order memory_scope ndrange_t queue_t clk_event_t "
        "reserve_id_t "
        "atomic_flag atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double ");
}

} // namespace detail::algorithm
CLX_DETAIL_END
