// Names that C++ cannot use as they are, and text that must not reach the header as code.
struct operator { int a; };
typedef struct { int a; } twin;
typedef struct { int a; } twin_;

kernel void new(int class, global struct operator* this) {}
kernel void new_(float errno) {}
kernel void linux(int location, int program) {}
kernel void cl_uint(uint n) {}
kernel void twin_type(twin a, twin_ b) {}
kernel void emit(int n) {}
kernel void labelled(int n) __asm__("a\"b;[*/\\\n?\?/");
kernel void labelled(int n) {}

#line 1 "a\"b;[*/ ?\?/"
kernel void unnamed(global struct { int a; }* p) {}
