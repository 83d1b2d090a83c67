/// \file
/// Finds the fastest local size, or variant of a kernel, by timing them on the device.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/extras/tune_types.hpp>
#include <clx/kernel.hpp>
#include <clx/ndrange.hpp>
#include <clx/queue.hpp>
#include <clx/views.hpp>

#include <string_view>

CLX_DETAIL_BEGIN

/// Times `candidate` on `target_queue`, by calling `launch` over `range` with each local size that divides it, and
/// without one. A padded range uses the powers of two. A trial that the device rejects is skipped; it is an error only
/// if no trial runs. The queue needs `CL_QUEUE_PROFILING_ENABLE`. Unless `options` disables it, the memory that the
/// trials write is restored, also on an error.
result<tuning> tune(const queue& target_queue, kernel& candidate, const ndrange& range, const tune_launcher& launch,
                    const tune_options& options = {}, source_location location = source_location::current());

/// Times the kernel `name` of each of `variants`, with `target_queue`, `launch` and `options` as above. A variant that
/// does not build is also skipped.
result<tuning> tune(const queue& target_queue, list_view<tune_variant> variants, std::string_view name,
                    const tune_launcher& launch, const tune_options& options = {},
                    source_location location = source_location::current());

CLX_DETAIL_END

#if CLX_DETAIL_INLINE_EXTRAS || defined(CLX_IMPLEMENTATION)
#include <clx/extras/detail/tune/tune.ipp>
#endif
