// Parses the pattern that selects a device.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD inline int to_lower(char c) noexcept {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/// Returns whether `string` contains `substring`, ignoring ASCII case.
CLX_DETAIL_COLD inline bool contains_ignoring_case(std::string_view string, std::string_view substring) noexcept {
    for (std::size_t start = 0; start + substring.size() <= string.size(); ++start) {
        std::size_t i = 0;
        while (i < substring.size() && to_lower(string[start + i]) == to_lower(substring[i])) ++i;
        if (i == substring.size()) return true;
    }
    return false;
}

/// The parsed pattern of CLX_DEVICE or find_device.
struct selector {
    cl_device_type type = CL_DEVICE_TYPE_ALL;
    bool by_index = false;
    unsigned platform = 0;
    unsigned device = 0;
    std::string_view name;
};

CLX_DETAIL_COLD inline selector parse_selector(std::string_view pattern) noexcept {
    selector parsed;
    pattern = trim(pattern);
    std::string_view remaining = pattern;
    if (pattern.size() == 3 && contains_ignoring_case(pattern, "gpu"))
        parsed.type = CL_DEVICE_TYPE_GPU;
    else if (pattern.size() == 3 && contains_ignoring_case(pattern, "cpu"))
        parsed.type = CL_DEVICE_TYPE_CPU;
    else if (pattern.size() == 11 && contains_ignoring_case(pattern, "accelerator"))
        parsed.type = CL_DEVICE_TYPE_ACCELERATOR;
    else if (consume_number(remaining, parsed.platform) && consume_prefix(remaining, ":") &&
             consume_number(remaining, parsed.device) && remaining.empty())
        parsed.by_index = true;
    else
        parsed.name = pattern;
    return parsed;
}

} // namespace detail
CLX_DETAIL_END
