/// \file
/// The first parameter of every command. Include <clx/queue.hpp> to use it.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/concepts.hpp>
#include <clx/detail/driver/wait_list.hpp>
#include <clx/event.hpp>

#include <concepts>
#include <cstring>
#include <new>

CLX_DETAIL_BEGIN

class queue;

/// A range of clx::event or of `cl_event`. A range of clx::event must hold them, not create them as it is iterated.
template <class Range>
concept event_range = requires(const Range& range) {
    requires(std::convertible_to<decltype(*std::begin(range)), const event&> &&
             !std::same_as<decltype(*std::begin(range)), event>) ||
                std::same_as<std::remove_cvref_t<decltype(*std::begin(range))>, cl_event>;
};

namespace detail {

template <class First, class... Others>
concept invalid_wait_list = !event_range<First> && !(event_argument<First> && ... && event_argument<Others>);

} // namespace detail

/// A command's first parameter: a queue, the events to wait for, the event to signal and the caller's location.
/// A queue converts to one. It only borrows all of these, so it cannot be kept and used later.
class submission {
public:
    /// Submits to `target_queue`, with no event to wait for and none to signal.
    CLX_DETAIL_HOT submission(const clx::queue& target_queue,
                              source_location location = source_location::current()) noexcept
        : queue_(&target_queue), location_(location) {}
    /// Not copyable or movable.
    submission& operator=(const submission&) = delete;
    CLX_DETAIL_HOT ~submission() {
        if (count_ > local_count) ::operator delete(static_cast<void*>(heap_events_));
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    submission(const submission&) =
        CLX_DETAIL_DELETE("clx: a submission cannot be kept; write queue.after(...) in the call");
    template <std::same_as<clx::queue> Queue>
    submission(const result<Queue>&) = CLX_DETAIL_DELETE(CLX_DETAIL_MISSING_VALUE);
    template <class Other>
        requires std::is_integral_v<Other> || std::is_same_v<Other, cl_command_queue> ||
                     detail::opencl_hpp_object<Other>
    submission(const Other&) = CLX_DETAIL_DELETE(
        "clx: a command's first argument is a clx::queue; pass one, from clx::queue::retain() for a raw handle");
    template <class First, class... Others>
        requires detail::invalid_wait_list<First, Others...>
    submission after(const First&, const Others&...) && = CLX_DETAIL_DELETE(CLX_DETAIL_INVALID_WAIT_LIST);
    CLX_DETAIL_END_DELETED
    /// \endcond

    /// Also waits for `first` and `more_events`, each of which is a clx::event or a `cl_event`.
    template <detail::event_argument Event, detail::event_argument... Events>
    [[nodiscard]] CLX_DETAIL_HOT submission after(const Event& first, const Events&... more_events) && noexcept {
        (add<false>(first), ..., add<false>(more_events));
        return forward();
    }
    /// Also waits for the range `events`.
    template <event_range Range>
    [[nodiscard]] submission after(const Range& events) && noexcept {
        for (const auto& dependency_event : events) add<false>(dependency_event);
        return forward();
    }
    /// Replaces `completion` by the command's event once it is enqueued, so `after(e).signal(e)` works in a loop.
    [[nodiscard]] CLX_DETAIL_HOT submission signal(event& completion) && noexcept {
        if (signal_ != nullptr && signal_ != &completion) flags_ |= has_two_signals;
        return {*this, &completion};
    }

    /// For a custom command that takes a submission: its queue.
    [[nodiscard]] CLX_DETAIL_HOT const clx::queue& queue() const noexcept { return *queue_; }
    /// For a custom command: its caller's location.
    [[nodiscard]] CLX_DETAIL_HOT source_location where() const noexcept { return location_; }
    /// For a custom command: the same submission, to pass to the step that ends it. Given to several steps, each one
    /// signals in turn.
    [[nodiscard]] CLX_DETAIL_HOT submission forward() const noexcept { return {*this, signal_}; }
    /// For a custom command: the same without the signal, to pass to an earlier step.
    [[nodiscard]] submission waits_only() const noexcept { return {*this, nullptr}; }

private:
    friend class clx::queue;
    friend class detail::command;
    friend struct detail::access<submission>;
    static constexpr cl_uint local_count = 8;

    template <class... Events>
    CLX_DETAIL_HOT submission(const clx::queue& target_queue, source_location location, event* completion,
                              const Events&... events) noexcept
        : queue_(&target_queue), location_(location), signal_(completion) {
        (add<(sizeof...(Events) <= local_count)>(events), ...);
    }

    CLX_DETAIL_HOT submission(const submission& other, event* completion) noexcept
        : queue_(other.queue_), location_(other.location_), signal_(completion), flags_(other.flags_),
          count_(other.count_) {
        if (count_ <= local_count) {
            for (cl_uint i = 0; i < count_; ++i) local_[i] = other.local_[i];
        } else {
            heap_events_ = copy_to_heap(other.heap_events_, count_);
            if (heap_events_ == nullptr) {
                count_ = 0;
                flags_ |= is_incomplete;
            }
        }
    }

    /// Defined with clx::queue.
    [[nodiscard]] CLX_DETAIL_HOT inline cl_command_queue get_raw_queue() const noexcept;

    /// `Fits` guarantees free capacity in `local_`. Nothing then takes this object's address, so it can stay in
    /// registers.
    template <bool Fits>
    CLX_DETAIL_HOT void add(const event& dependency_event) noexcept {
        if (!CLX_DETAIL_LIKELY(static_cast<bool>(dependency_event))) return;
        const cl_command_queue trusted_queue = detail::handle_access::get_metadata(dependency_event).trusted_queue;
        if (!CLX_DETAIL_LIKELY(trusted_queue == get_raw_queue()))
            flags_ |= trusted_queue == nullptr ? has_foreign_event | has_fallible_event : has_foreign_event;
        append<Fits>(detail::wait_entry(dependency_event));
    }
    template <bool Fits>
    CLX_DETAIL_HOT void add(cl_event raw_event) noexcept {
        if (raw_event == nullptr) return;
        flags_ |= has_foreign_event | has_fallible_event;
        append<Fits>(detail::wait_entry(raw_event));
    }
    template <bool Fits>
    CLX_DETAIL_HOT void append(detail::wait_entry entry) noexcept {
        if (Fits || count_ < local_count)
            local_[count_++] = entry;
        else
            add_to_heap(entry);
    }

    /// Past local_count the list is on the heap, with a capacity of at least the next power of two.
    CLX_DETAIL_NOINLINE static detail::wait_entry* copy_to_heap(const detail::wait_entry* events,
                                                                cl_uint count) noexcept {
        void* const memory = ::operator new(std::size_t{2} * count * sizeof(*events), std::nothrow);
        if (memory != nullptr) std::memcpy(memory, events, count * sizeof(*events));
        return static_cast<detail::wait_entry*>(memory);
    }

    CLX_DETAIL_NOINLINE void add_to_heap(detail::wait_entry entry) noexcept {
        if ((count_ & (count_ - 1)) == 0) {
            detail::wait_entry* const new_list = copy_to_heap(get_waits(), count_);
            if (new_list == nullptr) {
                flags_ |= is_incomplete;
                return;
            }
            if (count_ > local_count) ::operator delete(static_cast<void*>(heap_events_));
            heap_events_ = new_list;
        }
        heap_events_[count_++] = entry;
    }

    [[nodiscard]] CLX_DETAIL_HOT const detail::wait_entry* get_waits() const noexcept {
        if (count_ == 0) return nullptr;
        return count_ > local_count ? heap_events_ : local_;
    }

    static constexpr unsigned has_foreign_event = 1;  // an event is not this queue's own
    static constexpr unsigned has_fallible_event = 2; // an event may fail by itself
    static constexpr unsigned is_incomplete = 4;      // an allocation failed
    static constexpr unsigned has_two_signals = 8;

    const clx::queue* queue_;
    source_location location_;
    event* signal_ = nullptr;
    unsigned flags_ = 0;
    cl_uint count_ = 0;
    // The wait list points to the event objects, so with `after(e).signal(e)` each step that gets forward() waits for
    // the last.
    detail::wait_entry* heap_events_ = nullptr;
    // Left uninitialised, because a launch is measured in single instructions. Only the first count_ elements are set.
    detail::wait_entry local_[local_count];
};

CLX_DETAIL_END
