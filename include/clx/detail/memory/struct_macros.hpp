/// \file
/// CLX_STRUCT and CLX_MEMBER.
#pragma once

#include <cstddef>

// A member of a packed struct may be misaligned. That is harmless here, since only its first byte is read.
#if defined(__GNUC__) || defined(__clang__)
#define CLX_DETAIL_MAY_BE_MISALIGNED __attribute__((no_sanitize("undefined")))
#else
#define CLX_DETAIL_MAY_BE_MISALIGNED
#endif

// CLX_STRUCT redeclares each member's name, which may shadow one of the user's variables.
#if defined(__GNUC__) || defined(__clang__)
#define CLX_DETAIL_ALLOW_SHADOWING _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define CLX_DETAIL_END_SHADOWING _Pragma("GCC diagnostic pop")
#elif defined(_MSC_VER)
#define CLX_DETAIL_ALLOW_SHADOWING __pragma(warning(push)) __pragma(warning(disable : 4459))
#define CLX_DETAIL_END_SHADOWING __pragma(warning(pop))
#else
#define CLX_DETAIL_ALLOW_SHADOWING
#define CLX_DETAIL_END_SHADOWING
#endif

/// Describes member `name` of the host struct `type` for clx::check_layout. The OpenCL C struct must use the same name.
#define CLX_MEMBER(type, name) ::clx::member::of<decltype(type::name)>(#name, offsetof(type, name))

// CLX_STRUCT has no loop over the names, so that MSVC's old preprocessor can expand it.
// - The structured binding rejects a list that is too short, too long or has a name twice.
// - The derived class looks the members up by name, in any order.
// - A name that is not a member resolves to the enumerator, and not to a variable of the user's.
// - extern "C++" allows it in the extern "C" block of a header that C code shares.

/// Describes the struct `type`: `CLX_STRUCT(particle, position, mass)`. Put it after the struct, in the same namespace,
/// and name every member, in any order. Members may be scalars, vectors, enums, arrays and described structs.
/// A kernel then accepts the struct only if the device's has the same members, at the same offsets.
#define CLX_STRUCT(type, ...)                                                                                          \
    static_assert(::clx::detail::derivable_class<type>,                                                                \
                  "clx: CLX_STRUCT needs a struct that is not final; it cannot describe a union");                     \
    CLX_DETAIL_ALLOW_SHADOWING                                                                                         \
    extern "C++" {                                                                                                     \
    [[maybe_unused]] inline const ::clx::detail::struct_description&                                                   \
    clx_detail_describe(::clx::detail::type_tag<type>) noexcept {                                                      \
        using clx_detail_struct = type;                                                                                \
        [[maybe_unused]] const auto clx_detail_count = [](const clx_detail_struct& clx_detail_object) {                \
            [[maybe_unused]] const auto& [__VA_ARGS__] = clx_detail_object; /* clx: name each member once */           \
        };                                                                                                             \
        enum clx_detail_non_member { __VA_ARGS__ };                                                                    \
        struct clx_detail_reader : clx_detail_struct {                                                                 \
            CLX_DETAIL_MAY_BE_MISALIGNED auto clx_detail_sample() {                                                    \
                return ::clx::detail::sample_members<clx_detail_struct, clx_detail_non_member>(__VA_ARGS__);           \
            }                                                                                                          \
        };                                                                                                             \
        static const auto clx_detail_description = ::clx::detail::describe_struct<clx_detail_struct>(                  \
            #type, #__VA_ARGS__, &clx_detail_reader::clx_detail_sample);                                               \
        return clx_detail_description;                                                                                 \
    }                                                                                                                  \
    }                                                                                                                  \
    CLX_DETAIL_END_SHADOWING                                                                                           \
    static_assert(::clx::detail::macro_described_struct<type>,                                                         \
                  "clx: put CLX_STRUCT in the struct's own namespace, before a kernel is given the struct");
