// Tests whether a kernel accesses the bytes that unordered commands write. It need not access all of an argument, so
// those bytes are poisoned.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/dependence.hpp>
#include <clx/extras/detail/layer/checks/hazard_detector.hpp>

#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Classifies the kernel's use of the bytes `written` of `root`. `covers` is set if they include a whole argument.
inline conflict classify_with_poison(shadow_execution& execution, cl_mem root, const byte_set& written, bool covers) {
    const std::vector<shadow_buffer>& shadows = execution.get_shadows();
    for (std::size_t i = 0; i < shadows.size(); ++i) {
        const std::size_t unit = shadows[i].get_scalar_size();
        byte_set scalars;
        if (shadows[i].first().region.root == root)
            shadows[i].to_body_offsets(written).for_each(byte_set::everything, [&](byte_range part) {
                scalars.add({(part.begin + unit - 1) / unit * unit, part.end / unit * unit});
            });
        execution.set_poison(i, poison_kind::inaccessible, std::move(scalars));
    }
    for (std::size_t i = 0; i < shadows.size(); ++i) {
        if (shadows[i].poisoned.empty()) continue;
        const variation varied{variation::area::body, poison_value::second, i};
        const comparison observed = compare_runs(execution, varied);
        if (execution.failed()) break;
        if (observed.bodies[i].replaced ||
            (observed.differs() && (covers || find_dependent_buffer(execution, varied, observed))))
            return conflict::proved;
    }
    return covers ? conflict::possible : conflict::none;
}

/// The writes to one root are first poisoned together, so the number of executions of a valid launch does not grow with
/// the number of unordered commands.
inline void check_unordered_writes(shadow_execution& execution, hazard_detector& hazards) {
    struct batch {
        byte_set written;
        std::set<const access_record*> accesses;
    };
    std::map<cl_mem, std::vector<batch>> batches;
    std::set<const access_record*> suspects;
    hazards.report([&](const access_record& access, const access_record& other) {
        if (!other.writes || !other.certain.overlaps(access.argument)) return conflict::none;
        if (other.covers(access)) {
            suspects.insert(&other);
            return conflict::none;
        }
        std::vector<batch>& root_batches = batches[other.root];
        if (root_batches.empty() || !root_batches.back().written.has_capacity_for(other.certain))
            root_batches.emplace_back();
        other.certain.for_each(byte_set::everything, [&](byte_range part) { root_batches.back().written.add(part); });
        root_batches.back().accesses.insert(&other);
        return conflict::none;
    });
    for (const auto& [root, root_batches] : batches)
        for (const auto& [written, accesses] : root_batches)
            if (accesses.size() == 1 || classify_with_poison(execution, root, written, false) != conflict::none)
                suspects.insert(accesses.begin(), accesses.end());
    if (suspects.empty()) return;
    hazards.report([&](const access_record& access, const access_record& other) {
        if (!suspects.contains(&other) || !other.certain.overlaps(access.argument)) return conflict::none;
        return classify_with_poison(execution, other.root, other.certain, other.covers(access));
    });
}

} // namespace detail::layer
CLX_DETAIL_END
