// The table of times by label.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/extras/detail/json.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

class time_summary {
public:
    void add(std::string_view label, cl_ulong nanoseconds) {
        auto row = rows_.find(label);
        if (row == rows_.end()) row = rows_.emplace(label, totals()).first;
        totals& label_totals = row->second;
        label_totals = {label_totals.count + 1, label_totals.sum_ns + nanoseconds,
                        (std::min)(label_totals.min_ns, nanoseconds), (std::max)(label_totals.max_ns, nanoseconds)};
    }

    /// Appends to `table` a line for each label, in descending order of total time.
    void print(string_builder& table) const {
        std::vector<const std::pair<const std::string, totals>*> sorted;
        sorted.reserve(rows_.size());
        for (const auto& row : rows_) sorted.push_back(&row);
        std::sort(sorted.begin(), sorted.end(), [](const auto* a, const auto* b) {
            return a->second.sum_ns != b->second.sum_ns ? a->second.sum_ns > b->second.sum_ns : a->first < b->first;
        });
        const auto to_milliseconds = [](cl_ulong nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; };
        // The label comes last, so the columns align whatever its display width.
        table.print("%7s %11s %11s %11s %11s  label\n", "count", "total ms", "mean ms", "min ms", "max ms");
        for (const auto* row : sorted) {
            const totals& label_totals = row->second;
            table.print("%7zu %11.3f %11.3f %11.3f %11.3f  ", label_totals.count, to_milliseconds(label_totals.sum_ns),
                        to_milliseconds(label_totals.sum_ns / label_totals.count), to_milliseconds(label_totals.min_ns),
                        to_milliseconds(label_totals.max_ns));
            append_escaped(row->first, "", table);
            table.append("\n");
        }
    }

private:
    struct totals {
        std::size_t count = 0;
        cl_ulong sum_ns = 0;
        cl_ulong min_ns = CL_ULONG_MAX;
        cl_ulong max_ns = 0;
    };
    std::map<std::string, totals, std::less<>> rows_;
};

} // namespace detail
CLX_DETAIL_END
