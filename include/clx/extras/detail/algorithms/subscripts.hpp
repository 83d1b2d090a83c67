// Turns the subscripts of a computed clx::arg into calls, since OpenCL C cannot overload them.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/tokens.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The source code that replaces `name[` and the matching `]`.
struct subscript_replacement {
    std::string opening;
    std::string closing;
};

/// Returns `code` with each subscript of a name in `replacements` replaced. Line numbers do not change.
inline std::string replace_subscripts(std::string_view code,
                                      const std::map<std::string_view, subscript_replacement>& replacements) {
    const std::vector<source_token> tokens = tokenize(code);
    std::string output;
    std::size_t copied_length = 0;
    const auto replace = [&](const source_token& token, std::string_view replacement) {
        output.append(code.substr(copied_length, token.offset - copied_length)).append(replacement);
        copied_length = token.end_offset;
    };
    // One entry for each open bracket, which is null if the bracket stays.
    std::vector<const subscript_replacement*> open_brackets;
    for (std::size_t index = 1; index < tokens.size(); ++index) {
        if (tokens[index].spelling == "[") {
            const source_token& name = tokens[index - 1];
            const auto position = name.is_member ? replacements.end() : replacements.find(name.spelling);
            open_brackets.push_back(position != replacements.end() ? &position->second : nullptr);
            if (open_brackets.back() == nullptr) continue;
            replace(name, open_brackets.back()->opening);
            replace(tokens[index], "");
        } else if (tokens[index].spelling == "]" && !open_brackets.empty()) {
            if (open_brackets.back() != nullptr) replace(tokens[index], open_brackets.back()->closing);
            open_brackets.pop_back();
        }
    }
    return output.append(code.substr(copied_length));
}

} // namespace detail::algorithm
CLX_DETAIL_END
