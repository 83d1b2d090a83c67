/// \file
/// Queues of commands for one device.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/driver/queue_metadata.hpp>
#include <clx/event.hpp>
#include <clx/handle.hpp>
#include <clx/submission.hpp>

#include <concepts>

CLX_DETAIL_BEGIN

/// Runs commands on one device, in order unless created with `CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE`.
/// The last owner of a queue from create() waits for its commands, unless one is behind a user event that has not
/// ended.
class queue : public handle<queue, cl_command_queue, detail::queue_metadata>,
              public queryable<queue, detail::query_kind::queue> {
public:
    /// An empty queue.
    CLX_DETAIL_HOT queue() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(queue, share())

    /// Creates a queue with `properties` on the first device of `target_context`.
    static result<queue> create(const clx::context& target_context, cl_command_queue_properties properties = 0,
                                source_location location = source_location::current());

    /// Creates a queue with `properties` on `target_device`, which must belong to `target_context`
    /// (clCreateCommandQueue).
    static result<queue> create(const clx::context& target_context, const clx::device& target_device,
                                cl_command_queue_properties properties = 0,
                                source_location location = source_location::current());

    /// As above, with `extra_properties`: pairs of a name and a value, such as an extension's priority
    /// (clCreateCommandQueueWithProperties, OpenCL 2.0).
    static result<queue> create(const clx::context& target_context, const clx::device& target_device,
                                cl_command_queue_properties properties, list_view<cl_ulong> extra_properties,
                                source_location location = source_location::current()) {
        queue new_queue;
        CLX_DETAIL_TRY(new_queue.prepare(target_context, target_device, properties, location));
        CLX_DETAIL_TRY(detail::require_feature(detail::get_device_metadata(target_device),
                                               detail::features::property_lists, location));
        detail::array<cl_ulong> property_list;
        if (!detail::make_terminated_list(extra_properties, property_list, 2))
            return detail::make_out_of_memory_error(location);
        property_list[0] = CL_QUEUE_PROPERTIES;
        property_list[1] = properties;
        CLX_DETAIL_CREATE(new_queue.raw_, location, clCreateCommandQueueWithProperties, target_context.get(),
                          target_device.get(), property_list.data());
        new_queue.metadata_.state->attach(new_queue.raw_.get(), true);
        return new_queue;
    }

    /// The queue's device, which is empty if the queue is.
    [[nodiscard]] clx::device device() const noexcept;

    /// Returns a second owner of the queue's context.
    [[nodiscard]] result<clx::context> context(source_location location = source_location::current()) const;

    /// Sends the enqueued commands to the device, without waiting for them (clFlush).
    result<void> flush(source_location location = source_location::current()) const;

    /// Blocks until every enqueued command has ended (clFinish). It is an error, once, if a command failed because of
    /// an event that it waited for, unless the program has seen that through the command's own event.
    result<void> finish(source_location location = source_location::current()) const;

    /// Transfers the reference to the caller, and leaves this empty. The queue's other owners then no longer wait for
    /// its commands when they are destroyed.
    [[nodiscard]] cl_command_queue detach() noexcept {
        if (metadata_.state) metadata_.state->dependencies->is_detached.exchange(1);
        return handle::detach();
    }

    /// Passed to a command in place of the queue, makes it wait for `first` and `more_events`. Each is a clx::event, or
    /// a `cl_event` that is borrowed until the command's call returns. Empty and null ones are skipped.
    template <detail::event_argument... Events>
    [[nodiscard]] CLX_DETAIL_HOT submission after(detail::located_event<const event&> first,
                                                  const Events&... more_events) const noexcept {
        return {*this, first.location, nullptr, first.value, more_events...};
    }
    /// As above, where `first` is a `cl_event`.
    template <detail::event_argument... Events>
    [[nodiscard]] submission after(detail::located_event<cl_event> first, const Events&... more_events) const noexcept {
        return {*this, first.location, nullptr, first.value, more_events...};
    }
    /// As above, for the range `events`.
    template <event_range Range>
    [[nodiscard]] submission after(const Range& events,
                                   source_location location = source_location::current()) const noexcept {
        return submission(*this, location).after(events);
    }
    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    template <class First, class... Others>
        requires detail::invalid_wait_list<First, Others...>
    submission after(const First&, const Others&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_INVALID_WAIT_LIST);
    CLX_DETAIL_END_DELETED
    /// \endcond
    /// Passed to a command in place of the queue, replaces `completion` by the command's event once it is enqueued.
    [[nodiscard]] submission signal(event& completion,
                                    source_location location = source_location::current()) const noexcept {
        return {*this, location, &completion};
    }

private:
    detail::status prepare(const clx::context& target_context, const clx::device& target_device,
                           cl_command_queue_properties properties, source_location location) noexcept;
};

inline cl_command_queue submission::get_raw_queue() const noexcept {
    return queue_->get();
}

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/driver/queue.ipp>
#endif
