// The input that a build passed to the driver, and its source analysis.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/line_map.hpp>
#include <clx/detail/source/source_analysis.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

struct program_source {
    /// With its defines and includes expanded, and without the type probe.
    string_builder code;
    /// Without the options that clx adds to preserve signatures.
    string_builder options;
    line_map lines;
    source_analysis analysis;
};

/// Fills an empty `out`. `code` and `options` are the driver's complete input. Returns false if memory has run out.
[[nodiscard]] bool analyze_source(source_analysis& out, std::string_view code, std::string_view options) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/source/program_source.ipp>
#endif
