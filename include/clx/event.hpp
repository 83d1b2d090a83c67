/// \file
/// The completion of a command.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/driver/callback.hpp>
#include <clx/detail/driver/event_callback.hpp>
#include <clx/detail/driver/event_metadata.hpp>
#include <clx/detail/driver/waiting.hpp>
#include <clx/handle.hpp>
#include <clx/info.hpp>

#include <concepts>

CLX_DETAIL_BEGIN

template <std::movable T>
class pending;
class submission;

/// Represents the completion of a command. Get one with `queue.signal(event)`, or with create_user() for a task on the
/// host.
class event : public handle<event, cl_event, detail::event_metadata>,
              public queryable<event, detail::query_kind::event, detail::query_kind::profiling> {
public:
    /// An empty event, ready for `queue.signal`.
    event() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(event, share())

    /// Creates a user event in `target_context`, which the host completes with set_status() (clCreateUserEvent).
    static result<event> create_user(const context& target_context,
                                     source_location location = source_location::current());

    /// Takes ownership of the caller's reference to `raw`. On an error the reference stays the caller's.
    static result<event> adopt(cl_event raw, source_location location = source_location::current());

    /// Returns a second owner of the same event.
    [[nodiscard]] result<event> share(source_location location = source_location::current()) const;

    /// Sets the `status` of a user event: `CL_COMPLETE`, or a negative code that fails the commands that wait for it.
    result<void> set_status(cl_int status, source_location location = source_location::current()) const;

    /// Blocks until the command has ended (clWaitForEvents). It is an error if the command failed, or anything that it
    /// waited for.
    result<void> wait(source_location location = source_location::current()) const;

    /// `CL_QUEUED`, `CL_SUBMITTED`, `CL_RUNNING`, `CL_COMPLETE`, or the negative code of a failed command. It flushes
    /// the queue where needed, so a polling loop terminates.
    [[nodiscard]] result<cl_int> status(source_location location = source_location::current()) const;

    /// Waits for the command, and returns its execution time. The queue needs `CL_QUEUE_PROFILING_ENABLE`, and the
    /// device a timer.
    [[nodiscard]] result<cl_ulong> duration_ns(source_location location = source_location::current()) const;

    /// Waits for the command, and returns its start time on the device's clock. Where clx enqueued it in several parts,
    /// this is the first part's start, while `CL_PROFILING_COMMAND_START` is the last part's. It is 0 for a command
    /// that the driver does not time, as a barrier on NVIDIA.
    [[nodiscard]] result<cl_ulong> start_ns(source_location location = source_location::current()) const;

    /// Registers `function(status)` to be called once the command has ended (clSetEventCallback), on any thread and
    /// possibly immediately. It must not block on OpenCL or release an OpenCL object. An exception from it is dropped.
    template <std::invocable<cl_int> F>
    result<void> on_complete(F function, source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        cl_int event_status = CL_QUEUED;
        CLX_DETAIL_TRY(detail::poll_event(raw_.get(), metadata_.hides_failure, event_status, nullptr, location));
        completion_callback<F> callback{std::move(function), metadata_.dependencies};
        if (detail::event_callback::find_status(raw_.get()) != nullptr) {
            detail::run_callback<completion_callback<F>>(&callback, event_status);
            return {};
        }
        return detail::attach_callback(std::move(callback), "clSetEventCallback", location, [&](void* data) {
            return detail::api::clSetEventCallback(raw_.get(), CL_COMPLETE, &notify_completion<completion_callback<F>>,
                                                   data);
        });
    }

private:
    friend class detail::command;
    friend struct detail::access<submission>;
    template <std::movable>
    friend class pending;

    /// wait() without the check of the dependencies, so that a failure does not count as reported.
    detail::status wait_for_driver(source_location location) const noexcept;

    /// Passes the failure of a dependency to `function`, if the driver reports the command as complete.
    template <std::invocable<cl_int> F>
    struct completion_callback {
        void operator()(cl_int event_status) {
            detail::discard(detail::dependency_resolver().resolve(dependencies, {}));
            const bool has_failed = event_status == CL_COMPLETE && dependencies && dependencies->failure.load() != 0;
            function(has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : event_status);
        }

        F function;
        detail::shared<detail::dependency> dependencies;
    };

    template <class F>
    static void CL_CALLBACK notify_completion(cl_event raw, cl_int status, void* data) {
        const detail::event_callback frame(raw, status);
        detail::run_callback<F>(data, status);
        delete static_cast<F*>(data);
    }

    detail::owned<cl_event> first_;
};

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/driver/event.ipp>
#endif
