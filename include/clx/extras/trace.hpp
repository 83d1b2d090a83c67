/// \file
/// Collects the times of commands, as a table and as a timeline.
#pragma once

#include <clx/config.hpp>
#include <clx/event.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/file_path.hpp>
#include <clx/queue.hpp>

#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN

/// Collects labelled commands from any number of queues and threads. The queues need `CL_QUEUE_PROFILING_ENABLE`.
class trace {
public:
    /// Records, under `label`, the command of `target_queue` that signalled `command_event`, without waiting for it.
    /// The event may then be reused.
    result<void> record(const queue& target_queue, std::string_view label, const event& command_event,
                        source_location location = source_location::current());

    /// Sets the `name` of the row of `target_queue` in the timeline. The default is "queue 1", "queue 2" and so on.
    result<void> name_queue(const queue& target_queue, std::string_view name,
                            source_location location = source_location::current());

    /// Waits for the recorded commands, and returns a table with a line for each label, in descending order of total
    /// time.
    [[nodiscard]] result<std::string> summary(source_location location = source_location::current()) const;

    /// Waits for the recorded commands, and writes them to `path` in Chrome's trace format, which Perfetto opens. Each
    /// device has its own clock, so its timeline starts at its first command.
    result<void> save(const file_path& path, source_location location = source_location::current()) const;

private:
    struct track {
        clx::queue queue;
        std::string name;
    };
    struct command {
        std::string label;
        std::size_t track;
        event command_event;
    };
    struct slice;

    /// The queue is retained, so that no later one can reuse its address.
    result<std::size_t> get_track_index(const queue& target_queue, source_location location);

    /// Waits without the lock, since a command may depend on a thread that is about to record.
    result<std::vector<slice>> measure_slices(source_location location) const;

    result<void> append_timeline(const std::vector<slice>& slices, detail::string_builder& json,
                                 source_location location) const;

    mutable std::mutex mutex_;
    std::vector<track> tracks_;
    std::vector<command> commands_;
};

CLX_DETAIL_END

#if CLX_DETAIL_INLINE_EXTRAS || defined(CLX_IMPLEMENTATION)
#include <clx/extras/detail/trace/trace.ipp>
#endif
