// Binds an interceptor to the next function in the chain, as a plain C function.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/session.hpp>

#include <atomic>
#include <cstddef>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail::layer {

template <class T>
concept function_pointer = std::is_function_v<std::remove_pointer_t<T>>;

/// `Interceptor` is a lambda without captures, which gets the session, the next function and the arguments. Each
/// `Slot` is a separate C function, and so can have its own next function.
template <function_pointer Function, std::default_initializable Interceptor, std::size_t Slot>
struct trampoline;

template <class Result, class... Arguments, std::default_initializable Interceptor, std::size_t Slot>
struct trampoline<Result(CL_API_CALL*)(Arguments...), Interceptor, Slot> {
    using function = Result(CL_API_CALL*)(Arguments...);

    /// Returns a function that intercepts `target`, or null if this slot and all lower ones have other targets.
    static any_function bind(any_function target) noexcept {
        function bound = nullptr;
        if (next.compare_exchange_strong(bound, reinterpret_cast<function>(target)) ||
            bound == reinterpret_cast<function>(target))
            return reinterpret_cast<any_function>(&call);
        if constexpr (Slot != 0)
            return trampoline<function, Interceptor, Slot - 1>::bind(target);
        else
            return nullptr;
    }

private:
    static Result CL_API_CALL call(Arguments... arguments) {
        session* const active_session = current_session;
        if (active_session == nullptr || current_thread.is_inside_layer) return next.load()(arguments...);
        const layer_scope scope;
        return Interceptor()(*active_session, next.load(), arguments...);
    }

    static inline std::atomic<function> next = nullptr;
};

/// Calls `next` as the program would, for a function that may run the program's callbacks.
template <function_pointer Function, object... Arguments>
auto call_outside_layer(Function next, Arguments... arguments) {
    const layer_scope scope(false);
    return next(arguments...);
}

} // namespace detail::layer
CLX_DETAIL_END

/// If `function_name` is `name`, returns the function that has `interceptor` intercept `next`.
#define CLX_DETAIL_BIND_INTERCEPTOR(name, interceptor, slot_count)                                                     \
    if (function_name == #name) {                                                                                      \
        const auto call = [](session& active_session, signatures::name target, auto... arguments) {                    \
            return interceptors::interceptor(active_session, target, arguments...);                                    \
        };                                                                                                             \
        return trampoline<signatures::name, std::remove_const_t<decltype(call)>, (slot_count) - 1>::bind(next);        \
    }
