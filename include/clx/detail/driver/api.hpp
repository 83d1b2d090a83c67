// Every OpenCL call goes through detail::api. Each name there is the C function itself, a call through the table of
// run-time loading, or, above the build's target version, a stub that fails with errc::missing_function.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/function_table.hpp>
#include <clx/detail/driver/library.hpp>
#include <clx/error.hpp>

#include <cstddef>
#include <type_traits>

#ifdef __GNUC__
#define CLX_DETAIL_BEGIN_DEPRECATED                                                                                    \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define CLX_DETAIL_END_DEPRECATED _Pragma("GCC diagnostic pop")
#else
#define CLX_DETAIL_BEGIN_DEPRECATED _Pragma("warning(push)") _Pragma("warning(disable : 4996)")
#define CLX_DETAIL_END_DEPRECATED _Pragma("warning(pop)")
#endif

// clCreateCommandQueue and clCreateSampler are deprecated, but only they are supported on every driver. Apple
// deprecates all.
CLX_DETAIL_BEGIN_DEPRECATED
CLX_DETAIL_BEGIN
namespace detail::api {

using svm_deleter = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);
using context_callback = void(CL_CALLBACK*)(cl_context, void*);

template <class Function>
struct missing_function_stub;

template <class R, class... A>
struct missing_function_stub<R(CL_API_CALL*)(A...)> {
    R operator()(A... arguments) const noexcept {
        if constexpr (std::is_same_v<R, cl_int>) {
            (static_cast<void>(arguments), ...);
            return errc::missing_function;
        } else {
            (set_error_code(arguments), ...);
            return R();
        }
    }
    static void set_error_code(cl_int* code) noexcept { *code = errc::missing_function; }
    template <class Other>
    static void set_error_code(const Other& /*argument*/) noexcept {}
};

/// Returns whether the function can be called. It is for functions that have no error code to report their absence.
template <class Function>
bool is_available(Function* /*function*/) noexcept {
    return true;
}
template <class Function>
bool is_available(missing_function_stub<Function> /*function*/) noexcept {
    return false;
}

#define CLX_DETAIL_STUB(name, return_type, parameters)                                                                 \
    inline constexpr missing_function_stub<return_type(CL_API_CALL*) parameters> name{};

#ifdef CLX_RUNTIME_LOADING
#define CLX_DETAIL_BY_NAME(name, ...) name,
enum class slot : unsigned char {
    CLX_DETAIL_API_120(CLX_DETAIL_BY_NAME) CLX_DETAIL_API_NEWER(CLX_DETAIL_BY_NAME) count
};
#undef CLX_DETAIL_BY_NAME

struct loaded_library {
    any_function functions[static_cast<std::size_t>(slot::count)];
};

CLX_DETAIL_COLD inline loaded_library load_library() noexcept {
#define CLX_DETAIL_BY_NAME(name, ...) #name,
    static constexpr const char* names[] = {CLX_DETAIL_API_120(CLX_DETAIL_BY_NAME)
                                                CLX_DETAIL_API_NEWER(CLX_DETAIL_BY_NAME)};
#undef CLX_DETAIL_BY_NAME
    loaded_library table{};
    for (std::size_t i = 0; i < static_cast<std::size_t>(slot::count); ++i) {
        if (clx_detail_interceptor_lookup != nullptr) table.functions[i] = clx_detail_interceptor_lookup(names[i]);
        if (table.functions[i] == nullptr) table.functions[i] = find_library_function(names[i]);
    }
    return table;
}

/// Returns the address of `function` in the OpenCL library, or null.
inline any_function get_loaded_function(slot function) noexcept {
    static const loaded_library library = load_library();
    return library.functions[static_cast<std::size_t>(function)];
}

template <slot Slot, class Function>
struct dynamic;

template <slot Slot, class R, class... A>
struct dynamic<Slot, R(CL_API_CALL*)(A...)> {
    R operator()(A... arguments) const noexcept {
        using function = R(CL_API_CALL*)(A...);
        if (const any_function address = get_loaded_function(Slot))
            return reinterpret_cast<function>(address)(arguments...);
        return missing_function_stub<function>()(arguments...);
    }
};

template <slot Slot, class Function>
bool is_available(dynamic<Slot, Function> /*function*/) noexcept {
    return get_loaded_function(Slot) != nullptr;
}

#define CLX_DETAIL_BY_NAME(name, ...) inline constexpr dynamic<slot::name, decltype(&::name)> name{};
#else
// With constexpr, GCC reports -Winvalid-constexpr for a lambda that calls a function which the layer has defined.
#define CLX_DETAIL_BY_NAME(name, ...) inline const auto name = &::name;
#endif

CLX_DETAIL_API_120(CLX_DETAIL_BY_NAME)
#if CLX_DETAIL_TARGET >= 200
CLX_DETAIL_API_200(CLX_DETAIL_BY_NAME)
#else
CLX_DETAIL_API_200(CLX_DETAIL_STUB)
#endif
#if CLX_DETAIL_TARGET >= 210
CLX_DETAIL_API_210(CLX_DETAIL_BY_NAME)
#else
CLX_DETAIL_API_210(CLX_DETAIL_STUB)
#endif
#if CLX_DETAIL_TARGET >= 220
CLX_DETAIL_API_220(CLX_DETAIL_BY_NAME)
#else
CLX_DETAIL_API_220(CLX_DETAIL_STUB)
#endif
#if CLX_DETAIL_TARGET >= 300
CLX_DETAIL_API_300(CLX_DETAIL_BY_NAME)
#else
CLX_DETAIL_API_300(CLX_DETAIL_STUB)
#endif
#if CLX_DETAIL_TARGET >= 310
CLX_DETAIL_API_310(CLX_DETAIL_BY_NAME)
#else
CLX_DETAIL_API_310(CLX_DETAIL_STUB)
#endif

#undef CLX_DETAIL_STUB
#undef CLX_DETAIL_BY_NAME

} // namespace detail::api
CLX_DETAIL_END
CLX_DETAIL_END_DEPRECATED
