// Which launches are simulated: the first two of each kernel from each call site, and those that differ from them in
// the local size, the size of a `local` argument or the number of groups.
#pragma once

#include <clx/config.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer::deep {

struct launch_shape {
    /// The local size, and the bytes of each `local` argument.
    std::vector<std::size_t> local_sizes;
    /// The groups in each dimension, or the work-items if the driver chooses the local size.
    std::vector<std::size_t> group_counts;

    bool operator==(const launch_shape& other) const = default;
};

/// One kernel at one call site. Kernels with the same name, source code and options count as one.
struct launch_site {
    std::size_t program_hash;
    std::string kernel;
    /// "main.cpp:12".
    std::string call_site;

    bool operator<(const launch_site& other) const noexcept {
        return std::tie(program_hash, kernel, call_site) < std::tie(other.program_hash, other.kernel, other.call_site);
    }
};

class site_schedule {
public:
    static constexpr std::size_t initial_launch_count = 2;
    static constexpr std::size_t max_launch_count = 8;

    [[nodiscard]] bool is_due(const launch_shape& shape) const {
        if (has_reached_limit()) return false;
        if (!is_regrouped(shape)) return true;
        return regrouped_count_ < max_launch_count && std::find(passed_.begin(), passed_.end(), shape) == passed_.end();
    }

    [[nodiscard]] bool has_reached_limit() const noexcept { return launch_count_ >= max_launch_count; }

    /// A rejected launch counts only towards the limit, so the same defect is found again.
    void add(const launch_shape& shape, bool was_rejected) {
        ++(is_regrouped(shape) && !was_rejected ? regrouped_count_ : launch_count_);
        if (!was_rejected) passed_.push_back(shape);
    }

    /// Stops further simulations, for a kernel whose simulation would fail or time out again.
    void disable() noexcept { launch_count_ = max_launch_count; }

private:
    /// Returns whether at most the group counts of `shape` are new. Such launches have a limit of their own, because
    /// many of them may precede a new local size.
    [[nodiscard]] bool is_regrouped(const launch_shape& shape) const {
        return passed_.size() >= initial_launch_count &&
               std::any_of(passed_.begin(), passed_.end(),
                           [&](const launch_shape& passed) { return passed.local_sizes == shape.local_sizes; });
    }

    std::vector<launch_shape> passed_;
    std::size_t launch_count_ = 0;
    std::size_t regrouped_count_ = 0;
};

} // namespace detail::layer::deep
CLX_DETAIL_END
