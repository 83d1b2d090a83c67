// Wraps the program's callbacks, so that the layer knows when a thread must not wait for the checker's mutex.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/event_callback.hpp>
#include <clx/extras/detail/layer/dispatch/command_interceptors.hpp>
#include <clx/extras/detail/layer/dispatch/registration.hpp>
#include <clx/extras/detail/layer/dispatch/signatures.hpp>
#include <clx/extras/detail/layer/state/callback_counts.hpp>

#include <concepts>
#include <memory>
#include <new>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer::interceptors {

/// A callback may run inside any of the layer's own calls. It is the program's code, so its calls are intercepted, and
/// the annotation of the interrupted call does not apply to them.
class callback_scope {
public:
    /// `event` is null unless this is an event's callback.
    explicit callback_scope(cl_event event = nullptr, cl_int event_status = CL_COMPLETE) noexcept
        : running_(event, event_status) {
        ++callback_counts::running;
    }
    callback_scope(const callback_scope&) = delete;
    callback_scope& operator=(const callback_scope&) = delete;
    ~callback_scope() {
        --callback_counts::running;
        current_thread.annotation = annotation_;
        current_thread.split_launch = split_launch_;
    }

private:
    event_callback running_;
    layer_scope outside_{false};
    const call_annotation* annotation_ = std::exchange(current_thread.annotation, nullptr);
    command_submission* split_launch_ = std::exchange(current_thread.split_launch, nullptr);
};

template <function_pointer Function>
struct closure {
    Function function;
    void* data;
    /// Of an event's callback. The program may have released the event by then.
    std::shared_ptr<event_entry> event{};
};

/// Returns the code of `register_callback(data)`, whose `data` is a closure that the callback must delete.
template <function_pointer Function, std::invocable<void*> Register>
cl_int register_closure(closure<Function> callback, Register register_callback) {
    auto* const data = new (std::nothrow) closure<Function>(std::move(callback));
    if (data == nullptr) return CL_OUT_OF_HOST_MEMORY;
    const cl_int code = register_callback(data);
    if (code != CL_SUCCESS) delete data;
    return code;
}

using event_function = void(CL_CALLBACK*)(cl_event, cl_int, void*);

inline void CL_CALLBACK run_event_closure(cl_event event, cl_int event_status, void* data) {
    const std::unique_ptr<closure<event_function>> callback(static_cast<closure<event_function>*>(data));
    const callback_scope scope(event, event_status);
    session* const active_session = current_session;
    checker* const active_checker = active_session != nullptr ? active_session->get_checker() : nullptr;
    if (active_checker != nullptr && callback->event && event_status <= CL_COMPLETE)
        active_session->run_guarded([&] { active_checker->post(notifications::event_ended{callback->event}); });
    callback->function(event, event_status, callback->data);
    --callback_counts::pending;
}

inline cl_int set_event_callback(session& active_session, signatures::clSetEventCallback next, cl_event event,
                                 cl_int type, event_function function, void* data) {
    if (function == nullptr) return next(event, type, function, data);
    ++callback_counts::pending;
    // A launch that another thread is running on shadow buffers has not seen that count, so it must end first.
    if (checker* const active_checker = active_session.get_checker()) active_checker->wait_until_idle();
    const cl_int code =
        register_closure(closure<event_function>{function, data, active_session.get_objects().events.find(event)},
                         [&](void* wrapped) { return next(event, type, &run_event_closure, wrapped); });
    if (code != CL_SUCCESS) --callback_counts::pending;
    return code;
}

using memory_function = void(CL_CALLBACK*)(cl_mem, void*);

inline void CL_CALLBACK run_memory_closure(cl_mem memory, void* data) {
    const std::unique_ptr<closure<memory_function>> callback(static_cast<closure<memory_function>*>(data));
    const callback_scope scope;
    callback->function(memory, callback->data);
}

inline cl_int set_destructor_callback(session& /*active_session*/, signatures::clSetMemObjectDestructorCallback next,
                                      cl_mem memory, memory_function function, void* data) {
    if (function == nullptr) return next(memory, function, data);
    return register_closure(closure<memory_function>{function, data},
                            [&](void* wrapped) { return next(memory, &run_memory_closure, wrapped); });
}

inline void CL_CALLBACK run_svm_closure(cl_command_queue queue, cl_uint count, void** pointers, void* data) {
    const std::unique_ptr<closure<api::svm_deleter>> callback(static_cast<closure<api::svm_deleter>*>(data));
    const callback_scope scope;
    callback->function(queue, count, pointers, callback->data);
}

inline cl_int free_shared_memory(session& active_session, signatures::clEnqueueSVMFree next, cl_command_queue queue,
                                 cl_uint count, void** pointers, api::svm_deleter function, void* data,
                                 cl_uint wait_count, const cl_event* waits, cl_event* event) {
    return submit_command(
        active_session, {0, queue, wait_count, waits, event}, [&](cl_bool /*blocking*/, cl_event* out) {
            if (function == nullptr) return next(queue, count, pointers, function, data, wait_count, waits, out);
            return register_closure(closure<api::svm_deleter>{function, data}, [&](void* wrapped) {
                return next(queue, count, pointers, &run_svm_closure, wrapped, wait_count, waits, out);
            });
        });
}

} // namespace detail::layer::interceptors
CLX_DETAIL_END
