// A check that was skipped for a command, for the summary.
#pragma once

#include <clx/config.hpp>

#include <string>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// A launch without skipped checks was fully checked, one with `everything` was not checked, and any other was partly
/// checked. It is printed as "`description`, because `reason`".
struct skipped_check {
    std::string description;
    std::string reason;
    /// `reason` ends in a position in the kernel's source code. Otherwise the summary appends the call site.
    bool has_source_position = false;

    static constexpr const char* everything = "it was not checked";
    static constexpr const char* reads = "its reads were not checked";
};

} // namespace detail::layer
CLX_DETAIL_END
