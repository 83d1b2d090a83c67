/// \file
/// The version, the build settings and the OpenCL header.
#pragma once

/// Major version of clx. The version is defined only by these three macros.
#define CLX_VERSION_MAJOR 1
/// Minor version of clx.
#define CLX_VERSION_MINOR 3
/// Patch version of clx.
#define CLX_VERSION_PATCH 0

#if (defined(_MSVC_LANG) && _MSVC_LANG < 202002L) || (!defined(_MSVC_LANG) && __cplusplus < 202002L)
#error "clx needs C++20: compile with -std=c++20 or /std:c++20"
#endif

// Apple's Clang has version numbers of its own. A fatal diagnostic suppresses the errors that would follow.
#if defined(__clang__) && !defined(__apple_build_version__) && __clang_major__ < 22
#pragma clang diagnostic fatal "-W#warnings"
#warning "clx needs Clang 22 or later"
#elif defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
#error "clx needs GCC 13 or later"
#endif

// This precedes the C library's headers, which the OpenCL header includes. Otherwise a later `import std;` conflicts
// with their declarations.
#include <version>

#ifndef CL_TARGET_OPENCL_VERSION
#ifdef CL_HPP_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#else
/// The newest OpenCL version that clx may call: 300, unless this or `CL_HPP_TARGET_OPENCL_VERSION` is already set.
#define CL_TARGET_OPENCL_VERSION 300
#endif
#endif

#if CL_TARGET_OPENCL_VERSION < 120
#error "clx needs OpenCL 1.2 or later: set CL_TARGET_OPENCL_VERSION to 120 or more, or leave it unset"
#endif

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

// The version that the headers declare, which is below the target if they are older than it (Apple's stop at 1.2).
#if defined(CL_VERSION_3_1)
#define CLX_DETAIL_TARGET 310
#elif defined(CL_VERSION_3_0)
#define CLX_DETAIL_TARGET 300
#elif defined(CL_VERSION_2_2)
#define CLX_DETAIL_TARGET 220
#elif defined(CL_VERSION_2_1)
#define CLX_DETAIL_TARGET 210
#elif defined(CL_VERSION_2_0)
#define CLX_DETAIL_TARGET 200
#else
#define CLX_DETAIL_TARGET 120
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define CLX_DETAIL_EXCEPTIONS 1
#else
#define CLX_DETAIL_EXCEPTIONS 0
#endif

#ifdef CLX_RUNTIME_LOADING
#define CLX_DETAIL_DYNAMIC 1
#else
#define CLX_DETAIL_DYNAMIC 0
#endif

#if defined(CLX_IMPLEMENTATION) && !defined(CLX_SEPARATE_COMPILATION)
/// Omits clx's definitions. One file of the program compiles them, by defining `CLX_IMPLEMENTATION`.
#define CLX_SEPARATE_COMPILATION
#endif

#ifdef CLX_SEPARATE_COMPILATION
#define CLX_DETAIL_LINKAGE compiled
#else
#define CLX_DETAIL_LINKAGE inlined
#endif

#define CLX_DETAIL_JOIN_(a, b) a##b
#define CLX_DETAIL_JOIN(a, b) CLX_DETAIL_JOIN_(a, b)
#define CLX_DETAIL_MODE_(major, minor, linkage, exceptions, dynamic, target)                                           \
    v##major##_##minor##_##linkage##_e##exceptions##_d##dynamic##_cl##target
#define CLX_DETAIL_MODE(major, minor, linkage, exceptions, dynamic, target)                                            \
    CLX_DETAIL_MODE_(major, minor, linkage, exceptions, dynamic, target)

// The version, and every setting that changes a function's body, is in the namespace's name. Otherwise the linker would
// keep one copy of each inline function, and a translation unit would get the behaviour of another one's settings.
#define CLX_DETAIL_BEGIN                                                                                               \
    namespace clx {                                                                                                    \
    inline namespace CLX_DETAIL_MODE(CLX_VERSION_MAJOR, CLX_VERSION_MINOR, CLX_DETAIL_LINKAGE, CLX_DETAIL_EXCEPTIONS,  \
                                     CLX_DETAIL_DYNAMIC, CLX_DETAIL_TARGET) {
#define CLX_DETAIL_END                                                                                                 \
    }                                                                                                                  \
    }

// HOT marks the launch fast path, and accessors too small to be a function. Forcing that in an unoptimised build would
// add half to its compile time.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define CLX_DETAIL_HOT __attribute__((always_inline))
#else
#define CLX_DETAIL_HOT
#endif

// NOINLINE marks the other code that runs for each command, and COLD marks set-up and failure. In a header-only build
// GCC gives the first only its cheaper optimisations and the second none, which halves what clx adds to a user's build.
// COLD is not the attribute `cold`, which would have the caller's own code after it optimised for size.
#if !defined(__GNUC__) && defined(_MSC_VER)
#define CLX_DETAIL_NOINLINE __declspec(noinline)
#define CLX_DETAIL_COLD __declspec(noinline)
#elif !defined(__GNUC__)
#define CLX_DETAIL_NOINLINE
#define CLX_DETAIL_COLD
#elif defined(CLX_SEPARATE_COMPILATION) || !defined(__OPTIMIZE__)
#define CLX_DETAIL_NOINLINE __attribute__((noinline))
#define CLX_DETAIL_COLD __attribute__((noinline))
#elif defined(__clang__)
#define CLX_DETAIL_NOINLINE __attribute__((noinline))
#define CLX_DETAIL_COLD __attribute__((noinline, minsize))
#else
#define CLX_DETAIL_NOINLINE __attribute__((noinline, optimize("O1")))
#define CLX_DETAIL_COLD __attribute__((noinline, optimize("O0")))
#endif

// ENTRY and COLD_ENTRY mark the definition, in an .ipp file, of a function that a header declares. Compiled, it is
// weak, because two CMake targets that each link clx::compiled can end up in one program.
#ifndef CLX_SEPARATE_COMPILATION
#define CLX_DETAIL_ENTRY CLX_DETAIL_NOINLINE inline
#define CLX_DETAIL_COLD_ENTRY CLX_DETAIL_COLD inline
#elif defined(__GNUC__) && !defined(_WIN32)
#define CLX_DETAIL_ENTRY __attribute__((weak))
#define CLX_DETAIL_COLD_ENTRY __attribute__((weak))
#else
#define CLX_DETAIL_ENTRY
#define CLX_DETAIL_COLD_ENTRY
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define CLX_DETAIL_PRINTF(position) __attribute__((format(gnu_printf, position, (position) + 1)))
#elif defined(__clang__)
#define CLX_DETAIL_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define CLX_DETAIL_PRINTF(position)
#endif

// [[likely]] reaches only the last of several conditions. With the default probability of 0.9, the product of a dozen
// would make the fast path look rare, and GCC would spill its registers.
#ifdef __GNUC__
#define CLX_DETAIL_LIKELY(...) (__builtin_expect_with_probability(static_cast<long>(__VA_ARGS__), 1, 0.999) != 0)
#else
#define CLX_DETAIL_LIKELY(...) (__VA_ARGS__)
#endif
