// Defines the loader's C functions in this module, where they take precedence over the loader's own.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/dispatch/function_list.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>
#include <clx/extras/detail/layer/dispatch/trampoline.hpp>

#include <cstddef>
#include <tuple>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Returns the function that the C symbol `name` stands for, or null. The file that includes this one defines it.
any_function resolve_symbol(const char* name) noexcept;

template <function_pointer Function>
struct function_traits;

template <class Result, class... Parameters>
struct function_traits<Result(CL_API_CALL*)(Parameters...)> {
    using result = Result;
    template <std::size_t Index>
    using parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;

    static Result call(any_function function, Parameters... arguments) {
        using pointer = Result(CL_API_CALL*)(Parameters...);
        return function != nullptr ? reinterpret_cast<pointer>(function)(arguments...)
                                   : api::missing_function_stub<pointer>()(arguments...);
    }
};

} // namespace detail::layer
CLX_DETAIL_END

// Several files of a program may have the definitions, and a static loader's must win without an error.
#if defined(__GNUC__) && !defined(_WIN32)
#define CLX_DETAIL_SYMBOL __attribute__((weak, visibility("default")))
#elif defined(__GNUC__)
#define CLX_DETAIL_SYMBOL __attribute__((used)) inline
#else
#define CLX_DETAIL_SYMBOL __declspec(dllexport) inline
#endif

#define CLX_DETAIL_EACH_1(item, name) item(name, 0)
#define CLX_DETAIL_EACH_2(item, name) CLX_DETAIL_EACH_1(item, name), item(name, 1)
#define CLX_DETAIL_EACH_3(item, name) CLX_DETAIL_EACH_2(item, name), item(name, 2)
#define CLX_DETAIL_EACH_4(item, name) CLX_DETAIL_EACH_3(item, name), item(name, 3)
#define CLX_DETAIL_EACH_5(item, name) CLX_DETAIL_EACH_4(item, name), item(name, 4)
#define CLX_DETAIL_EACH_6(item, name) CLX_DETAIL_EACH_5(item, name), item(name, 5)
#define CLX_DETAIL_EACH_7(item, name) CLX_DETAIL_EACH_6(item, name), item(name, 6)
#define CLX_DETAIL_EACH_8(item, name) CLX_DETAIL_EACH_7(item, name), item(name, 7)
#define CLX_DETAIL_EACH_9(item, name) CLX_DETAIL_EACH_8(item, name), item(name, 8)
#define CLX_DETAIL_EACH_10(item, name) CLX_DETAIL_EACH_9(item, name), item(name, 9)
#define CLX_DETAIL_EACH_11(item, name) CLX_DETAIL_EACH_10(item, name), item(name, 10)
#define CLX_DETAIL_EACH_12(item, name) CLX_DETAIL_EACH_11(item, name), item(name, 11)
#define CLX_DETAIL_EACH_13(item, name) CLX_DETAIL_EACH_12(item, name), item(name, 12)
#define CLX_DETAIL_EACH_14(item, name) CLX_DETAIL_EACH_13(item, name), item(name, 13)

#define CLX_DETAIL_TRAITS(name) ::clx::detail::layer::function_traits<::clx::detail::layer::signatures::name>
#define CLX_DETAIL_PARAMETER(name, index) CLX_DETAIL_TRAITS(name)::parameter<index> argument_##index
#define CLX_DETAIL_ARGUMENT(name, index) argument_##index
#define CLX_DETAIL_DEFINE(name, count, interceptor)                                                                    \
    CLX_DETAIL_SYMBOL CLX_DETAIL_TRAITS(name)::result                                                                  \
        CL_API_CALL name(CLX_DETAIL_EACH_##count(CLX_DETAIL_PARAMETER, name)) {                                        \
        static const auto function = ::clx::detail::layer::resolve_symbol(#name);                                      \
        return CLX_DETAIL_TRAITS(name)::call(function, CLX_DETAIL_EACH_##count(CLX_DETAIL_ARGUMENT, name));            \
    }

extern "C" {
// NOLINTNEXTLINE(misc-definitions-in-headers, readability-inconsistent-declaration-parameter-name)
CLX_DETAIL_LOADER_FUNCTIONS(CLX_DETAIL_DEFINE)
}

#undef CLX_DETAIL_DEFINE
#undef CLX_DETAIL_ARGUMENT
#undef CLX_DETAIL_PARAMETER
#undef CLX_DETAIL_TRAITS
#undef CLX_DETAIL_SYMBOL
