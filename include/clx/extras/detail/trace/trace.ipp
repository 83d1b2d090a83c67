// Defines <clx/extras/trace.hpp>.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/extras/detail/json.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/extras/detail/time_summary.hpp>
#include <clx/extras/detail/timeline.hpp>
#include <clx/extras/trace.hpp> // NOLINT(misc-header-include-cycle): for src/extras.cpp

#include <algorithm>
#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN

struct trace::slice : command {
    cl_ulong start = 0;
    cl_ulong duration = 0;
};

CLX_DETAIL_EXTRA_ENTRY result<void> trace::record(const queue& target_queue, std::string_view label,
                                                  const event& command_event, source_location location) {
    return detail::catch_bad_alloc(location, [&]() -> result<void> {
        // The event also refers to its queue, but on some drivers that handle is invalid once its owner releases
        // it.
        CLX_TRY_ASSIGN(const cl_command_queue event_queue, command_event.info<CL_EVENT_COMMAND_QUEUE>(location));
        if (target_queue && event_queue != target_queue.get())
            return error(CL_INVALID_EVENT, "the event is a user event, or was signalled on another queue", location);
        CLX_TRY_ASSIGN(event shared_event, command_event.share(location));
        const std::scoped_lock lock(mutex_);
        CLX_TRY_ASSIGN(const std::size_t index, get_track_index(target_queue, location));
        commands_.push_back({std::string(label), index, std::move(shared_event)});
        return {};
    });
}

CLX_DETAIL_EXTRA_ENTRY result<void> trace::name_queue(const queue& target_queue, std::string_view name,
                                                      source_location location) {
    return detail::catch_bad_alloc(location, [&]() -> result<void> {
        const std::scoped_lock lock(mutex_);
        CLX_TRY_ASSIGN(const std::size_t index, get_track_index(target_queue, location));
        tracks_[index].name = name;
        return {};
    });
}

CLX_DETAIL_EXTRA_ENTRY result<std::string> trace::summary(source_location location) const {
    return detail::catch_bad_alloc(location, [&]() -> result<std::string> {
        CLX_TRY_ASSIGN(const std::vector<slice> slices, measure_slices(location));
        detail::time_summary totals;
        for (const slice& current_slice : slices) totals.add(current_slice.label, current_slice.duration);
        detail::string_builder table;
        totals.print(table);
        if (table.failed()) return detail::make_out_of_memory_error(location);
        return std::string(table.view());
    });
}

CLX_DETAIL_EXTRA_ENTRY result<void> trace::save(const file_path& path, source_location location) const {
    return detail::catch_bad_alloc(location, [&]() -> result<void> {
        CLX_TRY_ASSIGN(std::vector<slice> slices, measure_slices(location));
        std::sort(slices.begin(), slices.end(), [](const slice& a, const slice& b) {
            return std::pair(a.start, a.duration) < std::pair(b.start, b.duration);
        });
        detail::string_builder json;
        json.append(detail::timeline_start);
        CLX_TRY(append_timeline(slices, json, location));
        json.append(detail::timeline_end);
        if (json.failed()) return detail::make_out_of_memory_error(location);
        return detail::write_file(path, json.view(), location);
    });
}

CLX_DETAIL_EXTRA_ENTRY result<std::size_t> trace::get_track_index(const queue& target_queue, source_location location) {
    for (std::size_t i = 0; i < tracks_.size(); ++i)
        if (tracks_[i].queue.get() == target_queue.get()) return i;
    CLX_TRY_ASSIGN(queue shared_queue, target_queue.share(location));
    CLX_TRY_ASSIGN(const cl_command_queue_properties properties, shared_queue.info<CL_QUEUE_PROPERTIES>(location));
    if ((properties & CL_QUEUE_PROFILING_ENABLE) == 0)
        return error(CL_PROFILING_INFO_NOT_AVAILABLE, detail::profiling_required_message, location);
    tracks_.push_back({std::move(shared_queue), "queue " + std::to_string(tracks_.size() + 1)});
    return tracks_.size() - 1;
}

CLX_DETAIL_EXTRA_ENTRY result<std::vector<trace::slice>> trace::measure_slices(source_location location) const {
    std::vector<slice> slices;
    {
        const std::scoped_lock lock(mutex_);
        for (const command& recorded : commands_) {
            CLX_TRY_ASSIGN(event command_event, recorded.command_event.share(location));
            slices.push_back({{recorded.label, recorded.track, std::move(command_event)}});
        }
    }
    std::map<std::size_t, cl_ulong> track_ends;
    for (slice& current_slice : slices) {
        const result<cl_ulong> duration = current_slice.command_event.duration_ns(location);
        if (!duration) {
            detail::string_builder explanation;
            detail::append_json_string(current_slice.label, explanation);
            explanation.append(": ");
            explanation.append(duration.error().explanation());
            return error(duration.error().code(), explanation.view(), location);
        }
        current_slice.duration = *duration;
        CLX_TRY_ASSIGN(current_slice.start, current_slice.command_event.start_ns(location));
        // A command without a timestamp from the driver follows the commands that were recorded before it.
        cl_ulong& end = track_ends[current_slice.track];
        if (current_slice.start == 0) current_slice.start = end;
        end = (std::max)(end, current_slice.start + current_slice.duration);
    }
    return slices;
}

CLX_DETAIL_EXTRA_ENTRY result<void>
trace::append_timeline(const std::vector<slice>& slices, detail::string_builder& json, source_location location) const {
    struct process {
        std::size_t id = 0;
        cl_ulong origin = 0;
    };
    std::map<cl_device_id, process> processes;
    detail::timeline timeline;
    const std::scoped_lock lock(mutex_);
    std::vector<detail::timeline_row> rows(tracks_.size());
    for (const slice& current_slice : slices) {
        const device slice_device = tracks_[current_slice.track].queue.device();
        process& device_process = processes[slice_device.get()];
        if (device_process.id == 0) {
            CLX_TRY_ASSIGN(const std::string name, slice_device.info<CL_DEVICE_NAME>(location));
            device_process.id = timeline.add_process(name, json);
        }
        if (device_process.origin == 0) device_process.origin = current_slice.start;
        detail::timeline_row& row = rows[current_slice.track];
        if (row.process == 0) row = {device_process.id, tracks_[current_slice.track].name, {}};
        timeline.add_slice(row, current_slice.label, current_slice.start - device_process.origin,
                           current_slice.duration, {}, json);
    }
    return {};
}

CLX_DETAIL_END
