// Chrome's trace format.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/extras/detail/json.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

inline constexpr const char* timeline_start = R"({"displayTimeUnit":"ns","traceEvents":[)";
inline constexpr const char* timeline_end = "\n]}\n";

/// A queue in the timeline, where a device is a process and a queue a thread. A viewer drops overlapping slices of one
/// thread, as an out-of-order queue produces, so these go to additional threads of the same name.
struct timeline_row {
    struct lane {
        std::size_t thread;
        cl_ulong end;
    };
    std::size_t process = 0;
    std::string name;
    std::vector<lane> lanes;
};

/// Writes the entries between timeline_start and timeline_end.
class timeline {
public:
    /// Processes and threads are numbered from `last_id + 1`.
    explicit timeline(std::size_t last_id = 0) noexcept : last_id_(last_id) {}

    /// Appends a process called `name` to `json`, and returns its id.
    std::size_t add_process(std::string_view name, string_builder& json) noexcept {
        add_name("process_name", ++last_id_, 0, name, json);
        return last_id_;
    }

    /// `details` are the members of a JSON object, or empty. Slices sorted by `start_ns` need the fewest threads. A
    /// slice of duration 0 cannot straddle the end of another, so it goes to the first thread.
    void add_slice(timeline_row& row, std::string_view label, cl_ulong start_ns, cl_ulong duration_ns,
                   std::string_view details, string_builder& json) {
        std::size_t index = 0;
        while (duration_ns != 0 && index < row.lanes.size() && row.lanes[index].end > start_ns) ++index;
        if (index == row.lanes.size()) {
            // A thread whose id equals its process's would be shown as the main thread.
            row.lanes.push_back({++last_id_, 0});
            add_name("thread_name", row.process, last_id_, row.name, json);
        }
        if (duration_ns != 0) row.lanes[index].end = start_ns + duration_ns;
        // The times are written as integers, because the decimal separator of %f depends on the locale.
        const unsigned long long start = start_ns;
        const unsigned long long duration = duration_ns;
        json.print("%s{\"ph\":\"X\",\"pid\":%zu,\"tid\":%zu,\"ts\":%llu.%03llu,\"dur\":%llu.%03llu,\"name\":",
                   take_separator(), row.process, row.lanes[index].thread, start / 1000, start % 1000, duration / 1000,
                   duration % 1000);
        append_json_string(label, json);
        json.append(details.empty() ? "" : ",\"args\":{");
        json.append(details);
        json.append(details.empty() ? "}" : "}}");
    }

private:
    const char* take_separator() noexcept { return entry_count_++ == 0 ? "\n" : ",\n"; }

    void add_name(const char* kind, std::size_t process, std::size_t thread, std::string_view name,
                  string_builder& json) noexcept {
        json.print("%s{\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"name\":\"%s\",\"args\":{\"name\":", take_separator(),
                   process, thread, kind);
        append_json_string(name, json);
        json.append("}}");
    }

    std::size_t last_id_ = 0;
    std::size_t entry_count_ = 0;
};

} // namespace detail
CLX_DETAIL_END
