// The launcher's environment, which the program and its child processes inherit.
#pragma once

#include <cstdlib>
#include <string>

namespace clx::tools {

/// Returns the value of the variable `name`, or an empty string if it is not set.
inline std::string get_variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

inline void set_variable(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
}

/// Appends `entry` to the variable `name`, which is a list delimited by `separator`.
inline void append_to_variable(const char* name, char separator, const std::string& entry) {
    const std::string list = get_variable(name);
    set_variable(name, list.empty() ? entry : list + separator + entry);
}

} // namespace clx::tools
