// Defines the functions of entry_points.hpp: those of the workspace here, and the algorithms in the included files.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/extras/cache.hpp>
#include <clx/extras/detail/algorithms/call.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/exact_sum.ipp>
#include <clx/extras/detail/algorithms/find.ipp>
#include <clx/extras/detail/algorithms/histogram.ipp>
#include <clx/extras/detail/algorithms/merge.ipp>
#include <clx/extras/detail/algorithms/radix_select.ipp>
#include <clx/extras/detail/algorithms/reduce.ipp>
#include <clx/extras/detail/algorithms/scan.ipp>
#include <clx/extras/detail/algorithms/search.ipp>
#include <clx/extras/detail/algorithms/segment_reduce.ipp>
#include <clx/extras/detail/algorithms/segment_sort.ipp>
#include <clx/extras/detail/algorithms/select.ipp>
#include <clx/extras/detail/algorithms/set_operations.ipp>
#include <clx/extras/detail/algorithms/sort.ipp>
#include <clx/extras/detail/algorithms/transform.ipp>
#include <clx/extras/detail/algorithms/workspace.hpp>
#include <clx/extras/detail/support.hpp>

#include <memory>
#include <span>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline error make_empty_object_error(source_location location) noexcept {
    return {CL_INVALID_VALUE, "the algorithms object is empty: it was never created, or was moved from", location};
}

CLX_DETAIL_ALGORITHM_ENTRY result<workspace*> create_workspace(const context& target_context,
                                                               const program_cache* cache, source_location location) {
    return catch_bad_alloc(location, [&]() -> result<workspace*> {
        auto state = std::make_unique<workspace>();
        CLX_TRY_ASSIGN(state->context, target_context.share(location));
        program_store& programs = state->programs;
        CLX_TRY_ASSIGN(programs.limits, read_limits(target_context, location));
        programs.table = get_default_tuning(programs.limits.best_path);
        if (cache != nullptr) programs.cache = *cache;
        return state.release();
    });
}

CLX_DETAIL_ALGORITHM_ENTRY void destroy_workspace(workspace* state) noexcept {
    std::default_delete<workspace>()(state);
}

CLX_DETAIL_ALGORITHM_ENTRY void release_scratch(workspace* state) noexcept {
    if (state != nullptr) state->release_scratch();
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> add_source(workspace* state, const source& code,
                                                   std::span<const host_type> structs, source_location location) {
    if (state == nullptr) return make_empty_object_error(location);
    const scoped_lock lock(state->mutex);
    program_store& programs = state->programs;
    return catch_bad_alloc(
        location, [&] { return programs.sources.add(code, structs, {state->context, programs.cache, location}); });
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> run_call(workspace* state, const submission& target,
                                                 result<void> (*invoke)(call&, const void*), const void* closure) {
    if (state == nullptr) return make_empty_object_error(target.where());
    return catch_bad_alloc(target.where(), [&]() -> result<void> {
        call current_call(*state, target);
        CLX_TRY(current_call.begin());
        return invoke(current_call, closure);
    });
}

} // namespace detail::algorithm
CLX_DETAIL_END
