// Selects further poison values for an uninitialized input, which a kernel may only compare with a particular value.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/lexer.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>
#include <clx/extras/detail/layer/state/function_index.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Returns the literals that `kernel` may test for equality: those after `==`, `!=` or `case`, and the values of
/// macros.
inline std::vector<long long> find_compared_literals(const program_source& source, std::string_view kernel) {
    const kernel_analysis reachable(&source, kernel);
    const function_index functions(source);
    std::vector<long long> literals;
    std::string previous[2];
    lexer tokens(source.code.view());
    for (token_kind kind = tokens.next(); kind != token_kind::end; kind = tokens.next()) {
        const std::string spelling = tokens.get_spelling();
        const bool is_character = kind == token_kind::literal && spelling.size() == 3 && spelling[0] == '\'';
        if (kind == token_kind::number || is_character) {
            const std::string_view function =
                functions.find_function(static_cast<std::size_t>(tokens.get_start() - source.code.c_str()));
            const bool is_compared = previous[1] == "case" || has_token("== !=", previous[0] + previous[1]);
            if (previous[0] == "define" ? reachable.reaches(previous[1])
                                        : is_compared && (function.empty() || reachable.reaches(function)))
                literals.push_back(is_character ? spelling[1] : std::strtoll(spelling.c_str(), nullptr, 0));
        }
        previous[0] = std::exchange(previous[1], spelling);
    }
    return literals;
}

/// Returns common flags and enumerators, a value above most thresholds, the launch's integer arguments, and the
/// literals that its kernel compares with.
inline std::vector<int> get_probe_values(const checked_launch& launch) {
    // As an index, it still falls into a redzone.
    constexpr int max_value = 4095;
    constexpr std::size_t max_value_count = 16;
    std::vector<int> values{1, 2, 3, -1, max_value};
    const auto add = [&](long long value) {
        if (value > 0 && value < max_value && values.size() < max_value_count &&
            std::ranges::find(values, value) == values.end())
            values.push_back(static_cast<int>(value));
    };
    for (const launch_argument& argument : launch.arguments) {
        std::uint64_t value = 0;
        if (!argument.declared->is_integer() || argument.value->bytes.size() > sizeof value) continue;
        std::memcpy(&value, argument.value->bytes.data(), argument.value->bytes.size());
        add(static_cast<long long>(value));
    }
    if (launch.kernel.program->source)
        for (const long long literal : find_compared_literals(*launch.kernel.program->source, launch.kernel.name))
            add(literal);
    return values;
}

} // namespace detail::layer
CLX_DETAIL_END
