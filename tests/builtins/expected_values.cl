// Calls each overridden function with an input that Oclgrind miscomputes.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Oclgrind reports the invalid write with its line. OpenCL C 1.1 has no printf.
#define EXPECT(condition) \
    if (!(condition)) *(volatile global char*)0 = 0

// A program may use the name of a built-in for its own overload, macro, member or variable.
#if defined(clamp) || defined(convert_int_rtn) || defined(CLX_OVERRIDE) || defined(CLX_DEFINE)
#error the overrides left a macro
#endif
typedef struct {
    int min;
} bounds;
int clamp(bounds limits) { return limits.min; }
#define remainder(x, y) 7
#if __OPENCL_C_VERSION__ >= 120
__attribute__((overloadable)) char2 max(char2 x, char y) { return 42; }
#endif

void check_program_names(void) {
    const bounds sign = {3};
    EXPECT(clamp(sign) == 3 && remainder(1, 2) == 7);
#if __OPENCL_C_VERSION__ >= 120
    EXPECT(max((char2)1, (char)2).y == 42);
#endif
}

void check_integer_functions(void) {
    EXPECT(all(min((uchar4)(1, 9, 200, 5), (uchar)7) == (uchar4)(1, 7, 7, 5)));
    EXPECT(all(max((long3)(-9, 1, 9), 2L) == (long3)(2, 2, 9)));
    EXPECT(all(clamp((int4)(-1, 32, 5, -7), 1, 31) == (int4)(1, 31, 5, 1)));
    EXPECT(add_sat(LONG_MIN, LONG_MIN) == LONG_MIN);
    EXPECT(sub_sat(0L, LONG_MIN) == LONG_MAX);
    EXPECT(all(mad_sat((long2)(-2, LONG_MAX), (long2)(3, 2), (long2)(1, LONG_MIN)) == (long2)(-5, LONG_MAX - 1)));
}

void check_conversions(void) {
    EXPECT(convert_int_rtn(-0.25f) == -1);
    EXPECT(all(convert_short2_rtp((float2)(-1.5f, 1.5f)) == (short2)(-1, 2)));
    EXPECT(convert_uint_rtp(-0.5f) == 0);
    EXPECT(all(convert_char4_sat_rte((float4)(NAN, -200, 200, -2.5f)) == (char4)(0, -128, 127, -2)));
    EXPECT(convert_long_sat((double)NAN) == 0);
    EXPECT(convert_float(-0x1000001000000001L) == -0x1.000002p60f);
}

void check_math_functions(void) {
    EXPECT(all(ldexp((float4)(1, 2, 3, 4), 3) == (float4)(8, 16, 24, 32)));
    EXPECT(as_int(bitselect(1.0f, 0.0f, as_float(0x00800000))) == 0x3f000000);
    EXPECT(as_int(select(0.0f, as_float(0x7f800001), 1)) == 0x7f800001);
    EXPECT(!isnormal(FLT_MIN / 2));
    EXPECT(as_int(sign(0.0f)) == 0);
    EXPECT(sinpi(1.0f) == 0);
    EXPECT(cospi(0.5f) == 0);
    EXPECT(tanpi(0.5f) == INFINITY);
    EXPECT(fabs(normalize((double4)(0x1.8p1023)).x - 0.5f) < 1e-9f);
}

// Oclgrind has no generic address space, which these functions use in OpenCL C 2.0.
void check_pointer_functions(void) {
#ifndef __opencl_c_generic_address_space
    float integral;
    int integer;
    EXPECT(fract(INFINITY, &integral) == 0 && integral == INFINITY);
    EXPECT(remquo(-201.0f, 2.0f, &integer) == -1 && integer == -100);
    EXPECT(lgamma_r(-200.5f, &integer) < 0 && integer == -1);
#endif
}

kernel void check_overrides(global float* output) {
    check_program_names();
    check_integer_functions();
    check_conversions();
    check_math_functions();
    check_pointer_functions();
    // An override's uninitialized operand is reported at the line of the call.
    float uninitialized;
#line 1000
    *output = convert_int_rtn(uninitialized);
}
