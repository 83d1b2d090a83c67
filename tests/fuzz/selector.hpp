// Invariants of the device selector.
#pragma once

#include <clx/detail/driver/selector.hpp>

#include <string>
#include <string_view>

namespace fuzz_selector {

/// Returns a failure message, or an empty string.
inline std::string check(std::string_view bytes) {
    const auto is_same_selector = [](const clx::detail::selector& left, const clx::detail::selector& right) {
        return left.type == right.type && left.by_index == right.by_index && left.name.size() == right.name.size() &&
               (!left.by_index || (left.platform == right.platform && left.device == right.device));
    };
    const clx::detail::selector parsed = clx::detail::parse_selector(bytes);
    std::string upper(bytes);
    for (char& c : upper)
        if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    if (!is_same_selector(parsed, clx::detail::parse_selector(" " + upper + "\n")))
        return "the result depends on letter case or white space";
    if (!clx::detail::contains_ignoring_case("x" + upper, parsed.name)) return "a name does not match itself";
    if (int{parsed.by_index} + int{parsed.type != CL_DEVICE_TYPE_ALL} + int{!parsed.name.empty()} > 1)
        return "the selector is ambiguous";
    if (!parsed.by_index) return {};
    const std::string trimmed(clx::detail::trim(bytes));
    const bool has_same_indices =
        std::stoull(trimmed) == parsed.platform && std::stoull(trimmed.substr(trimmed.find(':') + 1)) == parsed.device;
    return has_same_indices ? "" : "the parsed indices differ from the input";
}

} // namespace fuzz_selector
