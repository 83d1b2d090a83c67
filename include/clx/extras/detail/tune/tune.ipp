// Defines <clx/extras/tune.hpp>.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/extras/detail/tune/tuner.hpp>
#include <clx/extras/tune.hpp> // NOLINT(misc-header-include-cycle): for src/extras.cpp
#include <clx/program.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN

CLX_DETAIL_EXTRA_ENTRY result<tuning> tune(const queue& target_queue, kernel& candidate, const ndrange& range,
                                           const tune_launcher& launch, const tune_options& options,
                                           source_location location) {
    return detail::catch_bad_alloc(location, [&]() -> result<tuning> {
        detail::tuner search(target_queue, launch, options, location);
        CLX_TRY(search.plan_trials(0, range));
        CLX_TRY(search.run_trials(0, &candidate));
        return search.finish_tuning();
    });
}

CLX_DETAIL_EXTRA_ENTRY result<tuning> tune(const queue& target_queue, list_view<tune_variant> variants,
                                           std::string_view name, const tune_launcher& launch,
                                           const tune_options& options, source_location location) {
    return detail::catch_bad_alloc(location, [&]() -> result<tuning> {
        CLX_TRY_ASSIGN(const context queue_context, target_queue.context(location));
        detail::tuner search(target_queue, launch, options, location);
        for (std::size_t i = 0; i < variants.size(); ++i) CLX_TRY(search.plan_trials(i, variants[i].range));
        for (std::size_t i = 0; i < variants.size(); ++i) {
            result<kernel> candidate =
                program::build(queue_context, variants[i].source, options.build_options, location)
                    .and_then([&](const program& built) { return kernel::create(built, name, location); });
            CLX_TRY(search.run_trials(i, candidate.transform([](kernel& built_kernel) { return &built_kernel; })));
        }
        return search.finish_tuning();
    });
}

CLX_DETAIL_END
