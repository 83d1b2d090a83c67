/// \file
/// Commands that are recorded once and launched many times.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/command_buffer/recording.hpp>
#include <clx/extras/detail/recorder.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/queue.hpp>

#include <concepts>
#include <memory>

CLX_DETAIL_BEGIN

/// A list of commands with their arguments, which is launched as a unit. It is move-only, and empty by default.
class command_buffer {
public:
    /// An empty command buffer.
    command_buffer() noexcept = default;

    /// Calls `commands(target)` with a submission for `target_queue`, and records each command that is passed
    /// `target.forward()` or `target.queue()`. The commands are validated as usual, but not run. Their arguments are
    /// captured, and their memory objects stay alive. A command that blocks, or has events of its own, is an error.
    template <class Commands>
        requires requires(Commands& commands, const queue& target_queue) {
            { commands(submission(target_queue)) } -> std::convertible_to<result<void>>;
        }
    static result<command_buffer> record(const queue& target_queue, Commands&& commands,
                                         source_location location = source_location::current()) {
        return detail::catch_bad_alloc(location, [&]() -> result<command_buffer> {
            detail::recorder recorder;
            CLX_TRY(recorder.open(target_queue, location));
            CLX_TRY(commands(submission(recorder.get_queue(), location)));
            command_buffer recorded;
            recorded.recording_ = std::make_unique<detail::recording>();
            detail::recording& recording = *recorded.recording_;
            CLX_TRY_ASSIGN(recording.steps, recorder.finish());
            CLX_DETAIL_TRY(
                recording.context.retain(detail::handle_access::get_metadata(target_queue).context, location));
            return recorded;
        });
    }

    /// Enqueues the commands on `target`, in recording order, on the buffers' current contents. The queue may be any
    /// queue of the same context.
    result<void> launch(submission target) const {
        if (!*this) return detail::make_empty_handle_error(CL_INVALID_OPERATION, target.where(), "command buffer");
        return recording_->replay(target);
    }

    /// True unless empty. A recording of 0 commands is not empty.
    explicit operator bool() const noexcept { return recording_ != nullptr; }

private:
    std::unique_ptr<detail::recording> recording_;
};

CLX_DETAIL_END
