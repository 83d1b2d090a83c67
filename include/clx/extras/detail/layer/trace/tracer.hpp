// CLX_TRACE: writes every command to a timeline. It never waits for one, and holds only those in flight. Commands that
// have ended are written when the program has waited, when many have accumulated, and ten times a second.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/event_callback.hpp>
#include <clx/detail/driver/event_metadata.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/extras/detail/layer/settings.hpp>
#include <clx/extras/detail/layer/state/command.hpp>
#include <clx/extras/detail/layer/thread_state.hpp>
#include <clx/extras/detail/layer/trace/ticker.hpp>
#include <clx/extras/detail/layer/trace/trace_file.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/extras/detail/time_summary.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class tracer {
    struct device_record {
        std::string name;
        bool has_timer = false;
        driver_quirks quirks{};
        std::size_t process = 0;
        /// The device's clock when the trace began. It may wrap round.
        cl_ulong origin = 0;
        bool has_origin = false;
    };

    struct queue_record {
        std::shared_ptr<device_record> device;
        timeline_row row;
        /// The latest end among its commands so far.
        cl_ulong end = 0;
        /// It is in order, and its driver has driver_quirks::reports_completion_late.
        bool infers_completion = false;
    };

public:
    /// One command, from its call until it is written.
    struct entry {
        std::shared_ptr<queue_record> queue;
        std::string label;
        /// A copy, since the caller's code may be unloaded before this is written.
        std::string call_site;
        std::size_t bytes = 0;
        /// When it was enqueued, by the host's clock. Once it has ended, when it started.
        cl_ulong start = 0;
        cl_ulong duration = 0;
        owned<cl_event> first;
        owned<cl_event> last;
        bool is_timed = true;
        bool is_due = false;
    };

    explicit tracer(const settings& configuration)
        : file_(configuration.trace_path,
                !configuration.run_directory.empty() && configuration.trace_path.find("%p") != std::string::npos),
          prints_path_(configuration.run_directory.empty()) {}

    [[nodiscard]] trace_file& get_file() noexcept { return file_; }

    [[nodiscard]] cl_ulong get_host_time() const noexcept {
        return static_cast<cl_ulong>(std::chrono::nanoseconds(std::chrono::steady_clock::now() - began_).count());
    }

    /// Adds a command that the driver has accepted. `start` is the get_host_time() of its call.
    void add(const intercepted_command& command, cl_ulong start, cl_event first, cl_event last) {
        entry traced;
        traced.label = command.unknown_function != nullptr ? command.unknown_function : get_command_name(command.kind);
        if (command.launch != nullptr)
            traced.label = query_string_or_empty({query_kind::kernel, command.launch->kernel}, CL_KERNEL_FUNCTION_NAME);
        traced.call_site = command.call_site;
        traced.bytes = (std::max)({get_byte_count(command.from), get_byte_count(command.to), command.byte_count});
        traced.queue = get_queue_record(command.queue);
        traced.is_timed = !traced.queue->device->quirks.reports_stale_timestamps || executes_on_device(command);
        traced.start = start;
        traced.last = retain_event(last);
        if (first != last) traced.first = retain_event(first);
        {
            const std::scoped_lock lock(mutex_);
            if (is_finished_) return;
            recent_.push_back(std::move(traced));
            if (++unreleased_ < batch_ || event_callback::is_running()) return;
            unreleased_ = 0;
        }
        if (const std::unique_lock lock(writer_, std::try_to_lock); lock) write_and_release();
    }

    /// The host has waited for a command or a queue.
    void notify_wait() {
        if (event_callback::is_running()) return;
        // Looking at a long backlog after every wait would take quadratic time.
        if (const std::unique_lock lock(writer_, std::try_to_lock); lock && waiting_.size() < min_batch_size)
            write_and_release();
    }

    /// Ends the file, and prints the summary. Later commands are left out.
    void finish() {
        std::unique_ptr<ticker> stopped; // once `writer_` is free
        const std::scoped_lock lock(writer_);
        if (!file_.is_open()) return;
        {
            const std::scoped_lock inner(mutex_);
            stopped = std::move(ticker_);
        }
        write_and_release(true);
        string_builder report;
        if (!file_.close() || has_lost_commands_)
            report.print("CLX_TRACE: cannot write all of '%s'; is the disk or the memory full?\n",
                         file_.path().c_str());
        else if (prints_path_)
            report.print("CLX_TRACE: %zu command%s written to '%s'\n", count_, get_plural_suffix(count_),
                         file_.path().c_str());
        if (untimed_ != 0)
            report.print(
                "%zu have no timestamps: the driver does not time them, they did not complete, or their queue has "
                "no profiling\n",
                untimed_);
        summary_.print(report);
        std::fputs(report.c_str(), stderr);
    }

    /// The ticker runs only while there is a queue, so that a plugin which has released its queues can be unloaded.
    void add_queue(cl_command_queue raw) {
        get_queue_record(raw);
        const std::scoped_lock lock(mutex_);
        if (ticker_ || is_finished_) return;
#if CLX_DETAIL_EXCEPTIONS
        try {
#endif
            ticker_ = std::make_unique<ticker>([this] { tick(); });
#if CLX_DETAIL_EXCEPTIONS
        } catch (const std::system_error& thread_error) {
            std::fprintf(stderr,
                         "CLX_TRACE: cannot start the flush thread (%s), so a crash may lose more of the trace\n",
                         thread_error.what());
        }
#endif
    }

    void remove_queue(cl_command_queue raw) {
        std::unique_ptr<ticker> stopped;
        {
            const std::scoped_lock lock(mutex_);
            queues_.erase(raw);
            // The ticker may be waiting for the event of this callback.
            if (event_callback::is_running()) return;
            if (queues_.empty()) stopped = std::move(ticker_);
        }
        // Its events would keep the queue and its context alive.
        const std::scoped_lock lock(writer_);
        write_and_release();
    }

    /// Writes and releases the commands that have ended. Returns how many references to `event` the trace still holds.
    cl_uint release_references(cl_event event) {
        if (event_callback::is_running()) return 0;
        const std::scoped_lock lock(writer_);
        write_and_release();
        return static_cast<cl_uint>(std::ranges::count_if(waiting_, [&](const entry& waiting) {
            return event != nullptr && (waiting.first.get() == event || waiting.last.get() == event);
        }));
    }

private:
    /// Only queries events, and leaves their release to the program's threads: Oclgrind is not thread-safe.
    void tick() noexcept {
        const layer_scope scope;
        const std::scoped_lock lock(writer_);
        write_ended(false);
    }

    /// The caller holds `writer_`.
    void write_and_release(bool is_final = false) noexcept {
        write_ended(is_final);
        written_.clear();
    }

    /// See driver_quirks::reports_stale_timestamps.
    static bool executes_on_device(const intercepted_command& command) noexcept {
        switch (command.kind) {
        case CL_COMMAND_MARKER: return command.wait_count == 0;
        case CL_COMMAND_MAP_BUFFER: return command.map_flags != CL_MAP_WRITE_INVALIDATE_REGION;
        case CL_COMMAND_UNMAP_MEM_OBJECT: return command.map_flags != CL_MAP_READ;
        default: return !is_never_timed(command.kind);
        }
    }

    static std::size_t get_byte_count(const memory_operand& operand) noexcept {
        const std::size_t count = operand.box.size[0] * operand.box.size[1] * operand.box.size[2];
        return operand.is_image
                   ? count * query_or_zero<std::size_t>({query_kind::image, operand.object}, CL_IMAGE_ELEMENT_SIZE)
                   : count;
    }

    std::shared_ptr<queue_record> get_queue_record(cl_command_queue raw) {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<queue_record>& known = queues_[raw];
        if (known) return known;
        const auto id = query_or_zero<cl_device_id>({query_kind::queue, raw}, CL_QUEUE_DEVICE);
        std::shared_ptr<device_record>& device = devices_[id];
        if (!device) {
            device = std::make_shared<device_record>(
                device_record{query_string_or_empty({query_kind::device, id}, CL_DEVICE_NAME), has_timer(id)});
            discard(read_quirks(id, device->quirks, {}));
        }
        known =
            std::make_shared<queue_record>(queue_record{device, {0, "queue " + std::to_string(++queue_count_), {}}});
        known->infers_completion =
            device->quirks.reports_completion_late &&
            (query_or_zero<cl_command_queue_properties>({query_kind::queue, raw}, CL_QUEUE_PROPERTIES) &
             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
        return known;
    }

    /// Replaces the host's time by the device's, on the same scale. False if there is none.
    static bool read_times(entry& traced) noexcept {
        device_record& device = *traced.queue->device;
        const info_target first{query_kind::profiling,
                                traced.first.get() != nullptr ? traced.first.get() : traced.last.get()};
        const auto start = query_or_zero<cl_ulong>(first, CL_PROFILING_COMMAND_START);
        const auto end = query_or_zero<cl_ulong>({query_kind::profiling, traced.last.get()}, CL_PROFILING_COMMAND_END);
        if (!device.has_timer || start == 0 || end < start) return false;
        if (!std::exchange(device.has_origin, true))
            device.origin =
                (std::min)(query_or_zero<cl_ulong>(first, CL_PROFILING_COMMAND_QUEUED) - 1, start) - traced.start;
        traced.start = start - device.origin <= CL_LONG_MAX ? start - device.origin : 0;
        traced.duration = end - start;
        return true;
    }

    /// A command without timestamps, as a barrier on NVIDIA, goes where it was enqueued, but after those before it.
    void assign_times(entry& traced) noexcept {
        cl_ulong& end = traced.queue->end;
        if (!traced.is_timed || traced.last.get() == nullptr || !read_times(traced)) {
            ++untimed_;
            traced.start = (std::max)(traced.start, end);
        }
        end = (std::max)(end, traced.start + traced.duration);
    }

    /// The caller holds `writer_`.
    void write_ended(bool is_final) noexcept {
        if (discard(catch_bad_alloc({}, [&] {
                write_entries(is_final);
                return status::ok;
            })))
            return;
        has_lost_commands_ = true;
        waiting_.clear();
        const std::scoped_lock lock(mutex_);
        recent_.clear();
        is_finished_ = true;
    }

    /// The driver is queried without `mutex_`, which a callback may be waiting for.
    void write_entries(bool is_final) {
        {
            const std::scoped_lock lock(mutex_);
            is_finished_ |= is_final;
            for (entry& traced : recent_) waiting_.push_back(std::move(traced));
            recent_.clear();
        }
        // The newest is queried first. Commands end meanwhile, and one must not be written before its predecessors.
        std::set<const queue_record*> completed_queues;
        for (std::size_t i = waiting_.size(); i-- != 0;) {
            entry& traced = waiting_[i];
            if (traced.queue->infers_completion && has_succeeded(traced.last.get()))
                completed_queues.insert(traced.queue.get());
            traced.is_due = is_final || completed_queues.contains(traced.queue.get()) || has_ended(traced.last.get());
        }
        std::vector<entry> ended;
        for (entry& traced : std::exchange(waiting_, {})) {
            if (traced.is_due) assign_times(traced);
            (traced.is_due ? ended : waiting_).push_back(std::move(traced));
        }
        // By a coarse clock, a command that takes no time starts together with the next.
        std::sort(ended.begin(), ended.end(), [](const entry& a, const entry& b) {
            return std::pair(a.start, a.duration) < std::pair(b.start, b.duration);
        });
        for (entry& traced : ended) {
            write(traced);
            written_.push_back(std::move(traced));
        }
        file_.append(json_);
        // Looking again only after as many more keeps the time linear.
        const std::scoped_lock lock(mutex_);
        batch_ = (std::max)(min_batch_size, waiting_.size());
    }

    void write(const entry& traced) {
        device_record& device = *traced.queue->device;
        if (device.process == 0) device.process = timeline_.add_process(device.name, json_);
        traced.queue->row.process = device.process;
        details_.truncate(0);
        details_.append("\"line\":");
        append_json_string(traced.call_site, details_);
        if (traced.bytes != 0) details_.print(",\"bytes\":%zu", traced.bytes);
        timeline_.add_slice(traced.queue->row, traced.label, traced.start, traced.duration, details_.view(), json_);
        summary_label_.assign(traced.label).append(" at ").append(traced.call_site);
        summary_.add(summary_label_, traced.duration);
        ++count_;
    }

    static constexpr std::size_t min_batch_size = 256;
    const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();

    std::mutex mutex_;
    std::vector<entry> recent_;
    std::map<cl_command_queue, std::shared_ptr<queue_record>> queues_;
    std::map<cl_device_id, std::shared_ptr<device_record>> devices_;
    std::size_t queue_count_ = 0;
    std::size_t unreleased_ = 0;
    std::size_t batch_ = min_batch_size;
    bool is_finished_ = false;

    std::mutex writer_;
    std::vector<entry> waiting_;
    std::vector<entry> written_;
    trace_file file_;
    /// False under clx-trace, which moves the file.
    bool prints_path_;
    bool has_lost_commands_ = false;
    /// The numbers differ from those of other processes, so that clx-trace can merge the files.
    timeline timeline_{os::get_process_id() * 1000};
    time_summary summary_;
    string_builder json_;
    string_builder details_;
    std::string summary_label_;
    std::size_t count_ = 0;
    std::size_t untimed_ = 0;

    /// Guarded by `mutex_`. It is last, so that it stops first.
    std::unique_ptr<ticker> ticker_;
};

} // namespace detail::layer
CLX_DETAIL_END
