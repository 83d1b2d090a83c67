// Reads environment variables.
#pragma once

#include <clx/config.hpp>

#include <cstdlib>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns the value of the variable `name`, or an empty string if it is not set.
CLX_DETAIL_COLD inline const char* get_environment_variable(const char* name) noexcept {
#ifdef _MSC_VER
#pragma warning(suppress : 4996)
#endif
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace detail
CLX_DETAIL_END
