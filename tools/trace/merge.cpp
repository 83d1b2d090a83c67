#include "merge.hpp"

#include <cerrno>
#include <fstream>
#include <string>
#include <string_view>

namespace clx::tools {
namespace {

/// Returns the JSON object at the start of `line`, or an empty view if there is no complete one.
std::string_view parse_event(std::string_view line) {
    if (!line.starts_with('{')) return {};
    int depth = 0;
    bool is_in_string = false;
    for (std::size_t index = 0; index < line.size(); ++index) {
        const char character = line[index];
        if (character == '\\')
            ++index;
        else if (character == '"')
            is_in_string = !is_in_string;
        else if (!is_in_string && character == '{')
            ++depth;
        else if (!is_in_string && character == '}' && --depth == 0)
            return line.substr(0, index + 1);
    }
    return {};
}

std::error_code get_last_error() {
    return {errno != 0 ? errno : EIO, std::generic_category()};
}

} // namespace

std::error_code merge_traces(std::span<const std::filesystem::path> inputs, const std::filesystem::path& output) {
    std::ofstream merged(output);
    merged << R"({"displayTimeUnit":"ns","traceEvents":[)";
    const char* separator = "\n";
    for (const std::filesystem::path& input : inputs) {
        if (!merged) return get_last_error();
        std::ifstream trace(input);
        for (std::string line; std::getline(trace, line);) {
            const std::string_view event = parse_event(line);
            if (event.empty()) continue;
            merged << separator << event;
            separator = ",\n";
        }
        if (!trace.eof()) return get_last_error();
    }
    merged << "\n]}\n";
    merged.close();
    return merged ? std::error_code() : get_last_error();
}

} // namespace clx::tools
