// Sets of byte offsets.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/bounds.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct byte_range {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const noexcept { return end - begin; }
    [[nodiscard]] bool contains(byte_range other) const noexcept { return begin <= other.begin && other.end <= end; }
    [[nodiscard]] bool overlaps(byte_range other) const noexcept { return begin < other.end && other.begin < end; }
};

/// Holds a bounded number of ranges and drops further ones, so use it only where an under-approximation is safe.
class byte_set {
public:
    byte_set() = default;
    explicit byte_set(byte_range range) { add(range); }

    /// The rows of a box, from `base` on.
    byte_set(const byte_rect& box, std::size_t base) {
        for (std::size_t row = 0; row < box.size[1] * box.size[2] && !is_full(); ++row) {
            const std::size_t first = base + box.start[0] + ((box.start[1] + (row % box.size[1])) * box.row_pitch) +
                                      ((box.start[2] + (row / box.size[1])) * box.slice_pitch);
            add({first, first + box.size[0]});
        }
    }

    void add(byte_range range) {
        if (range.begin >= range.end || is_full()) return;
        auto iterator = ends_.lower_bound(range.begin);
        for (; iterator != ends_.end() && iterator->second <= range.end; iterator = ends_.erase(iterator))
            range = {(std::min)(range.begin, iterator->second), (std::max)(range.end, iterator->first)};
        ends_.emplace_hint(iterator, range.end, range.begin);
    }

    void remove(byte_range range) {
        const auto first = ends_.upper_bound(range.begin);
        auto last = first;
        byte_range bounds = range;
        for (; last != ends_.end() && last->second < range.end; ++last)
            bounds = {(std::min)(bounds.begin, last->second), (std::max)(bounds.end, last->first)};
        ends_.erase(first, last);
        add({bounds.begin, range.begin});
        add({range.end, bounds.end});
    }

    /// Calls `visit` with each range, cut to `limits`.
    template <std::invocable<byte_range> Visit>
    void for_each(byte_range limits, Visit visit) const {
        for (auto iterator = ends_.upper_bound(limits.begin); iterator != ends_.end() && iterator->second < limits.end;
             ++iterator)
            visit(byte_range{(std::max)(iterator->second, limits.begin), (std::min)(iterator->first, limits.end)});
    }

    /// The part within `limits`, moved so that `limits` starts at `to`.
    [[nodiscard]] byte_set extract_shifted(byte_range limits, std::size_t to) const {
        byte_set part;
        for_each(limits,
                 [&](byte_range range) { part.add({range.begin - limits.begin + to, range.end - limits.begin + to}); });
        return part;
    }

    [[nodiscard]] bool overlaps(byte_range range) const noexcept {
        const auto iterator = ends_.upper_bound(range.begin);
        return iterator != ends_.end() && iterator->second < range.end;
    }
    [[nodiscard]] bool overlaps(const byte_set& other) const noexcept {
        return std::any_of(ends_.begin(), ends_.end(),
                           [&](const auto& stored) { return other.overlaps({stored.second, stored.first}); });
    }
    [[nodiscard]] bool contains(byte_range range) const noexcept {
        const auto iterator = ends_.upper_bound(range.begin);
        return iterator != ends_.end() && byte_range{iterator->second, iterator->first}.contains(range);
    }
    bool operator==(const byte_set& other) const = default;
    [[nodiscard]] bool empty() const noexcept { return ends_.empty(); }
    [[nodiscard]] std::size_t get_range_count() const noexcept { return ends_.size(); }
    [[nodiscard]] bool is_full() const noexcept { return ends_.size() >= max_range_count; }
    /// Whether all ranges of `other` can be added.
    [[nodiscard]] bool has_capacity_for(const byte_set& other) const noexcept {
        return ends_.size() + other.ends_.size() <= max_range_count;
    }

    static constexpr byte_range everything{0, rest};

private:
    static constexpr std::size_t max_range_count = 4096;
    std::map<std::size_t, std::size_t> ends_; // each range's end, and its beginning
};

} // namespace detail::layer
CLX_DETAIL_END
