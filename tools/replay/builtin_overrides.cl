// Corrected definitions of the built-in functions that Oclgrind computes incorrectly. tests/builtins tests them.
// This text goes after opencl-c.h, and before the program and its macros, including those of -D options.
//
// Oclgrind uses its own implementation only for an overload that has no body, so each override is the body of an
// overload that opencl-c.h declares. The file leaves no macro and declares no name, and therefore cannot conflict with
// an identifier of the program.
//
// To save build time, select_overrides omits a section unless the program contains a substring from its BEGIN line.
// An override must therefore not depend on another section, nor call the overload that it replaces.

// A GNU `extern inline` definition emits no symbol, and the program may redefine it. With `nodebug`, the inlined
// instructions have the source location of the call. OpenCL C 1.1 has no `extern`.
#if __OPENCL_C_VERSION__ >= 120
#define CLX_OVERRIDE extern inline __attribute__((overloadable, gnu_inline, always_inline, nodebug))
#else
#define CLX_OVERRIDE __attribute__((overloadable, weak, always_inline, nodebug))
#endif

// Each expands `M(N, ...)` for every width N. N is empty for a scalar.
#define CLX_FOR_VECTORS(M, ...) \
    M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define CLX_FOR_WIDTHS(M, ...) M(, __VA_ARGS__) CLX_FOR_VECTORS(M, __VA_ARGS__)

// Each expands `FOR(M, TYPE)` or `FOR(M, TYPE, ...)` for every scalar type of its category.
#define CLX_FOR_INTEGERS(FOR, M, ...) \
    FOR(M, char, ##__VA_ARGS__) FOR(M, uchar, ##__VA_ARGS__) \
    FOR(M, short, ##__VA_ARGS__) FOR(M, ushort, ##__VA_ARGS__) \
    FOR(M, int, ##__VA_ARGS__) FOR(M, uint, ##__VA_ARGS__) \
    FOR(M, long, ##__VA_ARGS__) FOR(M, ulong, ##__VA_ARGS__)
#define CLX_FOR_FLOATS(FOR, M, ...) FOR(M, float, ##__VA_ARGS__) FOR(M, double, ##__VA_ARGS__)

// Expands `M(N, F, SPACE)` for every width, floating-point type and address space of a pointer parameter.
#ifdef __opencl_c_generic_address_space
#define CLX_FOR_POINTERS(M) CLX_FOR_FLOATS(CLX_FOR_WIDTHS, M, __generic)
#else
#define CLX_FOR_POINTERS(M) \
    CLX_FOR_FLOATS(CLX_FOR_WIDTHS, M, __global) CLX_FOR_FLOATS(CLX_FOR_WIDTHS, M, __local) \
    CLX_FOR_FLOATS(CLX_FOR_WIDTHS, M, __private)
#endif

// BEGIN min max clamp
// Oclgrind indexes the scalar operand as if it were a vector.
#define CLX_DEFINE(N, T) \
    CLX_OVERRIDE T##N min(T##N x, T y) { return min(x, (T##N)y); } \
    CLX_OVERRIDE T##N max(T##N x, T y) { return max(x, (T##N)y); } \
    CLX_OVERRIDE T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }
CLX_FOR_INTEGERS(CLX_FOR_VECTORS, CLX_DEFINE)
#undef CLX_DEFINE
// END

// BEGIN ldexp
// Oclgrind indexes the scalar operand as if it were a vector.
#define CLX_DEFINE(N, F) CLX_OVERRIDE F##N ldexp(F##N x, int exponent) { return ldexp(x, (int##N)exponent); }
CLX_FOR_FLOATS(CLX_FOR_VECTORS, CLX_DEFINE)
#undef CLX_DEFINE
// END

// BEGIN add_sat sub_sat mad_sat
// Oclgrind's overflow tests are wrong for `long`.
#define CLX_DEFINE(N, T) \
    CLX_OVERRIDE T##N add_sat(T##N x, T##N y) { \
        const T##N sum = as_##T##N(as_u##T##N(x) + as_u##T##N(y)); \
        return bitselect(sum, (x >> 63) ^ LONG_MAX, ((x ^ sum) & (y ^ sum)) >> 63); \
    } \
    CLX_OVERRIDE T##N sub_sat(T##N x, T##N y) { \
        const T##N difference = as_##T##N(as_u##T##N(x) - as_u##T##N(y)); \
        return bitselect(difference, (x >> 63) ^ LONG_MAX, ((x ^ y) & (x ^ difference)) >> 63); \
    } \
    CLX_OVERRIDE T##N mad_sat(T##N x, T##N y, T##N z) { \
        const T##N product = as_##T##N(as_u##T##N(x) * as_u##T##N(y)); \
        const T##N low = as_##T##N(as_u##T##N(product) + as_u##T##N(z)); \
        const T##N carry_mask = ((product & z) | ((product | z) & ~low)) >> 63; \
        const T##N high = mul_hi(x, y) + (z >> 63) - carry_mask; \
        return high == low >> 63 ? low : (high >> 63) ^ LONG_MAX; \
    }
CLX_FOR_WIDTHS(CLX_DEFINE, long)
#undef CLX_DEFINE
// END

// BEGIN _rtn _rtp
// Oclgrind rounds the magnitude, which exchanges the two modes for negative values.
#define CLX_DEFINE(N, T, F) \
    CLX_OVERRIDE T##N convert_##T##N##_rtn(F##N x) { return convert_##T##N(floor(x)); } \
    CLX_OVERRIDE T##N convert_##T##N##_rtp(F##N x) { return convert_##T##N(ceil(x)); }
CLX_FOR_INTEGERS(CLX_FOR_WIDTHS, CLX_DEFINE, float)
CLX_FOR_INTEGERS(CLX_FOR_WIDTHS, CLX_DEFINE, double)
#undef CLX_DEFINE
// END

// BEGIN _sat
// Oclgrind saturates NaN to the minimum of the type instead of 0, which is correct only for an unsigned type.
#define CLX_DEFINE(N, F, T, MAXIMUM) \
    CLX_OVERRIDE T##N convert_##T##N##_sat(F##N x) { \
        return as_##T##N((u##T##N)(min(convert_u##T##N##_sat(x), (u##T##N)MAXIMUM) - \
                                   min(convert_u##T##N##_sat(-x), (u##T##N)(MAXIMUM + 1UL)))); \
    } \
    CLX_OVERRIDE T##N convert_##T##N##_sat_rtz(F##N x) { return convert_##T##N##_sat(x); } \
    CLX_OVERRIDE T##N convert_##T##N##_sat_rte(F##N x) { return convert_##T##N##_sat(rint(x)); } \
    CLX_OVERRIDE T##N convert_##T##N##_sat_rtn(F##N x) { return convert_##T##N##_sat(floor(x)); } \
    CLX_OVERRIDE T##N convert_##T##N##_sat_rtp(F##N x) { return convert_##T##N##_sat(ceil(x)); }
CLX_FOR_FLOATS(CLX_FOR_WIDTHS, CLX_DEFINE, char, CHAR_MAX)
CLX_FOR_FLOATS(CLX_FOR_WIDTHS, CLX_DEFINE, short, SHRT_MAX)
CLX_FOR_FLOATS(CLX_FOR_WIDTHS, CLX_DEFINE, int, INT_MAX)
CLX_FOR_FLOATS(CLX_FOR_WIDTHS, CLX_DEFINE, long, LONG_MAX)
#undef CLX_DEFINE
// END

// BEGIN convert_float
// Oclgrind rounds a `long` twice, first to `double`. It rounds a `ulong` once.
#define CLX_DEFINE(N, F) \
    CLX_OVERRIDE F##N convert_##F##N(long##N x) { return copysign(convert_##F##N(abs(x)), convert_##F##N##_rtz(x)); } \
    CLX_OVERRIDE F##N convert_##F##N##_rte(long##N x) { return convert_##F##N(x); }
CLX_FOR_WIDTHS(CLX_DEFINE, float)
#undef CLX_DEFINE
// END

// BEGIN select isnormal
// Oclgrind widens `float` operands to `double`, which changes their bits, and makes subnormal values normal.
#define CLX_DEFINE(N, F) \
    CLX_OVERRIDE F##N bitselect(F##N x, F##N y, F##N mask) { \
        return as_##F##N(bitselect(as_int##N(x), as_int##N(y), as_int##N(mask))); \
    } \
    CLX_OVERRIDE F##N select(F##N x, F##N y, int##N mask) { \
        return as_##F##N(select(as_int##N(x), as_int##N(y), mask)); \
    } \
    CLX_OVERRIDE F##N select(F##N x, F##N y, uint##N mask) { return select(x, y, as_int##N(mask)); } \
    CLX_OVERRIDE int##N isnormal(F##N x) { return isfinite(x) & isgreaterequal(fabs(x), (F##N)FLT_MIN); }
CLX_FOR_WIDTHS(CLX_DEFINE, float)
#undef CLX_DEFINE
// END

// BEGIN sign
// Oclgrind returns -0 for +0.
#define CLX_DEFINE(N, F) \
    CLX_OVERRIDE F##N sign(F##N x) { return isnan(x) ? (F##N)0 : x == 0 ? x : copysign((F##N)1, x); }
CLX_FOR_FLOATS(CLX_FOR_WIDTHS, CLX_DEFINE)
#undef CLX_DEFINE
// END

// BEGIN sinpi cospi tanpi
// Oclgrind multiplies by pi before the range reduction: sinpi(1) is not 0, and large arguments lose all precision.
// acos(-1) is pi in the precision of F, even in OpenCL C 1.1, where M_PI may be a `float`.
#define CLX_DEFINE(N, F) \
    CLX_OVERRIDE F##N sinpi(F##N x) { \
        const F##N distance_to_integer = fabs(remainder(x, (F##N)1)); \
        const F##N magnitude = sin(acos((F)-1) * distance_to_integer); \
        return copysign(magnitude, distance_to_integer == 0 ? x : remainder(x, (F##N)2)); \
    } \
    CLX_OVERRIDE F##N cospi(F##N x) { return sin(acos((F)-1) * ((F)0.5f - fabs(remainder(x, (F##N)2)))); } \
    CLX_OVERRIDE F##N tanpi(F##N x) { return sinpi(x) / cospi(x); }
CLX_FOR_FLOATS(CLX_FOR_WIDTHS, CLX_DEFINE)
#undef CLX_DEFINE
// END

// BEGIN normalize
// Oclgrind returns NaN if the length of a finite vector exceeds DBL_MAX.
#define CLX_DEFINE(N, F) \
    CLX_OVERRIDE F##N normalize(F##N x) { \
        const F##N finite = any(isinf(x)) ? (isinf(x) ? copysign((F##N)1, x) : 0 * x) : x; \
        const F norm = length(finite); \
        const F##N scaled = finite * (F)(isinf(norm) ? 0.25f : norm < 1 ? 0x1p100f : 1.0f); \
        return norm == 0 ? x : scaled / length(scaled); \
    }
CLX_DEFINE(2, double) CLX_DEFINE(3, double) CLX_DEFINE(4, double)
#undef CLX_DEFINE
// END

// BEGIN fract
// Oclgrind's result is wrong for infinities and -0.
#define CLX_DEFINE(N, F, SPACE) \
    CLX_OVERRIDE F##N fract(F##N x, SPACE F##N* integral) { \
        *integral = floor(x); \
        const F##N fraction = fmin(x - floor(x), nextafter((F##N)1, (F##N)0)); \
        return isnan(x) ? x : isinf(x) || x == 0 ? copysign((F##N)0, x) : fraction; \
    }
CLX_FOR_POINTERS(CLX_DEFINE)
#undef CLX_DEFINE
// END

// BEGIN remquo
// Oclgrind returns 3 bits of the quotient instead of 7.
#define CLX_DEFINE(N, F, SPACE) \
    CLX_OVERRIDE F##N remquo(F##N x, F##N y, SPACE int##N* quotient) { \
        const F##N reduced = fmod(x, 128 * y); \
        const F##N ratio = rint(reduced / y - remainder(reduced, y) / y); \
        *quotient = convert_int##N(isnan(ratio) ? (F##N)0 : ratio) % 128; \
        return remainder(x, y); \
    }
CLX_FOR_POINTERS(CLX_DEFINE)
#undef CLX_DEFINE
// END

// BEGIN lgamma_r
// Oclgrind returns a positive sign if the gamma function underflows to -0.
#define CLX_DEFINE(N, F, SPACE) \
    CLX_OVERRIDE F##N lgamma_r(F##N x, SPACE int##N* gamma_sign) { \
        *gamma_sign = convert_int##N(x < 0 && fmod(floor(x), (F##N)2) != 0 ? (F##N)-1 : (F##N)1); \
        return lgamma(x); \
    }
CLX_FOR_POINTERS(CLX_DEFINE)
#undef CLX_DEFINE
// END

#undef CLX_OVERRIDE
#undef CLX_FOR_VECTORS
#undef CLX_FOR_WIDTHS
#undef CLX_FOR_INTEGERS
#undef CLX_FOR_FLOATS
#undef CLX_FOR_POINTERS
